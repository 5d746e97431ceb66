package scant_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sources/paimon"
)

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
