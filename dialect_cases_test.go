package scant_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// An awkwardColumn stands for one or two columns of t. Two hold every pair of the values and NULL.
type awkwardColumn struct {
	names, typ string
	values     []string
}

func (c awkwardColumn) isText() bool { return c.typ == "TEXT" || c.typ == "CHAR(8)" }

var awkwardTexts = []string{
	"", "ab", "ab ", "AB", "b", " a\u00a0", "\tÉa", "ea", "a%_", `a\b'`, "😀ß", "İ\u212a", "ıſ", "ik", "a\x00b",
}

var awkwardColumns = []awkwardColumn{
	{"i j", "BIGINT", strings.Fields("0 1 -1 2 -7 15 -25 2147483648 -4294967297 9007199254740993 -9007199254740994 3037000500 9223372036854775807 -9223372036854775808")},
	{"m n", "INTEGER", strings.Fields("0 1 -1 2 -2 3 -5 31 400 46341 2147483647 -2147483648")},
	{"k", "SMALLINT", strings.Fields("0 1 -1 200 32767 -32768")},
	{"f g", "DOUBLE PRECISION", strings.Fields("0 -0.0 0.5 -2.5 0.1 2.675 1e200 -1e-200 5e-324 1.7976931348623157e308 -1e308 9007199254740993 Infinity -Infinity NaN")},
	{"r", "REAL", strings.Fields("0 0.1 -2.5 16777216 3e38 1e-45 Infinity NaN")},
	{"x y", "DECIMAL(15, 2)", strings.Fields("0 0.01 -0.05 1 2.5 -2.5 0.1 99.95 9999999999999.99 -9999999999999.99")},
	{"w", "DECIMAL(38, 10)", strings.Fields("0 0.1 -1.5 900719.9254740993 123456789.1234567891 -9007199254740994.7 18446744073709553665.3 -9999999999999999999999999999.9999999999")},
	{"v", "DECIMAL(65, 30)", strings.Fields("0 0.25 0.25000000000000000001 -3 9007199254740993 9007199254740992")},
	{"s u", "TEXT", awkwardTexts},
	{"c", "TEXT", awkwardTexts},
	{"p", "CHAR(8)", awkwardTexts},
	{"d e", "DATE", []string{"1970-01-01", "1969-12-31", "2024-02-29", "2021-01-03", "2024-12-30", "2000-01-31", "1900-03-01", "1582-10-10", "0001-01-01", "9999-12-31", "0044-03-15 BC", "infinity", "-infinity"}},
	{"ts", "TIMESTAMP", awkwardTimes},
	{"z", "TIMESTAMP", awkwardTimes},
	{"b", "BOOLEAN", []string{"0", "1"}},
	{"o", "BLOB", []string{"", "00", "0000", "7f", "80", "ff00"}},
}

var awkwardTimes = []string{
	"1970-01-01 00:00:00", "1969-12-31 23:59:59.5", "2024-03-31 02:30:59.999999", "2024-02-29 12:00:00", "2024-02-29T12:00:00",
	"0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "0001-12-31 23:00:00 BC", "infinity", "-infinity",
}

// awkwardTable returns the statements that make t.
func awkwardTable(database dialectCase) []string {
	const rowCount = 256
	definitions, rows := []string{"id BIGINT PRIMARY KEY"}, make([]string, rowCount)
	for id := range rows {
		rows[id] = fmt.Sprint(id)
	}
	for _, column := range awkwardColumns {
		literals := []string{"NULL"}
		for _, value := range column.values {
			literals = append(literals, database.literal(column, value))
		}
		for place, name := range strings.Fields(column.names) {
			typ, replaced := database.types[name]
			if !replaced {
				typ = column.typ
			}
			definitions = append(definitions, name+" "+typ)
			for id := range rows {
				rows[id] += ", " + literals[(id+place*(id/len(literals)))%len(literals)]
			}
		}
	}
	return []string{
		"CREATE TABLE t (" + strings.Join(definitions, ", ") + ")",
		"INSERT INTO t VALUES (" + strings.Join(rows, "), (") + ")",
	}
}

func list(text string) []string {
	return regexp.MustCompile(`\s*;\s*`).Split(strings.TrimSpace(text), -1)
}

