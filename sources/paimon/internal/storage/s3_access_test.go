package storage

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scant-sql/scant/internal/s3test"
)

const greeting = "hello"

func wantGreeting(t *testing.T, path Path) {
	t.Helper()
	if data, err := path.ReadAll(t.Context()); err != nil || string(data) != greeting {
		t.Errorf("read %q, %v", data, err)
	}
}

// setFile points a variable at a new file.
func setFile(t *testing.T, variable, contents string) {
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, []byte(contents), 0o600))
	t.Setenv(variable, path)
}

func TestProfilesAndAnonymousAccess(t *testing.T) {
	public, bucket := s3test.Public(t), s3test.New(t)
	public.Put("greeting", []byte(greeting))
	bucket.Put("f", []byte(greeting))
	s3test.Isolate(t)
	wantGreeting(t, parse(t, public.URL("greeting?anonymous=true&endpoint="+public.Endpoint)))

	setFile(t, "AWS_CONFIG_FILE", fmt.Sprintf("[profile lake]\nendpoint_url = %s\nregion = eu-west-1\n", bucket.Endpoint))
	setFile(t, "AWS_SHARED_CREDENTIALS_FILE", fmt.Sprintf("[lake]\naws_access_key_id = %s\naws_secret_access_key = %s\n", bucket.Key, bucket.Secret))
	wantGreeting(t, parse(t, bucket.URL("f?profile=lake")))
	t.Setenv("AWS_PROFILE", "lake")
	wantGreeting(t, parse(t, bucket.URL("f")))
}

func TestFailuresOfAccessAreExplained(t *testing.T) {
	bucket := s3test.New(t)
	bucket.Put("w/f", []byte(greeting))
	dead := httptest.NewServer(nil)
	dead.Close()
	const secret = "hunter2"
	noKeys := map[string]string{"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
	setFile(t, "AWS_CONFIG_FILE", "[profile chatty]\ncredential_process = echo "+secret+"\n")

	for name, c := range map[string]struct {
		bucket, settings string
		env              map[string]string
		want             string
	}{
		"no bucket":       {bucket: "absent", want: `has no bucket "absent"`},
		"wrong secret":    {env: map[string]string{"AWS_SECRET_ACCESS_KEY": secret}, want: "rejects the credentials (SignatureDoesNotMatch)"},
		"unknown key":     {env: map[string]string{"AWS_ACCESS_KEY_ID": secret}, want: "rejects the credentials (InvalidAccessKeyId)"},
		"no right":        {env: map[string]string{"AWS_ACCESS_KEY_ID": bucket.OutsiderKey}, want: "denies access (AccessDenied)"},
		"not public":      {settings: "anonymous=true", want: "denies anonymous access"},
		"no credentials":  {env: noKeys, want: "there are no AWS credentials"},
		"no profile":      {settings: "profile=absent", want: "the AWS settings cannot be read"},
		"bad program":     {settings: "profile=chatty", env: noKeys, want: "credential_process gave no valid credentials"},
		"dead endpoint":   {settings: "endpoint=" + dead.URL, want: "cannot reach " + dead.URL},
		"wrong scheme":    {settings: "endpoint=https" + strings.TrimPrefix(bucket.Endpoint, "http"), want: "HTTP response to HTTPS client"},
		"secret endpoint": {env: map[string]string{"AWS_ENDPOINT_URL": "http://a:" + secret + "@127.0.0.1:1"}, want: "endpoint must be http://"},
	} {
		t.Run(name, func(t *testing.T) {
			for variable, value := range c.env {
				t.Setenv(variable, value)
			}
			folder := parse(t, "s3://"+cmp.Or(c.bucket, bucket.Name)+"/w?"+c.settings)
			_, listErr := folder.List(t.Context())
			_, readErr := folder.Join("f").ReadAll(t.Context())
			for _, err := range []error{listErr, readErr, readAt(t, folder.Join("f"), 5, make([]byte, 2), 1)} {
				wantError(t, err, folder.String(), c.want)
				if text := fmt.Sprint(err); IsAbsent(err) || strings.Contains(text, secret) || strings.Contains(text, bucket.Secret) {
					t.Errorf("the error has a secret, or passes for a missing file: %v", err)
				}
			}
		})
	}
}

// SeaweedFS has no regions, so the proxy redirects as AWS does.
func TestBucketOfAnotherRegion(t *testing.T) {
	bucket := s3test.New(t)
	bucket.Put("f", []byte(greeting))
	proxy := bucket.Proxy()
	proxy.Inject(func(w http.ResponseWriter, r *http.Request, forward func() s3test.Answer) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/") {
			forward().Send(w)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-3")
		s3test.Error(http.StatusMovedPermanently, "PermanentRedirect")(w, r, forward)
	})
	path := parse(t, bucket.URL("f"))
	wantGreeting(t, path)
	wantGreeting(t, path)
	if got := len(proxy.Requests()); got != 3 {
		t.Errorf("two reads took %d requests, want 3", got)
	}
	_, err := parse(t, bucket.URL("f?region=us-west-2")).ReadAll(t.Context())
	wantError(t, err, "is in the region eu-west-3, not us-west-2: set ?region=eu-west-3")
}

func TestTLS(t *testing.T) {
	bucket := s3test.New(t)
	bucket.Put("f", []byte(greeting))
	server := httptest.NewUnstartedServer(bucket.Proxy())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	_, err := parse(t, bucket.URL("f?endpoint="+server.URL)).ReadAll(t.Context())
	wantError(t, err, "cannot reach", "certificate")
	setFile(t, "AWS_CA_BUNDLE", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	wantGreeting(t, parse(t, bucket.URL("f?endpoint="+server.URL)))
}
