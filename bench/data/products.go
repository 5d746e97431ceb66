package data

import (
	"fmt"
	"strconv"

	"github.com/scant-sql/scant/internal/sqltext"
)

// ProductsScript is the Python source that every engine runs.
const ProductsScript = "bench/python/products.py"

// ProductTotalsSQL reads every value of every column and returns one row, so no engine
// is timed on handing rows to its client. Prices are quarters, so their sum is exact.
const ProductTotalsSQL = "SELECT count(*) AS n, CAST(sum(id) AS BIGINT) AS ids, CAST(sum(length(name)) AS BIGINT) AS letters, " +
	"CAST(sum(price) * 4 AS BIGINT) AS quarters, CAST(sum(quantity) AS BIGINT) AS units, " +
	"CAST(sum(CAST(active AS INT)) AS BIGINT) AS actives FROM "

// Products is a table of [ProductsScript], with its options.
type Products struct {
	Table            string
	Rows, Partitions int
	// Path is the file of the table "stored".
	Path string
}

// Arguments names the table to a script in bench/python.
func (p Products) Arguments() []string {
	return []string{p.Table, strconv.Itoa(p.Rows), strconv.Itoa(p.Partitions), p.Path}
}

// InScant is the table's name in a source attached as src.
func (p Products) InScant() string {
	return fmt.Sprintf("src.%s(rows := '%d', partitions := '%d', path := %s)", p.Table, p.Rows, p.Partitions, sqltext.QuoteString(p.Path))
}

// First works out the table's first rows, without any engine.
func (Products) First(count int) []string {
	rows := make([]string, count)
	for id := range rows {
		p := newProduct(id)
		rows[id] = fmt.Sprintf("%d|%s|%g|%d|%t", p.ID, p.Name, p.Price, p.Quantity, p.Active)
	}
	return rows
}

// Totals works out the answer to [ProductTotalsSQL], without any engine.
func (p Products) Totals() []string {
	var sum ProductSum
	for id := range p.Rows {
		sum.Add(newProduct(id))
	}
	return sum.Totals()
}

// A Product is one row.
type Product struct {
	ID       int
	Name     string
	Price    float64
	Quantity int
	Active   bool
}

func newProduct(id int) Product {
	return Product{id, "product " + strconv.Itoa(id), float64(id) / 4, id % 128, id%4 != 0}
}

// A ProductSum adds up rows as [ProductTotalsSQL] does.
type ProductSum struct{ rows, ids, letters, quarters, units, actives int }

// Add counts a row.
func (s *ProductSum) Add(p Product) {
	s.rows++
	s.ids += p.ID
	s.letters += len(p.Name)
	s.quarters += int(p.Price * 4)
	s.units += p.Quantity
	if p.Active {
		s.actives++
	}
}

// Totals is the one row of the answer.
func (s ProductSum) Totals() []string {
	return []string{fmt.Sprintf("%d|%d|%d|%d|%d|%d", s.rows, s.ids, s.letters, s.quarters, s.units, s.actives)}
}
