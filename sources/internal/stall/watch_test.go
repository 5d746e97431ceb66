package stall

import (
	"context"
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"
)

func TestWatch(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		timeout time.Duration
		// findings are the probes' answers. The last repeats.
		findings []Finding
		// The reader starts after pause, and a byte comes after each gap.
		pause, gap time.Duration
		want       error
		at         time.Duration
	}{
		"a long statement":     {10 * time.Second, []Finding{Working}, 0, never, nil, 3 * never},
		"a slow link":          {10 * time.Second, []Finding{NotWorking}, 0, 9 * time.Second, nil, 27 * time.Second},
		"a reader that pauses": {10 * time.Second, []Finding{Unreachable}, never, time.Second, nil, never + 2*time.Second},
		"a passing doubt":      {10 * time.Second, []Finding{NotWorking, Working, NotWorking, Working}, 0, never, nil, 3 * never},
		"no timeout":           {0, []Finding{Unreachable}, 0, never, nil, 3 * never},
		"a stall":              {10 * time.Second, []Finding{NotWorking}, 0, never, errNotWorking, 10 * time.Second},
		"a late stall":         {10 * time.Second, []Finding{Working, Working, NotWorking}, 0, never, errNotWorking, 20 * time.Second},
		"a server that's gone": {10 * time.Second, []Finding{Unreachable}, 0, never, ErrUnreachable, 5 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) { // Its clock is not real.
			client, server := net.Pipe()
			conn := &Conn{Conn: client, opened: time.Now(), forget: func() bool { return true }}
			go func() {
				for range 3 {
					select {
					case <-time.After(c.gap):
						_, _ = server.Write([]byte{1})
					case <-t.Context().Done():
					}
				}
			}()
			stop := conn.Watch(c.timeout, func(context.Context) Finding {
				finding := c.findings[0]
				c.findings = c.findings[min(1, len(c.findings)-1):]
				return finding
			})
			time.Sleep(c.pause)
			for range 3 {
				_, _ = conn.Read(make([]byte, 1))
			}
			if err := stop(); !errors.Is(err, c.want) || conn.Age() != c.at {
				t.Errorf("%s: got %v after %s, want %v after %s", name, err, conn.Age(), c.want, c.at)
			}
		})
	}
}
