package scant_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
)

var mysqlLocal = list(`
	i / j; f + g; f - g; f * g; f / g; f % g; f % 2; f * 2; f / 0.1; f / 0; 1 / f; f * i; f / m; f * (1 - g); f * g > 1; f / g = f / g + 0; x / y; v * 2; (f - f) IS NULL; sum(f * g);
	r + r; r * r; r / 3; r * f; i::FLOAT; f::FLOAT; round(i, -1); round(f, 2); round(r, 1);
	substring(s, 0, 2); substring(s, -2); substring(s, -5, 3); substring(s, 3, -2); substring(s, m, n); substring(s, i); substring(s, instr(s, 'a') + 1);
	left(s, -1); left(s, m); left(s, i); right(s, -1); right(s, m); trim(s, u);
	d + 1; d - 366; d + k::INTEGER; year(d + 400); d + INTERVAL 1 MONTH; ts - INTERVAL '1 year 1 month 1 day 1.5 seconds'; ts + INTERVAL 36 HOURS; z + INTERVAL 1 DAY;
	SELECT id FROM orders WHERE amount > (SELECT avg(amount) * 1.9 FROM orders);
	SELECT count(*), count(u.id), count(c.id), min(c.name) FROM users u FULL JOIN cities c ON city = c.id;
	SELECT count(*) FROM t l JOIN t r ON l.c = r.u || '' AND l.d + 1 > r.e`)

// mariaDBLocal lists the joins on floats, which have no index here.
func mariaDBLocal() []string {
	onFloats := regexp.MustCompile(`\bl\.[fgrv]\b`)
	return slices.DeleteFunc(keyQueries(), func(query string) bool { return !onFloats.MatchString(query) })
}

func TestMySQLDialect(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		local := slices.Concat(neverPushed, mysqlLocal)
		if server == mysqltest.MariaDB {
			local = append(local, mariaDBLocal()...)
		}
		runDialect(t, dialectCase{
			source: func(t *testing.T, setup ...string) connector.Source {
				source, _ := mysqlSource(t, server, setup...)
				return source
			},
			// Without strictness, an instant that a TIMESTAMP cannot hold becomes a zero.
			prelude: []string{"SET sql_mode = 'PIPES_AS_CONCAT,ALLOW_INVALID_DATES'"},
			types: map[string]string{
				"r": "FLOAT", "s": "VARCHAR(8)", "u": "VARCHAR(8) CHARSET utf16 COLLATE utf16_bin", "c": "VARCHAR(200) COLLATE utf8mb4_unicode_ci",
				"ts": "DATETIME(6)", "z": "TIMESTAMP(6) NULL", "b": "BIT", "o": "VARBINARY(4)",
			},
			literal: mysqlLiteral,
			local:   local, lacksNegativeZero: true,
		})
	})
}

func withoutNegativeZeros(rows []string) []string {
	changed := make([]string, len(rows))
	for i, row := range rows {
		values := strings.Split(row, "|")
		for j, value := range values {
			if value == "-0" {
				values[j] = "0"
			}
		}
		changed[i] = strings.Join(values, "|")
	}
	return changed
}

// mysqlLiteral puts MySQL's own odd dates in place of those that it lacks.
func mysqlLiteral(column awkwardColumn, value string) string {
	switch {
	case column.typ == "BLOB":
		return "X'" + value + "'"
	case column.isText():
		return fmt.Sprintf("_utf8mb4 X'%x'", value)
	case column.typ == "BOOLEAN":
		return value
	case value == "NaN" || strings.HasSuffix(value, "Infinity"):
		return "NULL"
	case value == "infinity":
		return "'2021-02-31'"
	case value == "-infinity":
		return "'0000-00-00'"
	case strings.HasSuffix(value, "BC"):
		return "'2021-00-05'"
	}
	return quoted(value)
}

