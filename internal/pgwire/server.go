package pgwire

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"
)

// acceptPause gives other connections time to free a file descriptor.
const acceptPause = 50 * time.Millisecond

// Config is what a Server needs. Every limit must be positive.
type Config struct {
	// Database is the one name that clients may ask for.
	Database string
	Users    map[string]Verifier
	// Certificate, if there is one, makes TLS a must.
	Certificate *tls.Certificate
	// Open starts the session of a client that has proved who it is.
	Open   func(context.Context, *Client) (Session, error)
	Logger *slog.Logger
	// Refused, unless it is nil, is told the SQLSTATE of each client that is turned away.
	Refused func(code string)

	MaxConnections, MaxMessageSize         int
	AuthTimeout, IdleTimeout, DrainTimeout time.Duration
}

// A Server answers PostgreSQL's clients.
type Server struct {
	config Config
	// secret makes up the salts of users that do not exist.
	secret   string
	draining chan struct{}

	mu sync.Mutex
	// starting counts the connections that are not yet in clients.
	starting int
	clients  map[uint32]*conn
	lastID   uint32
	// drained is closed when the last client has left a draining server.
	drained chan struct{}
}

// NewServer returns a server that is used once.
func NewServer(config Config) *Server {
	return &Server{config: config, secret: rand.Text(), draining: make(chan struct{}), clients: map[uint32]*conn{}}
}

// Serve answers clients until ctx ends, and then drains: running statements get
// DrainTimeout to finish. It closes the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	alive, kill := context.WithCancelCause(context.Background())
	var running sync.WaitGroup
	// The listener stays open while draining, because cancel requests come through it.
	running.Go(func() {
		for {
			socket, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				s.config.Logger.Warn("a connection could not be accepted", "error", err)
				time.Sleep(acceptPause)
				continue
			}
			running.Go(func() { s.serve(alive, socket) })
		}
	})

	<-ctx.Done()
	select {
	case <-s.drain():
	case <-time.After(s.config.DrainTimeout):
		s.config.Logger.Warn("stopping the statements that outlasted drain_timeout")
	}
	_ = listener.Close() // Nothing is left to do about a failure.
	kill(errShutdown)
	running.Wait()
}

// Connections returns the number of clients that are logged in.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.clients)
}

// Draining reports whether the server has begun to shut down.
func (s *Server) Draining() bool {
	select {
	case <-s.draining:
		return true
	default:
		return false
	}
}

func (s *Server) drain() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.draining)
	s.drained = make(chan struct{})
	if len(s.clients) == 0 {
		close(s.drained)
	}
	return s.drained
}

// greet counts a connection that has yet to log in. Those have room of their own,
// so that a full server still takes cancel requests.
func (s *Server) greet() (done func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.starting >= max(64, 2*s.config.MaxConnections) {
		return nil, Errorf(codeTooManyClients, "too many clients are logging in at once: try again")
	}
	s.starting++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.starting--
	}, nil
}

func (s *Server) register(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.Draining():
		return Errorf(codeNotNow, "the server is shutting down")
	case len(s.clients) >= s.config.MaxConnections:
		return Errorf(codeTooManyClients, "too many clients: max_connections is %d; close one, or try again later", s.config.MaxConnections)
	}
	for c.client.ProcessID == 0 || s.clients[c.client.ProcessID] != nil {
		s.lastID = (s.lastID + 1) % (1 << 31) // Clients read it as a signed number.
		c.client.ProcessID = s.lastID
	}
	s.clients[c.client.ProcessID] = c
	return nil
}

func (s *Server) unregister(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients[c.client.ProcessID] != c {
		return
	}
	delete(s.clients, c.client.ProcessID)
	if len(s.clients) == 0 && s.drained != nil {
		close(s.drained)
	}
}

func (s *Server) cancel(processID uint32, key []byte) {
	s.mu.Lock()
	c := s.clients[processID]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.cancelKey, key) == 1 {
		c.cancelRunning()
	}
}
