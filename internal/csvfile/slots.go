package csvfile

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// keptReadings is how many ways to read one file a bounded store remembers.
const keptReadings = 8

// Bound has the store drop a file's older copies, so that varying the options cannot fill
// the disk. A copy is then only sure to last until the context of its Read ends.
func (s *Store) Bound() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil {
		s.recent = map[string][]*slot{}
	}
}

// slot returns the slot for a key, which stays while ctx lasts.
func (s *Store) slot(ctx context.Context, key, path string) *slot {
	if real, err := filepath.EvalSymlinks(path); err == nil { // One file has endless spellings.
		path = real
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	used := s.slots[key]
	if used == nil {
		used = &slot{lock: make(chan struct{}, 1), key: key}
		s.slots[key] = used
	}
	if s.recent == nil {
		return used
	}
	used.readers = append(stillReading(used.readers), ctx)
	others := slices.DeleteFunc(s.recent[path], func(other *slot) bool { return other == used })
	excess := len(others) + 1 - keptReadings
	others = slices.DeleteFunc(others, func(other *slot) bool {
		if excess <= 0 || !s.drop(other) {
			return false
		}
		excess--
		return true
	})
	s.recent[path] = append(others, used)
	return used
}

func stillReading(readers []context.Context) []context.Context {
	return slices.DeleteFunc(readers, func(ctx context.Context) bool { return ctx.Err() != nil })
}

// drop forgets a slot, unless it is in use.
func (s *Store) drop(old *slot) bool {
	if old.readers = stillReading(old.readers); len(old.readers) > 0 {
		return false
	}
	select {
	case old.lock <- struct{}{}:
		defer func() { <-old.lock }()
	default:
		return false
	}
	s.empty(old)
	if s.slots[old.key] == old {
		delete(s.slots, old.key)
	}
	return true
}

// empty removes a locked slot's copy, with the folders that were made for it.
func (s *Store) empty(old *slot) {
	if f := old.file; f != nil && f.copied != "" {
		folder, _, _ := strings.Cut(filepath.ToSlash(f.copied[len(s.dir)+1:]), "/")
		_ = os.RemoveAll(filepath.Join(s.dir, folder)) // Close tries again.
	}
	old.file = nil
}
