package bitmap64_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/scant-sql/scant/internal/javatest"
	"github.com/scant-sql/scant/sources/paimon/internal/bitmap64"
)

// sample has nodes of every size, and containers of every kind.
func sample() (bitmap64.Bitmap, []uint64) {
	var values []uint64
	for branch, children := range []uint64{1, 2, 4, 5, 9, 16, 17, 48, 49, 256} {
		for child := range children {
			values = append(values, uint64(branch)*27<<56|child*37%256<<(16+8*(branch%4))|child)
		}
	}
	for i := range uint64(5000) {
		values = append(values, 1<<40|i*3, 1<<41|i)
	}
	slices.Sort(values)
	bitmap := bitmap64.Bitmap{}
	for _, value := range values {
		if bitmap[value>>16] == nil {
			bitmap[value>>16] = roaring.New()
		}
		bitmap[value>>16].Add(uint32(uint16(value)))
	}
	return bitmap, values
}

func TestJavaAndGoReadEachOther(t *testing.T) {
	bitmap, values := sample()
	folder := javatest.Tables(t, "Bitmaps", base64.StdEncoding.EncodeToString(bitmap.Bytes()))
	var want []byte
	for _, value := range values {
		want = fmt.Appendln(want, value)
	}
	if got, err := os.ReadFile(filepath.Join(folder, "values")); err != nil || !bytes.Equal(got, want) {
		t.Errorf("Java read %d values, want %d (%v)", bytes.Count(got, []byte("\n")), len(values), err)
	}
	fromJava, err := os.ReadFile(filepath.Join(folder, "bytes"))
	if err != nil {
		t.Fatal(err)
	}
	read := bitmap64.Bitmap{}
	if err := read.Add(fromJava); err != nil || !bytes.Equal(read.Bytes(), bitmap.Bytes()) {
		t.Errorf("Java's bytes read as other values (%v)", err)
	}
}

func TestACutOffBitmapIsAnError(t *testing.T) {
	bitmap, _ := sample()
	data := bitmap.Bytes()
	for end := 0; end < len(data); end += 1 + end/50 {
		if err := (bitmap64.Bitmap{}).Add(data[:end]); err == nil {
			t.Fatalf("%d of %d bytes were read", end, len(data))
		}
	}
}
