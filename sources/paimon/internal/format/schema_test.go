package format_test

import (
	"maps"
	"testing"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

func TestOldSchemaTakesNewOptionsButKeepsItsColumnsNames(t *testing.T) {
	type options = map[string]string
	old := &format.Schema{Fields: format.Fields{{ID: 1, Name: "a"}}, Options: options{"fields.a.aggregate-function": "sum"}}
	for name, want := range map[string]options{
		"a":       {"fields.a.aggregate-function": "max", "ignore-delete": "true"},
		"renamed": {"fields.a.aggregate-function": "sum", "ignore-delete": "true"},
	} {
		newer := &format.Schema{
			Fields:  format.Fields{{ID: 1, Name: name}},
			Options: options{"fields." + name + ".aggregate-function": "max", "ignore-delete": "true"},
		}
		if got := old.WithOptionsOf(newer).Options; !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
