package pgsession

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scant-sql/scant/internal/pgwire"
)

// A parameter is a setting that PostgreSQL's clients know. Any other name is the engine's.
type parameter struct {
	name    string
	initial string
	// check returns a value as SHOW gives it. It is nil for a parameter that cannot be changed.
	check func(value string) (string, error)
	// reported is set for what the client is told of whenever it changes.
	reported bool
	// inEngine is set for what the engine applies, checks and shows.
	inEngine bool
}

const (
	searchPath = "search_path"
	timeZone   = "timezone"
	// The modes of a transaction. Each has a default, whose name starts with defaultOf.
	isolation  = "transaction_isolation"
	readOnly   = "transaction_read_only"
	deferrable = "transaction_deferrable"
	defaultOf  = "default_"
)

var transactionModes = []string{isolation, readOnly, deferrable}

var isolationLevels = []string{"read uncommitted", "read committed", "repeatable read", "serializable"}

var parameters = []parameter{
	{name: "application_name", check: anyText, reported: true},
	{name: searchPath, check: anyText, reported: true},
	{name: "TimeZone", inEngine: true, reported: true},
	{name: "statement_timeout", inEngine: true},
	{name: "pushdown", inEngine: true},
	{name: "disabled_pushdowns", inEngine: true},
	{name: "client_min_messages", initial: "notice", check: oneOf("debug", "debug1", "debug2", "debug3", "debug4", "debug5", "log", "info", "notice", "warning", "error")},
	{name: defaultOf + isolation, initial: "read committed", check: oneOf(isolationLevels...)},
	{name: defaultOf + readOnly, initial: "on", check: boolean, reported: true},
	{name: defaultOf + deferrable, initial: "off", check: boolean},
	{name: isolation, check: oneOf(isolationLevels...)},
	{name: readOnly, check: boolean},
	{name: deferrable, check: boolean},

	// These take only the values that describe what Scant does anyway.
	{name: "client_encoding", initial: "UTF8", check: encoding, reported: true},
	{name: "DateStyle", initial: "ISO, MDY", check: dateStyle, reported: true},
	{name: "IntervalStyle", initial: "postgres", check: oneOf("postgres"), reported: true},
	{name: "bytea_output", initial: "hex", check: oneOf("hex")},
	{name: "extra_float_digits", initial: "1", check: oneOf("1", "2", "3")},
	{name: "standard_conforming_strings", initial: "on", check: alwaysOn, reported: true},
	{name: "idle_in_transaction_session_timeout", initial: "0", check: oneOf("0")},
	{name: "idle_session_timeout", initial: "0", check: oneOf("0")},
	{name: "transaction_timeout", initial: "0", check: oneOf("0")},

	// These govern what Scant does not have, so any value holds.
	{name: "check_function_bodies", initial: "on", check: boolean},
	{name: "escape_string_warning", initial: "on", check: boolean},
	{name: "jit", initial: "off", check: boolean},
	{name: "lock_timeout", initial: "0", check: anyText},
	{name: "row_security", initial: "on", check: boolean},
	{name: "synchronize_seqscans", initial: "on", check: boolean},
	{name: "synchronous_commit", initial: "on", check: anyText},

	{name: "default_table_access_method", initial: "heap"},
	{name: "in_hot_standby", initial: "off"},
	{name: "integer_datetimes", initial: "on"},
	{name: "is_superuser", initial: "off"},
	{name: "lc_collate", initial: "C"},
	{name: "lc_ctype", initial: "C"},
	{name: "max_identifier_length", initial: "63"},
	{name: "max_index_keys", initial: "32"},
	{name: "server_encoding", initial: "UTF8"},
	{name: "server_version"},
	{name: "server_version_num"},
	{name: "session_authorization"},
}

var parameterByKey = func() map[string]parameter {
	byKey := map[string]parameter{}
	for _, p := range parameters {
		byKey[strings.ToLower(p.name)] = p
	}
	return byKey
}()

// parameterOf takes a name in lower case.
func parameterOf(key string) parameter {
	if p, ok := parameterByKey[key]; ok {
		return p
	}
	return parameter{name: key, inEngine: true}
}

func anyText(value string) (string, error) { return value, nil }

func oneOf(values ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if value = strings.ToLower(value); !slices.Contains(values, value) {
			return "", fmt.Errorf("it can be only %s", strings.Join(values, ", "))
		}
		return value, nil
	}
}

func boolean(value string) (string, error) {
	switch on, err := pgwire.ParseBool(value); {
	case err != nil:
		return "", errors.New("it is on or off")
	case on:
		return "on", nil
	}
	return "off", nil
}

func alwaysOn(value string) (string, error) {
	if value, _ = boolean(value); value != "on" {
		return "", errors.New("it can be only on")
	}
	return value, nil
}

// encoding admits SQL_ASCII, which psql asks for in the C locale, because that means no conversion.
func encoding(value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToUpper(value)) {
	case "UTF8", "UNICODE":
		return "UTF8", nil
	case "SQLASCII":
		return "SQL_ASCII", nil
	}
	return "", errors.New("it can be only UTF8")
}

// dateStyle admits any order of day and month, which ISO dates do not depend on.
func dateStyle(value string) (string, error) {
	order := "MDY"
	for _, word := range strings.Fields(strings.ReplaceAll(strings.ToUpper(value), ",", " ")) {
		switch word {
		case "ISO":
		case "MDY", "DMY", "YMD":
			order = word
		default:
			return "", errors.New("it can be only ISO")
		}
	}
	return "ISO, " + order, nil
}

// zoneName turns PostgreSQL's offsets of whole hours into the zones that DuckDB knows. A bare
// number counts eastward, and one after GMT or UTC westward, as in the zone's name.
func zoneName(value string) string {
	match := zoneOffset.FindStringSubmatch(value)
	if match == nil {
		return value
	}
	west, _ := strconv.Atoi(match[2])
	if match[1] == "" && match[3] == "" {
		west = -west
	}
	if west == 0 {
		return "UTC"
	}
	return fmt.Sprintf("Etc/GMT%+d", west)
}

var zoneOffset = regexp.MustCompile(`^(?i)(GMT|UTC)?([+-]?\d\d?)(:00)?$`)
