package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	maxTries = 6
	// maxStalls is lower, as each takes a whole timeout.
	maxStalls = 3
)

// firstPause doubles after each try, so all the pauses add up to about three seconds.
var firstPause = 100 * time.Millisecond

// A try is one attempt at a request. It is cancelled if it stalls.
type try struct {
	ctx         context.Context
	client      *s3.Client
	bucket, key string
	region      string
	// alive puts off the timeout.
	alive func()
	// advanced says that the try got something that the next need not ask for.
	advanced bool
}

func (t *try) inRegion(o *s3.Options) { o.Region = t.region }

// liveBody keeps a try alive while bytes come.
type liveBody struct {
	body io.Reader
	try  *try
}

func (b liveBody) Read(buffer []byte) (int, error) {
	n, err := b.body.Read(buffer)
	b.try.alive()
	if err != nil && err != io.EOF {
		err = brokenAnswer{err}
	}
	return n, err
}

// request does work on an object or folder, again and again while its failure may pass.
func (s *s3Store) request(ctx context.Context, name string, work func(*try) error) error {
	if err := s.retry(ctx, name, work); err != nil {
		return &fs.PathError{Op: "read", Path: s.describe(name), Err: cmp.Or(ctx.Err(), err)}
	}
	return nil
}

func (s *s3Store) retry(ctx context.Context, name string, work func(*try) error) error {
	client, err := s.connect(ctx)
	if err != nil {
		return err
	}
	bucket, key := splitObjectName(name)
	for failures, stalls := 1, 0; ; failures++ {
		t := &try{client: client, bucket: bucket, key: key, region: client.Options().Region}
		if region, isKnown := s.regions.Load(bucket); isKnown {
			t.region = region.(string)
		}
		err := s.attempt(ctx, t, work)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if region := regionNamedBy(err); region != "" && region != t.region {
			if s.settings.region != "" && bucket == s.settings.bucket || failures >= maxTries {
				return fmt.Errorf("the bucket is in the region %s, not %s: set ?region=%[1]s", region, t.region)
			}
			s.regions.Store(bucket, region)
			continue
		}
		if t.advanced {
			failures, stalls = 1, 0
		}
		if errors.Is(err, errStalled) {
			stalls++
			s.close() // The idle connections may have gone the same way.
		}
		if !mayPass(err) {
			return s.explain(t, err)
		} else if failures >= maxTries || stalls >= maxStalls {
			return fmt.Errorf("%w (tried %d times)", s.explain(t, err), failures)
		}
		if err := pause(ctx, firstPause<<(failures-1)); err != nil {
			return err
		}
	}
}

func (s *s3Store) attempt(ctx context.Context, t *try, work func(*try) error) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Credentials come first, as a program that gives them may wait for a person.
	if provider, isSigned := t.client.Options().Credentials.(explainedCredentials); isSigned {
		if _, err := provider.Retrieve(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.settings.timeout, func() { cancel(errStalled) })
	defer watchdog.Stop()
	t.ctx, t.alive = ctx, func() { watchdog.Reset(s.settings.timeout) }

	err := work(t)
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return errStalled
	}
	return err
}

// pause waits for about the given time, so that requests that failed together come back apart.
func pause(ctx context.Context, about time.Duration) error {
	select {
	case <-time.After(about/2 + rand.N(about)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
