package paimon

// A future is the result of work on another goroutine. It must be awaited, once.
type future[T any] chan outcome[T]

type outcome[T any] struct {
	value T
	err   error
}

func start[T any](work func() (T, error)) future[T] {
	f := make(future[T], 1)
	go func() {
		value, err := work()
		f <- outcome[T]{value, err}
	}()
	return f
}

func (f future[T]) await() (T, error) {
	result := <-f
	return result.value, result.err
}
