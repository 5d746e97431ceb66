package duck

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/sqltext"
)

// View is where a source's table appears in DuckDB's catalog.
type View struct {
	Source, Schema, Name string
}

// ViewOf returns the view that DuckDB looks in for source.table or source.schema.table.
func ViewOf(name []string) View {
	if len(name) == 2 {
		return View{name[0], "main", name[1]}
	}
	return View{name[0], name[1], name[2]}
}

// Folded returns the view's name without its case, which DuckDB ignores.
func (v View) Folded() View {
	fold := func(name string) string {
		return strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r - 'A' + 'a'
			}
			return r
		}, name)
	}
	return View{fold(v.Source), fold(v.Schema), fold(v.Name)}
}

// Attach makes an empty catalog for a source.
func (db *DB) Attach(source string) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.admin.Exec(context.Background(), "ATTACH ':memory:' AS "+sqltext.QuoteName(source))
}

// Expose makes view a scan of target, and reports whether it was not that already.
// It uses a connection of its own: two writers of one view would conflict, and a
// transaction may write to only one catalog.
func (db *DB) Expose(ctx context.Context, view View, target string) (changed bool, err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.views[view.Folded()] == target {
		return false, nil
	}
	schema := sqltext.QuoteName(view.Source) + "." + sqltext.QuoteName(view.Schema)
	if view.Schema != "main" {
		if err := db.admin.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+schema); err != nil {
			return false, err
		}
	}
	before, after := ScanCall(target)
	err = db.admin.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE VIEW %s.%s WITH (defer_binding = true) AS FROM %sNULL%s",
		schema, sqltext.QuoteName(view.Name), before, after))
	if err != nil {
		return false, err
	}
	db.views[view.Folded()] = target
	return true, nil
}

// A call's struct of arguments goes between these, to become JSON or, if NULL, empty.
const beforeArguments, afterArguments = "coalesce(to_json(", ")::VARCHAR, '')"

// ScanCall returns the text around a struct of arguments, or NULL, that makes a scan of target.
func ScanCall(target string) (before, after string) {
	return sqltree.ScanFunction + "(" + sqltext.QuoteString(target) + ", " + beforeArguments, afterArguments + ")"
}

// ScanWith returns a scan of target with options that have been evaluated.
func ScanWith(target string, options map[string]string) string {
	arguments, _ := json.Marshal(options) // A map of strings always encodes.
	return fmt.Sprintf("%s(%s, %s)", sqltree.ScanFunction, sqltext.QuoteString(target), sqltext.QuoteString(string(arguments)))
}
