package connectortest

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/check"
)

const (
	labelKey = "connectortest"
	// settling is how long a meter is watched, for work that should not be going on.
	settling = 5 * time.Millisecond
)

// A cut is a way to end a read early.
type cut int

const (
	breakOff cut = iota
	cancelAtStart
	cancelMidway
)

// A cutRead is what a read that was cut short gave.
type cutRead struct {
	batches, rows int
	failed        bool
}

// checkStopping cuts reads short. The scan has total rows.
func (r *reader) checkStopping(ctx context.Context, s check.Subject, total int) error {
	for _, how := range []cut{breakOff, cancelAtStart, cancelMidway} {
		partitions, err := r.partitions(ctx, s.Scan)
		if err != nil {
			return err
		}
		var all cutRead
		for _, partition := range partitions {
			got, err := r.cutShort(ctx, partition, how)
			if err != nil {
				return err
			}
			// One batch may be at hand before a read thinks of its context.
			if how == cancelAtStart && got.batches > 1 && !got.failed {
				return errors.New("a read ran to its end though its context had ended: check ctx.Err() between batches, and yield it")
			}
			all.rows, all.failed = all.rows+got.rows, got.failed
			if got.failed || how == breakOff && got.rows > 0 {
				break
			}
		}
		if short := all.rows < total && (s.Fixed || int64(all.rows) < s.Enough); short && how != breakOff && !all.failed {
			return fmt.Errorf("cancelled reads gave %d of %d rows and no error, which looks like the whole: a read that is cut short must yield ctx.Err()", all.rows, total)
		}
	}
	return nil
}

func (r *reader) cutShort(ctx context.Context, partition connector.Partition, how cut) (cutRead, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if how == cancelAtStart {
		cancel()
	}
	hung := "a cancelled read has not returned: whatever it waits for must give way to ctx.Done()"
	if how == breakOff {
		hung = "an abandoned read has not returned: when yield returns false, stop its work and return"
	}

	var got cutRead
	if err := r.guard(hung, func() (fault error) {
		pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels(labelKey, r.label)))
		meter := new(connector.Meter)
		work := func() int64 { return meter.Bytes.Load() + meter.Requests.Load() }
		batches := partition.Read(ctx, connector.ReadRequest{Meter: meter})
		if work() > 0 {
			return errors.New("a read began its work before it was ranged over: do it all inside the sequence")
		}
		ended := false
		batches(func(batch arrow.RecordBatch, err error) bool {
			if ended {
				fault = errors.New("a read went on after yield returned false, or after an error: it must return then")
			}
			if err == nil {
				got.batches, got.rows = got.batches+1, got.rows+int(batch.NumRows())
				batch.Release()
			}
			if how == cancelMidway {
				cancel()
			}
			got.failed = got.failed || err != nil
			ended = ended || err != nil || how == breakOff
			return !ended
		})
		before := work()
		for range 10 { // On a busy machine, one sleep can pass without the stray work getting a turn.
			time.Sleep(settling / 10)
		}
		if fault == nil && work() != before {
			return errors.New("a read's meter went on counting after it had returned: wait for its work to stop first")
		}
		return fault
	}); err != nil {
		return cutRead{}, err
	}
	return got, nil
}

// pooled marks the goroutines that the standard library keeps for connections that are idle.
var pooled = []string{"net/http.(*persistConn)", "net/http.(*http2ClientConn)", "net/http/internal/http2."}

// checkLeaks looks for goroutines that were started by reads that were cut short.
// It comes after the source's Close, so those of a pool may outlive a read.
func (r *reader) checkLeaks() error {
	for deadline := time.Now().Add(r.timeout); ; time.Sleep(settling) {
		var profile strings.Builder
		if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil {
			return err
		}
		leaked := slices.DeleteFunc(strings.Split(profile.String(), "\n\n"), func(stack string) bool {
			return !strings.Contains(stack, r.label) || slices.ContainsFunc(pooled, func(name string) bool { return strings.Contains(stack, name) })
		})
		if len(leaked) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("a read that was cut short left a goroutine running, even after the source was closed:\n%s", leaked[0])
		}
	}
}
