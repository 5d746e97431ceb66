package scant

import (
	"context"
	"errors"
)

// Query is [Conn.Query] on a connection of its own, which ends with the rows, so any
// number of goroutines may call it. It refuses a statement whose effect would end with
// that connection, such as SET, BEGIN or CREATE TEMP TABLE: use [Engine.Connect] for those.
func (e *Engine) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	conn, err := e.Connect()
	if err != nil {
		return nil, err
	}
	conn.isOneShot = true
	rows, err := conn.Query(ctx, sql, args...)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	if rows.next == nil {
		return rows, conn.Close()
	}
	finish := rows.finish
	rows.finish = func(failed bool) error { return errors.Join(finish(failed), conn.Close()) }
	return rows, nil
}

// Explain is [Conn.Explain] on a connection of its own.
func (e *Engine) Explain(ctx context.Context, sql string, options ExplainOptions, args ...any) (*Plan, error) {
	return onConn(e, func(conn *Conn) (*Plan, error) { return conn.Explain(ctx, sql, options, args...) })
}

// Verify is [Conn.Verify] on a connection of its own.
func (e *Engine) Verify(ctx context.Context, sql string, args ...any) (*Verification, error) {
	return onConn(e, func(conn *Conn) (*Verification, error) { return conn.Verify(ctx, sql, args...) })
}

func onConn[T any](e *Engine, use func(*Conn) (*T, error)) (*T, error) {
	conn, err := e.Connect()
	if err != nil {
		return nil, err
	}
	result, err := use(conn)
	if closeErr := conn.Close(); err == nil && closeErr != nil {
		return nil, closeErr
	}
	return result, err
}

var errNeedsConn = errors.New("this statement's effect lasts only as long as its connection: run it on one from Connect")
