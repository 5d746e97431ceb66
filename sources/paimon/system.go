package paimon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

func openSystemTable(t *table, suffix string, logger *slog.Logger) (connector.Scan, error) {
	if t.isFormatTable {
		return nil, errors.New("a plain folder of Parquet files has no system tables: name it alone")
	}
	switch suffix {
	case "$audit_log":
		return openAuditLog(t, logger)
	case "$snapshots":
		return &systemScan{t, snapshotFields, t.sendSnapshots}, nil
	case "$files":
		// The table's options decide which snapshot and branches it lists, too.
		if _, err := newScan(t, logger); err != nil {
			return nil, err
		}
		return &systemScan{t, fileFields, t.sendFiles}, nil
	}
	return nil, fmt.Errorf("the system table %s is not supported: those that are read are $snapshots, $files and $audit_log", suffix)
}

var kindColumn = format.Field{ID: -3, Name: "rowkind", Type: textType}

// openAuditLog still merges: it has the last record of each key, even if that is a delete.
func openAuditLog(t *table, logger *slog.Logger) (connector.Scan, error) {
	if option := "table-read.sequence-number.enabled"; t.schema.Flag(option) {
		return nil, fmt.Errorf("sequence numbers as a column are not supported (%s=true): %s", option, useAnotherReader)
	}
	if t.schema.Fields.Index(kindColumn.Name) >= 0 {
		return nil, fmt.Errorf("the table has a column %q of its own: rename it to read the audit log", kindColumn.Name)
	}
	schema := *t.schema
	schema.Fields = slices.Concat(format.Fields{kindColumn}, schema.Fields)
	t.schema, t.keepsDeletes = &schema, true
	return newScan(t, logger)
}

// systemScan is a table of metadata. It is small enough to take no offers.
type systemScan struct {
	table    *table
	fields   format.Fields
	sendRows func(ctx context.Context, send func(row []any) bool) error
}

func (s *systemScan) Schema() *arrow.Schema           { return arrow.NewSchema(s.fields.Arrow(), nil) }
func (s *systemScan) Describe() connector.Description { return s.table.describe() }

func (s *systemScan) Partitions(context.Context) ([]connector.Partition, error) {
	return []connector.Partition{rowsPartition{s.fields, func(ctx context.Context, _ connector.ReadRequest, send func([]any) bool) error {
		if err := s.sendRows(ctx, send); err != nil {
			return inTable(s.table.name, err)
		}
		return nil
	}}}, nil
}

var (
	textType = format.Type{Kind: format.VarChar}
	intType  = format.Type{Kind: format.Int}
	longType = format.Type{Kind: format.BigInt}
	timeType = format.Type{Kind: format.Timestamp, Precision: 3}
)

var snapshotFields = format.Fields{
	{Name: "snapshot_id", Type: longType},
	{Name: "schema_id", Type: longType},
	{Name: "commit_user", Type: textType},
	{Name: "commit_identifier", Type: longType},
	{Name: "commit_kind", Type: textType},
	{Name: "commit_time", Type: timeType},
	{Name: "base_manifest_list", Type: textType},
	{Name: "delta_manifest_list", Type: textType},
	{Name: "changelog_manifest_list", Type: textType},
	{Name: "total_record_count", Type: longType},
	{Name: "delta_record_count", Type: longType},
	{Name: "changelog_record_count", Type: longType},
	{Name: "watermark", Type: longType},
	{Name: "next_row_id", Type: longType},
	{Name: "operation", Type: textType},
}

// sendSnapshots lists the snapshots that the query first saw, less any that have expired since.
func (t *table) sendSnapshots(ctx context.Context, send func([]any) bool) error {
	h := t.history
	for ids := range slices.Chunk(h.listedSnapshots.IDs, chunkEntries) {
		snapshots := make([]*format.Snapshot, len(ids))
		err := inParallel(ctx, h.folder, ids, func(ctx context.Context, i int, id int64) (err error) {
			if snapshots[i] = h.latest; id != h.latest.ID {
				snapshots[i], err = h.snapshot(ctx, id)
			}
			return err
		})
		if err != nil {
			return err
		}
		for _, s := range snapshots {
			if s != nil && !send([]any{
				s.ID, s.SchemaID, []byte(s.CommitUser), s.CommitIdentifier, []byte(s.CommitKind), time.UnixMilli(s.TimeMillis),
				[]byte(s.BaseManifestList), []byte(s.DeltaManifestList), textOrNull(s.ChangelogManifestList),
				s.TotalRecordCount, s.DeltaRecordCount, numberOrNull(s.ChangelogRecordCount),
				numberOrNull(s.Watermark), numberOrNull(s.NextRowID), textOrNull(s.Operation),
			}) {
				return nil
			}
		}
	}
	return nil
}

func numberOrNull(number *int64) any {
	if number == nil {
		return nil
	}
	return *number
}

func textOrNull(text *string) any {
	if text == nil {
		return nil
	}
	return []byte(*text)
}
