package storage

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// No error in this file repeats its input, where users may have put a secret.

const useCredentials = "credentials come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or from a profile"

var (
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	regionName = regexp.MustCompile(`^[A-Za-z0-9-]{1,32}$`)
)

// s3Settings are those at the end of an attached URI. The environment gives the rest.
type s3Settings struct {
	// bucket is the attached one, which alone must be in region.
	bucket, region    string
	endpoint, profile string
	anonymous         bool
	// pathStyle is nil to choose it exactly when there is a custom endpoint.
	pathStyle *bool
	// timeout is how long a request may go without a byte.
	timeout time.Duration
}

func isS3(scheme string) bool { return scheme == "s3" || scheme == "s3a" || scheme == "s3n" }

// objectName turns what follows a URI's scheme into /BUCKET/KEY.
func objectName(rest string) (string, error) {
	rest, hasAuthority := strings.CutPrefix(rest, "//")
	bucket, key, _ := strings.Cut(rest, "/")
	if !hasAuthority || !bucketName.MatchString(bucket) {
		return "", errors.New("an S3 URL must be s3://BUCKET/FOLDER: a server's address goes in ?endpoint=URL, and " + useCredentials)
	}
	return path.Join("/", bucket, path.Join("/", key)), nil
}

func splitObjectName(name string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return bucket, key
}

func cutSettings(uri string) (location string, settings s3Settings, err error) {
	location, query, _ := strings.Cut(uri, "?")
	_, rest := splitURI(location)
	name, err := objectName(rest)
	if err != nil {
		return "", settings, err
	}
	settings.bucket, _ = splitObjectName(name)
	values, err := url.ParseQuery(query)
	if err != nil {
		return "", settings, errors.New("an S3 URL's settings must be ?NAME=VALUE&NAME=VALUE, percent-encoded")
	}
	for name, given := range values {
		if err := settings.set(name, given[len(given)-1]); err != nil {
			return "", settings, err
		}
	}
	return location, settings, nil
}

func (s *s3Settings) set(name, value string) error {
	check := func(isValid bool, form string) error {
		if isValid {
			return nil
		}
		return fmt.Errorf("the S3 setting %s must be %s", name, form)
	}
	flag, flagErr := strconv.ParseBool(value)
	switch name {
	case "endpoint":
		s.endpoint = value
		return checkEndpoint(value)
	case "region":
		s.region = value
		return check(regionName.MatchString(value), "a name such as eu-west-1")
	case "profile":
		s.profile = value
		return check(value != "", "a profile's name")
	case "anonymous":
		s.anonymous = flag
		return check(flagErr == nil, "true or false")
	case "path_style":
		s.pathStyle = &flag
		return check(flagErr == nil, "true or false")
	case "timeout":
		s.timeout, _ = time.ParseDuration(value)
		return check(s.timeout > 0, "a time such as 30s")
	}
	return errors.New("an S3 URL takes only the settings endpoint, region, profile, anonymous, path_style and timeout: " + useCredentials)
}

func checkEndpoint(endpoint string) error {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.ContainsAny(endpoint, "@?#") {
		return errors.New("an S3 endpoint must be http://HOST:PORT or https://HOST: " + useCredentials)
	}
	return nil
}
