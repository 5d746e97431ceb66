// Package blocking lets Ctrl-C through calls that no context can end, such as the read of a terminal or a pipe.
package blocking

import "context"

// Call returns what call does, or the context's cause if that ends first. The call is then left to itself.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
