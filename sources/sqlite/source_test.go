package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// create writes a database and returns its path.
func create(t testing.TB, setup string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sql.Open("sqlite3", path+"?_sync=off")
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(setup)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func begin(t testing.TB, setup string) connector.Session {
	t.Helper()
	return scantest.Begin(t, New(create(t, setup)))
}

func TestCatalog(t *testing.T) {
	session := begin(t, `
		CREATE TABLE "Odd"" ';--" (id INTEGER PRIMARY KEY AUTOINCREMENT, "a""'b" INT, twice INT AS (2 * id));
		INSERT INTO "Odd"" ';--" VALUES (11, 1), (12, 2), (13, 3);
		CREATE VIEW broken AS SELECT * FROM gone`)
	catalog, err := session.Catalog(t.Context())
	want := []connector.TableName{{Schema: "main", Name: `Odd" ';--`}, {Schema: "main", Name: "broken"}}
	if err != nil || catalog.DefaultSchema != "main" || !slices.Equal(catalog.Tables, want) {
		t.Fatalf("got %v, error %v", catalog, err)
	}
	odd := sqltest.Table(t, session, want[0].Name)
	sqltest.WantRows(t, odd.Filter(odd.Is(`a"'b`, connector.Greater, int64(2))).Rows(), "13|3|26")
	if got := odd.Describe(); got.Table != want[0] || got.EstimatedRows != 3 {
		t.Errorf("got %v", got)
	}

	for _, name := range []connector.TableName{{Name: "gone"}, {Name: "Broken"}, {Schema: "other", Name: want[0].Name}} {
		if _, err := session.Table(t.Context(), connector.TableRequest{Table: name}); !errors.Is(err, connector.ErrNoTable) {
			t.Errorf("%q: got error %v", name, err)
		}
	}
	_, err = session.Table(t.Context(), connector.TableRequest{Table: want[1]})
	sqltest.WantError(t, err, "gone")
	_, err = session.Table(t.Context(), connector.TableRequest{Table: want[0], Options: map[string]string{"a": "b"}})
	sqltest.WantError(t, err, "takes no options")
}

func TestPathsAreText(t *testing.T) {
	for _, name := range []string{"a b?mode=rwc#c%41.db", ":memory:", "file:x"} {
		t.Chdir(t.TempDir())
		if err := os.Rename(create(t, "CREATE TABLE t AS SELECT 1"), name); err != nil {
			t.Fatal(err)
		}
		sqltest.WantRows(t, sqltest.Table(t, scantest.Begin(t, New(name)), "t").Rows(), "1")
	}
}

func TestBadFiles(t *testing.T) {
	whole, err := os.ReadFile(create(t, shop))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, content := range map[string][]byte{
		"text": []byte("id,name\n1,this is a CSV file\n"), "header": whole[:50], "pages": whole[:8192], "tail": whole[:len(whole)-100],
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, cause := range map[string]string{
		"missing": "does not exist", ".": "is not a file", "text": "is not a SQLite database",
		"header": "cut off", "pages": "cut off", "tail": "cut off",
	} {
		path := filepath.Join(dir, name)
		_, err := scantest.Begin(t, New(path)).Table(t.Context(), connector.TableRequest{Table: connector.TableName{Name: "orders"}})
		sqltest.WantError(t, err, path, cause)
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 4 {
		t.Errorf("the folder holds %v; error %v", entries, err)
	}
}

func TestAnEndlessStatementStops(t *testing.T) {
	session := begin(t, `CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i = 1`)
	endless := sqltest.Table(t, session, "endless")
	sqltest.WantRows(t, endless.Limit(1).Rows(), "1")

	for batch, err := range scantest.Batches(t, endless) {
		if err != nil || batch.NumRows() != 1 {
			t.Fatalf("got %v, error %v", batch, err)
		}
		break
	}

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := scantest.Read(ctx, endless, new(connector.Meter)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v", err)
	}
}
