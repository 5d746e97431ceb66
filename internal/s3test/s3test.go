// Package s3test gives tests buckets on the S3 server that scripts/s3.sh starts.
package s3test

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/scant-sql/scant/internal/scantest"
)

// A Bucket is on the test server, and lasts as long as that does.
type Bucket struct {
	Name, Endpoint string
	// Key may do anything. OutsiderKey has the same Secret, and may read nothing.
	Key, OutsiderKey, Secret string

	t      testing.TB
	client *s3.Client
}

// Isolate hides the machine's AWS settings from the test, and keeps the SDK from
// looking for an instance's.
func Isolate(t testing.TB) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// New makes an empty bucket, and puts the endpoint and credentials in the test's environment.
func New(t testing.TB) *Bucket {
	t.Helper()
	return create(t, "b"+strings.ToLower(rand.Text()))
}

// Public is New for the one bucket that anyone may read, which tests share.
func Public(t testing.TB) *Bucket {
	t.Helper()
	return create(t, "public")
}

func create(t testing.TB, name string) *Bucket {
	t.Helper()
	server, err := url.Parse(os.Getenv("SCANT_TEST_S3"))
	if err != nil || server.User == nil {
		scantest.Missing(t, "the S3 server (SCANT_TEST_S3)")
	}
	b := &Bucket{Name: name, Endpoint: "http://" + server.Host, Key: server.User.Username(), OutsiderKey: "outsider", t: t}
	b.Secret, _ = server.User.Password()
	Isolate(t)
	t.Setenv("AWS_ENDPOINT_URL", b.Endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", b.Key)
	t.Setenv("AWS_SECRET_ACCESS_KEY", b.Secret)

	b.client = s3.New(s3.Options{
		BaseEndpoint: &b.Endpoint, UsePathStyle: true, Region: "us-east-1",
		Credentials: credentials.NewStaticCredentialsProvider(b.Key, b.Secret, ""),
		// A server that has only just started refuses writes for a moment.
		RetryMaxAttempts: 8,
		HTTPClient:       awshttp.NewBuildableClient().WithTransportOptions(withoutKeepAlives),
	})
	if _, err := b.client.HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: &name}); err != nil {
		_, err = b.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name})
		b.check(err)
	}
	return b
}

// URL returns the s3:// URL of a key or folder.
func (b *Bucket) URL(key string) string { return "s3://" + b.Name + "/" + key }

// Put writes an object.
func (b *Bucket) Put(key string, data []byte) {
	b.t.Helper()
	b.check(b.put(key, data))
}

// Upload copies files to a folder, and returns its URL.
func (b *Bucket) Upload(folder string, files fs.FS) string {
	b.t.Helper()
	var group errgroup.Group
	group.SetLimit(8)
	walkErr := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err == nil {
			group.Go(func() error { return b.put(path.Join(folder, name), data) })
		}
		return err
	})
	b.check(group.Wait())
	b.check(walkErr)
	return b.URL(folder)
}

// Delete removes an object.
func (b *Bucket) Delete(key string) {
	b.t.Helper()
	_, err := b.client.DeleteObject(b.t.Context(), &s3.DeleteObjectInput{Bucket: &b.Name, Key: &key})
	b.check(err)
}

func (b *Bucket) put(key string, data []byte) error {
	_, err := b.client.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: &b.Name, Key: aws.String(key), Body: bytes.NewReader(data)})
	return err
}

func (b *Bucket) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}
