package paimon

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A format table is a folder of Parquet files, perhaps in KEY=VALUE folders. Paimon keeps its
// schema in a catalog service, so here the columns come from the first file and the folders' names.

// visibleEntries leaves out markers, checksums and work in progress, by Hadoop's convention.
func visibleEntries(ctx context.Context, folder storage.Path) ([]storage.Entry, error) {
	entries, err := folder.List(ctx)
	if storage.IsAbsent(err) {
		return nil, nil
	}
	return slices.DeleteFunc(entries, func(entry storage.Entry) bool {
		isPartition := entry.IsDir && strings.Contains(entry.Name, "=")
		return strings.HasPrefix(entry.Name, ".") || strings.HasPrefix(entry.Name, "_") && !isPartition
	}), err
}

func isParquet(entry storage.Entry) bool { return !entry.IsDir && path.Ext(entry.Name) == ".parquet" }

// isFormatTable is false of a Paimon table that has lost its schemas: its files hold dead rows too.
func isFormatTable(ctx context.Context, folder storage.Path) (bool, error) {
	entries, err := visibleEntries(ctx, folder)
	if err != nil || slices.ContainsFunc(entries, func(e storage.Entry) bool { return e.IsDir && !strings.Contains(e.Name, "=") }) {
		return false, err
	}
	if slices.ContainsFunc(entries, isParquet) {
		return true, nil
	}
	for _, entry := range entries {
		if entry.IsDir {
			if found, err := isFormatTable(ctx, folder.Join(entry.Name)); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

func openFormatTable(ctx context.Context, root storage.Path, pinned *pin) (*table, error) {
	if found, err := isFormatTable(ctx, root); err != nil {
		return nil, err
	} else if !found {
		return nil, connector.ErrNoTable
	}
	t := &table{root: root, isFormatTable: true}
	partitions, err := t.listFiles(ctx, pinned)
	if err != nil {
		return nil, err
	} else if pinned != nil && len(t.listed) != len(pinned.Files) {
		return nil, errPinLost
	} else if len(t.listed) == 0 {
		return nil, connector.ErrNoTable
	}
	folders := make([]string, len(partitions))
	for i, p := range partitions {
		folders[i] = p.folder
	}
	partitionFields, rows, err := format.ParseFolders(folders)
	if err != nil {
		return nil, err
	}
	first := t.listed[0]
	fields, err := format.ParquetFields(ctx, first.path, first.Size)
	if err != nil {
		return nil, err
	}
	t.schema = format.NewFormatSchema(fields, partitionFields)
	for i, p := range partitions {
		p.values = rows[i]
	}
	if err := t.findColumns(); err != nil {
		return nil, err
	}
	return t, t.fillColumns(partitions)
}

// listFiles fills in t.listed, a level of folders at a time, and returns the partitions that have files.
func (t *table) listFiles(ctx context.Context, pinned *pin) (partitions []*partition, _ error) {
	for folders := []string{""}; len(folders) > 0; {
		listings := make([][]storage.Entry, len(folders))
		err := inParallel(ctx, t.root, folders, func(ctx context.Context, i int, folder string) (err error) {
			listings[i], err = visibleEntries(ctx, t.root.Join(folder))
			return err
		})
		if err != nil {
			return nil, err
		}
		var deeper []string
		for i, entries := range listings {
			p, before := &partition{id: folders[i], folder: folders[i]}, len(t.listed)
			for _, entry := range entries {
				name := path.Join(p.folder, entry.Name)
				switch {
				case entry.IsDir:
					deeper = append(deeper, name)
				case !pinned.allowsFile(name, entry.Size):
				case !isParquet(entry):
					return nil, fmt.Errorf("%s is not a .parquet file: remove it, or start its name with _", t.root.Join(name))
				default:
					file := &format.DataFile{Name: entry.Name, Size: entry.Size, Rows: format.UnknownRows}
					t.listed = append(t.listed, &dataFile{DataFile: file, path: t.root.Join(name), partition: p})
				}
			}
			if len(t.listed) > before {
				partitions = append(partitions, p)
			}
		}
		folders = deeper
	}
	return partitions, nil
}

func (s *scan) listedSplits() ([]split, error) {
	files := s.table.listed
	last := files[len(files)-1].partition
	matches, err := filter.Match(s.partitionFilters, last.columns, last.row+1)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file *dataFile) bool { return !matches(file.partition.row) })
	return (&planner{scan: s}).splitsOf(files)
}
