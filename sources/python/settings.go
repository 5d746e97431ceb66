package python

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/scant-sql/scant/connector"
)

// maxWorkers keeps a slip of the finger from filling the machine with interpreters.
const maxWorkers = 256

// settings are one query's values of the source's settings.
type settings struct {
	// disabled maps each method that a reader may not have to the setting that is off.
	disabled map[string]string
	// parallelism is zero for one worker a core.
	parallelism int
	// timeout is zero for none.
	timeout time.Duration
}

var settingParsers = []struct {
	name, fallback string
	parse          func(into *settings, name, value string) error
}{
	{"python.filter_pushdown", "true", switchFor(methodFilters)},
	{"python.limit_pushdown", "true", switchFor(methodLimit, methodTopN)},
	{"python.workers", "0", parseWorkers},
	{"python.timeout", "10m", parseTimeout},
}

// Settings implements [connector.Configurable].
func (*Source) Settings() []connector.Setting {
	var declared []connector.Setting
	for _, p := range settingParsers {
		check := func(value string) error { return p.parse(new(settings), p.name, value) }
		declared = append(declared, connector.Setting{Name: p.name, Default: p.fallback, Check: check})
	}
	return declared
}

func parseSettings(values map[string]string) (settings, error) {
	var s settings
	for _, p := range settingParsers {
		if err := p.parse(&s, p.name, cmp.Or(values[p.name], p.fallback)); err != nil {
			return settings{}, fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return s, nil
}

func switchFor(methods ...string) func(*settings, string, string) error {
	return func(into *settings, name, value string) error {
		switch strings.ToLower(value) {
		case "true", "on", "1":
			return nil
		case "false", "off", "0":
		default:
			return errors.New("it takes true or false")
		}
		if into.disabled == nil {
			into.disabled = map[string]string{}
		}
		for _, method := range methods {
			into.disabled[method] = name
		}
		return nil
	}
}

func parseWorkers(into *settings, _, value string) error {
	count, err := strconv.Atoi(value)
	if err != nil || count < 0 || count > maxWorkers {
		return fmt.Errorf("it takes a number from 1 to %d, or 0 for one worker a core", maxWorkers)
	}
	into.parallelism = count
	return nil
}

func parseTimeout(into *settings, _, value string) error {
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout < 0 {
		return errors.New("it takes a time with a unit, such as '30s' or '10m', or 0 for none")
	}
	into.timeout = timeout
	return nil
}
