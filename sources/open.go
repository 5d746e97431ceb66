// Package sources opens a built-in source by its URL. The packages beneath it make one directly.
package sources

import (
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/sourceurl"
)

// Open returns the source at a URL, as --attach takes it:
//
//	postgres://USER@HOST/DATABASE
//	mysql://USER@HOST/DATABASE
//	sqlite:FILE
//	paimon:DIR
//	python:FILE.py
//
// It does not contact the source. Its errors never repeat the URL, which may hold a password.
func Open(url string) (connector.Source, error) { return sourceurl.Open("", url) }
