package datafile

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// zstdDecoder never writes past the capacity that it is given.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompress fills all of plain.
func decompress(compression compress.Compression, plain, compressed []byte) error {
	if len(plain) == 0 {
		return nil
	}
	decoded, err := expand(compression, plain, compressed)
	if err != nil {
		return err
	}
	if len(decoded) != len(plain) {
		return fmt.Errorf("a page holds %d bytes instead of %d", len(decoded), len(plain))
	}
	if &decoded[0] != &plain[0] {
		copy(plain, decoded)
	}
	return nil
}

func expand(compression compress.Compression, plain, compressed []byte) ([]byte, error) {
	switch compression {
	case compress.Codecs.Zstd:
		decoder, err := zstdDecoder()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(compressed, plain[:0])
	case compress.Codecs.Snappy:
		// The library would allocate whatever size the block claims.
		if size, err := snappy.DecodedLen(compressed); err != nil || size != len(plain) {
			return nil, snappy.ErrCorrupt
		}
	case compress.Codecs.Lz4:
		if expandHadoopLZ4(plain, compressed) {
			return plain, nil
		}
		// Some old writers put one bare block under this name.
		compression = compress.Codecs.Lz4Raw
	}
	codec, err := compress.GetCodec(compression)
	if err != nil {
		return nil, refusal("the compression " + compression.String())
	}
	return compress.Decode(codec, plain, compressed)
}

// expandHadoopLZ4 reads frames, each of which is its plain size and then blocks that follow their own sizes.
func expandHadoopLZ4(plain, compressed []byte) (ok bool) {
	cutSize := func(most int) (size int, ok bool) {
		if len(compressed) < 4 {
			return 0, false
		}
		size, compressed = int(binary.BigEndian.Uint32(compressed)), compressed[4:]
		return size, size <= most
	}
	for len(plain) > 0 {
		frameSize, ok := cutSize(len(plain))
		if !ok {
			return false
		}
		for frameSize > 0 {
			blockSize, ok := cutSize(len(compressed) - 4)
			if !ok {
				return false
			}
			block, err := expand(compress.Codecs.Lz4Raw, plain[:frameSize:frameSize], compressed[:blockSize])
			if err != nil || len(block) > frameSize {
				return false
			}
			plain, compressed, frameSize = plain[len(block):], compressed[blockSize:], frameSize-len(block)
		}
	}
	return true
}
