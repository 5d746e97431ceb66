package duck

import "sync"

// maxKeptText bounds the bytes of the texts in a memo.
const maxKeptText = 256 << 10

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
