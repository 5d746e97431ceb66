package sqltext

import (
	"strings"
	"testing"
)

// spaced makes a statement of words and signs that have spaces between them.
func spaced(words []string) Statement {
	s := Statement{script: strings.Join(words, " ")}
	start := 0
	for _, word := range words {
		kind := Identifier
		if word == strings.ToUpper(word) {
			kind = Keyword
		}
		s.tokens = append(s.tokens, Token{Kind: kind, Start: start, Text: word})
		start += len(word) + 1
	}
	return s
}

func TestOnlyAStatementWithAQueryIsFramed(t *testing.T) {
	for text, want := range map[string]string{
		"WITH w AS ( FROM t ) INSERT INTO a . t AS u ( c ) BY NAME ( FROM w ) ON CONFLICT DO NOTHING": "WITH w AS ( FROM t ) SELECT * FROM (( FROM w ))",
		"CREATE OR REPLACE TABLE IF NOT EXISTS a . t ( c ) AS FROM u WITH DATA":                       "FROM u",
		"COPY a . t ( c ) TO ( 'f' ) WITH ( o ( c ) , )":                                              "SELECT c FROM a . t",
		"COPY ( FROM t ) TO f . csv":                                                                  "FROM t",
		"INSERT INTO t VALUES ( DEFAULT )":                                                            "",
		"CREATE TABLE t AS FROM u WITH NO DATA":                                                       "",
		"PREPARE p ( INT , ) AS SELECT $ a":                                                           "",
		"EXECUTE p ( a := , b )":                                                                      "",
	} {
		words := strings.Fields(text)
		if frame, ok := spaced(words).Frame(); ok != (want != "") || ok && frame.Query != want {
			t.Errorf("%s: got %q, %t", text, frame.Query, ok)
		}
		// A statement that is cut off must not make any reader panic.
		for end := range words {
			s := spaced(words[:end+1])
			_, _ = s.Frame()
			_, _ = s.Prepared()
			_, _, _ = s.Executed()
			_, _ = s.Deallocated()
			_, _, _ = s.Parameters()
		}
	}
}