// mysqlTraps has the kinds of trap that are known from all databases.
var mysqlTraps = []string{
	"SET sql_mode = ''",
	`CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(20) COLLATE utf8mb4_general_ci, p CHAR(4), e ENUM('small', 'large'), latin VARCHAR(9) CHARSET latin1,
		long_text TEXT, huge LONGTEXT, n INT, u INT UNSIGNED, big BIGINT, ubig BIGINT UNSIGNED, flag TINYINT(1), f FLOAT, x DOUBLE, wide DECIMAL(50, 30),
		d DATE NOT NULL, z TIMESTAMP NULL, y YEAR, clock TIME(3), padded INT(5) ZEROFILL, KEY (s), KEY (d))`,
	`INSERT INTO t VALUES
		(1, 'ab', 'ab', 'small', 'olé', CONCAT(REPEAT('x', 65000), 'c'), 'a', 7, 3, 9223372036854775807, ~0, 0, 0.1, 1e200, 0.25, '2021-05-06', '2024-06-01 03:00:00', 2024, '10:00:00.5', 12),
		(2, 'AB', 'AB', 'large', 'ole', CONCAT(REPEAT('x', 65000), 'b'), 'A', NULL, 9, 9223372036854775807, 1, 2, 8388607, -2.5, 0.25000000000000000001, 0, '2024-05-31 23:00:00', 1999, 0, 7),
		(3, 'ab ', '', 'large', NULL, CONCAT(REPEAT('x', 65000), 'a'), NULL, 2147483647, 0, -1, NULL, 1, NULL, 0, NULL, '2021-05-00', NULL, 0, NULL, NULL),
		(4, 'logs\\%', NULL, NULL, 'OLÉ', CONCAT(REPEAT('x', 65000), 'b'), '', -7, NULL, NULL, 0, NULL, -1, NULL, 3, '2020-01-01', 0, NULL, '24:00:00', 100)`,
	"CREATE TABLE other (id INT PRIMARY KEY, k INT, s VARCHAR(20) COLLATE utf8mb4_unicode_ci, " + strings.Repeat("a", 63) + "1 INT, " + strings.Repeat("a", 63) + "2 INT)",
	"INSERT INTO other VALUES (1, 7, 'ab', 1, 2), (2, NULL, 'Ab', 2, 1), (3, 7, NULL, 0, 0)",
}

