package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/sqltext"
	"github.com/scant-sql/scant/sources"
)

var (
	attachment = regexp.MustCompile(`^([^\s=:/@'"]+)(?:\s*=\s*|\s+)(\S.*)$`)
	sourceURL  = regexp.MustCompile(`^(?:postgres|postgresql|mysql|mariadb|sqlite|paimon|python):`)
)

func (s *session) attach(_ context.Context, argument string) error {
	match := attachment.FindStringSubmatch(unquoted(argument))
	if match == nil { // The argument is not repeated, since it may hold a password.
		return errors.New("write it as: .attach NAME=URL, where the URL is " + sources.URLForms)
	}
	return s.attachAs(match[1], unquoted(match[2]))
}

func (s *session) attachAs(name, url string) error {
	if err := sources.Attach(s.engine.Attach, name, url); err != nil {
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

// names is a shell.Names. It leaves the session's connection free for queries.
type names struct {
	engine  *scant.Engine
	catalog *scant.Catalog
}

func (n names) Sources() []string { return n.catalog.Sources() }

func (n names) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	if source != "" {
		return n.catalog.Tables(ctx, source)
	}
	local, err := n.ask(ctx, "SHOW TABLES FROM memory.main")
	listing := connector.Catalog{DefaultSchema: "main"}
	for _, name := range local {
		listing.Tables = append(listing.Tables, connector.TableName{Schema: "main", Name: name})
	}
	return listing, err
}

func (n names) Columns(ctx context.Context, source string, table connector.TableName) ([]string, error) {
	if source == "" {
		name := sqltext.QuoteName(table.Name)
		if table.Schema != "" {
			name = sqltext.QuoteName(table.Schema) + "." + name
		}
		return n.ask(ctx, "DESCRIBE "+name)
	}
	described, err := n.catalog.Columns(ctx, source, table)
	if err != nil {
		return nil, err
	}
	var columns []string
	for _, column := range described[0].Columns {
		columns = append(columns, column.Name)
	}
	return columns, described[0].Err
}

func (n names) Functions(ctx context.Context) ([]string, error) {
	return n.ask(ctx, "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro', 'window')")
}

func (n names) ask(ctx context.Context, sql string) ([]string, error) {
	conn, err := n.engine.Connect()
	if err != nil {
		return nil, err
	}
	values, err := firstColumn(ctx, conn, sql)
	return values, errors.Join(err, conn.Close())
}

func firstColumn(ctx context.Context, conn *scant.Conn, sql string) (values []string, err error) {
	rows, err := conn.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	for batch, err := range rows.Batches() {
		if err != nil {
			return nil, err
		}
		for row := range int(batch.NumRows()) {
			values = append(values, strings.Clone(batch.Column(0).ValueStr(row)))
		}
	}
	return values, nil
}
