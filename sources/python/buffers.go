package python

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Parts of these sizes are recycled. Smaller ones cost the collector little, and
// larger ones are too rare to be worth rounding up.
const (
	minRecycledBytes = 32 << 10
	maxRecycledBytes = 64 << 20
)

// spareParts holds, at index n, released parts with a capacity of 1<<n. Without
// it, a fast source has Scant clearing and collecting memory as fast as it reads.
var spareParts [bits.UintSize]sync.Pool

// newPart returns room for one part of a message. It is not cleared.
func newPart(length uint32) []byte {
	if length < minRecycledBytes || length > maxRecycledBytes {
		return make([]byte, length)
	}
	class := bits.Len32(length - 1)
	if spare, ok := spareParts[class].Get().(*[]byte); ok {
		return (*spare)[:length]
	}
	return make([]byte, length, 1<<class)
}

// recycledBuffer returns a part as a buffer whose last release recycles it.
func recycledBuffer(part []byte) *memory.Buffer {
	return memory.NewBufferWithAllocator(part, recycler{memory.DefaultAllocator, part})
}

type recycler struct {
	memory.Allocator
	part []byte
}

func (r recycler) Free([]byte) {
	size := uint(cap(r.part))
	if size >= minRecycledBytes && size <= maxRecycledBytes && bits.OnesCount(size) == 1 {
		spareParts[bits.TrailingZeros(size)].Put(&r.part)
	}
}
