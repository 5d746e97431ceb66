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

func openWarehouse(ctx context.Context, root storage.Path) (warehouse, error) {
	names, err := root.Names(ctx)
	if storage.IsAbsent(err) {
		return warehouse{}, fmt.Errorf("there is no folder %s: attach a Paimon warehouse or one table's folder", root)
	} else if err != nil {
		return warehouse{}, err
	}
	w := warehouse{root: root}
	if w.isTable, err = format.IsTable(ctx, root); err != nil || w.isTable {
		return w, err
	}
	for _, name := range names {
		if database, ok := strings.CutSuffix(name, databaseSuffix); ok {
			w.databases = append(w.databases, database)
		}
	}
	if len(w.databases) == 0 {
		return w, fmt.Errorf("%s holds no Paimon data: attach a warehouse, which has NAME.db folders, "+
			"or a table, which has schema/schema-0", root)
	}
	return w, nil
}

func (w warehouse) list(ctx context.Context) ([]connector.TableName, error) {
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
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if isTable, err := format.IsTable(ctx, folder.Join(name)); err != nil {
				return nil, err
			} else if isTable {
				tables = append(tables, connector.TableName{Schema: database, Name: name})
			}
		}
	}
	return tables, nil
}

func (w warehouse) find(ctx context.Context, name connector.TableName) (storage.Path, error) {
	if w.isTable && name == w.onlyTable() {
		return w.root, nil
	}
	if slices.Contains(w.databases, name.Schema) && isFolderName(name.Name) {
		root := w.root.Join(name.Schema+databaseSuffix, name.Name)
		if isTable, err := format.IsTable(ctx, root); err != nil || isTable {
			return root, err
		}
	}
	return storage.Path{}, fmt.Errorf("%w: %s", connector.ErrNoTable, name)
}

func (w warehouse) onlyTable() connector.TableName {
	return connector.TableName{Schema: defaultDatabase, Name: w.root.Base()}
}

// isFolderName keeps a table's name from leading out of its database.
func isFolderName(name string) bool {
	return strings.Trim(name, ".") != "" && !strings.ContainsAny(name, "/\\\x00")
}
