package main

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/sources/python"
)

const restScript = "examples/rest/rest.py"

func restLimit(ctx context.Context, _ config) ([]outcome, error) {
	api := new(rest.API)
	server := httptest.NewServer(api)
	defer server.Close()
	s, err := openSession(ctx, python.New(restScript))
	if err != nil {
		return nil, err
	}
	defer s.close()
	table := fmt.Sprintf("src.rest(url := '%s')", server.URL)
	if err := s.checkLimit(table, 5); err != nil {
		return nil, err
	}

	var served [2]rest.Served
	api.TakeServed()
	for i, sql := range []string{"FROM " + table + " LIMIT 5", "FROM " + table} {
		if _, err := s.rows(sql); err != nil {
			return nil, err
		}
		served[i] = api.TakeServed()
	}
	return []outcome{{
		measure: fmt.Sprintf("`LIMIT 5` on a REST source of %d partitions", rest.Pages),
		scant:   fmt.Sprintf("%d request, %d rows", served[0].Requests, served[0].Rows),
		peer:    fmt.Sprintf("%d requests, %d rows, the whole table", served[1].Requests, served[1].Rows),
		result:  fmt.Sprintf("%d request", served[0].Requests), target: "1 request", met: served[0].Requests == 1,
	}}, nil
}
