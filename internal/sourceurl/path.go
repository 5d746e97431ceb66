package sourceurl

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/home"
)

// pathIn expands ~, and puts a relative path in dir.
func pathIn(dir, path string) string {
	path = home.Expand(path)
	if dir == "" || filepath.IsAbs(path) || strings.Contains(path, ":/") {
		return path
	}
	return filepath.Join(dir, path)
}

// checkPath explains a path that was written for Windows.
func checkPath(dir, path string) error {
	if filepath.Separator == '\\' || !strings.Contains(path, `\`) || strings.Contains(path, "://") {
		return nil
	}
	if _, err := os.Stat(pathIn(dir, path)); err == nil {
		return nil
	}
	return errors.New(`its path has a \, and there is no such file: on this system, folders are separated by /`)
}

// fileOptions are the options of PostgreSQL's and MySQL's URLs that name a file or folder.
var fileOptions = []string{
	"sslrootcert", "sslcert", "sslkey", "passfile", "servicefile",
	"ssl-ca", "ssl-capath", "ssl-cert", "ssl-key", "socket",
}

// withFilesIn puts the relative paths among a database URL's options in dir.
func withFilesIn(dir, address string) string {
	base, query, ok := strings.Cut(address, "?")
	if !ok || dir == "" {
		return address
	}
	options := strings.Split(query, "&")
	for i, option := range options {
		name, encoded, _ := strings.Cut(option, "=")
		path, err := url.PathUnescape(encoded)
		isFile := slices.Contains(fileOptions, strings.ReplaceAll(strings.ToLower(name), "_", "-"))
		if isFile && err == nil && path != "" && option != "sslrootcert=system" {
			options[i] = name + "=" + strings.ReplaceAll(url.QueryEscape(pathIn(dir, path)), "+", "%20")
		}
	}
	return base + "?" + strings.Join(options, "&")
}
