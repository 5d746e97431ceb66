package paimon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const mainBranch = "main"

// history is a branch of a table as a query first saw it. Later commits are not part of it.
type history struct {
	// root holds the manifests and data of all branches, and folder this one's schemas, snapshots and tags.
	root, folder                   storage.Path
	listedSnapshots, listedSchemas format.Listing
	// latest is nil if nothing was ever committed.
	latest *format.Snapshot
	newest *format.Schema

	schemas memo[int64, *format.Schema]
	// manifests are kept compressed: decoded, with their statistics, they take tens of times as much.
	manifests memo[string, []byte]
}

// openHistory returns nil if the folder holds no such branch.
func openHistory(ctx context.Context, root storage.Path, branch string) (*history, error) {
	h := &history{root: root, folder: root}
	if branch != mainBranch {
		h.folder = root.Join("branch", "branch-"+branch)
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		h.latest, h.listedSnapshots, err = format.LatestSnapshot(ctx, h.folder)
		return err
	})
	group.Go(func() error { return h.readSchemas(ctx) })
	err := group.Wait()
	// The schema must be no older than any of the snapshot's files.
	if err == nil && h.latest != nil && (h.newest == nil || h.newest.ID < h.latest.SchemaID) {
		h.newest, err = h.schema(ctx, h.latest.SchemaID)
	}
	if err != nil || h.newest == nil {
		return nil, err
	}
	return h, nil
}

// recentSchemas is how many of a remote table's schemas are fetched before it is known which its files have.
const recentSchemas = 16

func (h *history) readSchemas(ctx context.Context) (err error) {
	if h.listedSchemas, err = format.ListSchemas(ctx, h.folder); len(h.listedSchemas.IDs) == 0 {
		return err
	}
	ids := h.listedSchemas.IDs
	var older sync.WaitGroup
	defer older.Wait()
	if h.folder.IsRemote() {
		for _, id := range ids[max(len(ids)-recentSchemas, 0) : len(ids)-1] {
			older.Go(func() { _, _ = h.schema(ctx, id) }) // It fails again if it is needed.
		}
	}
	h.newest, err = h.schema(ctx, ids[len(ids)-1])
	return err
}

// snapshot returns nil if the snapshot has expired.
func (h *history) snapshot(ctx context.Context, id int64) (*format.Snapshot, error) {
	return format.FindSnapshot(ctx, h.folder, h.listedSnapshots, id)
}

func (h *history) schema(ctx context.Context, id int64) (*format.Schema, error) {
	return h.schemas.get(id, func() (*format.Schema, error) { return format.ReadSchema(ctx, h.folder, h.listedSchemas, id) })
}

// A moment picks a snapshot. The zero value is the latest.
type moment struct {
	kind   momentKind
	text   string
	millis int64
}

type momentKind int

const (
	atLatest momentKind = iota
	atSnapshot
	atTag
	// atVersion is a tag if there is one of that name, and otherwise a snapshot.
	atVersion
	atTime
)

func (h *history) find(ctx context.Context, at moment) (*format.Snapshot, error) {
	if at.kind == atTime {
		return h.snapshotAt(ctx, at.millis)
	}
	if at.kind != atSnapshot && isFileName(at.text) {
		if tag, err := format.FindTag(ctx, h.folder, at.text); tag != nil || err != nil {
			return tag, err
		}
	}
	id, err := strconv.ParseInt(at.text, 10, 64)
	switch {
	case at.kind == atSnapshot && err != nil:
		return nil, fmt.Errorf("snapshot is %q: give a whole number", at.text)
	case at.kind == atTag || err != nil:
		return nil, fmt.Errorf("there is no tag %q: the tags are the files in %s", at.text, h.folder.Join("tag"))
	case h.latest == nil:
		return nil, errNoSnapshot
	case slices.Contains(h.listedSnapshots.IDs, id):
		if snapshot, err := h.snapshot(ctx, id); snapshot != nil || err != nil {
			return snapshot, err
		}
	}
	return nil, fmt.Errorf("there is no snapshot %d: choose one from %d to %d, or a tag", id, h.listedSnapshots.IDs[0], h.latest.ID)
}

var errNoSnapshot = errors.New("nothing has been committed yet, so there is no snapshot to go back to")

// snapshotAt finds the last snapshot that was committed no later than a time.
func (h *history) snapshotAt(ctx context.Context, millis int64) (*format.Snapshot, error) {
	if h.latest == nil {
		return nil, errNoSnapshot
	}
	if h.latest.TimeMillis <= millis {
		return h.latest, nil
	}
	var before *format.Snapshot
	after := h.latest
	for ids := h.listedSnapshots.IDs[:len(h.listedSnapshots.IDs)-1]; len(ids) > 0; {
		middle := len(ids) / 2
		snapshot, err := h.snapshot(ctx, ids[middle])
		switch {
		case err != nil:
			return nil, err
		// The oldest expire first, so one that is gone lies before all that remain.
		case snapshot == nil || snapshot.TimeMillis <= millis:
			before, ids = snapshot, ids[middle+1:]
		default:
			after, ids = snapshot, ids[:middle]
		}
	}
	if before == nil {
		const layout = "2006-01-02 15:04:05.000 UTC"
		return nil, fmt.Errorf("no snapshot is as old as %s: choose a time from %s on, or a tag",
			time.UnixMilli(millis).UTC().Format(layout), time.UnixMilli(after.TimeMillis).UTC().Format(layout))
	}
	return before, nil
}
