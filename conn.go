package scant

import (
	"context"
	"errors"
	"fmt"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/localfile"
	"github.com/scant-sql/scant/internal/pushdown"
	"github.com/scant-sql/scant/internal/sqltext"
)

// A Conn runs statements one at a time. Only its Close may be called while another goroutine uses it.
type Conn struct {
	engine    *Engine
	gate      *gate
	closeOnce func() error
	// isOneShot is set if the connection ends with its one statement.
	isOneShot bool
	duck      *duck.Conn
	pushdown  bool
	disabled  pushdown.Disabled
	// settings holds the sources' settings that differ from their defaults.
	settings map[string]string
	// prepared holds the statements of SQL's PREPARE, by name in lower case.
	prepared map[string]sqltext.Prepared
	// inTransaction is set between the user's own BEGIN and its end.
	inTransaction bool
	// viewsSeen is the version of the sources' views that a transaction is sure to see.
	viewsSeen int64
	// open is the result that is still being read.
	open  *Rows
	files *localfile.Conn
}

// Statement is one statement of a script.
type Statement struct {
	SQL string
	// IsQuery is set for a SELECT, in any of its forms.
	IsQuery bool
}

// Split cuts a script into the statements that Query and Explain take.
func (c *Conn) Split(ctx context.Context, script string) ([]Statement, error) {
	ctx, leave, err := c.gate.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	parts, err := c.split(ctx, script)
	statements := make([]Statement, len(parts))
	for i, part := range parts {
		statements[i] = Statement{SQL: part.Text(), IsQuery: part.IsQuery()}
	}
	return statements, err
}

// Query runs one statement. Its rows must be read to the end, or closed, before
// the connection's next. Ending ctx stops the query and its sources.
//
// args are the values of $1, ? or $name, in order or as [database/sql.Named]. Each is
// pushed down as a constant would be. A string takes the type of what it is compared
// with, as a quoted text does; [Typed] and [Decimal] give a value a type.
func (c *Conn) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	rows, err := c.gate.query(ctx, func(ctx context.Context) (*Rows, error) { return c.query(ctx, sql, args) })
	return rows, suggestSetting(err)
}

func (c *Conn) query(ctx context.Context, sql string, args []any) (*Rows, error) {
	statement, err := c.bind(ctx, sql, args)
	if err != nil {
		return nil, err
	}
	if c.isOneShot && statement.ChangesConnection() {
		return nil, errNeedsConn
	}
	if statement.StartsWith("prepare", "deallocate") {
		return &Rows{}, c.keepPrepared(ctx, statement)
	}
	if name, value, ok := statement.Setting(); ok && isOwnSetting(name) {
		return &Rows{}, c.setOwn(name, value)
	}
	if statement.StartsWith("explain") {
		explained, err := c.explain(ctx, statement, ExplainOptions{})
		if err != nil {
			return nil, err
		}
		return explained.rows(), nil
	}

	q, w, err := c.prepareAny(ctx, statement, false)
	if err != nil {
		return nil, err
	}
	if w != nil {
		err := errors.Join(w.store(q), w.close())
		return &Rows{changed: w.sent}, err
	}
	return q.run()
}

// Close ends the connection's query, if it has one, and closes it.
func (c *Conn) Close() error { return c.closeOnce() }

func (c *Conn) close() error {
	c.gate.close()
	var err error
	if c.open != nil {
		err = c.open.Close()
	}
	c.duck.Close()
	err = errors.Join(err, c.files.Close())
	c.engine.mu.Lock()
	defer c.engine.mu.Unlock()
	delete(c.engine.conns, c)
	return err
}

func (c *Conn) split(ctx context.Context, script string) ([]sqltext.Statement, error) {
	if err := c.checkIdle(); err != nil {
		return nil, err
	}
	return c.duck.Split(ctx, script)
}

func (c *Conn) parse(ctx context.Context, sql string) (sqltext.Statement, error) {
	statements, err := c.split(ctx, sql)
	if err != nil {
		return sqltext.Statement{}, err
	}
	if len(statements) != 1 {
		return sqltext.Statement{}, fmt.Errorf("expected one statement, found %d: Split cuts up a script", len(statements))
	}
	return statements[0], nil
}

func (c *Conn) checkIdle() error {
	if c.open != nil {
		return errors.New("the connection's last rows are still open: close them, or use another connection")
	}
	return nil
}

// remember notes what a statement that has succeeded changes for later ones.
func (c *Conn) remember(ctx context.Context, statement sqltext.Statement) error {
	switch {
	case statement.BeginsTransaction():
		c.inTransaction = true
	case statement.EndsTransaction():
		c.inTransaction = false
	case statement.StartsWith("load"):
		aggregates, err := c.duck.Aggregates(ctx)
		if err != nil {
			return err
		}
		c.engine.mu.Lock()
		defer c.engine.mu.Unlock()
		c.engine.aggregates = aggregates
	}
	return nil
}
