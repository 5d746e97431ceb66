package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/scant-sql/scant/bench/data"
	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/internal/faulttest"
	"github.com/scant-sql/scant/sources"
)

const (
	// roundTrip is what the proxy adds to a request and its answer together.
	roundTrip = 20 * time.Millisecond
	// countingTrip is so long that the time which it adds, divided by it, counts the round trips.
	countingTrip = 250 * time.Millisecond
)

// A remote is a query of a source that lies behind a proxy.
type remote struct {
	id, title string
	proxy     *faulttest.Proxy
	// source is the URL to attach.
	source, sql string
	want        []string
	// byHand is the one request that no engine can avoid.
	byHand race.Run
	// traffic is the source's own count, if it has one.
	traffic []race.Probe
}

func latency(b *rig.Bench) error {
	for _, open := range []func(*rig.Bench) ([]remote, error){remotePostgres, remoteS3, remoteREST} {
		remotes, err := open(b)
		if err != nil {
			return err
		}
		for _, r := range remotes {
			if err := r.race(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// behindProxy returns the URL that leads to a server through a new proxy.
func behindProxy(b *rig.Bench, server string) (*faulttest.Proxy, string, error) {
	address, err := url.Parse(server)
	if err != nil {
		return nil, "", errors.New("the server's URL is not valid")
	}
	proxy, err := faulttest.Listen(address.Host)
	if err != nil {
		return nil, "", err
	}
	b.Cleanup(proxy.Close)
	address.Host = proxy.Address
	return proxy, address.String(), nil
}

func remotePostgres(b *rig.Bench) ([]remote, error) {
	d, err := data.Orders(b, data.OrderRows)
	if err != nil {
		return nil, err
	}
	proxy, source, err := behindProxy(b, d.URL)
	if err != nil {
		return nil, err
	}
	far, err := b.Connect(source)
	if err != nil {
		return nil, err
	}
	remotes := []remote{
		{id: "postgres-limit", title: "The top 10 rows by key in PostgreSQL", sql: "SELECT * FROM %[1]sorders ORDER BY id LIMIT 10"},
		{id: "postgres-lookup", title: "One row by its key in PostgreSQL", sql: "SELECT * FROM %[1]sorders WHERE id = 77"},
		{id: "postgres-join", title: "One row of a join of two tables in PostgreSQL", sql: "SELECT o.id, c.name FROM %[1]sorders o JOIN %[1]scustomers c ON o.customer_id = c.id WHERE o.id = 77"},
	}
	for i := range remotes {
		r := &remotes[i]
		byHand := fmt.Sprintf(r.sql, "")
		if r.want, err = d.Rows(byHand); err != nil {
			return nil, err
		}
		r.proxy, r.source, r.sql, r.traffic = proxy, source, fmt.Sprintf(r.sql, "src."), []race.Probe{d.Traffic}
		r.byHand = race.Answering(r.want, far.Rows, byHand)
	}
	return remotes, nil
}

func remoteS3(b *rig.Bench) ([]remote, error) {
	table, err := data.Paimon(b, data.PaimonRows/10)
	if err != nil {
		return nil, err
	}
	server, err := b.Upload(table.Dir)
	if err != nil {
		return nil, err
	}
	proxy, endpoint, err := behindProxy(b, server)
	return []remote{{
		id: "s3-limit", title: fmt.Sprintf("`LIMIT 10` on %s, on S3", table), proxy: proxy,
		source: "paimon:s3://" + rig.Bucket + "/events?endpoint=" + endpoint, sql: data.PaimonTotals(tenEvents), want: table.First,
		byHand: race.Timed(func() error { return get(endpoint + "/" + rig.Bucket + "/events/snapshot/LATEST") }),
	}}, err
}

func get(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

func remoteREST(b *rig.Bench) ([]remote, error) {
	api := startREST(b)
	want, apiErr := getFive(api.url)
	proxy, far, err := behindProxy(b, api.url)
	return []remote{{
		id: "rest-limit", title: "`LIMIT 5` on a REST source", proxy: proxy,
		source: "python:" + restScript, sql: "FROM " + restTable(far, rest.Pages) + " LIMIT 5", want: want,
		byHand: race.Answering(want, getFive, far), traffic: []race.Probe{api.traffic},
	}}, errors.Join(apiErr, err)
}

func (r remote) race(b *rig.Bench) error {
	delayed, delayedErr := r.asking(b, roundTrip)
	near, nearErr := r.asking(b, 0)
	slow, slowErr := r.asking(b, countingTrip)
	if err := errors.Join(delayedErr, nearErr, slowErr); err != nil {
		return err
	}
	probes := slices.Concat(r.traffic, []race.Probe{r.bytes})
	m, err := b.Measure(race.Race{ID: r.id, Title: r.title + ", 20 ms away", Rounds: 11},
		inProcess(delayed, probes...),
		inProcess(near, probes...).As("Scant with no delay", score.Baseline),
		inProcess(r.delaying(roundTrip, r.byHand), probes...).As("one request by hand", score.Limit))
	if err != nil {
		return err
	}
	counted, err := b.Measure(race.Race{ID: r.id, Rounds: 3}, inProcess(slow))
	if err != nil {
		return err
	}
	trips := func(slow, near score.Millis) int64 {
		return int64(math.Round(float64(slow-near) / float64(countingTrip.Milliseconds())))
	}
	m.Ours().ColdSource.RoundTrips = trips(counted.Ours().Cold, m.Entries[1].Cold)
	m.Ours().Source.RoundTrips = trips(counted.Ours().Warm.Median, m.Entries[1].Warm.Median)
	b.Measures = append(b.Measures, m)
	return nil
}

// asking opens a new engine and source, whose first run is so a cold one.
func (r remote) asking(b *rig.Bench, trip time.Duration) (race.Run, error) {
	source, err := sources.Open(r.source)
	if err != nil {
		return nil, err
	}
	s, err := b.Session(source)
	if err != nil {
		return nil, err
	}
	return r.delaying(trip, s.FirstRow(r.want, r.sql)), nil
}

// delaying leaves time after a run for what is still on its way.
func (r remote) delaying(trip time.Duration, run race.Run) race.Run {
	return func() (time.Duration, error) {
		r.proxy.Delay(trip / 2)
		defer time.Sleep(trip)
		return run()
	}
}

// bytes is the probe of what the proxy carried, both ways.
func (r remote) bytes(entry *score.Entry, run func() error) error {
	_, before := r.proxy.Traffic()
	err := run()
	_, after := r.proxy.Traffic()
	entry.Source.Bytes = after - before
	return err
}
