package avrofile

import (
	"encoding/binary"
	"errors"
)

var errMalformed = errors.New("a row is malformed")

// A cursor reads the values of a block. Once it has failed it gives zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) fail(err error) {
	if c.rest = nil; c.err == nil {
		c.err = err
	}
}

func (c *cursor) long() int64 {
	value, n := binary.Varint(c.rest)
	if n <= 0 {
		c.fail(errMalformed)
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

var zeros [8]byte

// fixed returns up to eight bytes.
func (c *cursor) fixed(n int) []byte {
	if n > len(c.rest) {
		c.fail(errMalformed)
		return zeros[:n]
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) bytes() []byte {
	n := c.long()
	if n < 0 || n > int64(len(c.rest)) {
		c.fail(errMalformed)
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

// isNull reads which branch of a union follows.
func (c *cursor) isNull(union *node) bool {
	if len(c.rest) == 0 || c.rest[0]&^2 != 0 {
		c.fail(errMalformed)
		return true
	}
	branch := int64(c.rest[0] >> 1)
	c.rest = c.rest[1:]
	return branch == union.nullBranch
}

// items reads the start of a stretch of an array or map. None is left at its end.
func (c *cursor) items() int {
	count := c.long()
	if count < 0 {
		count = -count
		c.long()
	}
	if count < 0 || count > int64(len(c.rest)) {
		c.fail(errMalformed)
		return 0
	}
	return int(count)
}

func (c *cursor) skip(n *node) {
	switch n.kind {
	case "union":
		if !c.isNull(n) {
			c.skip(n.parts[0])
		}
	case "int", "long":
		c.long()
	case "bytes", "string":
		c.bytes()
	case "boolean":
		c.fixed(1)
	case "float":
		c.fixed(4)
	case "double":
		c.fixed(8)
	case "record":
		for i := 0; i < len(n.parts) && c.err == nil; i++ {
			c.skip(n.parts[i])
		}
	default:
		for count := c.items(); count > 0; count = c.items() {
			for ; count > 0 && c.err == nil; count-- {
				if n.kind == "map" {
					c.bytes()
				}
				c.skip(n.parts[0])
			}
		}
	}
}
