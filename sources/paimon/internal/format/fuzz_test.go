package format

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

// FuzzBinaryRow decodes bytes as a row of one type, twice over, and as the bounds of statistics.
func FuzzBinaryRow(f *testing.F) {
	var types []Type
	for i, name := range []string{
		"BOOLEAN", "TINYINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(9, 2)", "DECIMAL(38, 2)", "STRING", "BYTES",
		"DATE", "TIME(3)", "TIMESTAMP(3)", "TIMESTAMP(9)", "TIMESTAMP(6) WITH LOCAL TIME ZONE",
	} {
		var typ Type
		if err := json.Unmarshal(fmt.Appendf(nil, "%q", name), &typ); err != nil {
			f.Fatal(err)
		}
		types = append(types, typ)
		// A slot is a value, an offset and a length, or short text with its top bit set.
		for _, slot := range []uint64{0, 24<<32 | 8, 24<<32 | 17, 24<<32 | 1<<32 - 1, 1<<63 - 1, 0x87 << 56, 0x88 << 56, 1<<64 - 1} {
			word := binary.LittleEndian.AppendUint64(nil, slot)
			f.Add(uint8(i), slices.Concat([]byte{3: 2, 11: 0}, word, word, []byte("\x7f\xff twenty-four bytes more")))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		typ := types[int(which)%len(types)]
		fields := Fields{{Name: "a", Type: typ}, {ID: 1, Name: "b", Type: typ}}
		(&Stats{Low: data, High: data}).Range(1, len(fields), typ).Safe(typ)
		values, err := DecodeRow(data, fields)
		if err != nil {
			return
		}
		for _, value := range values {
			if text, isText := value.([]byte); isText && len(text) > len(data) {
				t.Errorf("a row of %d bytes holds a value of %d", len(data), len(text))
			}
			if value != nil {
				JavaText(value, typ)
				CastText(value, typ)
			}
		}
		if columns, err := Columns(fields, [][]any{values}); err == nil && columns[0].IsNull(0) != (values[0] == nil) {
			t.Errorf("%v became %v", values[0], columns[0])
		}
	})
}
