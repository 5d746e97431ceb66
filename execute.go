package scant

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/sqltext"
)

// SQL's prepared statements are kept here as text. DuckDB would not hand over the plan of an EXECUTE.

// keepPrepared runs PREPARE or DEALLOCATE.
func (c *Conn) keepPrepared(ctx context.Context, statement sqltext.Statement) error {
	if statement.StartsWith("deallocate") {
		name, err := statement.Deallocated()
		if name == "" && err == nil {
			clear(c.prepared)
		}
		delete(c.prepared, name)
		return err
	}
	prepared, err := statement.Prepared()
	if err != nil {
		return err
	}
	if prepared.Statement, err = c.files.SpoolPipes(ctx, prepared.Statement); err != nil {
		return err
	}
	for _, sqlType := range prepared.Types {
		if _, err := c.duck.Shape(ctx, "SELECT CAST(NULL AS "+sqlType+")"); err != nil {
			return err
		}
	}
	if _, err := c.describeStatement(ctx, prepared.Statement, nil); err != nil {
		return err
	}
	c.prepared[prepared.Name] = prepared
	return nil
}

// resolveExecute returns the statement that an EXECUTE stands for, and any other as it is.
func (c *Conn) resolveExecute(ctx context.Context, statement sqltext.Statement) (sqltext.Statement, error) {
	if inner, _, err := statement.Explained(); statement.StartsWith("explain") && err == nil && inner.StartsWith("execute") {
		resolved, err := c.resolveExecute(ctx, inner)
		return statement.ExplainedAs(inner, resolved), err
	} else if !statement.StartsWith("execute") {
		return statement, nil
	}
	name, arguments, err := statement.Executed()
	if err != nil {
		return statement, err
	}
	prepared, ok := c.prepared[name]
	if !ok {
		return statement, fmt.Errorf("prepared statement %q does not exist: PREPARE it first, on this connection", name)
	}
	values, err := c.evaluate(ctx, arguments)
	if err != nil {
		return statement, err
	}
	for i, argument := range arguments {
		if argument.Name != "" {
			values[i] = sql.Named(argument.Name, values[i])
		} else if i < len(prepared.Types) {
			values[i] = Typed{Type: prepared.Types[i], Value: values[i]}
		}
	}
	return c.bindValues(ctx, prepared.Statement, values)
}

// evaluate computes each argument once, however often its parameter is used.
func (c *Conn) evaluate(ctx context.Context, arguments []sqltext.Argument) ([]any, error) {
	values := make([]any, len(arguments))
	var expressions, results []string
	var computed []int
	for i, argument := range arguments {
		if values[i] = argument.Text; !argument.IsText {
			computed, expressions = append(computed, i), append(expressions, "("+argument.Expression+"\n)")
			results = append(results, fmt.Sprintf(`"system".main.typeof(#%[1]d), #%[1]d IS NULL, CAST(#%[1]d AS VARCHAR)`, len(computed)))
		}
	}
	if len(computed) == 0 {
		return values, nil
	}
	rows, err := c.duck.Texts(ctx, "SELECT "+strings.Join(results, ", ")+" FROM (SELECT "+strings.Join(expressions, ", ")+")")
	if err != nil {
		return nil, duck.WithoutExcerpt(err)
	} else if len(rows) != 1 {
		return nil, fmt.Errorf("the arguments of EXECUTE give %d rows, not one", len(rows))
	}
	for n, i := range computed {
		sqlType, isNull, text := rows[0][3*n], rows[0][3*n+1] == "true", rows[0][3*n+2]
		switch {
		case isNull && sqlType == `"NULL"`:
			values[i] = nil
		case isNull:
			values[i] = Typed{Type: sqlType}
		case sqlType == "VARCHAR":
			values[i] = text
		default:
			values[i] = Typed{Type: sqlType, Value: text}
		}
	}
	return values, nil
}
