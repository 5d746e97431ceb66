package postgres

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// cancelGrace lets a statement that is about to end do so, as a cancellation
	// costs the server a process.
	cancelGrace = 2 * time.Millisecond
	// stopTimeout bounds the wait for a server that does not answer a cancellation.
	stopTimeout = 2 * time.Second
)

// A step is a request that the server answers with messages and then ReadyForQuery.
type step struct {
	request []pgproto3.FrontendMessage
	// receive, if set, gets each message of the answer, the last included.
	receive func(pgproto3.BackendMessage) error
}

func query(sql string) []pgproto3.FrontendMessage {
	return []pgproto3.FrontendMessage{&pgproto3.Query{String: sql}}
}

// exchange sends all the steps at once, and reads their answers. After the first
// error, or when ctx ends, it cancels what is running and discards the rest. Unlike
// pgx's own calls it then leaves the connection open, because that may hold the snapshot.
func exchange(ctx context.Context, conn *pgconn.PgConn, steps ...step) (failure error) {
	var request []byte
	for _, s := range steps {
		for _, message := range s.request {
			if request, failure = message.Encode(request); failure != nil {
				return failure
			}
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	answered := make(chan struct{})
	var aside sync.WaitGroup
	// The server may answer before it has read everything. A failed write also fails the read.
	aside.Go(func() { _, _ = conn.Conn().Write(request) })
	aside.Go(func() {
		<-ctx.Done()
		cancelUntil(answered, conn)
	})
	defer func() {
		close(answered)
		cancel()
		aside.Wait() // A late cancellation would hit the next statement.
	}()

	for len(steps) > 0 {
		message, err := conn.ReceiveMessage(context.Background())
		if err != nil {
			_ = conn.Conn().Close() // It ends the write.
			_ = conn.Close(ctx)
			return cmp.Or(failure, err)
		}
		if failure == nil {
			if response, ok := message.(*pgproto3.ErrorResponse); ok {
				failure = pgconn.ErrorResponseToPgError(response)
			} else if steps[0].receive != nil {
				failure = steps[0].receive(message)
			}
			if failure != nil {
				cancel()
			}
		}
		if _, ok := message.(*pgproto3.ReadyForQuery); ok {
			steps = steps[1:]
		}
	}
	return failure
}

// cancelUntil repeats a cancellation, as the server ignores one that arrives between
// statements. In the end it cuts the connection.
func cancelUntil(answered <-chan struct{}, conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for pause := cancelGrace; ; pause = retryInterval {
		select {
		case <-answered:
			return
		case <-ctx.Done():
			_ = conn.Conn().Close()
			return
		case <-time.After(pause):
			_ = conn.CancelRequest(ctx) // The server may be gone, which is as good.
		}
	}
}
