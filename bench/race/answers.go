package race

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrWrong marks an answer that differs from the right one.
var ErrWrong = errors.New("wrong answer")

// An Asker answers a query with each row as its values joined by "|".
type Asker func(sql string) ([]string, error)

// Answering is the run whose time counts only if its rows are those wanted, in any order.
func Answering(want []string, ask Asker, sql string) Run { return Comparing(want, ask, sql, SameRows) }

// Comparing is Answering with another comparison.
func Comparing(want []string, ask Asker, sql string, same func(got, want []string) error) Run {
	return func() (time.Duration, error) {
		start := time.Now()
		got, err := ask(sql)
		elapsed := time.Since(start)
		if err != nil {
			return elapsed, err
		}
		return elapsed, same(got, want)
	}
}

// Asking is Answering as a contender's check.
func Asking(want []string, ask Asker, sql string) func() error {
	return func() error {
		_, err := Answering(want, ask, sql)()
		return err
	}
}

// SameRows compares rows in any order. There must be some.
func SameRows(got, want []string) error {
	if len(want) == 0 {
		return fmt.Errorf("%w: there are no rows to compare", ErrWrong)
	}
	return compare(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)), sameValue)
}

// SameInOrder compares rows in order.
func SameInOrder(got, want []string) error { return compare(got, want, sameValue) }

// SameWhenRounded is SameInOrder for an engine that rounds a quotient of decimals to
// their scale: a fraction need only be right in the digits that it has.
func SameWhenRounded(got, want []string) error {
	return compare(got, want, func(got, want string) bool {
		_, fraction, _ := strings.Cut(got, ".")
		return sameValue(got, want) || len(fraction) >= 2 && near(got, want, 0.5001*math.Pow10(-len(fraction)))
	})
}

func compare(got, want []string, same func(got, want string) bool) error {
	if len(got) != len(want) {
		return fmt.Errorf("%w: it has %d rows, and must have %d", ErrWrong, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] && !slices.EqualFunc(strings.Split(got[i], "|"), strings.Split(want[i], "|"), same) {
			return fmt.Errorf("%w: row %d is %q, and must be %q", ErrWrong, i+1, got[i], want[i])
		}
	}
	return nil
}

// sameValue lets fractions differ in their sixth decimal or twelfth digit, as engines round averages differently.
func sameValue(got, want string) bool {
	return got == want || strings.ContainsAny(got+want, ".eE") && near(got, want, 1e-6)
}

func near(got, want string, tolerance float64) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return errA == nil && errB == nil && math.Abs(a-b) <= tolerance+1e-12*math.Abs(b)
}
