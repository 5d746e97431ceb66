package pgcatalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/pgwire"
)

// A source that has kept a listing waiting in vain gets only briefPatience for the next while.
const (
	briefPatience = time.Second
	silentFor     = time.Minute
)

var builtInSchemas = map[string]uint32{catalogSchema: 11, ViewSchema: 2200, standardSchema: 13000}

// A snapshot is as much of the catalog as one statement needs.
type snapshot struct {
	*translation
	schemas   map[string]uint32
	relations []*relation
}

// A relation is a source's table, a saved view or a table of the catalog.
type relation struct {
	oid          uint32
	schema, name string
	// kind is pg_class's letter.
	kind    string
	visible bool
	columns []Column
	// source is empty unless table is a source's.
	source string
	table  connector.TableName
}

// load asks the sources that the statement needs, all at once.
func (t *translation) load() (*snapshot, error) {
	s := &snapshot{translation: t, schemas: maps.Clone(builtInSchemas)}
	for _, table := range catalogTables() {
		schema, name, ok := strings.Cut(table.name, ".")
		if !ok {
			schema, name = catalogSchema, table.name
		}
		s.relations = append(s.relations, &relation{oid: table.oid, schema: schema, name: name, kind: table.kind, columns: table.columns})
	}
	for _, view := range t.Sources.Views() {
		s.relations = append(s.relations, &relation{oid: t.Memory.oid("", objectName{ViewSchema, view}), schema: ViewSchema, name: view, kind: "v"})
	}
	if err := s.addSources(); err != nil {
		return nil, err
	}
	s.markVisible()
	s.relations = slices.DeleteFunc(s.relations, func(r *relation) bool { return !anyHolds(t.needs.tables, r) })
	s.addColumns()
	if err := context.Cause(t.ctx); err != nil {
		return nil, err
	}
	return s, s.checkNamed()
}

func anyHolds(scopes []scope, r *relation) bool {
	return slices.ContainsFunc(scopes, func(s scope) bool { return s.holds(r) })
}

func (s *snapshot) addSources() error {
	scopes := slices.Concat(s.needs.schemas, s.needs.tables)
	var wanted []string
	for _, source := range s.Sources.Names() {
		if _, ok := s.schemas[source]; !ok {
			s.schemas[source] = s.Memory.oid(source, objectName{schema: source})
		}
		if s.needs.path && s.isOnPath(source) || slices.ContainsFunc(scopes, func(sc scope) bool { return s.reaches(sc, source) }) {
			wanted = append(wanted, source)
		}
	}
	listings, errs := make([]connector.Catalog, len(wanted)), make([]error, len(wanted))
	var group sync.WaitGroup
	for i, source := range wanted {
		group.Go(func() { listings[i], errs[i] = s.list(source) })
	}
	group.Wait()

	isNarrow := slices.ContainsFunc(scopes, func(sc scope) bool { return len(sc.schemas)+len(sc.oids) > 0 })
	for i, source := range wanted {
		switch {
		case s.ctx.Err() != nil:
			return context.Cause(s.ctx)
		case errs[i] != nil && isNarrow && len(wanted) == 1:
			return pgwire.Errorf("58000", "%v", errs[i])
		case errs[i] != nil:
			s.Session.Warn(fmt.Sprintf("the tables of %s are not listed: %v", source, errs[i]))
		}
		for _, table := range listings[i].Tables {
			schema := schemaOf(source, listings[i], table)
			if _, ok := s.schemas[schema]; !ok {
				s.schemas[schema] = s.Memory.oid(source, objectName{schema: schema})
			}
			oid := s.Memory.oid(source, objectName{schema, table.Name})
			s.relations = append(s.relations, &relation{oid: oid, schema: schema, name: table.Name, kind: "r", source: source, table: table})
		}
	}
	return nil
}

// list asks a source for its tables.
func (t *translation) list(source string) (connector.Catalog, error) {
	ctx, start := t.ctx, time.Now()
	wasSilent := t.Memory.wasSilent(source)
	if wasSilent {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, briefPatience, fmt.Errorf("source %q: still no answer", source))
		defer cancel()
	}
	listing, err := t.Sources.Tables(ctx, source)
	switch {
	case err == nil:
		t.Memory.setSilent(source, time.Time{})
	case !wasSilent && t.ctx.Err() == nil && time.Since(start) > briefPatience:
		t.Memory.setSilent(source, time.Now())
	}
	return listing, err
}

func (m *Memory) wasSilent(source string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.silent[source]) < silentFor
}

func (m *Memory) setSilent(source string, at time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.silent == nil {
		m.silent = map[string]time.Time{}
	}
	m.silent[source] = at
}

// markVisible marks the relations that their bare names find.
func (s *snapshot) markVisible() {
	firstIn := map[string]string{}
	for _, schema := range slices.Concat([]string{catalogSchema}, s.path()) {
		for _, r := range s.relations {
			if name := strings.ToLower(r.name); schema != standardSchema && strings.EqualFold(r.schema, schema) && cmp.Or(firstIn[name], schema) == schema {
				firstIn[name], r.visible = schema, true
			}
		}
	}
}

// addColumns leaves columns on those relations alone whose columns are needed.
func (s *snapshot) addColumns() {
	bySource := map[string][]*relation{}
	for _, r := range s.relations {
		switch {
		case !anyHolds(s.needs.columns, r):
			r.columns = nil
		case r.source != "":
			bySource[r.source] = append(bySource[r.source], r)
		case r.schema == ViewSchema:
			columns, err := s.Sources.ViewColumns(s.ctx, r.name)
			for _, column := range columns {
				r.columns = append(r.columns, Column{Column: column})
			}
			s.warnOfColumns(r.schema+"."+r.name, err)
		}
	}
	sources := slices.Sorted(maps.Keys(bySource))
	described, errs := make([][]Described, len(sources)), make([]error, len(sources))
	var group sync.WaitGroup
	for i, source := range sources {
		var tables []connector.TableName
		for _, r := range bySource[source] {
			tables = append(tables, r.table)
		}
		group.Go(func() { described[i], errs[i] = s.Sources.Columns(s.ctx, source, tables) })
	}
	group.Wait()
	for i, source := range sources {
		s.warnOfColumns(source, errs[i])
		for n, table := range described[i] {
			r := bySource[source][n]
			r.columns = table.Columns
			s.warnOfColumns(r.schema+"."+r.name, table.Err)
		}
	}
}

func (s *snapshot) warnOfColumns(name string, err error) {
	if err != nil && s.ctx.Err() == nil {
		s.Session.Warn(fmt.Sprintf("the columns of %s are not listed: %v", name, err))
	}
}
