package demo

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3" // The connector only reads, so the demo writes its file itself.

	"github.com/scant-sql/scant"
	examplepaimon "github.com/scant-sql/scant/examples/paimon"
	"github.com/scant-sql/scant/examples/rest"
	"github.com/scant-sql/scant/sources/paimon"
	"github.com/scant-sql/scant/sources/python"
	"github.com/scant-sql/scant/sources/sqlite"
)

const shopSQL = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, amount REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO customers SELECT i, 'customer ' || i, substr('DEFRJPNOUS', 1 + 2 * (i % 5), 2) FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
INSERT INTO orders SELECT i, 1 + i * 7919 % 20000, iif(i % 7 = 0, 'open', 'shipped'), i * 31 % 9000 / 100.0 FROM n;`

// attachData writes the demo's sources into dir, and attaches them as shop, py and lake.
func attachData(ctx context.Context, engine *scant.Engine, dir string) error {
	shop, script := filepath.Join(dir, "shop.db"), filepath.Join(dir, "rest.py")
	return errors.Join(
		writeShop(ctx, shop),
		os.WriteFile(script, []byte(rest.Script), 0o600),
		os.CopyFS(dir, examplepaimon.Files),
		engine.Attach("shop", sqlite.New(shop)),
		engine.Attach("py", python.New(script)),
		engine.Attach("lake", paimon.New(filepath.Join(dir, examplepaimon.Table))),
	)
}

func writeShop(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, shopSQL)
	return errors.Join(err, db.Close())
}
