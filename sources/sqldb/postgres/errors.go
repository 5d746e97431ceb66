package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SQLSTATE codes.
const (
	untranslatableCharacter = "22P05"
	invalidAuthorization    = "28000"
	invalidPassword         = "28P01"
	unknownDatabase         = "3D000"
	insufficientPrivilege   = "42501"
	tooManyConnections      = "53300"
	cannotConnectNow        = "57P03"
)

// errBadURL quotes nothing, because any part of a malformed URL may be the password.
var errBadURL = errors.New("the URL is not valid: write postgres://user:password@host:port/database?option=value, " +
	"and percent-encode any of @ : / ? # % in the password")

// checkURL rejects a URL whose password holds a bare @, / or ?. Part of that
// password would pass for a host or a database, and show in an error.
func checkURL(url string) error {
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return errBadURL
	}
	if last := strings.LastIndex(rest, "@"); last >= 0 {
		before := rest[:last]
		_, query, _ := strings.Cut(before, "?")
		inOption := strings.Contains(query, "=")
		if strings.ContainsAny(before, "@/?") && !inOption {
			return errBadURL
		}
	}
	return nil
}

func explainConfig(err error) error {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read a file that the connection settings name: %w", file)
	}
	return errBadURL
}

func sqlState(err error) string {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code
	}
	return ""
}

func explainConnect(err error, config *pgconn.Config) error {
	_, address := pgconn.NetworkAddress(config.Host, config.Port)
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		next := "check the URL and the server's log"
		switch server.Code {
		case invalidPassword:
			next = "check the user and password in the URL, PGPASSWORD or .pgpass"
		case invalidAuthorization:
			next = "check the user, sslmode and the server's pg_hba.conf"
		case unknownDatabase:
			next = "check the database name in the URL"
		case tooManyConnections:
			next = "raise the server's connection limit, or try again when it is less busy"
		case cannotConnectNow:
			next = "run the query again when the server is up"
		}
		return fmt.Errorf("PostgreSQL at %s refused the connection: %s; %s", address, server.Message, next)
	}
	if isTimeout(err) {
		return fmt.Errorf("PostgreSQL at %s did not answer within %s; check the host and port, or raise connect_timeout",
			address, config.ConnectTimeout)
	}
	next := "check the host, port and sslmode"
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		next = "check the host and port, and that the server is running"
	}
	return fmt.Errorf("cannot connect to PostgreSQL at %s: %v; %s", address, describeCause(err), next)
}

func isTimeout(err error) bool {
	return pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)
}

func describeCause(err error) string {
	if err = rootCause(err); err == io.EOF || err == io.ErrUnexpectedEOF {
		return "the server closed it"
	}
	return err.Error()
}

// rootCause strips the layers that pgx adds, and keeps the last of several attempts.
func rootCause(err error) error {
	switch err := err.(type) {
	case interface{ Unwrap() []error }:
		if attempts := err.Unwrap(); len(attempts) > 0 {
			return rootCause(attempts[len(attempts)-1])
		}
	case interface{ Unwrap() error }:
		if cause := err.Unwrap(); cause != nil {
			return rootCause(cause)
		}
	}
	return err
}

// explainStatement words the failure, if any, of a statement on an open connection.
func explainStatement(ctx context.Context, err error, connectionLost bool) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cause := describeCause(err)
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	if fromServer {
		cause = server.Message
	}
	switch {
	case connectionLost:
		return fmt.Errorf("lost the connection to PostgreSQL: %s; run the query again", cause)
	case !fromServer:
		return err
	case server.Code == insufficientPrivilege:
		return fmt.Errorf("PostgreSQL: %s; grant the user SELECT, or attach as another user", cause)
	}
	return fmt.Errorf("PostgreSQL: %s (SQLSTATE %s)", cause, server.Code)
}
