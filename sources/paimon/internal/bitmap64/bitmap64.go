// Package bitmap64 reads and writes Java's Roaring64Bitmap, whose layout is not
// the portable one.
//
// That layout is a radix tree over the upper six bytes of the values, written
// depth first, and then a table of the containers of the lower two bytes, to which
// the leaves point. All numbers are little-endian.
package bitmap64

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// A Bitmap maps the upper 48 bits of its values to their lower 16 bits.
type Bitmap map[uint64]*roaring.Bitmap

const keyBytes = 6

// The kinds of node, and the bytes that follow the header of an inner one.
const (
	node4, node16, node256, leaf = 0, 1, 3, 4
)

var bodyBytes = [leaf]int{4, 16, 256, 32}

const (
	runContainer, bitsContainer, arrayContainer = 0, 1, 2

	containerWords = 1024
	longestArray   = 4096
)

var errMalformed = errors.New("it is cut off or malformed")

// input returns zeros once it has failed.
type input struct {
	rest   []byte
	failed bool
}

func (in *input) take(n int) []byte {
	if in.failed = in.failed || n > len(in.rest); in.failed {
		return nil
	}
	taken := in.rest[:n]
	in.rest = in.rest[n:]
	return taken
}

func (in *input) number(width int) uint64 {
	var padded [8]byte
	copy(padded[:], in.take(width))
	return binary.LittleEndian.Uint64(padded[:])
}

// Add adds the values of a serialised bitmap.
func (b Bitmap) Add(data []byte) error {
	in := &input{rest: data}
	keys := map[uint64]uint64{} // by the place of the container
	if in.number(1) != 0 {
		in.take(8)
		in.readNode(keys, 0)
		for i, tables := uint64(0), in.number(4); i < tables && !in.failed; i++ {
			in.take(1)
			for j, slots := uint64(0), in.number(4); j < slots && !in.failed; j++ {
				if in.number(1) == 0 {
					continue
				}
				container := in.readContainer()
				if key, isUsed := keys[i<<32|j]; isUsed && !container.IsEmpty() {
					if old := b[key]; old != nil {
						container.Or(old)
					}
					b[key] = container
				}
				delete(keys, i<<32|j)
			}
		}
		in.take(16)
	}
	if in.failed || len(keys) > 0 {
		return errMalformed
	}
	return nil
}

func (in *input) readNode(keys map[uint64]uint64, depth int) {
	kind, children := in.number(1), in.number(2)
	in.take(int(in.number(1)))
	switch {
	case kind > leaf || depth > keyBytes:
		in.failed = true
	case kind == leaf:
		var key [8]byte
		copy(key[8-keyBytes:], in.take(keyBytes))
		keys[in.number(8)] = binary.BigEndian.Uint64(key[:])
	default:
		in.take(bodyBytes[kind])
		for ; children > 0 && !in.failed; children-- {
			in.readNode(keys, depth+1)
		}
	}
}

func (in *input) readContainer() *roaring.Bitmap {
	container := roaring.New()
	switch kind, count := in.number(1), in.number(4); kind {
	case runContainer:
		for runs := in.number(2); runs > 0 && !in.failed; runs-- {
			start := in.number(2)
			end := start + in.number(2) + 1
			in.failed = in.failed || end > 1<<16
			container.AddRange(start, end)
		}
	case bitsContainer:
		words := make([]uint64, containerWords)
		for i := range words {
			words[i] = in.number(8)
		}
		container.FromDense(words, false)
	case arrayContainer:
		for ; count > 0 && !in.failed; count-- {
			container.Add(uint32(in.number(2)))
		}
	default:
		in.failed = true
	}
	return container
}

// Bytes serialises the bitmap.
func (b Bitmap) Bytes() []byte {
	if len(b) == 0 {
		return []byte{0}
	}
	keys, le := slices.Sorted(maps.Keys(b)), binary.LittleEndian
	out := appendNode(le.AppendUint64([]byte{1}, uint64(len(keys))), keys, 0, 0)
	const trimmed = 0xFE
	out = le.AppendUint32(append(le.AppendUint32(out, 1), trimmed), uint32(len(keys)))
	for _, key := range keys {
		count := b[key].GetCardinality()
		if count <= longestArray {
			out = le.AppendUint32(append(out, 1, arrayContainer), uint32(count))
			for _, low := range b[key].ToArray() {
				out = le.AppendUint16(out, uint16(low))
			}
			continue
		}
		out = le.AppendUint32(append(out, 1, bitsContainer), uint32(count))
		words := make([]uint64, containerWords)
		b[key].WriteDenseTo(words)
		for _, word := range words {
			out = le.AppendUint64(out, word)
		}
	}
	// The number of containers, and the place of the last.
	return le.AppendUint32(le.AppendUint32(le.AppendUint64(out, uint64(len(keys))), 0), uint32(len(keys)-1))
}

func spell(key uint64) []byte { return binary.BigEndian.AppendUint64(nil, key)[8-keyBytes:] }

// appendNode writes the tree of sorted keys that share depth bytes. The first has the container at place.
func appendNode(out []byte, keys []uint64, depth, place int) []byte {
	first, last := spell(keys[0]), spell(keys[len(keys)-1])
	if len(keys) == 1 {
		return binary.LittleEndian.AppendUint64(append(append(out, leaf, 0, 0, 0), first...), uint64(place))
	}
	fork := depth
	for first[fork] == last[fork] {
		fork++
	}
	branches := make([]byte, len(keys))
	for i, key := range keys {
		branches[i] = spell(key)[fork]
	}
	labels := slices.Compact(slices.Clone(branches))
	kind, body := innerNode(labels)
	out = binary.LittleEndian.AppendUint16(append(out, kind), uint16(len(labels)))
	out = append(append(append(out, byte(fork-depth)), first[depth:fork]...), body...)
	for _, label := range labels {
		start, end := bytes.IndexByte(branches, label), bytes.LastIndexByte(branches, label)+1
		out = appendNode(out, keys[start:end], fork+1, place+start)
	}
	return out
}

// innerNode lists a few labels in words whose highest byte is the first, and many as a set of bits.
func innerNode(labels []byte) (kind byte, body []byte) {
	if len(labels) > bodyBytes[node16] {
		body = make([]byte, bodyBytes[node256])
		for _, label := range labels {
			body[label/8] |= 1 << (label % 8)
		}
		return node256, body
	}
	if kind = node4; len(labels) > bodyBytes[node4] {
		kind = node16
	}
	body = make([]byte, bodyBytes[kind])
	copy(body, labels)
	for word := range slices.Chunk(body, 8) {
		slices.Reverse(word)
	}
	return kind, body
}
