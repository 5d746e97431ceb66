package pushdown

import (
	"context"
	"slices"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// maxKeys is the longest list that a source is sent. More keys go as a range.
const maxKeys = 10_000

// narrow offers a scan the values that one key of a staged side has: as a list, or
// as a range if there are many or the source refuses the list.
func (r *RuntimeFilters) narrow(key flowKey, staged Staged, position int) error {
	scan := key.to.scan
	columns, err := staged.Distinct(position, maxKeys+1)
	if err != nil {
		return err
	}
	list, reason := readKeys(key, columns)
	if reason == "" && list.count <= maxKeys {
		if list.matchesNothing() {
			scan.Scan, scan.Replay.Base = emptyScan{scan.Scan}, nil
			scan.RuntimeFilters = append(scan.RuntimeFilters, "RuntimeFilter: no "+key.value.String()+" can match, so the source is not asked")
			return nil
		}
		if reason, err = r.offer(scan, list.filter()); reason == "" || err != nil {
			return err
		}
	}

	if columns, err = staged.Range(position); err != nil {
		return err
	}
	bounds, rangeReason := readKeys(key, columns)
	if rangeReason == "" {
		var filters []connector.Expr
		if filters, rangeReason = bounds.between(); rangeReason == "" {
			rangeReason, err = r.offer(scan, filters...)
		}
	}
	if reason == "" {
		reason = rangeReason
	}
	if reason != "" {
		key.keep(reason)
	}
	return err
}

// offer repeats a scan's last offers with more filters, and returns a reason if it stays as it was.
func (r *RuntimeFilters) offer(scan *plan.Scan, filters ...connector.Expr) (reason string, err error) {
	replay := scan.Replay
	if replay.Base == nil {
		replay.Base = scan.Scan
	}
	pusher, ok := replay.Base.(connector.FilterPusher)
	if !ok {
		return "the source cannot apply a filter", nil
	}
	req := connector.FilterRequest{Filters: slices.Concat(replay.Filters, filters)}
	answer, err := askFilters(r.ctx, pusher, req)
	if err != nil {
		return "", sourceError(scan, err)
	}
	var lines []string
	for i, verdict := range answer.Verdicts {
		switch {
		case i < len(replay.Filters) && verdict.Support < replay.Verdicts[i].Support:
			return "the source would then no longer apply " + req.Filters[i].String(), nil
		case i < len(replay.Filters):
		case verdict.Support == connector.Unsupported:
			reason = reasonOr(verdict.Reason)
		default:
			lines = append(lines, "PushedRuntimeFilter: "+req.Filters[i].String())
		}
	}
	if len(lines) == 0 {
		return reason, nil
	}

	narrowed := answer.Scan
	if replay.Columns != nil {
		var pruned connector.Answer
		if pusher, ok := narrowed.(connector.ColumnPusher); ok {
			if pruned, err = pusher.PushColumns(r.ctx, *replay.Columns); err != nil {
				return "", sourceError(scan, err)
			}
		}
		if narrowed = pruned.Scan; narrowed == nil {
			return "the source would then return every column", nil
		}
	}
	if err := checkColumns("filtered scan", narrowed, columnTypes(scan.Scan)); err != nil {
		return "", sourceError(scan, err)
	}
	replay.Filters, replay.Verdicts = req.Filters, answer.Verdicts
	scan.Scan, scan.Replay, scan.RuntimeFilters = narrowed, replay, append(scan.RuntimeFilters, lines...)
	return "", nil
}

// emptyScan stands for a scan of which no row is needed.
type emptyScan struct{ connector.Scan }

func (emptyScan) Partitions(context.Context) ([]connector.Partition, error) { return nil, nil }

func (e emptyScan) Describe() connector.Description {
	return connector.Description{Table: e.Scan.Describe().Table, EstimatedRows: 1}
}
