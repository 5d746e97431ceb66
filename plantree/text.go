package plantree

import (
	"fmt"
	"strings"
	"time"

	"github.com/scant-sql/scant/internal/display"
)

// String draws the plan as a tree. Control characters in names and values are escaped.
func (t *Tree) String() string { return pen{}.draw(t.Root) }

// Coloured is String with a terminal's colours: green for what a source does, and yellow for what it does not.
func (t *Tree) Coloured() string { return pen{coloured: true}.draw(t.Root) }

// The parameters of ANSI's "select graphic rendition".
const (
	bold   = "1"
	faint  = "2"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

type pen struct{ coloured bool }

func (p pen) paint(style, text string) string {
	text = display.Printable(text)
	if !p.coloured || style == "" || text == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p pen) draw(root *Node) string {
	var text strings.Builder
	p.drawNode(&text, root, "", "")
	return text.String()
}

// drawNode puts first before the node's own line, and rest before those under it.
func (p pen) drawNode(text *strings.Builder, node *Node, first, rest string) {
	text.WriteString(p.paint(faint, first) + p.heading(node) + "\n")
	margin := "  "
	if len(node.Inputs) > 0 {
		margin = "│ "
	}
	lines := p.properties(node.Properties)
	if work := node.Work; work != nil && node.Rows != nil {
		lines = append(lines, p.paint(bold, "Actual:")+fmt.Sprintf(" rows=%d bytes=%d requests=%d partitions=%d time=%s",
			*node.Rows, work.Bytes, work.Requests, work.Partitions, work.duration()))
	}
	for _, line := range lines {
		text.WriteString(p.paint(faint, rest+margin) + line + "\n")
	}
	for i, input := range node.Inputs {
		if i < len(node.Inputs)-1 {
			p.drawNode(text, input, rest+"├─ ", rest+"│  ")
		} else {
			p.drawNode(text, input, rest+"└─ ", rest+"   ")
		}
	}
}

func (p pen) heading(node *Node) string {
	detail := strings.TrimRight(" "+node.Detail, " ")
	if node.Source != "" {
		return p.paint(bold+";"+cyan, node.Operator+detail)
	}
	heading := p.paint(bold, node.Operator) + p.paint("", detail)
	if node.Rows != nil {
		heading += p.paint(faint, fmt.Sprintf("  (rows=%d)", *node.Rows))
	}
	return heading
}

func (p pen) properties(properties []Property) []string {
	var lines []string
	for _, property := range properties {
		name := property.Name + ":"
		switch {
		case property.Name == Table:
			lines = append(lines, p.paint(cyan, property.Value))
		case property.Name == NotPushed:
			lines = append(lines, p.paint(yellow, name+" "+property.Value))
		case property.isPushed():
			lines = append(lines, p.paint(green, name)+" "+p.paint("", property.Value))
		default:
			lines = append(lines, p.paint(faint, name)+" "+p.paint("", property.Value))
		}
		lines = append(lines, p.side("  [L]: ", property.Left)...)
		lines = append(lines, p.side("  [R]: ", property.Right)...)
	}
	return lines
}

func (p pen) side(mark string, properties []Property) []string {
	lines := p.properties(properties)
	for i := range lines {
		lines[i], mark = mark+lines[i], strings.Repeat(" ", len(mark))
	}
	return lines
}

func (p Property) isPushed() bool {
	return strings.HasPrefix(p.Name, "Pushed") || p.Name == "RuntimeFilter"
}

func (w *Work) duration() time.Duration {
	return time.Duration(w.Seconds * float64(time.Second)).Round(10 * time.Microsecond)
}
