package export

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/output"
	"github.com/scant-sql/scant/internal/sqltext"
)

const escapeFormulasOption = "escape_formulas"

var (
	formula = regexp.MustCompile(output.FormulaPattern)
	notCSV  = regexp.MustCompile(`(?i)\.(parquet|json|jsonl|ndjson)(\.gz|\.zst)?$`)
)

// escapeFormulas serves the option ESCAPE_FORMULAS, by a select list around the query.
func (r Redirector) escapeFormulas(ctx context.Context, frame *sqltext.Frame, path string) error {
	clauses := frame.Copy
	on, err := r.isOn(ctx, clauses, escapeFormulasOption)
	if clauses.Drop(escapeFormulasOption); !on {
		return err
	}
	if format, ok := clauses.Option("format"); ok && format.Word() != "csv" || !ok && notCSV.MatchString(path) {
		return errors.New("ESCAPE_FORMULAS is an option of CSV only")
	}
	if quote, ok := clauses.Option("quote"); ok && quote.Word() != `"` {
		return errors.New(`ESCAPE_FORMULAS needs the QUOTE that spreadsheets read, which is "`)
	}
	shape, err := r.Shape(frame.Query)
	if err != nil {
		return err
	} else if shape.Schema == nil {
		return errors.New("ESCAPE_FORMULAS needs to know the columns first: list the PIVOT's values, or put its rows in a table")
	}

	var columns, texts []string
	taken := map[string]bool{}
	for i, field := range shape.Schema.Fields() {
		column := fmt.Sprintf("#%d", i+1)
		if holdsText(field) {
			column = fmt.Sprintf(`CASE WHEN "system".main.regexp_matches(%[1]s, %[2]s) THEN '''' || %[1]s ELSE %[1]s END`,
				"CAST("+column+" AS VARCHAR)", sqltext.QuoteString(output.FormulaPattern))
		}
		name := field.Name
		if formula.MatchString(name) {
			name = "'" + name
		}
		columns = append(columns, column+" AS "+sqltext.QuoteName(name))
		if _, isNested := field.Type.(arrow.NestedType); isNested || holdsText(field) || strings.ContainsAny(name, ";\t") {
			texts = append(texts, sqltext.QuoteName(name))
		}
		taken[strings.ToLower(name)] = true
	}
	frame.Before += "SELECT " + strings.Join(columns, ", ") + " FROM ("
	frame.After = ")" + frame.After
	// Quotes keep the text after a semicolon or tab from starting a cell.
	quoted := sqltext.CopyOption{Name: "force_quote", Value: "(" + strings.Join(texts, ", ") + ")"}
	_, hasOwn := clauses.Option(quoted.Name)
	if _, isPartitioned := clauses.Option("partition_by"); hasOwn || isPartitioned || len(taken) < len(columns) {
		quoted.Value = "*"
	}
	if len(texts) > 0 {
		clauses.Drop(quoted.Name)
		clauses.Options = append(clauses.Options, quoted)
	}
	return nil
}

// holdsText reports whether a column's values can start with any character. A number's minus sign is no formula.
func holdsText(field arrow.Field) bool {
	id := field.Type.ID()
	sqlType, _ := field.Metadata.GetValue(duck.TypeKey)
	return (arrow.IsBaseBinary(id) || arrow.IsLargeBinaryLike(id) || id == arrow.STRING_VIEW || id == arrow.BINARY_VIEW || id == arrow.DICTIONARY || arrow.IsUnion(id)) && sqlType != "BIGNUM"
}

// WithoutOwnOptions returns a COPY that DuckDB can bind.
func WithoutOwnOptions(statement sqltext.Statement) string {
	return statement.WithoutOption(escapeFormulasOption)
}
