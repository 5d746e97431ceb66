package paimon

import (
	"context"
	"errors"
	"io"

	"github.com/scant-sql/scant/connector"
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
	open *fileReader
	// Until ahead is closed, its goroutine owns the fields above.
	ahead chan outcome[*merge.Records]
}

// startRuns begins on the first batch of each run, which is always needed, so that they open together.
func (p *pass) startRuns(ctx context.Context, section section) ([]*run, error) {
	layout, err := p.newLayout(section)
	if err != nil {
		return nil, err
	}
	runs := make([]*run, len(section))
	for i, files := range section {
		r := &run{ctx: ctx, layout: layout, files: files, pace: p.pace, meter: p.meter}
		r.pace.done /= len(section)
		r.readAhead()
		runs[i] = r
	}
	return runs, nil
}

// readAhead reads a batch, and stays one ahead if the pace allows. One goroutine
// reads them all, as a new one for each would have to grow its stack again.
func (r *run) readAhead() {
	r.ahead = make(chan outcome[*merge.Records])
	go func() {
		defer close(r.ahead)
		for {
			records, err := r.read()
			if r.ahead <- (outcome[*merge.Records]{records, err}); err != nil || !r.pace.readsAhead() {
				return
			}
		}
	}()
}

func (r *run) Next() (*merge.Records, error) {
	if next, isAhead := <-r.ahead; isAhead {
		return next.value, next.err
	}
	records, err := r.read()
	if err == nil && r.pace.readsAhead() {
		r.readAhead()
	}
	return records, err
}

func (r *run) read() (_ *merge.Records, err error) {
	for ; len(r.files) > 0; r.files = r.files[1:] {
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		if r.open == nil {
			if r.open, err = r.layout.open(r.ctx, r.files[0], r.meter, r.pace.readsAhead()); err != nil {
				return nil, err
			}
		}
		records, err := r.open.read(r.pace.rows(r.layout.batchRows()))
		if err == nil {
			r.pace.done += records.Rows
			return records, nil
		} else if err != io.EOF {
			return nil, err
		}
		if err := r.closeFile(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}

// closeRuns takes runs that have ended, or whose context has.
func closeRuns(runs []*run) (err error) {
	for _, r := range runs {
		for range r.ahead {
		}
		err = errors.Join(err, r.closeFile())
	}
	return err
}

func (r *run) closeFile() error {
	file := r.open
	if r.open = nil; file == nil {
		return nil
	}
	return file.batches.Close()
}
