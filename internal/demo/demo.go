// Package demo shows Scant's three pushdowns on built-in data.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/examples/rest"
)

// A scene is one query, shown with its plan and its cost.
type scene struct {
	title, sql string
	// limit, if set, ends the query. The engine stops reading at a limit even without
	// pushdown, so the work for the query without it is shown too.
	limit string
	// requests, rows and bytes label the work.
	requests, rows, bytes string
	// api, if set, counts the work from the far side of the source.
	api *rest.API
}

// A run is one column of a scene's table.
type run struct {
	heading, sql string
	pushdown     bool
}

type work struct{ requests, rows, bytes int64 }

// Run writes the demo to out. A scene that fails does not stop the next.
func Run(ctx context.Context, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "scant-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	api := new(rest.API)
	server := httptest.NewServer(api)
	defer server.Close()

	engine, err := scant.Open(scant.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := attachData(ctx, engine, dir); err != nil {
		return err
	}
	conn, err := engine.Connect()
	if err != nil {
		return err
	}

	var failures []error
	for i, scene := range scenes(server.URL, api) {
		text, err := scene.play(ctx, conn)
		if err != nil && scene.api != nil && lacksPython(ctx, dir) {
			text = pythonAdvice
		} else if err != nil {
			text = "This one could not run: see the error at the end.\n"
			failures = append(failures, err)
		}
		if _, err := fmt.Fprintf(out, "%d. %s\n\n%s\n", i+1, scene.title, indent(scene.sql+scene.limit+"\n\n"+text)); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}

func scenes(url string, api *rest.API) []scene {
	return []scene{{
		title: "A join that keeps its sample (SQLite)",
		sql: `SELECT c.name, o.amount
FROM shop.orders o TABLESAMPLE BERNOULLI (1) REPEATABLE (42)
JOIN shop.customers c ON o.customer_id = c.id
WHERE c.country = 'NO'`,
		requests: "statements", rows: "rows returned", bytes: "bytes returned",
	}, {
		title:    fmt.Sprintf("A limit that reaches Python (a REST API of %d pages)", rest.Pages),
		sql:      fmt.Sprintf("SELECT * FROM py.rest(url := '%s')", url),
		limit:    " LIMIT 5",
		requests: "HTTP requests", rows: "rows served", bytes: "bytes served",
		api: api,
	}, {
		title:    "A limit that stops a Paimon merge (8 overlapping files)",
		sql:      "SELECT id, amount FROM lake.orders",
		limit:    " LIMIT 10",
		requests: "files opened", rows: "rows merged", bytes: "bytes read",
	}}
}

// play returns the scene's plan, and its work with and without pushdown.
func (s scene) play(ctx context.Context, conn *scant.Conn) (string, error) {
	// Reading ahead without pushdown can leave a request in flight, so that run goes last.
	runs := []run{{"pushdown", s.sql + s.limit, true}, {"no LIMIT", s.sql, false}, {"pushdown=false", s.sql + s.limit, false}}
	shown := []int{1, 2, 0}
	if s.limit == "" {
		runs, shown = slices.Delete(runs, 1, 2), []int{1, 0}
	}
	done := make([]work, len(runs))
	var err error
	for i, run := range runs {
		if done[i], err = s.measure(ctx, conn, run); err != nil {
			return "", err
		}
	}
	if err := conn.Set(ctx, "pushdown", "true"); err != nil {
		return "", err
	}
	plan, err := conn.Explain(ctx, s.sql+s.limit, scant.ExplainOptions{})
	if err != nil {
		return "", err
	}

	heading := fmt.Sprintf("%-14s", "")
	var requests, rows, bytes []int64
	for _, i := range shown {
		heading += fmt.Sprintf("%16s", runs[i].heading)
		requests, rows, bytes = append(requests, done[i].requests), append(rows, done[i].rows), append(bytes, done[i].bytes)
	}
	return plan.String() + "\n" + heading + "   saved by pushdown\n" +
		tableLine(s.requests, requests) + tableLine(s.rows, rows) + tableLine(s.bytes, bytes), nil
}

func (s scene) measure(ctx context.Context, conn *scant.Conn, r run) (work, error) {
	if err := conn.Set(ctx, "pushdown", strconv.FormatBool(r.pushdown)); err != nil {
		return work{}, err
	}
	plan, err := conn.Explain(ctx, r.sql, scant.ExplainOptions{Analyze: true})
	if err != nil {
		return work{}, err
	}
	if s.api != nil {
		served := s.api.TakeServed()
		return work{served.Requests, served.Rows, served.Bytes}, nil
	}
	var total work
	for _, scan := range plan.Scans {
		total = work{total.requests + scan.Requests, total.rows + scan.Rows, total.bytes + scan.Bytes}
	}
	return total, nil
}

// tableLine shows counts, of which the last two are without and with pushdown.
func tableLine(label string, counts []int64) string {
	line := fmt.Sprintf("%-14s", label)
	for _, count := range counts {
		line += fmt.Sprintf("%16d", count)
	}
	off, on := counts[len(counts)-2], counts[len(counts)-1]
	return line + fmt.Sprintf("%19.1f%%\n", 100*float64(off-on)/float64(max(off, 1)))
}

func indent(text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString("   ")
		}
		indented.WriteString(line)
	}
	return indented.String()
}
