package export

import (
	"regexp"
	"slices"

	"github.com/scant-sql/scant/internal/sqltext"
)

var (
	tsvPath = regexp.MustCompile(`(?i)\.tsv(\.gz|\.zst)?$`)
	// bareChoice finds a delimiter or another format among options without brackets.
	bareChoice = regexp.MustCompile(`(?i)\b(delimiters?|binary)\b`)
)

// separateByTabs gives a .tsv file the delimiter that its name promises. DuckDB would write commas.
func separateByTabs(clauses *sqltext.Copy, path string) {
	isChosen := bareChoice.MatchString(clauses.Bare) || slices.ContainsFunc(clauses.Options, func(o sqltext.CopyOption) bool {
		return slices.Contains([]string{"delimiter", "delim", "sep", "separator"}, o.Name) || o.Name == "format" && o.Word() != "csv"
	})
	switch {
	case isChosen || !tsvPath.MatchString(path):
	case clauses.Bare != "":
		clauses.Bare += " DELIMITER '\t'"
	default:
		clauses.Options = append(clauses.Options, sqltext.CopyOption{Name: "delimiter", Value: "'\t'"})
	}
}
