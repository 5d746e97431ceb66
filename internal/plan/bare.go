package plan

// BareScan is a whole plan that only picks columns from one scan, and maybe limits its rows.
type BareScan struct {
	Scan *Scan
	// Columns are the result's, as positions in the scan's schema.
	Columns []int
	// Limit is nil if there is none.
	Limit *Limit
}

// AsBareScan reports whether the plan leaves nothing to compute.
func AsBareScan(root *Node) (BareScan, bool) {
	project, ok := root.Op.(*Project)
	if !ok {
		return BareScan{}, false
	}
	bare, columns := passedOn(root.Inputs[0])
	for _, item := range project.Items {
		index, ok := item.Position(columns)
		if !ok {
			return BareScan{}, false
		}
		bare.Columns = append(bare.Columns, index)
	}
	return bare, true
}

// passedOn returns the scan's columns that reach node unchanged, which is none if
// anything but projections and one limit lies between.
func passedOn(node *Node) (BareScan, map[ColumnID]int) {
	switch op := node.Op.(type) {
	case *Scan:
		return BareScan{Scan: op}, op.Columns
	case *Project:
		bare, columns := passedOn(node.Inputs[0])
		return bare, op.Renamed(columns)
	case *Limit:
		if bare, columns := passedOn(node.Inputs[0]); bare.Limit == nil {
			bare.Limit = op
			return bare, columns
		}
	}
	return BareScan{}, nil
}
