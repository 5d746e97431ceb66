package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/sources/paimon"
)

var paimonWorkloads = []workload{{"paimon-limit", paimonLimit}, {"paimon-merge", paimonMerge}}

const (
	allEvents = "FROM src.events"
	tenEvents = allEvents + " LIMIT 10"

	limitRounds = 21
	mergeRounds = 5
)

// openEvents attaches the table that has 1/fraction of the full size.
func openEvents(ctx context.Context, c config, fraction int) (events, *session, error) {
	table, err := eventsTable(ctx, c, c.sized(c.paimonRows)/fraction)
	if err != nil {
		return table, nil, err
	}
	s, err := openSession(ctx, paimon.New(table.dir))
	return table, s, err
}

func paimonLimit(ctx context.Context, c config) ([]outcome, error) {
	table, s, err := openEvents(ctx, c, 1)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.checkLimit("src.events", 10); err != nil {
		return nil, err
	}
	// A merge's first rows are those with the lowest keys.
	totals, err := s.rows(eventTotals(allEvents + " ORDER BY id LIMIT 10"))
	if err != nil {
		return nil, err
	}
	peers := &paimonPeers{ctx: ctx, config: c, table: table}
	defer peers.close()
	ours := answering(countIn(totals), s.countReceived, tenEvents)
	outcomes, err := raceRivals(fmt.Sprintf("`LIMIT 10` on %s", table), c.sized(limitRounds), ours,
		targeting(3, "3× every peer", peers.readers("limit", totals, 15))...)
	if err != nil {
		return nil, err
	}
	share, err := limitBytes(table, s)
	if err != nil {
		return nil, err
	}
	growth, err := limitGrowth(ctx, c, ours)
	return append(outcomes, share, growth), err
}

func limitBytes(table events, s *session) (outcome, error) {
	plan, err := s.conn.Explain(s.ctx, tenEvents, scant.ExplainOptions{Analyze: true})
	if err != nil {
		return outcome{}, err
	}
	all, err := table.bytes()
	read := plan.Scans[0].Bytes
	share := 100 * float64(read) / float64(all)
	return outcome{
		measure: "Bytes that `LIMIT 10` reads",
		scant:   fmt.Sprintf("%.2f MB", float64(read)/1e6), peer: fmt.Sprintf("%.1f MB, the table", float64(all)/1e6),
		result: fmt.Sprintf("%.2f%%", share), target: "under 1%", met: share < 1,
	}, err
}

func limitGrowth(ctx context.Context, c config, onFullSize contender) (outcome, error) {
	_, s, err := openEvents(ctx, c, 10)
	if err != nil {
		return outcome{}, err
	}
	defer s.close()
	if err := s.checkLimit("src.events", 10); err != nil {
		return outcome{}, err
	}
	timings, err := race(c.sized(limitRounds), onFullSize, answering([]string{"10"}, s.countReceived, tenEvents))
	if err != nil {
		return outcome{}, err
	}
	ratio := timings[0].over(timings[1])
	return outcome{
		measure: "`LIMIT 10` as the table grows",
		scant:   timings[0].String(), peer: timings[1].String() + ", Scant on a tenth of the rows",
		result: fmt.Sprintf("%.2f×", ratio), target: "within 1.5×", met: ratio <= 1.5,
	}, nil
}

func paimonMerge(ctx context.Context, c config) ([]outcome, error) {
	if err := checkMerge(ctx, c); err != nil {
		return nil, err
	}
	table, s, err := openEvents(ctx, c, 1)
	if err != nil {
		return nil, err
	}
	defer s.close()
	merged, err := s.rows(eventTotals(allEvents))
	if err != nil {
		return nil, err
	}
	decoding := "SELECT " + eventColumns + " FROM " + table.files()
	stored, err := s.rows(eventTotals(decoding))
	if err != nil {
		return nil, err
	}
	peers := &paimonPeers{ctx: ctx, config: c, table: table}
	defer peers.close()
	duckDB := rival{name: "DuckDB only decoding", run: answering(countIn(stored), s.countReceived, decoding)}
	return raceRivals(fmt.Sprintf("Full merge of %s", table), c.sized(mergeRounds),
		answering(countIn(merged), s.countReceived, allEvents), slices.Concat(
			targeting(2, "2× every peer", peers.readers("all", merged, 1)),
			targeting(1/1.5, "0.67× every decoder", append(peers.decoders(stored), duckDB)))...)
}

// checkMerge needs no peer: it compares the smaller table with a merge written in SQL.
func checkMerge(ctx context.Context, c config) error {
	table, s, err := openEvents(ctx, c, 10)
	if err != nil {
		return err
	}
	defer s.close()
	want, err := s.rows(eventTotals(table.mergedInSQL()))
	if err != nil {
		return err
	}
	_, err = answering(want, s.rows, eventTotals(allEvents))()
	return err
}
