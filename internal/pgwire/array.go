package pgwire

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow/array"
)

func (w *rowWriter) arrayText(list array.ListLike, element uint32) cell {
	value, isNull := fromText(w.textCell(list.ListValues(), element), appendElement), nullsOf(list.ListValues())
	return func(dst []byte, row int) []byte {
		dst = append(dst, '{')
		start, end := list.ValueOffsets(row)
		for at := int(start); at < int(end); at++ {
			if at > int(start) {
				dst = append(dst, ',')
			}
			if isNull != nil && isNull(at) {
				dst = append(dst, "NULL"...)
			} else {
				dst = value(dst, at)
			}
		}
		return append(dst, '}')
	}
}

// appendElement quotes text that would otherwise be read as part of the array's syntax.
func appendElement(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, "{},\"\\ \t\n\r\v\f") && !bytes.EqualFold(text, []byte("NULL")) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, b := range text {
		if b == '"' || b == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

// arrayBinary writes the number of dimensions, whether there are NULLs and the
// elements' type, then each dimension's length and first index, then the elements.
func (w *rowWriter) arrayBinary(list array.ListLike, element uint32) cell {
	elements := field{w.binaryCell(list.ListValues(), element), nullsOf(list.ListValues())}
	return func(dst []byte, row int) []byte {
		start, end := list.ValueOffsets(row)
		header := len(dst)
		if dst = network.AppendUint32(network.AppendUint64(dst, 0), element); start == end {
			return dst
		}
		dst[header+3] = 1
		dst = network.AppendUint32(network.AppendUint32(dst, uint32(end-start)), 1)
		for at := int(start); at < int(end); at++ {
			if elements.isNull != nil && elements.isNull(at) {
				dst[header+7] = 1
			}
			dst = elements.appendTo(dst, at)
		}
		return dst
	}
}
