package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

// copyHeader is the format's signature, no flags and no extension.
var copyHeader = []byte("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00")

var (
	copyTrailer  = []byte{0xff, 0xff}
	errMalformed = errors.New("PostgreSQL sent rows that do not fit the table's columns; if the table was just altered, run the query again")
)

// meterStep is how many bytes are counted at a time, to keep the shared meter cheap.
const meterStep = 32 << 10

func (s *session) Run(ctx context.Context, statement sqldb.Statement, out *sqldb.Batcher, meter *connector.Meter) error {
	rows := &copyRows{out: out, meter: meter}
	for i, column := range statement.Columns {
		builder := out.Column(i)
		rows.fields = append(rows.fields, field{column, builder, newDecoder(column.Native.(*columnType).wire, builder)})
	}
	defer rows.flushMeter()

	return s.withConn(ctx, func(conn *pgx.Conn) error {
		meter.Requests.Add(1)
		tag, err := conn.PgConn().CopyTo(ctx, rows, "COPY ("+statement.SQL+") TO STDOUT (FORMAT binary)")
		switch {
		case rows.err != nil:
			return rows.err
		case err != nil:
			return explainStatement(ctx, err, conn.IsClosed())
		case tag.RowsAffected() != rows.count:
			return errMalformed
		}
		return nil
	})
}

// copyRows decodes the output of a binary COPY. The protocol sends one row a
// message, with the header before the first, and pgx writes one message at a time.
type copyRows struct {
	fields []field
	out    *sqldb.Batcher
	meter  *connector.Meter

	started   bool
	count     int64
	unmetered int
	err       error
}

type field struct {
	column  *sqldb.Column
	builder array.Builder
	decode  decoder
}

func (r *copyRows) Write(message []byte) (int, error) {
	if r.unmetered += len(message); r.unmetered >= meterStep {
		r.flushMeter()
	}
	row := message
	if !r.started {
		if row, r.started = bytes.CutPrefix(message, copyHeader); !r.started {
			r.err = errMalformed
			return 0, r.err
		}
	}
	if len(row) == 0 || bytes.Equal(row, copyTrailer) {
		return len(message), nil
	}
	r.count++
	r.err = r.out.AddRow(func() (int, error) { return len(row), r.decodeRow(row) })
	return len(message), r.err
}

func (r *copyRows) flushMeter() {
	r.meter.Bytes.Add(int64(r.unmetered))
	r.unmetered = 0
}

func (r *copyRows) decodeRow(row []byte) error {
	if len(r.fields) == 0 {
		return nil
	}
	if len(row) < 2 || int(binary.BigEndian.Uint16(row)) != len(r.fields) {
		return errMalformed
	}
	row = row[2:]
	for i := range r.fields {
		f := &r.fields[i]
		var err error
		if row, err = decodeNext(row, f.builder, f.decode); err != nil {
			if errors.Is(err, errMalformed) {
				return err
			}
			return f.column.Unreadable(err)
		}
	}
	if len(row) > 0 {
		return errMalformed
	}
	return nil
}

// decodeNext appends the value that leads data, after its length, and returns the rest.
func decodeNext(data []byte, builder array.Builder, decode decoder) ([]byte, error) {
	if len(data) < 4 {
		return nil, errMalformed
	}
	length, data := int(int32(binary.BigEndian.Uint32(data))), data[4:]
	switch {
	case length < 0:
		builder.AppendNull()
		return data, nil
	case length > len(data):
		return nil, errMalformed
	}
	return data[length:], decode(data[:length])
}
