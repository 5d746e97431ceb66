package format

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NewFormatSchema makes the schema of a format table: a file's columns, and then those of
// the partition folders, which take the place of any that have their names.
func NewFormatSchema(file, partition Fields) *Schema {
	file = slices.DeleteFunc(file, func(field Field) bool {
		return slices.ContainsFunc(partition, func(key Field) bool { return strings.EqualFold(key.Name, field.Name) })
	})
	s := &Schema{Fields: slices.Concat(file, partition)}
	for i := range s.Fields {
		s.Fields[i].ID = i
	}
	for _, field := range partition {
		s.PartitionKeys = append(s.PartitionKeys, field.Name)
	}
	return s
}

// ParseFolders reads paths of KEY=VALUE folders as rows like those of DecodeRow. A column is a
// BIGINT or a DATE if that loses nothing of any of its values, and otherwise a STRING.
func ParseFolders(folders []string) (Fields, [][]any, error) {
	var names []string
	rows := make([][]any, len(folders))
	for i, folder := range folders {
		var keys []string
		for part := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' }) {
			key, value, found := strings.Cut(part, "=")
			if !found || key == "" || slices.Contains(keys, unescape(key)) {
				return nil, nil, fmt.Errorf("folder %q is not a partition: name each level KEY=VALUE, with a key of its own", folder)
			}
			keys, rows[i] = append(keys, unescape(key)), append(rows[i], folderValue(value))
		}
		if i == 0 {
			names = keys
		} else if !slices.Equal(keys, names) {
			return nil, nil, fmt.Errorf("folders %q and %q have different partition keys: keep one layout", folders[0], folder)
		}
	}
	fields := make(Fields, len(names))
	for i, name := range names {
		fields[i] = Field{Name: name, Type: Type{Kind: VarChar, Precision: math.MaxInt32}}
		if convertColumn(rows, i, parseInteger) {
			fields[i].Type = Type{Kind: BigInt}
		} else if convertColumn(rows, i, parseDate) {
			fields[i].Type = Type{Kind: Date}
		}
	}
	return fields, rows, nil
}

func folderValue(text string) any {
	if text == defaultPartitionName || text == "__HIVE_DEFAULT_PARTITION__" {
		return nil
	}
	return []byte(unescape(text))
}

// unescape leaves text with a stray % as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func parseInteger(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == text
}

func parseDate(text string) (int64, bool) {
	day, err := time.Parse(time.DateOnly, text)
	return day.Unix() / (24 * 60 * 60), err == nil
}

// convertColumn changes a column only if it has values, and all of them parse.
func convertColumn(rows [][]any, column int, parse func(string) (int64, bool)) bool {
	parsed := make(map[int]int64)
	for i, row := range rows {
		if text, isText := row[column].([]byte); isText {
			var ok bool
			if parsed[i], ok = parse(string(text)); !ok {
				return false
			}
		}
	}
	for i, value := range parsed {
		rows[i][column] = value
	}
	return len(parsed) > 0
}
