package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/twmb/avro/ocf"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const manifestVersion = 2

// avroRecord picks fields by name, since each release of Paimon adds its own.
// The first field that is absent or of another type sets *err.
type avroRecord struct {
	fields map[string]any
	err    *error
}

func required[T any](record avroRecord, name string) T {
	value, ok := record.fields[name].(T)
	if !ok && *record.err == nil {
		*record.err = fmt.Errorf("a record has no %s of type %T", name, value)
	}
	return value
}

// optional returns the zero value for a field that is null or absent.
func optional[T any](record avroRecord, name string) (value T) {
	if record.fields[name] == nil {
		return value
	}
	return required[T](record, name)
}

// readAvro decodes every record of a manifest or manifest list. The size is nil
// where an old writer did not record it.
func readAvro[T any](ctx context.Context, path storage.Path, size *int64, parse func(avroRecord) T) (records []T, err error) {
	data, err := path.ReadAll(ctx)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("ORC")) {
		return nil, errors.New("ORC manifests (manifest.format=orc) are not supported: only Avro ones are read")
	}
	if size != nil {
		if err := storage.CheckSize(int64(len(data)), *size); err != nil {
			return nil, err
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			records, err = nil, storage.Damaged("%v", cause)
		}
	}()
	reader, err := ocf.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, storage.Damaged("%w", err)
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	for {
		var fields map[string]any
		err := reader.Decode(&fields)
		if err == io.EOF {
			return records, nil
		}
		if err == nil {
			record := avroRecord{fields, &err}
			if version := required[int32](record, "_VERSION"); err == nil && version != manifestVersion {
				return nil, fmt.Errorf("version %d is not supported: only version %d is read", version, manifestVersion)
			}
			records = append(records, parse(record))
		}
		if err != nil {
			return nil, storage.Damaged("%w", err)
		}
	}
}
