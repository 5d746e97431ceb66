package csvfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// sniffedFiles is how many of a table's files DuckDB takes its types from.
const sniffedFiles = 10

func (r *Request) name(path string) string { return cmp.Or(r.Names[path], path) }

// reading puts together what was found in each file.
func (r *Request) reading(files []file, copies func(*file) bool) *Reading {
	reading := &Reading{Add: map[string]string{}, Drop: []string{keepEmptyRows, keepTotalRow, "encoding"}}
	ordinary, widensLate := true, false
	signatures := map[string]bool{}
	for i := range files {
		f := &files[i]
		path, notes, copied := f.path, f.notes, copies(f)
		if copied {
			path, notes = f.copied, append(slices.Clone(notes), "read from a tidied copy")
		}
		reading.Paths = append(reading.Paths, path)
		maps.Copy(reading.Add, f.options(copied))
		ordinary, widensLate = ordinary && !copied && f.isOrdinary(), widensLate || f.widensLate
		if f.survey != nil {
			signatures[f.survey.typeSignature()] = true
		}
		if len(notes) > 0 {
			reading.Notes = append(reading.Notes, r.name(f.path)+": "+strings.Join(notes, "; "))
		}
		for _, warning := range f.warnings {
			reading.Warnings = append(reading.Warnings, r.name(f.path)+": "+warning)
		}
	}
	reading.HasFilename = files[0].survey != nil && files[0].survey.hasColumn("filename")

	if ordinary {
		clear(reading.Add)
	}
	if !slices.Equal(reading.Paths, r.Paths) {
		reading.Drop = append(reading.Drop, "skip", "compression", "new_line")
	}
	r.declareText(files, reading)
	if widensLate {
		reading.Add["sample_size"] = "-1"
	}
	if len(files) > sniffedFiles && len(signatures) > 1 {
		reading.Add["files_to_sniff"] = "-1"
	}
	maps.DeleteFunc(reading.Add, func(name, _ string) bool { return r.Options.has(name) && !slices.Contains(reading.Drop, name) })
	return reading
}
