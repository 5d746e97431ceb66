package main

import (
	"context"
	"io"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/ask"
	"github.com/scant-sql/scant/internal/output"
)

func printQuery(ctx context.Context, conn *scant.Conn, sql string, format output.Format, out io.Writer) error {
	ctx, stop := showProgress(ctx)
	defer stop()
	rows, err := conn.Query(ctx, sql)
	if err != nil || rows.Schema() == nil {
		return err
	}
	if plan := rows.Plan(); plan != nil {
		return printPlan(plan, out)
	}
	return output.Copy(format(out, rows.Schema()), rows.Batches())
}

func printPlan(plan *scant.Plan, out io.Writer) error {
	draw := plan.Tree.String
	if useColour() {
		draw = plan.Tree.Coloured
	}
	_, err := io.WriteString(out, draw())
	return err
}

// execute runs a statement for its effect.
func execute(ctx context.Context, conn *scant.Conn, sql string) error {
	ctx, stop := showProgress(ctx)
	defer stop()
	return ask.Exec(ctx, conn, sql)
}
