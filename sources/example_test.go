package sources_test

import (
	"fmt"

	"github.com/scant-sql/scant/sources"
)

func ExampleOpen() {
	source, err := sources.Open("sqlite:shop.db")
	fmt.Printf("%T %v\n", source, err)
	// Output: *sqlite.Source <nil>
}
