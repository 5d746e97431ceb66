package duck

// #include "capi.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/cgo"
	"strings"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// callbackFailed is all that DuckDB is told of a callback's error. The error itself stays in Go.
const callbackFailed = "a scan of an attached source failed"

// A Binder returns the table for the two arguments of a scan call. It is called
// when a statement is prepared, and again when it is run.
type Binder func(target, arguments string) (Table, error)

// Table is what a scan call reads.
type Table struct {
	Schema        *arrow.Schema
	EstimatedRows int64
	// Ordered keeps DuckDB from sharing the rows out among its threads.
	Ordered bool
	// Open may be called several times, and from any thread.
	Open func() Stream
}

// Stream is one reading of a Table.
type Stream interface {
	// Next returns a batch with rows, which the caller releases, or io.EOF.
	Next() (arrow.RecordBatch, error)
	Close()
}

// boundScan is the bind data of a scan call.
type boundScan struct {
	conn  *Conn
	table Table
}

func (db *DB) registerScan() error {
	function := mapping.CreateTableFunction()
	defer mapping.DestroyTableFunction(&function)
	text := mapping.CreateLogicalType(mapping.TypeVarchar)
	defer mapping.DestroyLogicalType(&text)

	mapping.TableFunctionSetName(function, sqltree.ScanFunction)
	mapping.TableFunctionAddParameter(function, text)
	mapping.TableFunctionAddParameter(function, text)
	mapping.TableFunctionSupportsProjectionPushdown(function, true)
	mapping.TableFunctionSetExtraInfo(function, newHandle(db), C.scantFreeHandle)
	mapping.TableFunctionSetBind(function, C.scantBind)
	mapping.TableFunctionSetInit(function, C.scantInit)
	mapping.TableFunctionSetFunction(function, C.scantFill)
	if mapping.RegisterTableFunction(db.admin.handle, function) == mapping.StateError {
		return errors.New("DuckDB refused the scan function")
	}
	return nil
}

//export scantBind
func scantBind(pointer unsafe.Pointer) {
	info := mapping.BindInfo{Ptr: pointer}
	var client mapping.ClientContext
	mapping.TableFunctionGetClientContext(info, &client)
	defer mapping.DestroyClientContext(&client)
	db := handleValue(mapping.BindGetExtraInfo(info)).(*DB)
	conn, ok := db.conns.Load(mapping.ClientContextGetConnectionId(client))
	if !ok || !conn.(*Conn).guard(func() error { return conn.(*Conn).bind(info) }) {
		mapping.BindSetError(info, callbackFailed)
	}
}

//export scantInit
func scantInit(pointer unsafe.Pointer) {
	info := mapping.InitInfo{Ptr: pointer}
	bound := handleValue(mapping.InitGetBindData(info)).(*boundScan)
	if !bound.conn.guard(func() error { return bound.init(info) }) {
		mapping.InitSetError(info, callbackFailed)
	}
}

//export scantFill
func scantFill(pointer, chunk unsafe.Pointer) {
	info := mapping.FunctionInfo{Ptr: pointer}
	scan := handleValue(mapping.FunctionGetInitData(info)).(*runningScan)
	if !scan.conn.guard(func() error { return scan.fill(mapping.DataChunk{Ptr: chunk}) }) {
		mapping.FunctionSetError(info, callbackFailed)
	}
}

// guard runs a callback's work and reports whether it succeeded. A panic that
// unwound into DuckDB would end the process.
func (c *Conn) guard(work func() error) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			c.recordFailure(fmt.Errorf("%s: %v", callbackFailed, cause))
		}
	}()
	err := work()
	if err != nil {
		c.recordFailure(err)
	}
	return err == nil
}

func (c *Conn) bind(info mapping.BindInfo) error {
	c.mu.Lock()
	binder := c.binder
	c.mu.Unlock()
	if binder == nil {
		return errors.New("a source was read outside a query")
	}
	table, err := binder(textParameter(info, 0), textParameter(info, 1))
	if err != nil {
		return err
	}

	fields := table.Schema.Fields()
	if len(fields) == 0 {
		// DuckDB needs a column even to count rows. Nothing reads it.
		fields = []arrow.Field{{Name: "unused", Type: arrow.FixedWidthTypes.Boolean}}
	}
	types, err := c.columnTypes(fields)
	if err != nil {
		return err
	}
	for i, name := range uniqueNames(fields) {
		mapping.BindAddResultColumn(info, name, types[i])
		mapping.DestroyLogicalType(&types[i])
	}
	// DuckDB would delete a LIMIT that an exact count seems to make needless.
	mapping.BindSetCardinality(info, mapping.IdxT(table.EstimatedRows), false)
	mapping.BindSetBindData(info, newHandle(&boundScan{c, table}), C.scantFreeHandle)
	return nil
}

func (b *boundScan) init(info mapping.InitInfo) error {
	scan := &runningScan{conn: b.conn}
	var fields []arrow.Field
	for i := range mapping.InitGetColumnCount(info) {
		// Any other index is a column that DuckDB asks for only to count rows.
		if index := mapping.InitGetColumnIndex(info, i); index < mapping.IdxT(b.table.Schema.NumFields()) {
			scan.columns = append(scan.columns, scanColumn{input: int(index), output: i})
			fields = append(fields, b.table.Schema.Field(int(index)))
		}
	}
	var err error
	if scan.importer, err = b.conn.newImporter(fields); err != nil {
		return err
	}
	scan.stream = b.table.Open()
	if !b.table.Ordered {
		mapping.InitSetMaxThreads(info, mapping.IdxT(runtime.NumCPU()))
	}
	mapping.InitSetInitData(info, newHandle(scan), C.scantFreeHandle)
	return nil
}

func textParameter(info mapping.BindInfo, index mapping.IdxT) string {
	value := mapping.BindGetParameter(info, index)
	defer mapping.DestroyValue(&value)
	if mapping.IsNullValue(value) {
		return ""
	}
	return mapping.GetVarchar(value)
}

// uniqueNames numbers the names that DuckDB, which ignores case, would take for repeats.
// It takes a name as UTF-8 that ends at a NUL.
func uniqueNames(fields []arrow.Field) []string {
	names := make([]string, len(fields))
	taken := map[string]bool{"": true}
	for i, field := range fields {
		name := strings.ToValidUTF8(strings.ReplaceAll(field.Name, "\x00", "\ufffd"), "\ufffd")
		names[i] = name
		for n := 1; taken[strings.ToLower(names[i])]; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

// newHandle lets DuckDB hold a Go value, until it calls scantFreeHandle.
func newHandle(value any) unsafe.Pointer {
	cell := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(cell) = cgo.NewHandle(value)
	return cell
}

func handleValue(cell unsafe.Pointer) any { return (*(*cgo.Handle)(cell)).Value() }

//export scantFreeHandle
func scantFreeHandle(cell unsafe.Pointer) {
	if scan, ok := handleValue(cell).(*runningScan); ok {
		scan.close()
	}
	(*(*cgo.Handle)(cell)).Delete()
	C.free(cell)
}
