package pgwire

import (
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/internal/sqltext"
)

func (c *conn) extended(in incoming) error {
	if in.err != nil {
		return in.err
	}
	switch message := in.message.(type) {
	case *pgproto3.Parse:
		return c.parse(message)
	case *pgproto3.Bind:
		return c.bind(message, int(in.size))
	case *pgproto3.Describe:
		if message.ObjectType == 'S' {
			return c.describeStatement(message.Name)
		}
		return c.describePortal(message.Name)
	case *pgproto3.Execute:
		return c.execute(message)
	case *pgproto3.Close:
		if message.ObjectType == 'S' {
			c.dropStatement(message.Name)
		} else {
			c.closePortal(message.Name)
		}
		c.send(&pgproto3.CloseComplete{})
	case *pgproto3.Flush:
		return c.flush()
	}
	return nil
}

func (c *conn) bind(message *pgproto3.Bind, size int) error {
	name := message.DestinationPortal
	if name != "" && c.portals[name] != nil {
		return Errorf(codeDuplicatePortal, "portal %q already exists", name)
	}
	c.closePortal(name)
	s, err := c.statement(message.PreparedStatement)
	if err != nil {
		return err
	}
	args, err := c.arguments(s, message)
	if err != nil {
		return err
	}
	p := &portal{statement: s, args: args, formats: message.ResultFormatCodes, size: size + s.size()}
	if s.described != nil {
		p.promised = s.described.Columns
	}
	if err := c.keep(p.size); err != nil {
		return err
	}
	c.portals[name] = p
	c.send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) arguments(s *statement, message *pgproto3.Bind) ([]any, error) {
	if err := checkFormats(message.ParameterFormatCodes, len(message.Parameters), "parameter"); err != nil {
		return nil, err
	}
	args := make([]any, len(message.Parameters))
	for i, data := range message.Parameters {
		format := formatAt(message.ParameterFormatCodes, i)
		isBinary := format == pgtype.BinaryFormatCode && data != nil
		if s.parameterType(i).oid == 0 && s.described == nil && (isBinary || needsType(data)) {
			// Text can do without its type, and running the statement reports whatever is wrong with it.
			if description, err := c.describe(s); err == nil {
				s.described = &Description{Parameters: description.Parameters} // The client was told of no columns.
			} else if isBinary || errorResponse("", err).Code == codeCanceled {
				return nil, err
			}
		}
		var err error
		if args[i], err = s.parameterType(i).decode(format, data); err != nil {
			return nil, Errorf(errorResponse("", err).Code, "parameter $%d: %v", i+1, err)
		}
	}
	if s.described != nil {
		if wanted := max(len(s.declared), len(s.described.Parameters)); wanted != len(args) {
			return nil, Errorf(codeProtocol, "the client gave %d parameters, and the statement takes %d", len(args), wanted)
		}
	}
	return args, nil
}

// describePortal waits for the next message. That is nearly always the portal's
// Execute, whose result gives the columns at no cost.
func (c *conn) describePortal(name string) error {
	p := c.portals[name]
	switch {
	case p == nil && name == "":
		return Errorf(codeNoPortal, `portal "" does not exist`)
	case p == nil:
		description, err := c.describe(fetch(name, 0))
		if err != nil {
			return noPortal(name, err)
		}
		return c.sendColumns(description.Columns, nil)
	case p.result != nil:
		return c.sendColumns(p.result.Columns, p.formats)
	}
	c.undescribed = p
	return nil
}

func (c *conn) describeNow() error {
	p := c.undescribed
	c.undescribed = nil
	description, err := c.describe(p.statement)
	if err != nil {
		return err
	}
	p.promised = description.Columns
	return c.sendColumns(description.Columns, p.formats)
}

func (c *conn) execute(message *pgproto3.Execute) error {
	describe := c.undescribed != nil
	c.undescribed = nil
	limit := max(0, int64(int32(message.MaxRows)))
	p := c.portals[message.Portal]
	switch {
	case p == nil && message.Portal == "":
		return Errorf(codeNoPortal, `portal "" does not exist`)
	case p == nil:
		p = &portal{statement: fetch(message.Portal, limit)}
		defer p.close()
		err := c.runPortal(p, limit, false)
		if p.result == nil {
			return noPortal(message.Portal, err)
		}
		return err
	case p.statement.sql == "":
		if describe {
			c.send(&pgproto3.NoData{})
		}
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if describe {
		p.promised, p.noData = nil, true
	}
	err := c.runPortal(p, limit, describe)
	if err != nil {
		c.closePortal(message.Portal)
	}
	return err
}

// fetch reaches a cursor that SQL declared, which clients may treat as a portal. 0 rows is all.
func fetch(cursor string, rows int64) *statement {
	count := "ALL"
	if rows > 0 {
		count = strconv.FormatInt(rows, 10)
	}
	return &statement{sql: "FETCH " + count + " FROM " + sqltext.QuoteName(cursor)}
}

// noPortal stands in for a session's refusal of a FETCH that the client never wrote.
func noPortal(name string, err error) error {
	if class := errorResponse("", err).Code[:2]; class == "25" || class == "57" {
		return err
	}
	return Errorf(codeNoPortal, "portal %q does not exist", name)
}
