package pgsession

import (
	"context"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// readCleanUp reads the statements with which a pool readies a connection for its next user.
func (s *session) readCleanUp(verb string, rest pgsql.List) (*command, error) {
	if verb == "deallocate" && len(rest) > 1 {
		rest.Take("prepare")
	}
	if verb == "unlisten" && len(rest) == 1 {
		return action("UNLISTEN", func(context.Context) error { return nil }), nil // Nobody can listen.
	}
	name, err := onlyName(rest)
	if err != nil {
		return nil, err
	}
	switch all := rest[0].Is("all"); {
	case verb == "close" && all:
		return action("CLOSE CURSOR ALL", func(context.Context) error { s.closeAll(); return nil }), nil
	case verb == "close":
		return action("CLOSE CURSOR", func(context.Context) error { return s.closeCursor(name) }), nil
	case verb == "deallocate" && all:
		return action("DEALLOCATE ALL", func(context.Context) error { s.client.DeallocateAll(); return nil }), nil
	case verb == "deallocate":
		return action("DEALLOCATE", func(context.Context) error {
			if !s.client.Deallocate(name) {
				return pgwire.Errorf("26000", "prepared statement %q does not exist", name)
			}
			return nil
		}), nil
	case all:
		return action("DISCARD ALL", s.discardAll), nil
	case rest[0].Is("plans", "sequences", "temp", "temporary"): // There are none of these.
		return action("DISCARD "+strings.ToUpper(strings.TrimSuffix(name, "orary")), func(context.Context) error { return nil }), nil
	}
	return nil, syntaxError(rest)
}

func (s *session) closeAll() {
	s.closeCursors(func(*cursor) bool { return true })
	s.client.ClosePortals()
}

func (s *session) discardAll(ctx context.Context) error {
	if s.client.Status() != idle {
		return pgwire.Errorf("25001", "DISCARD ALL cannot run inside a transaction block")
	}
	s.closeAll()
	s.client.DeallocateAll()
	return s.resetAll(ctx)
}
