package scant_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/scant-sql/scant/connector"
)

func TestCatalogListsTablesAndColumns(t *testing.T) {
	catalog := open(t, sources{"src": sqliteSource(t, shop...)}).Catalog()
	listing, err := catalog.Tables(t.Context(), "SRC")
	if got := fmt.Sprint(catalog.Sources(), listing, err); got != "[src] {main [main.cities main.orders main.users]} <nil>" {
		t.Errorf("got %s", got)
	}
	tables, err := catalog.Columns(t.Context(), "src", connector.TableName{Name: "citys"}, connector.TableName{Name: "cities"})
	if err != nil {
		t.Fatal(err)
	}
	if !errors.Is(tables[0].Err, connector.ErrNoTable) {
		t.Errorf("a missing table gave %v", tables[0])
	}
	var columns []string
	for _, column := range tables[1].Columns {
		columns = append(columns, fmt.Sprint(column.Name, " ", column.Type, " ", column.Arrow))
	}
	wantRows(t, "the columns", columns, []string{"id BIGINT int64", "name VARCHAR utf8"})
}
