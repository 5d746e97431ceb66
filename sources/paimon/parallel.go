package paimon

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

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

// remoteRequests is how many requests for metadata are made of a remote store at once.
const remoteRequests = 32

// inParallel calls work for each item, as many at once as suits the store, until one fails.
func inParallel[T any](ctx context.Context, store storage.Path, items []T, work func(context.Context, int, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if store.IsRemote() {
		group.SetLimit(remoteRequests)
	}
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(ctx, i, item)
		})
	}
	return group.Wait()
}
