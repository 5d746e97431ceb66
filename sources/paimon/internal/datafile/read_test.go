package datafile_test

import (
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/s3test"
	"github.com/scant-sql/scant/internal/scantest"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/datafile"
	"github.com/scant-sql/scant/sources/paimon/internal/filter"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fieldsOf parses names and types, each a string or the JSON of a nested type.
func fieldsOf(t *testing.T, namesAndTypes ...string) (fields format.Fields) {
	t.Helper()
	for i := 0; i < len(namesAndTypes); i += 2 {
		field, typ := format.Field{ID: i, Name: namesAndTypes[i]}, namesAndTypes[i+1]
		if !strings.HasPrefix(typ, "{") {
			typ = `"` + typ + `"`
		}
		must(t, json.Unmarshal([]byte(typ), &field.Type))
		fields = append(fields, field)
	}
	return fields
}

// pyarrowFiles are the files of testdata/write_files.py, and the rows that each holds.
type pyarrowFiles struct {
	folder string
	paths  []string
	fields format.Fields
	rows   arrow.RecordBatch
}

func writeWithPyarrow(t *testing.T) pyarrowFiles {
	t.Helper()
	files := pyarrowFiles{folder: t.TempDir(), fields: fieldsOf(t,
		"row", "BIGINT", "flag", "BOOLEAN", "tiny", "TINYINT", "number", "INT", "unsigned", "BIGINT",
		"huge", "DECIMAL(20, 0)", "single", "FLOAT", "real", "DOUBLE", "money", "DECIMAL(9, 2)", "wide", "DECIMAL(30, 2)",
		"text", "STRING", "word", "STRING", "fixed", "BYTES", "day", "DATE", "clock", "TIME(6)", "at", "TIMESTAMP(6)",
		"list", `{"type": "ARRAY", "element": "STRING"}`,
		"pair", `{"type": "ROW", "fields": [{"id": 100, "name": "a", "type": "BIGINT"}, {"id": 101, "name": "b", "type": "BOOLEAN"}]}`,
	)}
	if output, err := exec.Command(scantest.Python(t), "testdata/write_files.py", files.folder).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	stream, err := os.ReadFile(filepath.Join(files.folder, "rows.arrows"))
	must(t, err)
	batches, err := ipc.NewReader(strings.NewReader(string(stream)))
	must(t, err)
	files.rows, err = batches.Read()
	must(t, err)
	if files.paths, err = filepath.Glob(filepath.Join(files.folder, "*.parquet")); len(files.paths) == 0 {
		t.Fatalf("no file was written (%v)", err)
	}
	return files
}

func foreignRequest(t *testing.T, path string, fields format.Fields) datafile.Request {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	req := datafile.Request{
		Size: info.Size(), Rows: format.UnknownRows, Stored: fields, Wanted: fields, IsForeign: true, Meter: new(connector.Meter),
	}
	req.Path, err = storage.Parse(path)
	must(t, err)
	for i := range fields {
		req.Positions = append(req.Positions, i)
	}
	return req
}

func read(t *testing.T, req datafile.Request, batchRows int, visit func(datafile.Batch) bool) error {
	t.Helper()
	reader, err := datafile.Open(t.Context(), req)
	if err != nil {
		return err
	}
	defer func() { must(t, reader.Close()) }()
	for {
		var arena column.Arena
		batch, err := reader.Read(batchRows, &arena)
		if err == io.EOF || err == nil && !visit(batch) {
			return nil
		} else if err != nil {
			return err
		}
		arena.Release()
	}
}

// readChecked compares what it reads with the rows at the same positions, and marks those.
func (f pyarrowFiles) readChecked(t *testing.T, req datafile.Request, batchRows int) (seen []bool, count int) {
	t.Helper()
	seen = make([]bool, f.rows.NumRows())
	must(t, read(t, req, batchRows, func(batch datafile.Batch) bool {
		for i, got := range batch.Columns {
			want := array.NewSlice(f.rows.Column(i), batch.First, batch.First+int64(batch.Rows))
			if !array.Equal(got, want) && !array.ApproxEqual(got, want, array.WithNaNsEqual(true), array.WithAbsTolerance(0)) {
				t.Fatalf("%s, column %s from row %d:\n got %v\nwant %v", req.Path, f.fields[i].Name, batch.First, got, want)
			}
		}
		for row := range batch.Rows {
			seen[int(batch.First)+row], count = true, count+1
		}
		return true
	}))
	return seen, count
}

func TestFilesOfPyarrow(t *testing.T) {
	files := writeWithPyarrow(t)
	t.Run("EveryFormGivesPyarrowsRows", files.testEveryFormGivesPyarrowsRows)
	t.Run("SkippingKeepsEveryMatchAndItsPosition", files.testSkippingKeepsEveryMatchAndItsPosition)
	t.Run("EveryOrderedTypeSkipsPages", files.testEveryOrderedTypeSkipsPages)
	t.Run("ForeignColumnsAreWidenedOrRefused", files.testForeignColumnsAreWidenedOrRefused)
	t.Run("StatisticsOfAChangedTypeAreNotBelieved", files.testStatisticsOfAChangedTypeAreNotBelieved)
	t.Run("WideRowsComeInSmallBatches", files.testWideRowsComeInSmallBatches)
	t.Run("RemoteFilesGiveTheSameRows", files.testRemoteFilesGiveTheSameRows)
}

func (f pyarrowFiles) testEveryFormGivesPyarrowsRows(t *testing.T) {
	for _, path := range f.paths {
		for workers, batchRows := range []int{37, 333, 8192} {
			req := foreignRequest(t, path, f.fields)
			req.Workers = workers
			if _, count := f.readChecked(t, req, batchRows); count != int(f.rows.NumRows()) {
				t.Errorf("%s has %d rows", path, count)
			}
		}
	}
}

// literal returns a row's value as a filter's constant.
func literal(values arrow.Array, row int) connector.Literal {
	constant := connector.Literal{Type: values.DataType()}
	if values.IsNull(row) {
		return constant
	}
	switch values := values.(type) {
	case *array.Int8:
		constant.Value = int64(values.Value(row))
	case *array.Int32:
		constant.Value = int64(values.Value(row))
	case *array.Float32:
		constant.Value = float64(values.Value(row))
	case *array.Float64:
		constant.Value = values.Value(row)
	case *array.Decimal128:
		constant.Value = values.Value(row)
	case *array.Date32:
		constant.Value = values.Value(row)
	case *array.Time64:
		constant.Value = values.Value(row)
	case *array.Timestamp:
		constant.Value = values.Value(row)
	default:
		constant.Value = values.GetOneForMarshal(row)
	}
	return constant
}

func (f pyarrowFiles) column(name string) connector.Column {
	i := f.fields.Index(name)
	return connector.Column{Index: i, Name: name, Type: f.fields[i].Type.Arrow()}
}

// is compares a column with its value in a row.
func (f pyarrowFiles) is(name string, op connector.CompareOp, row int) connector.Expr {
	return connector.Compare{Op: op, Left: f.column(name), Right: literal(f.rows.Column(f.fields.Index(name)), row)}
}

// readMatching checks that every row is read that passes a filter, and counts all that are read.
func (f pyarrowFiles) readMatching(t *testing.T, req datafile.Request, expr connector.Expr) int {
	t.Helper()
	compiled, err := filter.Compile(expr)
	must(t, err)
	req.Filters = []*filter.Filter{compiled}
	columns := make(filter.Columns)
	for i, values := range f.rows.Columns() {
		columns[i] = values
	}
	matches, err := filter.Match(req.Filters, columns, int(f.rows.NumRows()))
	must(t, err)
	seen, count := f.readChecked(t, req, 1000)
	for row, isSeen := range seen {
		if matches(row) && !isSeen {
			t.Fatalf("%s: %s skipped row %d", req.Path, expr, row)
		}
	}
	return count
}

func (f pyarrowFiles) drawFilter(random *rand.Rand, depth int) connector.Expr {
	name := f.fields[random.IntN(f.fields.Index("list"))].Name
	switch random.IntN(3 + 4*min(depth, 1)) {
	case 0:
		return connector.IsNull{Input: f.column(name)}
	case 1, 2:
		operators := []connector.CompareOp{"=", "=", "=", "<>", "<", "<=", ">", ">=", connector.Distinct}
		return f.is(name, operators[random.IntN(len(operators))], random.IntN(int(f.rows.NumRows())))
	case 3:
		return connector.Not{Input: f.drawFilter(random, depth-1)}
	case 4:
		return connector.Or{Terms: []connector.Expr{f.drawFilter(random, depth-1), f.drawFilter(random, depth-1)}}
	}
	return connector.And{Terms: []connector.Expr{f.drawFilter(random, depth-1), f.drawFilter(random, depth-1)}}
}

func (f pyarrowFiles) testSkippingKeepsEveryMatchAndItsPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, path := range f.paths {
		for range 25 {
			f.readMatching(t, foreignRequest(t, path, f.fields), f.drawFilter(random, 2))
		}
		// The bounds leave NaN out, though it is above them.
		infinity := connector.Literal{Type: arrow.PrimitiveTypes.Float64, Value: math.Inf(1)}
		f.readMatching(t, foreignRequest(t, path, f.fields), connector.Compare{Op: ">", Left: f.column("real"), Right: infinity})
	}
}

