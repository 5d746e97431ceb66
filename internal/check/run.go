package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/pushdown"
)

// sureStreak is how many probes in a row the source must have a part in, for the next to
// be run without first being planned.
const sureStreak = 3

var errChanging = errors.New("its rows change between reads, so no answer can be held against another. That is no fault: check it on data that stands still")

// A run is the check of one table.
type run struct {
	*Checker
	ctx    context.Context
	report *Report
	table  table
	// baseline is the fingerprint of the first reading.
	baseline string
	// faulty holds the kinds of offer that have a finding. They are made no more, so
	// that one fault is reported once and hides no other.
	faulty []pushdown.Rule
	// reads counts the probes that have read from the source, and leftOut those beyond the bound.
	reads, leftOut int
	// taken holds, by column, the first filter that the source has accepted.
	taken map[string]filter
	// streaks counts, for each kind, the last probes in which the source had a part.
	streaks map[pushdown.Rule]int
}

func (r *run) check(sql string) (err error) {
	if err := r.open(sql); err != nil {
		return err
	}
	r.report.Source = r.table.source
	if r.baseline, err = r.read(); err != nil {
		return err
	}
	if err := r.survey(); err != nil {
		return err
	}
	t := r.table
	r.report.Rows, r.report.Columns = t.rows, len(t.columns)
	if t.rows == 0 {
		return errors.New("it has no rows to draw probes from")
	}
	if t.partial {
		r.report.gap("It has more than %d rows, so only filters and limits were probed, against its first rows. Raise the bound on rows, or check a smaller table.", t.rows)
	} else if err := r.checkStill(); err != nil {
		return err
	}
	r.noteBlindSpots()

	for _, kind := range kinds {
		r.report.Coverage = append(r.report.Coverage, Coverage{Kind: string(kind)})
	}
	if err := r.tryAll(r.probes()); err != nil {
		return err
	}
	err = r.tryAll(t.combinations(r.taken))
	if r.leftOut > 0 {
		r.report.gap("The bound on probes left out %d more.", r.leftOut)
	}
	return err
}

func (r *run) tryAll(probes []probe) error {
	for _, p := range probes {
		r.report.coverage(p.kind).Probes++
	}
	for _, p := range probes {
		if r.reads >= r.options.Bounds.Probes {
			r.leftOut++
		} else if err := r.try(p); err != nil {
			return err
		}
	}
	return nil
}

// checkStill reads the table again.
func (r *run) checkStill() error {
	again, err := r.read()
	if err == nil && again != r.baseline {
		return errChanging
	}
	return err
}

// disable turns off the user's offers, the faulty ones and more.
func (r *run) disable(more ...pushdown.Rule) error {
	var names []string
	for _, kind := range pushdown.Rules {
		if r.whyOff(kind) != "" || slices.Contains(more, kind) {
			names = append(names, string(kind))
		}
	}
	return r.conn.Set(r.ctx, pushdown.DisabledSetting, strings.Join(names, ","))
}

func (r *run) whyOff(kind pushdown.Rule) string {
	switch {
	case slices.Contains(r.faulty, kind):
		return "stopped at its fault"
	case kind == pushdown.RuntimeFilter && slices.Contains(r.faulty, pushdown.Filter):
		return "stopped at the fault in filters"
	case slices.ContainsFunc(r.turnedOff, func(use pushdown.Use) bool {
		return use.Rule == kind && (use.Source == "" || strings.EqualFold(use.Source, r.table.source))
	}):
		return pushdown.DisabledSetting + " turns it off"
	}
	return ""
}

