package paimon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
)

// A pin is the state in which a query found one of its targets.
type pin struct {
	// Latest and Newest are the branch's last snapshot, or 0, and its last schema.
	Latest, Newest int64
	// Manifests tells the snapshot that was read from any other that takes its number or tag.
	Manifests string
	// Files holds the sizes of a plain folder's, by their paths from its top.
	Files map[string]int64
}

func (t target) String() string {
	return fmt.Sprintf("%q %q %q %v", t.table.Schema, t.table.Name, t.branch, t.at)
}

func (s *session) Pin() ([]byte, error) {
	pins := map[string]pin{}
	for want, t := range s.tables.loaded() {
		pins[want.String()] = t.pin()
	}
	return json.Marshal(pins)
}

func parsePins(data []byte) (pins map[string]*pin, err error) {
	if data == nil {
		return nil, nil
	}
	if err := json.Unmarshal(data, &pins); err != nil {
		return nil, fmt.Errorf("the pin is damaged: %w", err)
	}
	return pins, nil
}

// allowsFile reports whether a plain folder had the file. With no pin, it had them all.
func (p *pin) allowsFile(name string, size int64) bool {
	if p == nil {
		return true
	}
	pinned, found := p.Files[name]
	return found && pinned == size
}

func (t *table) pin() (p pin) {
	p.Files = map[string]int64{}
	for _, file := range t.listed {
		p.Files[path.Join(file.partition.folder, file.Name)] = file.Size
	}
	if t.history != nil {
		p.Newest = t.history.newest.ID
		if latest := t.history.latest; latest != nil {
			p.Latest = latest.ID
		}
	}
	if t.snapshot != nil {
		p.Manifests = t.snapshot.BaseManifestList + " " + t.snapshot.DeltaManifestList
	}
	return p
}

var errPinLost = errors.New("the state for which the read was planned has expired, or was replaced: load the table again")

// pinnedTable is tableAt for the branch as the pin has it.
func (h *history) pinnedTable(ctx context.Context, at moment, p pin) (_ *table, err error) {
	past := &history{root: h.root, folder: h.folder, listedSnapshots: h.listedSnapshots, listedSchemas: h.listedSchemas}
	if past.newest, err = h.schema(ctx, p.Newest); err != nil {
		return nil, err
	}
	ids := h.listedSnapshots.IDs
	if last, found := slices.BinarySearch(ids, p.Latest); found {
		past.listedSnapshots.IDs = ids[:last+1]
		if past.latest, err = h.snapshot(ctx, p.Latest); err != nil {
			return nil, err
		}
	}
	if past.latest == nil {
		past.listedSnapshots.IDs = nil
		if p.Latest != 0 && at.kind != atTag && at.kind != atVersion { // A tag outlives the snapshots.
			return nil, errPinLost
		}
	}
	t, err := past.tableAt(ctx, at)
	if err == nil && t.pin().Manifests != p.Manifests {
		err = errPinLost
	}
	return t, err
}
