package paimon

const (
	// A read starts with this many rows at a time, or under a limit with as few as minBatchRows.
	minBatchRows, firstBatchRows = 64, 1024
	maxBatchRows, maxSlabRows    = 8192, 16384
	// sectionRows and sectionAheadBytes are shared among a section's runs, to bound its memory.
	sectionRows       = 16 * maxBatchRows
	sectionAheadBytes = 128 << 20
	// longRead is how many records show that a limit will not end a read soon.
	longRead = 4 * maxBatchRows
	// maxAhead bounds the slabs that are being merged, and the runs of later sections that are open.
	maxAhead = 8
)

// pace sets how much is read at a time. Each step is as large as all before it
// together, so a read that is broken off has done at most about twice what it had to.
type pace struct {
	first   int
	limited bool
	done    int
}

func newPace(limit int64) pace {
	if limit == 0 {
		return pace{first: firstBatchRows}
	}
	return pace{first: int(min(max(limit, minBatchRows), maxSlabRows)), limited: true}
}

func (p pace) rows(most int) int { return min(max(p.first, p.done), most) }

// readsAhead reports whether to start on what has not been asked for.
func (p pace) readsAhead() bool { return !p.limited || p.done >= longRead }

// ahead says how many more steps, such as sections, may be under way once some have been taken.
func (p pace) ahead(taken int) int {
	if !p.readsAhead() {
		taken /= maxAhead
	}
	return min(taken, maxAhead)
}
