package paimon

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

var fileFields = format.Fields{
	{Name: "partition", Type: textType},
	{Name: "bucket", Type: intType},
	{Name: "file_path", Type: textType},
	{Name: "file_format", Type: textType},
	{Name: "schema_id", Type: longType},
	{Name: "level", Type: intType},
	{Name: "record_count", Type: longType},
	{Name: "file_size_in_bytes", Type: longType},
	{Name: "min_key", Type: textType},
	{Name: "max_key", Type: textType},
	{Name: "null_value_counts", Type: textType},
	{Name: "min_value_stats", Type: textType},
	{Name: "max_value_stats", Type: textType},
	{Name: "min_sequence_number", Type: longType},
	{Name: "max_sequence_number", Type: longType},
	{Name: "creation_time", Type: timeType},
	{Name: "deleteRowCount", Type: longType},
	{Name: "file_source", Type: textType},
	{Name: "first_row_id", Type: longType},
	{Name: "write_cols", Type: format.Type{Kind: format.Array, Fields: format.Fields{{Name: "element", Type: textType}}}},
}

// sendFiles lists the snapshot's live files, hidden level-0 files included.
func (t *table) sendFiles(ctx context.Context, send func([]any) bool) error {
	manifests, err := t.manifests(ctx)
	if err != nil {
		return err
	}
	deleted, err := t.deletedFiles(ctx, manifests)
	if err != nil {
		return err
	}
	for _, manifest := range manifests {
		for entry, err := range t.entries(ctx, manifest) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if entry.Bucket < 0 || deleted[entry.Identity()] {
				continue
			}
			if row, err := t.fileRow(ctx, manifest, entry); err != nil || !send(row) {
				return err
			}
		}
	}
	return nil
}

// deletedFiles also fetches and checks every manifest, so that no row is sent from a damaged one.
func (t *table) deletedFiles(ctx context.Context, manifests []*format.Manifest) (map[format.Identity]bool, error) {
	lists := make([][]format.Identity, len(manifests))
	err := inParallel(ctx, t.root, manifests, func(ctx context.Context, i int, manifest *format.Manifest) error {
		for entry, err := range t.entries(ctx, manifest) {
			if err != nil {
				return err
			} else if entry.Deletes() {
				lists[i] = append(lists[i], entry.Identity())
			}
		}
		return nil
	})
	deleted := make(map[format.Identity]bool)
	for _, identity := range slices.Concat(lists...) {
		deleted[identity] = true
	}
	return deleted, err
}

func (t *table) fileRow(ctx context.Context, manifest *format.Manifest, entry *format.Entry) ([]any, error) {
	file := &entry.File
	partitionFields := t.schema.Select(t.partitionColumns)
	partition, err := format.DecodeRow(entry.Partition, partitionFields)
	if err != nil {
		return nil, damagedManifest(manifest, err)
	}
	location := t.root.Join(format.BucketFolder(t.schema.PartitionFolder(partition), entry.Bucket), file.Name)
	var keys [2]any
	if fields := t.schema.Select(t.keyColumns); t.hasKey() {
		for i, row := range [][]byte{file.MinKey, file.MaxKey} {
			values, err := format.DecodeRow(row, fields)
			if err != nil {
				return nil, damagedManifest(manifest, err)
			}
			keys[i] = printRow("[", values, fields, format.JavaText, "]")
		}
	}
	stored, err := t.storedFields(ctx, file.SchemaID)
	if err != nil {
		return nil, err
	}
	nulls, lows, highs := t.printStatistics(file, stored)

	var created, source, written any
	if file.CreationMillis != nil {
		created = time.UnixMilli(*file.CreationMillis)
	}
	if file.Source != nil {
		source = []byte(cmp.Or(fileSources[*file.Source], strconv.FormatInt(*file.Source, 10)))
	}
	if file.WrittenColumns != nil {
		names := []any{}
		for _, name := range *file.WrittenColumns {
			names = append(names, []byte(name))
		}
		written = names
	}
	return []any{
		printRow("{", partition, partitionFields, format.CastText, "}"), int64(entry.Bucket),
		[]byte(cmp.Or(file.ExternalPath, location.String())), []byte(strings.TrimPrefix(path.Ext(file.Name), ".")),
		file.SchemaID, int64(file.Level), file.Rows, file.Size, keys[0], keys[1], nulls, lows, highs,
		file.MinSequence, file.MaxSequence, created, numberOrNull(file.Retractions), source, numberOrNull(file.FirstRowID), written,
	}, nil
}

var fileSources = map[int64]string{0: "APPEND", 1: "COMPACT"}

func printRow(open string, values []any, fields format.Fields, print func(any, format.Type) string, end string) []byte {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = print(value, fields[i].Type)
	}
	return []byte(open + strings.Join(texts, ", ") + end)
}

// printStatistics gives Java's text of three maps from the names of today's columns.
func (t *table) printStatistics(file *format.FileDetails, stored format.Fields) (nulls, lows, highs []byte) {
	var texts [3][]string
	byName := func(a, b format.Field) int { return strings.Compare(a.Name, b.Name) }
	for _, field := range slices.SortedFunc(slices.Values(t.schema.Fields), byName) {
		r, typ := file.ValueRange(stored, field)
		count := "null"
		if r.Nulls != format.UnknownRows {
			count = strconv.FormatInt(r.Nulls, 10)
		}
		for i, text := range []string{count, format.JavaText(r.Low, typ), format.JavaText(r.High, typ)} {
			texts[i] = append(texts[i], field.Name+"="+text)
		}
	}
	join := func(i int) []byte { return []byte("{" + strings.Join(texts[i], ", ") + "}") }
	return join(0), join(1), join(2)
}
