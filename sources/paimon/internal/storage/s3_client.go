package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

const (
	maxConnections = 64
	defaultTimeout = 10 * time.Second
	// defaultRegion answers for any bucket, if only to name its region.
	defaultRegion = "us-east-1"
)

// s3Store holds the objects of one endpoint, as /BUCKET/KEY.
type s3Store struct {
	settings s3Settings
	// slots queues requests here, where waiting cannot pass for a stall.
	slots chan struct{}
	// regions maps a bucket to the region that the server named for it.
	regions sync.Map
	kept    kept

	mu        sync.Mutex
	client    *s3.Client
	transport *http.Transport
}

func newS3Store(settings s3Settings) *s3Store {
	settings.timeout = cmp.Or(settings.timeout, defaultTimeout)
	return &s3Store{settings: settings, slots: make(chan struct{}, maxConnections)}
}

func (s *s3Store) s3() *s3Store { return s }

func (s *s3Store) describe(name string) string { return "s3:/" + name }

// connect reads the environment and the profiles, until that succeeds once.
func (s *s3Store) connect(ctx context.Context) (*s3.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	options := []func(*config.LoadOptions) error{
		config.WithHTTPClient(awshttp.NewBuildableClient()), config.WithLogger(logging.Nop{}),
		config.WithSharedConfigProfile(s.settings.profile),
		config.WithRegion(s.settings.region), config.WithDefaultRegion(defaultRegion),
	}
	if s.settings.anonymous {
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("the AWS settings cannot be read: %v", err)
	}
	transport := newTransport(cfg)
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		// A redirect is reported, so that a session token goes to no other host.
		o.HTTPClient = &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
		// The SDK's retries end when a body begins, so request makes them all.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if s.settings.endpoint != "" {
			o.BaseEndpoint = &s.settings.endpoint
		}
		o.UsePathStyle = *cmp.Or(s.settings.pathStyle, new(o.BaseEndpoint != nil))
		if o.Credentials != nil && !s.settings.anonymous {
			o.Credentials = explainedCredentials{o.Credentials}
		}
	})
	if endpoint := client.Options().BaseEndpoint; endpoint != nil {
		if err := checkEndpoint(*endpoint); err != nil {
			return nil, err
		}
	}
	s.client, s.transport = client, transport
	return client, nil
}

// newTransport starts from the SDK's, which knows of proxies and AWS_CA_BUNDLE.
func newTransport(cfg aws.Config) *http.Transport {
	transport := cfg.HTTPClient.(*awshttp.BuildableClient).GetTransport()
	transport.MaxIdleConnsPerHost = maxConnections
	transport.DisableCompression = true
	// HTTP/2 would put all reads, and the retry of a stalled one, on one connection.
	transport.ForceAttemptHTTP2 = false
	transport.TLSNextProto, transport.TLSClientConfig.NextProtos = nil, nil
	return transport
}

func (s *s3Store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.transport != nil {
		s.transport.CloseIdleConnections()
	}
}

// explainedCredentials words the failure to get credentials.
type explainedCredentials struct{ aws.CredentialsProvider }

func (c explainedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := c.CredentialsProvider.Retrieve(ctx)
	if _, isProcess := errors.AsType[*processcreds.ProviderError](err); isProcess {
		// The SDK's message may quote the program's output.
		return credentials, refusal{errors.New("the profile's credential_process gave no valid credentials: run it to see why")}
	} else if err != nil {
		return credentials, refusal{fmt.Errorf("there are no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY "+
			"or AWS_PROFILE, or add ?anonymous=true for a public bucket (%v)", err)}
	}
	return credentials, nil
}
