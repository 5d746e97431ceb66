package race

import (
	"fmt"
	"math"

	"github.com/scant-sql/scant/bench/score"
)

// Suite sums up races among the same contenders: times as geometric means, traffic
// as totals, and memory as the highest. One that missed a part has no figures.
func Suite(id, title string, parts []*score.Measure) *score.Measure {
	m := &score.Measure{ID: id, Title: title, Parts: parts}
	for i := range parts[0].Entries {
		entries := make([]*score.Entry, len(parts))
		for j, part := range parts {
			entries[j] = part.Entries[i]
		}
		m.Entries = append(m.Entries, sumUp(entries))
	}
	return m
}

func sumUp(entries []*score.Entry) *score.Entry {
	sum := &score.Entry{Engine: entries[0].Engine, Role: entries[0].Role}
	for _, e := range entries {
		if e.NotRun != "" {
			return e
		}
		sum.Warm.Rounds = max(sum.Warm.Rounds, e.Warm.Rounds)
		sum.CutShort += e.CutShort
		sum.PeakBytes = max(sum.PeakBytes, e.PeakBytes)
		sum.Source.Rows += e.Source.Rows
		sum.Source.Bytes += e.Source.Bytes
		sum.Source.Requests += e.Source.Requests
	}
	sum.Cold = mean(entries, func(e *score.Entry) score.Millis { return e.Cold })
	sum.Warm.Median = mean(entries, func(e *score.Entry) score.Millis { return e.Warm.Median })
	sum.Warm.Low = mean(entries, func(e *score.Entry) score.Millis { return e.Warm.Low })
	sum.Warm.High = mean(entries, func(e *score.Entry) score.Millis { return e.Warm.High })
	sum.Speed = mean(entries, func(e *score.Entry) float64 { return e.Speed })
	return sum
}

// mean is geometric, and is zero if any value is.
func mean[N ~float64](entries []*score.Entry, value func(*score.Entry) N) N {
	var logs float64
	for _, e := range entries {
		logs += math.Log(float64(value(e)))
	}
	return N(score.Round(math.Exp(logs / float64(len(entries)))))
}

// NoPartOver wants each part of a suite within a multiple of the time of its fastest peer.
func NoPartOver(factor float64) score.Goal {
	return func(m *score.Measure) score.Target {
		var worst float64
		var against string
		for _, part := range m.Parts {
			if fastest := part.Fastest(score.Peer); fastest != nil && 1/fastest.Speed > worst {
				worst, against = 1/fastest.Speed, part.Title+", "+fastest.Engine
			}
		}
		target := score.AtMost(fmt.Sprintf("no query over %g× the time of its fastest peer", factor), worst, factor, "×")
		target.Against = against
		return target
	}
}
