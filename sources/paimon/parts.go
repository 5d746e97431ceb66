package paimon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"fmt"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A part is some of a scan's splits, with all that it takes to read them. Its reader opens
// no snapshot or manifest, so no later commit can reach it. Paths are from the attached folder.

// fileCost is how many bytes could be read in the time that it takes to open a file.
const fileCost = 1 << 20

// sharedScan is what all the parts of a scan have in common.
type sharedScan struct {
	Name                        connector.TableName
	Root, Branch                string
	Schema                      *format.Schema
	KeepsDeletes, IsFormatTable bool
	Columns                     []int
	Filters                     []byte
}

type portableSplit struct {
	Folder string
	// The partition is a binary row or, in a format table, those of its values that are not NULL.
	Row      []byte
	Values   map[int]any
	Sections [][][]portableFile
}

type portableFile struct {
	File   format.DataFile
	Path   string
	Vector *portableVector
}

type portableVector struct {
	Path                       string
	Size, Offset, Length, Rows int64
}

func (s *scan) Split(ctx context.Context, req connector.SplitRequest) (connector.SplitAnswer, error) {
	if s.limit > 0 {
		return connector.SplitAnswer{Reason: "a limit counts the rows of all the table's splits"}, nil
	}
	answer, err := s.parts(ctx, req)
	if err != nil {
		return answer, inTable(s.table.name, err)
	}
	return answer, nil
}

func (s *scan) parts(ctx context.Context, req connector.SplitRequest) (answer connector.SplitAnswer, err error) {
	if _, err := s.readers(ctx); err != nil { // It makes the refusals.
		return answer, err
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return answer, err
	}
	if answer.Shared, err = s.shared(); err != nil {
		return answer, err
	}
	for _, group := range packSplits(splits, req) {
		portable := make([]portableSplit, len(group))
		for i, split := range group {
			portable[i] = s.table.portable(split)
		}
		data, err := encode(portable)
		if err != nil {
			return answer, err
		}
		answer.Parts = append(answer.Parts, connector.Part{Data: data, Partitions: len(group)})
	}
	return answer, nil
}

// packSplits groups neighbours that together fit in a part.
func packSplits(splits []split, req connector.SplitRequest) (groups [][]split) {
	costs, total := make([]int64, len(splits)), int64(0)
	for i, split := range splits {
		for _, section := range split.sections {
			for _, file := range section.files() {
				costs[i] += file.Size + fileCost
			}
		}
		total += costs[i]
	}
	start, size := 0, int64(0)
	for i, cost := range costs {
		if size += cost; i == len(costs)-1 || size+costs[i+1] > req.PartBytes(total) {
			groups, start, size = append(groups, splits[start:i+1]), i+1, 0
		}
	}
	return groups
}

func (s *scan) shared() (_ []byte, err error) {
	t := s.table
	shared := sharedScan{
		Name: t.name, Root: t.root.From(t.attached), Schema: t.schema,
		KeepsDeletes: t.keepsDeletes, IsFormatTable: t.isFormatTable, Columns: s.columns,
	}
	if t.history != nil {
		shared.Branch = t.history.folder.From(t.root)
	}
	filters := make([]connector.Expr, len(s.rowFilters))
	for i, f := range s.rowFilters {
		filters[i] = f.Expr()
	}
	if shared.Filters, err = connector.MarshalExprs(filters); err != nil {
		return nil, err
	}
	return encode(shared)
}

func (t *table) portable(s split) portableSplit {
	portable := portableSplit{Folder: s.folder, Values: map[int]any{}}
	for i, value := range s.values {
		if t.isFormatTable && value != nil {
			portable.Values[i] = value
		}
	}
	for _, section := range s.sections {
		runs := make([][]portableFile, len(section))
		for i, run := range section {
			for _, file := range run {
				entry := portableFile{File: *file.DataFile, Path: file.path.From(t.root)}
				entry.File.MinKey, entry.File.MaxKey, entry.File.ExternalPath = nil, nil, "" // They have served.
				if v := file.vector; v != nil {
					entry.Vector = &portableVector{v.Path.From(t.root), v.Size, v.Offset, v.Length, v.Rows}
				}
				runs[i], portable.Row = append(runs[i], entry), []byte(file.partition.id)
			}
		}
		portable.Sections = append(portable.Sections, runs)
	}
	return portable
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func (s *session) Resume(_ context.Context, req connector.ResumeRequest) (connector.Scan, error) {
	var shared sharedScan
	var splits []portableSplit
	decode := func(data []byte, into any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(into) }
	if s.source.err != nil {
		return nil, s.source.err
	} else if err := cmp.Or(decode(req.Shared, &shared), decode(req.Part, &splits)); err != nil {
		return nil, fmt.Errorf("the task is damaged: %w", err)
	}
	resumed, err := shared.scan(s.source.root, splits)
	if err != nil {
		return nil, inTable(shared.Name, err)
	}
	resumed.logger = s.logger
	return resumed, nil
}

func (shared sharedScan) scan(attached storage.Path, portable []portableSplit) (_ *scan, err error) {
	t := &table{name: shared.Name, attached: attached, schema: shared.Schema, keepsDeletes: shared.KeepsDeletes, isFormatTable: shared.IsFormatTable}
	if t.root, err = attached.Find(shared.Root); err != nil {
		return nil, err
	}
	if !t.isFormatTable {
		t.history = &history{root: t.root, folder: t.root.Join(shared.Branch)}
	}
	if err := t.findColumns(); err != nil {
		return nil, err
	}
	s := &scan{table: t, columns: shared.Columns, planned: new(once[[]split])}
	filters, err := connector.UnmarshalExprs(shared.Filters)
	if err != nil {
		return nil, err
	}
	for _, expr := range filters {
		compiled, err := filter.Compile(expr)
		if err != nil {
			return nil, err
		}
		s.rowFilters = append(s.rowFilters, compiled)
	}
	_, err = s.planned.get(func() (splits []split, err error) {
		splits = make([]split, len(portable))
		for i := 0; i < len(splits) && err == nil; i++ {
			splits[i], err = portable[i].in(t)
		}
		return splits, err
	})
	return s, err
}

func (p portableSplit) in(t *table) (_ split, err error) {
	of := &partition{values: make([]any, len(t.partitionColumns))}
	for i := range of.values {
		of.values[i] = p.Values[i]
	}
	if !t.isFormatTable {
		if of.values, err = format.DecodeRow(p.Row, t.schema.Select(t.partitionColumns)); err != nil {
			return split{}, err
		}
	}
	if err := t.fillColumns([]*partition{of}); err != nil {
		return split{}, err
	}
	s := split{folder: p.Folder, partition: of.columns, values: of.values}
	for _, runs := range p.Sections {
		files := make(section, len(runs))
		for i, run := range runs {
			for _, entry := range run {
				file, err := entry.in(t)
				if err != nil {
					return split{}, err
				}
				files[i] = append(files[i], file)
			}
		}
		s.sections = append(s.sections, files)
	}
	return s, nil
}

func (p portableFile) in(t *table) (_ *dataFile, err error) {
	file := &dataFile{DataFile: &p.File}
	if file.path, err = t.root.Find(p.Path); err != nil || p.Vector == nil {
		return file, err
	}
	v := p.Vector
	file.vector = &format.Vector{Size: v.Size, Offset: v.Offset, Length: v.Length, Rows: v.Rows}
	file.vector.Path, err = t.root.Find(v.Path)
	return file, err
}
