package s3test

import (
	"net/http"
	"sync"
	"time"
)

// RoundTrips runs work, and counts the requests that had to wait for one another. The proxy
// answers none until no other has come for the quiet time, and then all at once. So the
// count is never too low, and is too high only if the client was slower than that.
func (p *Proxy) RoundTrips(quiet time.Duration, work func()) int {
	var mu sync.Mutex
	var trips, requests int
	answer := make(chan struct{})
	p.Inject(func(w http.ResponseWriter, r *http.Request, forward func() Answer) {
		mu.Lock()
		requests++
		number, answered := requests, answer
		mu.Unlock()
		select {
		case <-answered:
		case <-time.After(quiet):
			mu.Lock()
			if number == requests {
				close(answer)
				trips, answer = trips+1, make(chan struct{})
			}
			mu.Unlock()
			<-answered
		}
		Healthy(w, r, forward)
	})
	work()
	mu.Lock()
	defer mu.Unlock()
	return trips
}
