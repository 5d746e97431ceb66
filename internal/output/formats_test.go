package output

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"
)

var errSource = errors.New("the source went away")

// written returns a result of one text column, with each value in a batch of its own and then failure.
func written(t rapid.TB, name string, options Options, header string, values []string, failure error) string {
	format, err := Find(name, options)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	schema := arrow.NewSchema([]arrow.Field{{Name: header, Type: arrow.BinaryTypes.String}}, nil)
	err = Copy(format(&out, schema), func(yield func(arrow.RecordBatch, error) bool) {
		for _, value := range values {
			before := out.Len()
			builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
			builder.Field(0).(*array.StringBuilder).Append(value)
			if yield(builder.NewRecordBatch(), nil); out.Len() == before && name != "table" {
				t.Errorf("%s holds a batch back", name)
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	})
	if err != failure {
		t.Fatalf("got %v, want %v", err, failure)
	}
	return out.String()
}

var hostile = rapid.StringOf(rapid.RuneFrom([]rune("a1 ,;\"'\\|=+-@＝\t\n\x00\x07\x1b\x7f\u0085\u009b\u00a0Â€")))

func readCSV(t rapid.TB, text string) (fields []string) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(records...)
}

func TestPipesGetTheDataAndTerminalsNoControls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header, values := hostile.Draw(t, "header"), rapid.SliceOfN(hostile, 0, 3).Draw(t, "values")
		for _, name := range Formats {
			shown := written(t, name, Options{Terminal: true}, header, values, nil)
			if strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
				t.Fatalf("%s shows %q", name, shown)
			}
		}
		if got := readCSV(t, written(t, "csv", Options{}, header, values, nil)); got[0] != header || !slices.Equal(got[1:], values) {
			t.Fatalf("csv gives %q", got)
		}
		lines := strings.TrimSpace(written(t, "jsonl", Options{}, header, values, nil))
		for _, text := range []string{written(t, "json", Options{}, header, values, nil), "[" + strings.ReplaceAll(lines, "\n", ",") + "]"} {
			var rows []map[string]string
			err := json.Unmarshal([]byte(text), &rows)
			if err != nil || !slices.EqualFunc(rows, values, func(row map[string]string, value string) bool { return row[header] == value }) {
				t.Fatalf("%s gives %q and %v", text, rows, err)
			}
		}
	})
}

func TestNoTextBecomesAFormula(t *testing.T) {
	got := written(t, "csv", Options{EscapeFormulas: true}, "=head", []string{"=1+1", "+1", "-1", "@a", "\t1", "\r1", " \u00a0=1", "＝1", "a;=1", "a=1", "", "'a"}, nil)
	if want := "'=head\n'=1+1\n'+1\n'-1\n'@a\n\"'\t1\"\n\"'\r1\"\n' \u00a0=1\n'＝1\n\"a;=1\"\na=1\n\"\"\n'a\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownShowsTextAsItIs(t *testing.T) {
	got := written(t, "markdown", Options{}, "order_id", []string{"a|b\\", "*a* _b_ `c` ~d~", "<img> [a](b) &amp;", " a\nb\x1b "}, nil)
	want := "| order_id |\n|---|\n| a\\|b\\\\ |\n| \\*a\\* \\_b\\_ \\`c\\` \\~d\\~ |\n| \\<img> \\[a](b) \\&amp; |\n| &#32;a<br>b&#27;&#32; |\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailedResultDoesNotLookWhole(t *testing.T) {
	for _, name := range Formats {
		if got := written(t, name, Options{}, "h", nil, errSource); got != "" {
			t.Errorf("%s: a query that fails at once prints %q", name, got)
		}
		got := written(t, name, Options{}, "h", slices.Repeat([]string{"v"}, 2000), errSource)
		lines := strings.Split(strings.TrimSpace(got), "\n")
		last := lines[len(lines)-1]
		_, csvErr := csv.NewReader(strings.NewReader(got)).ReadAll()
		looksWhole := map[string]bool{
			"table": strings.Contains(got, "rows)"), "csv": csvErr == nil, "json": json.Valid([]byte(got)),
			"jsonl": json.Valid([]byte(last)), "markdown": !strings.HasPrefix(last, "**INCOMPLETE"),
		}
		if whole, ok := looksWhole[name]; whole || !ok {
			t.Errorf("%s ends with %q", name, last)
		}
	}
}
