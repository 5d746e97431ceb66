package datafile

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

// What a remote file's requests hold beyond the bytes that are needed, to save round trips.
const (
	// maxGap is the most that is read between two ranges to make them one request.
	maxGap = 64 << 10
	// maxJoined stops ranges from being joined into what would arrive sooner in parts.
	maxJoined = 1 << 20
	// tailBytes holds most footers, and indexedTailBytes the page indexes before them too.
	tailBytes, indexedTailBytes = 32 << 10, 128 << 10
	// Files up to these sizes are read whole, with and without a limit.
	smallFile, smallEagerFile = 128 << 10, 1 << 20
)

// A span is the bytes or the rows [start, end).
type span struct{ start, end int64 }

func (s span) size() int64              { return s.end - s.start }
func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

// extend adds a span to a rising list, as a part of the last one if the gap is small enough.
func extend(spans []span, next span, gap int64) []span {
	if last := len(spans) - 1; last >= 0 && next.start-spans[last].end <= gap {
		spans[last].end = max(spans[last].end, next.end)
		return spans
	}
	return append(spans, next)
}

// A block is bytes of a file that may still be on their way.
type block struct {
	span
	arrived chan struct{}
	data    []byte
	err     error
}

// slice waits for the block, and returns a part of it.
func (b *block) slice(part span) ([]byte, error) {
	if <-b.arrived; b.err != nil {
		return nil, b.err
	}
	return b.data[part.start-b.start : part.end-b.start : part.end-b.start], nil
}

// input is a file's bytes. On a disk it reads just what is asked for.
type input struct {
	file     storage.File
	size     int64
	isRemote bool
	meter    *connector.Meter
	// tail is the file's first read, which ends with the footer.
	tail *block

	cancel   context.CancelFunc
	requests sync.WaitGroup
}

func openInput(ctx context.Context, req Request) (*input, error) {
	ctx, cancel := context.WithCancel(ctx)
	file, err := req.Path.Open(ctx, req.Size)
	if err != nil {
		cancel()
		return nil, err
	}
	in := &input{file: file, size: req.Size, isRemote: req.Path.IsRemote(), meter: req.Meter, cancel: cancel}
	if !in.isRemote {
		in.meter.Requests.Add(1)
	}
	return in, nil
}

func (in *input) close() error {
	in.cancel()
	in.requests.Wait()
	return in.file.Close()
}

func (in *input) holds(s span) bool { return s.start <= s.end && span{0, in.size}.contains(s) }

func (in *input) readAt(buffer []byte, offset int64) error {
	if in.isRemote {
		in.meter.Requests.Add(1)
	}
	n, err := in.file.ReadAt(buffer, offset)
	if in.meter.Bytes.Add(int64(n)); n == len(buffer) {
		return nil
	}
	return err
}

// fetch starts to read a span of the file.
func (in *input) fetch(s span) *block {
	if in.tail != nil && in.tail.contains(s) {
		return in.tail
	}
	b := &block{span: s, arrived: make(chan struct{})}
	read := func() {
		defer close(b.arrived)
		b.data = make([]byte, s.size())
		b.err = in.readAt(b.data, s.start)
	}
	if in.isRemote {
		in.requests.Go(read)
	} else {
		read()
	}
	return b
}

// fetchAll starts to read spans, those that lie close together as one, and returns the block of each.
func (in *input) fetchAll(spans []span) map[span]*block {
	var gap int64
	if in.isRemote {
		gap = maxGap
	}
	spans = slices.SortedFunc(slices.Values(spans), func(a, b span) int { return cmp.Compare(a.start, b.start) })
	blocks := make(map[span]*block, len(spans))
	for len(spans) > 0 {
		joined, count := spans[0], 1
		for ; count < len(spans) && spans[count].start-joined.end <= gap && spans[count].end-joined.start <= maxJoined; count++ {
			joined.end = max(joined.end, spans[count].end)
		}
		b := in.fetch(joined)
		for _, s := range spans[:count] {
			blocks[s] = b
		}
		spans = spans[count:]
	}
	return blocks
}

// readKept reads a part of the file's end, which later queries may get without a request.
func (in *input) readKept(req Request, s span) ([]byte, error) {
	read := func() ([]byte, error) { return in.fetch(s).slice(s) }
	isLargeFile := s.start == 0 && s.size() > smallFile
	if req.Commit == "" || isLargeFile || in.tail != nil && in.tail.contains(s) {
		return read()
	}
	return req.Path.Keep(fmt.Sprint(req.Commit, s), read)
}

// readFooter reads the metadata, which is followed by its length and a mark.
func (in *input) readFooter(req Request) (*metadata.FileMetaData, error) {
	const mark, trailerBytes = "PAR1", 8
	if in.size < int64(len(mark))+trailerBytes {
		return nil, errors.New("it is too short for a Parquet file")
	}
	var guess int64
	switch {
	case !in.isRemote:
		guess = trailerBytes
	case in.size <= smallFile || req.IsEager && in.size <= smallEagerFile:
		guess = in.size
	case len(req.Filters) > 0:
		guess = indexedTailBytes
	default:
		guess = tailBytes
	}
	tail, err := in.readKept(req, span{in.size - guess, in.size})
	if err != nil {
		return nil, err
	}
	in.tail = &block{span: span{in.size - guess, in.size}, arrived: make(chan struct{}), data: tail}
	close(in.tail.arrived)
	trailer := tail[guess-trailerBytes:]
	if string(trailer[4:]) == "PARE" {
		return nil, refusal("encryption")
	}
	footer := span{end: in.size - trailerBytes}
	if footer.start = footer.end - int64(binary.LittleEndian.Uint32(trailer)); string(trailer[4:]) != mark || !in.holds(footer) {
		return nil, errors.New("it does not end with a Parquet footer")
	}
	data, err := in.readKept(req, footer)
	if err != nil {
		return nil, err
	}
	return metadata.NewFileMetaData(data, nil)
}
