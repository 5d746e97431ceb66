package literal

import (
	"fmt"
	"strings"
	"time"
)

// instant writes a time as a TIMESTAMPTZ. Where it meets a type with no zone, it is
// what its own clock shows, so that the connection's time zone plays no part.
func instant(at time.Time, meets string) string {
	const clock = "15:04:05.999999999"
	switch {
	case meets == "TIME" || meets == "TIME_NS":
		return cast(at.Format(clock), meets)
	case meets == "DATE" && at.Format(clock) == "00:00:00":
		return cast(date(at), meets)
	case meets == "TIMESTAMP_NS":
		return cast(date(at)+" "+at.Format(clock), meets)
	case meets == "DATE" || meets == "TIMESTAMP" || strings.HasPrefix(meets, "TIMESTAMP_"):
		return cast(date(at)+at.Format(" 15:04:05.999999"), "TIMESTAMP")
	}
	at = at.UTC()
	return cast(date(at)+at.Format(" 15:04:05.999999+00"), "TIMESTAMPTZ")
}

func date(at time.Time) string {
	year, month, day := at.Date()
	if year < 1 {
		return fmt.Sprintf("%04d-%02d-%02d (BC)", 1-year, month, day)
	}
	return fmt.Sprintf("%04d-%02d-%02d", year, month, day)
}

func interval(months, days int32, microseconds int64) string {
	return cast(fmt.Sprintf("%d months %d days %d microseconds", months, days, microseconds), "INTERVAL")
}
