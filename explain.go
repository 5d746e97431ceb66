package scant

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/plan"
	"github.com/scant-sql/scant/internal/sqltext"
	"github.com/scant-sql/scant/plantree"
)

// ExplainOptions configure Explain.
type ExplainOptions struct {
	// Analyze runs the statement, drops its rows, and reports each scan's work.
	Analyze bool
}

// A Plan says what runs where, and why.
type Plan struct {
	// Scans is filled in by Analyze, in the order of the plan's text.
	Scans []ScanWork
	// Tree is the plan as data, which can also be drawn in colour, or written as JSON or a web page.
	Tree *plantree.Tree
}

// ScanWork is the work that one scan caused at its source.
type ScanWork struct {
	Source string
	Work
}

// Work is what was asked of a source.
type Work struct {
	// Rows and Bytes were received from the source, or read from its files.
	Rows, Bytes int64
	// Requests counts statements sent, files opened or calls to a reader.
	Requests int64
	Time     time.Duration
}

// String draws the plan as a tree.
func (p *Plan) String() string { return p.Tree.String() }

// Explain plans one statement. Sources are asked what they would accept, but no
// rows are read unless options.Analyze is set.
func (c *Conn) Explain(ctx context.Context, sql string, options ExplainOptions, args ...any) (*Plan, error) {
	ctx, leave, err := c.gate.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	statement, err := c.bind(ctx, sql, args)
	if err != nil {
		return nil, err
	}
	return c.explain(ctx, statement, options)
}

func (c *Conn) explain(ctx context.Context, statement sqltext.Statement, options ExplainOptions) (_ *Plan, err error) {
	if statement.StartsWith("explain") {
		inner, analyze, err := statement.Explained()
		if err != nil {
			return nil, err
		}
		statement, options.Analyze = inner, options.Analyze || analyze
	}
	profiled := false
	if options.Analyze && statement.IsQuery() {
		var stop func() error
		stop, profiled = c.duck.StartProfiling(ctx)
		defer func() {
			if stopErr := stop(); err == nil {
				err = stopErr
			}
		}()
	}
	q, w, err := c.prepareAny(ctx, statement, true)
	if err != nil {
		return nil, err
	}
	var flows plan.Flows
	switch {
	case !options.Analyze:
		err = errors.Join(q.stager.foresee(), q.close(false))
	case w != nil:
		err = w.store(q)
	default:
		flows, err = q.analyze(profiled)
	}
	root := q.root
	if w != nil {
		root = plan.New(&plan.Opaque{Name: "Write", Detail: strings.Join(w.clauses.Table, ".")}, root)
		err = errors.Join(err, w.close())
	}
	if err != nil {
		return nil, err
	}

	explained := &Plan{Tree: plan.Describe(root, options.Analyze, flows)}
	if statement.IsQuery() {
		explained.Tree.SQL = statement.Masked()
	}
	if options.Analyze {
		for _, scan := range q.root.Scans() {
			explained.Scans = append(explained.Scans, ScanWork{scan.Source, scanWork(scan)})
		}
	}
	return explained, nil
}

func scanWork(scan *plan.Scan) Work {
	stats := scan.Stats
	return Work{Rows: stats.Rows.Load(), Bytes: stats.Bytes.Load(), Requests: stats.Requests.Load(), Time: time.Duration(stats.Nanos.Load())}
}

// rows returns the plan as the result of EXPLAIN in SQL: one row of text.
func (p *Plan) rows() *Rows {
	schema := arrow.NewSchema([]arrow.Field{{Name: "plan", Type: arrow.BinaryTypes.String, Metadata: arrow.NewMetadata([]string{duck.TypeKey}, []string{"VARCHAR"})}}, nil)
	sent := false
	return &Rows{schema: schema, plan: p, next: func() (arrow.RecordBatch, error) {
		if sent {
			return nil, io.EOF
		}
		sent = true
		builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		defer builder.Release()
		builder.Field(0).(*array.StringBuilder).Append(p.String())
		return builder.NewRecordBatch(), nil
	}}
}
