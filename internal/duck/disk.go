package duck

import (
	"regexp"
	"strings"
)

var diskFull = regexp.MustCompile(`IO Error: .*(No space left on device|File too large|Dis[ck] quota exceeded)`)

// adviseOnDisk adds the next step to DuckDB's word that a disk is full.
func adviseOnDisk(message string) string {
	switch {
	case !diskFull.MatchString(message):
		return message
	case strings.Contains(message, "duckdb_temp_"):
		return message + "; the query spills there what does not fit in memory: make room, set temp_directory to a larger disk, or raise memory_limit"
	}
	return message + "; make room, or write to another disk"
}
