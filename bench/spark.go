package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/peer"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

// withSpark leaves a workload out where Spark is not installed, since Scant's own side needs it.
func withSpark(run func(*rig.Bench) error) func(*rig.Bench) error {
	return func(b *rig.Bench) error {
		if _, missing := b.Installed("spark", "bin", "python"); missing == nil {
			return run(b)
		}
		return nil
	}
}

// sparkSource is spark_source.py in one of its modes.
func sparkSource(b *rig.Bench, mode string) *peer.Peer {
	return peer.New(b, "Scant", func() (*exec.Cmd, error) {
		interpreter, missing := b.Installed("spark", "bin", "python")
		binary, err := filepath.Abs(b.Scant)
		cmd := b.Script(interpreter, "spark_source.py", mode)
		cmd.Env = append(cmd.Env, "SCANT_BIN="+binary)
		return cmd, cmp.Or(missing, err)
	})
}

func asked(p *peer.Peer, request string, want []string, warmUps int) race.Contender {
	c := p.Contender(race.Answering(want, p.Rows, request))
	c.Role, c.WarmUps = score.Scant, warmUps
	return c
}

func sparkMerge(b *rig.Bench) error {
	table, err := data.BucketedPaimon(b, data.SparkBuckets*data.SplitRecords, data.SparkBuckets)
	if err != nil {
		return err
	}
	merged, err := table.MergedParquet(b)
	if err != nil {
		return err
	}
	const plain = "Spark on the merged rows as Parquet"
	return b.Race(race.Race{
		ID: "merge", Title: fmt.Sprintf("Totals in Spark of %s Paimon rows in %d buckets", score.Count(table.Rows), data.SparkBuckets),
		Rounds: 5, Goals: []score.Goal{score.Within(1.5, plain)},
	},
		asked(sparkSource(b, "spark"), "paimon "+table.Dir, table.Merged, peer.JVMWarmUps),
		asked(sparkSource(b, "spark"), "parquet "+merged, table.Merged, peer.JVMWarmUps).As(plain, score.Limit),
		asked(sparkSource(b, "spark"), "ready "+merged, table.Merged, peer.JVMWarmUps).As("a Python source with those rows ready", score.Limit),
		peer.Absent("Spark's Paimon connector", "it could not be installed"))
}

func sparkStartup(b *rig.Bench) error {
	split, splitErr := data.Paimon(b, data.SplitRecords)
	tiny, err := data.Paimon(b, data.FewRecords)
	if err := cmp.Or(splitErr, err); err != nil {
		return err
	}
	const whole = "a task of 1M rows"
	share := func(m *score.Measure) score.Target {
		return score.AtMost("under 10% of "+whole, 100/m.Entry(whole).Speed, 10, "%")
	}
	p := sparkSource(b, "alone")
	return b.Race(race.Race{ID: "task", Title: "A Spark task with almost no rows", Rounds: 21, Goals: []score.Goal{share}},
		asked(p, "task "+tiny.Dir, tiny.Merged.Count(), 1), asked(p, "task "+split.Dir, split.Merged.Count(), 1).As(whole, score.Baseline))
}

func sparkPlanning(b *rig.Bench) error {
	p := sparkSource(b, "spark")
	contenders, err := atTwoSizes(data.Splits, func(splits int) (race.Contender, error) {
		dir, tasks, err := data.ManySplits(b, splits)
		return asked(p, "plan "+dir, count(tasks), 0), err
	})
	if err != nil {
		return err
	}
	linear := func(m *score.Measure) score.Target {
		return score.AtMost("linear: 10× the splits in 12× the time", m.TimeGrowth(), 12, "×")
	}
	return b.Race(race.Race{
		ID: "plan", Title: fmt.Sprintf("Planning a Spark job of %s Paimon splits", score.Count(data.Splits)), Rounds: 3, Goals: []score.Goal{linear},
	}, contenders...)
}
