package pushdown

import "github.com/scant-sql/scant/internal/plan"

// pace tells each scan what lies above it: a limit that may end the read early,
// or a local sample whose rows depend on the order in which they arrive.
func pace(node *plan.Node, limited, sampled bool) {
	switch op := node.Op.(type) {
	case *plan.Scan:
		op.Lazy, op.Ordered = limited, sampled
	case *plan.Limit:
		limited = limited || op.Count != plan.NoLimit
	case *plan.Sort, *plan.Aggregate:
		limited = false
	case *plan.Sample:
		sampled = sampled || !op.FromCall
	case *plan.Opaque:
		limited = limited && !op.Blocking
	}
	for _, input := range node.Inputs {
		pace(input, limited, sampled)
	}
}
