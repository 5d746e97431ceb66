package duck

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/sqltext"
)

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

// Arguments evaluates a struct of a call's arguments to what a Binder would be given.
func (c *Conn) Arguments(ctx context.Context, arguments string) (string, error) {
	return c.queryText(ctx, "SELECT "+beforeArguments+arguments+afterArguments)
}
