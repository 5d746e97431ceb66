package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	neturl "net/url"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
	"github.com/scant-sql/scant/sources/postgres"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func begin(t testing.TB, url string) connector.Session {
	t.Helper()
	source, err := postgres.New(url)
	if err != nil {
		t.Fatal(err)
	}
	return scantest.Begin(t, source)
}

// stalling is a view that gives some rows and then sleeps for an hour.
const stalling = `CREATE VIEW stalling AS SELECT i FROM generate_series(1, 5000) i WHERE i < 5000 OR pg_sleep(3600) IS NULL`

const ourConnections = ` FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'scant'`

func running(t *testing.T, url string) []string {
	return pgtest.Query(t, url, "SELECT query"+ourConnections+" AND state = 'active'")
}

func TestCatalog(t *testing.T) {
	long := strings.Repeat("x", 63)
	session := begin(t, pgtest.Database(t, `
		CREATE SCHEMA app; CREATE TABLE app."Odd"" ;--" ("a""b" int, gone int, "select" text);
		ALTER TABLE app."Odd"" ;--" DROP gone; INSERT INTO app."Odd"" ;--" VALUES (1, 'x');
		CREATE TABLE `+long+` (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF `+long+` DEFAULT;
		INSERT INTO part SELECT generate_series(1, 500); ANALYZE part`)+"&search_path=app")

	catalog, err := session.Catalog(t.Context())
	want := []connector.TableName{{Schema: "app", Name: `Odd" ;--`}, {Schema: "public", Name: "part"}, {Schema: "public", Name: long}}
	if err != nil || catalog.DefaultSchema != "app" || !slices.Equal(catalog.Tables, want) {
		t.Fatalf("got %v, error %v", catalog, err)
	}
	odd := sqltest.Table(t, session, want[0].Name)
	sqltest.WantRows(t, odd.Filter(odd.Is(`a"b`, connector.Equal, int64(1))).Rows(), "1|x")
	if got := odd.Describe().Table; got != want[0] {
		t.Errorf("got name %v", got)
	}
	if scan, err := session.Table(t.Context(), connector.TableRequest{Table: want[2]}); err != nil || scan.Describe().EstimatedRows != 500 {
		t.Errorf("the partitioned table's estimate is not 500; error %v", err)
	}

	for _, name := range []connector.TableName{{Name: "part"}, {Schema: "public", Name: "Part"}, {Schema: "public", Name: long + "x"}, {Name: "a\x00"}} {
		if _, err := session.Table(t.Context(), connector.TableRequest{Table: name}); !errors.Is(err, connector.ErrNoTable) {
			t.Errorf("%q: got error %v", name, err)
		}
	}
	_, err = session.Table(t.Context(), connector.TableRequest{Table: want[0], Options: map[string]string{"a": "b"}})
	sqltest.WantError(t, err, "takes no options")
}

func TestConnectionsAreReadOnly(t *testing.T) {
	session := begin(t, pgtest.Database(t, "CREATE SEQUENCE s; CREATE VIEW writing AS SELECT nextval('s')"))
	sqltest.WantError(t, sqltest.Table(t, session, "writing").Err(), "read-only")
}

func TestBreakingOffStopsTheStatement(t *testing.T) {
	url := pgtest.Database(t, stalling)
	table := sqltest.Table(t, begin(t, url), "stalling")
	for batch, err := range scantest.Batches(t, table) {
		if err != nil || len(running(t, url)) != 1 {
			t.Fatalf("the statement is not running; error %v", err)
		}
		batch.Release()
		break
	}
	sqltest.WantRows(t, running(t, url))
	sqltest.WantRows(t, table.Limit(2).Rows(), "1", "2")
}

func TestCancellingStopsTheStatement(t *testing.T) {
	url := pgtest.Database(t, "CREATE VIEW silent AS SELECT pg_sleep(3600)::text")
	table := sqltest.Table(t, begin(t, url), "silent")
	ctx, cancel := context.WithCancel(t.Context())
	var reading errgroup.Group
	reading.Go(func() error {
		_, err := scantest.Read(ctx, table, new(connector.Meter))
		return err
	})
	faulttest.Await(t, "the statement runs", func() bool { return len(running(t, url)) > 0 })
	cancel()
	if err := reading.Wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	sqltest.WantRows(t, running(t, url))
}

