package mysql

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// The server's error numbers.
const (
	tooManyConnections     = 1040
	databaseDenied         = 1044
	accessDenied           = 1045
	unknownDatabase        = 1049
	shuttingDown           = 1053
	unknownColumn          = 1054
	noSuchThread           = 1094
	killDenied             = 1095
	tableDenied            = 1142
	columnDenied           = 1143
	noSuchTable            = 1146
	tooManyUserConnections = 1203
	userLimitReached       = 1226
	interrupted            = 1317
	outOfRange             = 1690
	accessDeniedNoPassword = 1698
	connectionKilled       = 1927
	insecureTransport      = 3159
)

func errorNumber(err error) uint16 {
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return server.Number
	}
	return 0
}

func isFull(err error) bool {
	number := errorNumber(err)
	return number == tooManyConnections || number == tooManyUserConnections || number == userLimitReached
}

func explainConnect(err error, config *mysql.Config) error {
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		next := "check the URL and the server's log"
		switch number := server.Number; {
		case number == accessDenied, number == accessDeniedNoPassword:
			next = "check the user and password in the URL, ~/.my.cnf or MYSQL_PWD"
		case number == unknownDatabase, number == databaseDenied:
			next = "check the database name in the URL, and the user's grants"
		case number == insecureTransport:
			next = "set ssl-mode=REQUIRED"
		case isFull(err):
			next = "try again later, or raise the server's connection limit"
		}
		return fmt.Errorf("MySQL at %s refused the connection: %s; %s", config.Addr, sqldb.HideInUser(server.Message, config.User), next)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("MySQL at %s did not answer within %s; check the host and port, or raise connect-timeout",
			config.Addr, config.Timeout)
	}
	cause, next := err.Error(), "check the host, port and ssl-mode"
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
		cause, next = network.Err.Error(), "check the address, and that the server is running"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		next = "check ssl-ca and ssl-mode"
	} else if errors.Is(err, errTooOld) {
		next = "upgrade the server"
	} else if errors.Is(err, mysql.ErrNoTLS) {
		cause, next = "the server has no TLS", "turn it on there, or set ssl-mode=PREFERRED"
	} else if errors.Is(err, mysql.ErrCleartextPassword) {
		cause, next = "the server wants the password as plain text", "set enable-cleartext-plugin=1, best with ssl-mode=VERIFY_IDENTITY"
	}
	return fmt.Errorf("cannot connect to MySQL at %s: %s; %s", config.Addr, cause, next)
}

// explain words the failure, if any, of a statement.
func (c *connection) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	product := c.server.product()
	server, fromServer := errors.AsType[*mysql.MySQLError](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.stalled != nil:
		return stallSetting.Explain(product, c.stalled)
	case !fromServer && !c.abandoned && !c.driver.IsValid():
		return fmt.Errorf("lost the connection to %s: %s; run the query again", product, c.socket.Cause())
	case !fromServer:
		return err
	case server.Number == shuttingDown, server.Number == connectionKilled:
		return fmt.Errorf("lost the connection to %s: %s; run the query again", product, server.Message)
	case server.Number == interrupted:
		return fmt.Errorf("%s: %s, by a KILL or a shutdown; run the query again", product, server.Message)
	case server.Number == tableDenied, server.Number == columnDenied, server.Number == databaseDenied:
		return fmt.Errorf("%s: %s; grant the user SELECT, or attach as another user", product, server.Message)
	case server.Number == outOfRange && strings.Contains(server.Message, overflow):
		return fmt.Errorf("%s: an overflow or a division by zero; cast the inputs to a wider type, or test the divisor", product)
	case server.Number == unknownColumn, server.Number == noSuchTable:
		return fmt.Errorf("%s: %s; if the table has just changed, run the query again", product, server.Message)
	}
	return fmt.Errorf("%s: %s (error %d)", product, server.Message, server.Number)
}
