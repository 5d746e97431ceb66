package screen

import (
	"strings"
	"testing"
	"time"
)

func TestProgressHasABarWhereTheTotalIsKnown(t *testing.T) {
	sources := []Work{
		{Source: "pg", Rows: 1250000, Bytes: 48_200_000, Requests: 4, TotalRows: 2500000, Reading: true},
		{Source: "a\x1b", Rows: 1, Bytes: 12, Requests: 1, Reading: true},
	}
	got := strings.Join(progressLines(sources, 2500*time.Millisecond, 62, 24), "\n")
	want := `⠴ 2.5 s
  pg     █████░░░░░  50%  1,250,000 rows, 48.2 MB, 4 requests
  a\x1b  1 row, 12 B, 1 request`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