var expressions = list(`
	i + j; i - j; i * j; i // j; i % j; i / j; -i; abs(i); i + 1; i % 7; i // -2; i % -1; i / 2; m + n; m * n; m % n; m // n; -m; abs(m);
	m + i; m * 3000000000; k + k; k * 2; k + m; round(i); round(i, -1); floor(m); m * 1.5; i * 0.001 + 2.25; m % 2.5; abs(m * -0.5);
	round(m * 0.15, 1); floor(m * 0.3); i::HUGEINT * j; i < 2.5; m * 0.5 < n; CASE WHEN i IN (1, 2.5, NULL) THEN 1 END;
	f + g; f - g; f * g; f / g; f % g; f % 2; -f; abs(f); f + 1; 1 - f; f * 2; f * 0.25; f * 1e-300; f / 3; f / 0.1; f / 0; 1 / f; f * i; f / m;
	f * (1 - g); f * g > 1; f / g = f / g + 0; round(f); round(f, 2); floor(f); ceil(f); trunc(f); r + r; r * r; r / 3; r * f; round(r); round(r, 1); r = 0.1;
	x + y; x - y; x * y; x * (1 - y); x / y; x % y; -x; abs(x); round(x); round(x, 1); floor(x); ceil(x); x + m; x * i; w + w; w * x; w / 3; v * 2; v > 0.25;
	i::INTEGER; m::SMALLINT; i::DOUBLE; i::FLOAT; f::BIGINT; f::INTEGER; f::FLOAT; r::DOUBLE; x::INTEGER; x::DOUBLE; w::DOUBLE; w::BIGINT; v::BIGINT;
	m::DECIMAL(5, 1); (m * 0.15)::DECIMAL(12, 1); (m * 0.5)::BIGINT; (i * 0.001)::DOUBLE; (i::HUGEINT * 2049)::DOUBLE; i::HUGEINT::DOUBLE; b::INTEGER; b::BIGINT + i; i::BOOLEAN; f::BOOLEAN;
	i::VARCHAR; b::VARCHAR; i::VARCHAR < s; d::TIMESTAMP; ts::DATE; z::DATE;
	s || u; s || 'x' || p; concat(s, u, '-', p); length(s); length(p); strlen(c); length(s) * 3000000000; instr(s, u); instr(c, 'a'); replace(c, 'a', 'xy'); replace(s, u, 'x');
	substring(s, 2); substring(s, 1, 2); substring(s, 0, 2); substring(s, -2); substring(s, -5, 3); substring(s, 3, -2); substring(s, m, n); substring(s, i); substring(s, instr(s, 'a') + 1);
	left(s, 1); left(s, -1); left(s, m); left(s, i); right(s, 2); right(s, -1); right(s, m); trim(s); ltrim(s); rtrim(p); trim(s, 'a😀'); trim(s, u);
	lower(s) = 'ik'; upper(c) IN ('IS', 'AB'); lower(u) <> 'ab'; lower(s) LIKE '%a_'; s ILIKE 'I_'; c NOT ILIKE '%A%'; s LIKE 'a!%%' ESCAPE '!'; s LIKE '%!_' ESCAPE '!'; c LIKE 'a!%!_' ESCAPE '!';
	s < u; c = s; c || '' = u; p || '' < c; left(c, 1) = 'a'; trim(c) LIKE 'a%'; c BETWEEN 'B' AND 'b'; CASE WHEN p IN ('ab ', 'b') THEN 1 END;
	year(d); quarter(d); month(d); week(d); day(d); dayofweek(d); isodow(d); dayofyear(d); hour(d); year(ts); month(ts); day(ts); hour(ts); minute(ts); second(ts); hour(z); day(z);
	date_trunc('year', d); date_trunc('quarter', ts); date_trunc('month', d); date_trunc('week', ts); date_trunc('day', ts); date_trunc('hour', ts); date_trunc('second', ts); date_trunc('day', z);
	d + 1; d - 366; d + k::INTEGER; d - e; year(d + 400); d + INTERVAL 1 MONTH; ts - INTERVAL '1 year 1 month 1 day 1.5 seconds'; ts + INTERVAL 36 HOURS; z + INTERVAL 1 DAY; d < ts;
	CASE WHEN b THEN i ELSE m END; CASE WHEN j <> 0 AND j <> -1 THEN i // j END; CASE m WHEN 1 THEN c WHEN 2 THEN u ELSE 'x' END; CASE WHEN b THEN 1 ELSE 2.5 END; CASE WHEN f > g THEN v ELSE 1 END;
	CASE WHEN b THEN d ELSE DATE '2000-01-01' END; CASE WHEN b THEN c ELSE p END = 'ab'; coalesce(i, j, 0); coalesce(c, u) < 'b'; coalesce(x, 0); coalesce(b, m > 0); coalesce(ts, d); nullif(m, n); nullif(c, 'ab');
	greatest(i, j); least(m, n, 1); greatest(c, u); least(d, e); greatest(f, g, 1);
	b AND m > 0; b OR m > 0; NOT b; (i < j) = b; f IS DISTINCT FROM g; (f - f) IS NULL; m NOT IN (1, 2); o < '\x80'::BLOB`)

// neverPushed holds what no database is known to compute as DuckDB does.
var neverPushed = list(`lower(s); upper(s) = 'É'; s ILIKE 'é%'; f::VARCHAR; TRY_CAST(s AS INTEGER); s LIKE u; reverse(s); f::DECIMAL(9, 2)`)

