package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/scant-sql/scant/sources/paimon/internal/bitmap64"
	"github.com/scant-sql/scant/sources/paimon/internal/column"
	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

var errTooLarge = errors.New("the results of one batch exceed 2 GiB")

// foldBytes folds text or bytes. A combiner may append to its state, since no
// record's value has room to spare.
func foldBytes(combine combiner[[]byte]) folder {
	return func(in records) (arrow.Array, error) {
		build := func(states []maybe[[]byte]) (arrow.Array, error) {
			offsets, data := make([]int32, len(states)+1), make([]byte, 0, len(column.Bytes(in.values)))
			for i, state := range states {
				if data = append(data, state.value...); len(data) > math.MaxInt32 {
					return nil, errTooLarge
				}
				offsets[i+1] = int32(len(data))
			}
			return column.New(in.values.DataType(), len(states), validityOf(states), nil, arrow.GetBytes(offsets), data), nil
		}
		return reducer[[]byte]{read: bytesAt(in.values), add: combine, build: build}.fold(in)
	}
}

func newListAgg(s settings) (folder, error) {
	delimiter, distinct := s.option("list-agg-delimiter", ","), s.flag("distinct")
	separator := []byte(cmp.Or(delimiter, " "))
	return foldBytes(func(state, input maybe[[]byte]) (maybe[[]byte], error) {
		switch {
		case format.IsBlank(input.value):
			return state, nil
		case format.IsBlank(state.value):
			return input, nil
		case !distinct:
			return some(append(append(state.value, delimiter...), input.value...)), nil
		}
		seen := map[string]bool{}
		for piece := range bytes.SplitSeq(state.value, separator) {
			seen[string(piece)] = true
		}
		for piece := range bytes.SplitSeq(input.value, separator) {
			if !format.IsBlank(piece) && !seen[string(piece)] {
				seen[string(piece)] = true
				state.value = append(append(state.value, delimiter...), piece...)
			}
		}
		return state, nil
	}), nil
}

func union32(a, b []byte) (maybe[[]byte], error) {
	union := roaring.New()
	for _, data := range [][]byte{a, b} {
		bitmap := roaring.New()
		err := bitmap.UnmarshalBinary(data)
		if err == nil {
			err = bitmap.Validate()
		}
		if err != nil {
			return maybe[[]byte]{}, notBitmap(err)
		}
		union.Or(bitmap)
	}
	union.RunOptimize()
	data, err := union.ToBytes()
	return some(data), err
}

func union64(a, b []byte) (maybe[[]byte], error) {
	union := bitmap64.Bitmap{}
	if err := errors.Join(union.Add(a), union.Add(b)); err != nil {
		return maybe[[]byte]{}, notBitmap(err)
	}
	return some(union.Bytes()), nil
}

// notBitmap does not wrap its cause: an io.EOF must not pass for the end of the rows.
func notBitmap(cause error) error {
	return fmt.Errorf("a value is not a Roaring bitmap (%v): leave the column out of the query", cause)
}
