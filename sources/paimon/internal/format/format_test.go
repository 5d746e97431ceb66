package format_test

import (
	"encoding/hex"
	"encoding/json"
	"reflect"
	"strconv"
	"testing"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

func parseType(t testing.TB, text string) format.Type {
	t.Helper()
	var typ format.Type
	if err := json.Unmarshal([]byte(strconv.Quote(text)), &typ); err != nil {
		t.Fatal(err)
	}
	return typ
}

func FuzzDecodeRow(f *testing.F) {
	var fields format.Fields
	for _, text := range []string{"STRING", "DECIMAL(30, 2)", "TIMESTAMP(9)"} {
		fields = append(fields, format.Field{Type: parseType(f, text)})
	}
	for _, seed := range []string{
		"00000003" + "0006000000000000" + "416c657800000084" + "0000000000000000" + "0000000000000000",
		"00000003" + "0000000000000000" + "ffffff7fffffff7f" + "0000000000000000" + "0000000000000000",
		"00000003" + "0000000000000000" + "00000000000000ff" + "0000000000000000" + "0000000000000000",
		"00000003" + "0001000000000000" + "0000000000000000" + "2000000000000000" + "00000000ffffffff",
		"ffffffff",
	} {
		data, err := hex.DecodeString(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		values, err := format.DecodeRow(data, fields)
		if err != nil {
			return
		}
		for i, want := range []string{"[]uint8", "decimal128.Num", "time.Time"} {
			if values[i] != nil && reflect.TypeOf(values[i]).String() != want {
				t.Errorf("field %d is a %T, want a %s", i, values[i], want)
			}
		}
	})
}
