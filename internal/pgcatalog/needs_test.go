package pgcatalog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

// What the translated statements answer is tested in cmd/scant, with real clients.
// These tests count what the sources are asked.

// world has the sources a and b, each with the tables t, u and other.t.
type world struct {
	Session
	path []string
	// silent is a source that gives up after ten seconds.
	silent   string
	warnings []string

	mu    sync.Mutex
	asked []string
}

func (w *world) note(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked = append(w.asked, what)
}

func (w *world) Names() []string      { return []string{"a", "b"} }
func (w *world) Views() []string      { return []string{"v"} }
func (w *world) SearchPath() []string { return w.path }
func (w *world) Warn(message string)  { w.warnings = append(w.warnings, message) }

func (w *world) Keywords(context.Context) (map[string]bool, error) { return nil, nil }

func (w *world) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	w.note(source)
	if source == w.silent {
		select {
		case <-ctx.Done():
		case <-time.After(10 * time.Second):
		}
		return connector.Catalog{}, errors.New("no answer")
	}
	return connector.Catalog{DefaultSchema: "main", Tables: []connector.TableName{{Schema: "main", Name: "t"}, {Schema: "main", Name: "u"}, {Schema: "other", Name: "t"}}}, nil
}

func (w *world) Columns(_ context.Context, source string, tables []connector.TableName) ([]Described, error) {
	for _, table := range tables {
		w.note(source + "." + table.String())
	}
	return make([]Described, len(tables)), nil
}

func (w *world) ViewColumns(_ context.Context, view string) ([]pgwire.Column, error) {
	w.note(view)
	return nil, nil
}

func newWorld() (*world, *Translator) {
	w := &world{path: []string{"public", "b"}}
	return w, &Translator{User: "ann", Sources: w, Session: w, Memory: new(Memory)}
}

func TestSourcesAreAskedOnlyForWhatCanMatter(t *testing.T) {
	const (
		everything = "a a.main.t a.main.u a.other.t b b.main.t b.main.u b.other.t v"
		columns    = "SELECT * FROM pg_namespace n JOIN pg_class c ON c.relnamespace = n.oid JOIN pg_attribute ON attrelid = c.oid "
	)
	w, translator := newWorld()
	oid := fmt.Sprint(translator.Memory.oid("b", objectName{"b", "u"}))
	for sql, want := range map[string]string{
		"SELECT 1 FROM a.t, v": "",
		"SELECT * FROM pg_type t JOIN pg_namespace n ON typnamespace = n.oid":                       "",
		"SELECT * FROM pg_type t LEFT JOIN pg_class c ON c.oid = t.typrelid":                        "",
		"SELECT * FROM pg_attribute a, pg_index i WHERE a.attrelid = i.indrelid":                    "",
		"SELECT 'pg_class'::regclass, stxrelid::regclass FROM pg_statistic_ext":                     "",
		"SELECT * FROM pg_namespace n LEFT JOIN pg_type t ON typnamespace = n.oid":                  "a b",
		"SELECT * FROM pg_catalog.pg_class":                                                         "a b",
		"SELECT * FROM pg_class c WHERE pg_catalog.pg_table_is_visible(c.oid)":                      "b",
		"SELECT * FROM pg_class LEFT JOIN pg_namespace n ON n.oid = relnamespace AND nspname = 'a'": "a b",
		`SELECT * FROM pg_class c LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE n.nspname OPERATOR(pg_catalog.~) '^(a)$' COLLATE pg_catalog.default`: "a",
		"SELECT * FROM pg_attribute a WHERE a.attrelid = '" + oid + "'":                                                           "b b.main.u",
		`SELECT * FROM pg_attribute WHERE attrelid = '"a.other".t'::regclass`:                                                     "a a.main.t a.other.t",
		"SELECT * FROM information_schema.columns WHERE table_schema = $1 AND table_name IN ($2, 'x')":                            "a a.main.t",
		columns + "WHERE nspname LIKE 'a%' AND relname LIKE '_'":                                                                  "a a.main.t a.main.u a.other.t",
		columns + "WHERE nspname LIKE '%r'":                                                                                       "a a.other.t b b.other.t",
		columns + "WHERE relname = $2::varchar AND pg_table_is_visible(c.oid)":                                                    "b b.main.t",
		columns + "WHERE nspname = 'public'":                                                                                      "v",
		columns + "WHERE nspname ~ '^(a)|(b)$' AND relname = 'u'":                                                                 "a a.main.u b b.main.u",
		"SELECT (SELECT count(*) FROM pg_attribute WHERE attrelid = c.oid) FROM pg_class c WHERE relname = 'u'":                   "a a.main.u b b.main.u",
		"SELECT (SELECT count(*) FROM pg_attribute, (SELECT 1 oid) c WHERE attrelid = c.oid) FROM pg_class c WHERE relname = 'u'": everything,
		columns + "WHERE relname = 't' OR true":                                                                                   everything,
		columns + "WHERE NOT relname = 't'":                                                                                       everything,
		columns + "WHERE relname = 't' IS FALSE":                                                                                  everything,
		columns + "WHERE relname = 't' UNION ALL " + columns:                                                                      everything,
		"SELECT * FROM pg_attribute LEFT JOIN pg_class c ON attrelid = c.oid AND relname = 't'":                                   everything,
	} {
		w.asked = nil
		if _, err := translator.Describe(t.Context(), pgsql.MustParse(sql)); err != nil || w.asked != nil {
			t.Errorf("describing %s asked %v: %v", sql, w.asked, err)
		}
		_, err := translator.Translate(t.Context(), pgsql.MustParse(sql), []any{"a", "t"})
		if slices.Sort(w.asked); err != nil || strings.Join(w.asked, " ") != want {
			t.Errorf("%s asked %v, want [%s]: %v", sql, w.asked, want, err)
		}
	}
}

