package sqlite

// The functions that statements call for every row are in C, as a callback into Go
// would cost more than reading the row.

// #cgo LDFLAGS: -lm
// #include "extension.h"
import "C"

import (
	"errors"
	"fmt"
	"hash/fnv"
	"sync"
)

// registerExtension gives the functions to every later connection of the process,
// because the driver has no way to add a C function to just one.
var registerExtension = sync.OnceValue(func() error {
	if C.scant_register() != 0 {
		return errors.New("SQLite refused Scant's functions")
	}
	return nil
})

// drawKey is draw for a table that has a primary key in place of a rowid.
func drawKey(seed int64, key ...any) float64 {
	hash := fnv.New64a()
	for _, value := range key {
		_, _ = fmt.Fprintf(hash, "%#v,", value) // A hash never fails.
	}
	return float64(C.scant_draw(C.uint64_t(seed), C.uint64_t(hash.Sum64())))
}
