package manual

import (
	"slices"
	"testing"
)

func TestBlocksAndSteps(t *testing.T) {
	blocks, err := Blocks("text\n<!-- example: exit 1 -->\n\n```console\n$ a \\\n  \"b\n$ c\"\nout\n$ d\n```\n  ```sh\n  e\n  ```\n")
	want := []Block{{4, "console", "$ a \\\n  \"b\n$ c\"\nout\n$ d\n", "exit 1"}, {11, "sh", "e\n", ""}}
	if err != nil || !slices.Equal(blocks, want) {
		t.Fatalf("got %v and %v", blocks, err)
	}
	if got, want := Steps(blocks[0].Text), []Step{{"a \\\n  \"b\n$ c\"\n", "out\n"}, {"d\n", ""}}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for _, page := range []string{"\n    scant demo\n", "```sh\n"} {
		if _, err := Blocks(page); err == nil {
			t.Errorf("%q passes", page)
		}
	}
}

func TestOnlyWhatIsShownMatches(t *testing.T) {
	for output, want := range map[string]bool{
		"a (1)\ntime   3 ms\n": true, "a (1) \nx\ny\ntime 30 ms": true,
		"a 1\ntime 3 ms\n": false, "a (1)\ntime 3 ms\nmore\n": false, "a (1)\ntime\n3 ms\n": false, "": false,
	} {
		if Matches("a (1)\n  …\ntime … ms\n", output) != want {
			t.Errorf("%q: want %v", output, want)
		}
	}
	for code, want := range map[string]bool{
		"x\n\ta()\n\n\tb()\n\tx\n\tc()\n": true, "a()\nb()\nc()": true, "a()\nx\nb()\nc()\n": false, "c()\na()\nb()\n": false, "xa()\nb()\nc()\n": false,
	} {
		if Quotes("a()\nb()\n// …\nc()\n", code) != want {
			t.Errorf("%q: want %v", code, want)
		}
	}
}
