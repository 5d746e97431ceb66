package pgwire

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"
)

func newCertificate(t *testing.T) *tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	leaf, err := x509.ParseCertificate(signed)
	must(t, err)
	return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key, Leaf: leaf}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dialTLS asks for TLS, and trusts only the given certificate.
func (f *fixture) dialTLS(t *testing.T, trusted *tls.Certificate) *tls.Conn {
	t.Helper()
	socket, err := net.Dial("tcp", f.address)
	must(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	request, _ := new(pgproto3.SSLRequest).Encode(nil)
	_, err = socket.Write(request)
	must(t, err)
	if _, err := io.ReadFull(socket, request[:1]); err != nil || request[0] != 'S' {
		t.Fatalf("got %q, %v", request[0], err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(trusted.Leaf)
	return tls.Client(socket, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"})
}

// logIn answers the server's questions with step, and returns "ok" or the SQLSTATE of the refusal.
func logIn(t *testing.T, socket net.Conn, user, mechanism string, step func(string) (string, error)) string {
	t.Helper()
	frontend := pgproto3.NewFrontend(socket, socket)
	frontend.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": user}})
	answer := func(question []byte) []byte {
		text, err := step(string(question))
		must(t, err)
		return []byte(text)
	}
	for {
		must(t, frontend.Flush())
		message, err := frontend.Receive()
		must(t, err)
		switch message := message.(type) {
		case *pgproto3.AuthenticationSASL:
			frontend.Send(&pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: answer(nil)})
		case *pgproto3.AuthenticationSASLContinue:
			frontend.Send(&pgproto3.SASLResponse{Data: answer(message.Data)})
		case *pgproto3.AuthenticationSASLFinal:
			answer(message.Data)
		case *pgproto3.AuthenticationOk:
			return "ok"
		case *pgproto3.ErrorResponse:
			return message.Code
		}
	}
}

func TestLoginsFollowSCRAMsRules(t *testing.T) {
	own, other := newCertificate(t), newCertificate(t)
	f := start(t, func(c *Config) { c.Certificate = own })
	type stepper = func(string) (string, error)
	client := func(password, identity string, seen *tls.Certificate) stepper {
		client, err := scram.SHA256.NewClient("", password, identity)
		must(t, err)
		if seen == nil {
			return client.NewConversation().Step
		}
		binding, err := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{seen.Leaf}})
		must(t, err)
		return client.NewConversationWithChannelBinding(binding).Step
	}
	startsWith := func(first string, rest stepper) stepper {
		started := false
		return func(question string) (string, error) {
			if started {
				return rest(question)
			}
			started = true
			return first, nil
		}
	}
	noProof := func(string) (string, error) { return "", nil }
	for name, test := range map[string]struct {
		user, mechanism string
		step            stepper
		want            string
	}{
		"bound":                    {"ann", boundSCRAM, client("pässword", "", own), "ok"},
		"unbound":                  {"ann", plainSCRAM, client("pässword", "", nil), "ok"},
		"no initial response":      {"ann", plainSCRAM, startsWith("", client("pässword", "", nil)), "ok"},
		"a wrong password":         {"ann", boundSCRAM, client("password", "", own), codeBadPassword},
		"an unknown user":          {"bob", boundSCRAM, client("pässword", "", own), codeBadPassword},
		"another certificate":      {"ann", boundSCRAM, client("pässword", "", other), codeRefused},
		"the same, unknown user":   {"bob", boundSCRAM, client("pässword", "", other), codeRefused},
		"an offer that was missed": {"ann", plainSCRAM, startsWith("y,,n=,r=nonce", noProof), codeRefused},
		"PLUS without binding":     {"ann", boundSCRAM, client("pässword", "", nil), codeProtocol},
		"binding without PLUS":     {"ann", plainSCRAM, client("pässword", "", own), codeProtocol},
		"another mechanism":        {"ann", "PLAIN", client("pässword", "", nil), codeProtocol},
		"another identity":         {"ann", plainSCRAM, startsWith("n,a=bob,n=,r=nonce", noProof), codeUnsupported},
	} {
		if got := logIn(t, f.dialTLS(t, own), test.user, test.mechanism, test.step); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestEncryptionIsAgreedOnce(t *testing.T) {
	own := newCertificate(t)
	f := start(t, func(c *Config) { c.Certificate = own })
	for _, request := range (messages{&pgproto3.SSLRequest{}, &pgproto3.GSSEncRequest{}}) {
		socket := f.dialTLS(t, own)
		if got := exchange(t, pgproto3.NewFrontend(socket, socket), request); got != "FATAL:0A000 closed" {
			t.Errorf("%T: got %s", request, got)
		}
	}
}

func TestAFailedHandshakeIsCounted(t *testing.T) {
	refused := make(chan string, 1)
	f := start(t, func(c *Config) { c.Certificate, c.Refused = newCertificate(t), func(code string) { refused <- code } })
	if err := f.dialTLS(t, newCertificate(t)).Handshake(); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Fatalf("got %v", err)
	}
	select {
	case code := <-refused:
		if code != codeProtocol {
			t.Errorf("got %s", code)
		}
	case <-time.After(time.Minute):
		t.Error("the server took no note of it")
	}
}

func TestAShutdownDuringALoginIsNotCalledATimeout(t *testing.T) {
	var frontend *pgproto3.Frontend
	var socket net.Conn
	t.Run("the server's life", func(t *testing.T) {
		var err error
		socket, err = net.Dial("tcp", start(t, nil).address)
		must(t, err)
		frontend = pgproto3.NewFrontend(socket, socket)
		frontend.Send(&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann"}})
		must(t, frontend.Flush())
		_, err = frontend.Receive()
		must(t, err)
	})
	defer func() { _ = socket.Close() }()
	if got := exchange(t, frontend); got != "FATAL:57P01 closed" {
		t.Errorf("got %s", got)
	}
}
