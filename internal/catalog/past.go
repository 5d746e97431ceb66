package catalog

import (
	"errors"
	"strconv"
	"time"

	"github.com/scant-sql/scant/connector"
)

const pastPrefix = "at "

// PastTarget is Target for a table with an AT clause, which becomes the call's one argument.
func PastTarget(name []string) string { return pastPrefix + Target(name) }

func (c *Catalog) pastTable(name []string, clause map[string]string) (Table, error) {
	asOf := connector.AsOf{Version: clause["version"]}
	if asOf.Version == "" {
		micros, err := strconv.ParseInt(clause["timestamp"], 10, 64)
		if err != nil {
			return Table{}, errors.New("AT needs a version or a finite timestamp, not NULL or empty text")
		}
		asOf.Time = time.UnixMicro(micros).UTC()
	}
	return c.find(name, pastPrefix+optionsKey(clause), func(session connector.Session, table connector.TableName) (connector.Scan, error) {
		historian, ok := session.(connector.Historian)
		if !ok {
			return nil, errors.New("its tables keep no history: leave out AT (…)")
		}
		return historian.TableAsOf(c.ctx, connector.TableRequest{Table: table}, asOf)
	})
}
