package merge

import (
	"cmp"
	"slices"
)

// A Section is a range of keys that no other section touches, given as runs. A
// run lists files whose keys rise from each to the next, so it is read by
// reading them in turn. Only a section of several runs needs a merge.
type Section [][]int

// Sections arranges files, known by their positions in first and last, which
// hold each one's first and last key. It makes as few runs as possible.
func Sections(files []int, first, last *Keys) []Section {
	files = slices.SortedStableFunc(slices.Values(files), func(a, b int) int {
		return cmp.Or(first.Compare(a, first, b), last.Compare(a, last, b))
	})
	var sections []Section
	var highest int // the file that reaches furthest in the current section
	for _, file := range files {
		if len(sections) == 0 || first.Compare(file, last, highest) > 0 {
			sections, highest = append(sections, Section{{file}}), file
			continue
		}
		if last.Compare(file, last, highest) > 0 {
			highest = file
		}
		section := &sections[len(sections)-1]
		endsBefore := func(run []int) bool { return last.Compare(run[len(run)-1], first, file) < 0 }
		if i := slices.IndexFunc(*section, endsBefore); i >= 0 {
			(*section)[i] = append((*section)[i], file)
		} else {
			*section = append(*section, []int{file})
		}
	}
	return sections
}
