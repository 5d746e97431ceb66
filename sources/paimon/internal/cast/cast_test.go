package cast_test

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/sources/paimon/internal/cast"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// The values of every cast are compared with Java's in the connector's tests. These are the failures.

func typeOf(t *testing.T, text string) (typ format.Type) {
	if !strings.HasPrefix(text, "{") {
		text = strconv.Quote(text)
	}
	if err := json.Unmarshal([]byte(text), &typ); err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestRefusedChanges(t *testing.T) {
	const zoned = "TIMESTAMP(6) WITH LOCAL TIME ZONE"
	list := func(element string) string { return `{"type": "ARRAY", "element": "` + element + `"}` }
	for _, c := range [][3]string{
		{"TIMESTAMP(6)", zoned, "time zone"},
		{zoned, "STRING", "time zone"},
		{list("DATE"), list(zoned), "from DATE to " + zoned},
		{list("INT"), "STRING", "from ARRAY to STRING"},
		{"STRING", list("INT"), "from STRING to ARRAY"},
		{"DOUBLE", "BOOLEAN", "from DOUBLE to BOOLEAN"},
		{"VARIANT", "STRING", "from VARIANT to STRING"},
	} {
		if err := cast.Check(typeOf(t, c[0]), typeOf(t, c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %s: got %v, want an error with %q", c[0], c[1], err, c[2])
		}
	}
}

func TestValuesThatCannotBeCast(t *testing.T) {
	for _, c := range [][3]string{
		{"STRING", "TINYINT", `"128"`},
		{"STRING", "INT", `""`},
		{"STRING", "INT", `" 1"`},
		{"STRING", "BIGINT", `"1.2x"`},
		{"STRING", "BOOLEAN", `"on"`},
		{"STRING", "DOUBLE", `"inf"`},
		{"STRING", "DECIMAL(9, 2)", `"1/2"`},
		{"STRING", "DECIMAL(9, 2)", `"1e999999999"`},
		{"STRING", "DATE", `"2023-02-29"`},
		{"STRING", "TIME(3)", `"86400000"`},
		{"STRING", "TIMESTAMP(3)", `"2024-01-02T03:04:05"`},
		{"STRING", "TIMESTAMP(2)", `"1700000000"`},
		{"DOUBLE", "DECIMAL(9, 2)", `"NaN"`},
		{"BYTES", "STRING", `"/w=="`},
		{"BIGINT", "TIMESTAMP(9)", `10000000000`},
		{"DATE", "STRING", `3000000`},
	} {
		from := typeOf(t, c[0])
		values, _, err := array.FromJSON(memory.DefaultAllocator, from.Arrow(), strings.NewReader("["+c[2]+"]"))
		if err != nil {
			t.Fatal(err)
		}
		got, err := cast.Apply(values, from, typeOf(t, c[1]))
		if _, isValue := errors.AsType[format.ValueError](err); !isValue {
			t.Errorf("%s as %s: got %v and the error %v", c[2], c[1], got, err)
		}
	}
}
