package storage

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

var errStalled = errors.New("stalled")

// A refusal is already worded for users, and another try would not help.
type refusal struct{ error }

// A brokenAnswer began well, but was cut off or made no sense.
type brokenAnswer struct{ error }

// response returns the status, headers and error code that came with an error, if any did.
func response(err error) (status int, header http.Header, code string) {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		status, header = answer.Response.StatusCode, answer.Response.Header
	}
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		code = apiErr.ErrorCode()
	}
	return status, header, code
}

// regionNamedBy returns the region to which an error sends the request.
func regionNamedBy(err error) string {
	status, header, _ := response(err)
	region := header.Get("X-Amz-Bucket-Region")
	if (status/100 == 3 || status == http.StatusBadRequest) && regionName.MatchString(region) {
		return region
	}
	return ""
}

// mayPass reports whether another try could succeed.
func mayPass(err error) bool {
	if _, isBroken := errors.AsType[brokenAnswer](err); isBroken || errors.Is(err, errStalled) {
		return true
	}
	if _, isUnsent := errors.AsType[*smithyhttp.RequestSendError](err); isUnsent {
		_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
		lookup, isLookup := errors.AsType[*net.DNSError](err)
		return !isUntrusted && !errors.Is(err, http.ErrSchemeMismatch) && (!isLookup || !lookup.IsNotFound)
	}
	status, _, code := response(err)
	// An error with a status of success is a body that the SDK could not read.
	return status/100 == 2 || status/100 == 5 && status != http.StatusNotImplemented ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || code == "RequestTimeout"
}

// explain words a failure. It gives a server's error code but never its message,
// which may quote the request's credentials. It wraps no cause, so that a
// connection's io.EOF cannot pass for the end of a file.
func (s *s3Store) explain(t *try, err error) error {
	server := "S3 in " + t.region
	if endpoint := aws.ToString(t.client.Options().BaseEndpoint); endpoint != "" {
		server = endpoint
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.error
	}
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s (%v): check the endpoint and the network", server, unsent.Err)
	}
	status, _, code := response(err)
	_, isBroken := errors.AsType[brokenAnswer](err)
	switch {
	case errors.Is(err, errStalled):
		return fmt.Errorf("%s sent nothing for %v: check the endpoint and the network, or raise ?timeout=", server, s.settings.timeout)
	case isBroken || status/100 == 2:
		return fmt.Errorf("the answer of %s was cut off or is not S3's: check the endpoint and the network", server)
	case status == 0:
		return fmt.Errorf("cannot ask %s: %v", server, err)
	case code == "NoSuchKey":
		return fs.ErrNotExist
	case code == "NoSuchBucket":
		return fmt.Errorf("%s has no bucket %q: check the name and the endpoint", server, t.bucket)
	case code == "PermanentRedirect" || code == "AuthorizationHeaderMalformed" || code == "IllegalLocationConstraintException":
		return fmt.Errorf("the bucket is not in the region %s (%s): set ?region= to its own", t.region, code)
	case code == "RequestTimeTooSkewed":
		return fmt.Errorf("%s refuses this machine's time (%s): set the clock", server, code)
	case code == "InvalidObjectState":
		return fmt.Errorf("it is archived (%s): restore it in S3", code)
	case code == "InvalidAccessKeyId" || code == "SignatureDoesNotMatch" || code == "ExpiredToken" || code == "InvalidToken":
		return fmt.Errorf("%s rejects the credentials (%s): correct or renew them", server, code)
	case status == http.StatusForbidden && s.settings.anonymous:
		return fmt.Errorf("%s denies anonymous access (%s): drop ?anonymous=true and give credentials", server, code)
	case status == http.StatusForbidden:
		return fmt.Errorf("%s denies access (%s): the credentials need s3:ListBucket and s3:GetObject", server, code)
	case mayPass(err):
		return fmt.Errorf("%s answered %d (%s): run the query again later", server, status, code)
	}
	return fmt.Errorf("%s answered %d (%s): check the URL and the endpoint", server, status, code)
}
