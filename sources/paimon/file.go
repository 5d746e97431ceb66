package paimon

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A dataFile is a live file of a table, as one scan's planning found it.
type dataFile struct {
	*format.DataFile
	path storage.Path
	// vector is nil if the file has no deletion vector.
	vector *format.Vector

	partition *partition
	bucket    int
	manifest  *format.Manifest
	identity  format.Identity
	// misses says that none of its records passes the scan's filters. They may still overwrite some that do.
	misses bool
}

// commit names the manifest that added the file, if that is known. A file's own name need not be unique in time.
func (f *dataFile) commit() string {
	if f.manifest == nil {
		return ""
	}
	return f.manifest.Name
}

// deletedRows loads the file's deletion vector, or returns nil if it has none.
func (f *dataFile) deletedRows(ctx context.Context, meter *connector.Meter) (*roaring64.Bitmap, error) {
	if f.vector == nil {
		return nil, nil
	}
	deleted, size, err := f.vector.Read(ctx, f.Rows)
	if size > 0 {
		meter.Requests.Add(1)
		meter.Bytes.Add(int64(size))
	}
	return deleted, err
}

// locate finds a file that is going to be read, and its deletion vector.
func (t *table) locate(file *dataFile, folder string, vectors map[format.VectorKey]*format.Vector) (err error) {
	if t.isFormatTable {
		return nil
	}
	file.vector = vectors[format.VectorKey{Partition: file.partition.id, Bucket: file.bucket, File: file.Name}]
	file.misses = file.misses || file.vector != nil && file.vector.Rows == file.Rows
	if file.ExternalPath == "" {
		file.path = t.root.Join(folder, file.Name)
	} else if file.path, err = t.root.Resolve(file.ExternalPath); err != nil {
		return fmt.Errorf("data file %s has an external path: %w", file.Name, err)
	}
	return nil
}