var aggregates = list(`
	count(*); count(c); count(d); count(DISTINCT c); count(DISTINCT f); count(DISTINCT v); count(*) FILTER (WHERE b);
	sum(i); sum(m); sum(k); sum(f); sum(r); sum(x); sum(v); sum(DISTINCT m // 3); sum(m * 0.5); sum(m / 2); sum(f * g); sum(CASE WHEN b THEN 1 ELSE 0 END);
	avg(m); avg(f); avg(r); avg(x); avg(DISTINCT k); min(i); max(m); min(abs(f)); max(abs(f)); max(r); min(x); max(v); min(s); max(u); min(c); max(p);
	min(d); max(ts); min(z); min(b); max(b); bool_or(m > 0); min(o); max(o); max(m * 0.5)`)

// keyQueries uses each kind of column as a key. None returns it, since -0.0 may stand for 0.0.
func keyQueries() (all []string) {
	for key := range strings.FieldsSeq("i k f r x w v s u c p d ts z b o") {
		all = append(all, list(strings.ReplaceAll(`
			SELECT min(id), count(*) FROM t GROUP BY KEY;
			SELECT count(*), 0 FROM (SELECT DISTINCT KEY FROM t);
			SELECT id, 1 FROM t ORDER BY KEY, id LIMIT 100;
			SELECT id, 2 FROM t ORDER BY KEY DESC NULLS FIRST, id LIMIT 60 OFFSET 50;
			SELECT count(*), max(l.id * r.id) FROM t l JOIN t r ON l.KEY = r.KEY AND r.id IN (0, 1, 2, 3, 5, 8, 12, 13, 14, 15);
			SELECT count(*), max(l.id * r.id) FROM t l LEFT JOIN t r ON l.KEY IS NOT DISTINCT FROM r.KEY AND r.id IN (0, 1, 2, 3, 5, 8, 12, 13, 14, 15);
			SELECT id, 3 FROM t l WHERE NOT EXISTS (SELECT 1 FROM t r WHERE r.KEY = l.KEY AND r.id < 5)`, "KEY", key))...)
	}
	return all
}

var queries = list(`
	SELECT c, sum(i) FROM t GROUP BY c HAVING sum(i) > 9223372036854775807 OR sum(i) < -5;
	SELECT m, sum(i) FROM t GROUP BY m ORDER BY sum(i) DESC, m LIMIT 5;
	SELECT left(c, 1) AS initial, count(*) FROM t GROUP BY initial HAVING count(*) > 20 OR initial > 'b';
	SELECT year(d), avg(k) FROM t GROUP BY 1 ORDER BY 1 DESC LIMIT 3;
	SELECT 'all' AS label, count(*) FROM t WHERE id + id = 1 GROUP BY label;
	SELECT max(n) FROM (SELECT c, count(*) AS n FROM t GROUP BY c);
	SELECT count(*) FROM (SELECT sum(m) FROM t HAVING sum(m) > 0);
	SELECT id FROM orders ORDER BY id OFFSET 2990;
	SELECT count(*), sum(uid) FROM (SELECT uid FROM orders ORDER BY amount DESC, id LIMIT 20);
	SELECT name, o.id FROM users u JOIN (SELECT * FROM orders ORDER BY id LIMIT 9) o ON u.id = uid;
	SELECT id FROM users u WHERE EXISTS (SELECT 1 FROM orders WHERE uid = u.id AND amount > 99);
	SELECT id FROM users u WHERE NOT EXISTS (SELECT 1 FROM orders WHERE uid = u.id AND amount > u.id);
	SELECT id FROM users WHERE id + 1 IN (SELECT uid FROM orders GROUP BY uid HAVING count(*) > 15);
	SELECT id FROM orders WHERE amount > (SELECT avg(amount) * 1.9 FROM orders);
	SELECT count(*), count(u.id), count(c.id), min(c.name) FROM users u FULL JOIN cities c ON city = c.id;
	SELECT u.id, one FROM users u LEFT JOIN (SELECT id, coalesce(name, 'none') AS one FROM cities) c ON city = c.id WHERE one IS NULL OR u.id < 9;
	SELECT count(*) FROM t l JOIN t r ON l.c = r.u || '' AND l.d + 1 > r.e;
	SELECT count(*) FROM t l JOIN t r ON l.p = r.c AND l.m = r.k`)

// composer makes random expressions and queries.
type composer struct{ *rand.Rand }

func (c composer) pick(choices []string) string { return choices[c.IntN(len(choices))] }

