package faulttest

import (
	"testing"
	"time"
)

// Patience is how long a test waits for what should take a moment. It holds on a busy machine.
const Patience = 90 * time.Second

// Await fails the test unless done comes true in time, and reports whether it did.
func Await(t testing.TB, what string, done func() bool) bool {
	t.Helper()
	for start, pause := time.Now(), time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Since(start) > Patience {
			t.Error("waited in vain until " + what)
			return false
		}
		time.Sleep(pause)
	}
	return true
}
