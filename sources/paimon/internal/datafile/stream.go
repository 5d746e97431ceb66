package datafile

import (
	"slices"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

const (
	// firstRows is a little more than the 20,000 rows at which most writers end a page.
	firstRows = 21_500
	// minWindow spares a column of few bytes many requests.
	minWindow = 16 << 10
	// maxBlocks bounds a stream's requests where its pages are scattered.
	maxBlocks = 8
)

// A stream reads a column chunk from front to back, and may skip parts. Of a remote
// file it asks for windows that start at about a page and double, and that it
// requests ahead once it seems that they will be needed.
type stream struct {
	input *input
	chunk span
	// firstPage is the first wanted data page. It is empty if only its start is known.
	firstPage span
	// wanted is what has not yet been requested of the parts that will be read.
	wanted []span

	blocks            []*block
	window, maxWindow int64
	// patience is how many more misses it takes to start reading ahead.
	patience int
}

// startStreams requests the first page of each column of a row group, all at once.
// Each column's window is its share of the same rows, so that they run out together.
func (in *input) startStreams(streams []*stream, groupRows, rowsRead int64, req Request) {
	if !in.isRemote {
		return
	}
	var total float64
	for _, s := range streams {
		total += float64(s.chunk.size())
	}
	firsts := make([][]span, len(streams))
	for i, s := range streams {
		size := float64(s.chunk.size())
		s.maxWindow = max(int64(float64(req.AheadBytes)/2*size/(total+1)), minWindow)
		s.window = min(max(int64(size*float64(max(firstRows, rowsRead))/float64(groupRows)), minWindow), s.maxWindow)
		if !req.IsEager && rowsRead == 0 {
			s.patience = 1
		}
		// A dictionary comes before the page, and perhaps far before.
		for len(s.wanted) > 0 && s.wanted[0].start <= s.firstPage.start {
			firsts[i] = append(firsts[i], s.take(max(s.firstPage.start+s.window, s.firstPage.end)))
		}
	}
	blocks := in.fetchAll(slices.Concat(firsts...))
	for i, s := range streams {
		for _, first := range firsts[i] {
			s.blocks = append(s.blocks, blocks[first])
		}
	}
}

// take removes the first wanted bytes, up to an end or a gap.
func (s *stream) take(end int64) span {
	taken := s.wanted[0]
	// A sliver is not worth a request of its own.
	if taken.end-end > minWindow {
		taken.end = end
	}
	s.pass(taken.end)
	return taken
}

// pass removes the wanted bytes before an offset.
func (s *stream) pass(offset int64) {
	for len(s.wanted) > 0 && s.wanted[0].end <= offset {
		s.wanted = s.wanted[1:]
	}
	if len(s.wanted) > 0 {
		s.wanted[0].start = max(s.wanted[0].start, offset)
	}
}

// read returns bytes of the chunk, which start no earlier than those of the last read.
func (s *stream) read(part span, arena *column.Arena) ([]byte, error) {
	if !s.input.isRemote {
		data := column.Make[byte](arena, int(part.size()))
		return data, s.input.readAt(data, part.start)
	}
	s.blocks = slices.DeleteFunc(s.blocks, func(b *block) bool { return b.end <= part.start })
	var data []byte
	for rest := part; rest.size() > 0; {
		b := s.blockAt(rest)
		s.readAhead()
		piece, err := b.slice(span{rest.start, min(rest.end, b.end)})
		if err != nil || b.contains(part) {
			return piece, err
		}
		if data == nil {
			data = column.Make[byte](arena, int(part.size()))[:0]
		}
		data, rest.start = append(data, piece...), rest.start+int64(len(piece))
	}
	return data, nil
}

// blockAt returns a block that holds at least the first byte of part.
func (s *stream) blockAt(part span) *block {
	for _, b := range s.blocks {
		if b.start <= part.start && part.start < b.end {
			return b
		}
	}
	s.patience--
	if s.pass(part.start); len(s.wanted) > 0 && s.wanted[0].start == part.start {
		part.end = max(part.end, s.nextWindow().end)
	}
	s.pass(part.end)
	return s.request(part)
}

func (s *stream) readAhead() {
	for s.patience <= 0 && len(s.wanted) > 0 && len(s.blocks) < maxBlocks {
		var ahead int64
		for _, b := range s.blocks[1:] {
			ahead += b.size()
		}
		if ahead >= s.window {
			return
		}
		s.request(s.nextWindow())
	}
}

func (s *stream) nextWindow() span {
	s.window = min(2*s.window, s.maxWindow)
	return s.take(s.wanted[0].start + s.window)
}

func (s *stream) request(part span) *block {
	b := s.input.fetch(part)
	s.blocks = append(s.blocks, b)
	return b
}
