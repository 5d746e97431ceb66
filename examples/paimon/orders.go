// Package paimon holds the Paimon table that `scant demo` reads.
package paimon

import "embed"

// Table is the folder of the table within Files.
const Table = "orders"

// Files holds a primary-key table written by Java Paimon 2.0.0, with the columns
// id, city, status, amount and ordered_on. Eight commits placed, updated and
// deleted orders, and left eight overlapping level-0 files. To query it, copy it
// to disk with os.CopyFS.
//
//go:embed orders
var Files embed.FS
