package paimon

const (
	minBatchRows = 64
	maxBatchRows = 8192
	// sectionRows is shared among the batches of a section's runs, to bound its memory.
	sectionRows = 16 * maxBatchRows
)

// pace sets how much is read at a time. Under a limit, batches start near its
// size and grow only while more rows are asked for, and nothing is read ahead.
type pace struct {
	rows, maxRows int
	readsAhead    bool
}

func newPace(limit int64, runs int) pace {
	maxRows := max(min(sectionRows/runs, maxBatchRows), minBatchRows)
	if limit == 0 {
		return pace{rows: maxRows, maxRows: maxRows, readsAhead: true}
	}
	return pace{rows: max(int(min(limit, int64(maxRows))), minBatchRows), maxRows: maxRows}
}

func (p *pace) next() int {
	rows := p.rows
	p.rows = min(2*rows, p.maxRows)
	return rows
}
