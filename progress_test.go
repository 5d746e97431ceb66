package scant_test

import (
	"context"
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant"
)

func TestProgressFollowsAQueryAndKeepsTheTotalsOfOneThatFails(t *testing.T) {
	var progress scant.Progress
	var during []scant.SourceProgress
	scan := &fakeScan{schema: numberSchema, partitions: 1, read: func(_ context.Context, _ int, yield func(arrow.RecordBatch, error) bool) {
		for _, count := range []int{2, 5} {
			yield(numberBatch(0, count), nil)
			during = append(during, progress.Sources()...)
		}
		yield(nil, errors.New("the disk is gone"))
	}}
	c := open(t, sources{"src": oneTable{scan}})
	if _, _, err := c.try(scant.WithProgress(t.Context(), &progress), "SELECT sum(n) FROM src.t"); err == nil {
		t.Fatal("the query did not fail")
	}
	want := []scant.SourceProgress{
		{Source: "src", Rows: 2, TotalRows: 3, Reading: true},
		{Source: "src", Rows: 7, Reading: true}, // The estimate has been passed.
		{Source: "src", Rows: 7, TotalRows: 7},
	}
	got := append(during, progress.Sources()...)
	if len(got) != len(want) || [3]scant.SourceProgress(got) != [3]scant.SourceProgress(want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestProgressAgreesWithExplainAnalyze(t *testing.T) {
	c := open(t, sources{"src": sqliteSource(t, shop...)})
	var progress scant.Progress
	plan, err := c.Explain(scant.WithProgress(t.Context(), &progress), "FROM src.users", scant.ExplainOptions{Analyze: true})
	if err != nil {
		t.Fatal(err)
	}
	scan := plan.Scans[0]
	want := scant.SourceProgress{Source: "src", Rows: 200, Bytes: scan.Bytes, Requests: scan.Requests, TotalRows: 200}
	if got := progress.Sources(); len(got) != 1 || got[0] != want || want.Bytes == 0 || want.Requests == 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
