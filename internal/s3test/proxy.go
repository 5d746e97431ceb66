package s3test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// A Proxy stands in front of the test server, to record requests and spoil answers.
type Proxy struct {
	URL string

	target    string
	transport *http.Transport

	mu       sync.Mutex
	fault    Fault
	requests []*Request
}

// A Request is one that a Proxy received.
type Request struct {
	Path, Range string
	// Connection is the client's address.
	Connection string
	// Bytes is the length of the server's answer, or zero if the server was not asked.
	Bytes int64
}

// A Fault answers a request in the server's place. Forward gets the server's own
// answer, with all of its body.
type Fault func(w http.ResponseWriter, r *http.Request, forward func() Answer)

// An Answer is what the server sent.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Send writes an answer as it stands. If Body was shortened, the connection then drops.
func (a Answer) Send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.Header)
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body)
	_ = http.NewResponseController(w).Flush()
}

// Healthy is the Fault that spoils nothing.
func Healthy(w http.ResponseWriter, _ *http.Request, forward func() Answer) { forward().Send(w) }

// Error returns the Fault that answers as S3 does. Like S3's, its message may quote the request.
func Error(status int, code string) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ func() Answer) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.Header.Get("X-Amz-Security-Token"))
	}
}

// Reset is the Fault that drops the connection without an answer.
func Reset(http.ResponseWriter, *http.Request, func() Answer) { panic(http.ErrAbortHandler) }

// Stall is the Fault that never answers.
func Stall(_ http.ResponseWriter, r *http.Request, _ func() Answer) { <-r.Context().Done() }

// CutShort is the Fault that sends half of the body.
func CutShort(w http.ResponseWriter, _ *http.Request, forward func() Answer) {
	answer := forward()
	answer.Body = answer.Body[:len(answer.Body)/2]
	answer.Send(w)
	panic(http.ErrAbortHandler)
}

// Only limits a fault to the requests whose URL holds a text.
func Only(text string, fault Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, forward func() Answer) {
		if strings.Contains(r.URL.Path+"/"+r.URL.Query().Get("prefix"), text) {
			fault(w, r, forward)
		} else {
			Healthy(w, r, forward)
		}
	}
}

// Proxy starts a healthy proxy, and makes it the endpoint in the test's environment.
func (b *Bucket) Proxy() *Proxy {
	p := &Proxy{target: strings.TrimPrefix(b.Endpoint, "http://"), transport: &http.Transport{DisableCompression: true}, fault: Healthy}
	server := httptest.NewServer(p)
	b.t.Cleanup(func() {
		server.Close()
		p.transport.CloseIdleConnections()
	})
	p.URL = server.URL
	b.t.Setenv("AWS_ENDPOINT_URL", p.URL)
	return p
}

// Inject gives each of the next requests one fault, and all later ones the last.
// It forgets the requests so far.
func (p *Proxy) Inject(faults ...Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = nil
	p.fault = func(w http.ResponseWriter, r *http.Request, forward func() Answer) {
		p.mu.Lock()
		fault := faults[0]
		faults = faults[min(1, len(faults)-1):]
		p.mu.Unlock()
		fault(w, r, forward)
	}
}

// Requests returns those received, in order.
func (p *Proxy) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := make([]Request, len(p.requests))
	for i, request := range p.requests {
		requests[i] = *request
	}
	return requests
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := &Request{Path: r.URL.Path, Range: r.Header.Get("Range"), Connection: r.RemoteAddr}
	p.mu.Lock()
	p.requests = append(p.requests, request)
	fault := p.fault
	p.mu.Unlock()
	fault(w, r, func() Answer {
		answer := p.forward(r)
		p.mu.Lock()
		defer p.mu.Unlock()
		request.Bytes = int64(len(answer.Body))
		return answer
	})
}

// forward keeps the Host header, which the signature covers.
func (p *Proxy) forward(r *http.Request) Answer {
	out := r.Clone(r.Context())
	out.RequestURI, out.URL.Scheme, out.URL.Host = "", "http", p.target
	response, err := p.transport.RoundTrip(out)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return Answer{response.StatusCode, response.Header, body}
}

// withoutKeepAlives leaves no goroutine behind for a test's leak check to find.
func withoutKeepAlives(transport *http.Transport) { transport.DisableKeepAlives = true }
