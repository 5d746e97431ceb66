package sqldriver

import (
	"database/sql/driver"
	"io"
	"iter"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
)

type rows struct {
	result *scant.Rows
	fields []arrow.Field
	next   func() (arrow.RecordBatch, error, bool)
	stop   func()

	// columns read the current batch, which has count rows.
	columns   []reader
	at, count int
}

func newRows(result *scant.Rows) *rows {
	r := &rows{result: result}
	if schema := result.Schema(); schema != nil {
		r.fields = schema.Fields()
	}
	r.next, r.stop = iter.Pull2(result.Batches())
	return r
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = field.Name
	}
	return names
}

func (r *rows) Next(values []driver.Value) error {
	for r.at == r.count {
		batch, err, ok := r.next()
		if !ok {
			return io.EOF
		} else if err != nil {
			return err
		}
		r.columns, r.at, r.count = r.columns[:0], 0, int(batch.NumRows())
		for _, column := range batch.Columns() {
			r.columns = append(r.columns, readerOf(column))
		}
	}
	for i, read := range r.columns {
		values[i] = read(r.at)
	}
	r.at++
	return nil
}

// Close closes the result first, since breaking off its loop would drop the error.
func (r *rows) Close() error {
	defer r.stop()
	return r.result.Close()
}

// ColumnTypeDatabaseTypeName leaves out a decimal's size, as database/sql asks.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	name := scant.SQLType(r.fields[i])
	if _, _, isDecimal := r.ColumnTypePrecisionScale(i); isDecimal {
		return "DECIMAL"
	}
	return strings.Trim(name, `"`)
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	decimal, ok := r.fields[i].Type.(arrow.DecimalType)
	if !ok || !strings.HasPrefix(scant.SQLType(r.fields[i]), "DECIMAL") {
		return 0, 0, false
	}
	return int64(decimal.GetPrecision()), int64(decimal.GetScale()), true
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type { return scanType(r.fields[i].Type) }
