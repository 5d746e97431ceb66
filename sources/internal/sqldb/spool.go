package sqldb

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

// A spool keeps batches in a temporary file. The zero value is empty.
type spool struct {
	file   *os.File
	writer *ipc.Writer
}

func (s *spool) isEmpty() bool { return s.file == nil }

func (s *spool) add(batch arrow.RecordBatch) error {
	if s.isEmpty() {
		file, err := os.CreateTemp("", "scant-spool-")
		if err != nil {
			return explainSpool(err)
		}
		s.file, s.writer = file, ipc.NewWriter(file, ipc.WithSchema(batch.Schema()))
		// Without a name, the file cannot outlive the process.
		if err := os.Remove(file.Name()); err != nil {
			return explainSpool(err)
		}
	}
	return explainSpool(s.writer.Write(batch))
}

// batches may be ranged over once, after the last add. The caller releases each batch.
func (s *spool) batches() iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		if s.isEmpty() {
			return
		}
		closeErr := s.writer.Close()
		_, seekErr := s.file.Seek(0, io.SeekStart)
		reader, err := ipc.NewReader(bufio.NewReader(s.file))
		if err := errors.Join(closeErr, seekErr, err); err != nil {
			yield(nil, explainSpool(err))
			return
		}
		defer reader.Release()
		for reader.Next() {
			reader.RecordBatch().Retain()
			if !yield(reader.RecordBatch(), nil) {
				return
			}
		}
		if err := reader.Err(); err != nil {
			yield(nil, explainSpool(err))
		}
	}
}

func (s *spool) close() {
	if !s.isEmpty() {
		_ = s.file.Close() // Nothing in it is needed now.
	}
}

func explainSpool(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot set rows aside to free a connection: %w; make room in TMPDIR, or allow more connections", err)
}
