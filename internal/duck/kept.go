package duck

import (
	"context"
	"sync"
)

const (
	// maxKept is above the number of our own statements that are worth keeping.
	maxKept = 8
	// maxKeptValue keeps a prepared statement from holding on to a large parameter.
	maxKeptValue = 64 << 10
	// maxKeptText bounds the bytes of the texts in a memo.
	maxKeptText = 256 << 10
)

// reuse prepares a statement of our own, once for each connection if every query
// needs it. Those are BEGIN, COMMIT and the few that take parameters, and parsing
// them anew would be a good part of a small query's time.
func (c *Conn) reuse(ctx context.Context, sql string, parameters []string) (s *Statement, done func(), err error) {
	keep := sql == "BEGIN" || sql == "COMMIT" || len(parameters) == 1 && len(parameters[0]) <= maxKeptValue
	if s = c.kept[sql]; s != nil && keep {
		return s, func() {}, nil
	}
	if s, err = c.prepare(ctx, sql); err != nil {
		return nil, nil, err
	}
	if !keep || len(c.kept) == maxKept {
		return s, s.Close, nil
	}
	c.kept[sql] = s
	return s, func() {}, nil
}

// A memo holds what is known of recent texts, which a server's clients send again and
// again with other parameters. Its values are never changed in place.
type memo[V any] struct {
	mu     sync.Mutex
	values map[string]V
	size   int
}

// get returns the zero value for a text that is not known.
func (m *memo[V]) get(text string) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.values[text]
}

func (m *memo[V]) put(text string, value V) {
	if len(text) > maxKeptText/16 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.size += len(text); m.values == nil || m.size > maxKeptText {
		m.values, m.size = map[string]V{}, len(text)
	}
	m.values[text] = value
}
