package csvfile

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A shape is how a date is written, apart from the order of its parts.
type shape struct {
	separator            byte
	shortYear, yearFirst bool
	// clock is the strptime format of the time of day, with what goes before it.
	clock string
	// irregular is set where one format would not read every such value.
	irregular bool
}

// A dateText is a date as it is written, taken apart.
type dateText struct {
	shape
	parts [3]int
	// orders are those that its form allows.
	orders ways
	// timeOfDay is on the 24-hour clock if it was not.
	timeOfDay []byte
}

func classifyDate(field []byte) (value, bool) {
	if isISO(field) {
		return value{kind: date, ways: anyOrder, plain: true, fine: len(field) > 10}, true
	}
	d, ok := parseDate(field)
	if !ok {
		return value{}, false
	}
	v := value{kind: date, fine: d.timeOfDay != nil, shape: d.shape}
	var first [3]int
	for _, order := range []ways{dayFirst, monthFirst, yearFirst} {
		if day, ok := d.in(order); ok {
			v.ambiguous = v.ambiguous || v.ways != 0 && day != first
			v.ways, first = v.ways|order, day
		}
	}
	if d.orders.isOne() && v.ways != 0 {
		v.ways = anyOrder // It says nothing of the dates around it.
	}
	return v, v.ways != 0
}

func isISO(field []byte) bool {
	return len(field) >= 10 && field[4] == '-' && field[7] == '-' && digits(field) == 4 && digits(field[5:]) == 2 && digits(field[8:]) == 2 &&
		(len(field) == 10 || (field[10] == ' ' || field[10] == 'T') && digits(field[11:]) > 0 && field[len(field)-1]|0x20 != 'm')
}

func parseDate(field []byte) (d dateText, ok bool) {
	if len(field) < 6 || len(field) > 48 {
		return d, false
	}
	rest, ok := d.parseNumeric(field)
	if !ok {
		d = dateText{}
		rest, ok = d.parseNamed(field)
	}
	return d, ok && (len(rest) == 0 || d.parseClock(rest))
}

func (d *dateText) parseNumeric(rest []byte) (_ []byte, ok bool) {
	var widths [3]int
	for i := range widths {
		n := digits(rest)
		if n == 0 || n == 3 || n > 4 {
			return nil, false
		}
		widths[i], d.parts[i], rest = n, atoi(rest[:n]), rest[n:]
		if i == 2 {
			break
		}
		if len(rest) == 0 || strings.IndexByte("/-.", rest[0]) < 0 || i == 1 && rest[0] != d.separator {
			return nil, false
		}
		d.separator, rest = rest[0], rest[1:]
	}
	// Versions have dots too, but no padding: 2024.1.2 and 1.2.10.
	switch dots := d.separator == '.'; {
	case widths[1] > 2:
	case widths[0] == 4 && widths[2] <= 2 && (!dots || widths == [3]int{4, 2, 2}):
		d.orders, d.yearFirst = yearFirst, true
	case widths[0] == 4:
	case dots && (widths[2] == 4 || widths == [3]int{2, 2, 2}):
		d.orders, d.shortYear = dayFirst, widths[2] == 2
	case dots:
	case widths[2] == 4:
		d.orders = dayFirst | monthFirst
	case widths == [3]int{2, 2, 2}:
		d.orders, d.shortYear = anyOrder, true
	case widths[2] == 2:
		d.orders, d.shortYear = dayFirst|monthFirst, true
	}
	return rest, d.orders != 0 && (widths[2] != 4 || d.parts[2] >= 1000)
}

var namedDate = regexp.MustCompile(`^(?:(\d\d?)(?:st|nd|rd|th|\.)?[ /-]([A-Za-z]{3,9})\.?,?[ /-](\d{4}|\d\d)|([A-Za-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4}))`)

func (d *dateText) parseNamed(field []byte) (rest []byte, ok bool) {
	if !bytes.ContainsAny(field, " /-") || !bytes.ContainsAny(field, "0123456789") {
		return nil, false
	}
	match := namedDate.FindSubmatch(field)
	if match == nil {
		return nil, false
	}
	day, name, year := match[1], match[2], match[3]
	if day == nil {
		name, day, year = match[4], match[5], match[6]
	}
	for month := time.January; month <= time.December; month++ {
		if full := month.String(); len(name) <= len(full) && strings.EqualFold(full[:len(name)], string(name)) {
			d.parts, d.orders = [3]int{atoi(day), int(month), atoi(year)}, dayFirst
			d.shortYear, d.irregular = len(year) == 2, true
			return field[len(match[0]):], true
		}
	}
	return nil, false
}

