package python

import (
	"context"
	"fmt"
)

// A table is a DataSource class together with the options that a query gave it.
type table struct {
	workers crew
	name    string
	options map[string]string
	secrets secrets
}

func (t table) call(ctx context.Context, req request) (reply, error) {
	r, err := t.workers.call(ctx, req)
	if err != nil {
		return reply{}, t.failure(err)
	}
	return r, nil
}

// failure names the table in err, and takes the options' values out of it.
func (t table) failure(err error) error {
	return fmt.Errorf("table %q: %w", t.name, t.secrets.hide(err))
}
