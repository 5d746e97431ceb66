package querygen

import (
	"strings"
	"testing"
)

func TestASeedGivesOneQueryAndItsRecordRepeatsIt(t *testing.T) {
	first, second := NewWorld(3, "dir"), NewWorld(3, "dir")
	distinct := map[string]bool{}
	for seed := range uint64(300) {
		query := first.Query(seed)
		distinct[query.String()] = true
		for _, again := range []Query{second.Query(seed), second.generate(chooser{replay: query.record})} {
			if again.String() != query.String() {
				t.Fatalf("seed %d gave\n%s\nand then\n%s", seed, query, again)
			}
		}
	}
	if len(distinct) < 295 {
		t.Errorf("only %d queries differ", len(distinct))
	}
}

func TestShrinkingKeepsTheFaultAndLittleElse(t *testing.T) {
	w := NewWorld(0, "dir")
	fails := func(q Query) bool { return strings.Contains(q.SQL, "FULL JOIN") }
	before, after := 0, 0
	for seed := range uint64(200) {
		if query := w.Query(seed); fails(query) {
			shrunk := w.Shrink(query, 300, fails)
			if !fails(shrunk) {
				t.Errorf("the fault is gone from %s", shrunk)
			}
			before, after = before+len(query.String()), after+len(shrunk.String())
		}
	}
	if before == 0 || after > before/3 {
		t.Errorf("%d bytes of queries shrank to %d", before, after)
	}
}

func TestCheckAllowsOnlyWhatSQLLeavesOpen(t *testing.T) {
	rows := func(text string) [][]string {
		return mapped(words(text), func(row string) []string { return strings.Split(row, "") })
	}
	all := rows("1a 2b 2c 2c 3d")
	whole, anyTwo := expectation{count: noLimit}, expectation{count: 2}
	tied, sample := expectation{offset: 1, count: 2, fixed: []int{0}}, expectation{anyCount: true}
	for _, c := range []struct {
		expected expectation
		got      string
		right    bool
	}{
		{whole, "3d 2c 2b 2c 1a", true},
		{whole, "1a 2b 2c 3d", false},
		{whole, "1a 2b 2b 2c 3d", false},
		{anyTwo, "3d 1a", true},
		{anyTwo, "3d", false},
		{anyTwo, "3d 1a 2b", false},
		{tied, "2c 2c", true},
		{tied, "1a 2b", false},
		{expectation{offset: 9, count: 2}, "", true},
		{sample, "2c", true},
		{sample, "1a 1a", false},
	} {
		if err := (Query{expected: c.expected}).Check(rows(c.got), all); (err == nil) != c.right {
			t.Errorf("%+v of %q: %v", c.expected, c.got, err)
		}
	}
}
