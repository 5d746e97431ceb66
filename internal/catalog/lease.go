package catalog

import (
	"errors"
	"sync"
)

// A Lease keeps a detached source open until its last session has ended. A nil one does nothing.
type Lease struct {
	mu       sync.Mutex
	sessions int
	// close is set once the source is detached.
	close func() error
}

// End refuses new sessions, and calls close now or after the last one.
func (l *Lease) End(close func() error) error {
	l.mu.Lock()
	l.sessions++
	l.close = close
	l.mu.Unlock()
	return l.release()
}

func (l *Lease) take() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.close != nil {
		return errors.New("it has been detached")
	}
	l.sessions++
	return nil
}

func (l *Lease) release() error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sessions--; l.sessions == 0 && l.close != nil {
		return l.close()
	}
	return nil
}
