package sqldb

import (
	"context"
	"fmt"
	"sync"

	"github.com/scant-sql/scant/connector"
)

// A Finder looks up tables together. One that does not exist has no entry.
type Finder func(context.Context, []connector.TableName) (map[connector.TableName]connector.Scan, error)

// LookUps keeps a session's prefetched tables, each until it is asked for.
type LookUps struct {
	// ahead holds a lookUp for each connector.TableName.
	ahead sync.Map
}

type lookUp struct {
	found map[connector.TableName]connector.Scan
	err   error
}

// Prefetch serves [connector.Prefetcher].
func (l *LookUps) Prefetch(ctx context.Context, find Finder, names []connector.TableName) {
	found, err := find(ctx, names)
	for _, name := range names {
		l.ahead.Store(name, lookUp{found, err})
	}
}

// Table serves [connector.Session].
func (l *LookUps) Table(ctx context.Context, find Finder, name connector.TableName) (connector.Scan, error) {
	kept, _ := l.ahead.LoadAndDelete(name)
	answer, prefetched := kept.(lookUp)
	if !prefetched {
		answer.found, answer.err = find(ctx, []connector.TableName{name})
	}
	switch {
	case answer.err != nil:
		return nil, answer.err
	case answer.found[name] == nil:
		return nil, fmt.Errorf("%w: %s", connector.ErrNoTable, name)
	}
	return answer.found[name], nil
}
