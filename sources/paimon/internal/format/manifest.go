package format

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const manifestVersion = 2

// The kinds of entry.
const (
	entryAdd    = 0
	entryDelete = 1
)

// Manifest is a record of a manifest list.
type Manifest struct {
	versioned
	Name    string `avro:"_FILE_NAME"`
	Size    int64  `avro:"_FILE_SIZE"`
	Added   int64  `avro:"_NUM_ADDED_FILES"`
	Deleted int64  `avro:"_NUM_DELETED_FILES"`
	// Partitions bounds the partition keys of both kinds of entry.
	Partitions Stats        `avro:"_PARTITION_STATS"`
	Path       storage.Path `avro:"-"`
}

// Entry is a record of a manifest: a data file that was added or deleted.
type Entry struct {
	versioned
	Kind int `avro:"_KIND"`
	// Partition is a binary row of the partition keys.
	Partition []byte `avro:"_PARTITION"`
	Bucket    int    `avro:"_BUCKET"`
	// TotalBuckets can differ among partitions, after a rescale.
	TotalBuckets int         `avro:"_TOTAL_BUCKETS"`
	File         FileDetails `avro:"_FILE"`
}

// UnknownRows stands for a count that was not recorded.
const UnknownRows = -1

// DataFile is what a reader must know of a data file.
type DataFile struct {
	Name string `avro:"_FILE_NAME"`
	// ExternalPath is a URI, or empty if the file is in its bucket's folder.
	ExternalPath string `avro:"_EXTERNAL_PATH"`
	SchemaID     int64  `avro:"_SCHEMA_ID"`
	Size         int64  `avro:"_FILE_SIZE"`
	Level        int    `avro:"_LEVEL"`
	// Rows includes retractions, and rows that a deletion vector hides. It may be UnknownRows.
	Rows int64 `avro:"_ROW_COUNT"`
	// Retractions counts deletes and old halves of updates. It is nil if unknown.
	Retractions *int64 `avro:"_DELETE_ROW_COUNT"`
	// MayRetract is false if the file is known to hold none.
	MayRetract bool `avro:"-"`
	// MinKey and MaxKey are binary rows of the first and last key.
	MinKey      []byte `avro:"_MIN_KEY"`
	MaxKey      []byte `avro:"_MAX_KEY"`
	MinSequence int64  `avro:"_MIN_SEQUENCE_NUMBER"`
	MaxSequence int64  `avro:"_MAX_SEQUENCE_NUMBER"`
}

// FileDetails is all that a manifest says of a data file. It is too large to keep for every file.
type FileDetails struct {
	DataFile
	KeyStats   Stats `avro:"_KEY_STATS"`
	ValueStats Stats `avro:"_VALUE_STATS"`
	// StatsColumns names the columns of ValueStats, unless it is nil.
	StatsColumns   *[]string `avro:"_VALUE_STATS_COLS"`
	WrittenColumns *[]string `avro:"_WRITE_COLS"`
	ExtraFiles     []string  `avro:"_EXTRA_FILES"`
	EmbeddedIndex  []byte    `avro:"_EMBEDDED_FILE_INDEX"`
	CreationMillis *int64    `avro:"_CREATION_TIME"`
	// Source is 0 for a write and 1 for a compaction.
	Source     *int64 `avro:"_FILE_SOURCE"`
	FirstRowID *int64 `avro:"_FIRST_ROW_ID"`
}

// Deletes reports whether the entry cancels the one with the same Identity, in whichever manifest that is.
func (e *Entry) Deletes() bool { return e.Kind == entryDelete }

// Identity is what a delete must match. The name alone is not enough: compaction
// promotes a file by deleting it at one level and adding it at another.
type Identity struct {
	name string
	rest uint64
}

var identitySeed = maphash.MakeSeed()

// Identity holds within one process.
func (e *Entry) Identity() Identity {
	type rest struct {
		partition, embeddedIndex, externalPath string
		bucket, level                          int
	}
	var hash maphash.Hash
	hash.SetSeed(identitySeed)
	maphash.WriteComparable(&hash, rest{string(e.Partition), string(e.File.EmbeddedIndex), e.File.ExternalPath, e.Bucket, e.File.Level})
	for _, name := range e.File.ExtraFiles {
		maphash.WriteComparable(&hash, name)
	}
	return Identity{e.File.Name, hash.Sum64()}
}

// ReadManifestLists returns a snapshot's manifests, oldest first.
func ReadManifestLists(ctx context.Context, root storage.Path, snapshot *Snapshot) ([]*Manifest, error) {
	var base, delta []*Manifest
	var group errgroup.Group
	group.Go(func() (err error) {
		base, err = readManifestList(ctx, root, snapshot.BaseManifestList, snapshot.BaseManifestListSize)
		return err
	})
	group.Go(func() (err error) {
		delta, err = readManifestList(ctx, root, snapshot.DeltaManifestList, snapshot.DeltaManifestListSize)
		return err
	})
	err := group.Wait()
	return slices.Concat(base, delta), err
}

func readManifestList(ctx context.Context, root storage.Path, name string, size *int64) ([]*Manifest, error) {
	path := root.Join("manifest", name)
	data, err := readSized(ctx, path, size)
	if err != nil {
		return nil, path.Blame("manifest list", err)
	}
	var manifests []*Manifest
	for manifest, err := range records[Manifest](data, manifestVersion) {
		if err != nil {
			return nil, path.Blame("manifest list", err)
		}
		manifest.Path = root.Join("manifest", manifest.Name)
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

// readSized takes a nil size where an old writer recorded none.
func readSized(ctx context.Context, path storage.Path, size *int64) ([]byte, error) {
	data, err := path.ReadUnique(ctx)
	if err == nil && size != nil {
		err = storage.CheckSize(int64(len(data)), *size)
	}
	return data, err
}

// Fetch returns the manifest's bytes, for Entries.
func (m *Manifest) Fetch(ctx context.Context) ([]byte, error) {
	data, err := readSized(ctx, m.Path, &m.Size)
	if err != nil {
		return nil, m.Path.Blame("manifest", err)
	}
	return data, nil
}

// Entries decodes the manifest. Its entries can be trusted only if the sequence ends with no error.
func (m *Manifest) Entries(data []byte) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		var counts [2]int64
		for entry, err := range records[Entry](data, manifestVersion) {
			if err == nil {
				err = entry.check()
			}
			if err != nil {
				yield(nil, m.Path.Blame("manifest", err))
				return
			}
			counts[entry.Kind]++
			entry.File.MayRetract = entry.File.Retractions == nil || *entry.File.Retractions != 0
			if !yield(entry, nil) {
				return
			}
		}
		if counts != [2]int64{m.Added, m.Deleted} {
			yield(nil, m.Path.Blame("manifest", storage.Damaged("it adds %d files and deletes %d, but its list says %d and %d",
				counts[entryAdd], counts[entryDelete], m.Added, m.Deleted)))
		}
	}
}

func (e *Entry) check() error {
	file := &e.File
	switch {
	case e.Kind != entryAdd && e.Kind != entryDelete:
		return storage.Damaged("an entry has kind %d", e.Kind)
	case file.Name == "" || file.Size <= 0:
		return storage.Damaged("an entry has no file name or size")
	case file.Rows < 0 || file.Retractions != nil && (*file.Retractions < 0 || *file.Retractions > file.Rows):
		return storage.Damaged("the row counts of %s are impossible", file.Name)
	}
	return nil
}
