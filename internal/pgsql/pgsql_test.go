package pgsql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnyTextThatParsesIsWrittenBackUnchanged(t *testing.T) {
	pieces := []string{"a", "É", " ", "\n", "'", `"`, "E'", `\`, "$", "$1", "$t$", "--", "/*", "*/", "(", ")", "[", "]", "::", "-", "=", "~", "1", ".", ",", "select ", " from ", " join ", "with ", " as "}
	random, parsed := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		sql := ""
		for range random.IntN(10) {
			sql += pieces[random.IntN(len(pieces))]
		}
		list, ok := Parse(sql)
		if !ok {
			continue
		}
		parsed++
		if after, ok := strings.CutPrefix(sql, list.String()); !ok || spaceLength(after) != len(after) {
			t.Fatalf("%q came back as %q", sql, list)
		}
		list.Each(func(n *Node) { n.Value() })
		Tables(list)
	}
	if parsed < 5000 {
		t.Errorf("only %d texts parsed", parsed)
	}
}

func TestValues(t *testing.T) {
	var got []string
	for _, node := range MustParse(`Ab "A""b" 'it''s' E'a\n\'''\q\u00e9' $x$ $$ $x$ /* a /* b */ c */ a=-1 !~* -- end`) {
		got = append(got, node.Value())
	}
	if want := "ab|A\"b|it's|a\n''qé| $$ |a|=|-|1|!~*"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsNotClosedOrIsTooLargeDoesNotParse(t *testing.T) {
	for _, sql := range []string{"(", ")", "(]", "'a", `"a`, `E'a\'`, "$a$ b", "/* /* */", strings.Repeat("1,", maxNodes), strings.Repeat("(", 600) + strings.Repeat(")", 600)} {
		if _, ok := Parse(sql); ok {
			t.Errorf("%.20q parsed", sql)
		}
	}
}

func TestTables(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT extract(year FROM d), a IS DISTINCT FROM b FROM t x, s.u AS y, f(1) z, 'a.csv'": "t=x s.u=y",
		"FROM t SELECT (SELECT 1 FROM u) WHERE a IN (FROM v) UNION ALL (TABLE w)":               "t u v w",
		"WITH t AS (SELECT * FROM t), u(a) AS MATERIALIZED (FROM t) SELECT * FROM t, u, v":      "t v",
		"WITH RECURSIVE t AS (SELECT 1 UNION FROM t) FROM T":                                    "",
		"SELECT * FROM (WITH t AS (SELECT 1) FROM t), t":                                        "t",
		"SELECT * FROM ((a JOIN b ON x) LEFT JOIN c USING (y)) JOIN n: d ON z":                  "a b c d=n",
		"SELECT * FROM sample TABLESAMPLE 10% CROSS JOIN b AT (VERSION => 1) ORDER BY c, d":     "sample b",
		"EXPLAIN (ANALYZE) FROM t":     "t",
		"DESCRIBE t":                   "t",
		"SUMMARIZE SELECT a FROM t":    "t",
		"PIVOT t ON a, b USING sum(c)": "t",
	} {
		var got []string
		for _, table := range Tables(MustParse(sql)) {
			got = append(got, strings.TrimSuffix(strings.Join(table.Name, ".")+"="+table.Alias, "="))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestOnlyConditionsThatHoldForEveryRowAreKept(t *testing.T) {
	for sql, want := range map[string]string{
		"FROM a JOIN b ON p AND (q AND r) WHERE s AND (t OR u) ORDER BY v": "[p q r s] []",
		"FROM a LEFT JOIN b ON p WHERE q":                                  "[q] [p]",
		"FROM a, b WHERE p AND q OR r":                                     "[] []",
		"FROM a, b WHERE p BETWEEN q AND r":                                "[] []",
		"FROM a JOIN b ON p RIGHT JOIN c ON q WHERE r":                     "[] []",
	} {
		b := Tables(MustParse(sql))[1]
		if got := strings.Join(strings.Fields(fmt.Sprint(b.Select.Conditions, b.On)), " "); strings.ReplaceAll(got, "[ ", "[") != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
