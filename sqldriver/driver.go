// Package sqldriver lets database/sql run Scant's queries. Importing it registers the driver "scant":
//
//	db, err := sql.Open("scant", "shop=sqlite:shop.db pg=postgres://ann@localhost/shop set:TimeZone=UTC")
//
// For an engine that the program has set up itself, use [NewConnector] with sql.OpenDB.
package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/internal/sourceurl"
)

func init() { sql.Register("scant", scantDriver{}) }

type scantDriver struct{}

// OpenConnector starts the one engine that all of a database's connections share.
func (scantDriver) OpenConnector(dsn string) (driver.Connector, error) { return openConnector(dsn) }

// Open gives a connection an engine to itself. database/sql uses OpenConnector, but wrappers of drivers may not.
func (scantDriver) Open(dsn string) (driver.Conn, error) {
	owner, err := openConnector(dsn)
	if err != nil {
		return nil, err
	}
	c, err := owner.connect(context.Background())
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	c.close = owner.Close
	return c, nil
}

// NewConnector returns a connector for sql.OpenDB. Closing that database leaves the engine open.
func NewConnector(engine *scant.Engine) driver.Connector { return &connector{engine: engine} }

type connector struct {
	engine     *scant.Engine
	ownsEngine bool
	// settings are set on each new connection.
	settings []entry
}

func openConnector(dsn string) (*connector, error) {
	attachments, settings, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	engine, err := scant.Open(scant.Options{})
	if err != nil {
		return nil, err
	}
	for _, source := range attachments {
		if err := sourceurl.Attach(engine.Attach, source.name, source.value); err != nil {
			return nil, errors.Join(err, engine.Close())
		}
	}
	return &connector{engine: engine, ownsEngine: true, settings: settings}, nil
}

func (c *connector) Driver() driver.Driver { return scantDriver{} }

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	return opened, nil
}

func (c *connector) connect(ctx context.Context) (*conn, error) {
	opened, err := c.engine.Connect()
	if err != nil {
		return nil, err
	}
	for _, setting := range c.settings {
		if err := opened.Set(ctx, setting.name, setting.value); err != nil {
			return nil, errors.Join(fmt.Errorf("%s%s: %w", settingPrefix, setting.name, err), opened.Close())
		}
	}
	return &conn{conn: opened, close: opened.Close}, nil
}

// Close is called by sql.DB's Close.
func (c *connector) Close() error {
	if !c.ownsEngine {
		return nil
	}
	return c.engine.Close()
}
