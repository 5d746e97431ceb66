package race

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/scant-sql/scant/bench/score"
)

// taking is a contender that claims each of some times in turn, and notes its name in turns.
func taking(turns *strings.Builder, name string, role score.Role, milliseconds ...time.Duration) Contender {
	return Contender{Name: name, Role: role, Run: func() (time.Duration, error) {
		turns.WriteString(name)
		next := milliseconds[0]
		milliseconds = milliseconds[1:]
		return next * time.Millisecond, nil
	}}
}

func TestEnginesTakeTurnsAfterTheirWarmUps(t *testing.T) {
	var turns strings.Builder
	peer := taking(&turns, "p", score.Peer, 900, 800, 20, 90, 40)
	peer.WarmUps = 1
	m, err := Race{Rounds: 3}.Run(taking(&turns, "s", score.Scant, 70, 10, 30, 20), peer, taking(&turns, "x", score.Peer, 1, 11_000))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := turns.String(), "sppx"+"spx"+"sp"+"sp"; got != want {
		t.Errorf("the turns were %s, want %s", got, want)
	}
	if ours := m.Ours(); ours.Cold != 70 || ours.Warm != (score.Spread{Median: 20, Low: 15, High: 25, Rounds: 3}) {
		t.Errorf("Scant has %+v", ours)
	}
	if m.Entries[1].Speed != 2 || m.Entries[2].Speed != 550 {
		t.Errorf("the speeds are %v and %v, want 2 and 550", m.Entries[1].Speed, m.Entries[2].Speed)
	}
}

func TestNoTimeCountsWithAWrongAnswer(t *testing.T) {
	answering := func(role score.Role, row string) Contender {
		return Contender{Name: row, Role: role, Run: Answering([]string{"1|a"}, func(string) ([]string, error) { return []string{row}, nil }, "")}
	}
	if _, err := (Race{Rounds: 1}).Run(answering(score.Scant, "1|b")); !errors.Is(err, ErrWrong) {
		t.Errorf("Scant's wrong answer gave %v", err)
	}
	m, err := Race{Rounds: 1, Goals: []score.Goal{score.FasterThanPeers(1)}}.Run(answering(score.Scant, "1|a"), answering(score.Peer, "2|a"))
	if err != nil {
		t.Fatal(err)
	}
	if peer := m.Entries[1]; !peer.Failed || peer.Warm.Rounds != 0 || m.Targets[0].Verdict != score.NotJudged {
		t.Errorf("a peer's wrong answer gave %+v and %+v", peer, m.Targets)
	}
}

func TestOnlyRoundingIsForgiven(t *testing.T) {
	for _, test := range []struct {
		got, want     string
		same, rounded bool
	}{
		{"25.522006", "25.522005853", true, true},
		{"10.0", "10", true, true},
		{"25.52", "25.522005853", false, true},
		{"25.53", "25.522005853", false, false},
		{"26", "25.9", false, false},
		{"9007199254740993", "9007199254740992", false, false},
		{"1|a", "1", false, false},
	} {
		got, want := []string{test.got}, []string{test.want}
		if same, rounded := SameRows(got, want) == nil, SameWhenRounded(got, want) == nil; same != test.same || rounded != test.rounded {
			t.Errorf("%+v: got %t and %t", test, same, rounded)
		}
	}
}
