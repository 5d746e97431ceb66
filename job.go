package scant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/job"
	"github.com/scant-sql/scant/internal/plan"
)

// defaultTaskBytes is what Spark gives a task of a file.
const defaultTaskBytes = 128 << 20

// JobOptions configure PlanJob.
type JobOptions struct {
	// Pin is from [Conn.Pin]. Without one, the job has the tables as they are now.
	Pin []byte
	// TaskBytes is about the most stored data for one task. Zero is 128 MiB.
	TaskBytes int64
}

// A Job is a query as tasks that any process with the same sources can run, by
// [Conn.RunTask]. Its bytes carry a format version, and nothing of the sources' URLs.
type Job struct {
	Schema *arrow.Schema
	// Shared goes with each of Tasks, whose rows together are the result. There may be none.
	Shared []byte
	Tasks  [][]byte
	// NotSplit is why one task runs the whole query, or is empty. Shared then holds its text.
	NotSplit string
}

// Pin binds a query, and returns its columns and the present state of its Paimon tables, with
// seeds for its samples. Jobs that are planned with the pin see that state, and draw those samples.
func (c *Conn) Pin(ctx context.Context, sql string) (pin []byte, schema *arrow.Schema, err error) {
	err = c.planOnly(ctx, sql, nil, func(q *query) error {
		state, err := q.catalog.Pin()
		if err != nil {
			return err
		}
		zone, err := c.duck.Texts(q.ctx, "SELECT current_setting('TimeZone')")
		if err != nil {
			return err
		}
		pin = job.Encode(job.Pin{Pin: state, TimeZone: zone[0][0]})
		schema, err = q.schema()
		return err
	})
	return pin, schema, err
}

// PlanJob splits a query that treats each row of one Paimon or SQL table by itself.
// Any other query becomes one task.
func (c *Conn) PlanJob(ctx context.Context, sql string, options JobOptions) (_ *Job, err error) {
	if options.Pin == nil {
		if options.Pin, _, err = c.Pin(ctx, sql); err != nil {
			return nil, err
		}
	}
	pin, err := job.Decode[job.Pin](options.Pin)
	if err != nil {
		return nil, err
	}
	var planned *Job
	err = c.planOnly(ctx, sql, &pin, func(q *query) (err error) {
		planned, err = q.asJob(sql, pin, cmp.Or(options.TaskBytes, defaultTaskBytes))
		return err
	})
	return planned, err
}

// planOnly gives use a query that is planned as it would be to run, but has started no scan.
func (c *Conn) planOnly(ctx context.Context, sql string, pin *job.Pin, use func(*query) error) error {
	ctx, leave, err := c.gate.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	statement, err := c.bind(ctx, sql, nil)
	if err != nil {
		return err
	} else if !statement.IsQuery() {
		return errors.New("a job is a query, such as a SELECT, and this statement is not one")
	}
	q := c.newQuery(ctx, statement, false)
	q.idle = true
	if pin != nil {
		err = q.follow(*pin, 0)
	}
	if err == nil {
		err = q.plan()
	}
	if err == nil {
		err = use(q)
	}
	if err != nil {
		return q.fail(err)
	}
	return q.close(false)
}

func (q *query) asJob(sql string, pin job.Pin, taskBytes int64) (*Job, error) {
	schema, err := q.schema()
	if err != nil {
		return nil, err
	}
	scan, reason := q.splittableScan()
	var answer connector.SplitAnswer
	if scan != nil {
		answer, err = scan.Scan.(connector.Splitter).Split(q.ctx, connector.SplitRequest{Bytes: taskBytes, Ordered: scan.Sample != nil})
		if err != nil {
			return nil, fmt.Errorf("source %q: %w", scan.Source, err)
		}
		reason = answer.Reason
	}
	if reason != "" {
		spec := job.Spec{Pin: pin, SQL: sql}
		if spec.IsSerial, err = q.drawsAtRandom(); err != nil {
			return nil, err
		}
		return &Job{Schema: schema, Shared: job.Encode(spec), Tasks: [][]byte{job.Encode(job.Task{})}, NotSplit: reason}, nil
	}

	pin.Sources = nil // The parts name their own files.
	spec := job.Spec{Pin: pin, Scan: &job.Scan{Source: scan.Source, Shared: answer.Shared, Sample: scan.Sample}}
	if bare, ok := plan.AsBareScan(q.root); ok && passesUnchanged(bare, schema) {
		spec.Scan.Columns = bare.Columns
	} else {
		spec.SQL = q.lowered
	}
	planned := &Job{Schema: schema, Shared: job.Encode(spec)}
	partitions := 0
	for _, part := range answer.Parts {
		planned.Tasks = append(planned.Tasks, job.Encode(job.Task{Part: part.Data, FirstPartition: partitions}))
		partitions += part.Partitions
	}
	return planned, nil
}

// splittableScan returns the plan's one scan if all the work above it is on single rows.
func (q *query) splittableScan() (_ *plan.Scan, reason string) {
	if len(q.root.Scans()) == 0 {
		return nil, "it reads no table of an attached source"
	} else if q.stager == nil {
		return nil, "it runs as written, with no pushdown"
	}
	node := q.root
	for ; len(node.Inputs) > 0; node = node.Inputs[0] {
		switch op := node.Op.(type) {
		case *plan.Project, *plan.Filter:
			continue
		case *plan.Sample:
			if op.FromCall {
				continue
			}
			return nil, fmt.Sprintf("%s is drawn from one stream of rows; table_sample(…) can be split", node)
		}
		return nil, fmt.Sprintf("%s needs all the rows in one place", node)
	}
	scan := node.Op.(*plan.Scan)
	if _, ok := scan.Scan.(connector.Splitter); !ok {
		return nil, fmt.Sprintf("source %q cannot split this read of %s", scan.Source, scan.Pushed.Tables())
	}
	return scan, ""
}

var (
	callsRandom = regexp.MustCompile(`(?i)\brandom"?\s*\(`)
	takesSample = regexp.MustCompile(`(?i)\b(table|using\s+)sample\b`)
)

// drawsAtRandom reports whether DuckDB may, for a sample or a function.
func (q *query) drawsAtRandom() (bool, error) {
	for node := range q.root.All() {
		if sample, ok := node.Op.(*plan.Sample); ok && !sample.FromCall {
			return true, nil
		}
	}
	sql, err := q.flattened()
	return callsRandom.MatchString(sql) || q.stager == nil && takesSample.MatchString(sql), err
}

// flattened returns the query with its views and macros written out, if DuckDB can export it.
func (q *query) flattened() (string, error) {
	sql, _, err := q.expose()
	if err != nil {
		return "", err
	}
	exported, err := q.conn.duck.Export(q.ctx, sql)
	if tripErr, _ := blame(err); tripErr != nil {
		return sql, nil
	}
	return exported, err
}
