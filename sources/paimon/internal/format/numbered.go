package format

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// listIDs returns in order each N among the files KIND/KIND-N.
func listIDs(ctx context.Context, folder storage.Path, kind string) ([]int64, error) {
	names, err := folder.Join(kind).Names(ctx)
	if err != nil && !storage.IsAbsent(err) {
		return nil, err
	}
	var ids []int64
	for _, name := range names {
		digits, hasPrefix := strings.CutPrefix(name, kind+"-")
		if id, err := strconv.ParseInt(digits, 10, 64); hasPrefix && err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// readJSON decodes the file KIND/KIND-NAME, and also reports whether it failed for being absent.
func readJSON[T any](ctx context.Context, folder storage.Path, kind, name string, validate func(*T) error) (_ *T, absent bool, _ error) {
	path := folder.Join(kind, kind+"-"+name)
	data, err := path.ReadAll(ctx)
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
