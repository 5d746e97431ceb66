package scant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
	"github.com/scant-sql/scant/internal/duck"
	"github.com/scant-sql/scant/internal/feed"
	"github.com/scant-sql/scant/internal/plan"
)

// earlyScans bounds the scans that start together, as each may hold a connection or a process.
const earlyScans = 8

// scans answers DuckDB's scan calls for one query. A call names either a source's
// table, which is read whole, or a scan that negotiation has planned.
type scans struct {
	catalog *catalog.Catalog
	group   *feed.Group
	// ordered is set when a statement that runs as written may draw a seeded sample.
	ordered bool
	planned []*plan.Scan

	mu sync.Mutex
	// bound holds the calls of whole tables, in the order in which DuckDB first bound them.
	bound []boundCall
	// early holds the streams that started before DuckDB asked for them.
	early   map[*plan.Scan]*feed.Stream
	started map[*plan.Scan]bool
}

func newScans(ctx context.Context, catalog *catalog.Catalog, ordered bool) *scans {
	return &scans{
		catalog: catalog, group: feed.NewGroup(ctx), ordered: ordered,
		early: map[*plan.Scan]*feed.Stream{}, started: map[*plan.Scan]bool{},
	}
}

type boundCall struct {
	target, arguments string
	scan              *plan.Scan
}

const plannedPrefix = "planned "

func plannedTarget(position int) string { return plannedPrefix + strconv.Itoa(position) }

// bind is the query's duck.Binder.
func (s *scans) bind(target, arguments string) (duck.Table, error) {
	if number, ok := strings.CutPrefix(target, plannedPrefix); ok {
		position, err := strconv.Atoi(number)
		if err != nil || position < 0 || position >= len(s.planned) {
			return duck.Table{}, fmt.Errorf("the query has no scan %s", target)
		}
		return s.table(s.planned[position]), nil
	}

	scan, sample, err := s.newScan(target, arguments)
	if err != nil {
		return duck.Table{}, err
	}
	scan.Sample, scan.Ordered = sample, s.ordered
	s.mu.Lock()
	defer s.mu.Unlock()
	if scan.Rank == len(s.bound) {
		s.bound = append(s.bound, boundCall{target, arguments, scan})
	}
	scan.Stats = s.bound[scan.Rank].scan.Stats
	return s.table(scan), nil
}

// newScan plans a read of the whole table that a call names.
func (s *scans) newScan(target, arguments string) (*plan.Scan, *connector.TableSample, error) {
	table, sample, err := s.catalog.Resolve(target, arguments)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	rank := slices.IndexFunc(s.bound, func(call boundCall) bool { return call.target == target && call.arguments == arguments })
	if rank < 0 {
		rank = len(s.bound)
	}
	return &plan.Scan{
		Feed:   feed.Feed{Source: table.Source, Scan: table.Scan, Stats: &feed.Stats{}},
		Pushed: plan.Pushed{Table: table.String()},
		Rank:   rank,
	}, sample, nil
}

func (s *scans) table(scan *plan.Scan) duck.Table {
	return duck.Table{
		Schema:        scan.Scan.Schema(),
		EstimatedRows: cmp.Or(scan.EstimatedRows(), plan.UnknownRows),
		Ordered:       scan.Ordered,
		Open:          func() duck.Stream { return s.open(scan) },
	}
}

// plain returns the scans of a statement that runs as written.
func (s *scans) plain() []*plan.Scan {
	s.mu.Lock()
	defer s.mu.Unlock()
	var scans []*plan.Scan
	for _, call := range s.bound {
		scans = append(scans, call.scan)
	}
	return scans
}

// forget drops what an earlier attempt at planning has bound.
func (s *scans) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stream := range s.early {
		stream.Close()
	}
	clear(s.early)
	s.planned, s.bound = nil, nil
}

// start opens the scans that no limit lies above, and that need not wait. DuckDB
// would wait for slow sources one after another.
func (s *scans) start(waits func(*plan.Scan) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, scan := range s.planned {
		if !scan.Lazy && !s.started[scan] && !waits(scan) && len(s.early) < earlyScans {
			s.early[scan], s.started[scan] = s.group.Open(scan.Feed), true
		}
	}
}

func (s *scans) open(scan *plan.Scan) *feed.Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started[scan] = true
	if stream, ok := s.early[scan]; ok {
		delete(s.early, scan)
		return stream
	}
	return s.group.Open(scan.Feed)
}
