package pgwire

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A Client is a connection as its Session sees it. Only the function that Hold
// returns may be called outside the Session's methods.
type Client struct {
	User, Database string
	// Startup holds the startup message's other parameters.
	Startup   map[string]string
	ProcessID uint32

	conn   *conn
	status byte
	zone   *time.Location
	// told holds the parameters as the client knows them.
	parameters, told map[string]string
	changed          bool
	holds            atomic.Int32
}

func newClient(c *conn) *Client {
	return &Client{conn: c, status: 'I', zone: time.UTC, parameters: map[string]string{}, told: map[string]string{}}
}

// Report sets a parameter that the client is told of. TimeZone is also the zone in which instants are written.
func (c *Client) Report(name, value string) {
	c.parameters[name], c.changed = value, true
	if name == "TimeZone" {
		var err error
		if c.zone, err = time.LoadLocation(value); err != nil {
			c.zone = time.UTC // The offset is written, so the instant is still right.
		}
	}
}

// Parameter returns what was last reported under a name.
func (c *Client) Parameter(name string) string { return c.parameters[name] }

func (c *Client) sendReports() {
	if !c.changed {
		return
	}
	c.changed = false
	for _, name := range slices.Sorted(maps.Keys(c.parameters)) {
		if told, ok := c.told[name]; !ok || told != c.parameters[name] {
			c.told[name] = c.parameters[name]
			c.conn.send(&pgproto3.ParameterStatus{Name: name, Value: cString(c.parameters[name])})
		}
	}
}

// Status is I outside a transaction, T in one, and E in one that has met an error.
func (c *Client) Status() byte { return c.status }

// SetStatus changes the status. The end of a transaction closes its portals.
func (c *Client) SetStatus(status byte) {
	if status == 'I' && c.status != 'I' {
		c.ClosePortals()
	}
	c.status = status
}

// Notice sends a message that is not an error, with a severity such as WARNING.
func (c *Client) Notice(severity, code, message string) {
	c.conn.send(&pgproto3.NoticeResponse{Severity: severity, SeverityUnlocalized: severity, Code: code, Message: cString(message)})
}

// Deallocate drops a prepared statement, and reports whether there was one.
func (c *Client) Deallocate(name string) bool { return c.conn.dropStatement(name) }

// DeallocateAll drops every named statement.
func (c *Client) DeallocateAll() {
	for name := range c.conn.statements {
		if name != "" {
			c.conn.dropStatement(name)
		}
	}
}

// ClosePortal closes a portal other than the one that is running, and reports whether there was one.
func (c *Client) ClosePortal(name string) bool {
	portal := c.conn.portals[name]
	if portal == nil || portal.running {
		return false
	}
	c.conn.closePortal(name)
	return true
}

// ClosePortals closes every portal but the one that is running.
func (c *Client) ClosePortals() { c.conn.closePortals(false) }

// Hold keeps a draining server from closing the connection between statements,
// until release is called. It is for a result that is still being fetched.
func (c *Client) Hold() (release func()) {
	c.holds.Add(1)
	return sync.OnceFunc(func() { c.holds.Add(-1) })
}
