// Package job is the format in which a planned query travels to other processes, and the
// reading of a task that needs no DuckDB.
package job

import (
	"encoding/json"
	"fmt"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/catalog"
)

// Version changes with the meaning of anything here, or of any source's parts or pins.
const Version = 1

// A Pin is what must be the same for a query to give the same rows again.
type Pin struct {
	catalog.Pin
	TimeZone string
}

// A Spec is what all of a job's tasks share.
type Spec struct {
	Pin Pin
	// Scan is nil if the job's one task runs SQL as the user wrote it.
	Scan *Scan
	// SQL otherwise computes the result from a part of Scan. It is empty if there is nothing to compute.
	SQL string
	// IsSerial is set if DuckDB draws at random, which its seed decides only for rows in order on one thread.
	IsSerial bool
}

// Scan is a source's scan that has been split.
type Scan struct {
	Source string
	Shared []byte
	// Sample is drawn from each part as it is read.
	Sample *connector.TableSample
	// Columns are the positions of the result's columns, where the Spec has no SQL.
	Columns []int
}

// A Task is one part of a Spec's scan, and is empty where there is none.
type Task struct {
	Part []byte
	// FirstPartition counts the partitions of the tasks before it.
	FirstPartition int
}

type envelope[T any] struct {
	Version int
	Value   T
}

// Encode writes a value with the format's version.
func Encode[T Pin | Spec | Task](value T) []byte {
	data, _ := json.Marshal(envelope[T]{Version, value}) // A sample's bounds are finite.
	return data
}

// Decode is the reverse of Encode.
func Decode[T Pin | Spec | Task](data []byte) (T, error) {
	var sealed envelope[T]
	err := json.Unmarshal(data, &sealed)
	switch {
	case sealed.Version != 0 && sealed.Version != Version:
		err = fmt.Errorf("the job was planned in format %d, and this Scant reads format %d: install one release on every machine", sealed.Version, Version)
	case err != nil || sealed.Version == 0:
		err = fmt.Errorf("this is not a part of a job that Scant planned (%d bytes): plan it again", len(data))
	}
	return sealed.Value, err
}
