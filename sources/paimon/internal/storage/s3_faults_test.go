package storage

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/internal/s3test"
)

// behindProxy returns a folder that holds the one file f.
func behindProxy(t *testing.T, settings string) (folder Path, data []byte, proxy *s3test.Proxy) {
	bucket := s3test.New(t)
	data = make([]byte, 1<<16)
	_, _ = rand.Read(data)
	bucket.Put("w/f", data)
	proxy = bucket.Proxy()
	return parse(t, bucket.URL("w?"+settings)), data, proxy
}

func stallMidway(w http.ResponseWriter, r *http.Request, forward func() s3test.Answer) {
	answer := forward()
	answer.Body = answer.Body[:len(answer.Body)/2]
	answer.Send(w)
	<-r.Context().Done()
}

func TestPassingFaultsAreRetried(t *testing.T) {
	folder, data, proxy := behindProxy(t, "timeout=500ms")
	for name, fault := range map[string]s3test.Fault{
		"500": s3test.Error(500, "InternalError"), "503": s3test.Error(503, "SlowDown"), "429": s3test.Error(429, ""),
		"400 of a slow request": s3test.Error(400, "RequestTimeout"),
		"reset":                 s3test.Reset, "cut short": s3test.CutShort, "stall": s3test.Stall, "stall midway": stallMidway,
	} {
		t.Run(name, func(t *testing.T) {
			proxy.Inject(fault, s3test.Healthy)
			if got, err := folder.Join("f").ReadAll(t.Context()); err != nil || !bytes.Equal(got, data) {
				t.Errorf("read %d bytes, %v", len(got), err)
			}
			proxy.Inject(fault, s3test.Healthy)
			got := make([]byte, 5000)
			if err := readAt(t, folder.Join("f"), int64(len(data)), got, 77); err != nil || !bytes.Equal(got, data[77:5077]) {
				t.Errorf("read the wrong range, or %v", err)
			}
			proxy.Inject(fault, s3test.Healthy)
			if names, err := folder.Names(t.Context()); err != nil || !slices.Equal(names, []string{"f"}) {
				t.Errorf("listed %q, %v", names, err)
			}
		})
	}
}

func TestCutOffReadResumes(t *testing.T) {
	folder, data, proxy := behindProxy(t, "")
	// There are more cuts than tries, but each try gains something.
	proxy.Inject(append(slices.Repeat([]s3test.Fault{s3test.CutShort}, maxTries+2), s3test.Healthy)...)
	got := make([]byte, 4096)
	check(t, readAt(t, folder.Join("f"), int64(len(data)), got, 1000))
	if !bytes.Equal(got, data[1000:5096]) {
		t.Error("read the wrong bytes")
	}
	for i, request := range proxy.Requests() {
		if want := fmt.Sprintf("bytes=%d-5095", 5096-4096>>i); request.Range != want {
			t.Errorf("request %d asked for %s, want %s", i, request.Range, want)
		}
	}
}

func TestLastingFaultsAreErrors(t *testing.T) {
	const token = "hunter2"
	folder, data, proxy := behindProxy(t, "")
	t.Setenv("AWS_SESSION_TOKEN", token)
	for want, c := range map[string]struct {
		fault s3test.Fault
		tries int
	}{
		"answered 503 (SlowDown)":                {s3test.Error(503, "SlowDown"), maxTries},
		"rejects the credentials (ExpiredToken)": {s3test.Error(400, "ExpiredToken"), 1},
		"set ?region=":                           {s3test.Error(400, "AuthorizationHeaderMalformed"), 1},
		"answered 404":                           {s3test.Error(404, "NotFound"), 1},
		"cannot reach":                           {s3test.Reset, 0}, // net/http adds tries of its own.
		"was cut off": {func(w http.ResponseWriter, _ *http.Request, _ func() s3test.Answer) {
			s3test.Answer{Status: 200, Header: http.Header{"Content-Length": {fmt.Sprint(len(data))}}}.Send(w)
		}, maxTries},
	} {
		for _, call := range []func() error{
			func() error { _, err := folder.List(t.Context()); return err },
			func() error { _, err := folder.Join("f").ReadAll(t.Context()); return err },
			func() error { return readAt(t, folder.Join("f"), int64(len(data)), make([]byte, 9), 0) },
		} {
			proxy.Inject(c.fault)
			err := call()
			wantError(t, err, folder.String(), want)
			if IsAbsent(err) || errors.Is(err, io.EOF) || strings.Contains(fmt.Sprint(err), token) {
				t.Errorf("the error has a secret, or passes for an end or an absence: %v", err)
			}
			if got := len(proxy.Requests()); c.tries > 0 && got != c.tries {
				t.Errorf("%s: tried %d times, want %d", want, got, c.tries)
			}
		}
	}
}

