package plan

import "testing"

func TestJoinsInAnotherOrderGetNoRows(t *testing.T) {
	read := func(what string) *Node { return New(&Opaque{Name: "Read", Detail: what}) }
	scan := func(function string) *Operator { return &Operator{Type: "TABLE_SCAN", Function: function} }
	joined := func(rows int64, inputs ...*Operator) *Operator {
		return &Operator{Type: "HASH_JOIN", Flow: Flow{Rows: rows}, Inputs: inputs}
	}
	for name, test := range map[string]struct {
		third string
		ran   *Operator
		want  int64
	}{
		"as planned":          {"c()", joined(1, joined(7, scan("A"), scan("B")), scan("C")), 7},
		"with sides swapped":  {"c()", joined(1, scan("C"), joined(7, scan("B"), scan("A"))), 7},
		"in another order":    {"c()", joined(1, joined(7, scan("A"), scan("C")), scan("B")), 0},
		"maybe in some other": {"b()", joined(1, joined(7, scan("A"), scan("B")), scan("B")), 0},
	} {
		inner := New(&Join{}, read("a()"), read("b()"))
		flows := Profile{Top: test.ran}.Flows(New(&Join{}, inner, read(test.third)))
		if got := flows[inner].Rows; got != test.want {
			t.Errorf("%s: the inner join has %d rows, want %d", name, got, test.want)
		}
	}
}
