package sqltext

import "testing"

func TestEnclosed(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "x'a'": 0, "- -": 0, "$": 0, "$1$": 0, "$name $": 0,
		"--": 2, "--a\r\n": 3, "/* /* */ */ */": 11, "/*/": -1,
		`'a''b' 'c'`: 6, `'a\' '`: 4, `E'a\' '`: 7, `"a""`: -1,
		"$$a$$ $$": 5, "$é1$ $$ $é1$": 14, "$a$ $b$": -1,
	} {
		if _, got := Enclosed(text); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
