package format

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const (
	entryAdd    = 0
	entryDelete = 1
)

// manifestRef is a record of a manifest list.
type manifestRef struct {
	name                 string
	size, added, deleted int64
}

func parseManifestRef(record avroRecord) manifestRef {
	return manifestRef{
		name:    required[string](record, "_FILE_NAME"),
		size:    required[int64](record, "_FILE_SIZE"),
		added:   required[int64](record, "_NUM_ADDED_FILES"),
		deleted: required[int64](record, "_NUM_DELETED_FILES"),
	}
}

// Entry is a record of a manifest: a data file that was added or deleted.
type Entry struct {
	// Partition is a binary row of the partition keys.
	Partition []byte
	Bucket    int
	File      DataFile
	// Manifest is the file that holds this record.
	Manifest storage.Path

	kind     int32
	identity identity
}

// UnknownRows stands for a count that was not recorded.
const UnknownRows = -1

// DataFile is what a manifest says of a data file.
type DataFile struct {
	Name string
	// ExternalPath is a URI, or empty if the file is in its bucket's folder.
	ExternalPath string
	SchemaID     int64
	Size         int64
	Level        int
	// Rows includes retractions, and rows that a deletion vector hides. It may be UnknownRows.
	Rows int64
	// MayRetract is false if the file is known to hold no deletes or old halves of updates.
	MayRetract bool
	// MinKey and MaxKey are binary rows of the first and last key.
	MinKey, MaxKey           []byte
	MinSequence, MaxSequence int64
}

// identity is what a delete must match. The name alone is not enough: compaction
// promotes a file by deleting it at one level and adding it at another.
type identity struct {
	partition, name, extraFiles, embeddedIndex, externalPath string
	bucket, level                                            int
}

func parseEntry(record avroRecord) *Entry {
	file := avroRecord{required[map[string]any](record, "_FILE"), record.err}
	entry := &Entry{
		kind:      required[int32](record, "_KIND"),
		Partition: required[[]byte](record, "_PARTITION"),
		Bucket:    int(required[int32](record, "_BUCKET")),
		File: DataFile{
			Name:         required[string](file, "_FILE_NAME"),
			ExternalPath: optional[string](file, "_EXTERNAL_PATH"),
			SchemaID:     required[int64](file, "_SCHEMA_ID"),
			Size:         required[int64](file, "_FILE_SIZE"),
			Level:        int(required[int32](file, "_LEVEL")),
			Rows:         required[int64](file, "_ROW_COUNT"),
			MayRetract:   file.fields["_DELETE_ROW_COUNT"] != int64(0),
			MinKey:       required[[]byte](file, "_MIN_KEY"),
			MaxKey:       required[[]byte](file, "_MAX_KEY"),
			MinSequence:  required[int64](file, "_MIN_SEQUENCE_NUMBER"),
			MaxSequence:  required[int64](file, "_MAX_SEQUENCE_NUMBER"),
		},
	}
	entry.identity = identity{
		partition: string(entry.Partition), bucket: entry.Bucket,
		name: entry.File.Name, externalPath: entry.File.ExternalPath,
		level:         int(required[int32](file, "_LEVEL")),
		extraFiles:    fmt.Sprintf("%q", optional[[]any](file, "_EXTRA_FILES")),
		embeddedIndex: string(optional[[]byte](file, "_EMBEDDED_FILE_INDEX")),
	}
	return entry
}

// LiveFiles returns the data files of a snapshot, in the order of their commits.
func LiveFiles(ctx context.Context, root storage.Path, snapshot *Snapshot) ([]*Entry, error) {
	folder := root.Join("manifest")
	base, err := readManifestList(ctx, folder.Join(snapshot.BaseManifestList), snapshot.BaseManifestListSize)
	if err != nil {
		return nil, err
	}
	delta, err := readManifestList(ctx, folder.Join(snapshot.DeltaManifestList), snapshot.DeltaManifestListSize)
	if err != nil {
		return nil, err
	}
	refs := slices.Concat(base, delta)

	manifests := make([][]*Entry, len(refs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, ref := range refs {
		group.Go(func() (err error) {
			if err = ctx.Err(); err != nil {
				return err
			}
			path := folder.Join(ref.name)
			if manifests[i], err = readManifest(ctx, path, ref); err != nil {
				return path.Blame("manifest", err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	entries := slices.Concat(manifests...)
	deleted := make(map[identity]bool)
	for _, entry := range entries {
		if entry.kind == entryDelete {
			deleted[entry.identity] = true
		}
	}
	return slices.DeleteFunc(entries, func(entry *Entry) bool { return deleted[entry.identity] }), nil
}

func readManifestList(ctx context.Context, path storage.Path, size *int64) ([]manifestRef, error) {
	refs, err := readAvro(ctx, path, size, parseManifestRef)
	if err != nil {
		return nil, path.Blame("manifest list", err)
	}
	return refs, nil
}

func readManifest(ctx context.Context, path storage.Path, ref manifestRef) ([]*Entry, error) {
	entries, err := readAvro(ctx, path, &ref.size, parseEntry)
	if err != nil {
		return nil, err
	}
	var added, deleted int64
	for _, entry := range entries {
		entry.Manifest = path
		switch entry.kind {
		case entryAdd:
			added++
		case entryDelete:
			deleted++
		default:
			return nil, storage.Damaged("an entry has kind %d", entry.kind)
		}
	}
	if added != ref.added || deleted != ref.deleted {
		return nil, storage.Damaged("it adds %d files and deletes %d, but its list says %d and %d",
			added, deleted, ref.added, ref.deleted)
	}
	return entries, nil
}
