package duck

import "context"

const (
	// maxKept is above the number of our own statements that are worth keeping.
	maxKept = 8
	// maxKeptValue keeps a prepared statement from holding on to a large parameter.
	maxKeptValue = 64 << 10
)

// reuse prepares a statement of our own, once for each connection if every query
// needs it. Those are BEGIN, COMMIT and the few that take parameters, and parsing
// them anew would be a good part of a small query's time.
func (c *Conn) reuse(ctx context.Context, sql string, parameters []string) (s *Statement, done func(), err error) {
	keep := sql == "BEGIN" || sql == "COMMIT" || len(parameters) == 1 && len(parameters[0]) <= maxKeptValue
	if s = c.kept[sql]; s != nil && keep {
		return s, func() {}, nil
	}
	if s, err = c.prepare(ctx, sql); err != nil {
		return nil, nil, err
	}
	if !keep || len(c.kept) == maxKept {
		return s, s.Close, nil
	}
	c.kept[sql] = s
	return s, func() {}, nil
}
