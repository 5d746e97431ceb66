package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func (s *s3Store) readAll(ctx context.Context, name string) ([]byte, error) {
	data, _, err := s.readVersion(ctx, name)
	return data, err
}

// readVersion starts over after a failure, since a hint or a tag may have been replaced.
func (s *s3Store) readVersion(ctx context.Context, name string) (data []byte, version string, err error) {
	err = s.request(ctx, name, func(t *try) error {
		object, err := t.client.GetObject(t.ctx, &s3.GetObjectInput{Bucket: &t.bucket, Key: &t.key}, t.inRegion)
		if err != nil {
			return err
		}
		defer func() { _ = object.Body.Close() }()
		version = aws.ToString(object.ETag)
		data, err = io.ReadAll(liveBody{object.Body, t})
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return data, version, nil
}

func (s *s3Store) open(ctx context.Context, name string, size int64) (File, error) {
	return &object{ctx: ctx, store: s, name: name, size: size}, nil
}

// An object is a file that never changes, so a read that is cut off resumes.
type object struct {
	ctx   context.Context
	store *s3Store
	name  string
	size  int64
}

func (o *object) Close() error { return nil }

func (o *object) ReadAt(buffer []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, &fs.PathError{Op: "read", Path: o.store.describe(o.name), Err: errors.New("negative offset")}
	}
	present := buffer[:min(int64(len(buffer)), max(o.size-offset, 0))]
	if len(present) > 0 {
		err = o.store.request(o.ctx, o.name, func(t *try) error {
			got, err := o.readRange(t, present[n:], offset+int64(n))
			n, t.advanced = n+got, got > 0
			return err
		})
	}
	if err == nil && n < len(buffer) {
		err = io.EOF
	}
	return n, err
}

func (o *object) readRange(t *try, buffer []byte, offset int64) (int, error) {
	last := offset + int64(len(buffer)) - 1
	answer, err := t.client.GetObject(t.ctx, &s3.GetObjectInput{
		Bucket: &t.bucket, Key: &t.key, Range: new(fmt.Sprintf("bytes=%d-%d", offset, last)),
	}, t.inRegion)
	if status, _, _ := response(err); status == http.StatusRequestedRangeNotSatisfiable {
		return 0, refusal{Damaged("it has at most %d bytes, but was committed with %d", offset, o.size)}
	} else if err != nil {
		return 0, err
	}
	defer func() { _ = answer.Body.Close() }()
	if err := o.checkRange(answer, offset); err != nil {
		return 0, refusal{err}
	}
	n, err := io.ReadFull(liveBody{answer.Body, t}, buffer)
	if err != nil {
		return n, brokenAnswer{err}
	}
	// A connection is kept only if its body was read to the end, which a chunked one has not been.
	_, _ = answer.Body.Read(make([]byte, 1))
	return n, nil
}

// checkRange makes sure that an answer starts at the offset, in a file of the right size.
func (o *object) checkRange(answer *s3.GetObjectOutput, offset int64) error {
	var first, last int64
	size := aws.ToInt64(answer.ContentLength)
	var err error
	if answer.ContentRange != nil {
		_, err = fmt.Sscanf(*answer.ContentRange, "bytes %d-%d/%d", &first, &last, &size)
	}
	if err != nil || first != offset {
		return errors.New("the server did not send the range that was asked for: use an endpoint that serves ranges")
	}
	return CheckSize(size, o.size)
}
