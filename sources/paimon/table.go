package paimon

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// table is one snapshot of a table, seen through its newest schema. Columns are
// known by their positions in that schema.
type table struct {
	name     connector.TableName
	root     storage.Path
	schema   *format.Schema
	snapshot *format.Snapshot // nil if nothing was ever committed

	partitionColumns []int
	keyColumns       []int // none in an append table
	sequenceColumns  []int

	// keepsDeletes makes this the table's audit log, whose first column is each record's kind.
	keepsDeletes bool
	// isFormatTable says that the files are plain Parquet, with no manifests.
	isFormatTable bool

	mu      sync.Mutex
	schemas map[int64]*format.Schema
	files   *fileIndex
}

func openTable(ctx context.Context, name connector.TableName, root storage.Path) (*table, error) {
	// The snapshot comes first, so that the schema is no older than any of its files.
	snapshot, err := format.LatestSnapshot(ctx, root)
	if err != nil {
		return nil, err
	}
	var schemaID int64
	if snapshot != nil {
		schemaID = snapshot.SchemaID
	}
	schema, schemaID, err := format.LatestSchema(ctx, root, schemaID)
	if err != nil {
		return nil, err
	}
	t := &table{
		name: name, root: root, schema: schema, snapshot: snapshot,
		partitionColumns: schema.PartitionColumns(),
		keyColumns:       schema.KeyColumns(),
		schemas:          map[int64]*format.Schema{schemaID: schema},
	}
	if names := schema.Options["sequence.field"]; names != "" && t.hasKey() {
		for name := range strings.SplitSeq(names, ",") {
			position := schema.Fields.Index(strings.TrimSpace(name))
			if position < 0 {
				return nil, fmt.Errorf("sequence.field names %q, which is not a column: correct the option", name)
			}
			t.sequenceColumns = append(t.sequenceColumns, position)
		}
	}
	return t, t.checkFeatures()
}

func (t *table) hasKey() bool { return len(t.keyColumns) > 0 }

func (t *table) hasVectors() bool { return t.schema.Flag("deletion-vectors.enabled") }

// The merge engines.
const (
	deduplicateEngine   = "deduplicate"
	firstRowEngine      = "first-row"
	partialUpdateEngine = "partial-update"
	aggregationEngine   = "aggregation"
)

// mergeEngine means nothing to an append table, which gets the default.
func (t *table) mergeEngine() string {
	if engine := t.schema.Options["merge-engine"]; engine != "" && t.hasKey() {
		return strings.ToLower(engine)
	}
	return deduplicateEngine
}

// isKindColumn reports whether a column is the audit log's rowkind, which no file holds.
func (t *table) isKindColumn(position int) bool { return t.keepsDeletes && position == 0 }

func (t *table) isPartitionColumn(position int) bool {
	return slices.Contains(t.partitionColumns, position)
}

// isKeyColumn reports whether all the records that are merged into a row agree on the column.
func (t *table) isKeyColumn(position int) bool {
	return t.isPartitionColumn(position) || slices.Contains(t.keyColumns, position)
}

func (t *table) ignoresDeletes() bool {
	for _, prefix := range []string{"", "first-row.", "deduplicate.", "partial-update."} {
		if value, isSet := t.schema.Options[prefix+"ignore-delete"]; isSet {
			return strings.EqualFold(value, "true")
		}
	}
	return false
}

func (t *table) sequenceDescends() bool {
	return strings.EqualFold(t.schema.Options["sequence.field.sort-order"], "descending")
}

// storedFields returns the columns that files of one schema version hold.
func (t *table) storedFields(ctx context.Context, schemaID int64) (format.Fields, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.schemas[schemaID] == nil {
		schema, err := format.ReadSchema(ctx, t.root, schemaID)
		if err != nil {
			return nil, err
		}
		t.schemas[schemaID] = schema
	}
	return t.schemas[schemaID].Fields, nil
}

// index reads the manifests the first time that it succeeds.
func (t *table) index(ctx context.Context) (_ *fileIndex, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil {
		t.files, err = readIndex(ctx, t)
	}
	return t.files, err
}
