package pushdown

import (
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/plan"
)

// A slice is one of several samples that cut up a table by their bounds, with one
// seed. If a source drew the first slice and Scant the others, they would overlap.
type sliceKey struct {
	table string
	seed  int64
}

func findSlices(root *plan.Node) map[sliceKey]bool {
	slices := map[sliceKey]bool{}
	for node := range root.All() {
		sample, ok := node.Op.(*plan.Sample)
		if ok && sample.FromCall && sample.Spec.LowerBound > 0 && !sample.Spec.WithReplacement {
			slices[sliceKey{node.Scans()[0].Pushed.Table, sample.Spec.Seed}] = true
		}
	}
	return slices
}

func (n negotiation) isSlice(scan *plan.Scan, sample *connector.TableSample) bool {
	return sample != nil && !sample.WithReplacement && n.slices[sliceKey{scan.Pushed.Table, sample.Seed}]
}

// LoneSlices returns the tables of a negotiated plan that have a slice drawn
// locally, but not the first one, which their source may be drawing elsewhere.
func LoneSlices(root *plan.Node) []string {
	lone := map[sliceKey]bool{}
	for _, scan := range root.Scans() {
		if _, canSample := scan.Scan.(connector.SamplePusher); canSample && scan.Sample != nil && !scan.Sample.WithReplacement {
			key := sliceKey{scan.Pushed.Table, scan.Sample.Seed}
			soFar, seen := lone[key]
			lone[key] = scan.Sample.LowerBound > 0 && (soFar || !seen)
		}
	}
	var tables []string
	for key, isLone := range lone {
		if isLone {
			tables = append(tables, key.table)
		}
	}
	return tables
}
