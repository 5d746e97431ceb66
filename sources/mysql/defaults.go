package mysql

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

var optionVariables = map[string]string{
	"host": "MYSQL_HOST", "port": "MYSQL_TCP_PORT", "socket": "MYSQL_UNIX_PORT", "password": "MYSQL_PWD",
	"enable-cleartext-plugin": "LIBMYSQL_ENABLE_CLEARTEXT_PLUGIN",
}

// withDefaults adds what the URL left out. As for the mysql client, ~/.my.cnf counts for more than the variables.
func (o options) withDefaults() (options, error) {
	all := options{}
	if current, err := user.Current(); err == nil {
		all["user"] = current.Username
	}
	for name, variable := range optionVariables {
		if value := os.Getenv(variable); value != "" {
			all[name] = value
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		text, err := os.ReadFile(filepath.Join(home, ".my.cnf"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("cannot read the connection settings: %w", err)
		}
		maps.Copy(all, clientOptions(string(text)))
	}
	// A socket that is only a default must not take the place of the URL's own host or port.
	if o["port"] != "" || o["host"] != "" && o["host"] != "localhost" {
		delete(all, "socket")
	}
	if o["socket"] != "" {
		delete(all, "host")
	}
	maps.Copy(all, o)
	if err := all.check(); err != nil {
		return nil, fmt.Errorf("in ~/.my.cnf or the MYSQL_* variables, %w", err)
	}
	return all, nil
}

var optionEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\b`, "\b", `\s`, " ", `\"`, `"`, `\'`, `'`)

// clientOptions reads the [client] section of an option file.
func clientOptions(text string) options {
	found := options{}
	section := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(withoutComment(line))
		name, value, hasValue := strings.Cut(line, "=")
		name, value = strings.TrimPrefix(optionName(strings.TrimSpace(name)), "loose-"), strings.TrimSpace(value)
		switch {
		case strings.HasPrefix(line, "["):
			section = strings.ToLower(strings.Trim(line, "[] \t"))
		case section != "client":
		case hasValue:
			if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
				value = value[1:last]
			}
			found[name] = optionEscapes.Replace(value)
		case name != "password": // Alone, it asks for a prompt.
			found[name] = "1"
		}
	}
	return found
}

// withoutComment cuts a line at the first # outside quotes.
func withoutComment(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != 0:
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#':
			return line[:i]
		}
	}
	return line
}
