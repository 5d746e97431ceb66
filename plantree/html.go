package plantree

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/scant-sql/scant/internal/display"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styleText string
)

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(styleText) },
		"text":  display.Printable, "lines": printableLines, "count": display.Count[int64], "size": display.Size,
		"pushed": Property.isPushed, "time": (*Work).duration,
	}).Parse(pageText))
})

// WriteHTML writes one page that draws the plans. It has no script, and fetches nothing.
func WriteHTML(out io.Writer, trees ...*Tree) error {
	drawings := make([]*drawing, len(trees))
	for i, tree := range trees {
		drawings[i] = &drawing{Tree: tree}
		drawings[i].Top = drawings[i].lay(tree.Root, 0)
	}
	var text bytes.Buffer
	if err := page().Execute(&text, drawings); err != nil {
		return err
	}
	_, err := text.WriteTo(out)
	return err
}

// A drawing is a plan laid out in two lanes: local steps on the left, and scans on the right.
type drawing struct {
	*Tree
	Top     *box
	Sources []*sourceTotal
	// Depth is how many times the left lane is indented.
	Depth int
}

type sourceTotal struct {
	Name                         string
	Colour                       int
	Scans, Rows, Bytes, Requests int64
}

// A box is a node with the edge by which its rows leave.
type box struct {
	*Node
	Colour int
	Inputs []*box
}

// colours is how many the style sheet has for sources.
const colours = 6

func (d *drawing) lay(node *Node, depth int) *box {
	b := &box{Node: node}
	d.Depth = max(d.Depth, depth)
	if node.Source != "" {
		b.Colour = d.add(node).Colour
	}
	if len(node.Inputs) > 1 {
		depth++
	}
	for _, input := range node.Inputs {
		b.Inputs = append(b.Inputs, d.lay(input, depth))
	}
	return b
}

func (d *drawing) add(scan *Node) *sourceTotal {
	at := slices.IndexFunc(d.Sources, func(s *sourceTotal) bool { return s.Name == scan.Source })
	if at < 0 {
		at = len(d.Sources)
		d.Sources = append(d.Sources, &sourceTotal{Name: scan.Source, Colour: at % colours})
	}
	total := d.Sources[at]
	total.Scans++
	if scan.Work != nil && scan.Rows != nil {
		total.Rows += *scan.Rows
		total.Bytes += scan.Bytes
		total.Requests += scan.Requests
	}
	return total
}

// Figures labels the edge.
func (b *box) Figures() string {
	switch {
	case b.Rows != nil:
		return display.Count(*b.Rows, "row")
	case b.EstimatedRows != nil:
		return "≈ " + display.Count(*b.EstimatedRows, "row")
	}
	return ""
}

// Size follows Figures.
func (b *box) Size() string {
	switch {
	case b.Work != nil:
		return display.Size(b.Bytes)
	case b.EstimatedBytes != nil:
		return "≈ " + display.Size(*b.EstimatedBytes)
	}
	return ""
}

// Width is the edge's, in pixels: one more for each factor of ten in its rows.
func (b *box) Width() int {
	if b.Rows == nil {
		return 2
	}
	return 2 + int(math.Log10(float64(max(*b.Rows, 1))))
}

func printableLines(text string) string {
	return display.PrintableLines(strings.ReplaceAll(text, "\r\n", "\n"))
}
