package sqltest

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/internal/scantest"
)

// A Remote is a database over a network. It has a table t of some thousand rows, whose
// column k has no index or statistics, and these views: one, of one row; silent, which
// takes an hour; and wide, of more than sockets can buffer.
type Remote struct {
	URL  string
	Open func(url string) (connector.Source, error)
	// Impatient is an option for the URL that allows a second to connect.
	Impatient string
	// StallSetting is the name of the setting.
	StallSetting string
	// Sleeping counts the statements that read silent.
	Sleeping func() int
	// Busy lists the statements and the open transactions.
	Busy func() []string
}

var (
	// MySQL speaks first, so a reset can come before the system call connect has returned.
	clearError = regexp.MustCompile(`^(lost the connection to (PostgreSQL|MySQL|MariaDB)\b.*; run the query again` +
		`|the connection to \w+ stalled: nothing came for .*, or raise \w+\.stall_timeout` +
		`|cannot connect to \w+ at [\d.:]+: (the server closed it|(connect: )?connection reset by peer|broken pipe); check .*` +
		`|\w+ at [\d.:]+ did not answer within 1s; check .*)$`)
	slowError = regexp.MustCompile(`did not answer within|stalled`)
)

// CheckFaults breaks the database's connections in every way, at every stage.
func (r Remote) CheckFaults(t *testing.T) {
	t.Run("sweep", func(t *testing.T) {
		faulttest.Sweep(t, faulttest.Subject{
			URL: r.URL + r.Impatient, Open: r.Open, Settings: map[string]string{r.StallSetting: "400ms"},
			Query: listJoinAndRead, Clear: clearError, Slow: slowError, Busy: r.Busy,
		})
	})
	t.Run("a silent statement is spared", r.checkHonestWaits)
	t.Run("while idle", r.checkIdle)
	for _, fault := range faulttest.Faults {
		t.Run(string(fault)+" while cancelling", func(t *testing.T) { r.checkCancelling(t, fault) })
	}
	t.Run("reset during a silent statement", r.checkEviction)
	t.Run("stall with the buffers full", r.checkFullBuffers)
}

// listJoinAndRead passes every stage: the catalog, a look-up, a join's estimate, and two reads at once.
func listJoinAndRead(ctx context.Context, session connector.Session) ([]string, error) {
	if _, err := session.Catalog(ctx); err != nil {
		return nil, err
	}
	table, err := session.Table(ctx, connector.TableRequest{Table: connector.TableName{Name: "t"}})
	if err != nil {
		return nil, err
	}
	left, right := scantest.Column(table, "k"), scantest.Column(table, "k")
	right.Index += table.Schema().NumFields()
	joined, err := connector.OfferJoin(ctx, table, connector.SampledJoinRequest{JoinRequest: connector.JoinRequest{
		Type: connector.InnerJoin, Right: table, Condition: connector.Compare{Op: connector.Equal, Left: left, Right: right},
	}})
	if err != nil {
		return nil, err
	} else if joined.Scan == nil {
		return nil, errors.New("the join was refused: " + joined.Reason)
	}
	var rows [2][]string
	reads, ctx := errgroup.WithContext(ctx)
	for i, scan := range []connector.Scan{table, joined.Scan} {
		reads.Go(func() (err error) {
			rows[i], err = scantest.Read(ctx, scan, new(connector.Meter))
			return err
		})
	}
	err = reads.Wait()
	return slices.Sorted(slices.Values(slices.Concat(rows[:]...))), err
}

// behindProxy looks a table up in a new source.
func (r Remote) behindProxy(t *testing.T, stallTimeout, table string) (*faulttest.Proxy, Scan) {
	proxy, url := faulttest.Before(t, r.URL)
	source, err := r.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	return proxy, Table(t, scantest.BeginWith(t, source, map[string]string{r.StallSetting: stallTimeout}), table)
}

// sleep starts to read silent, and returns when the server is at it.
func (r Remote) sleep(t *testing.T, ctx context.Context, silent Scan) (wait func() error) {
	var reading errgroup.Group
	reading.Go(func() error {
		_, err := scantest.Read(ctx, silent, new(connector.Meter))
		return err
	})
	faulttest.Await(t, "the statement runs", func() bool { return r.Sleeping() == 1 })
	return reading.Wait
}

func (r Remote) awaitRest(t *testing.T) {
	t.Helper()
	faulttest.Await(t, "the server is at rest", func() bool { return len(r.Busy()) == 0 })
}

func (r Remote) checkHonestWaits(t *testing.T) {
	proxy, silent := r.behindProxy(t, "1s", "silent")
	proxy.Delay(5 * time.Millisecond)
	ctx, cancel := context.WithCancel(t.Context())
	wait := r.sleep(t, ctx, silent)
	before := proxy.Accepted()
	faulttest.Await(t, "the server was probed three times", func() bool { return proxy.Accepted() >= before+3 })
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	faulttest.Await(t, "the statement has stopped", func() bool { return r.Sleeping() == 0 })
}

func (r Remote) checkIdle(t *testing.T) {
	for _, fault := range []faulttest.Fault{faulttest.HangUp, faulttest.Reset, faulttest.Stall} {
		proxy, one := r.behindProxy(t, "2s", "one")
		if proxy.Break(fault); fault == faulttest.Stall {
			time.Sleep(time.Second) // A connection that was in use until now is trusted.
		}
		WantRows(t, one.Rows(), "1")
	}
}

// checkCancelling breaks both the statement's connection and the one that would stop it.
func (r Remote) checkCancelling(t *testing.T, fault faulttest.Fault) {
	proxy, silent := r.behindProxy(t, "0", "silent")
	ctx, cancel := context.WithCancel(t.Context())
	wait := r.sleep(t, ctx, silent)
	proxy.Break(faulttest.Stall)
	proxy.Inject(fault, 6)
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v", err)
	}
	if fault == faulttest.Freeze {
		proxy.Heal()
	}
	if r.awaitRest(t); fault != faulttest.Freeze && !proxy.Struck() {
		t.Error("the fault never struck")
	}
}

func (r Remote) checkEviction(t *testing.T) {
	proxy, silent := r.behindProxy(t, "0", "silent")
	wait := r.sleep(t, t.Context(), silent)
	proxy.Break(faulttest.Reset)
	WantError(t, wait(), "lost the connection", "connection reset by peer", "run the query again")
	r.awaitRest(t)
}

// checkFullBuffers leaves the server in the middle of its statement, unable to send.
func (r Remote) checkFullBuffers(t *testing.T) {
	proxy, wide := r.behindProxy(t, "1s", "wide")
	proxy.Inject(faulttest.Stall, 100_000)
	WantError(t, wide.Err(), "stalled", "the server is not working on the statement", r.StallSetting)
	r.awaitRest(t)
}