func TestALostConnectionIsAnError(t *testing.T) {
	url := pgtest.Database(t, stalling)
	var last error
	for _, last = range scantest.Batches(t, sqltest.Table(t, begin(t, url), "stalling")) {
		pgtest.Query(t, url, "SELECT pg_terminate_backend(pid)"+ourConnections)
	}
	sqltest.WantError(t, last, "lost the connection to PostgreSQL")
}

func TestAConnectionThatDiedWhileIdleIsReplaced(t *testing.T) {
	url := pgtest.Database(t, "CREATE TABLE t AS SELECT 1 AS id")
	session := begin(t, url)
	sqltest.Table(t, session, "t")
	sqltest.WantRows(t, pgtest.Query(t, url, "SELECT pg_terminate_backend(pid, 10000)"+ourConnections), "t")
	sqltest.WantRows(t, sqltest.Table(t, session, "t").Rows(), "1")
}

// asNewUser returns the URL for a new role, named after the database, that has no privileges.
func asNewUser(t *testing.T, url, options string) string {
	address, err := neturl.Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	role := address.Path[1:]
	pgtest.Query(t, url, "CREATE USER "+role+" PASSWORD 'p@ss/word' "+options)
	t.Cleanup(func() { pgtest.Query(t, url, "DROP USER "+role) })
	address.User = neturl.UserPassword(role, "p@ss/word")
	return address.String()
}

func TestScansShareAFullServer(t *testing.T) {
	url := pgtest.Database(t, "CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(0.05); GRANT SELECT ON slow TO PUBLIC")
	table := sqltest.Table(t, begin(t, asNewUser(t, url, "CONNECTION LIMIT 2")+"&connect_timeout=60"), "slow")
	var scans errgroup.Group
	for range 6 {
		scans.Go(table.Err)
	}
	if err := scans.Wait(); err != nil {
		t.Error(err)
	}
}

func TestOnlyNeededColumnsNeedPrivileges(t *testing.T) {
	url := pgtest.Database(t, "CREATE TABLE t AS SELECT 1 AS id, 2 AS secret; GRANT SELECT (id) ON t TO PUBLIC")
	table := sqltest.Table(t, begin(t, asNewUser(t, url, "")), "t").Sample(sqltest.Bernoulli(1, 1))
	sqltest.WantError(t, table.Err(), "permission denied", "grant")
	sqltest.WantRows(t, table.Join(connector.InnerJoin, table, table.On("id", table, "id")).Keep(0).Rows(), "1")
}

const password = "hunter2"

func wantConnectError(t *testing.T, url string, texts ...string) {
	t.Helper()
	source, err := postgres.New(url)
	if err == nil {
		_, err = scantest.Begin(t, source).Catalog(t.Context())
	}
	sqltest.WantError(t, err, texts...)
	if text := fmt.Sprint(err); strings.Contains(text, password) || strings.Contains(text, "\n") {
		t.Errorf("got error %q", text)
	}
}

func TestRefusedConnections(t *testing.T) {
	address, err := neturl.Parse(pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	address.Path = "/nowhere"
	wantConnectError(t, address.String(), `database "nowhere" does not exist`, "check the database name")
	address.User = neturl.UserPassword("postgres", password)
	wantConnectError(t, address.String(), "password authentication failed", "check the user and password")
}

func TestUnreachableServers(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host := listener.Addr().String()
	url := "postgres://u:" + password + "@" + host + "/db?connect_timeout=1"
	wantConnectError(t, url, host, "did not answer within 1s")
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	wantConnectError(t, url, host, "connection refused", "that the server is running")
}

func TestMalformedURLs(t *testing.T) {
	for _, url := range []string{
		"", "u:hunter2@127.0.0.1", "postgres://u:hunter2@127.0.0.1:port/db", "postgres://u:%hunter2@127.0.0.1/db",
		"postgres://u:a@hunter2@127.0.0.1/db", "postgres://u:1/hunter2@127.0.0.1/db", "postgres://u:1?hunter2@127.0.0.1/db",
		"postgres://u:hunter2@127.0.0.1/db?sslmode=maybe",
	} {
		_, err := postgres.New(url)
		sqltest.WantError(t, err, "not valid")
		if strings.Contains(fmt.Sprint(err), password) {
			t.Errorf("got error %q", err)
		}
	}
}
