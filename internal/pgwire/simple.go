package pgwire

import (
	"context"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
)

// simple runs a simple query's statements, up to the first that fails.
func (c *conn) simple(in incoming) error {
	query, ok := in.message.(*pgproto3.Query)
	switch {
	case in.err != nil:
		return in.err
	case !ok:
		return Errorf(codeUnsupported, "function call messages are not supported: use SELECT")
	}
	c.dropStatement("")
	c.closePortal("")
	statements, err := c.split(query.String)
	if err == nil && len(statements) == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	for _, sql := range statements {
		if err != nil {
			break
		}
		p := &portal{statement: &statement{sql: sql}}
		err = c.runPortal(p, 0, true)
		p.close()
	}
	return err
}

func (c *conn) split(script string) (statements []string, err error) {
	if !utf8.ValidString(script) {
		return nil, Errorf(codeBadEncoding, "the statement is not valid UTF-8")
	}
	err = c.ask(func(ctx context.Context) (err error) {
		statements, err = c.session.Split(ctx, script)
		return err
	})
	return statements, err
}

// ask makes a call to the session that a cancel request can end.
func (c *conn) ask(call func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	defer c.cancelable(cancel)()
	return causeOf(ctx, call(ctx))
}

// causeOf prefers the reason for which work was stopped to the error that stopping it gave.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
