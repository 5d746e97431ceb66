package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// cutHeader removes the format's signature, flags and extension. A reader is to ignore the
// extension and the lower half of the flags.
func cutHeader(data []byte) (rest []byte, ok bool) {
	data, ok = bytes.CutPrefix(data, []byte("PGCOPY\n\xff\r\n\x00"))
	if !ok || len(data) < 8 || binary.BigEndian.Uint16(data) != 0 {
		return nil, false
	}
	extension, data := int(int32At(data[4:])), data[8:]
	if extension < 0 || extension > len(data) {
		return nil, false
	}
	return data[extension:], true
}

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
		values := newColumn(column.Type, column.Native.(*columnType).wire)
		out.SetColumn(i, values)
		rows.fields = append(rows.fields, field{column, values})
	}
	return rows
}

type field struct {
	column *sqldb.Column
	values *column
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
		if row, r.started = cutHeader(row); !r.started {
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
		if row, err = f.values.decodeNext(row); err != nil {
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
