package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/merge"
)

// partialUpdate keeps each column's last value that is not NULL, unless a
// sequence group orders the column.
type partialUpdate struct {
	functions []function
	groups    []sequenceGroup
	// groupOf has each column's place in groups, or -1.
	groupOf []int
	// hasGroups is about the table: the columns that are read may need none.
	hasGroups                               bool
	ignoresDelete, removesOnDelete, looksUp bool
}

// A sequenceGroup takes a record only if its sequence is no lower than the last one taken.
type sequenceGroup struct {
	sequence, members []int
	// removesRow says that a delete which the group takes removes the whole row.
	removesRow bool
}

func newPartialUpdate(t table, columns []int) (merge.Engine, []int, error) {
	groups, err := t.sequenceGroups()
	if err != nil {
		return nil, nil, err
	}
	e := &partialUpdate{
		hasGroups: len(groups) > 0, ignoresDelete: t.IgnoresDelete(), looksUp: t.looksUp(),
		removesOnDelete: t.Flag("partial-update.remove-record-on-delete"),
	}
	// A group that removes rows is always read, so that every query sees the rows of SELECT *.
	groups = slices.DeleteFunc(groups, func(g sequenceGroup) bool {
		return !g.removesRow && !slices.ContainsFunc(columns, g.holds)
	})
	all := slices.Clone(columns)
	for _, group := range groups {
		read := sequenceGroup{removesRow: group.removesRow}
		for _, position := range group.sequence {
			if err := checkOrdered(t.Fields[position]); err != nil {
				return nil, nil, err
			}
			if !slices.Contains(all, position) {
				all = append(all, position)
			}
			read.sequence = append(read.sequence, slices.Index(all, position))
		}
		e.groups = append(e.groups, read)
	}
	for _, position := range all {
		field, at := t.Fields[position], slices.IndexFunc(groups, func(g sequenceGroup) bool { return g.holds(position) })
		var f function
		switch name := t.functionName(field); {
		case at < 0 && (name == "" || name == lastNonNullValue || t.isKey(field)):
			f, err = t.newFunction(field, lastNonNullValue)
		case at < 0:
			err = fmt.Errorf("column %q has the function %s but no sequence group, which Paimon refuses too", field.Name, name)
		case slices.Contains(groups[at].sequence, position):
			f = function{fold: overwrite(true)}
		case name == "":
			f = function{fold: overwrite(false)}
		default:
			f, err = t.newFunction(field, name)
		}
		if err != nil {
			return nil, nil, err
		}
		e.functions, e.groupOf = append(e.functions, f), append(e.groupOf, at)
	}
	return e, all, nil
}

func (g sequenceGroup) holds(position int) bool { return slices.Contains(g.members, position) }

// sequenceGroups reads the options fields.SEQUENCE.sequence-group=COLUMNS.
func (t table) sequenceGroups() ([]sequenceGroup, error) {
	var groups []sequenceGroup
	removing := names(t.Options["partial-update.remove-record-on-sequence-group"])
	for _, option := range slices.Sorted(maps.Keys(t.Options)) {
		rest, isField := strings.CutPrefix(option, "fields.")
		list, isGroup := strings.CutSuffix(rest, ".sequence-group")
		if !isField || !isGroup {
			continue
		}
		var group sequenceGroup
		sequence := names(list)
		for i, name := range slices.Concat(sequence, names(t.Options[option])) {
			position := t.Fields.Index(name)
			if position < 0 {
				return nil, fmt.Errorf("the option %s names %q, which is not a column", option, name)
			}
			if slices.ContainsFunc(groups, func(other sequenceGroup) bool { return other.holds(position) }) {
				return nil, fmt.Errorf("column %q is in two sequence groups, which is not supported (%s)", name, option)
			}
			group.members = append(group.members, position)
			if i < len(sequence) {
				group.sequence = append(group.sequence, position)
				group.removesRow = group.removesRow || slices.Contains(removing, name)
			}
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func checkOrdered(field format.Field) error {
	if !field.Type.IsScalar() || field.Type.IsRounded() {
		return fmt.Errorf("column %q: a sequence of type %s is not supported", field.Name, field.Type)
	}
	return nil
}
