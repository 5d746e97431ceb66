package paimon

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/cast"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// A feature is something that changes a table's rows and that this reader lacks.
type feature struct {
	name string
	// option is a pattern for the table options that turn it on.
	option string
	// harmless are the values that leave it off.
	harmless []string
}

var off = []string{"false"}

var missingFeatures = []feature{
	{name: "files that are not sorted by key", option: "pk-clustering-override", harmless: off},
	{name: "merges of postponed buckets", option: "postpone.merge-on-read", harmless: off},
	{name: "records ordered by snapshot", option: "sequence.snapshot-ordering", harmless: off},
	{name: "NULLs in keys", option: "primary-key.nullable", harmless: off},
	{name: "tables with data evolution", option: "data-evolution.enabled", harmless: off},
	{name: "blob columns", option: "blob*-field"},
	{name: "vector columns", option: "vector-field"},
	{name: "vector columns", option: "vector.file.format"},
	{name: "special map layouts", option: "fields.*.map.storage-layout", harmless: []string{"default"}},
	{name: "default values applied on read", option: "fields.*.default-value"},
	{name: "chain tables", option: "chain-table.enabled", harmless: off},
	{name: "reads across branches", option: "scan.*-branch"},
	{name: "stored choices of a branch", option: "branch", harmless: []string{mainBranch}},
	{name: "sequence numbers as a column", option: "key-value.sequence_number.enabled", harmless: off},
	{name: "a catalog's row filters and column masks", option: "query-auth.enabled", harmless: off},
	{name: "other types of table", option: "type", harmless: []string{"table", "materialized-table"}},
	{name: "stored choices of a snapshot", option: "scan.snapshot-id"},
	{name: "stored choices of a snapshot", option: "scan.tag-name"},
	{name: "stored choices of a snapshot", option: "scan.version"},
	{name: "stored choices of a snapshot", option: "scan.timestamp*"},
	{name: "stored choices of a snapshot", option: "scan.watermark"},
	{name: "reads of a part of a table", option: "scan.*creation-time-millis"},
	{name: "reads of a part of a table", option: "scan.bucket"},
	{name: "incremental reads", option: "incremental-between*"},
	{name: "incremental reads", option: "incremental-to-auto-tag"},
	{name: "other scan modes", option: "scan.mode", harmless: []string{"default", "full", "latest", "latest-full"}},
	{name: "other scan modes", option: "batch-scan-mode", harmless: []string{"none"}},
}

const useAnotherReader = "read this table with Flink, Spark or another Paimon reader"

// checkFeatures refuses a table whose options or keys would be misread.
func (t *table) checkFeatures() error {
	for _, option := range slices.Sorted(maps.Keys(t.schema.Options)) {
		value := t.schema.Options[option]
		if option == "branch" && t.history.folder.Base() == "branch-"+value {
			continue
		}
		for _, f := range missingFeatures {
			// To a pattern a slash is special, and a column's name may hold one.
			matches, _ := path.Match(f.option, strings.ReplaceAll(option, "/", "_"))
			if matches && !slices.Contains(f.harmless, strings.ToLower(value)) {
				return fmt.Errorf("%s are not supported (%s=%s): %s", f.name, option, value, useAnotherReader)
			}
		}
	}
	for _, position := range slices.Concat(t.partitionColumns, t.keyColumns, t.sequenceColumns) {
		field := t.schema.Fields[position]
		if !field.Type.IsScalar() || field.Type.IsRounded() && !t.isPartitionColumn(position) {
			return fmt.Errorf("column %q: a key or sequence.field of type %s is not supported: %s",
				field.Name, field.Type, useAnotherReader)
		}
	}
	return nil
}

// checkColumns refuses columns whose types cannot be read.
func checkColumns(fields format.Fields) error {
	for _, field := range fields {
		if part, found := field.Type.Unreadable(); found {
			return fmt.Errorf("column %q: type %s is not supported: leave the column out of the query", field.Name, part)
		}
	}
	return nil
}

// checkSplits refuses files that cannot be read. It looks at one of each kind.
func (s *scan) checkSplits(ctx context.Context, splits ...split) error {
	type kind struct {
		schemaID  int64
		extension string
		// overlaps decides which columns are read.
		overlaps bool
	}
	checked := make(map[kind]bool)
	for _, split := range splits {
		for _, section := range split.sections {
			for _, file := range section.files() {
				k := kind{file.SchemaID, path.Ext(file.Name), section.overlaps()}
				if checked[k] {
					continue
				}
				checked[k] = true
				layout, err := (&reader{scan: s, split: split}).newLayout(section)
				if err == nil {
					err = s.table.checkFile(ctx, file, s.table.schema.Select(layout.decoded))
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkFile refuses a data file from which the fields cannot be read.
func (t *table) checkFile(ctx context.Context, file *dataFile, fields format.Fields) error {
	if extension := strings.TrimPrefix(path.Ext(file.Name), "."); extension != "parquet" && extension != "avro" && !t.isFormatTable {
		return file.path.Blame("data file",
			fmt.Errorf("the %s format is not supported, only Parquet and Avro: %s", strings.ToUpper(extension), useAnotherReader))
	}
	stored, err := t.storedFields(ctx, file.SchemaID)
	if err != nil {
		return err
	}
	for _, field := range fields {
		if old, existed := stored.WithID(field.ID); existed {
			if err := cast.Check(old.Type, field.Type); err != nil {
				return fmt.Errorf("column %q has changed type, and %w: "+
					"leave the column out of the query, or rewrite the table's older files", field.Name, err)
			}
		}
	}
	return nil
}
