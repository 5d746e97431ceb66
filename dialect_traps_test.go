package scant_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/mysqltest"
	"github.com/scant-sql/scant/internal/scantest"
)

// trap is a case in which the obvious pushdown gives a wrong answer.
type trap struct {
	ID, Source, Query string
	Setup             []string
	Ordered           bool
	Expected          [][]any
}

func TestPushdownTraps(t *testing.T) {
	text, err := os.ReadFile(scantest.Shared(t, "cases", "pushdown-traps.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	traps, setup := map[string][]trap{}, map[string][]string{}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	for decoder.More() {
		var trap trap
		if err := decoder.Decode(&trap); err != nil {
			t.Fatal(err)
		}
		traps[trap.Source] = append(traps[trap.Source], trap)
		setup[trap.Source] = append(setup[trap.Source], trap.Setup...)
	}
	t.Run("sqlite", func(t *testing.T) { runTraps(t, sqliteSource(t, setup["sqlite"]...), traps["sqlite"]) })
	t.Run("postgres", func(t *testing.T) {
		source, _ := postgresSource(t, setup["postgres"]...)
		runTraps(t, source, traps["postgres"])
	})
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		source, _ := mysqlSource(t, server, setup["mysql"]...)
		runTraps(t, source, traps["mysql"])
	})
}

func runTraps(t *testing.T, source connector.Source, traps []trap) {
	if len(traps) == 0 {
		t.Fatal("there are no cases")
	}
	c := open(t, sources{"src": source})
	for _, trap := range traps {
		t.Run(trap.ID, func(t *testing.T) {
			var want []string
			for _, row := range trap.Expected {
				values := make([]string, len(row))
				for i, value := range row {
					if values[i] = fmt.Sprint(value); value == nil {
						values[i] = array.NullValueStr
					}
				}
				want = append(want, strings.Join(values, "|"))
			}
			on, off := c.in(t).rows(trap.Query), c.in(t).reference(trap.Query)
			if !trap.Ordered {
				on, off, want = sorted(on), sorted(off), sorted(want)
			}
			wantRows(t, "pushdown on", on, want)
			wantRows(t, "pushdown off", off, want)
		})
	}
}
