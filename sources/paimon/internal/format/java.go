package format

import "bytes"

// FloatText spells a float of 32 or 64 bits as Java does since version 19.
func FloatText(value float64, bits int) string { return javaFloat(value, bits) }

// IsBlank reports whether text holds nothing but what Java takes for white space.
func IsBlank(text []byte) bool { return len(bytes.TrimLeftFunc(text, isJavaWhitespace)) == 0 }
