package datafile

import (
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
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
	var decoded []byte
	if compression == compress.Codecs.Zstd {
		decoder, err := zstdDecoder()
		if err != nil {
			return err
		}
		if decoded, err = decoder.DecodeAll(compressed, plain[:0]); err != nil {
			return err
		}
	} else {
		codec, err := compress.GetCodec(compression)
		if err != nil {
			return err
		}
		if decoded, err = compress.Decode(codec, plain, compressed); err != nil {
			return err
		}
	}
	if len(decoded) != len(plain) {
		return fmt.Errorf("a page holds %d bytes instead of %d", len(decoded), len(plain))
	}
	if &decoded[0] != &plain[0] {
		copy(plain, decoded)
	}
	return nil
}
