package pgwire

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"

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

	first, err := c.offerMechanisms(mechanisms)
	if err != nil {
		return err
	}
	reply, err := conversation.Step(first)
	switch {
	case reply == scram.ErrServerDoesSupportChannelBinding:
		return Errorf(codeRefused, "the client did not see the server's offer of channel binding: something between them has changed it")
	case err != nil:
		return Errorf(codeProtocol, "the client's %s message is malformed", plainSCRAM)
	case conversation.AuthzID() != "":
		return Errorf(codeUnsupported, "a SCRAM authorization identity is not supported: log in as that user")
	}
	var proof pgproto3.SASLResponse
	if err := c.challenge(&pgproto3.AuthenticationSASLContinue{Data: []byte(reply)}, &proof); err != nil {
		return err
	}
	switch reply, err = conversation.Step(string(proof.Data)); {
	case reply == scram.ErrChannelBindingsDontMatch:
		return Errorf(codeRefused, "channel binding failed: the client saw another certificate than the server's, as it does behind a proxy that ends TLS")
	case err != nil || !conversation.Valid() || !exists:
		return Errorf(codeBadPassword, "password authentication failed for user %q", c.client.User)
	}
	c.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	c.send(&pgproto3.AuthenticationOk{})
	return nil
}

// offerMechanisms returns the client's first SCRAM message, which must suit the mechanism that it chose.
func (c *conn) offerMechanisms(mechanisms []string) (string, error) {
	var choice pgproto3.SASLInitialResponse
	if err := c.challenge(&pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms}, &choice); err != nil {
		return "", err
	}
	if !slices.Contains(mechanisms, choice.AuthMechanism) {
		return "", Errorf(codeProtocol, "the client must choose %s", strings.Join(mechanisms, " or "))
	}
	first := pgproto3.SASLResponse{Data: choice.Data}
	if len(first.Data) == 0 { // A client may wait to be asked.
		if err := c.challenge(&pgproto3.AuthenticationSASLContinue{}, &first); err != nil {
			return "", err
		}
	}
	message := string(first.Data)
	if binds := strings.HasPrefix(message, "p="); binds != (choice.AuthMechanism == boundSCRAM) {
		return "", Errorf(codeProtocol, "channel binding goes with %s, and only with that", boundSCRAM)
	}
	return message, nil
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
