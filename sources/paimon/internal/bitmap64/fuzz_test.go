package bitmap64

import (
	"maps"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

// FuzzBitmap checks that whatever is accepted can be written and read again.
func FuzzBitmap(f *testing.F) {
	dense := roaring.New()
	dense.AddRange(0, 2*longestArray)
	for _, seed := range []Bitmap{{}, {0: roaring.BitmapOf(1, 9)}, {1: dense}, {2: roaring.BitmapOf(7), 1 << 40: roaring.BitmapOf(3)}} {
		f.Add(seed.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, second := Bitmap{}, Bitmap{}
		if first.Add(data) != nil {
			return
		}
		err := second.Add(first.Bytes())
		if err != nil || !maps.EqualFunc(first, second, func(a, b *roaring.Bitmap) bool { return a.Equals(b) }) {
			t.Errorf("%v came back as %v, %v", first, second, err)
		}
	})
}
