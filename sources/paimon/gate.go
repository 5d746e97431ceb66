package paimon

import (
	"context"
	"fmt"
)

// The gate decides whether a reader counts rows against the scan's limit. It
// closes where files overlap and a filter reads a column outside the key, since
// such a filter can judge a row only after the merge. The reader then yields
// matching rows as they come, and the engine ends the read when it has enough.

// gateReason says why the gate closes on overlapping files, or is empty if it stays open.
func (s *scan) gateReason() string {
	for _, f := range s.rowFilters {
		if s.table.hasKey() && !readsOnly(f, s.table.isKeyColumn) {
			return fmt.Sprintf("filter %s is on a non-key column, and runs after the merge of overlapping files", f)
		}
	}
	return ""
}

// summarizeGates says for EXPLAIN what the scan's readers will log.
func (s *scan) summarizeGates(ctx context.Context) (string, error) {
	reason := s.gateReason()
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
	if reason := s.gateReason(); reason != "" && r.split.overlaps() {
		logger.InfoContext(ctx, "Paimon reader: limit disabled", "reason", reason)
		return false
	}
	logger.InfoContext(ctx, "Paimon reader: limit applied")
	return true
}
