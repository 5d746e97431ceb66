package sqltree

import (
	"slices"
	"strings"
)

// Freedom is how far SQL lets a value vary from one run to the next.
type Freedom int

// The freedoms, from least to most.
const (
	Fixed Freedom = iota
	// Summed is a floating-point sum or average, as it left its aggregate.
	Summed
	// Rounded is any other value that the order of floating-point additions can change.
	Rounded
	// Random is a random number or UUID, as it was drawn.
	Random
	// Arbitrary depends on the order of rows, or on a volatile function.
	Arbitrary
)

var (
	randomCalls   = strings.Fields("random uuid uuidv4 gen_random_uuid")
	volatileCalls = strings.Fields("uuidv7 currval current_query current_query_id current_transaction_id stats vector_type")

	sumCalls   = strings.Fields("sum sum_no_overflow fsum kahan_sum sumkahan")
	meanCalls  = strings.Fields("avg mean favg")
	floatCalls = strings.Fields(`product stddev stddev_pop stddev_samp variance var_pop var_samp sem skewness kurtosis kurtosis_pop
		entropy corr covar_pop covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy`)
	// orderFreeCalls give one value for the same rows in any order. Any aggregate that is not listed may not.
	orderFreeCalls = strings.Fields(`count count_star count_if countif regr_count min max bool_and bool_or bit_and bit_or bit_xor
		bitstring_agg median mad quantile quantile_cont quantile_disc histogram histogram_exact approx_count_distinct
		decimal_average combine_aggr`)
	peerWindows = strings.Fields("rank dense_rank rank_dense percent_rank cume_dist")
)

// freedom says what a call itself leaves open, if its type is floating point.
func (q Query) freedom(call object) Freedom {
	name, isWindow := call.text("function_name"), call.text("class") == "WINDOW"
	isSum := slices.Contains(sumCalls, name) || slices.Contains(meanCalls, name)
	switch {
	case slices.Contains(randomCalls, name):
		return Random
	case slices.Contains(volatileCalls, name):
		return Arbitrary
	case !isWindow && !q.isAggregate(call), isWindow && slices.Contains(peerWindows, name):
		return Fixed
	case isWindow && strings.Contains(call.text("start")+call.text("end"), "ROWS"):
		return Arbitrary
	case isSum && !isWindow && !call.flag("export_state"):
		return Summed
	case isSum || slices.Contains(floatCalls, name):
		return Rounded
	case slices.Contains(orderFreeCalls, name) || sortsItsArguments(call):
		return Fixed
	}
	return Arbitrary
}

// sortsItsArguments reports whether ties cannot matter, as in list(x ORDER BY x).
func sortsItsArguments(call object) bool {
	keys := call.get("order_bys").list("orders")
	for _, id := range uses(call["arguments"]) {
		if !slices.ContainsFunc(keys, func(key object) bool { return isSame(key.get("expression"), id) }) {
			return false
		}
	}
	return len(keys) > 0
}

// A Sum is a floating-point sum or average, in the SELECT that groups for it.
type Sum struct {
	query      Query
	node, call object
}

// IsMean reports whether the sum is divided by its number of terms.
func (s Sum) IsMean() bool { return slices.Contains(meanCalls, s.call.text("function_name")) }

// Terms returns a query with a row for each group: the total of its terms' magnitudes, and their number.
func (s Sum) Terms() Query {
	term := cast(argumentsOf(s.call)[0], "DOUBLE")
	total := systemCall("sum", systemCall("abs", term))
	total["filter"] = systemCall("isfinite", term)
	node := s.query.alone(s.node)
	node.root["select_list"], node.root["modifiers"] = anys(total, systemCall("count", term)), []any{}
	return node
}
