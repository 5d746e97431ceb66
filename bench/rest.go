package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/scant-sql/scant/bench/race"
	"github.com/scant-sql/scant/bench/rig"
	"github.com/scant-sql/scant/bench/score"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/sources/python"
)

const restScript = "examples/rest/rest.py"

// A restAPI is that of examples/rest, on loopback.
type restAPI struct {
	rest.API
	url string
}

func startREST(b *rig.Bench) *restAPI {
	api := new(restAPI)
	server := httptest.NewServer(api)
	b.Cleanup(server.Close)
	api.url = server.URL
	return api
}

func (api *restAPI) traffic(entry *score.Entry, run func() error) error {
	api.TakeServed()
	err := run()
	served := api.TakeServed()
	entry.Source = score.Traffic{Rows: served.Rows, Bytes: served.Bytes, Requests: served.Requests}
	return err
}

func restTable(url string, pages int) string {
	return fmt.Sprintf("src.rest(url := '%s', pages := '%d')", url, pages)
}

// getFive is a [race.Asker] that takes the API's URL, and makes the one request for its first five rows.
func getFive(url string) ([]string, error) {
	response, err := http.Get(url + "?limit=5")
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	var items []struct {
		ID             int
		Name, Category string
		Price          float64
	}
	err = json.NewDecoder(response.Body).Decode(&items)
	var rows []string
	for _, item := range items {
		rows = append(rows, fmt.Sprintf("%d|%s|%s|%g", item.ID, item.Name, item.Category, item.Price))
	}
	return rows, err
}

func restLimit(b *rig.Bench) error {
	api := startREST(b)
	want, err := getFive(api.url)
	if err != nil {
		return err
	}
	s, err := b.Session(python.New(restScript))
	if err != nil {
		return err
	}
	all := "FROM " + restTable(api.url, rest.Pages)
	oneRequest := func(m *score.Measure) score.Target {
		return score.AtMost("1 request", float64(m.Ours().Source.Requests), 1, "")
	}
	return b.Race(
		race.Race{ID: "limit", Title: fmt.Sprintf("`LIMIT 5` on a REST source of %d partitions", rest.Pages), Rounds: 21, Goals: []score.Goal{oneRequest}},
		s.Contender(race.Answering(want, s.Rows, all+" LIMIT 5")).With(api.traffic),
		s.Contender(race.Answering(count(rest.Pages*rest.PageSize), s.CountReceived, all)).As("Scant on the whole table", score.Baseline).With(api.traffic),
		race.Contender{Name: "one request by hand", Role: score.Limit, Run: race.Answering(want, getFive, api.url)}.With(api.traffic))
}

// count is the answer of a query that counts so many rows.
func count(rows int) []string { return []string{fmt.Sprint(rows)} }
