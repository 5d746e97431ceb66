package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"
)

const (
	plainSCRAM = "SCRAM-SHA-256"
	// boundSCRAM ties the proof to the server's certificate.
	boundSCRAM = "SCRAM-SHA-256-PLUS"
)

// authenticate has the client prove that it knows its user's password.
func (c *conn) authenticate() error {
	verifier, exists := c.server.config.Users[c.client.User]
	if !exists {
		verifier = decoy(c.server.secret, c.client.User)
	}
	// The user is the one of the startup message: clients leave SCRAM's own name empty.
	server, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return verifier.stored, nil })
	if err != nil {
		return err
	}
	mechanisms, binding := []string{plainSCRAM}, c.channelBinding()
	if binding.IsSupported() {
		mechanisms = []string{boundSCRAM, plainSCRAM}
	}
	conversation := server.NewConversationWithChannelBinding(binding)

	var first pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &first); err != nil {
		return err
	}
	reply, err := conversation.Step(string(first.Data))
	if err != nil || !slices.Contains(mechanisms, first.AuthMechanism) {
		return Errorf(codeProtocol, "the client's %s message is malformed", plainSCRAM)
	}
	var proof pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}, &proof); err != nil {
		return err
	}
	if reply, err = conversation.Step(string(proof.Data)); err != nil || !conversation.Valid() || !exists {
		return Errorf(codeBadPassword, "password authentication failed for user %q", c.client.User)
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	c.send(&pgproto3.AuthenticationOk{})
	return nil
}

func (c *conn) challenge(question pgproto3.BackendMessage, answer pgproto3.FrontendMessage) error {
	c.send(question)
	if err := c.flush(); err != nil {
		return err
	}
	kind, size, err := readHeader(c.socket)
	if err != nil {
		return err
	}
	if kind != 'p' || size > maxStartupSize {
		return Errorf(codeProtocol, "the server expected a password message of at most %d bytes", maxStartupSize)
	}
	return readBody(c.socket, size, answer)
}

// channelBinding is empty without TLS, and for a certificate whose signature names no hash.
func (c *conn) channelBinding() scram.ChannelBinding {
	certificate := c.server.config.Certificate
	if certificate == nil || certificate.Leaf == nil {
		return scram.ChannelBinding{}
	}
	binding, _ := scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{certificate.Leaf}})
	return binding
}
