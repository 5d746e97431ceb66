package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/scant-sql/scant/internal/sqltext"
	"github.com/scant-sql/scant/sources/paimon"
)

var paimonWorkloads = []workload{{"paimon", paimonLimit}}

func paimonLimit(ctx context.Context, c config) ([]outcome, error) {
	s, err := openSession(ctx, paimon.New(c.paimon))
	if err != nil {
		return nil, err
	}
	defer s.close()
	table := "src." + sqltext.QuoteName(filepath.Base(c.paimon))
	if err := s.checkLimit(table, 10); err != nil {
		return nil, err
	}
	count, err := s.rows("SELECT count(*) FROM " + table)
	if err != nil {
		return nil, err
	}

	timings, err := race(c.sized(11), s.draining("FROM "+table+" LIMIT 10"), s.draining("FROM "+table))
	if err != nil {
		return nil, err
	}
	share := 100 * timings[0].over(timings[1])
	return []outcome{{
		measure: "`LIMIT 10` on a Paimon table of 8 overlapping files",
		scant:   timings[0].String(), peer: fmt.Sprintf("%s, the full merge to %s rows", timings[1], count[0]),
		result: fmt.Sprintf("%.1f%%", share), target: "under 5%", met: share < 5,
	}}, nil
}
