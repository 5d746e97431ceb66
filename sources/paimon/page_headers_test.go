package paimon_test

import (
	"bytes"
	"encoding/binary"
	"testing"
)

// The first fields of a Parquet page's header, each of which is thriftInt32 and a varint.
const (
	pagePlainSize, pageChecksum = 1, 3
	thriftInt32, thriftInt64    = 0x15, 0x16
)

// pageFields finds page headers by their look, and returns where each one's first five fields start.
func pageFields(data []byte) (pages [][]int) {
	for start := range data {
		fields := []int{start}
		for at := start; len(fields) < 5 && at < len(data) && data[at] == thriftInt32; fields = append(fields, at) {
			_, size := binary.Uvarint(data[at+1:])
			at += 1 + max(size, 0)
		}
		// The fifth is the struct of a data page, a dictionary page or a version 2 data page.
		if len(fields) == 5 && fields[4] < len(data) && bytes.IndexByte([]byte{0x1c, 0x3c, 0x4c}, data[fields[4]]) >= 0 {
			pages = append(pages, fields)
		}
	}
	return pages
}

// withoutChecksums makes a Parquet file like those of writers that add none, by
// giving each a type that readers skip. Paimon always adds them.
func withoutChecksums(t testing.TB, data []byte) []byte {
	pages := pageFields(data)
	if len(pages) == 0 {
		t.Fatal("found no page")
	}
	for _, fields := range pages {
		data[fields[pageChecksum]] = thriftInt64
	}
	return data
}