// try runs a probe if the source takes part in it, and records the outcome.
func (r *run) try(p probe) error {
	coverage := r.report.coverage(p.kind)
	if why := r.whyOff(p.kind); why != "" {
		coverage.Note = why
		return nil
	}
	if r.table.partial {
		if ok, err := r.count(&p); !ok {
			return err
		}
	}
	if err := r.disable(); err != nil {
		return err
	}
	// Planning tells cheaply whether the source has a part, but a runtime filter is offered later.
	planFirst := p.kind != pushdown.RuntimeFilter && r.streaks[p.kind] < sureStreak
	if planFirst {
		planned, failure := r.plan(p)
		if planned.breach != nil {
			return r.found(p, r.describeBreach(p, *planned.breach))
		}
		if involved, _, refusal := planned.part(p.kind); failure == nil && !involved {
			r.streaks[p.kind] = 0
			coverage.refused(refusal)
			return nil
		}
	}
	r.reads++
	v, err := r.verify(p, !planFirst)
	if r.ctx.Err() != nil {
		return r.ctx.Err()
	}
	seen := r.watcher.seen()
	switch {
	case seen.breach != nil:
		return r.found(p, r.describeBreach(p, *seen.breach))
	case seen.overrun:
		r.report.undecided(p.sql(r.table.sql), errOverrun.Error())
		return nil
	case err != nil:
		if still := r.checkStill(); still != nil {
			return still
		}
		r.skip(p, "It fails without pushdown too: "+err.Error())
		return nil
	}
	if involved, accepted, refusal := seen.part(p.kind); involved || v.Verdict != scant.Same {
		r.streaks[p.kind]++
		coverage.compared(accepted)
		if accepted && p.kind == pushdown.Filter && len(p.where) == 1 && p.where[0].column != nil {
			column := p.where[0].column.sql
			r.taken[column] = cmp.Or(r.taken[column], p.where[0])
		}
	} else {
		r.streaks[p.kind] = 0
		coverage.refused(refusal)
	}
	return r.judge(p, v, seen)
}

func (r *run) judge(p probe, v *scant.Verification, seen trace) error {
	var finding *Finding
	var err error
	switch v.Verdict {
	case scant.Different:
		// A source that has moved on since the baseline is not to blame.
		if err := r.checkStill(); err != nil {
			return err
		}
		p, v = r.shorten(p, v)
		planned, _ := r.plan(p) // Only the answers are of interest.
		return r.found(p, r.diagnose(p, v, planned))
	case scant.CouldNotTell:
		if !p.open {
			err = r.checkStill()
		}
		if err == nil {
			r.skip(p, v.Reason)
		}
	}
	if sampled, _, _ := seen.part(pushdown.Sample); err == nil && sampled && p.kind != pushdown.Join && p.limit == 0 {
		finding, err = r.judgeSeed(p)
	}
	if err != nil || finding == nil {
		return err
	}
	if err := r.checkStill(); err != nil {
		return err
	}
	return r.found(p, *finding)
}

func (r *run) skip(p probe, why string) {
	if p.open {
		r.report.Notes = append(r.report.Notes, fmt.Sprintf("Not judged in full: %s. %s", p.sql(r.table.sql), why))
	} else {
		r.report.undecided(p.sql(r.table.sql), why)
	}
}

func (r *run) found(p probe, finding Finding) error {
	if r.ctx.Err() != nil {
		return r.ctx.Err() // A probe that was cut off shows nothing.
	}
	kind := pushdown.Rule(finding.Kind)
	if !slices.Contains(kinds, kind) || slices.Contains(r.faulty, kind) {
		kind = p.kind
	}
	r.faulty, r.report.Findings = append(r.faulty, kind), append(r.report.Findings, finding)
	r.report.coverage(kind).Note = r.whyOff(kind)
	return nil
}

// plan makes a probe's offers. It reads rows only where the last are made as the query runs.
func (r *run) plan(p probe) (trace, error) {
	r.watcher.begin(true)
	_, err := r.conn.Explain(r.ctx, p.sql(r.table.sql), scant.ExplainOptions{Analyze: p.kind == pushdown.RuntimeFilter})
	planned := r.watcher.seen()
	r.watcher.begin(false)
	return planned, err
}

func (r *run) verify(p probe, inspecting bool) (*scant.Verification, error) {
	r.watcher.begin(inspecting)
	return r.conn.Verify(r.ctx, p.sql(r.table.sql))
}

// shorten drops clauses for as long as the difference stays.
func (r *run) shorten(p probe, v *scant.Verification) (probe, *scant.Verification) {
	for _, less := range p.shorter() {
		if proof, err := r.verify(less, false); err == nil && proof.Verdict == scant.Different && !r.watcher.seen().overrun {
			return r.shorten(less, proof)
		}
	}
	return p, v
}

// count fits a probe to a table of which only the first rows are known. It reports false
// if none of them matches, since the source might then search all the rest.
func (r *run) count(p *probe) (bool, error) {
	if p.counted = true; len(p.where) == 0 {
		return true, nil
	}
	matches, err := r.numbers("SELECT count(*) FROM %s WHERE %s", copied, p.condition())
	if err != nil {
		return false, err
	}
	p.limit = matches[0]
	return p.limit > 0, nil
}
