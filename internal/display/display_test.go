package display

import (
	"math"
	"testing"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "row"), "0 rows"}, {Count(1, "row"), "1 row"}, {Count(1234567, "row"), "1,234,567 rows"},
		{Size(999), "999 B"}, {Size(999_949), "999.9 kB"}, {Size(999_950), "1.0 MB"}, {Size(math.MaxInt64), "9.2 EB"},
		{Printable("a\tb\n\x1b\xff"), `a\tb\n\x1b\xff`},
		{Printable("\u009b\x9b\u202e é\uFFFD"), `\u009b\x9b\u202e é` + "\uFFFD"},
		{PrintableLines("a\tb\r\n\x1b\n"), "a    b\\r\n\\x1b\n"},
		{PrintableLayout("\ta\u202e\n\xff"), "\ta\\u202e\n\\xff"},
	} {
		if got, want := c[0], c[1]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
