package pgwire

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A portal is a statement with its values, and then its result as far as it was sent.
type portal struct {
	statement *statement
	args      []any
	formats   []int16
	size      int
	// promised are the columns that the client was told of before the statement ran.
	promised []Column
	// noData is set if a statement without rows has to say so.
	noData bool

	ctx     context.Context
	cancel  context.CancelCauseFunc
	result  *Result
	rows    *rowWriter
	running bool
	closed  bool
}

// runPortal sends up to limit rows, or all for 0. With describe, their columns go first.
func (c *conn) runPortal(p *portal, limit int64, describe bool) error {
	if p.ctx == nil {
		p.ctx, p.cancel = context.WithCancelCause(c.ctx)
	}
	defer c.cancelable(p.cancel)()
	p.running = true
	defer func() { p.running = false }()

	if p.result == nil {
		if err := c.start(p); err != nil {
			return causeOf(p.ctx, err)
		}
	}
	if describe && (p.result.Columns != nil || p.noData) {
		if err := c.sendColumns(p.result.Columns, p.formats); err != nil {
			return err
		}
	}
	sent, err := c.sendRows(p, limit)
	switch {
	case err != nil:
		return causeOf(p.ctx, err)
	case limit > 0 && sent == limit:
		c.send(&pgproto3.PortalSuspended{})
		return nil
	}
	p.close()
	c.send(&pgproto3.CommandComplete{CommandTag: commandTag(p.result.Tag, sent)})
	return nil
}

func (c *conn) start(p *portal) error {
	result, err := c.session.Execute(p.ctx, p.statement.sql, p.args)
	if err != nil {
		return err
	}
	p.result = result
	columns := result.Columns
	if columns == nil {
		return nil
	}
	if p.promised != nil {
		if !slices.EqualFunc(p.promised, columns, canSendAs) {
			// Drivers know these words, and prepare the statement again.
			return &Error{Code: codeUnsupported, Message: "cached plan must not change result type",
				Hint: "The columns' types are not those that were described. Prepare the statement again, or cast the parameters that decide them."}
		}
		columns = p.promised
	}
	p.rows = &rowWriter{columns: columns, formats: p.formats, zone: c.client.zone}
	return checkFormats(p.formats, len(columns), "result")
}

func (c *conn) sendRows(p *portal, limit int64) (sent int64, err error) {
	if p.rows == nil || p.result.Next == nil || p.closed {
		return 0, nil
	}
	for limit == 0 || sent < limit {
		if p.rows.left() == 0 {
			// The rows so far should not wait for a slow source.
			if sent > 0 {
				if err := c.flush(); err != nil {
					return sent, err
				}
			}
			batch, err := p.result.Next()
			if err == io.EOF {
				return sent, nil
			} else if err != nil {
				return sent, err
			}
			p.rows.reset(batch)
			continue
		}
		if c.out, err = p.rows.appendRow(c.out); err != nil {
			return sent, err
		}
		if sent++; len(c.out) >= flushSize {
			if err := c.flush(); err != nil {
				return sent, err
			}
			if err := context.Cause(p.ctx); err != nil {
				return sent, err
			}
		}
	}
	return sent, nil
}

func commandTag(tag string, rows int64) []byte {
	switch tag {
	case "":
		return strconv.AppendInt([]byte("SELECT "), rows, 10)
	case "FETCH":
		return strconv.AppendInt([]byte("FETCH "), rows, 10)
	}
	return []byte(tag)
}

func (p *portal) close() {
	if p.closed {
		return
	}
	p.closed, p.rows = true, nil
	if p.result != nil && p.result.Close != nil {
		p.result.Close()
	}
	if p.cancel != nil {
		p.cancel(nil)
	}
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		p.close()
		c.statementBytes -= p.size
		delete(c.portals, name)
	}
}

func (c *conn) closePortals(evenRunning bool) {
	for name, p := range c.portals {
		if evenRunning || !p.running {
			c.closePortal(name)
		}
	}
}
