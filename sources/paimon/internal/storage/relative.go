package storage

import "strings"

// From writes the path for another process, which may have base somewhere else. It holds no
// settings or secrets.
func (p Path) From(base Path) string {
	if rest, isInside := strings.CutPrefix(p.name+"/", strings.TrimSuffix(base.name, "/")+"/"); isInside && p.store == base.store {
		return "./" + strings.TrimSuffix(rest, "/")
	}
	return p.String()
}

// Find returns the path that From wrote, with p as its base.
func (p Path) Find(written string) (Path, error) {
	if rest, isInside := strings.CutPrefix(written, "./"); isInside {
		return p.Join(rest), nil
	}
	return p.Resolve(written)
}
