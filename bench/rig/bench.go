// Package rig is what a workload runs on: Scant in this process or as a command,
// PostgreSQL, child processes, and the probes that watch them.
package rig

import (
	"context"
	"os"
	"slices"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/score"
)

// A Bench is one run of one workload, which has its process to itself.
type Bench struct {
	Ctx context.Context
	// Scant and Bare are the programs of cmd/scant and bench/bare. Python has pyarrow.
	Scant, Bare, Python string
	// Postgres is the URL of the server that scripts/postgres.sh started.
	Postgres string
	// Tables is the folder in which files are kept between runs.
	Tables string
	// Peers is the folder that scripts/peers-env.sh makes, or empty to run no peers.
	Peers string
	// Without names a peer to leave out.
	Without string
	// Quick shrinks the data and the rounds, to check the answers and not the speed.
	Quick bool

	// Measures are those recorded so far.
	Measures []*score.Measure

	cleanups []func()
	// others are the processes below this one that are not Scant's.
	others []int
}

// Sized returns full, or a sliver of it in a quick run.
func (b *Bench) Sized(full int) int {
	if b.Quick {
		return max(1, full/200)
	}
	return full
}

// Race runs a race and records it.
func (b *Bench) Race(r race.Race, contenders ...race.Contender) error {
	m, err := b.Measure(r, contenders...)
	if err == nil {
		b.Measures = append(b.Measures, m)
	}
	return err
}

// Measure runs a race without recording it.
func (b *Bench) Measure(r race.Race, contenders ...race.Contender) (*score.Measure, error) {
	contenders = slices.Clone(contenders)
	for i, c := range contenders {
		if b.Quick {
			r.Rounds, contenders[i].WarmUps = 1, 0
		}
		if c.Role == score.Peer && c.Name == b.Without {
			contenders[i].Start = func() error { return race.NotRun("it was left out of this run") }
		}
	}
	m, err := r.Run(contenders...)
	if b.Ctx.Err() != nil { // Peers that were killed would pass for failed.
		return nil, context.Cause(b.Ctx)
	}
	return m, err
}

// TempDir makes a folder that lasts as long as the workload.
func (b *Bench) TempDir() (string, error) {
	dir, err := os.MkdirTemp("", "scant-bench-")
	if err == nil {
		b.Cleanup(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// Cleanup has Close call a function, before those added earlier.
func (b *Bench) Cleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// Close ends all that the workload opened or started.
func (b *Bench) Close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
}
