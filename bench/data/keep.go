package data

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/scant-sql/scant/bench/rig"
)

// MakeAll makes the tables that are kept, so that no workload has to.
func MakeAll(b *rig.Bench) error {
	errs := []error{failure(Sales(b, SaleRows)), failure(Sales(b, ServedSaleRows))}
	errs = append(errs, failure(Paimon(b, SplitRecords)), failure(BucketedPaimon(b, SparkBuckets*SplitRecords, SparkBuckets)))
	for _, fraction := range []int{1, 10} {
		errs = append(errs,
			failure(Orders(b, OrderRows/fraction)),
			failure(Events(b, EventRows/fraction)),
			failure(Paimon(b, PaimonRows/fraction)))
		_, _, err := ManySplits(b, Splits/fraction)
		errs = append(errs, err)
		tpch, err := TPCH(b, 1/float64(fraction))
		if err == nil {
			_, err = tpch.Database()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func failure[T any](_ T, err error) error { return err }

// keep returns the full path of a file or folder among the tables. If an earlier run has not
// left it, write makes it under another name, so that what is there is always whole.
func keep(b *rig.Bench, name string, write func(path string) error) (string, error) {
	path, err := filepath.Abs(filepath.Join(b.Tables, name))
	if _, missing := os.Stat(path); err != nil || missing == nil {
		return path, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	partial := filepath.Join(work, filepath.Base(path))
	if err := write(partial); err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}
