package mysqltest

import (
	"io"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// Load adds rows, with tabs between their values, to a table.
func (db *Database) Load(table, rows string) {
	db.t.Helper()
	mysql.RegisterReaderHandler(db.Name, func() io.Reader { return strings.NewReader(rows) })
	defer mysql.DeregisterReaderHandler(db.Name)
	db.Query("SET GLOBAL local_infile = ON", "LOAD DATA LOCAL INFILE 'Reader::"+db.Name+"' INTO TABLE "+table)
}