func TestMySQLRunsTheOrdinaryFormOfEachTrap(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		source, db := mysqlSource(t, server, mysqlTraps...)
		c := open(t, sources{"src": source})
		c.exec("USE src")
		long := strings.Repeat("a", 63)
		remotes := map[string]string{}
		for query, want := range map[string]string{
			"SELECT id FROM t WHERE s = 'ab'":                                      "1",
			"SELECT id FROM t WHERE s <> 'ab' AND s < 'b'":                         "2 3",
			"SELECT id FROM t WHERE p = 'ab ' OR p = ''":                           "3",
			"SELECT id FROM t WHERE latin IN ('olé', '茶')":                         "1",
			"SELECT id FROM t WHERE e IN ('small', 'urgent', '2')":                 "1",
			`SELECT id FROM t WHERE s LIKE 'logs\%' OR s LIKE 'A_'`:                "2 4",
			"SELECT id FROM t WHERE huge = 'a'":                                    "1",
			"SELECT count(*) FROM t GROUP BY s":                                    "1 1 1 1",
			"SELECT count(*) FROM t GROUP BY long_text":                            "1 1 2",
			"SELECT min(s), max(e), count(DISTINCT latin) FROM t":                  "AB|small|3",
			"SELECT id FROM t ORDER BY long_text, id LIMIT 2":                      "2 3",
			"SELECT id FROM t ORDER BY e, id LIMIT 1":                              "2",
			"SELECT id FROM t ORDER BY n LIMIT 1":                                  "4",
			"SELECT id FROM t ORDER BY n DESC NULLS FIRST LIMIT 1":                 "2",
			"SELECT id FROM t ORDER BY id OFFSET 3":                                "4",
			"SELECT id FROM t WHERE s = 'ab ' ORDER BY id LIMIT 1":                 "3",
			"SELECT id FROM t WHERE f = 0.1":                                       "1",
			"SELECT max(f) FROM t":                                                 "8.388607e+06",
			"SELECT id FROM t WHERE wide > 0.25":                                   "4",
			"SELECT id FROM t WHERE n / 2 = 3.5 OR n // 2 = -3":                    "1 4",
			"SELECT id FROM t WHERE x / 4 + 1 < 1":                                 "2",
			"SELECT id FROM t WHERE u - n < 0":                                     "1 3",
			"SELECT id FROM t WHERE ubig > big":                                    "1",
			"SELECT id FROM t WHERE ubig // 2 > 5 OR u + u = 18":                   "1 2",
			"SELECT sum(big), sum(ubig), avg(u) FROM t":                            "18446744073709551613|18446744073709551616|4",
			"SELECT avg(id) FROM t WHERE id <> 3":                                  "2.3333333333333335",
			"SELECT id FROM t WHERE flag::BOOLEAN":                                 "2 3",
			"SELECT id FROM t WHERE padded::VARCHAR = '12'":                        "1",
			"SELECT id FROM t WHERE y = 24 OR y - 2000 = -1":                       "2",
			"SELECT id FROM t WHERE d IS NULL":                                     "2 3",
			"SELECT id FROM t WHERE NOT d > DATE '2021-01-01'":                     "4",
			"SELECT id FROM t WHERE year(d) - 2017 - id < 0":                       "4",
			"SELECT min(d), count(d), count(z) FROM t":                             "2020-01-01|2|2",
			"SELECT id FROM t WHERE z::DATE = DATE '2024-06-01'":                   "1",
			"SELECT id FROM t WHERE clock IN (TIME '10:00:00.5', TIME '00:00:00')": "1 2",
			"SELECT id FROM t WHERE length(concat(latin, p)) = 3":                  "4",
			"SELECT 'all', count(*) FROM t WHERE id + id = 1 GROUP BY 1":           "",
			"SELECT id FROM other WHERE " + long + "1 < " + long + "2":             "1",

			"SELECT t.id, o.id FROM t JOIN other o ON t.s = o.s":                                     "1|1",
			"SELECT t.id, k FROM t LEFT JOIN (FROM other WHERE k > 5) o ON t.id = o.id AND t.id < 3": "1|7 2|(null) 3|(null) 4|(null)",
			"SELECT id FROM t SEMI JOIN other ON n = k":                                              "1",
			"SELECT id FROM t WHERE NOT EXISTS (FROM other WHERE n = k)":                             "2 3 4",
		} {
			wantRows(t, query, sorted(c.rows(query)), strings.Fields(want))
			wantRows(t, query+" without pushdown", sorted(c.reference(query)), strings.Fields(want))
			plan := c.explain(query, false).String()
			if _, remote, _ := strings.Cut(plan, "Remote: "); isPushed(plan, query) {
				remotes[query], _, _ = strings.Cut(remote, "\n")
			} else {
				t.Errorf("%s is not pushed in full:\n%s", query, plan)
			}
		}
		received := db.Statements()
		for query, remote := range remotes {
			if !slices.Contains(received, remote) {
				t.Errorf("%s: the server did not receive %s", query, remote)
			}
		}

		for query, reason := range map[string]string{
			"SELECT id FROM t WHERE x * x > 1":                             "a double overflows",
			"SELECT id FROM t WHERE n / u > 1":                             "division by zero",
			"SELECT id FROM t WHERE x < 'inf'::DOUBLE":                     "no NaN or infinity",
			"SELECT id FROM t WHERE x % 2 = 0":                             "no equal function",
			"SELECT id FROM t WHERE huge || s = 'aab'":                     "max_allowed_packet",
			"SELECT id FROM t ORDER BY huge, id LIMIT 2":                   "sorts by the first 65535 bytes",
			"SELECT count(*) FROM t GROUP BY huge":                         "sorts by the first 65535 bytes",
			"SELECT t.id, o.id FROM t FULL JOIN other o ON n = k":          "no full join",
			"SELECT id FROM t WHERE year(d + INTERVAL 8000 YEARS) > 10020": "years 1 to 9999",
		} {
			c.wantPlan(query, reason)
			c.wantAnswer(query, query)
		}
		wantRows(t, "NOT IN", c.rows("SELECT id FROM t WHERE n NOT IN (SELECT k FROM other)"), nil)
		c.wantError("SELECT count(*) FROM t WHERE n + n > 0", "overflow")
		c.wantError("SELECT count(*) FROM t WHERE u - id::UINTEGER > 0", "overflow")
	})
}
