package race

import (
	"math"
	"slices"
	"time"

	"github.com/scant-sql/scant/bench/score"
)

// timing is one contender's time in each round.
type timing []time.Duration

func (t timing) total() (sum time.Duration) {
	for _, elapsed := range t {
		sum += elapsed
	}
	return sum
}

// over returns the median of the ratios within each round, which the machine's drift
// cannot skew. If one of the two sat rounds out, it is the ratio of their medians.
func (t timing) over(other timing) float64 {
	if len(t) != len(other) {
		return quantile(t, 0.5) / quantile(other, 0.5)
	}
	ratios := make([]float64, len(t))
	for round := range t {
		ratios[round] = float64(t[round]) / float64(other[round])
	}
	return quantile(ratios, 0.5)
}

func (t timing) spread() score.Spread {
	return score.Spread{Median: millis(quantile(t, 0.5)), Low: millis(quantile(t, 0.25)), High: millis(quantile(t, 0.75)), Rounds: len(t)}
}

// quantile interpolates between the two nearest values.
func quantile[N time.Duration | float64](values []N, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	place, fraction := math.Modf(share * float64(len(sorted)-1))
	low, high := sorted[int(place)], sorted[min(int(place)+1, len(sorted)-1)]
	return float64(low) + fraction*float64(high-low)
}

func millis(nanoseconds float64) score.Millis { return score.Millis(score.Round(nanoseconds / 1e6)) }
