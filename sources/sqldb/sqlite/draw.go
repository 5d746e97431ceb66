package sqlite

// A sample calls draw for every row, and a callback into Go would cost more than
// reading the row. The sqlite3_ functions are linked in by the driver.

/*
#include <stdint.h>

int sqlite3_auto_extension(void (*entry)(void));
int sqlite3_create_function(void *db, const char *name, int arguments, int flags, void *data,
                            void (*call)(void *, int, void **), void *step, void *final);
long long sqlite3_value_int64(void *value);
void sqlite3_result_double(void *context, double result);

static uint64_t mix(uint64_t x) {
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

// The rowid-th output of SplitMix64, as a number in [0, 1).
static double draw(uint64_t seed, uint64_t rowid) {
	const uint64_t step = 0x9e3779b97f4a7c15;
	return (double)(mix(mix(seed + step) + rowid * step) >> 11) * 0x1p-53;
}

static void call_draw(void *context, int count, void **arguments) {
	sqlite3_result_double(context, draw(sqlite3_value_int64(arguments[0]), sqlite3_value_int64(arguments[1])));
}

static int add_draw(void *db, char **error, const void *api) {
	const int utf8 = 1, deterministic = 0x800;
	return sqlite3_create_function(db, "draw", 2, utf8 | deterministic, 0, call_draw, 0, 0);
}

static int register_draw(void) { return sqlite3_auto_extension((void (*)(void))add_draw); }
*/
import "C"

import (
	"errors"
	"fmt"
	"hash/fnv"
	"sync"
)

// registerDraw gives draw(seed, rowid) to every later connection of the process,
// because the driver has no way to add a C function to just one. A row's draw
// depends on nothing else, so it is the same under any plan.
var registerDraw = sync.OnceValue(func() error {
	if C.register_draw() != 0 {
		return errors.New("SQLite refused the sampling function")
	}
	return nil
})

// drawKey is draw for a table that has a primary key in place of a rowid.
func drawKey(seed int64, key ...any) float64 {
	hash := fnv.New64a()
	for _, value := range key {
		_, _ = fmt.Fprintf(hash, "%#v,", value) // A hash never fails.
	}
	return float64(C.draw(C.uint64_t(seed), C.uint64_t(hash.Sum64())))
}
