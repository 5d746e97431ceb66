package catalog

import (
	"slices"
	"sync"

	"github.com/scant-sql/scant/connector"
)

// Prefetch tells the sources of all the names that Table is likely to be asked for,
// so that the query waits for one look-up and not for each. Other names are passed over.
func (c *Catalog) Prefetch(names [][]string) {
	wanted, count := map[string][]connector.TableName{}, 0
	for _, name := range names {
		if source, ok := c.source(name); ok && !slices.Contains(wanted[source.Name], withinSource(name)) {
			wanted[source.Name], count = append(wanted[source.Name], withinSource(name)), count+1
		}
	}
	if count < 2 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var asking sync.WaitGroup
	for _, source := range c.sources {
		if wanted[source.Name] == nil {
			continue
		}
		session, _ := c.session(source) // Table reports it.
		if prefetcher, ok := session.(connector.Prefetcher); ok {
			asking.Go(func() { prefetcher.Prefetch(c.ctx, wanted[source.Name]) })
		}
	}
	asking.Wait()
}
