package sqldb

// The shares of rows that filters and grouping are guessed to keep.
const (
	filterSelectivity = 0.2
	groupSelectivity  = 0.1
)

// estimate guesses the scan's rows, from its step and the estimates of its inputs.
func (s *scan) estimate() float64 {
	switch step := s.step.(type) {
	case tableStep:
		rows := float64(step.table.EstimatedRows)
		for _, sample := range s.samples {
			rows *= sample.Fraction()
		}
		return rows
	case filterStep:
		return s.input.estimatedRows * filterSelectivity
	case joinStep:
		if step.typ.KeepsRight() {
			return max(s.input.estimatedRows, step.right.estimatedRows)
		}
	case groupStep:
		if len(step.GroupBy) == 0 {
			return 1
		}
		return s.input.estimatedRows * groupSelectivity
	case sliceStep:
		if step.limit != noLimit {
			return min(s.input.estimatedRows, float64(step.limit))
		}
	}
	return s.input.estimatedRows
}
