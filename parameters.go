package scant

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/display"
	"github.com/scant-sql/scant/internal/literal"
	"github.com/scant-sql/scant/internal/sqltext"
)

// Decimal is a parameter's value that is an exact number, such as Decimal("-12.50").
type Decimal = literal.Decimal

// Typed is a parameter's value that is cast to a type, such as Typed{Type: "UUID", Value: text}.
// Value is data, but Type is SQL, so it must come from the program and not from its users.
type Typed = literal.Typed

// bind reads one statement, and returns it with its parameters' values in their places.
// From there on they are constants, which is why they are pushed just as constants are.
func (c *Conn) bind(ctx context.Context, text string, args []any) (sqltext.Statement, error) {
	statement, err := c.parse(ctx, text)
	if err == nil {
		statement, err = c.bindValues(ctx, statement, args)
	}
	if err != nil {
		return statement, err
	}
	return c.resolveExecute(ctx, statement)
}

func (c *Conn) bindValues(ctx context.Context, statement sqltext.Statement, args []any) (sqltext.Statement, error) {
	names, places, err := statement.Parameters()
	if err != nil || len(names)+len(args) == 0 {
		return statement, err
	}
	if err := c.checkPlaces(ctx, statement); err != nil {
		return statement, err
	}
	values, err := arrange(names, args)
	if err != nil {
		return statement, err
	}
	types := make([]string, len(names))
	if slices.ContainsFunc(values, literal.Adapts) {
		if statement, err = c.files.SpoolPipes(ctx, statement); err != nil {
			return statement, err
		}
		// If this fails, the statement fails too and says why, or binds once it has values.
		if found, err := c.parameterTypes(ctx, statement); err == nil {
			types = found
		}
		_, places, _ = statement.Parameters()
	}
	constants := make([]string, len(names))
	for i, value := range values {
		if constants[i], err = literal.Of(value, types[i]); err != nil {
			return statement, fmt.Errorf("parameter $%s: %w", names[i], err)
		}
	}
	return statement.Bind(places, func(place sqltext.Placeholder) string { return constants[place.Index] }), nil
}

// checkPlaces has the parser confirm that each parameter stands where a value may.
// Elsewhere, as in FROM $1, a text would be taken for a name.
func (c *Conn) checkPlaces(ctx context.Context, statement sqltext.Statement) error {
	if statement.StartsWith("explain") {
		inner, _, err := statement.Explained()
		if err != nil {
			return err
		}
		statement = inner
	}
	if name, _, ok := statement.Setting(); ok && isOwnSetting(name) && !strings.ContainsAny(name, "$?") {
		return nil
	}
	text := statement.Text()
	if write, _ := statement.Write(c.isSourceTable); write != nil && !write.HasParameterForName() {
		text = write.Query // The rest is Scant's own syntax.
	}
	return c.duck.CheckSyntax(ctx, text)
}

// isSourceTable reports whether a dotted name starts with that of a source.
func (c *Conn) isSourceTable(name []string) bool {
	sources := c.newCatalog(context.Background())
	defer func() { _ = sources.Close() }() // It has opened no session.
	return sources.Owns(name)
}

// arrange returns the value of each name. An argument goes by its position, unless it is an sql.NamedArg.
func arrange(names []string, args []any) ([]any, error) {
	values, given := make([]any, len(names)), make([]bool, len(names))
	for at, arg := range args {
		if named, ok := arg.(sql.NamedArg); ok {
			at, arg = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, named.Name) }), named.Value
			if at < 0 {
				return nil, fmt.Errorf("the statement has no parameter $%s", named.Name)
			}
		}
		if at >= len(names) {
			return nil, fmt.Errorf("the statement has %s, but was given %s", display.Count(len(names), "parameter"), display.Count(len(args), "value"))
		} else if given[at] {
			return nil, fmt.Errorf("parameter $%s was given two values", names[at])
		}
		values[at], given[at] = arg, true
	}
	if at := slices.Index(given, false); at >= 0 {
		return nil, fmt.Errorf("parameter $%s has no value: pass one, write it in, or use PREPARE and EXECUTE", names[at])
	}
	return values, nil
}
