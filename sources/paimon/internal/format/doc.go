// Package format reads a Paimon table's metadata: schemas, snapshots, manifests,
// and the binary rows and folder names in them. It reads no data file.
package format
