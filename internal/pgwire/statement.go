package pgwire

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
)

// A connection's statements and portals may hold as much as keptMessages of the
// largest messages, or minKept. Each is charged keptOverhead more, which bounds their number.
const (
	keptMessages = 4
	minKept      = 16 << 20
	keptOverhead = 512
)

// A statement is only text. Describing it may ask a source, so that waits until
// the client wants it, and a look-up is planned once, with its values.
type statement struct {
	// sql is empty for an empty statement.
	sql      string
	declared []uint32
	// described is what the client was last told, and what it decodes by.
	described *Description
}

func (s *statement) size() int { return keptOverhead + len(s.sql) + 4*len(s.declared) }

// parameterType has the id 0 if nothing has said what the parameter is.
func (s *statement) parameterType(i int) parameterType {
	switch {
	case i < len(s.declared) && s.declared[i] != 0:
		return parameterType{s.declared[i], true}
	case s.described != nil && i < len(s.described.Parameters):
		return parameterType{s.described.Parameters[i], false}
	}
	return parameterType{}
}

func (c *conn) parse(message *pgproto3.Parse) error {
	if message.Name != "" && c.statements[message.Name] != nil {
		return Errorf(codeDuplicateStatement, "prepared statement %q already exists", message.Name)
	}
	c.dropStatement(message.Name)
	parts, err := c.split(message.Query)
	if err != nil {
		return err
	}
	if len(parts) > 1 {
		return Errorf(codeSyntax, "cannot insert multiple commands into a prepared statement")
	}
	s := &statement{declared: message.ParameterOIDs}
	for i, declared := range s.declared {
		if declared == pgtype.UnknownOID {
			s.declared[i] = 0
		}
	}
	if len(parts) == 1 {
		s.sql = parts[0]
	}
	if err := c.keep(len(message.Name) + s.size()); err != nil {
		return err
	}
	c.statements[message.Name] = s
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) keep(size int) error {
	if limit := max(minKept, keptMessages*c.server.config.MaxMessageSize); c.statementBytes+size > limit {
		return Errorf(codeLimit, "this connection's prepared statements and portals hold over %d bytes: close some", limit)
	}
	c.statementBytes += size
	return nil
}

func (c *conn) dropStatement(name string) bool {
	s := c.statements[name]
	if s != nil {
		c.statementBytes -= len(name) + s.size()
		delete(c.statements, name)
	}
	return s != nil
}

func (c *conn) statement(name string) (*statement, error) {
	if s := c.statements[name]; s != nil {
		return s, nil
	}
	return nil, Errorf(codeNoStatement, "prepared statement %q does not exist", name)
}

func (c *conn) describe(s *statement) (description Description, err error) {
	if s.sql == "" {
		return description, nil
	}
	err = c.ask(func(ctx context.Context) (err error) {
		description, err = c.session.Describe(ctx, s.sql, s.declared)
		return err
	})
	return description, err
}

func (c *conn) describeStatement(name string) error {
	s, err := c.statement(name)
	if err != nil {
		return err
	}
	description, err := c.describe(s)
	if err != nil {
		return err
	}
	s.described = &description
	types := make([]uint32, max(len(s.declared), len(description.Parameters)))
	for i := range types {
		types[i] = cmp.Or(s.parameterType(i).oid, pgtype.TextOID)
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: types})
	return c.sendColumns(description.Columns, nil)
}

// sendColumns describes rows, or says that there are none.
func (c *conn) sendColumns(columns []Column, formats []int16) error {
	if columns == nil {
		c.send(&pgproto3.NoData{})
		return nil
	}
	if err := checkFormats(formats, len(columns), "result"); err != nil {
		return err
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, column := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(cString(column.Name)), DataTypeOID: column.Type, DataTypeSize: typeSize(column.Type),
			TypeModifier: column.Modifier, Format: formatAt(formats, i),
		}
	}
	c.send(&pgproto3.RowDescription{Fields: fields})
	return nil
}

func checkFormats(formats []int16, count int, of string) error {
	if len(formats) > 1 && len(formats) != count {
		return Errorf(codeProtocol, "the client gave %d %s formats, and %d are needed", len(formats), of, count)
	}
	for _, format := range formats {
		if format != pgtype.TextFormatCode && format != pgtype.BinaryFormatCode {
			return Errorf(codeProtocol, "there is no %s format %d", of, format)
		}
	}
	return nil
}

// formatAt reads a list of formats, in which none means text and one holds for all.
func formatAt(formats []int16, i int) int16 {
	if len(formats) == 0 {
		return pgtype.TextFormatCode
	}
	return formats[min(i, len(formats)-1)]
}
