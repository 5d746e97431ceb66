package scant

import (
	"maps"

	"github.com/scant-sql/scant/internal/duck/sqltree"
	"github.com/scant-sql/scant/internal/plan"
)

// analyze runs the query, drops its rows, and returns those that are known to have left
// each local step. profiled says whether DuckDB counts them.
func (q *query) analyze(profiled bool) (plan.Flows, error) {
	if !q.statement.IsQuery() {
		return nil, q.drain()
	}
	tops := map[*plan.Node]*plan.Operator{}
	var staged map[*plan.Node]string
	if q.stager != nil && profiled {
		staged, q.stager.stored = q.stager.tables, func(node *plan.Node) { tops[node] = q.conn.duck.Profile() }
	}
	rows, err := q.run()
	if err != nil {
		return nil, err
	}
	if finish := rows.finish; profiled && q.result != nil {
		rows.finish = func(failed bool) error { // Closing runs other statements.
			tops[q.root] = q.conn.duck.Profile()
			return finish(failed)
		}
	}
	var count int64
	for batch, err := range rows.Batches() {
		if err != nil {
			return nil, err
		}
		count += batch.NumRows()
	}
	if top := tops[q.root]; top != nil && top.Rows != count {
		delete(tops, q.root) // It is not the profile of these rows.
	}

	flows := plan.Flows{}
	// Outer parts go first, so that a staged part has its own rows, and not those that were read back.
	for node := range q.root.All() {
		if top := tops[node]; top != nil {
			maps.Copy(flows, plan.Profile{Top: top, ScanFunction: sqltree.ScanFunction, Staged: staged}.Flows(node))
			flows.Note(node, top.Flow)
		}
	}
	if tops[q.root] == nil {
		flows.Note(q.root, plan.Flow{Rows: count})
	}
	return flows, nil
}
