package mysql

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/scant-sql/scant/sources/internal/sqldb"
)

// options say how to connect, under the names of the mysql client's own.
type options map[string]string

// urlOptions may follow the ? of a URL.
var urlOptions = []string{
	"user", "password", "socket", "connect-timeout", "enable-cleartext-plugin",
	"ssl-mode", "ssl-ca", "ssl-capath", "ssl-cert", "ssl-key",
}

// errBadURL quotes nothing, because any part of a malformed URL may be the password.
var errBadURL = errors.New("the URL is not valid: write mysql://user:password@host:port/database?option=value, " +
	"and percent-encode any of @ : / ? # % in the password")

func parseURL(text string) (options, error) {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "mysql" && address.Scheme != "mariadb" || !strings.HasPrefix(text[len(address.Scheme):], "://") {
		return nil, errBadURL
	}
	// After a bare / ? or # in a password, its parts would pass for a host or a database.
	_, path, _ := strings.Cut(strings.SplitN(text, "?", 2)[0][len(address.Scheme+"://"):], "/")
	query, err := url.ParseQuery(strings.ReplaceAll(address.RawQuery, "+", "%2B"))
	if err != nil || strings.ContainsAny(path, "@/") || strings.Contains(text, "#") {
		return nil, errBadURL
	}

	given := options{}
	for name, value := range map[string]string{
		"host": address.Hostname(), "port": address.Port(), "user": address.User.Username(),
		"database": strings.TrimPrefix(address.Path, "/"),
	} {
		if value != "" {
			given[name] = value
		}
	}
	if password, ok := address.User.Password(); ok {
		given["password"] = password
	}
	for name, values := range query {
		if name = optionName(name); !slices.Contains(urlOptions, name) {
			if strings.Contains(address.RawQuery, "@") {
				return nil, errBadURL
			}
			return nil, errors.New("the URL has an option that is not one of " + strings.Join(urlOptions, ", "))
		}
		given[name] = values[len(values)-1]
	}
	return given, given.check()
}

// optionName allows _ for -, as the mysql client does.
func optionName(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// check finds the values that are wrong in themselves.
func (o options) check() error {
	_, badTimeout := o.connectTimeout()
	_, badMode := o.sslMode()
	_, badPort := o.port()
	if sqldb.HoldsPassword(o["host"], o["user"], o["database"], o["socket"], o["ssl-ca"], o["ssl-capath"], o["ssl-cert"], o["ssl-key"]) {
		return errors.New("a password or URL is inside another value: give the password by itself")
	}
	return errors.Join(badTimeout, badMode, badPort)
}
