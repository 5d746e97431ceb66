package pgsession

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// A client only reads, so a transaction holds nothing but its settings and its cursors.

// The statuses of a connection.
const (
	idle          = 'I'
	inTransaction = 'T'
	failed        = 'E'
)

type savepoint struct {
	name string
	state
	// declared is how many cursors had been declared.
	declared int
}

// A mode is a setting of a transaction, with its value.
type mode struct{ name, value string }

func (s *session) readTransaction(verb string, rest pgsql.List) (c *command, err error) {
	if rest.At(0).Is("prepared") {
		return nil, pgwire.Errorf("0A000", "%s PREPARED is not supported: the server only reads", strings.ToUpper(verb))
	}
	if verb != "savepoint" && verb != "release" {
		_ = rest.Take("transaction") || rest.Take("work")
	}
	switch {
	case verb == "begin" || verb == "start":
		modes, err := readModes(rest)
		tag := map[string]string{"begin": "BEGIN", "start": "START TRANSACTION"}[verb]
		return action(tag, func(ctx context.Context) error { return s.begin(ctx, modes) }), err
	case verb == "savepoint":
		name, err := onlyName(rest)
		return action("SAVEPOINT", func(context.Context) error { return s.save(name) }), err
	case verb == "release" || verb == "rollback" && rest.Take("to"):
		if len(rest) > 1 {
			rest.Take("savepoint")
		}
		name, err := onlyName(rest)
		c = action(strings.ToUpper(verb), func(ctx context.Context) error { return s.leave(ctx, name, verb == "rollback") })
		c.recovers = verb == "rollback"
		return c, err
	}
	chain := !rest.Take("and", "no", "chain") && rest.Take("and", "chain")
	if len(rest) > 0 {
		return nil, syntaxError(rest)
	}
	return &command{recovers: true, run: func(ctx context.Context, _ []any) (*pgwire.Result, error) {
		commit, tag := (verb == "commit" || verb == "end") && s.client.Status() != failed, "ROLLBACK"
		if commit {
			tag = "COMMIT"
		}
		if err := s.end(ctx, commit, chain); err != nil {
			return nil, err
		}
		return &pgwire.Result{Tag: tag}, nil
	}}, nil
}

func readModes(rest pgsql.List) (modes []mode, err error) {
	for len(rest) > 0 {
		switch {
		case rest.Take("isolation", "level"):
			level := slices.IndexFunc(isolationLevels, func(level string) bool { return rest.Take(strings.Fields(level)...) })
			if level < 0 {
				return nil, syntaxError(rest)
			}
			modes = append(modes, mode{isolation, isolationLevels[level]})
		case rest.Take("read", "only"):
			modes = append(modes, mode{readOnly, "on"})
		case rest.Take("read", "write"):
			modes = append(modes, mode{readOnly, "off"})
		case rest.Take("deferrable"):
			modes = append(modes, mode{deferrable, "on"})
		case rest.Take("not", "deferrable"):
			modes = append(modes, mode{deferrable, "off"})
		default:
			return nil, syntaxError(rest)
		}
		rest.Take(",")
	}
	return modes, nil
}

// setModes reads SET TRANSACTION or, with the prefix defaultOf, SET SESSION CHARACTERISTICS.
func (s *session) setModes(rest pgsql.List, prefix string) (*command, error) {
	modes, err := readModes(rest)
	if len(rest) == 0 {
		err = syntaxError(rest)
	}
	return action("SET", func(ctx context.Context) error {
		if prefix == "" {
			s.warnUnlessInTransaction("SET TRANSACTION")
		}
		return s.applyModes(ctx, prefix, modes)
	}), err
}

func (s *session) applyModes(ctx context.Context, prefix string, modes []mode) error {
	for _, mode := range modes {
		if err := s.set(ctx, prefix+mode.name, &mode.value, false); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) warnUnlessInTransaction(statement string) {
	if err := s.needTransaction(statement); err != nil {
		s.warn(err.Code, err.Message)
	}
}

func (s *session) needTransaction(statement string) *pgwire.Error {
	if s.client.Status() != idle {
		return nil
	}
	return pgwire.Errorf("25P01", "%s can only be used in transaction blocks", statement)
}

func (s *session) begin(ctx context.Context, modes []mode) error {
	if s.client.Status() == idle {
		s.client.SetStatus(inTransaction)
		s.savepoints = []savepoint{{state: s.clone(), declared: s.declared}}
	} else {
		s.warn("25001", "there is already a transaction in progress")
	}
	return s.applyModes(ctx, "", modes)
}

func (s *session) end(ctx context.Context, commit, chain bool) error {
	if s.client.Status() == idle {
		if chain {
			return s.needTransaction("AND CHAIN")
		}
		s.warn("25P01", "there is no transaction in progress")
		return nil
	}
	var modes []mode
	for _, name := range transactionModes {
		if s.values[name] != "" {
			modes = append(modes, mode{name, s.values[name]})
		}
	}
	start := s.savepoints[0]
	s.closeCursors(func(c *cursor) bool { return !c.held || !commit && c.number > start.declared })
	s.savepoints = nil
	s.client.SetStatus(idle)
	if commit {
		start.state = state{s.lasting, s.lasting}
	}
	if err := s.restore(ctx, start.state); err != nil || !chain {
		return err
	}
	return s.begin(ctx, modes)
}

// maxSavepoints bounds a connection's memory. JDBC's autosave can leave one for each statement.
const maxSavepoints = 10_000

func (s *session) save(name string) error {
	if err := s.needTransaction("SAVEPOINT"); err != nil {
		return err
	}
	if len(s.savepoints) > maxSavepoints {
		return pgwire.Errorf("54000", "a transaction can have at most %d savepoints: release some, or end it", maxSavepoints)
	}
	// Settings seldom change between savepoints, so most share them.
	saved := s.savepoints[len(s.savepoints)-1].state
	if !maps.Equal(saved.values, s.values) || !maps.Equal(saved.lasting, s.lasting) {
		saved = s.clone()
	}
	s.savepoints = append(s.savepoints, savepoint{name, saved, s.declared})
	return nil
}

// leave releases the latest savepoint of a name, or rolls back to it.
func (s *session) leave(ctx context.Context, name string, rollBack bool) error {
	if err := s.needTransaction("a savepoint"); err != nil {
		return err
	}
	at := len(s.savepoints) - 1
	for at > 0 && s.savepoints[at].name != name {
		at--
	}
	switch {
	case at == 0:
		return pgwire.Errorf("3B001", "savepoint %q does not exist", name)
	case !rollBack:
		s.savepoints = s.savepoints[:at]
		return nil
	}
	s.savepoints = s.savepoints[:at+1]
	s.closeCursors(func(c *cursor) bool { return c.number > s.savepoints[at].declared })
	s.client.SetStatus(inTransaction)
	return s.restore(ctx, s.savepoints[at].state)
}