func TestASilentSourceIsWaitedForOnceAndThenOnlyBriefly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, translator := newWorld()
		w.silent = "a"
		for _, want := range []time.Duration{10 * time.Second, briefPatience} {
			start := time.Now()
			query, err := translator.Translate(t.Context(), pgsql.MustParse("FROM pg_namespace"), nil)
			if err != nil || time.Since(start) != want || !strings.Contains(query.SQL, "b.other") {
				t.Errorf("after %s, want %s: %v: %s", time.Since(start), want, err, query.SQL)
			}
		}
		if len(w.warnings) != 2 || !strings.Contains(w.warnings[0], "the tables of a are not listed") {
			t.Errorf("warnings: %q", w.warnings)
		}
		w.path = []string{"a", "b"}
		if query, err := translator.Translate(t.Context(), pgsql.MustParse("FROM t"), nil); err == nil {
			t.Errorf("a bare name passed over the silent source: %s", query.SQL)
		}
	})
}

func TestQueriesOfTheSourcesChangeOnlyWhereTheyMust(t *testing.T) {
	_, translator := newWorld()
	for sql, want := range map[string]string{
		`select  x /* c */ , {name: 1}, l[1:2], "user", t.current_user from a.t where x like 'a\_' and y=-$1`: "",
		"SELECT count(*), x::int FROM a.pg_catalog.pg_class, missing":                                         "",
		`SELECT "a.other".t.x FROM "a.other".t, scant.b.u`:                                                    `SELECT "a". "other".t.x FROM "a". "other".t, b.u`,
		"WITH t AS (FROM t) FROM t, U, public.v":                                                              `WITH t AS (FROM "b"."t") FROM t, "b"."U", memory.main.v`,
		`FROM a.t WHERE x = ANY('{1, "b,\"''", NULL}')`:                                                       `FROM a.t WHERE x IN ('1', 'b,"''', NULL)`,
		"SELECT current_user, pg_get_expr($1, 0), $2":                                                         `SELECT ('ann'::VARCHAR) AS "current_user", (NULL::VARCHAR) AS "pg_get_expr", $1`,
	} {
		if want == "" {
			want = sql
		}
		if query, err := translator.Translate(t.Context(), pgsql.MustParse(sql), nil); err != nil || query.SQL != want {
			t.Errorf("%s\n got %s\nwant %s: %v", sql, query.SQL, want, err)
		}
	}
}

func TestNestedFunctionsCannotGrowWithoutBound(t *testing.T) {
	_, translator := newWorld()
	for _, sql := range []string{
		"SELECT " + strings.Repeat("format_type(", 40) + "1" + strings.Repeat(", 1)", 40),
		"SELECT 1" + strings.Repeat("::regtype", 40),
	} {
		_, err := translator.Describe(t.Context(), pgsql.MustParse(sql))
		if failure, ok := errors.AsType[*pgwire.Error](err); !ok || failure.Code != "54001" {
			t.Errorf("%.40s: %v", sql, err)
		}
	}
}

func TestNonsenseDoesNotPanic(t *testing.T) {
	pieces := strings.Fields(`select from where join left on and as with , . :: = ( ) ( ) [ ] () in like any cast operator collate describe $1 $0 't' '{a}' 1
		pg_class pg_attribute pg_catalog information_schema tables scant public a "a.other" v c oid relname attrelid regclass regproc name text
		to_regclass format_type pg_table_is_visible current_schemas current_user ||`)
	_, translator := newWorld()
	random, translated := rand.New(rand.NewPCG(3, 4)), 0
	for range 2000 {
		sql := []string{"", "select ", "from pg_class c where "}[random.IntN(3)]
		for range 1 + random.IntN(7) {
			sql += pieces[random.IntN(len(pieces))] + " "
		}
		if statement, ok := pgsql.Parse(sql); ok {
			if _, err := translator.Translate(t.Context(), statement, []any{"t"}); err == nil {
				translated++
			}
		}
	}
	if translated < 400 {
		t.Errorf("only %d statements were translated", translated)
	}
}
