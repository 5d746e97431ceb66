package check

import "github.com/scant-sql/scant/internal/pushdown"

// tellingRows is how many different rows it takes to tell a wrong sample from a rare one.
const tellingRows = 64

// judgeSeed checks what no single answer shows: that the seed, and nothing else, picks the rows.
func (r *run) judgeSeed(p probe) (*Finding, error) {
	sql := p.sql(r.table.sql)
	fault := func(problem string) *Finding {
		return &Finding{Kind: string(pushdown.Sample), Query: sql, Problem: problem}
	}
	r.watcher.begin(false)
	first, err := r.fingerprint(sql)
	if err != nil {
		return nil, err
	}
	if again, err := r.fingerprint(sql); err != nil {
		return nil, err
	} else if again != first {
		return fault("Two runs gave different rows. The same seed must draw the same rows: start a generator of your own from the sample's seed, in each partition."), nil
	}

	if p.reseeded != "" && r.table.distinctRows >= tellingRows {
		p.sample = p.reseeded
		if other, err := r.fingerprint(p.sql(r.table.sql)); err != nil || other != first {
			return nil, err
		}
		return fault("Another seed gave just the same rows, so the source ignores the seed. Draw each row at random from it, or refuse the sample."), nil
	}
	if len(p.where) == 0 {
		return nil, nil
	}
	if err := r.disable(pushdown.Filter); err != nil {
		return nil, err
	}
	if unfiltered, err := r.fingerprint(sql); err != nil || unfiltered == first {
		return nil, err
	}
	return fault("The same seed draws other rows when the filter is not pushed (disabled_pushdowns=filter). Draw the sample from all the table's rows first, and filter what is left."), nil
}
