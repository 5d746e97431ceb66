package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// Run meters the size of the values that SQLite returns.
func (s *session) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return s.explain(ctx, err)
	}
	defer func() { _ = conn.Close() }()
	return s.runOn(ctx, conn, statement, out, meter)
}

func (s *session) runOn(ctx context.Context, conn *sql.Conn, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	meter.Requests.Add(1)
	// The driver's own rows spare a lock and a copy for each value.
	err := conn.Raw(func(raw any) error {
		held, err := holdColumns(ctx, raw.(driver.QueryerContext), statement.Tables)
		if err != nil {
			return err
		}
		defer func() { _ = held.Close() }()
		rows, err := raw.(driver.QueryerContext).QueryContext(ctx, statement.SQL, nil)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }() // It repeats the error of Next.
		return copyRows(rows, statement.Columns, out, meter)
	})
	return s.explain(ctx, err)
}

func copyRows(rows driver.Rows, columns []*sqldb.Column, out *sqldb.Batcher, meter *connector.Meter) error {
	values := make([]driver.Value, len(columns))
	appenders := make([]func(array.Builder, any) bool, len(columns))
	for i, column := range columns {
		if appenders[i] = appendValue; column.Native.(*columnType).computed {
			appenders[i] = appendComputed
		}
	}
	fill := func() (bytes int, err error) {
		for i, value := range values {
			if !appenders[i](out.Column(i), value) {
				return 0, columns[i].Unreadable(misfit(value, columns[i].Native.(*columnType).kind))
			}
			bytes += size(value)
		}
		meter.Bytes.Add(int64(bytes))
		return bytes, nil
	}
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := out.AddRow(fill); err != nil {
			return err
		}
	}
}

// appendValue reports whether the value fits the builder's type. If not, the
// builder is of no further use.
func appendValue(builder array.Builder, value any) (ok bool) {
	if value == nil {
		builder.AppendNull()
		return true
	}
	var t time.Time
	switch b := builder.(type) {
	case *array.Int64Builder:
		return add(b, toBigint, value)
	case *array.Float64Builder:
		return add(b, toDouble, value)
	case *array.BooleanBuilder:
		return add(b, toBoolean, value)
	case *array.StringBuilder:
		return add(b, toVarchar, value)
	case *array.BinaryBuilder:
		var blob []byte
		blob, ok = value.([]byte)
		b.Append(blob)
	case *array.Date32Builder:
		t, ok = toDate(value)
		b.Append(arrow.Date32(t.Unix() / secondsPerDay))
	case *array.TimestampBuilder:
		t, ok = toTimestamp(value)
		b.Append(arrow.Timestamp(t.UnixMicro()))
	}
	return ok
}

// appendComputed is appendValue for a value in its plain form.
func appendComputed(builder array.Builder, value any) bool {
	if value == nil {
		return appendValue(builder, nil)
	}
	switch b := builder.(type) {
	case *array.Int8Builder:
		return add(b, toInteger[int8], value)
	case *array.Int16Builder:
		return add(b, toInteger[int16], value)
	case *array.Int32Builder:
		return add(b, toInteger[int32], value)
	case *array.Date32Builder:
		return add(b, toInteger[arrow.Date32], value)
	case *array.TimestampBuilder:
		return add(b, toInteger[arrow.Timestamp], value)
	case *array.Decimal128Builder:
		return add(b, toDecimal, value)
	case *array.Float64Builder:
		if value == "NaN" {
			value = math.NaN()
		}
	}
	return appendValue(builder, value)
}

func add[T any](builder interface{ Append(T) }, convert func(any) (T, bool), value any) bool {
	converted, ok := convert(value)
	builder.Append(converted)
	return ok
}

func size(value any) int {
	switch value := value.(type) {
	case nil:
		return 0
	case string:
		return len(value)
	case []byte:
		return len(value)
	}
	return 8
}
