package scant_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/internal/sqltext"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
)

var quotingSeed = flag.Uint64("quoting.seed", 1, "seeds the names and values that must stay data")

// marks mean something in some SQL, pattern, format string, path or URL.
var marks = []string{
	`'`, `''`, `"`, "`", `\`, `\\`, `\'`, `\n`, ";", "--", "-- ", "/*", "*/", "/*!", "#", "%", "%s", "%27", "_", "!", "?", "*", "[", "]", "(", ")",
	"$1", "$$", ":a", "@a", "{a}", ".", ",", "=", "+", " ", "\n", "\r", "\t", "\x1a", "é", "ß", "縗", "ʼ", "\u2028", "\u00a0",
}

// markedTexts returns different texts, which between them hold every mark.
func markedTexts(random *rand.Rand, count int, extra ...string) []string {
	all := slices.Concat(marks, extra)
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	texts := make([]string, count)
	for i, mark := range all {
		texts[i%count] += mark
	}
	for i, text := range texts {
		texts[i] = text + fmt.Sprint(i) + all[random.IntN(len(all))]
	}
	return texts
}

// markedNames end in a letter, as MySQL has no name that ends in a space.
func markedNames(random *rand.Rand, count int) []string {
	names := markedTexts(random, count)
	for i := range names {
		names[i] += "z"
	}
	return names
}

// duckText writes a constant that may hold a NUL.
func duckText(text string) string {
	return "(" + strings.ReplaceAll(sqltext.QuoteString(text), "\x00", "' || chr(0) || '") + ")"
}

func TestNamesAndValuesStayDataInEachDatabase(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		checkQuoting(t, "CAST(X'%x' AS TEXT)", true, func(setup []string) connector.Source { return sqliteSource(t, setup...) })
	})
	for _, conforming := range []string{"on", "off"} {
		t.Run("postgres with standard_conforming_strings "+conforming, func(t *testing.T) {
			checkQuoting(t, "convert_from(decode('%x', 'hex'), 'UTF8')", false, func(setup []string) connector.Source {
				source, url := postgresSource(t, setup...)
				alter := "ALTER DATABASE " + pgtest.Query(t, url, "SELECT current_database()")[0]
				// In SJIS the second byte of a character can be a backslash.
				pgtest.Query(t, url, "ANALYZE", alter+" SET standard_conforming_strings = "+conforming, alter+" SET client_encoding = SJIS")
				return source
			})
		})
	}
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		checkQuoting(t, "_utf8mb4 X'%x'", true, func(setup []string) connector.Source {
			source, db := mysqlSource(t, server, append([]string{standardSQL}, setup...)...)
			for _, table := range db.Query("SHOW TABLES") {
				db.Query("ANALYZE TABLE " + sqltext.QuoteName(table))
			}
			return source
		})
	})
}

