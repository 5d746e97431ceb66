package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/scant-sql/scant/connector"
)

const (
	readersSetting  = "mysql.readers"
	timeTypeSetting = "mysql.time_type"
	maxReaders      = 8
)

// settings are one query's values of the source's settings.
type settings struct {
	// readers is how many connections read one large table. More than one takes a lock: see ranges.go.
	readers        int
	timeAsInterval bool
}

// Settings implements [connector.Configurable].
func (*Source) Settings() []connector.Setting {
	declare := func(name, fallback string) connector.Setting {
		return connector.Setting{Name: name, Default: fallback, Check: func(value string) error {
			_, err := parseSettings(map[string]string{name: cmp.Or(value, "''")})
			return err
		}}
	}
	return []connector.Setting{declare(readersSetting, "1"), declare(timeTypeSetting, "time"), stallSetting.Declare()}
}

func parseSettings(values map[string]string) (settings, error) {
	readers, err := strconv.Atoi(cmp.Or(values[readersSetting], "1"))
	if err != nil || readers < 1 || readers > maxReaders {
		return settings{}, fmt.Errorf("a number of connections from 1 to %d", maxReaders)
	}
	timeType := cmp.Or(values[timeTypeSetting], "time")
	if timeType != "time" && timeType != "interval" {
		return settings{}, errors.New("time or interval")
	}
	return settings{readers, timeType == "interval"}, nil
}
