package mysql

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxSortBytes is the longest value that sorts whole. It is that of a TEXT.
	maxSortBytes = 1<<16 - 1
	// sortOverhead leaves room for the length that the server adds to a key.
	sortOverhead = 9
	// workMemory is the most that a sort or a hash join takes. A sort must hold 15 keys at once.
	workMemory = 64 << 20
)

// server is what a connection learns of its server.
type server struct {
	mariaDB bool
	// instance tells a server from the others behind its address, and from itself before a restart.
	instance string
	// maxPacket is the length in bytes above which text functions give NULL.
	maxPacket int64
	// hashesNullSafe is set if a join on <=> is known to use a hash.
	hashesNullSafe bool
	// filtersInViews is set if the server can move a condition beneath a view's grouping.
	filtersInViews bool
}

// serverSQL runs before the session is set up, whatever its character set and sql_select_limit.
// The upper bits of UUID_SHORT hold the second in which the server started. The last column says that it is this one.
const serverSQL = `SELECT CONNECTION_ID(), VERSION(), CONCAT_WS(' ', @@hostname, @@port, UUID_SHORT() >> 24), @@max_allowed_packet,
  CAST(DATABASE() AS BINARY), UNIX_TIMESTAMP() = ((UUID_SHORT() >> 24) & 0xFFFFFFFF) LIMIT 1`

func (s server) product() string {
	if s.mariaDB {
		return "MariaDB"
	}
	return "MySQL"
}

// bytewise is the collation that compares UTF-8 as bytes. utf8mb4_bin ignores trailing spaces.
func (s server) bytewise() string {
	if s.mariaDB {
		return "utf8mb4_nopad_bin"
	}
	return "utf8mb4_0900_bin"
}

// parseServer refuses the releases that lack a cast to DOUBLE or a hash for outer joins.
func parseServer(version, instance, maxPacket string) (server, error) {
	s := server{mariaDB: strings.Contains(version, "MariaDB"), instance: instance, maxPacket: number(maxPacket)}
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // What is missing stays 0.
	since := func(release ...int) bool { return slices.Compare([]int{major, minor, patch}, release) >= 0 }
	if !since(8, 0, 20) || s.mariaDB && !since(10, 5, 0) {
		return s, fmt.Errorf("its version is %s, and %w", version, errTooOld)
	}
	s.hashesNullSafe = !s.mariaDB && since(8, 0, 33)
	s.filtersInViews = s.mariaDB || since(8, 0, 22)
	return s, nil
}

var errTooOld = errors.New("the oldest that can be read are MySQL 8.0.20 and MariaDB 10.5")

// setUpSQL sets all that the dialect and the reader rely on, whatever the server's defaults.
func (s server) setUpSQL() string {
	settings := []string{
		"NAMES utf8mb4 COLLATE " + s.bytewise(), "time_zone = '+00:00'", "sql_mode = ''", "autocommit = ON", "completion_type = NO_CHAIN",
		"sql_auto_is_null = OFF",
		"sql_select_limit = 18446744073709551615", "sql_big_selects = ON",
		fmt.Sprintf("max_sort_length = %d, sort_buffer_size = %[2]d, join_buffer_size = %[2]d", maxSortBytes+sortOverhead, workMemory),
		// The engine may leave a scan unread for as long as it reads another.
		"net_write_timeout = 31536000",
		// The default is a day or a year.
		"lock_wait_timeout = 60",
	}
	if s.mariaDB {
		settings = append(settings, "join_cache_level = 8", // Allows hash joins.
			fmt.Sprintf("join_buffer_space_limit = %d", 4*workMemory))
	}
	// These take values that a column's collation calls equal for the same, so a bytewise
	// test would split a view's groups, or have its result for 'a' reused for 'A'.
	if s.mariaDB {
		settings = append(settings, "optimizer_switch = 'condition_pushdown_for_derived=off,subquery_cache=off'")
	} else if s.filtersInViews {
		settings = append(settings, "optimizer_switch = 'derived_condition_pushdown=off'")
	}
	return "SET " + strings.Join(settings, ", ")
}

// A lower isolation would give torn reads, and a higher one would lock rows.
const readOnlySQL = "SET SESSION TRANSACTION READ ONLY, ISOLATION LEVEL REPEATABLE READ"
