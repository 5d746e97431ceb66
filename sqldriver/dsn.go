package sqldriver

import (
	"fmt"
	"regexp"
	"strings"
)

const settingPrefix = "set:"

type entry struct{ name, value string }

// An entry is NAME=URL or set:KEY=VALUE. A value with a space goes in single quotes, within which a quote is doubled.
var firstEntry = regexp.MustCompile(`^(` + settingPrefix + `)?([^\s=:/@']+)=(?:'((?:[^']|'')*)'|([^\s']\S*))(?:\s+|$)`)

// parseDSN's errors do not repeat the text, which may hold a password.
func parseDSN(dsn string) (attachments, settings []entry, err error) {
	for rest := strings.TrimSpace(dsn); rest != ""; {
		match := firstEntry.FindStringSubmatch(rest)
		if match == nil {
			return nil, nil, fmt.Errorf("entry %d of the data source name is not NAME=URL or %sKEY=VALUE: separate entries with spaces, and put a value that has one in single quotes",
				len(attachments)+len(settings)+1, settingPrefix)
		}
		found := entry{match[2], strings.ReplaceAll(match[3], "''", "'") + match[4]}
		if rest = rest[len(match[0]):]; match[1] == "" {
			attachments = append(attachments, found)
		} else {
			settings = append(settings, found)
		}
	}
	return attachments, settings, nil
}
