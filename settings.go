package scant

import (
	"context"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

const pushdownSetting = "pushdown"

// Set changes a setting, as SET does in SQL. Scant's own is pushdown; with it
// false, sources are offered nothing and the query runs as written. Any other name
// is one of DuckDB's, such as TimeZone or memory_limit.
func (c *Conn) Set(ctx context.Context, name, value string) error {
	if err := c.checkIdle(); err != nil {
		return err
	}
	if strings.EqualFold(name, pushdownSetting) {
		return c.setPushdown(value)
	}
	return c.duck.Exec(ctx, "SET "+sqltext.QuoteName(name)+" = "+sqltext.QuoteString(value))
}

func (c *Conn) setPushdown(value string) error {
	switch strings.ToLower(value) {
	case "true", "on", "1", "default", "":
		c.pushdown = true
	case "false", "off", "0":
		c.pushdown = false
	default:
		return fmt.Errorf("%s is true or false, not %q", pushdownSetting, value)
	}
	return nil
}
