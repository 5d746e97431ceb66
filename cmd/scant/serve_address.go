package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/scant-sql/scant/internal/config"
)

// addresses resolves each name once, so that what is checked is what is bound. monitor is nil if there is none.
func (f *serveFlags) addresses(settings config.Serve, hasTLS bool) (listen, monitor *net.TCPAddr, err error) {
	given := cmp.Or(f.listen, settings.Listen, defaultListen)
	if listen, err = net.ResolveTCPAddr("tcp", given); err != nil {
		return nil, nil, fmt.Errorf("--listen takes HOST:PORT, such as %s: %w", defaultListen, err)
	}
	if !listen.IP.IsLoopback() && !hasTLS {
		return nil, nil, fmt.Errorf("%s is not a loopback address, so it needs TLS: give --tls-certificate and --tls-key", given)
	}
	if given = cmp.Or(f.metrics, settings.Metrics); given == "" {
		return listen, nil, nil
	}
	if monitor, err = net.ResolveTCPAddr("tcp", given); err != nil || !monitor.IP.IsLoopback() {
		return nil, nil, fmt.Errorf("--metrics takes a loopback HOST:PORT, such as 127.0.0.1:9433, since it asks for no password; %s is not one", given)
	}
	return listen, monitor, nil
}

func (f *serveFlags) loadCertificate(file *config.File) (*tls.Certificate, error) {
	chain, key := cmp.Or(f.certificate, file.Resolve(file.Serve.TLSCertificate)), cmp.Or(f.key, file.Resolve(file.Serve.TLSKey))
	if chain == "" && key == "" {
		return nil, nil
	} else if chain == "" || key == "" {
		return nil, errors.New("TLS needs both --tls-certificate and --tls-key")
	}
	certificate, err := tls.LoadX509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("cannot use the TLS certificate and key: %w", err)
	}
	return &certificate, nil
}
