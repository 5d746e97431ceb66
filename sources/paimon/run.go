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
	// While ahead is not nil, its goroutine owns the fields above.
	ahead future[*merge.Records]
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
		runs[i], r.ahead = r, start(r.read)
	}
	return runs, nil
}

func (r *run) Next() (*merge.Records, error) {
	if r.ahead == nil {
		return r.read()
	}
	records, err := r.ahead.await()
	if r.ahead = nil; err == nil && r.pace.readsAhead() {
		r.ahead = start(r.read)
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

// closeRuns waits for the batches that are being read ahead.
func closeRuns(runs []*run) (err error) {
	for _, r := range runs {
		if r.ahead != nil {
			<-r.ahead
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
