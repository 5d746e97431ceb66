package paimon

import (
	"context"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A partition holds the rows that agree on the partition columns.
type partition struct {
	// id is the same for equal partitions: the binary row, or a format table's folder.
	id     string
	folder string
	values []any
	// The same values are in this row of these columns.
	columns filter.Columns
	row     int
	// matches says that it passes the scan's partition filters.
	matches bool
}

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

// manifestFiles is what one manifest adds and deletes, less what a scan has pruned.
type manifestFiles struct {
	added   []*dataFile
	deleted []format.Identity
}

// chunkEntries is how many entries are held with their statistics at a time.
const chunkEntries = 1024

// manifestReader prunes one manifest, a chunk of entries at a time.
type manifestReader struct {
	*planner
	manifest   *format.Manifest
	partitions map[string]*partition
	files      manifestFiles
}

func (p *planner) readManifest(ctx context.Context, manifest *format.Manifest) (*manifestFiles, error) {
	r := &manifestReader{planner: p, manifest: manifest, partitions: make(map[string]*partition)}
	var chunk []*format.Entry
	for entry, err := range p.table.entries(ctx, manifest) {
		if err != nil {
			return nil, err
		}
		// Paimon hides the files of a postponed bucket until compaction assigns them one.
		if entry.Bucket < 0 || entry.File.Level == 0 && p.hidesLevel0 || !p.buckets.mayHold(entry) {
			continue
		}
		if chunk = append(chunk, entry); len(chunk) == chunkEntries {
			if err := r.add(ctx, chunk); err != nil {
				return nil, err
			}
			chunk = chunk[:0]
		}
	}
	err := r.add(ctx, chunk)
	return &manifestFiles{r.files.added, r.files.deleted}, err
}

func (r *manifestReader) add(ctx context.Context, entries []*format.Entry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.addPartitions(entries); err != nil {
		return err
	}
	var added []*format.Entry
	for _, entry := range entries {
		switch {
		case !r.partitions[string(entry.Partition)].matches:
		case entry.Deletes():
			// Its statistics may have been stripped, so they must not prune it.
			r.files.deleted = append(r.files.deleted, entry.Identity())
		default:
			added = append(added, entry)
		}
	}
	mayMatter, mayMatch, err := r.testStatistics(ctx, added)
	if err != nil {
		return err
	}
	for i, entry := range added {
		if mayMatter(i) {
			r.files.added = append(r.files.added, &dataFile{
				DataFile: new(entry.File.DataFile), partition: r.partitions[string(entry.Partition)], bucket: entry.Bucket,
				manifest: r.manifest, identity: entry.Identity(), misses: !mayMatch(i),
			})
		}
	}
	return nil
}

func (r *manifestReader) addPartitions(entries []*format.Entry) error {
	fields := r.table.schema.Select(r.table.partitionColumns)
	var fresh []*partition
	for _, entry := range entries {
		if r.partitions[string(entry.Partition)] != nil {
			continue
		}
		values, err := format.DecodeRow(entry.Partition, fields)
		if err != nil {
			return damagedManifest(r.manifest, err)
		}
		p := &partition{id: string(entry.Partition), values: values, folder: r.table.schema.PartitionFolder(values)}
		r.partitions[p.id], fresh = p, append(fresh, p)
	}
	if err := r.table.fillColumns(fresh); err != nil {
		return err
	}
	matches, err := r.matchPartitions(fresh)
	for i, p := range fresh {
		p.matches = err == nil && matches(i)
	}
	return err
}

// fillColumns puts the partitions' values in columns, so that filters test them as they test rows.
func (t *table) fillColumns(partitions []*partition) error {
	rows := make([][]any, len(partitions))
	for i, p := range partitions {
		rows[i] = p.values
	}
	arrays, err := format.Columns(t.schema.Select(t.partitionColumns), rows)
	if err != nil {
		return err
	}
	columns := byPosition(t.partitionColumns, arrays)
	for i, p := range partitions {
		p.columns, p.row = columns, i
	}
	return nil
}

// matchPartitions takes the partitions of one call of fillColumns.
func (s *scan) matchPartitions(partitions []*partition) (func(row int) bool, error) {
	if len(partitions) == 0 {
		return nil, nil
	}
	return filter.Match(s.partitionFilters, partitions[0].columns, len(partitions))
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

func damagedManifest(manifest *format.Manifest, cause error) error {
	return manifest.Path.Blame("manifest", storage.Damaged("%w", cause))
}
