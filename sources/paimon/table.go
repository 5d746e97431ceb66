package paimon

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// table is one snapshot of a table, seen through one schema. Columns are known
// by their positions in that schema.
type table struct {
	name     connector.TableName
	root     storage.Path
	attached storage.Path // the source's folder
	schema   *format.Schema
	snapshot *format.Snapshot // nil if nothing was ever committed
	history  *history
	contents *contents

	partitionColumns []int
	keyColumns       []int // none in an append table
	sequenceColumns  []int

	// keepsDeletes makes this the table's audit log, whose first column is each record's kind.
	keepsDeletes bool
	// isFormatTable says that the files are plain Parquet. It has listed files in place of a history.
	isFormatTable bool
	listed        []*dataFile
}

// contents is what all the scans of a snapshot share.
type contents struct {
	manifests once[[]*format.Manifest]
	vectors   once[map[format.VectorKey]*format.Vector]
}

// tableAt sees the latest snapshot through the newest schema. As in Java, a chosen
// snapshot has the columns of its own time, and today's options.
func (h *history) tableAt(ctx context.Context, at moment) (_ *table, err error) {
	t := &table{root: h.root, schema: h.newest, snapshot: h.latest, history: h, contents: new(contents)}
	if at.kind == atLatest {
		return t, nil
	}
	if t.snapshot, err = h.find(ctx, at); err != nil {
		return nil, err
	}
	old, err := h.schema(ctx, t.snapshot.SchemaID)
	if err != nil {
		return nil, err
	}
	t.schema = old.WithOptionsOf(h.newest)
	return t, nil
}

// findColumns fills in the positions of the columns that have a role.
func (t *table) findColumns() error {
	t.partitionColumns, t.keyColumns, t.sequenceColumns = t.schema.PartitionColumns(), t.schema.KeyColumns(), nil
	if !t.hasKey() {
		return nil
	}
	var err error
	t.sequenceColumns, err = t.schema.ColumnsOfOption("sequence.field")
	return err
}

func (t *table) hasKey() bool { return len(t.keyColumns) > 0 }

func (t *table) hasVectors() bool { return t.schema.Flag("deletion-vectors.enabled") }

// isKindColumn reports whether a column is the audit log's rowkind, which no file holds.
func (t *table) isKindColumn(position int) bool { return t.keepsDeletes && position == 0 }

func (t *table) isPartitionColumn(position int) bool {
	return slices.Contains(t.partitionColumns, position)
}

// isKeyColumn reports whether all the records that are merged into a row agree on the column.
func (t *table) isKeyColumn(position int) bool {
	return t.isPartitionColumn(position) || slices.Contains(t.keyColumns, position)
}

func (t *table) sequenceDescends() bool {
	return strings.EqualFold(t.schema.Options["sequence.field.sort-order"], "descending")
}

// hidesLevel0 reports whether new records stay invisible until compaction has looked up their keys.
func (t *table) hidesLevel0() bool {
	if t.hasVectors() {
		return t.hasKey() && !t.schema.Flag("deletion-vectors.merge-on-read")
	}
	return t.schema.MergeEngine() == format.FirstRow
}

// filesStandAlone reports whether no row has visible records in two files.
func (t *table) filesStandAlone() bool { return !t.hasKey() || t.hidesLevel0() }

// storedFields returns the columns that files of one schema version hold.
func (t *table) storedFields(ctx context.Context, schemaID int64) (format.Fields, error) {
	if t.isFormatTable {
		return t.schema.Fields, nil
	}
	schema, err := t.history.schema(ctx, schemaID)
	if err != nil {
		return nil, err
	}
	return schema.Fields, nil
}

func (t *table) manifests(ctx context.Context) ([]*format.Manifest, error) {
	if t.snapshot == nil {
		return nil, nil
	}
	return t.contents.manifests.get(func() ([]*format.Manifest, error) {
		return format.ReadManifestLists(ctx, t.root, t.snapshot)
	})
}

func (t *table) entries(ctx context.Context, manifest *format.Manifest) iter.Seq2[*format.Entry, error] {
	data, err := t.history.manifests.get(manifest.Name, func() ([]byte, error) { return manifest.Fetch(ctx) })
	if err != nil {
		return func(yield func(*format.Entry, error) bool) { yield(nil, err) }
	}
	return manifest.Entries(data)
}

func (t *table) vectors(ctx context.Context) (map[format.VectorKey]*format.Vector, error) {
	if t.snapshot == nil || !t.hasVectors() {
		return nil, nil
	}
	return t.contents.vectors.get(func() (map[format.VectorKey]*format.Vector, error) {
		return format.ReadVectors(ctx, t.root, t.schema, t.snapshot)
	})
}
