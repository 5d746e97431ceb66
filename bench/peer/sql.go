package peer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// Cap is the time after which Spark and Trino cut a query short.
const Cap = 10 * time.Second

// An SQLEngine is one of those in python/sql_peer.py.
type SQLEngine struct{ Name, id, environment string }

// Spark pushes no join of tables that it reads in partitions, so it runs both ways.
var (
	Scanner          = SQLEngine{"DuckDB's scanner", "scanner", "duckdb"}
	ADBC             = SQLEngine{"ADBC", "adbc", "duckdb"}
	SparkPartitioned = SQLEngine{"Spark, partitioned", "spark-partitioned", "spark"}
	SparkPushing     = SQLEngine{"Spark, joins pushed", "spark-pushing", "spark"}
	SparkLookingUp   = SQLEngine{"Spark", "spark-lookup", "spark"}
	Trino            = SQLEngine{"Trino", "trino", "trino"}
)

// WarmUps is how many runs of a query the engine needs after the first.
func (e SQLEngine) WarmUps() int {
	if e.environment == "duckdb" {
		return 0
	}
	return JVMWarmUps
}

// On returns the engine with a layout's tables. Besides queries it takes "receive TABLE".
// Its contenders note the database's traffic.
func (e SQLEngine) On(b *rig.Bench, d *rig.Database, layout rig.Layout) *Peer {
	p := New(b, e.Name, func() (*exec.Cmd, error) {
		interpreter, err := b.Installed(e.environment, "bin", "python")
		if err != nil {
			return nil, err
		}
		scratch, scratchErr := b.TempDir() // A peer is killed before it can tidy up.
		tables, err := json.Marshal(layout)
		cmd := b.Script(interpreter, "sql_peer.py", e.id, string(tables), b.Peers, fmt.Sprint(Cap.Seconds()))
		cmd.Env = append(cmd.Env, "SCANT_TEST_POSTGRES="+d.URL, "TMPDIR="+scratch)
		return cmd, errors.Join(scratchErr, err)
	})
	p.probes = []race.Probe{d.Traffic}
	if e == Trino {
		p.probes = append(p.probes, withoutRows)
	}
	return p
}

// withoutRows is for an engine that fetches in steps, of which PostgreSQL 15 counts only the last.
func withoutRows(entry *score.Entry, run func() error) error {
	err := run()
	entry.Source.Rows = 0
	return err
}
