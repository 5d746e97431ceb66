package format

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Schema is one version of a table's columns, keys and options.
type Schema struct {
	ID            int64             `json:"id"`
	Fields        Fields            `json:"fields"`
	PartitionKeys []string          `json:"partitionKeys"`
	PrimaryKeys   []string          `json:"primaryKeys"`
	Options       map[string]string `json:"options"`
}

// ListSchemas lists the schemas in a table's or branch's folder. Any other folder has none.
func ListSchemas(ctx context.Context, folder storage.Path) (Listing, error) {
	return list(ctx, folder, "schema")
}

// ReadSchema reads one version of a table's schema.
func ReadSchema(ctx context.Context, folder storage.Path, listed Listing, id int64) (*Schema, error) {
	schema, _, err := readJSON(ctx, folder, listed, "schema", strconv.FormatInt(id, 10), (*Schema).validate)
	return schema, err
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

// The merge engines.
const (
	Deduplicate   = "deduplicate"
	FirstRow      = "first-row"
	PartialUpdate = "partial-update"
	Aggregation   = "aggregation"
)

// MergeEngine means nothing to an append table, which gets the default.
func (s *Schema) MergeEngine() string {
	if engine := s.Options["merge-engine"]; engine != "" && len(s.PrimaryKeys) > 0 {
		return strings.ToLower(engine)
	}
	return Deduplicate
}

// IgnoresDelete reads ignore-delete, under its own name or an older one.
func (s *Schema) IgnoresDelete() bool {
	for _, prefix := range []string{"", "first-row.", "deduplicate.", "partial-update."} {
		if _, isSet := s.Options[prefix+"ignore-delete"]; isSet {
			return s.Flag(prefix + "ignore-delete")
		}
	}
	return false
}

// ColumnsOfOption returns the positions of the columns that an option lists.
func (s *Schema) ColumnsOfOption(option string) ([]int, error) {
	if s.Options[option] == "" {
		return nil, nil
	}
	var columns []int
	for name := range strings.SplitSeq(s.Options[option], ",") {
		position := s.Fields.Index(strings.TrimSpace(name))
		if position < 0 {
			return nil, fmt.Errorf("%s names %q, which is not a column: correct the option", option, name)
		}
		columns = append(columns, position)
	}
	return columns, nil
}

// WithOptionsOf returns the schema with the options of a newer one. If a column has since been
// renamed or dropped, it keeps those of its own options that name columns.
func (s *Schema) WithOptionsOf(newer *Schema) *Schema {
	mixed := *s
	mixed.Options = maps.Clone(newer.Options)
	lostName := slices.ContainsFunc(s.Fields, func(old Field) bool {
		field, _ := newer.Fields.WithID(old.ID)
		return field.Name != old.Name
	})
	if !lostName || mixed.Options == nil {
		return &mixed
	}
	namesColumns := func(option, _ string) bool {
		return strings.HasPrefix(option, "fields.") || option == "sequence.field" || option == "bucket-key" ||
			option == "partial-update.remove-record-on-sequence-group"
	}
	maps.DeleteFunc(mixed.Options, namesColumns)
	for option, value := range s.Options {
		if namesColumns(option, value) {
			mixed.Options[option] = value
		}
	}
	return &mixed
}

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
