package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc64"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
)

const streamSQL = "SELECT id, shop, price, weight, code, status, day, sold FROM "

// A sale is a row as a program would hold it.
type sale struct {
	id           int64
	shop         int32
	price        pgtype.Numeric
	weight       float64
	code, status string
	day, sold    time.Time
}

func servedStream(b *rig.Bench) error {
	const limit = "PostgreSQL directly"
	d, server, err := serve(data.Sales(b, data.ServedSaleRows))
	if err != nil {
		return err
	}
	direct, err := b.Client(d.URL)
	if err != nil {
		return err
	}
	rows := b.Sized(data.ServedSaleRows)
	for format, name := range []string{pgx.TextFormatCode: "text", pgx.BinaryFormatCode: "binary"} {
		ours := saleReader{b.Ctx, server.Client, "src.sales", int16(format), rows}
		theirs := saleReader{b.Ctx, direct, "sales", int16(format), rows}
		check := func() error {
			got, ourErr := ours.digest()
			want, theirErr := theirs.digest()
			if err := errors.Join(ourErr, theirErr); err != nil || got == want {
				return err
			}
			return fmt.Errorf("%w: the rows differ from PostgreSQL's", race.ErrWrong)
		}
		if err := b.Race(race.Race{
			ID: name, Title: fmt.Sprintf("%s rows of 8 columns through `scant serve`, in %s", score.Count(rows), name), Rounds: 7,
			Goals: []score.Goal{score.Faster(0.7, limit)},
		}, inProcess(ours.reading(), server.Memory, d.Traffic).Checked(check), d.Limit(limit, theirs.reading())); err != nil {
			return err
		}
	}
	return nil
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

func (r saleReader) reading() race.Run {
	return race.Timed(func() error { return r.each(func(*sale) {}) })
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
