package pgwire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/semaphore"
)

const (
	// flushSize is how much is gathered for one write.
	flushSize = 64 << 10
	// lastWords is how long a client that is being dropped has to take its error.
	lastWords = time.Second
)

// A conn is one client's connection. All but cancelRunning and readMessages run in one goroutine.
type conn struct {
	server *Server
	socket net.Conn
	// ctx ends when the client leaves or the server stops.
	ctx       context.Context
	end       context.CancelCauseFunc
	client    *Client
	session   Session
	cancelKey []byte
	out       []byte

	statements map[string]*statement
	// statementBytes is what the statements and portals hold of the client's messages.
	statementBytes int
	portals        map[string]*portal
	// undescribed is a portal whose Describe waits for the next message: see describePortal.
	undescribed *portal
	// skipping is set from an error in an extended query until Sync.
	skipping bool
	// ready is set from ReadyForQuery until the next message.
	ready bool

	mu      sync.Mutex
	running context.CancelCauseFunc
}

func (s *Server) serve(ctx context.Context, socket net.Conn) {
	c := &conn{server: s, socket: socket, statements: map[string]*statement{}, portals: map[string]*portal{}}
	c.ctx, c.end = context.WithCancelCause(ctx)
	c.client = newClient(c)
	context.AfterFunc(c.ctx, func() {
		_ = socket.SetReadDeadline(time.Now()) // These wake a blocked read or write.
		_ = socket.SetWriteDeadline(time.Now().Add(lastWords))
	})
	var reading sync.WaitGroup
	err := c.run(&reading)
	c.end(err)
	s.unregister(c)
	if failure, ok := errors.AsType[*Error](err); ok && failure != errLeft {
		if c.session == nil && s.config.Refused != nil {
			s.config.Refused(failure.Code)
		}
		s.config.Logger.Info("closing a connection", "client", socket.RemoteAddr(), "user", c.client.User, "reason", err)
		c.send(errorResponse("FATAL", err))
		_ = c.flush() // The client may be gone.
	}
	_ = c.socket.Close()
	reading.Wait()
}

// run returns why the connection ended.
func (c *conn) run(reading *sync.WaitGroup) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.config.Logger.Error("a connection panicked", "cause", cause, "stack", string(debug.Stack()))
			c.out, err = c.out[:0], Errorf(codeInternal, "internal error: see the server's log")
		}
	}()
	if err := c.logIn(); err != nil {
		return err
	}
	if err := c.openSession(); err != nil {
		c.session = nil
		return Errorf(errorResponse("", err).Code, "%v", err)
	}
	defer c.session.Close()
	defer c.closePortals(true)

	inbox, room := make(chan incoming, inboxLength), semaphore.NewWeighted(int64(c.server.config.MaxMessageSize))
	reading.Go(func() { c.readMessages(inbox, room) })
	if err := c.finishQuery(); err != nil {
		return err
	}
	for {
		in, err := c.await(inbox)
		if err != nil || in.kind == 'X' {
			return err
		}
		room.Release(in.size)
		if err := c.handle(in); err != nil {
			return err
		}
	}
}

// await returns the next message, or why none will come.
func (c *conn) await(inbox <-chan incoming) (incoming, error) {
	var draining <-chan struct{}
	if c.ready && c.client.holds.Load() == 0 {
		if draining = c.server.draining; c.server.Draining() {
			return incoming{}, errShutdown
		}
	}
	idle := time.NewTimer(c.server.config.IdleTimeout)
	defer idle.Stop()
	select {
	case in := <-inbox:
		c.ready = false
		return in, context.Cause(c.ctx)
	case <-c.ctx.Done():
		return incoming{}, context.Cause(c.ctx)
	case <-draining:
		return incoming{}, errShutdown
	case <-idle.C:
		return incoming{}, Errorf(codeIdle, "the connection was idle for idle_timeout (%s): connect again", c.server.config.IdleTimeout)
	}
}

// handle answers a message. Only an error that ends the connection is returned.
func (c *conn) handle(in incoming) error {
	if execute, ok := in.message.(*pgproto3.Execute); c.undescribed != nil && (!ok || in.err != nil || c.portals[execute.Portal] != c.undescribed) {
		c.skipping = c.report(c.describeNow())
	}
	switch {
	case in.kind == 'S':
		c.skipping = false
		return c.finishQuery()
	case in.kind == 'H' && c.skipping:
		return c.flush()
	case c.skipping:
	case in.kind == 'Q' || in.kind == 'F':
		c.report(c.simple(in))
		return c.finishQuery()
	default:
		c.skipping = c.report(c.extended(in))
	}
	if c.skipping || len(c.out) >= flushSize {
		return c.flush()
	}
	return context.Cause(c.ctx)
}

// report sends a statement's error, and says whether there was one.
func (c *conn) report(err error) bool {
	if err == nil {
		return false
	}
	if c.client.status == 'T' {
		c.client.status = 'E'
	}
	if c.ctx.Err() == nil { // Otherwise the connection's end explains it.
		c.send(errorResponse("ERROR", err))
	}
	return true
}

// finishQuery ends a simple query, or the extended messages up to Sync.
func (c *conn) finishQuery() error {
	if err := context.Cause(c.ctx); err != nil {
		return err
	}
	if c.client.status == 'I' {
		c.closePortals(true)
	}
	c.client.sendReports()
	c.send(&pgproto3.ReadyForQuery{TxStatus: c.client.status})
	c.ready = true
	return c.flush()
}

func (c *conn) send(message pgproto3.BackendMessage) {
	out, err := message.Encode(c.out)
	if err != nil {
		c.end(Errorf(codeLimit, "an answer does not fit the protocol: %v", err))
		return
	}
	c.out = out
}

// flush waits for the client to read, which is what holds a query back.
func (c *conn) flush() error {
	if len(c.out) == 0 {
		return nil
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.server.config.IdleTimeout)) // A broken socket fails the write.
	if c.ctx.Err() != nil {
		_ = c.socket.SetWriteDeadline(time.Now().Add(lastWords))
	}
	_, err := c.socket.Write(c.out)
	if c.out = c.out[:0]; cap(c.out) > 4*flushSize {
		c.out = nil
	}
	if err == nil {
		return nil
	}
	if errors.Is(err, os.ErrDeadlineExceeded) && c.ctx.Err() == nil {
		c.server.config.Logger.Info("dropping a client that read nothing for idle_timeout", "user", c.client.User)
	}
	c.end(errLeft)
	return fmt.Errorf("%w: %w", errLeft, err)
}

// cancelable has a cancel request call cancel, until stop is called.
func (c *conn) cancelable(cancel context.CancelCauseFunc) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = cancel
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.running = nil
	}
}

func (c *conn) cancelRunning() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running != nil {
		c.running(errCanceled)
	}
}
