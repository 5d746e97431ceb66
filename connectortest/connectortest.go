// Package connectortest tests a connector against the contract of package connector.
//
//	func TestContract(t *testing.T) {
//		connectortest.Run(t, mysource.New(testData), connectortest.Options{})
//	}
//
// The engine is the oracle: each probe runs with and without pushdown. So this package
// links DuckDB, and needs cgo.
package connectortest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/check"
)

// sourceName is the name under which the source is attached.
const sourceName = "src"

// Options configure Run. The zero value tests every table of the source.
type Options struct {
	// Tables are tested in place of all that the source lists.
	Tables []connector.TableRequest
	// Settings are as for SET: the source's own, or disabled_pushdowns.
	Settings map[string]string
	// MaxRows is the size of the largest table, 10,000 unless set.
	MaxRows int64
	// MaxProbes is the most probes that may read from a table, 1,000 unless set.
	MaxProbes int
	// Timeout is how long a read may take to end, 30 seconds unless set.
	Timeout time.Duration
}

// Run probes the source's tables with queries drawn from their rows, and tests that its
// scans are immutable and its reads well behaved. It fails t on each fault, and if a table
// could not be tested in full, and it logs what it covered. It closes the source.
//
// The tables must not change meanwhile. A few hundred rows do best, in several batches,
// with NULLs, repeated values and awkward ones in every column.
func Run(t testing.TB, source connector.Source, options Options) {
	t.Helper()
	bounds := check.DefaultBounds
	bounds.Rows, bounds.Probes = cmp.Or(options.MaxRows, bounds.Rows), cmp.Or(options.MaxProbes, bounds.Probes)
	a := &auditor{reader: reader{timeout: cmp.Or(options.Timeout, 30*time.Second), maxRows: bounds.Rows, label: rand.Text()}}
	checker, err := check.Open(t.Context(), check.Options{Bounds: bounds, Audit: a.audit})
	if err != nil {
		t.Errorf("start the engine: %v", errors.Join(err, source.Close()))
		return
	}
	if err := errors.Join(test(t, checker, a, source, options), checker.Close()); err != nil {
		t.Errorf("%v", err)
	}
	if !a.stuck.Load() {
		if err := a.checkLeaks(); err != nil {
			t.Errorf("%v", err)
		}
	}
}

func test(t testing.TB, checker *check.Checker, a *auditor, source connector.Source, options Options) error {
	t.Helper()
	ctx := t.Context()
	if err := checker.Attach(sourceName, source); err != nil {
		return err
	}
	for name, value := range options.Settings {
		if err := checker.Set(ctx, name, value); err != nil {
			return err
		}
	}
	tables := options.Tables
	err := withSession(ctx, source, options.Settings, func(session connector.Session) error {
		listed, err := checkCatalog(ctx, session)
		if len(tables) == 0 {
			tables = listed
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		return errors.New("the source lists no tables: name some in Options.Tables")
	}

	for _, table := range tables {
		// The engine would hang, or answer wrongly, on a scan that fails here.
		err := withSession(ctx, source, options.Settings, func(session connector.Session) error { return a.begin(ctx, session, table) })
		if err != nil {
			t.Errorf("%s: %v", table.Table, err)
			continue
		}
		report := checker.Check(ctx, checker.TableSQL(sourceName, table))
		t.Logf("%s:\n%s", report.Table, report.Summary())
		for _, finding := range report.Findings {
			t.Errorf("%s", finding)
		}
		for _, gap := range report.Gaps {
			t.Errorf("%s was not tested in full: %s", report.Table, gap)
		}
	}
	return nil
}

func withSession(ctx context.Context, source connector.Source, settings map[string]string, use func(connector.Session) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	query := connector.Query{Logger: slog.New(slog.DiscardHandler), Settings: map[string]string{}}
	if configurable, ok := source.(connector.Configurable); ok {
		for _, setting := range configurable.Settings() {
			query.Settings[setting.Name] = cmp.Or(settings[setting.Name], setting.Default)
		}
	}
	session, err := source.Begin(ctx, query)
	if err != nil {
		return err
	}
	return errors.Join(use(session), session.Close())
}

func checkCatalog(ctx context.Context, session connector.Session) (tables []connector.TableRequest, err error) {
	const absent = "connectortest_no_such_table"
	if _, err := session.Table(ctx, connector.TableRequest{Table: connector.TableName{Name: absent}}); !errors.Is(err, connector.ErrNoTable) {
		return nil, fmt.Errorf("asked for the table %s, the source must wrap connector.ErrNoTable, but its error is: %v", absent, err)
	}
	catalog, err := session.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	if catalog.DefaultSchema == "" {
		return nil, errors.New(`the catalog has no DefaultSchema: a source without schemas uses "main"`)
	}
	for _, name := range catalog.Tables {
		if name.Schema == "" {
			return nil, fmt.Errorf("the catalog lists the table %s with no Schema", name)
		}
		if name.Schema == catalog.DefaultSchema {
			name.Schema = ""
		}
		tables = append(tables, connector.TableRequest{Table: name})
	}
	return tables, nil
}
