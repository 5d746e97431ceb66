package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scant-sql/scant/internal/config"
	"github.com/scant-sql/scant/internal/secret"
	"github.com/scant-sql/scant/internal/sourceurl"
	"github.com/scant-sql/scant/internal/sqltext"
)

// sparkSources are the options of a read that say where its tables are. Spark sends them to
// every executor as they were typed, so they may refer to a secret but not hold one.
type sparkSources struct {
	// Dir is the driver's folder, from which relative paths start wherever it exists.
	Dir      string
	Config   string
	Attach   []string
	Settings map[string]string
}

func (r *sparkRequest) setup(cmd *cobra.Command) (*setup, error) {
	if r.Step == "pin" && secretInQuery.MatchString(r.SQL) {
		return nil, errors.New("the query seems to hold a password or key, which Spark would send to every executor: " +
			"have the source read it from the environment, or make the query a view in a config file")
	}
	_ = os.Chdir(r.Dir) // An executor may lack it, and have files that Spark has sent in its own.
	flags := &engineFlags{config: r.Config, logLevel: "warn"}
	for name, value := range r.Settings {
		if holdsSecret("SET " + sqltext.QuoteName(name) + " = " + sqltext.QuoteString(value)) {
			return nil, fmt.Errorf("set.%s: %w", name, errSecretOption)
		}
		expanded, err := config.Expand(value)
		if err != nil {
			return nil, fmt.Errorf("set.%s: %w", name, err)
		}
		flags.settings = append(flags.settings, name+"="+expanded)
	}
	for _, attachment := range r.Attach {
		name, url, ok := sourceurl.CutName(attachment)
		if !ok {
			return nil, errors.New("the option attach takes NAME=URL, as in pg=postgres://me@localhost/shop")
		} else if holdsSecret(url) {
			return nil, fmt.Errorf("source %q: %w", name, errSecretOption)
		}
		expanded, err := config.ExpandURL(url)
		if err != nil {
			return nil, fmt.Errorf("source %q: %w; it must be on the driver and, by spark.executorEnv, on every executor", name, err)
		}
		flags.attachments = append(flags.attachments, name+"="+expanded)
	}
	return flags.load(cmd)
}

// mayCollate looks wherever a collation can come from. A source's columns have none, but a DuckDB file's may.
func (s *setup) mayCollate(sql string) bool {
	texts := append([]string{sql}, s.flags.settings...)
	for _, view := range s.config.Views {
		texts = append(texts, view.SQL)
	}
	for _, setting := range s.config.Settings {
		texts = append(texts, setting.Name)
	}
	return slices.ContainsFunc(texts, regexp.MustCompile(`(?i)collat|duckdb|\.d?db'`).MatchString)
}

// secretInQuery is narrower than what messages hide, since a match refuses the query.
var secretInQuery = regexp.MustCompile(`(?i)://[^:/@\s'"]*:[^\s'/]+@|\bBearer\s+[\w.~+/-]{8}|` +
	`(passw(or)?d|pwd|secret|token|(api|access)_?key|credentials?|authorization)"?(\s*(:=|=>|:)\s*['"]|=[^\s&'%])`)

var errSecretOption = errors.New("its password or key would be sent to every executor: write ${NAME} in its place, " +
	"and set that environment variable on the driver and the executors")

func holdsSecret(text string) bool {
	return slices.ContainsFunc(secret.In(text), func(found string) bool {
		return !strings.HasPrefix(found, "${") || strings.Index(found, "}") != len(found)-1
	})
}
