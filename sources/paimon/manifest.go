package paimon

import (
	"context"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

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

func damagedManifest(manifest *format.Manifest, cause error) error {
	return manifest.Path.Blame("manifest", storage.Damaged("%w", cause))
}
