package plantree

import (
	"encoding/json"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// tree has text in every place where a name or a value can stand.
func tree(text string) *Tree {
	side := []Property{{Name: Table, Value: text}, {Name: "PushedFilters", Value: text}}
	scan := &Node{
		Operator: "Scan", Detail: text, Source: text, Rows: new(int64(1234567)), Work: &Work{Bytes: 999_960, Requests: 1, Seconds: 0.5},
		Properties: []Property{{Name: "PushedJoins", Value: text, Left: side, Right: side}, {Name: text, Value: text}, {Name: Remote, Value: text}},
	}
	guessed := &Node{Operator: "Scan", Source: "b", EstimatedRows: new(int64(70))}
	filter := &Node{Operator: "Filter", Rows: new(int64(1)), EstimatedBytes: new(int64(8)), Inputs: []*Node{guessed}}
	join := &Node{Operator: "Join", Detail: text, Properties: []Property{{Name: NotPushed, Value: text}}, Inputs: []*Node{scan, filter}}
	return &Tree{Version: Version, SQL: text, Analyzed: true, Root: join}
}

func written(t *testing.T, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func html(t *testing.T, tree *Tree) string {
	return written(t, func(out io.Writer) error { return WriteHTML(out, tree) })
}

func TestDataStaysData(t *testing.T) {
	plain, hostile := tree("x"), tree("</style><script>\"'&\x1b[2J\n\u009b\x7f")
	uncoloured := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(hostile.Coloured(), "")
	if uncoloured != hostile.String() || uncoloured == hostile.Coloured() {
		t.Errorf("the coloured tree is not the plain one with colours:\n%s", hostile.Coloured())
	}
	if got, want := strings.Count(hostile.String(), "\n"), strings.Count(plain.String(), "\n"); got != want {
		t.Errorf("the tree has %d lines, want %d", got, want)
	}
	tags := regexp.MustCompile(`<[^>]*>`)
	if got, want := tags.FindAllString(html(t, hostile), -1), tags.FindAllString(html(t, plain), -1); !reflect.DeepEqual(got, want) {
		t.Errorf("the data changed the page's tags to %q", got)
	}
	encoded := written(t, hostile.WriteJSON)
	for _, text := range []string{uncoloured, encoded, html(t, hostile)} {
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("a control character in %q", text)
		}
	}
	var decoded Tree
	if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || !reflect.DeepEqual(&decoded, hostile) {
		t.Errorf("the JSON does not give the tree back: %v\n%s", err, encoded)
	}
}

func TestThePageMarksEstimatesAndFetchesNothing(t *testing.T) {
	page := html(t, tree("x"))
	for _, want := range []string{"<b>1,234,567 rows</b> 1.0 MB", "<b>≈ 70 rows</b><", "<b>1 row</b> ≈ 8 B"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if found := regexp.MustCompile(`<script|src=|href=|url\(|@import|ZgotmplZ`).FindString(page); found != "" {
		t.Errorf("the page has %s", found)
	}
}
