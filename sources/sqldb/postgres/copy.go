package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/sqldb"
)

// copyHeader is the format's signature, no flags and no extension.
var copyHeader = []byte("PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00")

var (
	copyTrailer  = []byte{0xff, 0xff}
	errMalformed = errors.New("PostgreSQL sent rows that do not fit the columns that Scant expected")
)

// meterStep is how many bytes are counted at a time, to keep the shared meter cheap.
const meterStep = 32 << 10

// copyRows decodes the output of a binary COPY. The protocol sends one row a
// message, with the header before the first.
type copyRows struct {
	fields []field
	out    *sqldb.Batcher
	meter  *connector.Meter

	started   bool
	count     int64
	unmetered int
}

func newCopyRows(columns []*sqldb.Column, out *sqldb.Batcher, meter *connector.Meter) *copyRows {
	rows := &copyRows{out: out, meter: meter}
	for i, column := range columns {
		builder := out.Column(i)
		rows.fields = append(rows.fields, field{column, builder, newDecoder(column.Native.(*columnType).wire, builder)})
	}
	return rows
}

type field struct {
	column  *sqldb.Column
	builder array.Builder
	decode  decoder
}

func (r *copyRows) receive(message pgproto3.BackendMessage) error {
	switch message := message.(type) {
	case *pgproto3.CopyData:
		return r.add(message.Data)
	case *pgproto3.CommandComplete:
		if pgconn.NewCommandTag(string(message.CommandTag)).RowsAffected() != r.count {
			return errMalformed
		}
	}
	return nil
}

func (r *copyRows) add(row []byte) error {
	if r.unmetered += len(row); r.unmetered >= meterStep {
		r.flushMeter()
	}
	if !r.started {
		if row, r.started = bytes.CutPrefix(row, copyHeader); !r.started {
			return errMalformed
		}
	}
	if len(row) == 0 || bytes.Equal(row, copyTrailer) {
		return nil
	}
	r.count++
	return r.out.AddRow(func() (int, error) { return len(row), r.decodeRow(row) })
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
