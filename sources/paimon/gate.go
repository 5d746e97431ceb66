package paimon

import (
	"context"
	"fmt"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// The gate decides whether a reader counts rows against the scan's limit. It closes
// wherever a stored record is not simply a row: see tableGate and filterGate. The reader
// then yields rows as they come, and the engine ends the read when it has enough.
//
// An ascending top-N has no gate. The engine cannot end that read, as it does not know that the rows are in order.

// tableGate says why the gate closes for all the table's readers, or is empty.
func (s *scan) tableGate() string {
	switch t := s.table; {
	case s.backwards:
		return "a descending top-N reads the last overlapping files whole"
	case s.inKeyOrder:
		return ""
	case t.keepsDeletes:
		return "deletes are kept"
	case t.hasVectors():
		return "the table has deletion vectors"
	case t.schema.MergeEngine() == format.PartialUpdate || t.schema.MergeEngine() == format.Aggregation:
		return "the merge engine is " + t.schema.MergeEngine()
	}
	return ""
}

// filterGate says why the gate closes on overlapping files, or is empty.
func (s *scan) filterGate() string {
	for _, f := range s.rowFilters {
		if !s.inKeyOrder && s.table.hasKey() && !readsOnly(f, s.table.isKeyColumn) {
			return fmt.Sprintf("filter %s is on a non-key column, and runs after the merge of overlapping files", f)
		}
	}
	return ""
}

// summarizeGates says for EXPLAIN what the scan's readers will log.
func (s *scan) summarizeGates(ctx context.Context) (string, error) {
	if reason := s.tableGate(); reason != "" {
		return "disabled: " + reason, nil
	}
	reason := s.filterGate()
	if reason == "" {
		return "applied", nil
	}
	splits, err := s.splits(ctx)
	if err != nil {
		return "", err
	}
	closed := 0
	for _, split := range splits {
		if split.overlaps() {
			closed++
		}
	}
	switch closed {
	case 0:
		return "applied", nil
	case len(splits):
		return "disabled: " + reason, nil
	}
	return fmt.Sprintf("disabled in %d of %d readers: %s", closed, len(splits), reason), nil
}

// passGate reports whether the reader applies a limit, and logs that if the scan has one.
func (r *reader) passGate(ctx context.Context) bool {
	s := r.scan
	if s.limit == 0 {
		return false
	}
	logger := s.logger.With("table", s.table.name.String(), "bucket", r.split.folder, "limit", s.limit)
	reason := s.tableGate()
	if reason == "" && r.split.overlaps() {
		reason = s.filterGate()
	}
	if reason != "" {
		logger.InfoContext(ctx, "Paimon reader: limit disabled", "reason", reason)
		return false
	}
	logger.InfoContext(ctx, "Paimon reader: limit applied")
	return true
}
