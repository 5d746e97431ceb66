package csvfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/scant-sql/scant/internal/textfile"
)

// An opened file gives its text.
type opened struct {
	io.Reader
	file       *os.File
	stop       func()
	compressed bool
	// encoding is set if the text is converted, and markSize if it follows UTF-8's byte-order mark.
	encoding string
	markSize int64
}

var compressions = map[string]string{".gz": "gzip", ".zst": "zstd"}

// Uncompressed returns a path without an ending such as .gz.
func Uncompressed(path string) string {
	if ending := filepath.Ext(path); compressions[strings.ToLower(ending)] != "" {
		return strings.TrimSuffix(path, ending)
	}
	return path
}

// open is the only place where this package opens a user's file.
func open(path string, options Options) (_ *opened, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	o := &opened{Reader: file, file: file, stop: func() {}}
	defer func() {
		if err != nil {
			o.close()
		}
	}()
	compression := strings.ToLower(options.Text("compression"))
	if slices.Contains([]string{"", "auto", "auto_detect", "infer"}, compression) {
		compression = compressions[strings.ToLower(filepath.Ext(path))]
	}
	switch compression {
	case "gzip":
		if o.Reader, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
		o.compressed = true
	case "zstd":
		decoder, err := zstd.NewReader(file)
		if err != nil {
			return nil, err
		}
		o.Reader, o.stop, o.compressed = decoder, decoder.Close, true
	}

	buffered := bufio.NewReader(o.Reader)
	o.Reader = buffered
	start, _ := buffered.Peek(3) // The next read reports any error.
	named := strings.Replace(strings.ToLower(options.Text("encoding")), "latin-", "latin", 1)
	if named == "utf-8" || named == "utf8" {
		named = ""
	}
	switch {
	case bytes.HasPrefix(start, []byte("\ufeff")):
		o.markSize = 3
		_, err = buffered.Discard(3)
	case named != "" || bytes.HasPrefix(start, []byte{0xff, 0xfe}) || bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		o.encoding = cmp.Or(named, "utf-16")
		o.Reader, err = textfile.NewReader(buffered, named)
	}
	return o, err
}

func (o *opened) close() {
	o.stop()
	_ = o.file.Close()
}
