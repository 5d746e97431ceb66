package paimon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// fileIndex is a snapshot's data files. What filters can prune by is held in
// columns, so that they test it as they test rows.
type fileIndex struct {
	buckets []*bucket
	// partitions has an array for each partition column, and a row for each bucket.
	partitions []arrow.Array

	files []*dataFile
	// These have a row for each file of a primary-key table.
	firstKeyColumns, lastKeyColumns []arrow.Array
	firstKeys, lastKeys             merge.Keys
}

// A bucket is a part of a partition. No key is in two of them.
type bucket struct {
	folder string
	files  []int
}

type dataFile struct {
	*format.DataFile
	path storage.Path
	// vector is nil if the file has no deletion vector.
	vector *format.Vector
}

// deletedRows loads the file's deletion vector, or returns nil if it has none.
func (f *dataFile) deletedRows(ctx context.Context, meter *connector.Meter) (*roaring64.Bitmap, error) {
	if f.vector == nil {
		return nil, nil
	}
	deleted, size, err := f.vector.Read(ctx, f.Rows)
	meter.Requests.Add(1)
	meter.Bytes.Add(int64(size))
	return deleted, err
}

func readIndex(ctx context.Context, t *table) (*fileIndex, error) {
	index := new(fileIndex)
	if t.snapshot == nil {
		return index, nil
	}
	entries, err := format.LiveFiles(ctx, t.root, t.snapshot)
	if err != nil {
		return nil, err
	}
	// Paimon hides the files of a postponed bucket until compaction assigns them one.
	entries = slices.DeleteFunc(entries, func(entry *format.Entry) bool { return entry.Bucket < 0 })
	if err := index.addBuckets(t, entries); err != nil {
		return nil, err
	}
	if t.hasKey() {
		fields := t.schema.Select(t.keyColumns)
		if index.firstKeyColumns, err = decodeKeys(fields, entries, func(f *format.DataFile) []byte { return f.MinKey }); err != nil {
			return nil, err
		}
		if index.lastKeyColumns, err = decodeKeys(fields, entries, func(f *format.DataFile) []byte { return f.MaxKey }); err != nil {
			return nil, err
		}
		index.firstKeys, index.lastKeys = merge.NewKeys(index.firstKeyColumns), merge.NewKeys(index.lastKeyColumns)
	}
	return index, nil
}

func (index *fileIndex) addBuckets(t *table, entries []*format.Entry) (err error) {
	type bucketID struct {
		partition string
		number    int
	}
	buckets := make(map[bucketID]*bucket)
	fields := t.schema.Select(t.partitionColumns)
	var partitions [][]any
	for i, entry := range entries {
		id := bucketID{string(entry.Partition), entry.Bucket}
		b := buckets[id]
		if b == nil {
			values, err := format.DecodeRow(entry.Partition, fields)
			if err != nil {
				return damagedEntry(entry, err)
			}
			b = &bucket{folder: t.schema.BucketFolder(values, entry.Bucket)}
			buckets[id], index.buckets, partitions = b, append(index.buckets, b), append(partitions, values)
		}
		file := &dataFile{DataFile: &entry.File, path: t.root.Join(b.folder, entry.File.Name)}
		if file.ExternalPath != "" {
			if file.path, err = t.root.Resolve(file.ExternalPath); err != nil {
				return fmt.Errorf("data file %s has an external path: %w", file.Name, err)
			}
		}
		index.files, b.files = append(index.files, file), append(b.files, i)
	}
	index.partitions, err = format.Columns(fields, partitions)
	return err
}

func decodeKeys(fields format.Fields, entries []*format.Entry, key func(*format.DataFile) []byte) ([]arrow.Array, error) {
	rows := make([][]any, len(entries))
	for i, entry := range entries {
		values, err := format.DecodeRow(key(&entry.File), fields)
		if slices.ContainsFunc(values, func(value any) bool { return value == nil }) {
			err = errNullKey
		}
		if err != nil {
			return nil, damagedEntry(entry, err)
		}
		rows[i] = values
	}
	return format.Columns(fields, rows)
}

var errNullKey = errors.New("a key is NULL")

func damagedEntry(entry *format.Entry, cause error) error {
	return entry.Manifest.Blame("manifest", storage.Damaged("%w", cause))
}
