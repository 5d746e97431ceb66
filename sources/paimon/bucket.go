package paimon

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/sources/paimon/internal/format"
)

// maxBucketKeys bounds the work of hashing. So many keys would reach every bucket anyway.
const maxBucketKeys = 100_000

// A bucketPruner knows the hashes of all the bucket keys that a scan can match. Nil prunes nothing.
type bucketPruner struct {
	hashes   []int64
	bucketOf func(hash, buckets int64) int64
	// wanted holds the buckets to read, for each number of buckets that a partition has.
	wanted memo[int, map[int]bool]
}

func (s *scan) newBucketPruner(ctx context.Context) *bucketPruner {
	t := s.table
	positions := t.bucketKey()
	if count := s.combinations(positions); len(positions) == 0 || count == 0 || count > maxBucketKeys || !t.hasAlwaysHashed(ctx, positions) {
		return nil
	}
	fields := t.schema.Select(positions)
	var hash func(key []any) int64
	b := new(bucketPruner)
	switch function := strings.ToLower(cmp.Or(t.schema.Options["bucket-function.type"], "default")); {
	case function == "default":
		hash = func(key []any) int64 { return int64(format.HashKey(fields, key)) }
		b.bucketOf = func(hash, buckets int64) int64 { return max(hash%buckets, -hash%buckets) }
	case function == "mod" && len(fields) == 1 && (fields[0].Type.Kind == format.Int || fields[0].Type.Kind == format.BigInt):
		hash = func(key []any) int64 { return key[0].(int64) }
		b.bucketOf = func(hash, buckets int64) int64 { return (hash%buckets + buckets) % buckets }
	default:
		return nil
	}

	keys := [][]any{nil}
	for _, position := range positions {
		values, _ := s.allowedValues(position)
		var longer [][]any
		for _, key := range keys {
			for _, value := range values {
				longer = append(longer, append(key[:len(key):len(key)], value))
			}
		}
		keys = longer
	}
	for _, key := range keys {
		b.hashes = append(b.hashes, hash(key))
	}
	return b
}

// bucketKey returns the columns whose hash picks a row's bucket, or none if no hash does.
func (t *table) bucketKey() []int {
	const postponed = -2
	if buckets, _ := strconv.Atoi(t.schema.Options["bucket"]); buckets <= 0 && buckets != postponed {
		return nil
	}
	if t.schema.Options["bucket-key"] == "" {
		return t.keyColumns
	}
	positions, _ := t.schema.ColumnsOfOption("bucket-key")
	return positions
}

// hasAlwaysHashed reports whether the columns have always had their types. An append table's
// bucket key can change its type, and so its hash, while rows stay in their buckets.
func (t *table) hasAlwaysHashed(ctx context.Context, positions []int) bool {
	if t.hasKey() {
		return true
	}
	for id := range t.schema.ID {
		stored, err := t.storedFields(ctx, id)
		if err != nil {
			return false
		}
		for _, field := range t.schema.Select(positions) {
			if old, _ := stored.WithID(field.ID); old.Type.String() != field.Type.String() {
				return false
			}
		}
	}
	return true
}

func (b *bucketPruner) mayHold(entry *format.Entry) bool {
	if b == nil || entry.TotalBuckets <= 0 || entry.Deletes() {
		return true
	}
	wanted, _ := b.wanted.get(entry.TotalBuckets, func() (map[int]bool, error) {
		wanted := make(map[int]bool)
		for _, hash := range b.hashes {
			wanted[int(b.bucketOf(hash, int64(entry.TotalBuckets)))] = true
		}
		return wanted, nil
	})
	return wanted[entry.Bucket]
}
