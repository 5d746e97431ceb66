package python

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// sharedBytes bounds a worker's shared memory. Only the pages that batches have reached take any room.
const sharedBytes = 64 << 20

// sharedMemory is where a worker writes large batches, for the engine to read in place.
//
// The worker chooses a batch's place, and leaves it alone until a request names it as freed. When
// there is no room it sends the batch through its pipe, so an engine that keeps batches blocks nothing.
// A nil sharedMemory has no room at all.
type sharedMemory struct {
	data []byte

	mu sync.Mutex
	// holders are the worker's process and each batch that is lent, which may outlive it.
	holders int
	freed   []int
}

// newSharedMemory also returns the file for the worker to map. Both are nil where the system gives none.
func newSharedMemory() (*sharedMemory, *os.File) {
	file, err := memoryFile(sharedBytes)
	if err != nil {
		return nil, nil
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, sharedBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		closeAll(file)
		return nil, nil
	}
	return &sharedMemory{data: data, holders: 1}, file
}

func (s *sharedMemory) size() int {
	if s == nil {
		return 0
	}
	return len(s.data)
}

// A place is the bytes [Start, End) of a worker's shared memory.
type place struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// lend returns a buffer whose last release frees its place.
func (s *sharedMemory) lend(at place) (*memory.Buffer, error) {
	if at.Start < 0 || at.End <= at.Start || at.End > s.size() {
		return nil, fmt.Errorf("a batch lies at %d to %d, outside the shared memory", at.Start, at.End)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders == 0 {
		return nil, os.ErrClosed
	}
	s.holders++
	l := &loan{Allocator: memory.DefaultAllocator, from: s, start: at.Start}
	// A query that ends early may drop batches without releasing them.
	l.dropped = runtime.AddCleanup(l, s.free, at.Start)
	return memory.NewBufferWithAllocator(s.data[at.Start:at.End:at.End], l), nil
}

// A loan poses as the allocator of a lent buffer, to learn of its last release.
type loan struct {
	memory.Allocator
	from    *sharedMemory
	start   int
	dropped runtime.Cleanup
}

func (l *loan) Free([]byte) {
	l.dropped.Stop()
	l.from.free(l.start)
	runtime.KeepAlive(l)
}

func (s *sharedMemory) free(start int) {
	s.mu.Lock()
	s.freed = append(s.freed, start)
	s.mu.Unlock()
	s.release()
}

// takeFreed returns the starts of the places that were freed since the last call.
func (s *sharedMemory) takeFreed() []int {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	freed := s.freed
	s.freed = nil
	return freed
}

func (s *sharedMemory) release() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders--; s.holders == 0 {
		_ = syscall.Munmap(s.data) // It fails only for what is not mapped.
	}
}
