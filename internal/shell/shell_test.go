package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scant-sql/scant/connector"
)

func TestCut(t *testing.T) {
	for input, want := range map[string]string{
		"":                                    "[] true",
		"SELECT 1":                            `["SELECT 1"] false`,
		"SELECT 1; -- done":                   `["SELECT 1"] true`,
		"SELECT 1 -- not yet;":                `["SELECT 1 -- not yet;"] false`,
		`SELECT ';''', ";", e'\';', $a$;$a$;`: `["SELECT ';''', \";\", e'\\';', $a$;$a$"] true`,
		"SELECT 1 /* /* */ ; */":              `["SELECT 1 /* /* */ ; */"] false`,
		"SELECT 'a;":                          `["SELECT 'a;"] false`,
		".mode csv;\nFROM t;; \\dt pg":        `[".mode|csv" "FROM t" "\\dt|pg"] true`,
		"SELECT x\n.upper(),\nhelp\nFROM t;":  `["SELECT x\n.upper(),\nhelp\nFROM t"] true`,
		".read it's.sql\r\nexit":              `[".read|it's.sql" "exit|"] true`,
	} {
		entries, complete := Cut(input)
		var texts []string
		for _, entry := range entries {
			texts = append(texts, strings.TrimPrefix(entry.Command+"|"+entry.Text, "|"))
		}
		if got := fmt.Sprintf("%q %v", texts, complete); got != want {
			t.Errorf("%q: got %s, want %s", input, got, want)
		}
	}
}

// library has a source pg, one that is down, and one that never answers.
type library struct{}

func (library) Sources() []string { return []string{"pg", "down", "slow"} }

func (library) Tables(ctx context.Context, source string) (connector.Catalog, error) {
	switch source {
	case "down":
		return connector.Catalog{}, errors.New("it is down")
	case "slow":
		<-ctx.Done()
		return connector.Catalog{}, ctx.Err()
	case "":
		return connector.Catalog{DefaultSchema: "main", Tables: []connector.TableName{{Schema: "main", Name: "mine"}}}, nil
	}
	listing := connector.Catalog{DefaultSchema: "public", Tables: []connector.TableName{{Schema: "sales", Name: "leads"}}}
	for _, name := range []string{"orders", "order", "Big Table", "bell\a"} {
		listing.Tables = append(listing.Tables, connector.TableName{Schema: "public", Name: name})
	}
	return listing, nil
}

func (library) Columns(_ context.Context, source string, table connector.TableName) ([]string, error) {
	return map[string][]string{"pg orders": {"id", "status"}, "pg sales.leads": {"stage"}, " mine": {"note"}}[source+" "+table.String()], nil
}

func (library) Functions(context.Context) ([]string, error) { return []string{"date_trunc", "+"}, nil }

func newTestCompleter(t *testing.T, wait time.Duration) *Completer {
	c := NewCompleter()
	c.Names, c.wait = library{}, wait
	c.Commands = map[string]Argument{".detach": {Source: true}, ".describe": {After: "FROM"}}
	t.Cleanup(c.Close)
	return c
}

func TestCompletion(t *testing.T) {
	c := newTestCompleter(t, time.Minute)
	for input, want := range map[string]string{
		"sel|":                       "select ",
		"FROM t; SEL|":               "FROM t; SELECT ",
		"FROM |":                     "FROM down.,FROM mine,FROM pg.,FROM slow.",
		"FROM pg.|":                  `FROM pg."Big Table",FROM pg."order",FROM pg.orders,FROM pg.sales.`,
		`FROM PG."b|`:                `FROM PG."Big Table"`,
		"FROM mine, pg.sales.|":      "FROM mine, pg.sales.leads",
		"SELECT sta| FROM pg.orders": "SELECT status",
		"SELECT l.| FROM pg.orders JOIN pg.sales.leads AS l": "SELECT l.stage",
		"FROM mine WHERE no|":                                "FROM mine WHERE not ,FROM mine WHERE note,FROM mine WHERE notnull ",
		"SELECT date_t|":                                     "SELECT date_trunc(",
		"SELECT 'sel|":                                       "",
		"FROM down.|":                                        "(it is down)",
		".det|":                                              ".detach ",
		".detach p|":                                         ".detach pg ",
		".describe pg.sa|":                                   ".describe pg.sales.",
	} {
		before, after, _ := strings.Cut(input, "|")
		found := c.complete(before, after)
		var got []string
		for _, choice := range found.choices {
			got = append(got, before[:found.start]+choice)
		}
		if found.note != "" {
			got = append(got, "("+found.note+")")
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%s: got %q, want %q", input, strings.Join(got, ","), want)
		}
	}
}

func TestCompletionGoesOnWithoutASilentSource(t *testing.T) {
	c := newTestCompleter(t, 10*time.Millisecond)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		found := c.complete("FROM lea", "")
		if slices.Equal(found.choices, []string{"pg.sales.leads"}) && strings.Contains(found.note, "still asking slow") {
			return
		}
	}
	t.Error("the table of the source that answers was never offered")
}

func TestAnyInputCanBeColouredAndCompleted(t *testing.T) {
	c := newTestCompleter(t, 0)
	pieces := []string{"'", `"`, "e'", `\`, "$$", "$", "--", "/*", "*/", ";", ".", ",", "(", ")", " ", "\n", "from", "pg", "1", "é", ".describe ", "help"}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "before"), "")
		after := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "after"), "")
		if shown := colour.ReplaceAllString(highlight(before), ""); shown != before {
			t.Fatalf("%q is shown as %q", before, shown)
		}
		Cut(before + after)
		if found := c.complete(before, after); len(found.choices) > 0 && (found.start < 0 || found.start > len(before)) {
			t.Fatalf("the completion starts at %d", found.start)
		}
	})
}

func TestHistoryIsPrivateAndHoldsNoSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte("not an entry\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	history, err := LoadHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	kept := []string{"SELECT 1,\n  '\"';", ".attach pg=postgres://me@host:5432/db", "SELECT token FROM t;"}
	for _, entry := range append([]string{
		".attach pg=postgres://me:hunter2@host/db", ".attach pg postgres://me:a/b c@host/db", ".attach my=mysql://host/db?password=hunter2",
		"ATTACH 'mysql://:hunter2@host/db' AS m;", "FROM py.api(api_key := 'hunter2');", "CREATE SECRET (TYPE s3, SECRET\n'hunter2');", " SELECT 2;",
	}, kept...) {
		if _, err := history.Write(entry); err != nil {
			t.Fatal(err)
		}
	}
	if history, err = LoadHistory(path); err != nil || !slices.Equal(history.entries, kept) {
		t.Errorf("the next session has %q, %v", history.entries, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info.Mode(), err)
	}
}
