package pushdown

import (
	"maps"

	"github.com/scant-sql/scant/internal/plan"
)

// absorbProject lets a scan stand in for a subquery that only renames its
// columns, so that what lies above the subquery meets the scan directly.
func absorbProject(node *plan.Node, project *plan.Project) {
	if len(project.Computed()) > 0 {
		keepAbove(node, "expressions", "Scant asks sources for plain columns only")
		return
	}
	scan, ok := node.Inputs[0].Op.(*plan.Scan)
	if !ok || !project.Subquery {
		return
	}
	renamed := project.Renamed(scan.Columns)
	for _, item := range project.Items {
		if _, ok := renamed[item.ID]; !ok && !item.Unused {
			return
		}
	}
	maps.Copy(scan.Columns, renamed)
	absorb(node)
}
