package sourceurl

import (
	"strings"
	"testing"
)

func TestRelativePathsAreInTheFolder(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for path, want := range map[string]string{
		"shop.db": "/etc/scant/shop.db", "../shop.db": "/etc/shop.db", "/shop.db": "/shop.db",
		"~/shop.db": "/home/me/shop.db", "s3://bucket/dir": "s3://bucket/dir", "file:/dir": "file:/dir",
	} {
		if got := pathIn("/etc/scant", path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	for address, want := range map[string]string{
		"postgres://h/d?sslmode=require&sslrootcert=ca.pem": "postgres://h/d?sslmode=require&sslrootcert=%2Fa%20%26b%2Fca.pem",
		"postgres://h/d?sslrootcert=system":                 "postgres://h/d?sslrootcert=system",
		"mysql://h/d?ssl_ca=/ca.pem&password=x":             "mysql://h/d?ssl_ca=%2Fca.pem&password=x",
	} {
		if got := withFilesIn("/a &b", address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestBadURLsAreExplainedAndNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"oracle://me:hunter2@host":         "must be one of",
		"hunter2":                          "must be one of",
		"postgres://me:hunter2@host:port/": "not valid",
		"mysql://me:hunter2/x@host/":       "not valid",
		`sqlite:C:\data\shop.db`:           "separated by /",
	} {
		source, err := Open("", url)
		if source != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v and %v, want an error with %q", url, source, err, want)
		}
	}
}
