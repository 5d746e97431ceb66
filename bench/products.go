package main

import (
	"fmt"
	"strconv"

	"github.com/scant-sql/scant/internal/sqltext"
)

const productsScript = "bench/python/products.py"

// totalsSQL reads every value of every column and returns one row, so no engine
// is timed on handing rows to its client. Prices are quarters, so their sum is exact.
const totalsSQL = "SELECT count(*) AS n, CAST(sum(id) AS BIGINT) AS ids, CAST(sum(length(name)) AS BIGINT) AS letters, " +
	"CAST(sum(price) * 4 AS BIGINT) AS quarters, CAST(sum(quantity) AS BIGINT) AS units, " +
	"CAST(sum(CAST(active AS INT)) AS BIGINT) AS actives FROM "

// products is a table of productsScript, with its options.
type products struct {
	table            string
	rows, partitions int
	// path is the file of the table "stored".
	path string
}

// arguments names the table to a script in bench/python.
func (p products) arguments() []string {
	return []string{p.table, strconv.Itoa(p.rows), strconv.Itoa(p.partitions), p.path}
}

// inScant is the table's name in a source attached as src.
func (p products) inScant() string {
	return fmt.Sprintf("src.%s(rows := '%d', partitions := '%d', path := %s)", p.table, p.rows, p.partitions, sqltext.QuoteString(p.path))
}

// first works out the table's first rows, without any engine.
func (products) first(count int) []string {
	rows := make([]string, count)
	for id := range rows {
		p := newProduct(id)
		rows[id] = fmt.Sprintf("%d|%s|%g|%d|%t", p.id, p.name, p.price, p.quantity, p.active)
	}
	return rows
}

// totals works out the answer to totalsSQL, without any engine.
func (p products) totals() totals {
	var sum totals
	for id := range p.rows {
		sum.add(newProduct(id))
	}
	return sum
}

type product struct {
	id       int
	name     string
	price    float64
	quantity int
	active   bool
}

func newProduct(id int) product {
	return product{id, "product " + strconv.Itoa(id), float64(id) / 4, id % 128, id%4 != 0}
}

type totals struct{ rows, ids, letters, quarters, units, actives int }

func (t *totals) add(p product) {
	t.rows++
	t.ids += p.id
	t.letters += len(p.name)
	t.quarters += int(p.price * 4)
	t.units += p.quantity
	if p.active {
		t.actives++
	}
}

func (t totals) String() string {
	return fmt.Sprintf("%d|%d|%d|%d|%d|%d", t.rows, t.ids, t.letters, t.quarters, t.units, t.actives)
}
