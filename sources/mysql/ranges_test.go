package mysql_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/internal/sqltest"
)

func TestRangesShareASnapshot(t *testing.T) {
	each(t, large, func(t *testing.T, db *mysqltest.Database) {
		// readAll checks that the keys come once each and in order, and counts the statements that read them.
		readAll := func(t *testing.T, setting string, afterFirstBatch string) (statements int) {
			before := len(db.Statements())
			key := int32(0)
			for batch, err := range scantest.Batches(t, sqltest.Table(t, begin(t, db.URL, setting), "t")) {
				if err != nil {
					t.Fatal(err)
				}
				if key == 0 {
					db.Query(afterFirstBatch)
				}
				for _, got := range batch.Column(0).(*array.Int32).Int32Values() {
					if key++; got != key {
						t.Fatalf("got key %d, want %d", got, key)
					}
				}
				batch.Release()
			}
			if key != 15000 {
				t.Errorf("the last key is %d", key)
			}
			return len(slices.DeleteFunc(db.Statements()[before:], func(sql string) bool { return !strings.HasPrefix(sql, "SELECT `i`") }))
		}
		want := func(t *testing.T, ok bool) {
			t.Helper()
			if statements := db.Statements(); !ok {
				t.Errorf("got statements %q", statements[max(0, len(statements)-12):])
			}
		}

		t.Run("no lock unless asked for", func(t *testing.T) {
			want(t, readAll(t, "", "DO 0") == 1 && !strings.Contains(strings.Join(db.Statements(), " "), "LOCK"))
		})
		t.Run("a row that moves between ranges", func(t *testing.T) {
			defer db.Query("UPDATE t SET i = 14000 WHERE i = 0")
			want(t, readAll(t, "mysql.readers=2", "UPDATE t SET i = 0 WHERE i = 14000") >= 3)
		})
		t.Run("an open writer could commit between the snapshots", func(t *testing.T) {
			db.Query("BEGIN", "UPDATE t SET pad = '' WHERE i = 1")
			want(t, readAll(t, "mysql.readers=2", "ROLLBACK") == 1)
		})
		t.Run("no right to lock", func(t *testing.T) {
			db.Query("REVOKE LOCK TABLES ON " + db.Name + ".* FROM " + db.Name)
			want(t, readAll(t, "mysql.readers=2", "DO 0") == 1)
		})
	})
}
