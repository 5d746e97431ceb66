package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/sources/paimon"
)

const (
	allEvents = "FROM src.events"
	// A merge's first rows are those with the lowest keys.
	tenEvents = allEvents + " LIMIT 10"
)

func attachPaimon(b *rig.Bench, rows int) (data.PaimonTable, *rig.Session, error) {
	table, err := data.Paimon(b, rows)
	if err != nil {
		return table, nil, err
	}
	s, err := b.Session(paimon.New(table.Dir))
	return table, s, err
}

// reading checks the totals of a query's rows once, and is timed on only receiving them.
func reading(b *rig.Bench, s *rig.Session, sql string, totals data.Totals) race.Contender {
	return inProcess(race.Answering(totals.Count(), s.CountReceived, sql), b.Self().Reads).
		Checked(race.Asking(totals, s.Rows, data.PaimonTotals(sql)))
}

func paimonLimit(b *rig.Bench) error {
	table, s, err := attachPaimon(b, data.PaimonRows)
	if err != nil {
		return err
	}
	tenth, onTenth, err := attachPaimon(b, data.PaimonRows/10)
	if err != nil {
		return err
	}
	size, err := table.Bytes()
	if err != nil {
		return err
	}
	fewBytes := func(m *score.Measure) score.Target {
		ours := m.Ours()
		return score.AtMost("under 1% of the table's bytes", 100*float64(max(ours.Source.Bytes, ours.ColdSource.Bytes))/float64(size), 1, "%")
	}
	return b.Race(
		race.Race{ID: "limit", Title: fmt.Sprintf("`LIMIT 10` on %s", table), Rounds: 11, Goals: []score.Goal{score.FasterThanPeers(3), fewBytes, flat}},
		append([]race.Contender{
			reading(b, s, tenEvents, table.First).With(b.Self().Memory), reading(b, onTenth, tenEvents, tenth.First).As(score.Tenth, score.Baseline),
		}, paimonReaders(b, table, "limit", table.First, 15)...)...)
}

func paimonMerge(b *rig.Bench) error {
	table, s, err := attachPaimon(b, data.PaimonRows)
	if err != nil {
		return err
	}
	duckDB := inProcess(race.Answering(table.Stored.Count(), s.CountReceived, table.Decoding()), b.Self().Reads).As("DuckDB only decoding", score.Limit)
	return b.Race(race.Race{
		ID: "merge", Title: fmt.Sprintf("The full merge of %s", table), Rounds: 5,
		Goals: []score.Goal{score.FasterThanPeers(2), score.WithinFastest(1.5, score.Limit, "the fastest decoder")},
	}, slices.Concat(
		[]race.Contender{reading(b, s, allEvents, table.Merged).With(b.Self().Memory)}, paimonReaders(b, table, "all", table.Merged, 0),
		[]race.Contender{parquetDecoder(b, table, "pyarrow", "pyarrow"), parquetDecoder(b, table, "Polars", "polars"), duckDB})...)
}

func paimonMemory(b *rig.Bench) error {
	contenders, err := atTwoSizes(data.PaimonRows, func(rows int) (race.Contender, error) {
		table, err := data.Paimon(b, rows)
		if err != nil {
			return race.Contender{}, err
		}
		merged, err := strconv.Atoi(table.Merged.Count()[0])
		query := func() *exec.Cmd { return b.Query("paimon:"+table.Dir, allEvents) }
		return rig.Process("Scant", score.Scant, query, rig.Printing(rig.Digest{Lines: 1 + merged})), err
	})
	if err != nil {
		return err
	}
	return b.Race(race.Race{
		ID: "csv", Title: fmt.Sprintf("The full merge of %s Paimon rows to a pipe as CSV", score.Count(b.Sized(data.PaimonRows))), LongRun: alone,
		Goals: []score.Goal{score.PeakUnder(500), linear, flatMemory},
	}, contenders...)
}
