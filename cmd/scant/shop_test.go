package main

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
)

// shopSQL makes the manual's tables, in any database.
func shopSQL() []string {
	var customers, orders []string
	for id := 1; id <= 100; id++ {
		customers = append(customers, fmt.Sprintf("(%d, 'customer %[1]d', '%s')", id, []string{"DE", "FR", "JP", "NO", "US"}[id%5]))
	}
	for id := 1; id <= 1000; id++ {
		orders = append(orders, fmt.Sprintf("(%d, %d, '%s', %d.%02d, '%016d', '2026-%02d-%02d')",
			id, 1+id*37%100, []string{"open", "shipped", "shipped", "paid"}[id%4], id*31%500, id%4*25, id*7919, 1+id%12, 1+id%28))
	}
	return []string{
		"CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT)",
		"CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, amount DECIMAL(8, 2), card TEXT, placed DATE)",
		"INSERT INTO customers VALUES " + strings.Join(customers, ", "),
		"INSERT INTO orders VALUES " + strings.Join(orders, ", "),
	}
}

func writeShop(t *testing.T, path string) {
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	_, err = db.Exec(strings.Join(shopSQL(), ";"))
	must(t, err)
	must(t, db.Close())
}
