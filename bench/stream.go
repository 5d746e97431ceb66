package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/internal/sqltext"
)

// alone is the LongRun of a race whose runs take seconds, and which is about memory.
const alone = time.Nanosecond

func stream(b *rig.Bench) error {
	contenders, err := atTwoSizes(data.EventRows, func(rows int) (race.Contender, error) {
		d, err := data.Events(b, rows)
		if err != nil {
			return race.Contender{}, err
		}
		want, err := d.CSV("events")
		query := func() *exec.Cmd { return b.Query(d.URL, "FROM src.events") }
		return rig.Process("Scant", score.Scant, query, rig.Printing(want)).With(d.Traffic), err
	})
	if err != nil {
		return err
	}
	return b.Race(race.Race{
		ID: "csv", Title: score.Count(b.Sized(data.EventRows)) + " rows from PostgreSQL to a pipe as CSV", LongRun: alone,
		Goals: []score.Goal{score.PeakUnder(300), linear, flatMemory},
	}, contenders...)
}

func export(b *rig.Bench) error {
	const totals = `SELECT concat_ws(' ', count(*), sum(id), sum(kind), sum(length(label)),
		sum(day - DATE '2020-01-01'), sum(amount::DECIMAL(10, 2))) AS totals FROM `
	dir, err := b.TempDir()
	if err != nil {
		return err
	}
	wants := map[int][]string{}
	for _, format := range []string{"parquet", "csv", "json"} {
		path := filepath.Join(dir, "events."+format)
		contenders, err := atTwoSizes(data.EventRows, func(rows int) (race.Contender, error) {
			d, err := data.Events(b, rows)
			if err == nil && wants[rows] == nil {
				wants[rows], err = d.Rows(totals + "events")
			}
			if err != nil {
				return race.Contender{}, err
			}
			command := func() *exec.Cmd { return b.Query(d.URL, "COPY src.events TO "+sqltext.QuoteString(path)) }
			readBack := func() error {
				_, err := rig.Answering(wants[rows])(b.Query(d.URL, totals+sqltext.QuoteString(path)))
				return errors.Join(err, os.Remove(path))
			}
			return rig.Process("Scant", score.Scant, command, rig.Finishing).With(d.Traffic).Checked(readBack), nil
		})
		if err != nil {
			return err
		}
		if err := b.Race(race.Race{
			ID: format, Title: fmt.Sprintf("`COPY` of %s rows from PostgreSQL to `.%s`", score.Count(b.Sized(data.EventRows)), format), LongRun: alone,
			Goals: []score.Goal{score.PeakUnder(300), linear, flatMemory},
		}, contenders...); err != nil {
			return err
		}
	}
	return nil
}
