package rig

import (
	"bytes"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Bucket is the one that anyone may read on the server of scripts/s3.sh.
const Bucket = "public"

// Upload copies a folder into [Bucket], gives this process the server's key, and returns the server's URL.
func (b *Bench) Upload(dir string) (endpoint string, err error) {
	server, err := url.Parse(os.Getenv("SCANT_TEST_S3"))
	if err != nil || server.User == nil {
		return "", errors.New("there is no S3 server: run `make bench`")
	}
	endpoint = "http://" + server.Host
	key := server.User.Username()
	secret, _ := server.User.Password()
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "us-east-1",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		if err := os.Setenv(name, value); err != nil {
			return "", err
		}
	}
	client := s3.New(s3.Options{
		BaseEndpoint: &endpoint, UsePathStyle: true, Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider(key, secret, ""),
		RetryMaxAttempts: 8, // A server that has only just started refuses writes for a moment.
	})
	if _, err := client.CreateBucket(b.Ctx, &s3.CreateBucketInput{Bucket: aws.String(Bucket)}); err != nil {
		return "", err
	}
	files := os.DirFS(dir)
	return endpoint, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err == nil {
			_, err = client.PutObject(b.Ctx, &s3.PutObjectInput{
				Bucket: aws.String(Bucket), Key: aws.String(path.Join(filepath.Base(dir), name)), Body: bytes.NewReader(content),
			})
		}
		return err
	})
}
