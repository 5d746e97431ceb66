package scant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/plan"
)

// mostFileNotes bounds the lines that the files of one table get, in a plan or in the log.
const mostFileNotes = 5

// reportFiles logs the warnings about the statement's files, and puts what was detected in its plan.
func (q *query) reportFiles() {
	if q.root == nil {
		return
	}
	for _, table := range q.fileTables {
		for _, warning := range firstNotes(table.Warnings) {
			q.conn.engine.logger.Warn(warning)
		}
		at := q.root
		for node := range q.root.All() {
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
	if len(notes) <= mostFileNotes {
		return notes
	}
	return append(notes[:mostFileNotes:mostFileNotes], fmt.Sprintf("and %d more", len(notes)-mostFileNotes))
}
