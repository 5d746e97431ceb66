package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/screen"
)

func defaultPager() string {
	if os.Getenv("TERM") == "dumb" {
		return ""
	}
	for _, variable := range []string{"SCANT_PAGER", "PAGER"} {
		if pager, set := os.LookupEnv(variable); set {
			return pager
		}
	}
	if _, err := exec.LookPath("less"); err == nil {
		return "less"
	}
	return ""
}

// present has print write through the pager, and then says how long it took.
func (s *session) present(ctx context.Context, print func(context.Context, io.Writer) error) error {
	var progress scant.Progress
	pager, ctx := terminal.Pager(scant.WithProgress(ctx, &progress), s.pager, s.out)
	start := time.Now()
	err := print(ctx, pager)
	took := time.Since(start) - pager.Waited
	closeErr := pager.Close()
	if errors.Is(err, screen.ErrPagerClosed) && closeErr == nil {
		s.say("Stopped before the last row, as the pager was closed.")
		return nil
	}
	if err := cmp.Or(closeErr, err); err != nil || !s.timer {
		return err
	}
	parts := []string{fmt.Sprintf("Time: %.1f ms", took.Seconds()*1000)}
	if took >= time.Second {
		parts[0] = fmt.Sprintf("Time: %.2f s", took.Seconds())
	}
	for _, work := range workOf(&progress) {
		if work.Source != "information_schema" {
			parts = append(parts, work.Source+": "+work.String())
		}
	}
	separator := " · "
	if width, _ := screen.Size(os.Stderr); len(strings.Join(parts, separator)) > width {
		separator = "\n  "
	}
	tell("%s", strings.Join(parts, separator))
	return nil
}
