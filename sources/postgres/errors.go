package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// SQLSTATE codes.
const (
	invalidValue            = "22023"
	untranslatableCharacter = "22P05"
	invalidAuthorization    = "28000"
	invalidPassword         = "28P01"
	unknownDatabase         = "3D000"
	insufficientPrivilege   = "42501"
	invalidName             = "42602"
	undefinedObject         = "42704"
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
	// As in libpq, the first @ ends the password, unless a / comes before it.
	if end := strings.IndexAny(rest, "@/"); end >= 0 && rest[end] == '@' {
		if strings.Contains(rest[:end], "?") {
			return errBadURL
		}
		rest = rest[end+1:]
	}
	if strings.Contains(optionWithAt.ReplaceAllString(rest, ""), "@") {
		return errBadURL
	}
	return nil
}

// optionWithAt matches the options whose values may hold an @.
var optionWithAt = regexp.MustCompile(`[?&](user|password|host|dbname|application_name|options|passfile|service|ssl\w+)=[^&]*`)

var errMisplacedPassword = errors.New("the URL or a PG* variable has a password or URL inside another value: " +
	"write postgres://user:password@host/database, or set PGPASSWORD")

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
		case undefinedObject, invalidName, invalidValue: // The option may be the rest of a password.
			return fmt.Errorf("PostgreSQL at %s does not know one of the URL's options, or its value; check them, and percent-encode an & in the password", address)
		case unknownDatabase:
			next = "check the database name in the URL"
		case tooManyConnections:
			next = "raise the server's connection limit, or try again when it is less busy"
		case cannotConnectNow:
			next = "run the query again when the server is up"
		}
		return fmt.Errorf("PostgreSQL at %s refused the connection: %s; %s", address, sqldb.HideInUser(server.Message, config.User), next)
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
