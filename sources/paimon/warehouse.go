package paimon

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const (
	defaultDatabase = "default"
	databaseSuffix  = ".db"
)

// warehouse maps table names to folders: ROOT/DATABASE.db/TABLE, or ROOT itself.
type warehouse struct {
	root      storage.Path
	isTable   bool
	databases []string
}

func openWarehouse(ctx context.Context, root storage.Path) (*warehouse, error) {
	names, err := root.Names(ctx)
	if storage.IsAbsent(err) {
		return nil, fmt.Errorf("there is no folder %s: attach a Paimon warehouse or one table's folder", root)
	} else if err != nil {
		return nil, err
	}
	w := &warehouse{root: root}
	for _, name := range names {
		if database, ok := databaseIn(name); ok {
			w.databases = append(w.databases, database)
		}
	}
	// The listing is enough for the two common cases, and on a remote store each further look is a round trip.
	hasSchemas := slices.Contains(names, "schema")
	if w.isTable = hasSchemas && slices.Contains(names, "snapshot"); w.isTable || len(w.databases) > 0 && !hasSchemas {
		return w, nil
	}
	if w.isTable, err = isTable(ctx, root); err == nil && !w.isTable && len(w.databases) == 0 {
		err = fmt.Errorf("%s holds no Paimon data: attach a warehouse, which has NAME.db folders, "+
			"a table, which has schema/schema-0, or a folder of Parquet files whose only subfolders are KEY=VALUE", root)
	}
	return w, err
}

// guessWarehouse says, without looking, what kind of folder would have a table of that name.
func guessWarehouse(root storage.Path, name connector.TableName) *warehouse {
	w := &warehouse{root: root, isTable: name.Schema == defaultDatabase && strings.HasPrefix(name.Name+"$", root.Base()+"$")}
	if database, ok := databaseIn(name.Schema + databaseSuffix); ok && isFileName(database) {
		w.databases = []string{database}
	}
	return w
}

func databaseIn(folder string) (name string, ok bool) {
	name, ok = strings.CutSuffix(folder, databaseSuffix)
	return name, ok && !strings.Contains(name, "=")
}

func isTable(ctx context.Context, folder storage.Path) (bool, error) {
	if schemas, err := format.ListSchemas(ctx, folder); err != nil || len(schemas.IDs) > 0 {
		return len(schemas.IDs) > 0, err
	}
	return isFormatTable(ctx, folder)
}

func (w *warehouse) list(ctx context.Context) ([]connector.TableName, error) {
	if w.isTable {
		return []connector.TableName{w.onlyTable()}, nil
	}
	var tables []connector.TableName
	for _, database := range w.databases {
		folder := w.root.Join(database + databaseSuffix)
		names, err := folder.Names(ctx)
		if err != nil && !storage.IsAbsent(err) {
			return nil, err
		}
		found := make([]bool, len(names))
		err = inParallel(ctx, folder, names, func(ctx context.Context, i int, name string) (err error) {
			found[i], err = isTable(ctx, folder.Join(name))
			return err
		})
		if err != nil {
			return nil, err
		}
		for i, name := range names {
			if found[i] {
				tables = append(tables, connector.TableName{Schema: database, Name: name})
			}
		}
	}
	return tables, nil
}

// folderOf says where a table would be, without looking.
func (w *warehouse) folderOf(name connector.TableName) (_ storage.Path, found bool) {
	if w.isTable {
		return w.root, name == w.onlyTable()
	}
	return w.root.Join(name.Schema+databaseSuffix, name.Name), slices.Contains(w.databases, name.Schema) && isFileName(name.Name)
}

// cutSuffixes splits a name at each $, but for those in the name of a folder that was attached directly.
func (w *warehouse) cutSuffixes(name string) (table string, suffixes []string) {
	parts, own := strings.Split(name, "$"), 1
	if w.isTable {
		own = min(1+strings.Count(w.root.Base(), "$"), len(parts))
	}
	return strings.Join(parts[:own], "$"), parts[own:]
}

func (w *warehouse) onlyTable() connector.TableName {
	return connector.TableName{Schema: defaultDatabase, Name: w.root.Base()}
}

// isFileName keeps the name of a table, branch or tag from leading out of its folder.
func isFileName(name string) bool {
	return strings.Trim(name, ".") != "" && !strings.ContainsAny(name, "/\\\x00")
}
