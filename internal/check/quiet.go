package check

import (
	"context"
	"log/slog"
	"strings"
)

// quiet drops the engine's advice on a lone slice of a table, which is about a probe
// and so about no query of the user's.
type quiet struct{ slog.Handler }

func (q quiet) Handle(ctx context.Context, record slog.Record) error {
	if strings.HasPrefix(record.Message, "this slice is drawn locally") {
		return nil
	}
	return q.Handler.Handle(ctx, record)
}
