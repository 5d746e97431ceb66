package pushdown

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

const (
	// A scan of fewer rows is read before a filter for it could be made.
	minFilteredRows = 200
	// A side of more rows has too many keys to narrow anything.
	maxStagedRows = plan.UnknownRows
)

// RuntimeFilters sends the keys of a local join's small side to the scans on its
// large side. The join still runs, so a source may return more than the keys ask for.
type RuntimeFilters struct {
	ctx      context.Context
	disabled Disabled
	flows    []flow
}

// A Stager runs parts of the plan ahead of the rest.
type Stager interface {
	// Estimate guesses how many rows a side of a join has.
	Estimate(side *plan.Node) (int64, error)
	// Stage runs a side of a join, and has the query read the stored rows in its place.
	// It returns nil, having read nothing, if they cannot be stored.
	Stage(side *plan.Node, keys []plan.Expr) (Staged, error)
}

// Staged is the stored rows of a side, which knows its keys by their positions.
type Staged interface {
	// Distinct returns up to limit different values of a key in order, NULL among them.
	// The caller releases the pieces.
	Distinct(key, limit int) ([]arrow.Array, error)
	// Range returns, in the same way, the least and the greatest value of a key.
	Range(key int) ([]arrow.Array, error)
}

// Awaits reports whether a scan may yet get a filter, and so must not start.
func (r *RuntimeFilters) Awaits(scan *plan.Scan) bool {
	return slices.ContainsFunc(r.flows, func(f flow) bool {
		return slices.ContainsFunc(f.keys, func(key flowKey) bool { return key.to.scan == scan })
	})
}

// Run applies the filters that are expected to pay, from the smallest side up. A
// scan that has been narrowed may be the small side of the next join.
func (r *RuntimeFilters) Run(stager Stager) error {
	return r.each(stager, func(f flow) error {
		keys := make([]plan.Expr, len(f.keys))
		for i, key := range f.keys {
			keys[i] = key.from
		}
		staged, err := stager.Stage(f.from, keys)
		for i, key := range f.keys {
			switch {
			case err != nil:
			case staged == nil:
				key.keep("the other side's rows cannot be stored in a table")
			default:
				err = r.narrow(key, staged, i)
			}
		}
		return err
	})
}

// Foresee notes in the plan what Run would do, and reads nothing.
func (r *RuntimeFilters) Foresee(stager Stager) error {
	return r.each(stager, func(f flow) error {
		for _, key := range f.keys {
			line := fmt.Sprintf("RuntimeFilter: %s, by the values of %s, once the query runs", key.value, key.from)
			key.to.scan.RuntimeFilters = append(key.to.scan.RuntimeFilters, line)
		}
		return nil
	})
}

func (r *RuntimeFilters) each(stager Stager, apply func(flow) error) error {
	estimates := map[*plan.Node]int64{}
	for {
		best, paying, err := r.choose(stager, estimates)
		if err != nil {
			return err
		}
		if best < 0 {
			break
		}
		from := r.flows[best].from
		if err := apply(flow{from, paying}); err != nil {
			return err
		}
		r.settle(best, paying, estimates)
	}
	for _, f := range r.flows {
		for _, key := range f.keys {
			key.keep(r.whyNot(key, estimates[f.from]))
		}
	}
	r.flows = nil
	return nil
}

// choose returns the flow from the smallest side that has keys worth sending, or -1.
func (r *RuntimeFilters) choose(stager Stager, estimates map[*plan.Node]int64) (best int, paying []flowKey, err error) {
	best = -1
	for i, f := range r.flows {
		if !slices.ContainsFunc(f.keys, func(key flowKey) bool { return r.whyNot(key, 0) == "" }) {
			continue
		}
		if _, known := estimates[f.from]; !known {
			if estimates[f.from], err = stager.Estimate(f.from); err != nil {
				return -1, nil, err
			}
		}
		rows := estimates[f.from]
		keys := slices.DeleteFunc(slices.Clone(f.keys), func(key flowKey) bool { return r.whyNot(key, rows) != "" })
		if len(keys) > 0 && (best < 0 || rows < estimates[r.flows[best].from]) {
			best, paying = i, keys
		}
	}
	return best, paying, nil
}

// settle forgets a flow that has been applied, the flows into what it has read, and
// the estimates that it has outdated.
func (r *RuntimeFilters) settle(applied int, paying []flowKey, estimates map[*plan.Node]int64) {
	done := r.flows[applied]
	r.flows = slices.Delete(r.flows, applied, applied+1)
	read := done.from.Needs()
	for i := range r.flows {
		r.flows[i].keys = slices.DeleteFunc(r.flows[i].keys, func(key flowKey) bool { return slices.Contains(read, key.to.node) })
	}
	for side := range estimates {
		needs := side.Needs()
		if slices.Contains(needs, done.from) || slices.ContainsFunc(paying, func(key flowKey) bool { return slices.Contains(needs, key.to.node) }) {
			delete(estimates, side)
		}
	}
}

// whyNot says why a key is not worth sending from a side of so many rows, if it is not.
func (r *RuntimeFilters) whyNot(k flowKey, fromRows int64) string {
	rows := cmp.Or(k.to.scan.EstimatedRows(), plan.UnknownRows)
	_, canFilter := k.to.scan.Scan.(connector.FilterPusher)
	switch {
	case r.disabled.has(RuntimeFilter, k.to.scan):
		return turnedOff
	case !canFilter:
		return "the source cannot apply a filter"
	case rows < minFilteredRows:
		return "the scan is expected to be small"
	case fromRows > rows/2:
		return "the other side is not expected to be much smaller"
	case fromRows > maxStagedRows:
		return "the other side is expected to have too many keys"
	}
	return ""
}

func (k flowKey) keep(reason string) {
	if _, unread := k.to.scan.Scan.(emptyScan); !unread {
		k.to.node.Keep("runtime filter on "+k.value.String(), reason)
	}
}
