package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/sourceurl"
	"github.com/scant-sql/scant/internal/sqltext"
)

var (
	attachment = regexp.MustCompile(`^([^\s=:/@'"]+)(?:\s*=\s*|\s+)(\S.*)$`)
	sourceURL  = regexp.MustCompile(`^(?:postgres|postgresql|mysql|mariadb|sqlite|paimon|python):`)
)

func (s *session) attach(_ context.Context, argument string) error {
	match := attachment.FindStringSubmatch(unquoted(argument))
	if match == nil { // The argument is not repeated, since it may hold a password.
		return errors.New("write it as: .attach NAME=URL, where the URL is " + sourceurl.Forms)
	}
	return s.attachAs(match[1], unquoted(match[2]))
}

func (s *session) attachAs(name, url string) error {
	if err := sourceurl.Attach(s.engine.Attach, name, url); err != nil {
		return err
	}
	s.completer.Forget(name)
	s.say("Attached %s. It is contacted when a query needs it.", name)
	return nil
}

func (s *session) detach(ctx context.Context, name string) error {
	if name = unquoted(name); name != "" && strings.EqualFold(name, s.completer.Current) {
		if err := execute(ctx, s.conn, "USE memory"); err != nil {
			return err
		}
		s.completer.Current = ""
	}
	if err := s.engine.Detach(name); err != nil {
		return err
	}
	s.say("Detached %s.", name)
	return nil
}

// attachInSQL runs ATTACH 'URL' AS name and DETACH name, if they are of a source. DuckDB's
// own files are left to it.
func (s *session) attachInSQL(ctx context.Context, words []string) (done bool, err error) {
	verb, words := strings.ToLower(words[0]), words[1:]
	if len(words) > 1 && strings.EqualFold(words[0], "database") {
		words = words[1:]
	}
	switch {
	case verb == "detach" && len(words) == 1 && s.isSource(words[0]):
		return true, s.detach(ctx, words[0])
	case verb != "attach" || !slices.ContainsFunc(words, sourceURL.MatchString):
		return false, nil
	case len(words) != 3 || !strings.EqualFold(words[1], "as"):
		return true, errors.New("write it as: ATTACH 'URL' AS name, with no options")
	}
	return true, s.attachAs(words[2], words[0])
}

func (s *session) isSource(name string) bool {
	return slices.ContainsFunc(s.conn.Catalog().Sources(), func(source string) bool { return strings.EqualFold(source, name) })
}

func (s *session) listSources(ctx context.Context, _ string) error {
	var quoted []string
	for _, source := range s.conn.Catalog().Sources() {
		quoted = append(quoted, sqltext.QuoteString(source))
	}
	return s.query(ctx, fmt.Sprintf("SELECT unnest([%s]::VARCHAR[]) AS source", strings.Join(quoted, ", ")))
}
