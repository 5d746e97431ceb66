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
	starting := slices.SortedStableFunc(slices.Values(files), func(a, b int) int {
		return cmp.Or(first.Compare(a, first, b), last.Compare(a, last, b))
	})
	ending := slices.SortedStableFunc(slices.Values(files), func(a, b int) int { return last.Compare(a, last, b) })

	var sections []Section
	// idle are the runs of the last section that end before the next file starts.
	var idle []int
	runOf, ended := make(map[int]int), 0
	for started, file := range starting {
		for ; ended < started && last.Compare(ending[ended], first, file) < 0; ended++ {
			idle = append(idle, runOf[ending[ended]])
			delete(runOf, ending[ended])
		}
		if ended == started {
			sections, idle = append(sections, nil), idle[:0]
		}
		section := &sections[len(sections)-1]
		if len(idle) == 0 {
			idle, *section = append(idle, len(*section)), append(*section, nil)
		}
		run := idle[len(idle)-1]
		idle, runOf[file], (*section)[run] = idle[:len(idle)-1], run, append((*section)[run], file)
	}
	return sections
}
