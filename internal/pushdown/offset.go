package pushdown

import (
	"fmt"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// offerLimitAndOffset serves a scan whose rows are just those of the limit's input.
// Skipping cannot be done twice, as a limit can, so an offset that the source takes
// leaves the plan. It follows only a limit that is exact: among extra rows, the
// source could skip the wrong ones.
func (n negotiation) offerLimitAndOffset(v view, c cut, limit *plan.Limit) (err error) {
	exact := true
	if c.rows > 0 {
		if exact, err = n.offerLimit(v, c); err != nil {
			return err
		}
	}
	if limit.Offset == 0 {
		limit.Taken = exact
		return nil
	}

	var answer connector.Answer
	if n.disabled.has(Offset, v.scan) {
		answer.Reason = turnedOff
	} else if pusher, ok := v.scan.Scan.(connector.OffsetPusher); !ok {
		answer.Reason = "the source cannot skip rows"
	} else if !exact {
		answer.Reason = "the source does not apply the limit exactly"
	} else if order, reason := c.order(v.resolve); reason != "" {
		answer.Reason = reason
	} else if answer, err = pusher.PushOffset(n.ctx, connector.OffsetRequest{Order: order, Rows: limit.Offset}); err != nil {
		return err
	}
	if takeCut(v, fmt.Sprint("offset ", limit.Offset), answer, fmt.Sprint("PushedOffset: OFFSET ", limit.Offset)) {
		limit.Offset, limit.Taken = 0, true
		v.scan.MaxRows = min(v.scan.MaxRows, limit.Count)
	}
	return nil
}