func (f pyarrowFiles) testEveryOrderedTypeSkipsPages(t *testing.T) {
	for form, mostRows := range map[string]int{"overflow": 500, "no_index": 2500} {
		whole := foreignRequest(t, filepath.Join(f.folder, form+".parquet"), f.fields)
		f.readChecked(t, whole, 1000)
		for _, name := range strings.Fields("row tiny number unsigned huge single real money wide text fixed day clock at") {
			// Here the unsigned numbers have their top bits set, and the text is not ASCII.
			row := 4321
			for f.rows.Column(f.fields.Index(name)).IsNull(row) {
				row++
			}
			req := foreignRequest(t, whole.Path.String(), f.fields)
			count := f.readMatching(t, req, f.is(name, "=", row))
			if bytes := req.Meter.Bytes.Load(); count > mostRows || bytes*5000 > whole.Meter.Bytes.Load()*int64(mostRows+250) {
				t.Errorf("%s, one %s: read %d rows, and %d bytes of %d", form, name, count, bytes, whole.Meter.Bytes.Load())
			}
		}
	}
}

func (f pyarrowFiles) testForeignColumnsAreWidenedOrRefused(t *testing.T) {
	path := filepath.Join(f.folder, "dictionary.parquet")
	for _, test := range []struct{ name, typ, want string }{
		{"number", "BIGINT", "-3000"},
		{"NUMBER", "INT", "-3000"},
		{"money", "DECIMAL(12, 4)", "-750"},
		{"missing", "INT", array.NullValueStr},
		{"number", "SMALLINT", ""},
		{"unsigned", "INT", ""},
		{"money", "DECIMAL(9, 1)", ""},
		{"money", "INT", ""},
		{"day", "INT", ""},
		{"at", "TIMESTAMP(6) WITH LOCAL TIME ZONE", ""},
		{"list", "STRING", ""},
	} {
		var got string
		err := read(t, foreignRequest(t, path, fieldsOf(t, test.name, test.typ)), 1, func(batch datafile.Batch) bool {
			got = batch.Columns[0].ValueStr(0)
			return false
		})
		isRefused := err != nil && strings.Contains(err.Error(), path+`: column "`+test.name) && !strings.Contains(err.Error(), "corrupt")
		if got != test.want || isRefused != (test.want == "") {
			t.Errorf("%s as %s: got %q and error %v", test.name, test.typ, got, err)
		}
	}
}

