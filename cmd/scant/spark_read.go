package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/job"
)

// read writes one task's rows as an Arrow stream, which has its end mark only if it is whole.
func (r *sparkRequest) read(ctx context.Context, setup *setup, out io.Writer) error {
	spec, err := job.Decode[job.Spec](r.Shared)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(r.Threads)
	if spec.IsBare() {
		debug.SetMemoryLimit(r.MemoryBytes)
		return r.readBare(ctx, setup, spec.Scan, out)
	}
	debug.SetMemoryLimit(r.MemoryBytes / 2)
	setup.flags.settings = append(setup.flags.settings, fmt.Sprint("threads=", r.Threads), fmt.Sprint("memory_limit=", r.MemoryBytes/2, "B"))
	return setup.withConn(ctx, func(conn *scant.Conn) error {
		rows, err := conn.RunTask(ctx, r.Shared, r.Task)
		if err != nil {
			return err
		}
		stream := newArrowStream(out, rows.Schema())
		for batch, err := range rows.Batches() {
			if err == nil {
				err = stream.write(batch)
			}
			if err != nil {
				return err
			}
		}
		return stream.close()
	})
}

// readBare opens no engine, which would take longer than all the rest of a task's start.
func (r *sparkRequest) readBare(ctx context.Context, setup *setup, scan *job.Scan, out io.Writer) (err error) {
	task, err := job.Decode[job.Task](r.Task)
	if err != nil {
		return err
	}
	var attached []catalog.Source
	defer func() {
		for _, source := range attached {
			err = errors.Join(err, source.Close())
		}
	}()
	err = setup.attachAll(func(name string, source connector.Source) error {
		attached = append(attached, catalog.Source{Name: name, Source: source})
		return nil
	})
	if err != nil {
		return err
	}
	settings := setup.sourceSettings()
	for _, setting := range setup.flags.settings {
		name, value, _ := strings.Cut(setting, "=")
		settings[strings.ToLower(name)] = value
	}
	sources := catalog.New(ctx, attached, settings, setup.logger)
	defer func() { err = errors.Join(err, sources.Close()) }()
	reader, err := scan.Open(ctx, sources, task)
	if err != nil {
		return err
	}
	defer reader.Close()

	stream := newArrowStream(out, reader.Schema)
	for {
		batch, err := reader.Next()
		if err == io.EOF {
			return stream.close()
		} else if err != nil {
			return err
		}
		err = stream.write(batch)
		if batch.Release(); err != nil {
			return err
		}
	}
}

// An arrowStream gathers a batch's small writes, and passes its large buffers straight on.
type arrowStream struct {
	out    *bufio.Writer
	writer *ipc.Writer
}

func newArrowStream(out io.Writer, schema *arrow.Schema) arrowStream {
	buffered := bufio.NewWriterSize(out, 16<<10)
	return arrowStream{buffered, ipc.NewWriter(buffered, ipc.WithSchema(schema))}
}

func (s arrowStream) write(batch arrow.RecordBatch) error {
	return errors.Join(s.writer.Write(batch), s.out.Flush())
}

func (s arrowStream) close() error { return errors.Join(s.writer.Close(), s.out.Flush()) }
