package connectortest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/check"
)

const (
	// auditsEach is how many offers of a sort are audited, for each table.
	auditsEach = 3
	// concurrentReads is how many readings of one scan run at once.
	concurrentReads = 3
)

// An auditor reads the connector's own scans, as the engine's offers bring them about.
type auditor struct {
	reader

	// plain holds the rows of the table under test.
	plain []string
	// audited counts the offers of each sort.
	audited map[string]int
}

// begin tests a table's plain scan.
func (a *auditor) begin(ctx context.Context, session connector.Session, req connector.TableRequest) error {
	scan, err := session.Table(ctx, req)
	if err != nil {
		return err
	}
	if name := scan.Describe().Table; name.Name != req.Table.Name {
		return fmt.Errorf("the scan describes itself as the table %q: Describe must give its name", name)
	}
	a.audited = map[string]int{}
	if a.plain, err = a.read(ctx, scan); err != nil {
		return err
	}
	return a.checkScan(ctx, check.Subject{Scan: scan, Plain: true, Fixed: true}, a.plain)
}

// due reports whether an offer of this sort is still to be audited, and counts it.
func (a *auditor) due(sort ...any) bool {
	key := fmt.Sprintln(sort...)
	a.audited[key]++
	return a.audited[key] <= auditsEach
}

// audit is a check.Audit.
func (a *auditor) audit(ctx context.Context, kind string, to check.Subject, offer func() (check.Subject, error)) (err error) {
	before := a.plain
	if !to.Plain {
		if !a.due(kind, "after others") {
			return nil
		}
		if before, err = a.read(ctx, to.Scan); err != nil {
			return unlessFailure(err)
		}
	}
	looks := looksOf(to.Scan)
	made, err := offer()
	if err != nil {
		return nil // The probe meets it too.
	}
	const advice = "a scan is immutable, so an offer must change a copy, and clone any slice or map in it"
	if now := looksOf(to.Scan); now != looks {
		return fmt.Errorf("the offer changed the scan that it was made to, from %s to %s: %s", looks, now, advice)
	}
	if to.Plain && !a.due(kind, made.Scan != nil) {
		return nil
	}
	after, err := a.read(ctx, to.Scan)
	if err != nil {
		return unlessFailure(err)
	}
	if !agree(to, before, after) {
		return fmt.Errorf("the offer changed the rows of the scan that it was made to, which had %d and now has %d: %s", len(before), len(after), advice)
	}
	if made.Scan == nil {
		return nil
	}
	first, err := a.read(ctx, made.Scan)
	if err != nil {
		return unlessFailure(err)
	}
	return a.checkScan(ctx, made, first)
}

// unlessFailure leaves a read that simply fails to the probe, which finds out whose fault that is.
func unlessFailure(err error) error {
	if _, failed := errors.AsType[readFailure](err); failed {
		return nil
	}
	return err
}

func looksOf(scan connector.Scan) string {
	return fmt.Sprintf("%v %+v", scan.Schema().Fields(), scan.Describe().Details)
}

// agree reports whether two readings are as alike as the scan has promised.
func agree(s check.Subject, a, b []string) bool {
	if s.Fixed {
		return slices.Equal(a, b)
	}
	return min(int64(len(a)), s.Enough) == min(int64(len(b)), s.Enough)
}

// checkScan reads a scan again in each way that the engine may. first is what it gave at first.
func (a *auditor) checkScan(ctx context.Context, s check.Subject, first []string) error {
	if err := checkDescription(s.Scan.Describe()); err != nil {
		return err
	}
	reread := func(when string) error {
		rows, err := a.read(ctx, s.Scan)
		if err != nil {
			return fmt.Errorf("%s, the scan fails: %w", when, err)
		}
		if !agree(s, first, rows) {
			return fmt.Errorf("%s, the scan gives other rows: %d, against %d at first. Unless the data is changing, keep a read's state in Read", when, len(rows), len(first))
		}
		return nil
	}
	if err := reread("read a second time"); err != nil {
		return err
	}
	var group errgroup.Group
	for range concurrentReads {
		group.Go(func() error { return reread("read several times at once") })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := a.checkStopping(ctx, s, len(first)); err != nil {
		return err
	}
	return reread("read after reads that were cut short")
}

func checkDescription(description connector.Description) error {
	if description.EstimatedRows < 0 || description.Parallelism < 0 {
		return errors.New("the scan's Describe gives a negative EstimatedRows or Parallelism: zero is unknown")
	}
	for _, detail := range description.Details {
		if detail.Name == "" || detail.Value == "" {
			return fmt.Errorf("the scan's Describe gives the detail %+v: a line of EXPLAIN needs a name and a value", detail)
		}
	}
	return nil
}
