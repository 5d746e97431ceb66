package mysql

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The values of ssl-mode.
const (
	sslDisabled       = "DISABLED"
	sslPreferred      = "PREFERRED"
	sslRequired       = "REQUIRED"
	sslVerifyCA       = "VERIFY_CA"
	sslVerifyIdentity = "VERIFY_IDENTITY"
)

func (o options) sslMode() (string, error) {
	switch mode := strings.ReplaceAll(strings.ToUpper(o["ssl-mode"]), "-", "_"); {
	case mode == sslDisabled, mode == sslPreferred, mode == sslRequired, mode == sslVerifyCA, mode == sslVerifyIdentity:
		return mode, nil
	case mode != "":
		return "", errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	case o.isOn("ssl-verify-server-cert"): // MariaDB's spelling, in an option file.
		return sslVerifyIdentity, nil
	case o["ssl-ca"] != "" || o["ssl-capath"] != "":
		return sslVerifyCA, nil
	}
	return sslPreferred, nil
}

func (o options) tlsConfig(mode, host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: mode != sslVerifyIdentity}
	if o["ssl-cert"] != "" || o["ssl-key"] != "" {
		// One file may hold both.
		certificate, err := tls.LoadX509KeyPair(cmp.Or(o["ssl-cert"], o["ssl-key"]), cmp.Or(o["ssl-key"], o["ssl-cert"]))
		if err != nil {
			return nil, fmt.Errorf("cannot use ssl-cert and ssl-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if mode != sslVerifyCA && mode != sslVerifyIdentity {
		return config, nil
	}
	var err error
	if config.RootCAs, err = o.authorities(); err != nil {
		return nil, err
	}
	if mode == sslVerifyCA {
		if config.RootCAs == nil { // Anyone can get some certificate from the system's authorities.
			return nil, errors.New("ssl-mode=VERIFY_CA needs ssl-ca or ssl-capath")
		}
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, config.RootCAs) }
	}
	return config, nil
}

// authorities returns nil for the system's own.
func (o options) authorities() (*x509.CertPool, error) {
	if o["ssl-ca"] == "" && o["ssl-capath"] == "" {
		return nil, nil
	}
	pool, found := x509.NewCertPool(), false
	if file := o["ssl-ca"]; file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read ssl-ca: %w", err)
		}
		found = pool.AppendCertsFromPEM(text)
	}
	if folder := o["ssl-capath"]; folder != "" {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("cannot read ssl-capath: %w", err)
		}
		for _, entry := range entries {
			text, _ := os.ReadFile(filepath.Join(folder, entry.Name())) // It may hold other things too.
			found = pool.AppendCertsFromPEM(text) || found
		}
	}
	if !found {
		return nil, errors.New("ssl-ca and ssl-capath hold no certificate in PEM form")
	}
	return pool, nil
}

// verifyChain checks who signed the server's certificate, but not whose it is.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}
