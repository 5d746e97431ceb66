package pgsession

import (
	"context"
	"strings"

	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// spelledOut are the settings that SET, RESET and SHOW also know by other words.
var spelledOut = map[string]string{
	"time zone": timeZone, "session authorization": "session_authorization", "transaction isolation level": isolation,
	"names": "client_encoding", "schema": searchPath,
}

// readName reads the name of a setting.
func readName(rest *pgsql.List) (string, error) {
	for words, name := range spelledOut {
		if rest.Take(strings.Fields(words)...) {
			return name, nil
		}
	}
	name, after := rest.DottedName()
	if name == nil {
		return "", syntaxError(*rest)
	}
	*rest = after
	return strings.ToLower(strings.Join(name, ".")), nil
}

// readSet leaves SET GLOBAL and its like to the engine, which refuses them.
func (s *session) readSet(rest pgsql.List) (*command, error) {
	if rest.At(0).Is("global", "variable") && rest.At(1).IsName() && !rest.At(1).Is("to") {
		return nil, nil
	}
	local := rest.Take("local")
	if !rest.At(1).Is("authorization") {
		rest.Take("session")
	}
	switch {
	case rest.Take("characteristics", "as", "transaction"):
		return s.setModes(rest, defaultOf)
	case rest.Take("transaction", "snapshot"):
		return nil, pgwire.Errorf("0A000", "SET TRANSACTION SNAPSHOT is not supported: each statement reads its sources afresh")
	case rest.Take("transaction"):
		return s.setModes(rest, "")
	case rest.At(0).Is("constraints"):
		return nil, pgwire.Errorf("0A000", "SET CONSTRAINTS is not supported: the server only reads")
	}
	name, err := readName(&rest)
	if err != nil {
		return nil, err
	}
	_ = rest.Take("to") || rest.Take("=")
	value, err := readValue(name, rest)
	if err != nil {
		return nil, err
	}
	return action("SET", func(ctx context.Context) error {
		if local {
			s.warnUnlessInTransaction("SET LOCAL")
		}
		return s.set(ctx, name, value, local)
	}), nil
}

// readValue returns nil for the default.
func readValue(name string, rest pgsql.List) (*string, error) {
	if len(rest) == 1 && (rest[0].Is("default") || name == timeZone && rest[0].Is("local")) {
		return nil, nil
	}
	if name == timeZone && rest.Take("interval") && rest.At(0).Kind == pgsql.String {
		rest = pgsql.List{pgsql.Literal(strings.TrimSuffix(rest[0].Value(), ":00"))}
	}
	var values []string
	for _, element := range rest.Split(",") {
		parts, after := element.DottedName()
		value := strings.Join(parts, ".")
		switch first := element.At(0); {
		case first.Is("-", "+") && element.At(1).Kind == pgsql.Number:
			value, after = first.Text+element[1].Text, element[2:]
		case first.Kind == pgsql.String || first.Kind == pgsql.Number:
			value, after = first.Value(), element[1:]
		}
		if len(after) > 0 || len(element) == 0 {
			return nil, syntaxError(after)
		}
		if name == searchPath && value != "" && !strings.Contains(value, ",") {
			value = pgcatalog.QuoteIfNeeded(value)
		}
		values = append(values, value)
	}
	if values == nil {
		return nil, syntaxError(nil)
	}
	return new(strings.Join(values, ", ")), nil
}

func (s *session) readReset(rest pgsql.List) (*command, error) {
	if len(rest) == 1 && rest[0].Is("all") {
		return action("RESET", s.resetAll), nil
	}
	if rest.At(0).Is("global", "variable") && len(rest) > 1 {
		return nil, nil
	}
	name, err := readName(&rest)
	if err != nil || len(rest) > 0 {
		return nil, syntaxError(rest)
	}
	return action("RESET", func(ctx context.Context) error { return s.set(ctx, name, nil, false) }), nil
}

// readShow leaves DuckDB's SHOW TABLES and its like to the engine.
func (s *session) readShow(rest pgsql.List) (*command, error) {
	if rest.Has("tables", "databases", "schemas") {
		return nil, nil
	}
	name, err := readName(&rest)
	if err != nil || len(rest) > 0 {
		return nil, syntaxError(rest)
	}
	columns := []string{parameterOf(name).name}
	if name == "all" {
		columns = []string{"name", "setting", "description"}
	}
	return &command{
		describe: func(context.Context, []uint32) (pgwire.Description, error) {
			return pgwire.Description{Columns: pgwire.TextResult("SHOW", columns).Columns}, nil
		},
		run: func(ctx context.Context, _ []any) (*pgwire.Result, error) {
			if name != "all" {
				value, err := s.Setting(ctx, name)
				if err != nil {
					return nil, err
				}
				return pgwire.TextResult("SHOW", columns, []string{value}), nil
			}
			var rows [][]string
			for _, setting := range s.Settings(ctx) {
				rows = append(rows, []string{setting.Name, setting.Value, ""})
			}
			return pgwire.TextResult("SHOW", columns, rows...), nil
		},
	}, nil
}
