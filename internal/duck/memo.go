package duck

import "sync"

const (
	// maxKeptText bounds the bytes of the texts in a memo.
	maxKeptText = 256 << 10
	// maxKeptTexts bounds their number, as a short statement's tokens take 25 times its size.
	maxKeptTexts = 256
)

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
	if m.size += len(text); m.values == nil || m.size > maxKeptText || len(m.values) == maxKeptTexts {
		m.values, m.size = map[string]V{}, len(text)
	}
	m.values[text] = value
}
