package localfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// mostNotes bounds the lines that the files of one table get, in a plan or in the log.
const mostNotes = 5

// Report logs the warnings about the statement's files, and puts what was detected in its plan.
func (e *Examination) Report(root *plan.Node) {
	if e == nil || root == nil {
		return
	}
	for _, table := range e.tables {
		for _, warning := range firstNotes(table.Warnings) {
			e.scope.Logger.Warn(warning)
		}
		at := root
		for node := range root.All() {
			op, ok := node.Op.(*plan.Opaque)
			if path := "(" + table.Paths[0] + ")"; ok && op.Name == "Read" && node.Detected == nil && strings.HasSuffix(op.Detail, path) {
				op.Detail, at = strings.TrimSuffix(op.Detail, path)+"("+table.names[0]+")", node
				break
			}
		}
		at.Detected = slices.Concat(at.Detected, firstNotes(table.Notes), firstNotes(table.Warnings))
	}
}

func firstNotes(notes []string) []string {
	if len(notes) <= mostNotes {
		return notes
	}
	return append(notes[:mostNotes:mostNotes], fmt.Sprintf("and %d more", len(notes)-mostNotes))
}
