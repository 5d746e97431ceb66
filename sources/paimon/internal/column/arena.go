package column

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
)

// An Arena lends recycled memory, which need not be cleared or collected and is
// likely to be in a cache. It is safe for concurrent use, and its zero value is
// ready. A nil Arena allocates from the heap.
type Arena struct {
	mu   sync.Mutex
	lent []*[]byte
}

// spare holds the buffers of each size class.
var spare [4 * 64]sync.Pool

// sizeClass rounds a size up to one of four in each doubling.
func sizeClass(size int) (class, rounded int) {
	shift := bits.Len(uint(max(size, 64)-1)) - 3
	eighths := (max(size, 64)-1)>>shift + 1
	return 4*shift + eighths - 5, eighths << shift
}

// Make returns n values, which hold anything unless the arena is nil.
func Make[T arrow.FixedWidthType](a *Arena, n int) []T {
	if a == nil || n == 0 {
		return make([]T, n)
	}
	size := n * int(unsafe.Sizeof(*new(T)))
	class, rounded := sizeClass(size)
	buffer, isSpare := spare[class].Get().(*[]byte)
	if !isSpare {
		buffer = new(make([]byte, rounded))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lent = append(a.lent, buffer)
	return arrow.GetData[T]((*buffer)[:size:size])
}

// Release takes back all that was lent, which must not be used again.
func (a *Arena) Release() {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, buffer := range a.lent {
		class, _ := sizeClass(len(*buffer))
		spare[class].Put(buffer)
	}
	clear(a.lent)
	a.lent = a.lent[:0]
}
