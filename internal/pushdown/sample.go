package pushdown

import (
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// pushSample offers a sample to a scan that has accepted nothing yet. A source
// samples before it filters or joins, so offering one later would reorder the
// work. A sample is either taken by the source or drawn locally, never both.
func (n negotiation) pushSample(node *plan.Node, sample *plan.Sample) error {
	scan, ok := node.Inputs[0].Op.(*plan.Scan)
	if !ok {
		keepAbove(node, "sample "+sample.Text, obstacle(node.Inputs[0]))
		return nil
	}
	answer, err := n.offerSample(scan, sample.Spec)
	switch {
	case err != nil:
		return sourceError(scan, err)
	case answer.Scan != nil:
		scan.Scan, scan.Pushed.Sample = answer.Scan, sample.Spec
		absorb(node)
	case sample.Spec != nil && sample.Spec.IsNoOp():
		keepAbove(node, "sample "+sample.Text, "it keeps every row, so there is nothing to draw")
		absorb(node)
	default:
		keepAbove(node, "sample "+sample.Text, reasonOr(answer.Reason))
		if sample.FromCall {
			scan.Sample = sample.Spec
		}
		if n.isSlice(scan, sample.Spec) {
			scan.KeepColumns = "other columns could come in another order, and a slice is drawn by position"
		}
	}
	return nil
}

func (n negotiation) offerSample(scan *plan.Scan, sample *connector.TableSample) (connector.Answer, error) {
	pusher, canSample := scan.Scan.(connector.SamplePusher)
	switch {
	case sample == nil:
		return connector.Refuse("a sample of an exact size must see every row; ask for a percentage with bernoulli or system"), nil
	case scan.Pushed.Join != nil:
		return connector.Refuse("it samples the result of a join, and sources sample only tables"), nil
	case scan.Pushed.Aggregate != nil:
		return connector.Refuse("it samples the result of an aggregate, and sources sample only tables"), nil
	case len(scan.Pushed.Filters) > 0:
		return connector.Refuse("it samples filtered rows, and a source samples before it filters"), nil
	case scan.Pushed.Sample != nil:
		return connector.Refuse("the source already draws one sample of this table"), nil
	case n.disabled.has(Sample, scan):
		return connector.Refuse(turnedOff), nil
	case !canSample:
		return connector.Refuse("the source cannot draw a sample"), nil
	case sample.LowerBound == 0 && n.isSlice(scan, sample):
		return connector.Refuse("another slice of this table has the same seed, and only one generator keeps them apart"), nil
	}
	return pusher.PushSample(n.ctx, *sample)
}