func TestAnswersThatAreNotS3sAreErrors(t *testing.T) {
	folder, data, proxy := behindProxy(t, "")
	for _, body := range []string{"", "<html>Welcome</html>", "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"} {
		proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ func() s3test.Answer) { _, _ = io.WriteString(w, body) })
		_, err := folder.List(t.Context())
		wantError(t, err, "is not S3's")
	}
	proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ func() s3test.Answer) { _, _ = w.Write(data) })
	wantError(t, readAt(t, folder.Join("f"), int64(len(data)), make([]byte, 9), 5), "did not send the range")
}

func TestStallTimesOut(t *testing.T) {
	folder, _, proxy := behindProxy(t, "timeout=20ms")
	proxy.Inject(s3test.Stall)
	_, err := folder.List(t.Context())
	wantError(t, err, proxy.URL+" sent nothing for 20ms")
}

func TestCancellingStopsARequest(t *testing.T) {
	folder, data, proxy := behindProxy(t, "timeout=1h")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, forward func() s3test.Answer) {
		cancel()
		s3test.Stall(w, r, forward)
	})
	file, err := folder.Join("f").Open(ctx, int64(len(data)))
	check(t, err)
	if _, err := file.ReadAt(make([]byte, 9), 0); !errors.Is(err, context.Canceled) || len(proxy.Requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(proxy.Requests()))
	}
}

func TestReadsRunTogetherAndKeepTheirConnections(t *testing.T) {
	const readers, rounds = 16, 4
	folder, data, proxy := behindProxy(t, "")
	file, err := folder.Join("f").Open(t.Context(), int64(len(data)))
	check(t, err)
	connections := make(map[string]bool)
	for range rounds {
		// No read is answered until all have arrived.
		var arrived sync.WaitGroup
		arrived.Add(readers)
		proxy.Inject(func(w http.ResponseWriter, _ *http.Request, forward func() s3test.Answer) {
			arrived.Done()
			arrived.Wait()
			forward().Send(w)
		})
		var group errgroup.Group
		got := make([]byte, len(data))
		for i, part := range slices.Collect(slices.Chunk(got, len(data)/readers)) {
			group.Go(func() error { _, err := file.ReadAt(part, int64(i*len(part))); return err })
		}
		if check(t, group.Wait()); !bytes.Equal(got, data) {
			t.Fatal("read the wrong bytes")
		}
		for _, request := range proxy.Requests() {
			connections[request.Connection] = true
		}
	}
	if len(connections) != readers {
		t.Errorf("%d readers used %d connections", readers, len(connections))
	}
}

func TestLongListing(t *testing.T) {
	bucket := s3test.New(t)
	files := make(fstest.MapFS)
	var want []string
	for i := range 1010 {
		want = append(want, fmt.Sprintf("snapshot-%04d", i))
		files[want[i]] = new(fstest.MapFile)
	}
	files["old_$folder$"] = new(fstest.MapFile)
	location := bucket.Upload("w", files)
	proxy := bucket.Proxy()
	// The second page fails once, which must neither repeat nor drop a name.
	proxy.Inject(s3test.Healthy, s3test.CutShort, s3test.Healthy)
	names, err := parse(t, location).Names(t.Context())
	if err != nil || !slices.Equal(names, want) || len(proxy.Requests()) != 3 {
		t.Errorf("listed %d names in %d requests, %v", len(names), len(proxy.Requests()), err)
	}
}
