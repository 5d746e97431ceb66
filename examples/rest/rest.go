// Package rest is an example of a Python data source, rest.py, together with
// the paged API that it reads.
package rest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
)

// Script is the text of rest.py. It defines the table rest, with the columns id,
// name, category and price, and takes the API's address as the option url.
//
//go:embed rest.py
var Script string

// The API holds Pages pages of PageSize rows, with ids from 1.
const (
	Pages    = 16
	PageSize = 100
)

var categories = []string{"books", "games", "garden", "music"}

// API answers GET ?offset=0&limit=100&category=books, at any path, with a JSON
// array of items. Each parameter is optional. The zero value is ready to serve.
type API struct {
	mu     sync.Mutex
	served Served
}

// Served is the work that an API has done.
type Served struct {
	Requests, Rows, Bytes int64
}

// TakeServed returns the work done since the last call.
func (a *API) TakeServed() Served {
	a.mu.Lock()
	defer a.mu.Unlock()
	served := a.served
	a.served = Served{}
	return served
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	offset, offsetOK := number(r, "offset", 0)
	limit, limitOK := number(r, "limit", PageSize)
	if !offsetOK || !limitOK || limit > PageSize {
		a.count(0, 0)
		http.Error(w, fmt.Sprintf("offset must be 0 or more, and limit from 0 to %d", PageSize), http.StatusBadRequest)
		return
	}
	items := page(r, offset, limit)
	body, err := json.Marshal(items)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// Counting first means that a client which has its answer sees it counted.
	a.count(len(items), len(body))
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // A client may hang up when it has enough.
}

func (a *API) count(rows, bytes int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.served.Requests++
	a.served.Rows += int64(rows)
	a.served.Bytes += int64(bytes)
}

type item struct {
	ID       int     `json:"id"`
	Name     string  `json:"name"`
	Category string  `json:"category"`
	Price    float64 `json:"price"`
}

// page returns the items that the request selects, from the offset-th.
func page(r *http.Request, offset, limit int) []item {
	query := r.URL.Query()
	items := []item{}
	for id := 1; id <= Pages*PageSize && len(items) < limit; id++ {
		category := categories[(id-1)%len(categories)]
		switch {
		case query.Has("category") && query.Get("category") != category:
		case offset > 0:
			offset--
		default:
			items = append(items, item{id, "item " + strconv.Itoa(id), category, float64(id*37%400+4) / 4})
		}
	}
	return items
}

func number(r *http.Request, name string, fallback int) (int, bool) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, true
	}
	n, err := strconv.Atoi(text)
	return n, err == nil && n >= 0
}
