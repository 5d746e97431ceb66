package catalog

import (
	"errors"

	"github.com/scant-sql/scant/connector"
)

// Writer returns the function that stores rows in the table with a dotted name,
// which a source must own.
func (c *Catalog) Writer(name []string) (func(connector.WriteRequest) error, error) {
	source, _ := c.source(name)
	c.mu.Lock()
	defer c.mu.Unlock()
	session, err := c.session(source)
	if err != nil {
		return nil, wrap(source.Name, err)
	}
	writer, ok := session.(connector.Writer)
	if !ok {
		return nil, wrap(source.Name, errors.New("it is read-only; COPY … TO can write a file instead"))
	}
	return func(req connector.WriteRequest) error {
		return wrap(source.Name, c.anySpelling(session, name, func(table connector.TableName) error {
			req.Table = table
			return writer.Write(c.ctx, req)
		}))
	}, nil
}
