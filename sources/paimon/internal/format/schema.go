package format

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Schema is one version of a table's columns, keys and options.
type Schema struct {
	Fields        Fields            `json:"fields"`
	PartitionKeys []string          `json:"partitionKeys"`
	PrimaryKeys   []string          `json:"primaryKeys"`
	Options       map[string]string `json:"options"`
}

// IsTable reports whether a folder holds a table.
func IsTable(ctx context.Context, root storage.Path) (bool, error) {
	_, found, err := highestID(ctx, root, "schema")
	return found, err
}

// LatestSchema reads the newest schema, whose id must be at least minID.
func LatestSchema(ctx context.Context, root storage.Path, minID int64) (*Schema, int64, error) {
	id, _, err := highestID(ctx, root, "schema")
	if err != nil {
		return nil, 0, err
	}
	id = max(id, minID)
	schema, err := ReadSchema(ctx, root, id)
	return schema, id, err
}

// ReadSchema reads one version of a table's schema.
func ReadSchema(ctx context.Context, root storage.Path, id int64) (*Schema, error) {
	return readNumbered(ctx, root, "schema", id, (*Schema).validate)
}

func (s *Schema) validate() error {
	if len(s.Fields) == 0 {
		return fmt.Errorf("it has no fields")
	}
	for _, name := range slices.Concat(s.PartitionKeys, s.PrimaryKeys) {
		if s.Fields.Index(name) < 0 {
			return fmt.Errorf("the key %q is not a field", name)
		}
	}
	if len(s.PrimaryKeys) > 0 && len(s.KeyColumns()) == 0 {
		return fmt.Errorf("the primary key holds only partition columns")
	}
	return nil
}

// Flag reports whether an option is set to true.
func (s *Schema) Flag(option string) bool { return strings.EqualFold(s.Options[option], "true") }

// PartitionColumns returns the positions of the partition keys.
func (s *Schema) PartitionColumns() []int {
	columns := make([]int, len(s.PartitionKeys))
	for i, name := range s.PartitionKeys {
		columns[i] = s.Fields.Index(name)
	}
	return columns
}

// KeyColumns returns the positions of the columns by which files are sorted:
// the primary key without the partition keys. An append table has none.
func (s *Schema) KeyColumns() []int {
	var columns []int
	for _, name := range s.PrimaryKeys {
		if !slices.Contains(s.PartitionKeys, name) {
			columns = append(columns, s.Fields.Index(name))
		}
	}
	return columns
}

// Select returns the fields at some positions.
func (s *Schema) Select(columns []int) Fields {
	fields := make(Fields, len(columns))
	for i, column := range columns {
		fields[i] = s.Fields[column]
	}
	return fields
}
