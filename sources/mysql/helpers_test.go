package mysql_test

import (
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/mysql"
)

func TestMain(m *testing.M) {
	// The developer's own connection settings must not reach the tests.
	_ = os.Unsetenv("HOME")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "MYSQL_") {
			_ = os.Unsetenv(name)
		}
	}
	goleak.VerifyTestMain(m)
}

// each runs a test on a new database of each server.
func each(t *testing.T, setup string, test func(*testing.T, *mysqltest.Database)) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) { test(t, server.Database(t, setup)) })
}

func begin(t testing.TB, url string, settings ...string) connector.Session {
	t.Helper()
	source, err := mysql.New(url)
	if err != nil {
		t.Fatal(err)
	}
	changed := map[string]string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		changed[name] = value
	}
	return scantest.BeginWith(t, source, changed)
}

// numbers is a subquery of the numbers i from 1 to count.
func numbers(count string) string {
	return "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < " + count + ") SELECT i FROM n) AS n"
}