// productions lists the forms of each type: first its leaves, and then those that nest.
var productions = map[string][2][]string{
	"INT": {list(`i; m; n; k; id; 2; (-3)`), list(`INT + INT; INT - INT; INT * INT; INT // INT; INT % INT; abs(INT); length(TEXT); instr(TEXT, TEXT);
		year(DAY); dayofweek(DAY); DAY - DAY; (NUM)::BIGINT; (BOOL)::INTEGER; coalesce(INT, INT); CASE WHEN BOOL THEN INT ELSE INT END`)},
	"NUM": {list(`f; g; x; v; k; 0.5; 1e300`), list(`NUM + NUM; NUM - INT; NUM * NUM; NUM / NUM; INT / INT; INT * 0.25; -NUM; round(NUM); floor(NUM);
		coalesce(NUM, NUM); CASE WHEN BOOL THEN NUM END`)},
	"TEXT": {list(`s; u; c; p; 'a'; 'É '`), list(`TEXT || TEXT; concat(TEXT, TEXT); substring(TEXT, INT, INT); left(TEXT, INT); trim(TEXT);
		replace(TEXT, 'a', TEXT); (INT)::VARCHAR; least(TEXT, TEXT); coalesce(TEXT, TEXT); CASE WHEN BOOL THEN TEXT ELSE TEXT END`)},
	"DAY": {list(`d; e; ts::DATE; DATE '2024-02-29'`), list(`DAY + 59; date_trunc('month', DAY)::DATE; (DAY - INTERVAL 13 MONTHS)::DATE;
		greatest(DAY, DAY); CASE WHEN BOOL THEN DAY ELSE DAY END`)},
	"BOOL": {list(`b; (m > 0)`), list(`INT < INT; NUM >= NUM; NUM = INT; TEXT = TEXT; TEXT > TEXT; DAY <= DAY; TEXT LIKE '_a%'; TEXT ILIKE '%K';
		TEXT IN ('ab', ''); INT IN (0, 1, NULL); NUM IS NULL; TEXT IS DISTINCT FROM TEXT; NOT BOOL; BOOL AND BOOL; BOOL OR BOOL`)},
}

var typeWord = regexp.MustCompile(`\b(INT|NUM|TEXT|DAY|BOOL)\b`)

func (c composer) expression(typ string, depth int) string {
	if depth == 0 || depth < 3 && c.IntN(4) == 0 {
		return c.pick(productions[typ][0])
	}
	inner := func(typ string) string { return c.expression(typ, depth-1) }
	return "(" + typeWord.ReplaceAllStringFunc(c.pick(productions[typ][1]), inner) + ")"
}

// Every relation has the integers a and b, and the text s.
var (
	relations = list(`SELECT uid AS a, id % 7 AS b, status AS s FROM drawn; SELECT id AS a, city AS b, name AS s FROM users;
		SELECT id AS a, id AS b, name AS s FROM cities; SELECT id AS a, k::BIGINT AS b, c AS s FROM t`)
	operators = list(`SELECT * FROM REL WHERE b > 1; SELECT * FROM REL WHERE s IS NULL OR a % 3 = 0; SELECT DISTINCT a % 9 AS a, b, s FROM REL;
		SELECT coalesce(b, 4) AS a, 1 AS b, concat(s, '!') AS s FROM REL; SELECT count(*) AS a, min(b) AS b, max(s) AS s FROM REL;
		SELECT b AS a, count(DISTINCT s) AS b, min(s) AS s FROM REL GROUP BY 1; SELECT sum(a) AS a, count(b) AS b, s FROM REL GROUP BY s HAVING count(*) > 1;
		SELECT * FROM REL ORDER BY s DESC, a, b LIMIT 40; SELECT * FROM REL ORDER BY b NULLS FIRST, a, s LIMIT 30 OFFSET 2; SELECT * FROM REL ORDER BY a, b, s OFFSET 3;
		SELECT l.a, r.b, r.s FROM REL l JOIN REL r ON l.a = r.a; SELECT l.a, r.b, r.s FROM REL l LEFT JOIN REL r ON l.b + 1 = r.a AND l.s <> r.s;
		SELECT l.a, l.b, r.s FROM REL l RIGHT JOIN REL r ON l.a = r.b; SELECT l.a, r.b, coalesce(l.s, r.s) AS s FROM REL l FULL JOIN REL r ON l.a = r.a;
		SELECT * FROM REL l SEMI JOIN REL r ON l.s IS NOT DISTINCT FROM r.s; SELECT * FROM REL l ANTI JOIN REL r ON l.b = r.a AND l.a > r.b`)
)

func (c composer) query(depth int) string {
	if depth == 0 || depth < 3 && c.IntN(5) == 0 {
		return c.pick(relations)
	}
	query := c.pick(operators)
	for range strings.Count(query, "REL") {
		query = strings.Replace(query, "REL", "("+c.query(depth-1)+")", 1)
	}
	return query
}
