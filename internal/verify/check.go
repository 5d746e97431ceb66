package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/duck/sqltree"
)

// A Subject is the query to check.
type Subject struct {
	SQL string
	// Query is nil if DuckDB could not hand over its plan. Nothing is pushed then.
	Query *sqltree.Query
}

type checker struct {
	*store
	engine  Engine
	subject Subject
	// first is the subject's answer without pushdown.
	first *table
	// references holds the results of the derived queries that ran without pushdown.
	references map[string]*table
	schemas    map[string]*arrow.Schema
	pins       []*pinned
	// mode is that of the runs with pushdown.
	mode Mode
}

// Check runs a query without and with pushdown, and judges the second answer. It keeps
// its tables on scratch, which the caller closes. A query that fails both ways is an error.
func Check(ctx context.Context, engine Engine, scratch *duck.Conn, subject Subject) (*Report, error) {
	c := &checker{
		store: &store{ctx: ctx, conn: scratch}, engine: engine, subject: subject,
		references: map[string]*table{}, schemas: map[string]*arrow.Schema{}, mode: Mode{Pushdown: subject.Query != nil},
	}
	defer func() {
		for _, pin := range c.pins {
			_ = pin.file.Close() // It has no name, and is read no more.
		}
	}()
	report := &Report{}
	var err error
	if c.first, report.Without, err = c.run(subject.SQL, Mode{}, nil); err != nil {
		return c.withoutReference(report, err)
	}
	if report.Finding, report.With, err = c.attempt(); err != nil || report.Verdict != Different {
		return report, err
	}
	if report.Finding, err = c.confirm(report.Finding); err != nil || report.Verdict != Different {
		return report, err
	}
	report.Culprits, err = c.findCulprits(maps.Keys(report.Without))
	return report, err
}

// isFatal reports whether an error ends the check, and is not just a query's failure.
func (c *checker) isFatal(err error) bool {
	_, isOurs := errors.AsType[storeError](err)
	return err != nil && (isOurs || c.ctx.Err() != nil)
}

// run stores a statement's result, and also records it in pin unless that is nil.
func (c *checker) run(sql string, mode Mode, pin *pinned) (result *table, work map[string]Work, err error) {
	work, err = c.engine.Run(c.ctx, sql, mode, func(schema *arrow.Schema, batches Batches) (err error) {
		if pin != nil {
			batches = pin.record(schema, batches)
		}
		result, err = c.load(schema, batches)
		return err
	})
	return result, work, err
}

func (c *checker) withoutReference(report *Report, cause error) (*Report, error) {
	if c.isFatal(cause) {
		return nil, cause
	}
	var err error
	if _, report.With, err = c.run(c.subject.SQL, c.mode, nil); err != nil {
		return nil, err
	}
	report.Finding = unknown("The query fails without pushdown, so there is nothing to compare with: %v", cause)
	return report, nil
}

// attempt runs the subject with pushdown, and judges its answer.
func (c *checker) attempt() (Finding, map[string]Work, error) {
	answer, work, err := c.run(c.subject.SQL, c.mode, nil)
	if c.isFatal(err) {
		return Finding{}, nil, err
	} else if err != nil {
		return c.judgeFailure(err), work, nil
	}
	defer c.drop(answer.name)
	finding, err := c.judgeSubject(answer)
	if err != nil && !c.isFatal(err) {
		return unknown("The answers differ, and a query that was to tell whether SQL allows that failed: %v", err), work, nil
	}
	return finding, work, err
}

func (c *checker) judgeFailure(cause error) Finding {
	if c.subject.Query == nil {
		return unknown("The query failed the second time that it ran: %v", cause)
	}
	_, isLocal := errors.AsType[duck.Error](cause)
	if shape := c.subject.Query.Shape(c.isFloat); isLocal && (shape.Cut != nil || shape.OpenRows != "") {
		return unknown("The query fails only with pushdown, but maybe on a row that either run was free to pick: %v", cause)
	}
	return Finding{Verdict: Different, Reason: fmt.Sprintf("The query fails only with pushdown: %v", cause)}
}

func (c *checker) judgeSubject(answer *table) (Finding, error) {
	if reason := compareColumns(c.first.schema, answer.schema); reason != "" {
		return Finding{Verdict: Different, Reason: reason}, nil
	}
	query := c.subject.Query
	if answer.rows == c.first.rows {
		equal := match{reference: c.first, answer: answer, rules: make([]rule, answer.schema.NumFields())}
		reason := "Both runs gave the same %s."
		if query != nil && query.IsOrdered() {
			equal.placing, reason = byPosition, "Both runs gave the same %s, in the same order."
		}
		if found, err := c.compare(equal); err != nil || found.isEmpty() {
			if query == nil {
				reason += " Nothing was pushed down, because DuckDB could not hand over its plan."
			}
			return same(reason, count(answer.rows)), err
		}
	}
	if query == nil {
		return unknown("Two runs differ, though nothing was pushed down, because DuckDB could not hand over its plan."), nil
	}

	shape := query.Shape(c.isFloat)
	if shape.Cut == nil && !shape.Ranked {
		sql, err := c.render(*query)
		if err != nil {
			return Finding{}, err
		}
		c.references[sql] = c.first
	}
	finding, err := c.judge(*query, answer)
	if err != nil || finding.Verdict != Same || shape.Drawn || shape.Cut == nil && !shape.Ranked {
		return finding, err
	}
	// The answer was held against a later reading, which must allow the first run's too.
	if earlier, err := c.judgeDirectly(*query, shape, c.first); err != nil || earlier.Verdict == Different {
		return unknown(sourceChanged), err
	}
	return finding, nil
}

const sourceChanged = "A source changed between the runs: two readings without pushdown disagree. Verify on data that stands still."

// confirm makes sure that a difference is not that of a changing source. It must show
// again, between two readings of the reference that agree.
func (c *checker) confirm(finding Finding) (Finding, error) {
	again, _, err := c.attempt()
	if err != nil {
		return Finding{}, err
	}
	for _, f := range []Finding{again, finding} {
		if f.changed == nil {
			continue
		}
		switch changed, err := f.changed(); {
		case c.isFatal(err):
			return Finding{}, err
		case err != nil:
			return unknown("The answers differ, and a second reading without pushdown failed: %v", err), nil
		case changed:
			return unknown(sourceChanged), nil
		}
		break
	}
	if again.Verdict != Different {
		finding.Verdict = Unknown
		finding.Reason += "\nA second run with pushdown did not show that. Either a source changed, or its fault comes and goes."
	}
	return finding, nil
}

func (c *checker) render(query sqltree.Query) (string, error) {
	tree, err := query.JSON()
	if err != nil {
		return "", err
	}
	return c.conn.Render(c.ctx, tree)
}

// reference returns a statement's result without pushdown. It runs only once.
func (c *checker) reference(sql string) (*table, error) {
	if result, ok := c.references[sql]; ok {
		return result, nil
	}
	result, _, err := c.run(sql, Mode{}, nil)
	if err == nil {
		c.references[sql] = result
	}
	return result, err
}

// isFloat is a sqltree.IsFloat.
func (c *checker) isFloat(query sqltree.Query, column int) bool {
	sql, err := c.render(query)
	if err == nil && c.schemas[sql] == nil {
		c.schemas[sql], err = c.engine.Schema(c.ctx, sql)
	}
	return err != nil || arrow.IsFloating(c.schemas[sql].Field(column).Type.ID())
}
