package mysql

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scant-sql/scant/sources/internal/stall"
)

const stallSetting stall.Setting = "mysql.stall_timeout"

// clientStates are those in which a server waits for its client, in MySQL's words and MariaDB's.
var clientStates = []string{"Sending to client", "Receiving from client", "Writing to net", "Reading from net"}

var errOtherServer = errors.New("the address leads to more than one server")

// watch cuts the connection if it stalls before the returned function is called.
func (c *connection) watch() (stop func()) {
	stalled := c.socket.Watch(c.stallTimeout, c.probe)
	return func() {
		if err := stalled(); err != nil {
			c.stalled = err
		}
	}
}

func (c *connection) probe(ctx context.Context) stall.Finding {
	asker, err := c.connectBeside(ctx, c.config.Timeout)
	if errors.Is(err, context.DeadlineExceeded) {
		return stall.Unreachable
	} else if err != nil {
		return stall.Working // It may be full, or the password may have expired.
	}
	defer asker.close()
	// A proxy may run the statement on another of its connections than the one with this id.
	if c.socket.greetedAs != c.id || asker.server.instance != c.server.instance {
		return stall.Working
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	rows, err := asker.texts(ctx, "SELECT command, state FROM information_schema.processlist WHERE id = "+c.id)
	waits := len(rows) == 1 && (rows[0][0] == "Sleep" || slices.Contains(clientStates, rows[0][1]))
	if waits || err == nil && len(rows) == 0 && asker.misses(ctx, c.id) {
		return stall.NotWorking
	}
	return stall.Working
}

// misses reports whether the server has no connection of an id. The process list does not
// tell, as it hides one that is inside a function which runs as another user.
func (c *connection) misses(ctx context.Context, id string) bool {
	explain := "EXPLAIN FOR CONNECTION "
	if c.server.mariaDB {
		explain = "SHOW EXPLAIN FOR "
	}
	_, err := c.texts(ctx, explain+id)
	return errorNumber(err) == noSuchThread
}

// evict ends the server's side of a connection that is lost. The server may not have been
// told, and would go on with the statement, or keep its locks.
func (c *connection) evict() {
	c.dialer.CleanUp(func(ctx context.Context) {
		deadline, _ := ctx.Deadline()
		asker, err := c.connectBeside(ctx, time.Until(deadline))
		if err != nil {
			return // There is no other way to it.
		}
		defer asker.close()
		// It is not ours to kill while it is inside a function that runs as another user.
		for errorNumber(asker.kill(ctx, c)) == killDenied {
			time.Sleep(retryInterval)
		}
	})
}

// kill returns nil if the victim is now gone from its server.
func (c *connection) kill(ctx context.Context, victim *connection) error {
	if c.server.instance != victim.server.instance { // Elsewhere the id is someone else's.
		return errOtherServer
	}
	err := c.exec(ctx, "KILL "+victim.id)
	if c.abandoned = false; errorNumber(err) == noSuchThread {
		return nil
	}
	return err
}

// connectBeside connects to the same address, whichever others the host's name has.
func (c *connection) connectBeside(ctx context.Context, timeout time.Duration) (*connection, error) {
	config := c.config.Clone()
	config.Timeout = timeout
	if config.Net == "tcp" {
		config.Addr = c.socket.RemoteAddr().String()
	}
	return connect(ctx, c.dialer, config)
}
