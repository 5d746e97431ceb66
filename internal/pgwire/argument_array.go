package pgwire

import (
	"io"

	"github.com/jackc/pgx/v5/pgtype"
)

// maxDimensions is PostgreSQL's limit.
const maxDimensions = 6

// decodeArray reads an array of t as a list, or as lists of lists.
func (t parameterType) decodeArray(format int16, data []byte) (any, error) {
	if data == nil {
		return t.typed(nil, "[]"), nil
	}
	split, code := splitTextArray, codeBadText
	if format == pgtype.BinaryFormatCode {
		split, code = splitBinaryArray, codeBadBinary
	}
	lengths, elements, err := split(data)
	count := min(1, len(lengths))
	for _, length := range lengths {
		count = min(count*length, len(elements)+1)
	}
	if err != nil || count != len(elements) || len(lengths) > maxDimensions {
		return nil, Errorf(code, "it is not an array of %s", typeName(t.oid))
	}
	values := make([]any, len(elements))
	if count == 0 {
		return t.typed(values, "[]"), nil
	}
	for i, element := range elements {
		if values[i], err = t.decode(format, element); err != nil {
			return nil, err
		}
	}
	for depth := len(lengths) - 1; depth > 0; depth-- {
		var lists []any
		for ; len(values) > 0; values = values[lengths[depth]:] {
			lists = append(lists, values[:lengths[depth]])
		}
		values = lists
	}
	return compact(values), nil
}

// compact gives a list of plain integers its own type, for which the constant is much shorter.
func compact(values []any) any {
	switch values[0].(type) {
	case int16:
		return allOf[int16](values)
	case int32:
		return allOf[int32](values)
	case int64:
		return allOf[int64](values)
	}
	return values
}

func allOf[T any](values []any) any {
	typed := make([]T, len(values))
	for i, value := range values {
		var ok bool
		if typed[i], ok = value.(T); !ok {
			return values
		}
	}
	return typed
}

func splitTextArray(data []byte) (lengths []int, elements [][]byte, err error) {
	texts, err := withCodecs(func(m *pgtype.Map) (texts pgtype.Array[pgtype.Text], err error) {
		err = m.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, data, &texts)
		return texts, err
	})
	for _, dimension := range texts.Dims {
		lengths = append(lengths, int(dimension.Length))
	}
	elements = make([][]byte, len(texts.Elements))
	for i, text := range texts.Elements {
		if text.Valid {
			elements[i] = append([]byte{}, text.String...)
		}
	}
	return lengths, elements, err
}

// splitBinaryArray believes no length that the bytes do not bear out. See arrayBinary for the form.
func splitBinaryArray(data []byte) (lengths []int, elements [][]byte, err error) {
	next := func() int {
		if len(data) < 4 {
			err = io.ErrUnexpectedEOF
			return 0
		}
		value := int32(network.Uint32(data))
		data = data[4:]
		return int(value)
	}
	dimensions, _, _ := next(), next(), next()
	for range min(dimensions, maxDimensions+1) {
		length, _ := next(), next()
		lengths = append(lengths, max(0, length))
	}
	for len(data) > 0 && err == nil {
		switch size := next(); {
		case size == -1:
			elements = append(elements, nil)
		case size < 0 || size > len(data):
			err = io.ErrUnexpectedEOF
		default:
			elements, data = append(elements, data[:size]), data[size:]
		}
	}
	return lengths, elements, err
}
