package format

import (
	"encoding/hex"
	"strings"
)

// JavaText prints a value from DecodeRow as Java's toString does. Bytes, for
// which that gives an address in memory, are hexadecimal.
func JavaText(value any, typ Type) string {
	if value == nil {
		return "null"
	}
	if typ.Kind == Binary || typ.Kind == VarBinary {
		return hex.EncodeToString(value.([]byte))
	}
	return strings.ToValidUTF8(partitionText(value, typ, true), "\uFFFD")
}

// CastText prints a value from DecodeRow as Paimon's cast to STRING does, in UTC.
func CastText(value any, typ Type) string {
	if value == nil {
		return "null"
	}
	return strings.ToValidUTF8(partitionText(value, typ, false), "\uFFFD")
}
