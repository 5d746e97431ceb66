package stall

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/scant-sql/scant/connector"
)

const (
	defaultTimeout = "10s"
	// minTimeout keeps a slip of the finger from flooding the server with probes.
	minTimeout = 100 * time.Millisecond
)

// A Setting is the name under which a source offers the timeout.
type Setting string

// Declare is for [connector.Configurable].
func (s Setting) Declare() connector.Setting {
	return connector.Setting{Name: string(s), Default: defaultTimeout, Check: func(value string) error {
		_, err := parseTimeout(value)
		return err
	}}
}

// Of returns a query's timeout.
func (s Setting) Of(query connector.Query) (time.Duration, error) {
	timeout, err := parseTimeout(cmp.Or(query.Settings[string(s)], defaultTimeout))
	if err != nil {
		return 0, fmt.Errorf("setting %s: %w", s, err)
	}
	return timeout, nil
}

// Explain words what a watch has returned.
func (s Setting) Explain(product string, stalled error) error {
	return fmt.Errorf("the connection to %s stalled: %w; check the server and the network and run the query again, or raise %s", product, stalled, s)
}

func parseTimeout(value string) (time.Duration, error) {
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout != 0 && timeout < minTimeout {
		return 0, errors.New("it takes a time from '100ms', such as '30s' or '5m', or 0 for none")
	}
	return timeout, nil
}
