package pgsession

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/pgsql"
	"github.com/scant-sql/scant/internal/pgwire"
)

var errBackward = pgwire.Errorf("55000", "a cursor can only go forward: run the query again to see earlier rows")

// A direction is what FETCH or MOVE says before the cursor's name.
type direction struct {
	count int64
	// jumps is set when only the last of those rows is wanted, and absolute when they count from the first.
	jumps, absolute bool
}

func readDirection(rest pgsql.List) (d direction, err error) {
	d.absolute = rest.Take("absolute")
	d.jumps = d.absolute || rest.Take("relative")
	if !d.jumps {
		_ = rest.Take("forward") || rest.Take("next")
	}
	rest.Take("+")
	switch first := rest.At(0); {
	case first.Is("-", "backward", "prior", "last"):
		return d, errBackward
	case len(rest) == 0 && !d.jumps:
		return direction{count: 1}, nil
	case len(rest) != 1:
	case first.Is("first") && !d.jumps:
		return direction{count: 1, jumps: true, absolute: true}, nil
	case first.Is("all") && !d.jumps:
		return direction{count: math.MaxInt64}, nil
	default:
		if d.count, err = strconv.ParseInt(first.Text, 10, 64); err == nil {
			return d, nil
		}
	}
	return d, syntaxError(rest)
}

func (s *session) readFetch(verb string, rest pgsql.List) (*command, error) {
	last := max(len(rest)-1, 0)
	name, err := onlyName(rest[last:])
	if err != nil {
		return nil, err
	}
	if rest.At(last-1).Is("from", "in") {
		last--
	}
	d, err := readDirection(rest[:last])
	if err != nil {
		return nil, err
	}
	return &command{
		describe: func(context.Context, []uint32) (pgwire.Description, error) {
			c, err := s.cursor(name)
			if err != nil || verb == "move" {
				return pgwire.Description{}, err
			}
			return pgwire.Description{Columns: c.columns}, nil
		},
		run: func(ctx context.Context, _ []any) (*pgwire.Result, error) {
			c, err := s.cursor(name)
			if err != nil {
				return nil, err
			}
			count, err := c.approach(ctx, d)
			if err != nil {
				return nil, err
			}
			if verb == "fetch" {
				return c.fetch(ctx, count), nil
			}
			moved, err := c.skip(ctx, count)
			if err != nil {
				return nil, err
			}
			return &pgwire.Result{Tag: fmt.Sprint("MOVE ", moved)}, nil
		},
	}, nil
}

// approach skips the rows before those that the direction names, and returns how many it names.
func (c *cursor) approach(ctx context.Context, d direction) (int64, error) {
	if d.absolute {
		d.count -= c.position
	}
	switch {
	case d.count < 0 || d.count == 0 && c.position > 0: // No rows means the current row again.
		return 0, errBackward
	case !d.jumps || d.count == 0:
		return d.count, nil
	}
	_, err := c.skip(ctx, d.count-1)
	return 1, err
}

func (c *cursor) skip(ctx context.Context, count int64) (skipped int64, err error) {
	for skipped < count {
		batch, err := c.take(ctx, count-skipped)
		if err == io.EOF {
			break
		} else if err != nil {
			return skipped, err
		}
		skipped += batch.NumRows()
		batch.Release()
	}
	return skipped, nil
}

func (c *cursor) fetch(ctx context.Context, count int64) *pgwire.Result {
	var batch arrow.RecordBatch
	release := func() {
		if batch != nil {
			batch.Release()
			batch = nil
		}
	}
	return &pgwire.Result{Columns: c.columns, Tag: "FETCH", Close: release, Next: func() (_ arrow.RecordBatch, err error) {
		if release(); count == 0 {
			return nil, io.EOF
		}
		if batch, err = c.take(ctx, count); err == nil {
			count -= batch.NumRows()
		}
		return batch, err
	}}
}
