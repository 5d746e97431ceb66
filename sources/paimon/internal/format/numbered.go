package format

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// A Listing is the files KIND/KIND-N of a table's or branch's folder.
type Listing struct {
	// IDs are each N, in order.
	IDs      []int64
	versions map[string]string
}

func list(ctx context.Context, folder storage.Path, kind string) (Listing, error) {
	versions, err := folder.Join(kind).Versions(ctx)
	if err != nil && !storage.IsAbsent(err) {
		return Listing{}, err
	}
	var ids []int64
	for name := range versions {
		digits, hasPrefix := strings.CutPrefix(name, kind+"-")
		if id, err := strconv.ParseInt(digits, 10, 64); hasPrefix && err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return Listing{ids, versions}, nil
}

// readJSON decodes the file KIND/KIND-NAME, and also reports whether it failed for being absent.
// The file need not be in the listing, which only spares a request for one that was read before.
func readJSON[T any](ctx context.Context, folder storage.Path, listed Listing, kind, name string, validate func(*T) error) (_ *T, absent bool, _ error) {
	path := folder.Join(kind, kind+"-"+name)
	data, err := path.ReadListed(ctx, listed.versions[path.Base()])
	if err != nil {
		return nil, storage.IsAbsent(err), path.Blame(kind, err)
	}
	value := new(T)
	if err = json.Unmarshal(data, value); err == nil {
		err = validate(value)
	}
	if err != nil {
		return nil, false, path.Blame(kind, storage.Damaged("%w", err))
	}
	return value, false, nil
}
