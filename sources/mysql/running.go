package mysql

import (
	"slices"
	"sync"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// running lists the statements that are being read. Each holds its connection and its tables
// until the engine has read it, which may be only after another. So a statement that has
// to wait hurries those in its way, which then end whatever the engine does.
type running struct {
	mu     sync.Mutex
	tables map[*sqldb.Batcher][]*sqldb.Table
}

// add lists a statement until the returned function is called.
func (r *running) add(out *sqldb.Batcher, tables []*sqldb.Table) (remove func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tables == nil {
		r.tables = map[*sqldb.Batcher][]*sqldb.Table{}
	}
	r.tables[out] = tables
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tables, out)
	}
}

// hurryAll reports whether there was a statement to hurry.
func (r *running) hurryAll() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for out := range r.tables {
		out.Hurry()
	}
	return len(r.tables) > 0
}

// hurryRivals hurries the others that read one of a statement's tables.
func (r *running) hurryRivals(waiting *sqldb.Batcher) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isWanted := func(table *sqldb.Table) bool {
		return slices.ContainsFunc(r.tables[waiting], func(wanted *sqldb.Table) bool { return wanted.Name == table.Name })
	}
	for out, tables := range r.tables {
		if out != waiting && slices.ContainsFunc(tables, isWanted) {
			out.Hurry()
		}
	}
}
