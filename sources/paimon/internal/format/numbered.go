package format

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// highestID finds the greatest N among the files KIND/KIND-N.
func highestID(ctx context.Context, root storage.Path, kind string) (highest int64, found bool, err error) {
	names, err := root.Join(kind).Names(ctx)
	if err != nil && !storage.IsAbsent(err) {
		return 0, false, err
	}
	for _, name := range names {
		digits, hasPrefix := strings.CutPrefix(name, kind+"-")
		if id, err := strconv.ParseInt(digits, 10, 64); hasPrefix && err == nil {
			highest, found = max(highest, id), true
		}
	}
	return highest, found, nil
}

// readNumbered decodes the JSON file KIND/KIND-N.
func readNumbered[T any](ctx context.Context, root storage.Path, kind string, id int64, validate func(*T) error) (*T, error) {
	path := root.Join(kind, fmt.Sprintf("%s-%d", kind, id))
	data, err := path.ReadAll(ctx)
	if err != nil {
		return nil, path.Blame(kind, err)
	}
	value := new(T)
	if err = json.Unmarshal(data, value); err == nil {
		err = validate(value)
	}
	if err != nil {
		return nil, path.Blame(kind, storage.Damaged("%w", err))
	}
	return value, nil
}
