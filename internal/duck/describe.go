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

// Describe returns the columns of a scan with the given schema. Asking DuckDB takes
// milliseconds, and a catalog has thousands of columns of a few types, so those are kept.
func (db *DB) Describe(ctx context.Context, schema *arrow.Schema) ([]Column, error) {
	fields := schema.Fields()
	columns := make([]Column, len(fields))
	for i, name := range uniqueNames(fields) {
		known, ok := db.described.Load(typeKey(fields[i]))
		if !ok {
			return db.describeAfresh(ctx, schema)
		}
		columns[i] = known.(Column)
		columns[i].Name = name
	}
	return columns, nil
}

// typeKey is empty for a type whose text does not say all that DuckDB goes by.
func typeKey(field arrow.Field) string {
	switch field.Type.(type) {
	case arrow.NestedType, *arrow.DictionaryType:
		return ""
	}
	extension, _ := field.Metadata.GetValue("ARROW:extension:name")
	details, _ := field.Metadata.GetValue("ARROW:extension:metadata")
	return field.Type.String() + " " + extension + " " + details
}

func (db *DB) describeAfresh(ctx context.Context, schema *arrow.Schema) ([]Column, error) {
	c, err := db.connect()
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.SetBinder(func(string, string) (Table, error) { return Table{Schema: schema}, nil })
	query := "FROM " + ScanWith("", nil)
	rows, err := c.Texts(ctx, "DESCRIBE "+query)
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
		if key := typeKey(schema.Field(i)); key != "" {
			db.described.Store(key, columns[i])
		}
	}
	return columns, nil
}