// checkQuoting compares a database's answers with those of local tables that have the same names and rows.
func checkQuoting(t *testing.T, hexText string, holdsNUL bool, newSource func(setup []string) connector.Source) {
	const tables, namesEach = 4, 3
	random := rand.New(rand.NewPCG(*quotingSeed, 0))
	names, values := markedNames(random, tables*namesEach), markedTexts(random, 24, "😀", "' OR '1' = '1", "'); DROP TABLE t; --")
	values = append(values, `\`, `'`, "%", "_")
	stored := values
	if values = append(values, "a\x00'b"); holdsNUL {
		stored = values
	}

	var remote, local []string
	for table := range slices.Chunk(names, namesEach) {
		name, id, text := sqltext.QuoteName(table[0]), sqltext.QuoteName(table[1]), sqltext.QuoteName(table[2])
		create := fmt.Sprintf("CREATE TABLE %s (%s BIGINT PRIMARY KEY, %s VARCHAR(100))", name, id, text)
		var remoteRows, localRows []string
		for i, value := range stored {
			remoteRows = append(remoteRows, fmt.Sprintf("(%d, %s)", i, strings.Replace(hexText, "%x", fmt.Sprintf("%x", value), 1)))
			localRows = append(localRows, fmt.Sprintf("(%d, %s)", i, duckText(value)))
		}
		for i := 100; i < 400; i++ { // Keys are not sent to a small table.
			row := fmt.Sprintf("(%d, '%[1]d')", i)
			remoteRows, localRows = append(remoteRows, row), append(localRows, row)
		}
		remote = append(remote, create, "INSERT INTO "+name+" VALUES "+strings.Join(remoteRows, ", "))
		local = append(local, create, "INSERT INTO "+name+" VALUES "+strings.Join(localRows, ", "))
	}
	const source = `s"'; --`
	c := open(t, sources{source: newSource(remote)})
	c.exec(local...)

	check := func(table []string, query, pushed string, constants ...string) {
		t.Helper()
		write := func(prefix string) string {
			pairs := []string{"<t>", prefix + sqltext.QuoteName(table[0]), "<id>", sqltext.QuoteName(table[1]), "<s>", sqltext.QuoteName(table[2])}
			for i, constant := range constants {
				pairs = append(pairs, fmt.Sprintf("<%d>", i), duckText(constant))
			}
			return strings.NewReplacer(pairs...).Replace(query)
		}
		sql := write(sqltext.QuoteName(source) + ".")
		wantRows(t, sql, sorted(c.rows(sql)), sorted(c.rows(write(""))))
		// DuckDB cannot hand over a constant with a NUL, and the plan says so.
		if plan := c.explain(sql, pushed == "PushedRuntimeFilter").String(); strings.Contains(strings.Join(constants, ""), "\x00") {
			return
		} else if !strings.Contains(plan, pushed) || strings.Contains(plan, "NotPushed: filter") {
			t.Errorf("%s lacks %s:\n%s", sql, pushed, plan)
		}
	}
	all := slices.Collect(slices.Chunk(names, namesEach))
	for i, value := range values {
		other := values[random.IntN(len(values)-1)]
		check(all[i%tables], []string{
			"FROM <t> WHERE <s> = <0> OR starts_with(<s>, <1>)",
			"FROM <t> WHERE contains(<s>, <0>) OR ends_with(<s>, <1>) OR <id> = 0",
			"FROM <t> WHERE <s> LIKE '_%' || <0> OR <s> LIKE <1> || '%_' OR <id> = 0",
			"FROM <t> WHERE <s> > <0> OR replace(<s>, <1>, <0>) || <1> = <0> || <1>",
		}[random.IntN(4)], "PushedFilters", value, other)
	}
	plain := values[:len(values)-1]
	list := listOf(len(plain), "<#>", ", ")
	for _, table := range all {
		value := plain[random.IntN(len(plain)-1)]
		check(table, "FROM <t> WHERE <s> IN ("+list+")", "PushedFilters", plain...)
		check(table, "SELECT <s> || <0> AS <id>, max(<s>), count(*) FILTER (<s> <> <0>) FROM <t> GROUP BY 1", "PushedAggregates", value)
		check(table, "SELECT a.<s>, b.<id> FROM <t> a LEFT JOIN <t> b ON a.<s> = b.<s> AND b.<s> <> <0>", "PushedJoins", value)
		check(table, "FROM <t> TABLESAMPLE 100% (bernoulli, 1) ORDER BY <s> DESC LIMIT 5", "PushedTopN")
	}
	c.exec("CREATE TABLE wanted AS SELECT unnest([" + strings.Join(mapped(plain, duckText), ", ") + "]) AS k")
	check(all[0], "SELECT <id> FROM <t> JOIN wanted ON <s> = k", "PushedRuntimeFilter")
	c.exec("INSERT INTO wanted VALUES (" + duckText("a\x00'b") + ")") // The list may now go as a range.
	check(all[1], "SELECT <id> FROM <t> JOIN wanted ON <s> = k", "PushedRuntimeFilter")
	for _, name := range markedNames(random, 5) {
		c.wantError("FROM "+sqltext.QuoteName(source)+"."+sqltext.QuoteName("no"+name), "no such table")
	}
}

func mapped(texts []string, change func(string) string) []string {
	changed := make([]string, len(texts))
	for i, text := range texts {
		changed[i] = change(text)
	}
	return changed
}

func TestNamesAndValuesStayDataInPaimonPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(*quotingSeed, 1))
	// A table's name cannot hold a separator, and $ starts the name of a system table.
	names := mapped(markedNames(random, 9), strings.NewReplacer("/", "", `\`, "", "$", "", "=", "").Replace)
	values, scratch := markedTexts(random, 12), open(t, nil)
	for name := range slices.Chunk(names, 3) {
		written, warehouse := filepath.Join(t.TempDir(), "t"), filepath.Join(t.TempDir(), name[0])
		rows := "SELECT unnest([" + strings.Join(mapped(values, duckText), ", ") + "]) AS k, 1 AS n"
		scratch.exec("COPY (" + rows + ") TO " + quoted(written) + " (FORMAT parquet, PARTITION_BY (k))")
		if err := os.CopyFS(filepath.Join(warehouse, name[1]+".db", name[2]), os.DirFS(written)); err != nil {
			t.Fatal(err)
		}
		c := open(t, sources{"p": paimon.New(warehouse)})
		database := "p." + sqltext.QuoteName(name[1]) + "."
		for _, value := range values[:4] {
			query := "SELECT k FROM " + database + sqltext.QuoteName(name[2]) + " WHERE k = " + duckText(value)
			wantRows(t, query, c.rows(query), []string{value})
			c.wantPlan(query, "PushedFilters")
		}
		c.wantError("FROM "+database+sqltext.QuoteName("../"+name[1]+".db/"+name[2]), "no such table")
		values = values[4:]
	}
}

const echoSource = `
from pyspark.sql.datasource import DataSource, DataSourceReader

class echo(DataSource):
    def schema(self): return "name string, value string"
    def reader(self, schema): return Reader(dict(self.options))

class Reader(DataSourceReader):
    def __init__(self, options): self.options = options
    def read(self, partition): yield from self.options.items()
`

func TestNamesAndValuesStayDataInPythonOptions(t *testing.T) {
	t.Setenv("SCANT_PYTHON", scantest.Python(t))
	random := rand.New(rand.NewPCG(*quotingSeed, 2))
	file := filepath.Join(t.TempDir(), `it's "a" $(source); #.py`)
	if err := os.WriteFile(file, []byte(echoSource), 0o600); err != nil {
		t.Fatal(err)
	}
	c := open(t, sources{"py": python.New(file)})
	var arguments, want []string
	names := markedNames(random, 12)
	for i, value := range markedTexts(random, len(names), "\x00", "😀") {
		arguments = append(arguments, sqltext.QuoteName(names[i])+" := "+duckText(value))
		want = append(want, names[i]+"|"+value)
	}
	query := "FROM py.echo(" + strings.Join(arguments, ", ") + ")"
	wantRows(t, query, sorted(c.rows(query)), sorted(want))
	wantRows(t, query, sorted(c.reference(query)), sorted(want))
	c.wantPlan(query, "!as written")
}
