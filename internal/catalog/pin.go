package catalog

import (
	"errors"
	"math/rand/v2"

	"github.com/scant-sql/scant/connector"
)

// A Pin makes a later query see the tables, and draw the samples, that an earlier one did.
type Pin struct {
	Seed uint64
	// Sources holds the state of each that can be pinned, by its attached name.
	Sources map[string][]byte
}

// Follow must be called before the catalog's first use.
func (c *Catalog) Follow(pin Pin) {
	c.pinned, c.seeds = pin.Sources, rand.New(rand.NewPCG(pin.Seed, 0))
}

// Seed draws the seed of a sample that names none.
func (c *Catalog) Seed() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seeds == nil {
		return int64(rand.Int32())
	}
	return int64(c.seeds.Int32())
}

// Pin returns the state of the tables that the query has opened, and a new seed.
func (c *Catalog) Pin() (_ Pin, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pin := Pin{Seed: rand.Uint64(), Sources: map[string][]byte{}}
	for name, session := range c.sessions {
		if pinner, ok := session.(connector.Pinner); ok {
			if pin.Sources[name], err = pinner.Pin(); err != nil {
				return pin, wrap(name, err)
			}
		}
	}
	return pin, nil
}

// Resume returns the scan of a part that another process has planned.
func (c *Catalog) Resume(name string, req connector.ResumeRequest) (connector.Scan, error) {
	source, ok := c.Source(name)
	if !ok {
		return nil, wrap(name, errors.New("it was attached where the job was planned, and is not here: give every machine the same sources"))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	session, err := c.session(source)
	if err != nil {
		return nil, wrap(name, err)
	}
	resumer, ok := session.(connector.Resumer)
	if !ok {
		return nil, wrap(name, errors.New("it is of another kind than where the job was planned: give every machine the same sources"))
	}
	scan, err := resumer.Resume(c.ctx, req)
	return scan, wrap(name, err)
}
