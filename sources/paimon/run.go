package paimon

import (
	"context"
	"io"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// run reads files one after another, and opens each when its rows are needed.
type run struct {
	ctx    context.Context
	layout *layout
	files  []*dataFile
	pace   pace
	meter  *connector.Meter

	// open reads files[0].
	open *datafile.Reader
	// While ahead is not nil, a goroutine owns the fields above and will send one result.
	ahead chan result
}

type result struct {
	records *merge.Records
	err     error
}

// startRun begins on the first batch, which is always needed, so that a section's runs open together.
func startRun(ctx context.Context, layout *layout, files []*dataFile, pace pace, meter *connector.Meter) *run {
	r := &run{ctx: ctx, layout: layout, files: files, pace: pace, meter: meter}
	r.readAhead()
	return r
}

func (r *run) Next() (*merge.Records, error) {
	if r.ahead == nil {
		return r.read()
	}
	next := <-r.ahead
	r.ahead = nil
	if next.err == nil && r.pace.readsAhead {
		r.readAhead()
	}
	return next.records, next.err
}

func (r *run) readAhead() {
	ahead := make(chan result, 1)
	r.ahead = ahead
	go func() {
		records, err := r.read()
		ahead <- result{records, err}
	}()
}

func (r *run) read() (_ *merge.Records, err error) {
	rows := r.pace.next()
	for ; len(r.files) > 0; r.files = r.files[1:] {
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		if r.open == nil {
			if r.open, err = r.layout.open(r.ctx, r.files[0], r.meter); err != nil {
				return nil, err
			}
		}
		batch, err := r.open.Read(rows)
		if err == nil {
			return r.layout.records(r.files[0], batch)
		} else if err != io.EOF {
			return nil, err
		}
		if err := r.closeFile(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// close waits for the batch that is being read ahead.
func (r *run) close() error {
	if r.ahead != nil {
		<-r.ahead
	}
	return r.closeFile()
}

func (r *run) closeFile() error {
	file := r.open
	if r.open = nil; file == nil {
		return nil
	}
	return file.Close()
}
