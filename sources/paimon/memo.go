package paimon

import "sync"

// once holds the result of the first load that succeeds. A failure is not kept,
// as it may be only the end of its caller's context.
type once[V any] struct {
	mu     sync.Mutex
	value  V
	loaded bool
}

func (o *once[V]) get(load func() (V, error)) (_ V, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.loaded {
		o.value, err = load()
		o.loaded = err == nil
	}
	return o.value, err
}

func (o *once[V]) isLoaded() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.loaded
}

// memo is a once for each key.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, load func() (V, error)) (V, error) {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, new(once[V]))
	}
	return value.(*once[V]).get(load)
}

// loaded returns the keys whose load has succeeded, with their values.
func (m *memo[K, V]) loaded() map[K]V {
	values := map[K]V{}
	for key, value := range m.values.Range {
		if o := value.(*once[V]); o.isLoaded() {
			values[key.(K)] = o.value
		}
	}
	return values
}
