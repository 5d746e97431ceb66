// Package serve is scant serve: it answers PostgreSQL's clients from engines, and
// stands between them with the guard, the limits and the metrics.
//
// Each user has an engine of their own, in which only their sources exist. The
// sources themselves, with their pools and workers, are shared.
package serve

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgcatalog"
	"github.com/scant-sql/scant/internal/pgwire"
)

// Database is the one name that clients connect to.
const Database = pgcatalog.Database

// Options configure a Server.
type Options struct {
	// Engine needs a Logger.
	Engine scant.Options
	// Sources stay the caller's to close.
	Sources []Source
	Views   []scant.View
	// Settings makes the settings that every connection starts with.
	Settings func(ctx context.Context, set func(ctx context.Context, name, value string) error) error
	// Users has at least one.
	Users       []User
	Certificate *tls.Certificate
	Limits      Limits
}

// A Source is attached for the users who may read it.
type Source struct {
	Name   string
	Source connector.Source
	// Options, unless it is nil, says whether a client may pass an option to a table.
	Options func(table, option string) bool
}

// A User may log in, and read some sources and folders.
type User struct {
	Name     string
	Password pgwire.Verifier
	// Sources are spelled as in Options.Sources.
	Sources, Folders []string
}

// Limits are all positive.
type Limits struct {
	Connections, Queries, QueriesPerSource, MessageSize int
	Query, Queue, Idle, Auth, Drain                     time.Duration
}

// A Server is used once, and must be closed.
type Server struct {
	options Options
	wire    *pgwire.Server
	parser  *parser
	gate    *gate
	metrics *metrics
	tenants map[string]*tenant
}

// New readies a server. It contacts no source.
func New(ctx context.Context, options Options) (*Server, error) {
	parser, err := newParser()
	if err != nil {
		return nil, err
	}
	limits := options.Limits
	s := &Server{options: options, parser: parser, gate: newGate(limits), tenants: map[string]*tenant{}}
	s.metrics = newMetrics(s)
	passwords := map[string]pgwire.Verifier{}
	for _, user := range options.Users {
		passwords[user.Name] = user.Password
	}
	s.wire = pgwire.NewServer(pgwire.Config{
		Database: Database, Users: passwords, Certificate: options.Certificate, Open: s.open,
		Logger: options.Engine.Logger, Refused: s.metrics.refused,
		MaxConnections: limits.Connections, MaxMessageSize: limits.MessageSize,
		AuthTimeout: limits.Auth, IdleTimeout: limits.Idle, DrainTimeout: limits.Drain,
	})
	if err := s.addTenants(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) addTenants(ctx context.Context) error {
	var attached []string
	for _, source := range s.options.Sources {
		attached = append(attached, source.Name)
	}
	var saved []guard.SavedView
	for _, view := range s.options.Views {
		query, err := s.parser.read(ctx, view.SQL)
		if err != nil {
			return fmt.Errorf("view %q: %w", view.Name, err)
		}
		saved = append(saved, guard.SavedView{Name: view.Name, Reads: query})
	}
	views := guard.Views(saved, attached)
	for _, user := range s.options.Users {
		tenant, err := newTenant(&s.options, user, views)
		if err != nil {
			return fmt.Errorf("user %q: %w", user.Name, err)
		}
		s.tenants[user.Name] = tenant
	}
	// The others start at their first login. This one finds what is wrong with the settings now.
	return s.tenants[s.options.Users[0].Name].start(ctx)
}

// Serve answers clients until ctx ends, and then drains.
func (s *Server) Serve(ctx context.Context, listener net.Listener) { s.wire.Serve(ctx, listener) }

// Close closes the engines, once Serve has returned.
func (s *Server) Close() error {
	var errs []error
	for _, tenant := range s.tenants {
		errs = append(errs, tenant.close())
	}
	s.parser.close()
	return errors.Join(errs...)
}

func (s *Server) open(ctx context.Context, client *pgwire.Client) (pgwire.Session, error) {
	tenant := s.tenants[client.User]
	if err := tenant.start(ctx); err != nil {
		s.options.Engine.Logger.Error("a user's engine did not start", "user", client.User, "error", err)
		return nil, errors.New("your engine did not start: see the server's log")
	}
	session := &Session{server: s, tenant: tenant, client: client, settings: map[string]string{}, open: map[*run]bool{}}
	client.Report("TimeZone", tenant.zone)
	wrapped, err := forClients(ctx, session)
	if err != nil {
		session.Close()
		return nil, err
	}
	return wrapped, nil
}
