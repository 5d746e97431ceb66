// Package format reads a Paimon table's metadata: schemas, snapshots, manifests,
// and the binary rows and folder names in them. Of a data file it reads only the schema.
package format
