package scant_test

import (
	"fmt"
	"testing"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/pgtest"
	"github.com/scant-sql/scant/sources/mysql"
	"github.com/scant-sql/scant/sources/postgres"
)

func TestRoundTripsBeforeTheFirstRow(t *testing.T) {
	const (
		lookUp = "SELECT id FROM src.orders WHERE id = 7"
		join   = "SELECT o.id FROM %[1]sorders o JOIN %[1]susers u ON o.uid = u.id JOIN %[1]scities c ON u.city = c.id WHERE o.id = 7"
	)
	// One trip looks all the tables up, and one reads.
	both := map[string]int{lookUp: 2, fmt.Sprintf(join, "src."): 2, fmt.Sprintf(join, ""): 2}
	t.Run("postgres", func(t *testing.T) {
		proxy, url := faulttest.Before(t, pgtest.Database(t, append([]string{
			`CREATE TYPE mood AS ENUM ('low'); CREATE DOMAIN key AS int; CREATE DOMAIN own_key AS key;
			 CREATE TABLE typed (id own_key, mood mood); INSERT INTO typed VALUES (7, 'low')`,
		}, shop...)...))
		connect := func() (connector.Source, error) { return postgres.New(url) }
		wantTrips(t, proxy, connect, both)
		wantTrips(t, proxy, connect, map[string]int{"SELECT id FROM src.typed": 3})
	})
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		proxy, url := faulttest.Before(t, server.Database(t, append([]string{standardSQL}, shop...)...).URL)
		wantTrips(t, proxy, func() (connector.Source, error) { return mysql.New(url) }, both)
	})
}

func TestOneMissingTableAmongSeveralIsNamed(t *testing.T) {
	eachDatabase(t, shop, func(t *testing.T, c client) {
		c.wantError("FROM src.users, src.ordres, src.cities", `"ordres"`, `did you mean "orders"`)
		wantRows(t, "other spellings", c.rows("SELECT count(*) FROM src.USERS, src.cities, src.Cities b"), []string{"5000"})
	})
}

func TestANameThatTheServerCannotHoldSpoilsNoOtherLookUp(t *testing.T) {
	source, err := postgres.New(pgtest.EncodedDatabase(t, "LATIN1", shop...))
	if err != nil {
		t.Fatal(err)
	}
	c := open(t, sources{"src": source})
	for range 3 { // The look-ups are prepared in the second.
		c.wantError(`FROM src.users, src."日本"`, `no such table: "日本"`)
		c.wantError(`FROM src."日本", src.users`, `no such table: "日本"`)
		wantRows(t, "the others", c.rows("SELECT count(*) FROM src.users, src.cities"), []string{"1000"})
	}
}

// wantTrips counts each query's second run on a new source, which is the first on an open connection.
func wantTrips(t *testing.T, proxy *faulttest.Proxy, connect func() (connector.Source, error), want map[string]int) {
	t.Helper()
	for query, trips := range want {
		var got int
		for range 3 { // A busy machine may leave a connection idle for so long that it is pinged.
			source, err := connect()
			if err != nil {
				t.Fatal(err)
			}
			c := open(t, sources{"src": source})
			c.exec("USE src")
			wantRows(t, query, c.rows(query), []string{"7"})
			if got = tripsToFirstRow(t, proxy, c, query); got == trips {
				break
			}
		}
		if got != trips {
			t.Errorf("%s took %d round trips, want %d", query, got, trips)
		}
	}
}

func tripsToFirstRow(t *testing.T, proxy *faulttest.Proxy, c client, query string) int {
	t.Helper()
	before, _ := proxy.Traffic()
	rows, err := c.Query(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range rows.Batches() {
		if err != nil {
			t.Fatal(err)
		}
		after, _ := proxy.Traffic()
		return (len(after) - len(before)) / 2
	}
	t.Fatalf("%s gave no row", query)
	return 0
}
