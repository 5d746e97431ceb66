package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	servedRows = 1_000_000
	streamSQL  = "SELECT id, shop, price, weight, code, status, day, sold FROM "
)

// A sale is a row as a program would hold it.
type sale struct {
	id           int64
	shop         int32
	price        pgtype.Numeric
	weight       float64
	code, status string
	day, sold    time.Time
}

func servedStream(ctx context.Context, c config) ([]outcome, error) {
	s, err := serveSales(ctx, c, servedRows)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var outcomes []outcome
	for format, name := range []string{pgx.TextFormatCode: "text", pgx.BinaryFormatCode: "binary"} {
		ours := saleReader{ctx, s.through, "pg.sales", int16(format), c.sized(servedRows)}
		theirs := saleReader{ctx, s.direct, "sales", int16(format), c.sized(servedRows)}
		got, ourErr := ours.digest()
		want, theirErr := theirs.digest()
		if err := errors.Join(ourErr, theirErr); err != nil {
			return nil, err
		} else if got != want {
			return nil, fmt.Errorf("the rows in %s differ from PostgreSQL's", name)
		}
		measure := fmt.Sprintf("%d rows of 8 columns through `scant serve`, in %s", c.sized(servedRows), name)
		raced, err := raceRivals(measure, c.sized(15), ours.reading(),
			rival{name: "PostgreSQL directly", run: theirs.reading(), speed: 0.7, target: "0.7× PostgreSQL"})
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, raced...)
	}
	return outcomes, nil
}

// A saleReader has pgx scan every value of a table, which must have so many rows.
type saleReader struct {
	ctx    context.Context
	conn   *pgx.Conn
	table  string
	format int16
	rows   int
}

func (r saleReader) each(use func(*sale)) error {
	rows, _ := r.conn.Query(r.ctx, streamSQL+r.table, pgx.QueryResultFormats{r.format}) // The rows hold the error.
	var s sale
	count := 0
	_, err := pgx.ForEachRow(rows, []any{&s.id, &s.shop, &s.price, &s.weight, &s.code, &s.status, &s.day, &s.sold}, func() error {
		count++
		use(&s)
		return nil
	})
	if err == nil && count != r.rows {
		return fmt.Errorf("%s gave %d rows, and has %d", r.table, count, r.rows)
	}
	return err
}

func (r saleReader) reading() contender {
	return timed(func() error { return r.each(func(*sale) {}) })
}

// digest covers every value, and not the order of the rows.
func (r saleReader) digest() (sum uint64, err error) {
	table := crc64.MakeTable(crc64.ECMA)
	var text []byte
	err = r.each(func(s *sale) {
		price, _ := s.price.Value() // Its text, which cannot fail.
		text = fmt.Appendln(text[:0], s.id, s.shop, price, s.weight, s.code, s.status, s.day.Unix(), s.sold.UnixMicro())
		sum += crc64.Checksum(text, table)
	})
	return sum, err
}
