package querygen

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

// Path is the table's name in a query, and in the DuckDB that holds a copy of it.
func (t *Table) Path() string { return t.Source + "." + t.Name }

// File is where a table of Files or of Python is expected, as Parquet.
func (w *World) File(t *Table) string { return filepath.Join(w.Dir, t.Path()+".parquet") }

// DuckSQL returns the statements that make the table in DuckDB, under its Path.
func (t *Table) DuckSQL() []string {
	return t.create(t.Path(), func(c column) string { return c.typ }, func(c column, value string) string {
		if c.kind() == blob {
			return blob.constant(value)
		}
		return quote(value)
	})
}

// SQL returns the statements that make the table in its own database. MySQL must read backslashes as text.
func (t *Table) SQL() []string {
	statements := t.create(t.Name, func(c column) string {
		switch {
		case c.name == "id" && t.keyed:
			return c.spelling + " NOT NULL PRIMARY KEY"
		case c.nulls == 0:
			return c.spelling + " NOT NULL"
		}
		return c.spelling + " NULL"
	}, t.literal)
	isMySQL := t.Source == MySQL || t.Source == MariaDB
	for _, c := range t.columns {
		if c.indexed && (!isMySQL || c.spelling != "TEXT") {
			statements = append(statements, fmt.Sprintf("CREATE INDEX %[1]s_%[2]s ON %[1]s (%[2]s)", t.Name, c.name))
		}
	}
	if t.analyzed && isMySQL {
		return append(statements, "ANALYZE TABLE "+t.Name)
	} else if t.analyzed {
		return append(statements, "ANALYZE "+t.Name)
	}
	return statements
}

func (t *Table) literal(c column, value string) string {
	switch {
	case t.Source == Postgres && c.kind() == blob:
		return `'\x` + value + "'"
	case t.Source == Postgres && c.typ == "TIMESTAMPTZ":
		return quote(value + "+00")
	case t.Source == Postgres:
	case c.kind() == blob:
		return "X" + quote(value)
	case c.kind() == boolean || c.kind() == float:
		return strings.Replace(value, "Infinity", "1e999", 1)
	}
	return quote(value)
}

func (t *Table) create(name string, typ func(column) string, literal func(column, string) string) []string {
	definitions := mapped(t.columns, func(c column) string { return c.name + " " + typ(c) })
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s)", name, list(definitions))}
	if len(t.rows) == 0 {
		return statements
	}
	rows := mapped(t.rows, func(row []any) string {
		values := slices.Repeat([]string{"NULL"}, len(row))
		for i, value := range row {
			if value != nil {
				values[i] = literal(t.columns[i], value.(string))
			}
		}
		return "(" + list(values) + ")"
	})
	return append(statements, fmt.Sprintf("INSERT INTO %s VALUES %s", name, list(rows)))
}

// SparkSchema returns the schema of a table of Python.
func (t *Table) SparkSchema() string {
	return list(mapped(t.columns, func(c column) string {
		if c.nulls == 0 {
			return c.name + " " + c.spelling + " NOT NULL"
		}
		return c.name + " " + c.spelling
	}))
}

// PaimonHistory returns the table as the Java class GivenTables takes it. With a key, the rows
// are spread over commits that overlap, among versions that are replaced and rows that are deleted.
func (t *Table) PaimonHistory() string {
	const commitCount = 4
	random := rand.New(rand.NewPCG(t.seed, 0))
	options, keys, partitionKeys := map[string]string{}, []string{}, []string{}
	partition := slices.IndexFunc(t.columns[1:], func(c column) bool { return c.indexed && c.nulls == 0 && c.kind() == integer }) + 1
	if partition > 0 {
		partitionKeys = []string{t.columns[partition].name}
	}
	if t.keyed {
		keys, options["bucket"] = append([]string{"id"}, partitionKeys...), fmt.Sprint(1+random.IntN(2))
	}

	commits := make([][][]any, commitCount)
	add := func(commit int, change string, row []any) {
		commits[commit] = append(commits[commit], append([]any{change}, row...))
	}
	for i, row := range t.rows {
		commit := random.IntN(commitCount)
		add(commit, "+I", row)
		if !t.keyed || commit == 0 {
			continue
		}
		earlier := t.newRow(random, 1000+i)
		if random.IntN(3) == 0 {
			add(commit, "-D", earlier)
		} else {
			earlier[0], earlier[partition] = row[0], row[partition]
		}
		add(random.IntN(commit), "+I", earlier)
	}
	history, _ := json.Marshal(map[string]any{
		"name": t.Name, "columns": mapped(t.columns, func(c column) []string { return []string{c.name, c.spelling} }),
		"keys": keys, "partitionKeys": partitionKeys, "options": options,
		"commits": commits, "compacted": random.IntN(commitCount + 1),
	})
	return string(history)
}

// A Sample is a way to sample a table that gives the same rows under any plan. The
// oracle holds those rows as a table.
type Sample struct {
	// From draws the sample, and Path names the oracle's table.
	From, Path string
	// pushed is set if the rows are the same only as long as the source draws them.
	pushed bool
}

// Samples returns those that queries may use.
func (t *Table) Samples() []Sample {
	if !slices.Contains(Sources, t.Source) || len(t.rows) < 10 {
		return nil
	}
	samples := []Sample{{From: fmt.Sprintf("table_sample('%s', fraction := 0.6, lower := 0.2, seed := 3) ALIAS", t.Path()), Path: t.Path() + "_slice"}}
	if t.Source != Paimon && (t.keyed || t.Source != MySQL && t.Source != MariaDB) {
		samples = append(samples, Sample{t.Path() + " ALIAS TABLESAMPLE 60% (bernoulli, 7)", t.Path() + "_drawn", true})
	}
	return samples
}

// As returns the sample as a table of a FROM clause.
func (s Sample) As(alias string) string { return strings.Replace(s.From, "ALIAS", alias, 1) }

func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func list(items []string) string { return strings.Join(items, ", ") }
