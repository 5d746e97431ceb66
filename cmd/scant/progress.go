package main

import (
	"context"
	"os"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/screen"
)

// terminal takes all that is written to standard error, so that progress never gets in its way.
var terminal = screen.New(os.Stderr)

// showProgress shows the work of the statements that run under the returned context, until stop.
func showProgress(ctx context.Context) (_ context.Context, stop func()) {
	var progress scant.Progress
	return scant.WithProgress(ctx, &progress), terminal.Show(func() []screen.Work { return workOf(&progress) })
}

func workOf(progress *scant.Progress) (all []screen.Work) {
	for _, source := range progress.Sources() {
		all = append(all, screen.Work(source))
	}
	return all
}
