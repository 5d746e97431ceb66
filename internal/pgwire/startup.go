package pgwire

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// maxStartupSize bounds each message of a client that has not logged in.
const maxStartupSize = 10_000

// The codes that stand in place of a protocol version.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
	gssRequest    = 80877104
)

// logIn takes a connection from its first byte to a registered client.
func (c *conn) logIn() error {
	config := c.server.config
	done, err := c.server.greet()
	if err != nil {
		return err
	}
	defer done()
	_ = c.socket.SetReadDeadline(time.Now().Add(config.AuthTimeout)) // A broken socket fails the read.
	// Had the connection ended already, that deadline took the place of the one that wakes the read.
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	if err = c.readStartup(); err == nil {
		err = c.authenticate()
	}
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Errorf(codeCanceled, "the client did not log in within auth_timeout (%s)", config.AuthTimeout)
	case err != nil:
		return err
	case c.client.Database != config.Database:
		return Errorf(codeNoDatabase, "database %q does not exist: connect to %q", c.client.Database, config.Database)
	}
	_ = c.socket.SetReadDeadline(time.Time{})
	return c.server.register(c)
}

// readStartup reads the socket with no buffer, so that nothing sent before TLS can pass for part of it.
func (c *conn) readStartup() error {
	asked := map[uint32]bool{}
	for {
		body, err := c.readPacket()
		if err != nil {
			return err
		}
		code := binary.BigEndian.Uint32(body)
		_, isSecure := c.socket.(*tls.Conn)
		switch {
		case code == cancelRequest:
			var request pgproto3.CancelRequest
			if request.Decode(body) == nil {
				c.server.cancel(request.ProcessID, request.SecretKey)
			}
			return io.EOF
		case (code == tlsRequest || code == gssRequest) && !asked[code] && !isSecure:
			asked[code] = true
			if err := c.offerEncryption(code); err != nil {
				return err
			}
		case code>>16 != 3:
			return Errorf(codeUnsupported, "protocol %d.%d is not spoken here: use 3.0 or 3.2", code>>16, code&0xffff)
		case c.server.config.Certificate != nil && !isSecure:
			return Errorf(codeRefused, "this server needs TLS: connect with sslmode=require or stricter")
		default:
			return c.acceptStartup(body)
		}
	}
}

func (c *conn) readPacket() ([]byte, error) {
	var length [4]byte
	if _, err := io.ReadFull(c.socket, length[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size < 8 || size > maxStartupSize {
		return nil, Errorf(codeProtocol, "the first message is not PostgreSQL's, or is over %d bytes", maxStartupSize)
	}
	body := make([]byte, size-4)
	_, err := io.ReadFull(c.socket, body)
	return body, err
}

func (c *conn) offerEncryption(code uint32) error {
	certificate := c.server.config.Certificate
	if code != tlsRequest || certificate == nil {
		c.out = append(c.out, 'N')
		return c.flush()
	}
	c.out = append(c.out, 'S')
	if err := c.flush(); err != nil {
		return err
	}
	secure := tls.Server(c.socket, &tls.Config{
		Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"postgresql"},
		SessionTicketsDisabled: true, // Channel binding needs each client to have seen the certificate.
	})
	c.socket = secure
	err := secure.Handshake()
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return Errorf(codeProtocol, "the TLS handshake failed: %v", err) // Only the log can be told.
	}
	return err
}

func (c *conn) acceptStartup(body []byte) error {
	wanted := binary.BigEndian.Uint32(body)
	version, keySize := uint32(pgproto3.ProtocolVersion30), 4
	if wanted >= pgproto3.ProtocolVersion32 {
		version, keySize = pgproto3.ProtocolVersion32, 32
	}
	binary.BigEndian.PutUint32(body, version)
	var startup pgproto3.StartupMessage
	if err := decode(&startup, body); err != nil {
		return err
	}
	extensions := slices.DeleteFunc(slices.Sorted(maps.Keys(startup.Parameters)), func(name string) bool { return !strings.HasPrefix(name, "_pq_.") })
	if version != wanted || len(extensions) > 0 {
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: version, UnrecognizedOptions: extensions})
	}
	c.cancelKey = make([]byte, keySize)
	_, _ = rand.Read(c.cancelKey) // It never fails.

	client := c.client
	client.User, client.Database, client.Startup = startup.Parameters["user"], startup.Parameters["database"], startup.Parameters
	for _, name := range append(extensions, "user", "database") {
		delete(client.Startup, name)
	}
	if client.User == "" {
		return Errorf(codeRefused, "the client named no user")
	}
	if client.Database == "" {
		client.Database = c.server.config.Database
	}
	return nil
}

// openSession starts the session, and tells the client what it needs to know of it.
func (c *conn) openSession() (err error) {
	for name, value := range map[string]string{
		"server_version": "17.0", "server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY",
		"IntervalStyle": "postgres", "TimeZone": "UTC", "integer_datetimes": "on", "standard_conforming_strings": "on",
		"is_superuser": "off", "session_authorization": c.client.User,
	} {
		c.client.Report(name, value)
	}
	if c.session, err = c.server.config.Open(c.ctx, c.client); err != nil {
		return err
	}
	c.client.sendReports()
	c.send(&pgproto3.BackendKeyData{ProcessID: c.client.ProcessID, SecretKey: c.cancelKey})
	return nil
}
