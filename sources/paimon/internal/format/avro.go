package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// versioned begins every record of a manifest, a manifest list or an index manifest.
type versioned struct {
	Version int `avro:"_VERSION"`
}

func (v *versioned) version() int { return v.Version }

type record[T any] interface {
	*T
	version() int
}

// records decodes an Avro file. Fields are picked by name, since each release of Paimon adds its own.
func records[T any, P record[T]](data []byte, version int) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		if bytes.HasPrefix(data, []byte("ORC")) {
			yield(nil, errors.New("ORC manifests (manifest.format=orc) are not supported: only Avro ones are read"))
			return
		}
		var reader *ocf.Reader
		err := guard(func() (err error) {
			reader, err = ocf.NewReader(bytes.NewReader(data), ocf.WithDecodeOpts(avro.SkipUnknown()))
			return err
		})
		if err != nil {
			yield(nil, storage.Damaged("%v", err))
			return
		}
		defer func() { _ = reader.Close() }()
		for {
			value := new(T)
			switch err := guard(func() error { return reader.Decode(value) }); {
			case err == io.EOF:
			case err != nil:
				yield(nil, storage.Damaged("%v", err))
			case P(value).version() != version:
				yield(nil, fmt.Errorf("version %d is not supported: only version %d is read", P(value).version(), version))
			case yield(value, nil):
				continue
			}
			return
		}
	}
}

// guard turns a library's panic over bad bytes into an error.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return work()
}