var anyClock = regexp.MustCompile(`^(?:,? |T)(\d\d?)(:\d\d)(:\d\d(?:\.\d+)?)?[ \x{202f}]?([AaPp][Mm])?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)

func (d *dateText) parseClock(rest []byte) bool {
	// The two usual forms are spared the pattern.
	if hour := digits(rest[1:]); rest[0] == ' ' && (hour == 1 || hour == 2) && atoi(rest[1:1+hour]) < 24 {
		pair := func(text []byte) bool { return text[0] == ':' && text[1] < '6' && digits(text[1:]) == 2 }
		switch after := rest[1+hour:]; {
		case len(after) == 3 && pair(after):
			d.clock, d.timeOfDay = " %H:%M", rest[1:]
			return true
		case len(after) == 6 && pair(after) && pair(after[3:]):
			d.clock, d.timeOfDay = " %H:%M:%S", rest[1:]
			return true
		}
	}
	match := anyClock.FindSubmatch(rest)
	if match == nil {
		return false
	}
	hour, seconds := atoi(match[1]), match[3]
	d.clock, d.irregular = " %H:%M", true
	if seconds == nil {
		seconds = []byte(":00")
	} else {
		d.clock += ":%S"
	}
	if half := match[4]; half != nil {
		if hour < 1 || hour > 12 {
			return false
		}
		if hour %= 12; half[0]|0x20 == 'p' {
			hour += 12
		}
		d.clock = strings.Replace(d.clock, "%H", "%I", 1) + " %p"
	}
	d.timeOfDay = fmt.Appendf(nil, "%02d%s%s%s", hour, match[2], seconds, bytes.Replace(match[5], []byte("UTC"), []byte("Z"), 1))
	return hour < 24
}

// in returns the year, month and day that an order makes of the parts.
func (d *dateText) in(order ways) (ymd [3]int, ok bool) {
	switch p := d.parts; order & d.orders {
	case dayFirst:
		ymd = [3]int{p[2], p[1], p[0]}
	case monthFirst:
		ymd = [3]int{p[2], p[0], p[1]}
	case yearFirst:
		ymd = p
	default:
		return ymd, false
	}
	if d.shortYear { // as strptime has it
		if ymd[0] += 1900; ymd[0] < 1969 {
			ymd[0] += 100
		}
	}
	month, day := ymd[1], ymd[2]
	return ymd, month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= time.Date(ymd[0], time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
}

// orderFor returns the date's own order if its form fixes one, and otherwise its column's.
func (d *dateText) orderFor(column ways) ways {
	if d.orders.isOne() {
		return d.orders
	}
	return column
}

// appendISO writes a date in the form that DuckDB reads.
func appendISO(out []byte, ymd [3]int, d dateText) []byte {
	out = time.Date(ymd[0], time.Month(ymd[1]), ymd[2], 0, 0, 0, 0, time.UTC).AppendFormat(out, time.DateOnly)
	if d.timeOfDay == nil {
		return out
	}
	if out = append(out, ' '); digits(d.timeOfDay) == 1 {
		out = append(out, '0')
	}
	if out = append(out, d.timeOfDay...); len(d.timeOfDay) <= len("00:00") {
		out = append(out, ":00"...)
	}
	return out
}

// format returns the strptime format of the dates of this shape, without the time of day.
func (s shape) format(order ways) string {
	year := "%Y"
	if s.shortYear {
		year = "%y"
	}
	parts := []string{"%d", "%m", year}
	switch {
	case s.yearFirst || order == yearFirst:
		parts = []string{year, "%m", "%d"}
	case order == monthFirst && s.separator != '.':
		parts = []string{"%m", "%d", year}
	}
	return strings.Join(parts, string(s.separator))
}

// orderOfFormat returns the order in a strptime format, or none.
func orderOfFormat(format string) ways {
	format = strings.ReplaceAll(format, "%-", "%")
	day, month, year := strings.Index(format, "%d"), strings.Index(format, "%m"), strings.Index(strings.ToLower(format), "%y")
	switch {
	case day < 0 || month < 0:
		return 0
	case day < month:
		return dayFirst
	case year >= 0 && year < month:
		return yearFirst
	}
	return monthFirst
}

func atoi(digits []byte) int {
	n, _ := strconv.Atoi(string(digits))
	return n
}
