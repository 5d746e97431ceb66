package duck

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
)

// Column is a column as a query sees it.
type Column struct {
	Name, Type string
	Arrow      arrow.DataType
}

// Describe returns the columns of a scan with the given schema. It replaces the connection's binder.
func (c *Conn) Describe(ctx context.Context, schema *arrow.Schema) ([]Column, error) {
	if schema.NumFields() == 0 {
		return nil, nil
	}
	c.SetBinder(func(string, string) (Table, error) { return Table{Schema: schema}, nil })
	defer c.SetBinder(nil)
	query := "FROM " + ScanWith("", nil)
	rows, err := c.queryTexts(ctx, "DESCRIBE "+query)
	if err != nil {
		return nil, err
	}
	statement, err := c.Prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	result, err := statement.Schema()
	if err != nil {
		return nil, err
	}
	columns := make([]Column, len(rows))
	for i, row := range rows {
		columns[i] = Column{Name: row[0], Type: row[1], Arrow: result.Field(i).Type}
	}
	return columns, nil
}
