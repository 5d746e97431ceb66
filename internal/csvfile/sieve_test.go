package csvfile

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheSievePassesOnlyWhatASkimByRowsDoes(t *testing.T) {
	const head = "n;note;day;at;more\n1;x;2024-01-02;2024-01-02 10:00:00;y\n"
	s, err := newSurvey(newReader(t.Context(), strings.NewReader(head), dialect{}), nil, "", false)
	if err == nil {
		err = s.read(sampleRows)
	}
	if err != nil {
		t.Fatal(err)
	}
	sieve := s.newSieve(s.guards())
	usual := [][]string{
		{"", "0", "-12", `"7"`, "100"}, {"", "x", `"a;b"`, `"a""b"`, `""`, "é 1.5"}, {"", "2024-01-02", `"1/2/2024"`},
		{"", "2024-01-02 10:00:00", "1/2/2024 1:05"}, {"y", `"z"`},
	}
	odd := []string{"", " ", `""`, "-", "007", "-01", "1.5", "1-2", "01/02/03", "2024", "2024-01-02 10:00", `"a"b`, `"a` + "\n" + `b"`, `5"`}
	random := rand.New(rand.NewPCG(1, 2))
	refused := 0
	for range 5000 {
		var rows strings.Builder
		isUsual := true
		for range 1 + random.IntN(6) {
			var fields []string
			for _, values := range usual {
				if random.IntN(15) == 0 {
					values, isUsual = odd, false
				}
				fields = append(fields, values[random.IntN(len(values))])
			}
			if random.IntN(30) == 0 {
				fields, isUsual = []string{"", `""`, "", "", odd[random.IntN(3)]}, false
			}
			rows.WriteString(strings.Join(fields, ";") + []string{"\n", "\r\n", "\n\n"}[random.IntN(3)])
		}
		byRows := s.skim(newReader(t.Context(), strings.NewReader(rows.String()), s.dialect))
		switch passes := sieve.passes([]byte(rows.String())); {
		case passes && byRows != nil:
			t.Fatalf("passed %q", &rows)
		case !passes && isUsual:
			t.Fatalf("did not pass %q", &rows)
		case !passes:
			refused++
		}
	}
	if refused < 1000 {
		t.Errorf("only %d blocks were refused", refused)
	}
}
