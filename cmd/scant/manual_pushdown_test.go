package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/internal/sourceurl"
	"github.com/scant-sql/scant/plantree"
)

// TestTheTableOfPushdowns holds docs/pushdown.md to each "yes" and each "no".
func TestTheTableOfPushdowns(t *testing.T) {
	var table [][]string
	for line := range strings.Lines(readText(t, scantest.Root("docs", "pushdown.md"))) {
		if strings.HasPrefix(line, "| ") {
			table = append(table, strings.Split(strings.Trim(strings.ReplaceAll(line, "`", ""), "| \n"), " | "))
		}
	}
	const example, property, firstSource = 1, 2, 3
	urls := map[string]func(*testing.T) []string{
		"PostgreSQL": func(t *testing.T) []string { return []string{pgtest.Database(t, append(shopSQL(), "ANALYZE")...)} },
		"MySQL, MariaDB": func(t *testing.T) []string {
			setup := append(shopSQL(), "ANALYZE TABLE orders")
			return []string{mysqltest.MySQL.Database(t, setup...).URL, mysqltest.MariaDB.Database(t, setup...).URL}
		},
		"SQLite": func(t *testing.T) []string {
			path := filepath.Join(t.TempDir(), "shop.db")
			writeShop(t, path)
			return []string{"sqlite:" + path}
		},
		"Paimon": func(*testing.T) []string { return []string{"paimon:" + scantest.Root("examples", "paimon", "orders")} },
		"Python": func(t *testing.T) []string {
			t.Setenv("SCANT_PYTHON", scantest.Python(t))
			return []string{"python:testdata/orders.py"}
		},
	}
	if len(table) < 2 || len(table[0]) != firstSource+len(urls) {
		t.Fatalf("the table is not one of these sources: %q", table)
	}
	for column := firstSource; column < len(table[0]); column++ {
		t.Run(table[0][column], func(t *testing.T) {
			for _, url := range urls[table[0][column]](t) {
				conn := connectTo(t, url)
				for _, row := range table[1:] {
					on := func(name string) string { return strings.ReplaceAll(row[example], "orders", name) }
					taker, decliner := tablesFor(row[column])
					if taker != "" {
						wantPushed(t, conn, on(taker), row[property], true)
					}
					if decliner != "" {
						wantPushed(t, conn, on(decliner), row[property], false)
					}
				}
			}
		})
	}
}

// tablesFor returns a table that must take the work if the claim is true, and one that must not.
func tablesFor(claim string) (taker, decliner string) {
	switch claim {
	case "yes":
		return "s.orders", ""
	case "no":
		return "", "s.orders"
	case "for files that do not overlap":
		return "p.partitions_iso", "s.orders"
	}
	return "s.orders", "s.orders(without := '" + claim + "')"
}

func connectTo(t *testing.T, url string) *scant.Conn {
	engine, err := scant.Open(scant.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	must(t, sourceurl.Attach(engine.Attach, "s", url))
	must(t, sourceurl.Attach(engine.Attach, "p", "paimon:"+scantest.Root("sources", "paimon", "testdata")))
	conn, err := engine.Connect()
	must(t, err)
	return conn
}

func wantPushed(t *testing.T, conn *scant.Conn, query, name string, want bool) {
	plan, err := conn.Explain(t.Context(), query, scant.ExplainOptions{Analyze: true})
	must(t, err)
	var shows func(*plantree.Node) bool
	shows = func(node *plantree.Node) bool {
		return slices.ContainsFunc(node.Inputs, shows) || slices.ContainsFunc(node.Properties, func(p plantree.Property) bool {
			return p.Name == name && (name != "ReadSchema" || !strings.Contains(p.Value, "status"))
		})
	}
	if shows(plan.Tree.Root) != want {
		t.Errorf("%s: the table says that %s is %v:\n%s", query, name, want, plan)
	}
	if !want {
		return
	}
	verification, err := conn.Verify(t.Context(), query)
	must(t, err)
	if verification.Verdict == scant.Different {
		t.Errorf("%s: %s", query, verification.Reason)
	}
}
