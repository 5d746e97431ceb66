package paimon

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
)

// A target is the state of a table that a request names.
type target struct {
	// table has no $ suffix.
	table  connector.TableName
	branch string
	at     moment
}

// parseRequest reads TABLE[$branch_NAME][$SYSTEM_TABLE] and its options.
func parseRequest(w *warehouse, req connector.TableRequest, at moment) (_ target, system string, _ error) {
	want := target{table: req.Table, at: at}
	var suffixes []string
	want.table.Name, suffixes = w.cutSuffixes(req.Table.Name)
	if len(suffixes) > 0 {
		if branch, found := strings.CutPrefix(suffixes[0], "branch_"); found && branch != "" {
			want.branch, suffixes = branch, suffixes[1:]
		}
	}
	for _, option := range slices.Sorted(maps.Keys(req.Options)) {
		if err := want.set(option, req.Options[option]); err != nil {
			return want, "", err
		}
	}
	if want.branch == "" {
		want.branch = mainBranch
	}
	for _, suffix := range suffixes {
		system += "$" + strings.ToLower(suffix)
	}
	return want, system, nil
}

var momentOptions = map[string]momentKind{"snapshot": atSnapshot, "tag": atTag}

func (t *target) set(option, value string) error {
	kind, isMoment := momentOptions[option]
	switch {
	case !isMoment && option != "branch":
		return fmt.Errorf("there is no option %q: the options are snapshot, tag and branch", option)
	case value == "":
		return fmt.Errorf("%s is empty: give it a value, or leave it out", option)
	case isMoment && t.at.kind != atLatest:
		return errors.New("more than one of snapshot, tag and AT is given: keep one")
	case isMoment:
		t.at = moment{kind: kind, text: value}
	case t.branch != "":
		return errors.New("the branch is given both in the name and as an option: keep one")
	default:
		t.branch = value
	}
	return nil
}
