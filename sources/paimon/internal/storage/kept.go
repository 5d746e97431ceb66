package storage

import (
	"context"
	"sync"
)

const (
	// keptBytes bounds what is kept of one remote store.
	keptBytes = 64 << 20
	// keptOverhead is about what an entry takes beside its bytes and its names.
	keptOverhead = 128
)

// Keep returns some bytes of a file, which must not be changed. Of a remote file it calls
// read only if they are not kept from an earlier call with the same key. That key, with the
// path, must never stand for other bytes, even if the table is dropped and made anew.
func (p Path) Keep(key string, read func() ([]byte, error)) ([]byte, error) {
	if !p.IsRemote() {
		return read()
	}
	kept, id := &p.store.s3().kept, keptID{p.name, key}
	if data, found := kept.get(id); found {
		return data, nil
	}
	data, err := read()
	if err == nil {
		kept.put(id, data)
	}
	return data, err
}

// ReadUnique is ReadAll for a file whose name, which holds a UUID, is never used for another.
func (p Path) ReadUnique(ctx context.Context) ([]byte, error) {
	return p.Keep("unique", func() ([]byte, error) { return p.ReadAll(ctx) })
}

// ReadListed is ReadAll for a file that may be replaced. It needs no request if the version,
// which is from Versions or else empty, is that of an earlier read.
func (p Path) ReadListed(ctx context.Context, version string) ([]byte, error) {
	if !p.IsRemote() || version == "" {
		return p.ReadAll(ctx)
	}
	s3 := p.store.s3()
	if data, found := s3.kept.get(keptID{p.name, version}); found {
		return data, nil
	}
	// The file may have been replaced since the listing.
	data, version, err := s3.readVersion(ctx, p.name)
	if err == nil {
		s3.kept.put(keptID{p.name, version}, data)
	}
	return data, err
}

type keptID struct{ name, key string }

// kept holds the bytes that were used last. When the newer half is full, the older is dropped.
type kept struct {
	mu           sync.Mutex
	newer, older map[keptID][]byte
	newerBytes   int
}

func (k *kept) get(id keptID) (data []byte, found bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if data, found = k.newer[id]; !found {
		if data, found = k.older[id]; found {
			k.add(id, data)
		}
	}
	return data, found
}

func (k *kept) put(id keptID, data []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.add(id, data)
}

func (k *kept) add(id keptID, data []byte) {
	size := cap(data) + len(id.name) + len(id.key) + keptOverhead
	if size > keptBytes/4 {
		return
	}
	if k.newerBytes += size; k.newer == nil || k.newerBytes > keptBytes/2 {
		k.older, k.newer, k.newerBytes = k.newer, make(map[keptID][]byte), size
	}
	k.newer[id] = data
}

func (k *kept) clear() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.newer, k.older = nil, nil
}
