package scant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

const pushdownSetting = "pushdown"

// Set changes a setting, as SET does in SQL. Scant's own is pushdown; with it
// false, sources are offered nothing and the query runs as written. A name with a
// dot, such as python.timeout, belongs to an attached source. Any other is one of
// DuckDB's, such as TimeZone or memory_limit.
func (c *Conn) Set(ctx context.Context, name, value string) error {
	if err := c.checkIdle(); err != nil {
		return err
	}
	if lower := strings.ToLower(name); isOwnSetting(lower) {
		return c.setOwn(lower, value)
	}
	return c.duck.Exec(ctx, "SET "+sqltext.QuoteName(name)+" = "+sqltext.QuoteString(value))
}

func isOwnSetting(name string) bool { return name == pushdownSetting || strings.Contains(name, ".") }

// setOwn restores the default when value is empty.
func (c *Conn) setOwn(name, value string) error {
	if name == pushdownSetting {
		return c.setPushdown(value)
	}
	var known []string
	for _, source := range c.engine.attached() {
		for _, setting := range source.Settings() {
			known = append(known, setting.Name)
			if setting.Name != name || value == "" || setting.Check == nil {
				continue
			}
			if err := setting.Check(value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if !slices.Contains(known, name) {
		known = slices.Compact(slices.Sorted(slices.Values(append(known, pushdownSetting))))
		return fmt.Errorf("no attached source has the setting %s; beside DuckDB's, there are: %s", name, strings.Join(known, ", "))
	}
	c.settings[name] = value
	return nil
}

func (c *Conn) setPushdown(value string) error {
	switch strings.ToLower(value) {
	case "true", "on", "1", "":
		c.pushdown = true
	case "false", "off", "0":
		c.pushdown = false
	default:
		return fmt.Errorf("%s is true or false, not %q", pushdownSetting, value)
	}
	return nil
}
