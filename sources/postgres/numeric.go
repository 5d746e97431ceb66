package postgres

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// numeric is the binary form of PostgreSQL's numeric: digits in base 10,000, of
// which the first is multiplied by 10,000 to the power of weight.
type numeric struct {
	weight int
	sign   uint16
	digits []byte
}

const (
	numericBase = 10_000

	signPositive         = 0x0000
	signNegative         = 0x4000
	signInfinity         = 0xd000
	signNegativeInfinity = 0xf000
)

func parseNumeric(v []byte) (numeric, bool) {
	const header = 8
	if len(v) < header || len(v) != header+2*int(binary.BigEndian.Uint16(v)) {
		return numeric{}, false
	}
	return numeric{int(int16(binary.BigEndian.Uint16(v[2:]))), binary.BigEndian.Uint16(v[4:]), v[header:]}, true
}

func (n numeric) count() int         { return len(n.digits) / 2 }
func (n numeric) digit(i int) uint64 { return uint64(binary.BigEndian.Uint16(n.digits[2*i:])) }
func (n numeric) isFinite() bool     { return n.sign == signPositive || n.sign == signNegative }

// exponent is the power of ten by which the last digit is multiplied.
func (n numeric) exponent() int { return 4 * (n.weight - n.count() + 1) }

func (c *column) addDecimal(v []byte) error {
	typ := c.typ.(*arrow.Decimal128Type)
	n, ok := parseNumeric(v)
	if !ok {
		return errMalformed
	}
	if !n.isFinite() {
		return fmt.Errorf("%v does not fit DECIMAL(%d,%d)", n.special(), typ.Precision, typ.Scale)
	}
	unscaled, ok := n.unscaled(typ)
	if !ok {
		return fmt.Errorf("a number near 1e%d does not fit DECIMAL(%d,%d)", 4*n.weight, typ.Precision, typ.Scale)
	}
	c.add64(unscaled.LowBits())
	c.add64(uint64(unscaled.HighBits()))
	return nil
}

var powersOfTen = [...]uint64{1, 10, 100, 1000, numericBase}

// unscaled returns the number times ten to the type's scale, or false if it has
// digits that the type has no room for.
func (n numeric) unscaled(typ *arrow.Decimal128Type) (decimal128.Num, bool) {
	count := n.count()
	if count == 0 {
		return decimal128.Num{}, true
	}
	// shift is how many zeros follow the last digit, or how many of its own are padding.
	shift := n.exponent() + int(typ.Scale)
	// room is how many digits the first may have, as a sum can pass its type's precision.
	room := int(typ.Precision-typ.Scale) - 4*n.weight
	if shift <= -4 || room <= 0 || room < 4 && n.digit(0) >= powersOfTen[room] {
		return decimal128.Num{}, false
	}
	var high, low uint64
	for i := range count - 1 {
		high, low = multiplyAdd(high, low, numericBase, n.digit(i))
	}
	if last := n.digit(count - 1); shift < 0 {
		high, low = multiplyAdd(high, low, powersOfTen[4+shift], last/powersOfTen[-shift])
	} else {
		high, low = multiplyAdd(high, low, numericBase, last)
	}
	for ; shift > 0; shift -= 4 {
		high, low = multiplyAdd(high, low, powersOfTen[min(shift, 4)], 0)
	}
	result := decimal128.New(int64(high), low)
	if n.sign == signNegative {
		result = result.Negate()
	}
	return result, true
}

// multiplyAdd returns (high, low) × factor + addend in 128 bits.
func multiplyAdd(high, low, factor, addend uint64) (uint64, uint64) {
	overflow, low := bits.Mul64(low, factor)
	low, carry := bits.Add64(low, addend, 0)
	return high*factor + overflow + carry, low
}

func (n numeric) special() float64 {
	switch n.sign {
	case signInfinity:
		return math.Inf(1)
	case signNegativeInfinity:
		return math.Inf(-1)
	}
	return math.NaN()
}

// addNumericAsDouble gives what a cast to float8 gives, as filters use that cast: the
// nearest double, or an error outside the range of doubles.
func (c *column) addNumericAsDouble(v []byte) (err error) {
	n, ok := parseNumeric(v)
	if !ok {
		return errMalformed
	}
	double := n.special()
	if n.isFinite() {
		double, err = strconv.ParseFloat(string(n.appendText(make([]byte, 0, 64))), 64)
		if err != nil || double == 0 && n.count() > 0 {
			return fmt.Errorf("a number near 1e%d does not fit DOUBLE", 4*n.weight)
		}
	}
	c.add64(math.Float64bits(double))
	return nil
}

func (n numeric) appendText(text []byte) []byte {
	if n.sign == signNegative {
		text = append(text, '-')
	}
	text = append(text, '0')
	for i := range n.count() {
		d := n.digit(i)
		text = append(text, '0'+byte(d/1000), '0'+byte(d/100%10), '0'+byte(d/10%10), '0'+byte(d%10))
	}
	return strconv.AppendInt(append(text, 'e'), int64(n.exponent()), 10)
}
