package scant_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/sqlite"
	"github.com/scant-sql/scant/sqldriver"
)

// makeShop writes the SQLite file that the examples read.
func makeShop() (path string, remove func()) {
	dir, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(dir, "shop.db")
	db, err := sql.Open("sqlite3", path)
	if err == nil {
		_, err = db.Exec(`CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, amount REAL);
			INSERT INTO orders VALUES (1, 'open', 12.5), (2, 'done', 30), (3, 'open', 7), (4, 'done', 1.25)`)
	}
	if err != nil || db.Close() != nil {
		log.Fatal("the shop could not be made: ", err)
	}
	return path, func() { _ = os.RemoveAll(dir) }
}

// openShop returns an engine with that file attached as shop.
func openShop() (engine *scant.Engine, closeShop func()) {
	path, remove := makeShop()
	engine, err := scant.Open(scant.Options{})
	if err == nil {
		err = engine.Attach("shop", sqlite.New(path))
	}
	if err != nil {
		log.Fatal(err)
	}
	return engine, func() {
		_ = engine.Close()
		remove()
	}
}

func Example() {
	ctx := context.Background()
	path, remove := makeShop()
	defer remove()

	engine, err := scant.Open(scant.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	if err := engine.Attach("shop", sqlite.New(path)); err != nil {
		log.Fatal(err)
	}

	rows, err := engine.Query(ctx, "SELECT id FROM shop.orders WHERE status = $1 ORDER BY id", "open")
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range rows.Batches() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(batch.Column(0).(*array.Int64).Int64Values())
	}
	// Output: [1 3]
}

func ExampleEngine_Explain() {
	ctx := context.Background()
	engine, closeShop := openShop()
	defer closeShop()

	plan, err := engine.Explain(ctx, "SELECT amount FROM shop.orders WHERE id = $1", scant.ExplainOptions{Analyze: true}, 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, scan := range plan.Scans {
		fmt.Println(scan.Source, "sent", scan.Rows, "row")
	}
	// Output: shop sent 1 row
}

func ExampleConn_Verify() {
	ctx := context.Background()
	engine, closeShop := openShop()
	defer closeShop()
	conn, err := engine.Connect()
	if err != nil {
		log.Fatal(err)
	}

	v, err := conn.Verify(ctx, "SELECT status, count(*) FROM shop.orders GROUP BY ALL")
	if err == nil && v.Verdict == scant.Different {
		fmt.Println(v.Reason, v.Culprits)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, from %d rows and not %d\n", v.Verdict, v.Sources[0].With.Rows, v.Sources[0].Without.Rows)
	// Output: same, from 2 rows and not 4
}

func ExampleConn_Describe() {
	ctx := context.Background()
	engine, closeShop := openShop()
	defer closeShop()
	conn, err := engine.Connect()
	if err != nil {
		log.Fatal(err)
	}

	d, err := conn.Describe(ctx, "SELECT sum(id) FROM shop.orders WHERE amount > $least")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Parameters, scant.SQLType(d.Schema.Field(0)))
	// Output: [{least DOUBLE}] HUGEINT
}

func Example_databaseSQL() {
	path, remove := makeShop()
	defer remove()

	db, err := sql.Open("scant", "shop='sqlite:"+path+"' set:TimeZone=UTC")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	var total float64
	if err := db.QueryRow("SELECT sum(amount) FROM shop.orders WHERE status = ?", "open").Scan(&total); err != nil {
		log.Fatal(err)
	}
	fmt.Println(total)
	// Output: 19.5
}

func Example_databaseSQLOverAnEngine() {
	engine, closeShop := openShop()
	defer closeShop()

	db := sql.OpenDB(sqldriver.NewConnector(engine))
	defer func() { _ = db.Close() }()

	var status string
	if err := db.QueryRow("SELECT status FROM shop.orders WHERE id = $id", sql.Named("id", 2)).Scan(&status); err != nil {
		log.Fatal(err)
	}
	fmt.Println(status)
	// Output: done
}

func ExampleVerification() {
	ctx := context.Background()
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	if err := engine.Attach("lake", paimon.New("examples/paimon/orders")); err != nil {
		log.Fatal(err)
	}
	conn, err := engine.Connect()
	if err != nil {
		log.Fatal(err)
	}

	v, err := conn.Verify(ctx, "SELECT status, count(*) FROM lake.orders WHERE id < 100 GROUP BY ALL")
	if err != nil {
		log.Fatal(err)
	}
	if v.Verdict == scant.Different {
		fmt.Println(v.Reason, v.Culprits)
	}
	fmt.Println(v.Verdict, v.Sources[0].With.Rows, v.Sources[0].Without.Rows)
	// Output: same 90 18661
}
