package main

import (
	"errors"
	"fmt"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/internal/sqltext"
)

const ownTables = "DuckDB on its own tables"

// bridge runs TPC-H on Arrow batches in memory, which leaves the cost of planning and of handing them to DuckDB.
func bridge(b *rig.Bench) error {
	files, err := data.TPCH(b, 1)
	if err != nil {
		return err
	}
	queries, err := files.Queries()
	if err != nil {
		return err
	}
	tables := map[string]string{}
	for _, table := range data.TPCHTables {
		tables[table] = "FROM " + sqltext.QuoteString(files.File(table))
	}
	s, duck, err := inMemoryTwice(b, tables)
	if err != nil {
		return err
	}
	if err := s.Use(files.Layout()); err != nil {
		return err
	}
	title := fmt.Sprintf("TPC-H at scale %v through the scan bridge, from memory", files.Scale)
	return raceTPCH(b, title, queries, race.Race{Rounds: 3, Goals: []score.Goal{score.Within(1.25, ownTables)}}, func(_ int, q data.Query) []race.Contender {
		return []race.Contender{
			inProcess(inOrder(q, s.Rows, race.SameInOrder)),
			{Name: ownTables, Role: score.Limit, Run: inOrder(q, duck.Rows, race.SameInOrder)},
		}
	})
}

// inMemoryTwice holds each query's rows both in a source of Scant's and in a table of DuckDB's own.
func inMemoryTwice(b *rig.Bench, tables map[string]string) (*rig.Session, *rig.DuckDB, error) {
	source, sourceErr := data.InMemory(b, tables)
	duck, err := b.DuckDB()
	if err := errors.Join(sourceErr, err); err != nil {
		return nil, nil, err
	}
	for name, sql := range tables {
		if err := duck.Exec("CREATE TABLE " + name + " AS " + sql); err != nil {
			return nil, nil, err
		}
	}
	s, err := b.Session(source)
	return s, duck, err
}
