package catalog

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/scant-sql/scant/connector"
)

const (
	sampleUsage = "call it as table_sample('source.table', fraction := 0.1), with any of lower, replacement, seed, method and options"
	// maxReplacement keeps one batch's copies within memory.
	maxReplacement = 100
	// boundSlack absorbs binary rounding, as in 0.7 + 0.2 + 0.1.
	boundSlack = 1e-12
)

type sampleArguments struct {
	Table       string
	Fraction    *float64
	Lower       float64
	Replacement bool
	Seed        *int64
	Method      string
	Options     json.RawMessage
}

func (c *Catalog) resolveSample(arguments string) (Table, *connector.TableSample, error) {
	args, err := parseSampleArguments(arguments)
	if err != nil {
		return Table{}, nil, fmt.Errorf("%s: %w; %s", SampleFunction, err, sampleUsage)
	}
	sample, err := args.sample(c.Seed)
	if err != nil {
		return Table{}, nil, fmt.Errorf("%s: %w", SampleFunction, err)
	}
	options, err := ParseOptions(args.Options)
	if err != nil {
		return Table{}, nil, fmt.Errorf("%s: %w", SampleFunction, err)
	}
	name := SplitName(args.Table)
	if !c.Owns(name) {
		return Table{}, nil, fmt.Errorf("%s: %q is not in an attached source; name a table as 'source.table', or use TABLESAMPLE on local data", SampleFunction, args.Table)
	}
	table, err := c.Table(name, options)
	return table, &sample, err
}

func parseSampleArguments(arguments string) (sampleArguments, error) {
	var args sampleArguments
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&args)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return args, fmt.Errorf("%s cannot be a %s", strings.ToLower(wrongType.Field), wrongType.Value)
	}
	switch {
	case err != nil && strings.Contains(err.Error(), "unknown field"):
		return args, errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown argument", 1))
	case err != nil || args.Table == "" || args.Fraction == nil:
		return args, errors.New("it needs a table and a finite fraction")
	}
	return args, nil
}

func (a sampleArguments) sample(seed func() int64) (connector.TableSample, error) {
	sample := connector.TableSample{
		LowerBound: a.Lower, UpperBound: a.Lower + *a.Fraction, WithReplacement: a.Replacement, Seed: seed(),
	}
	if a.Seed != nil {
		sample.Seed = *a.Seed
	}
	switch strings.ToLower(a.Method) {
	case "", "bernoulli":
	case "system":
		sample.Method = connector.System
	default:
		return sample, fmt.Errorf("method is 'bernoulli' or 'system', not %q", a.Method)
	}
	switch {
	case *a.Fraction < 0 || a.Lower < 0:
		return sample, errors.New("fraction and lower cannot be negative")
	case a.Replacement && *a.Fraction > maxReplacement:
		return sample, fmt.Errorf("with replacement, fraction is at most %d", maxReplacement)
	case !a.Replacement && sample.UpperBound > 1+boundSlack:
		return sample, fmt.Errorf("lower + fraction is %g, and without replacement it is at most 1 (10%% is 0.1)", sample.UpperBound)
	}
	return sample, nil
}

// SplitName splits a dotted name, whose parts are quoted as the fields of a CSV row are.
func SplitName(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '.'
	name, _ := reader.Read() // A malformed name has no parts, so no source owns it.
	return name
}
