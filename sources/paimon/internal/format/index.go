package format

import (
	"context"

	"github.com/scant-sql/scant/sources/paimon/internal/storage"
)

const indexManifestVersion = 1

type indexEntry struct {
	versioned
	Kind         int    `avro:"_KIND"`
	Partition    []byte `avro:"_PARTITION"`
	Bucket       int    `avro:"_BUCKET"`
	Type         string `avro:"_INDEX_TYPE"`
	Name         string `avro:"_FILE_NAME"`
	Size         int64  `avro:"_FILE_SIZE"`
	ExternalPath string `avro:"_EXTERNAL_PATH"`
	// Count is the number of vectors.
	Count   int `avro:"_ROW_COUNT"`
	Vectors []struct {
		DataFile string `avro:"f0"`
		Offset   int64  `avro:"f1"`
		Length   int64  `avro:"f2"`
		Rows     *int64 `avro:"_CARDINALITY"`
	} `avro:"_DELETIONS_VECTORS_RANGES"`
}

// A VectorKey names the data file that a vector belongs to.
type VectorKey struct {
	// Partition is a binary row.
	Partition string
	Bucket    int
	File      string
}

// ReadVectors returns where a snapshot's deletion vectors are.
func ReadVectors(ctx context.Context, root storage.Path, schema *Schema, snapshot *Snapshot) (map[VectorKey]*Vector, error) {
	if snapshot.IndexManifest == "" {
		return nil, nil
	}
	path := root.Join("manifest", snapshot.IndexManifest)
	data, err := path.ReadUnique(ctx)
	if err != nil {
		return nil, path.Blame("index manifest", err)
	}
	vectors := make(map[VectorKey]*Vector)
	for entry, err := range records[indexEntry](data, indexManifestVersion) {
		if err == nil && entry.Type == "DELETION_VECTORS" {
			err = entry.addTo(vectors, root, schema)
		}
		if err != nil {
			return nil, path.Blame("index manifest", err)
		}
	}
	return vectors, nil
}

func (e *indexEntry) addTo(vectors map[VectorKey]*Vector, root storage.Path, schema *Schema) error {
	if e.Kind != entryAdd || e.Count != len(e.Vectors) {
		return storage.Damaged("the entry of %s has kind %d, and %d of %d vectors", e.Name, e.Kind, len(e.Vectors), e.Count)
	}
	path, err := e.locate(root, schema)
	if err != nil {
		return err
	}
	partition := string(e.Partition)
	for _, stored := range e.Vectors {
		vector := &Vector{Path: path, Size: e.Size, Offset: stored.Offset, Length: stored.Length, Rows: UnknownRows}
		if stored.Rows != nil && *stored.Rows >= 0 {
			vector.Rows = *stored.Rows
		}
		vectors[VectorKey{partition, e.Bucket, stored.DataFile}] = vector
	}
	return nil
}

func (e *indexEntry) locate(root storage.Path, schema *Schema) (storage.Path, error) {
	if e.ExternalPath != "" {
		return root.Resolve(e.ExternalPath)
	}
	if !schema.Flag("index-file-in-data-file-dir") {
		return root.Join("index", e.Name), nil
	}
	partition, err := DecodeRow(e.Partition, schema.Select(schema.PartitionColumns()))
	if err != nil {
		return storage.Path{}, storage.Damaged("%w", err)
	}
	return root.Join(BucketFolder(schema.PartitionFolder(partition), e.Bucket), e.Name), nil
}
