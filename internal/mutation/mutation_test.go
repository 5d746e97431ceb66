// Package mutation shows that the tests can fail. It breaks each safety condition in
// turn, in an overlay that leaves the source as it is, and expects a test to notice.
package mutation

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/scantest"
)

var mutate = flag.Bool("mutate", false, "build and test each mutation, which takes minutes")

type mutation struct {
	name string
	// In file, broken takes the place of sound.
	file, sound, broken string
	// test, in the package at dir, must then fail.
	dir, test string
}

var mutations = []mutation{
	{
		"a database drops a sample from a join", "sources/internal/sqldb/offers.go",
		"	joined := s.then(joinStep{",
		"	if step, ok := right.step.(tableStep); ok { bare := *right; bare.step = tableStep{table: step.table}; right = &bare }\n	joined := s.then(joinStep{",
		"sources/postgres", "TestSampledJoinEqualsHandWrittenSQL",
	},
	{
		"a plain join is offered despite a sample", "connector/join.go",
		"if !sample.IsNoOp() {", "if false && !sample.IsNoOp() {",
		".", "TestPlainJoinMethodIsAskedOnlyWithoutARealSample",
	},
	{
		"a limit goes beneath a leftover filter", "internal/pushdown/limit.go",
		"	case *plan.Union:", "	case *plan.Union, *plan.Filter:",
		".", "TestLimitReachesPostgres",
	},
	{
		"an inexact filter is dropped", "internal/pushdown/filter.go",
		"if verdict.Support == connector.Exact {", "if true {",
		".", "TestAnInexactFilterRunsAgainAndBlocksTheLimit",
	},
	{
		"a runtime filter reaches a join's preserved side", "internal/pushdown/flows.go",
		"	case connector.LeftJoin, connector.AntiJoin:\n		return []int{1}", "	case connector.LeftJoin, connector.AntiJoin:\n		return []int{0, 1}",
		".", "TestRuntimeFiltersKeepTheAnswer",
	},
	{
		"Paimon's gate opens for a non-key filter", "sources/paimon/gate.go",
		`if reason == "" && r.split.overlaps() {`, "if false {",
		"sources/paimon", "TestGate",
	},
	{
		"Paimon's gate opens for deletion vectors", "sources/paimon/gate.go",
		"case t.hasVectors():", "case false:",
		"sources/paimon", "TestGateClosesForAWholeTable",
	},
	{
		"Paimon prunes overlapping files by a non-key column", "sources/paimon/table.go",
		"func (t *table) isKeyColumn(position int) bool {", "func (t *table) isKeyColumn(position int) bool {\n	if true { return true }",
		"sources/paimon", "TestValueFiltersSkipPagesOnlyWhereNothingOverlaps",
	},
	{
		"a Python reader's replay goes unchecked", "python/scant/_worker/offers.py",
		`if make(reader, offer, schema) != offer["taken"]:`, "if make(reader, offer, schema) is None:",
		"sources/python", "TestEveryReplayIsCompared",
	},
}

func TestMutations(t *testing.T) {
	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			source, err := os.ReadFile(scantest.Root(m.file))
			if err != nil {
				t.Fatal(err)
			}
			if count := strings.Count(string(source), m.sound); count != 1 {
				t.Fatalf("%s has %q %d times: bring the mutation up to date", m.file, m.sound, count)
			}
			if *mutate {
				m.wantCaught(t, strings.Replace(string(source), m.sound, m.broken, 1))
			}
		})
	}
}

func (m mutation) wantCaught(t *testing.T, broken string) {
	copied, overlay := filepath.Join(t.TempDir(), filepath.Base(m.file)), filepath.Join(t.TempDir(), "overlay.json")
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{scantest.Root(m.file): copied}})
	if err := errors.Join(err, os.WriteFile(copied, []byte(broken), 0o600), os.WriteFile(overlay, replace, 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet", "off", "-count", "1", "-run", "^"+m.test+"$", ".")
	cmd.Dir, cmd.Env = scantest.Root(m.dir), append(os.Environ(), "CI=true")
	output, _ := cmd.CombinedOutput()
	_, failure, failed := strings.Cut(string(output), "--- FAIL: "+m.test)
	if !failed {
		t.Fatalf("%s did not notice:\n%s", m.test, output)
	}
	t.Logf("%s:%.400s", m.test, failure)
}
