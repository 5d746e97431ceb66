package format

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// Snapshot is a committed state of a table.
type Snapshot struct {
	ID                    int64  `json:"id"`
	SchemaID              int64  `json:"schemaId"`
	BaseManifestList      string `json:"baseManifestList"`
	BaseManifestListSize  *int64 `json:"baseManifestListSize"`
	DeltaManifestList     string `json:"deltaManifestList"`
	DeltaManifestListSize *int64 `json:"deltaManifestListSize"`
	IndexManifest         string `json:"indexManifest"`
	TimeMillis            int64  `json:"timeMillis"`
	// TotalRecordCount includes overwritten rows and retractions.
	TotalRecordCount int64 `json:"totalRecordCount"`

	// The rest is only shown.
	CommitUser            string  `json:"commitUser"`
	CommitIdentifier      int64   `json:"commitIdentifier"`
	CommitKind            string  `json:"commitKind"`
	ChangelogManifestList *string `json:"changelogManifestList"`
	DeltaRecordCount      int64   `json:"deltaRecordCount"`
	ChangelogRecordCount  *int64  `json:"changelogRecordCount"`
	Watermark             *int64  `json:"watermark"`
	NextRowID             *int64  `json:"nextRowId"`
	Operation             *string `json:"operation"`
}

// LatestSnapshot reads the newest snapshot of a table's or branch's folder, or returns nil if nothing
// was ever committed. It also returns the listing of all, which it makes because the LATEST hint may be stale.
func LatestSnapshot(ctx context.Context, folder storage.Path) (*Snapshot, Listing, error) {
	// A writer can commit and expire between any two of these steps, so a gap is believed only if it lasts.
	const attempts = 3
	var gap error
	for range attempts {
		listed, err := list(ctx, folder, "snapshot")
		if err != nil {
			return nil, Listing{}, err
		}
		if ids := listed.IDs; len(ids) > 0 {
			snapshot, absent, err := readSnapshot(ctx, folder, listed, ids[len(ids)-1])
			if gap = err; !absent {
				return snapshot, listed, err
			}
			continue
		}
		// A commit writes the hint last, so it proves that a snapshot existed.
		if _, err := folder.Join("snapshot", "LATEST").ReadAll(ctx); storage.IsAbsent(err) {
			return nil, Listing{}, nil
		} else if err != nil {
			return nil, Listing{}, err
		}
		gap = fmt.Errorf("%s has a LATEST hint but its snapshots are missing: restore them", folder.Join("snapshot"))
	}
	return nil, Listing{}, gap
}

// FindSnapshot returns nil if the snapshot has expired, or never was.
func FindSnapshot(ctx context.Context, folder storage.Path, listed Listing, id int64) (*Snapshot, error) {
	return unlessAbsent(readSnapshot(ctx, folder, listed, id))
}

// FindTag returns nil if there is no such tag. A tag is a copy of a snapshot, and outlives it.
func FindTag(ctx context.Context, folder storage.Path, name string) (*Snapshot, error) {
	return unlessAbsent(readJSON(ctx, folder, Listing{}, "tag", name, (*Snapshot).validate))
}

func readSnapshot(ctx context.Context, folder storage.Path, listed Listing, id int64) (_ *Snapshot, absent bool, _ error) {
	return readJSON(ctx, folder, listed, "snapshot", strconv.FormatInt(id, 10), (*Snapshot).validate)
}

func unlessAbsent(snapshot *Snapshot, absent bool, err error) (*Snapshot, error) {
	if absent {
		return nil, nil
	}
	return snapshot, err
}

func (s *Snapshot) validate() error {
	if s.BaseManifestList == "" || s.DeltaManifestList == "" {
		return errors.New("it names no manifest list")
	}
	return nil
}
