// Package files is a connector whose one table, files, lists a tree of files. A filter on
// the start of the path keeps it out of other folders, and a limit ends the walk.
package files

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/connector"
)

const batchRows = 256

var (
	table  = connector.TableName{Schema: "main", Name: "files"}
	schema = arrow.NewSchema([]arrow.Field{
		{Name: "path", Type: arrow.BinaryTypes.String},
		{Name: "size", Type: arrow.PrimitiveTypes.Int64},
		{Name: "modified", Type: arrow.FixedWidthTypes.Timestamp_us},
	}, nil)
)

// New returns the source for a tree, such as os.DirFS("/var/log").
func New(tree fs.FS) connector.Source { return source{tree} }

// A source keeps nothing for a query, so it is its own session.
type source struct{ tree fs.FS }

func (s source) Begin(context.Context, connector.Query) (connector.Session, error) { return s, nil }
func (s source) Close() error                                                      { return nil }

func (s source) Catalog(context.Context) (connector.Catalog, error) {
	return connector.Catalog{DefaultSchema: table.Schema, Tables: []connector.TableName{table}}, nil
}

func (s source) Table(_ context.Context, req connector.TableRequest) (connector.Scan, error) {
	if req.Table != table && req.Table != (connector.TableName{Name: table.Name}) {
		return nil, fmt.Errorf("%w: %q", connector.ErrNoTable, req.Table)
	}
	if len(req.Options) > 0 {
		return nil, fmt.Errorf("%s takes no options", table.Name)
	}
	return scan{tree: s.tree}, nil
}

// A scan is passed by value, so an offer changes a copy. It is its own one partition.
type scan struct {
	tree   fs.FS
	prefix string
	limit  int64
}

func (s scan) Schema() *arrow.Schema           { return schema }
func (s scan) Describe() connector.Description { return connector.Description{Table: table} }

func (s scan) Partitions(context.Context) ([]connector.Partition, error) {
	return []connector.Partition{s}, nil
}

func (s scan) PushFilters(_ context.Context, req connector.FilterRequest) (connector.FilterAnswer, error) {
	verdicts := make([]connector.Verdict, len(req.Filters))
	for i, filter := range req.Filters {
		if prefix, ok := pathPrefix(filter); ok && s.prefix == "" && s.limit == 0 {
			s.prefix, verdicts[i].Support = prefix, connector.Exact
		} else {
			verdicts[i].Reason = "the walk takes one filter, on the start of path"
		}
	}
	return connector.FilterAnswer{Scan: s, Verdicts: verdicts}, nil
}

// pathPrefix recognises path LIKE 'prefix%'.
func pathPrefix(filter connector.Expr) (string, bool) {
	call, ok := filter.(connector.Call)
	if !ok || call.Name != connector.StartsWith {
		return "", false
	}
	column, _ := call.Args[0].(connector.Column)
	literal, _ := call.Args[1].(connector.Literal)
	prefix, ok := literal.Value.(string)
	return prefix, ok && column.Name == "path"
}

func (s scan) PushLimit(_ context.Context, req connector.LimitRequest) (connector.Answer, error) {
	s.limit = req.Rows
	return connector.Accept(s), nil
}

func (s scan) Read(ctx context.Context, req connector.ReadRequest) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		batch := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		defer batch.Release()
		var rows int64
		err := fs.WalkDir(s.tree, ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case ctx.Err() != nil:
				return ctx.Err()
			case entry.IsDir() && path != "." && !strings.HasPrefix(path+"/", s.prefix) && !strings.HasPrefix(s.prefix, path+"/"):
				return fs.SkipDir
			case entry.IsDir():
				req.Meter.Requests.Add(1)
				return nil
			case !strings.HasPrefix(path, s.prefix):
				return nil
			case !fs.ValidPath(path):
				return fmt.Errorf("the name %q is not UTF-8", path)
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			batch.Field(0).(*array.StringBuilder).Append(path)
			batch.Field(1).(*array.Int64Builder).Append(info.Size())
			batch.Field(2).(*array.TimestampBuilder).Append(arrow.Timestamp(info.ModTime().UnixMicro()))
			if rows++; rows%batchRows == 0 && !yield(batch.NewRecordBatch(), nil) || rows == s.limit {
				return fs.SkipAll
			}
			return nil
		})
		if err != nil {
			yield(nil, err)
		} else if rows%batchRows > 0 {
			yield(batch.NewRecordBatch(), nil)
		}
	}
}
