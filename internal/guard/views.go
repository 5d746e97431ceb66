package guard

import (
	"slices"

	"github.com/scant-sql/scant/internal/catalog"
)

// A SavedView is a view of the config file, which is trusted, and what it names.
type SavedView struct {
	Name  string
	Reads *Reads
}

// Views returns each view with those of the attached sources that it reads, by itself or through other views.
func Views(saved []SavedView, attached []string) []View {
	all := &Policy{}
	for _, name := range attached {
		all.Sources = append(all.Sources, Source{Name: name})
	}
	views := make([]View, len(saved))
	for i, view := range saved {
		var sources []string
		seen := map[int]bool{i: true}
		for pending := view.Reads.names(); len(pending) > 0; pending = pending[1:] {
			if source, ok := all.sourceOf(pending[0]); ok {
				sources = append(sources, source.Name)
			} else if name, ok := viewOf(pending[0]); ok {
				if at := slices.IndexFunc(saved, func(v SavedView) bool { return fold(v.Name) == name }); at >= 0 && !seen[at] {
					seen[at], pending = true, append(pending, saved[at].Reads.names()...)
				}
			}
		}
		slices.Sort(sources)
		views[i] = View{view.Name, slices.Compact(sources)}
	}
	return views
}

func (r *Reads) names() [][]string {
	names := slices.Clone(r.Tables)
	for _, call := range r.Calls {
		names = append(names, call.Name)
		// table_sample and query_table name theirs in a text.
		if len(call.Arguments) > 0 {
			for _, text := range call.Arguments[0].Texts {
				names = append(names, catalog.SplitName(text))
			}
		}
	}
	return names
}
