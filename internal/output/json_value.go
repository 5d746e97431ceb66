package output

import (
	"encoding/hex"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// JSONValue returns a function that appends a column's value at a row, as the jsonl
// format writes it. No digit or character is lost.
func JSONValue(column arrow.Array) func(dst []byte, row int) []byte { return jsonCell(column) }

// jsonKeys numbers repeated names, of which a JSON reader would keep only one.
func jsonKeys(fields []arrow.Field) [][]byte {
	names := map[string]bool{}
	for _, field := range fields {
		names[field.Name] = true
	}
	keys := make([][]byte, len(fields))
	used := map[string]bool{}
	for i, field := range fields {
		name := field.Name
		for n := 1; used[name] || name != field.Name && names[name]; n++ {
			name = fmt.Sprintf("%s_%d", field.Name, n)
		}
		used[name] = true
		keys[i] = append(appendJSONString(nil, []byte(name)), ':')
	}
	return keys
}

func jsonCell(column arrow.Array) cell { return orNull(column, "null", jsonValueCell(column)) }

func jsonValueCell(column arrow.Array) cell {
	switch column := column.(type) {
	case *array.Boolean:
		return textCell(column)
	case *array.Float32, *array.Float64:
		return jsonFloatCell(textCell(column))
	case interface{ Value(int) []byte }:
		return quotedCell(func(dst []byte, row int) []byte { return hex.AppendEncode(dst, column.Value(row)) })
	case *array.Struct:
		fields := make([]cell, column.NumField())
		for i := range fields {
			fields[i] = jsonCell(column.Field(i))
		}
		return objectCell(jsonKeys(column.DataType().(*arrow.StructType).Fields()), fields)
	case *array.Map:
		key, item := quotedCell(textCell(column.Keys())), jsonCell(column.Items())
		return listCell(column, '{', '}', func(dst []byte, at int) []byte { return item(append(key(dst, at), ':'), at) })
	case array.ListLike:
		return listCell(column, '[', ']', jsonCell(column.ListValues()))
	case *array.SparseUnion:
		return unionCell(column, jsonCell)
	}
	if isNumber(column.DataType()) {
		return textCell(column)
	}
	if temporal := temporalCell(column, true); temporal != nil {
		return quotedCell(temporal)
	}
	return quotedCell(textCell(column))
}

// nonFinite holds strings for the floats that JSON has no number for.
var nonFinite = map[string]string{"nan": `"NaN"`, "inf": `"Infinity"`, "-inf": `"-Infinity"`}

func jsonFloatCell(number cell) cell {
	return func(dst []byte, row int) []byte {
		start := len(dst)
		if dst = number(dst, row); dst[len(dst)-1] > '9' {
			return append(dst[:start], nonFinite[string(dst[start:])]...)
		}
		return dst
	}
}

func objectCell(keys [][]byte, values []cell) cell {
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		for i, value := range values {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = value(append(dst, keys[i]...), row)
		}
		return append(dst, '}')
	}
}

func listCell(column array.ListLike, opening, closing byte, element cell) cell {
	return func(dst []byte, row int) []byte {
		dst = append(dst, opening)
		start, end := column.ValueOffsets(row)
		for at := start; at < end; at++ {
			if at > start {
				dst = append(dst, ',')
			}
			dst = element(dst, int(at))
		}
		return append(dst, closing)
	}
}

func quotedCell(text cell) cell {
	var scratch []byte
	return func(dst []byte, row int) []byte {
		scratch = text(scratch[:0], row)
		return appendJSONString(dst, scratch)
	}
}

// appendJSONString quotes text, which DuckDB has already checked to be UTF-8.
func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	for i, b := range text {
		switch {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b == '\n':
			dst = append(dst, `\n`...)
		case b == '\t':
			dst = append(dst, `\t`...)
		case b < ' ' || b == 0x7f:
			dst = fmt.Appendf(dst, `\u%04x`, b)
		case b&0xe0 == 0x80 && i > 0 && text[i-1] == 0xc2: // U+0080 to U+009F are controls too.
			dst = fmt.Appendf(dst[:len(dst)-1], `\u%04x`, b)
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