func (f pyarrowFiles) testStatisticsOfAChangedTypeAreNotBelieved(t *testing.T) {
	// Narrowing wraps, so 7 is now in every page.
	req := foreignRequest(t, filepath.Join(f.folder, "plain.parquet"), fieldsOf(t, "row", "BIGINT"))
	req.IsForeign, req.Wanted = false, fieldsOf(t, "row", "TINYINT")
	tiny := arrow.PrimitiveTypes.Int8
	seven, err := filter.Compile(connector.Compare{Op: "=", Left: connector.Column{Type: tiny}, Right: connector.Literal{Type: tiny, Value: int64(7)}})
	must(t, err)
	req.Filters = []*filter.Filter{seven}
	rows := 0
	must(t, read(t, req, 1000, func(batch datafile.Batch) bool {
		rows += batch.Rows
		return true
	}))
	if rows != int(f.rows.NumRows()) {
		t.Errorf("read %d rows", rows)
	}
}

func (f pyarrowFiles) testWideRowsComeInSmallBatches(t *testing.T) {
	rows, most := 0, 0
	must(t, read(t, foreignRequest(t, filepath.Join(f.folder, "blobs.wide"), fieldsOf(t, "blob", "BYTES")), 8192, func(batch datafile.Batch) bool {
		rows, most = rows+batch.Rows, max(most, len(column.Bytes(batch.Columns[0])))
		return true
	}))
	if rows != 100 || most > 5<<20 {
		t.Errorf("read %d rows, in batches of up to %d bytes", rows, most)
	}
}

func (f pyarrowFiles) testRemoteFilesGiveTheSameRows(t *testing.T) {
	random, bucket := rand.New(rand.NewPCG(2, 0)), s3test.New(t)
	root, err := storage.Parse(bucket.Upload("files", os.DirFS(f.folder)))
	must(t, err)
	defer root.CloseStore()
	for _, path := range f.paths {
		for range 4 {
			req := foreignRequest(t, path, f.fields)
			req.Path, req.IsEager = root.Join(filepath.Base(path)), random.IntN(4) == 0
			f.readMatching(t, req, f.drawFilter(random, 1))
		}
	}
}
