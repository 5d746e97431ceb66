package format

import (
	"context"
	"errors"
	"fmt"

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
	// TotalRecordCount includes overwritten rows and retractions.
	TotalRecordCount int64 `json:"totalRecordCount"`
}

// LatestSnapshot reads the newest snapshot, or returns nil if nothing was ever
// committed. It lists the folder, because the LATEST hint may be stale.
func LatestSnapshot(ctx context.Context, root storage.Path) (*Snapshot, error) {
	// A commit writes the hint last, so a hint seen first proves that a snapshot existed.
	_, hintErr := root.Join("snapshot", "LATEST").ReadAll(ctx)
	id, found, err := highestID(ctx, root, "snapshot")
	switch {
	case err != nil:
		return nil, err
	case found:
		return readNumbered(ctx, root, "snapshot", id, (*Snapshot).validate)
	case hintErr == nil:
		return nil, fmt.Errorf("%s has a LATEST hint but its snapshots are missing: restore them", root.Join("snapshot"))
	}
	return nil, nil
}

func (s *Snapshot) validate() error {
	if s.BaseManifestList == "" || s.DeltaManifestList == "" {
		return errors.New("it names no manifest list")
	}
	return nil
}
