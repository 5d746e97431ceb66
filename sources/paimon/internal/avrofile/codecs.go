package avrofile

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"hash/crc64"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

// maxBlockBytes bounds a block once decompressed. Writers end one at 64 kB, so only a huge row comes near.
const maxBlockBytes = 256 << 20

var (
	errUnknownCodec = errors.New("its Avro codec is not supported")
	errHugeBlock    = errors.New("a block is larger than 256 MiB")
	errChecksum     = errors.New("a block fails its checksum")
)

// A codec decompresses a block, into an empty buffer if it can.
type codec func(buffer, block []byte) ([]byte, error)

var codecs = map[string]codec{
	"":          uncompressed,
	"null":      uncompressed,
	"snappy":    unsnappy,
	"zstandard": unzstd,
	"xz":        unxz,
	"deflate": func(buffer, block []byte) ([]byte, error) {
		return drain(buffer, flate.NewReader(bytes.NewReader(block)))
	},
	"bzip2": func(buffer, block []byte) ([]byte, error) {
		return drain(buffer, bzip2.NewReader(bytes.NewReader(block)))
	},
}

func uncompressed(_, block []byte) ([]byte, error) { return block, nil }

func drain(buffer []byte, stream io.Reader) ([]byte, error) {
	out := bytes.NewBuffer(buffer)
	n, err := out.ReadFrom(io.LimitReader(stream, maxBlockBytes+1))
	if n > maxBlockBytes {
		return nil, errHugeBlock
	}
	return out.Bytes(), err
}

func unsnappy(buffer, block []byte) ([]byte, error) {
	const highestRatio = 32
	end := len(block) - crc32.Size
	if end < 0 {
		return nil, errCutOff
	}
	if n, err := snappy.DecodedLen(block[:end]); err != nil || n > min(maxBlockBytes, highestRatio*end) {
		return nil, snappy.ErrCorrupt
	}
	data, err := snappy.Decode(buffer[:cap(buffer)], block[:end])
	if err == nil && crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(block[end:]) {
		err = errChecksum
	}
	return data, err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBlockBytes))
})

func unzstd(buffer, block []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(block, buffer)
}

// unxz reads the one form of stream that Java writes: a single LZMA2 block with a CRC-64.
// The library's own reader would allocate any dictionary that a stream asks for.
func unxz(buffer, block []byte) ([]byte, error) {
	const (
		start                = "\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4\x46\x02\x00\x21\x01"
		headers, footer      = 24, 12
		largestDictionaryLog = 26
	)
	if len(block) < headers+footer || !bytes.HasPrefix(block, []byte(start)) {
		return nil, errors.New("a block is not an xz stream as Java writes them")
	}
	index := 4 * (int(binary.LittleEndian.Uint32(block[len(block)-8:])) + 1)
	end := len(block) - footer - index - crc64.Size
	if end < headers {
		return nil, errCutOff
	}
	dictionary := 1 << min(12+(int(block[len(start)])+1)/2, largestDictionaryLog)
	stream, err := lzma.Reader2Config{DictCap: dictionary}.NewReader2(bytes.NewReader(block[headers:end]))
	if err != nil {
		return nil, err
	}
	data, err := drain(buffer, stream)
	if err == nil && crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) != binary.LittleEndian.Uint64(block[end:]) {
		err = errChecksum
	}
	return data, err
}
