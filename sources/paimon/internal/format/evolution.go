package format

import (
	"fmt"

	"github.com/scant-sql/scant/sources/paimon/internal/column"
)

// CheckChange refuses a change of type that could alter a value. Paimon allows
// such casts, and gives them Java's rules of wrapping, rounding and padding.
func CheckChange(from, to Type) error {
	if !to.IsNested() || from.Kind != to.Kind {
		if !keepsValues(from, to) {
			return fmt.Errorf("the cast from %s to %s is not supported", from, to)
		}
		return nil
	}
	for _, field := range to.Fields {
		if old, found := from.Fields.WithID(field.ID); found {
			if err := CheckChange(old.Type, field.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

func keepsValues(from, to Type) bool {
	noShorter := to.Precision >= from.Precision
	switch to.Kind {
	case Char, Binary:
		return from.Kind == to.Kind && from.Precision == to.Precision
	case VarChar:
		return (from.Kind == VarChar || from.Kind == Char) && noShorter
	case VarBinary:
		return (from.Kind == VarBinary || from.Kind == Binary) && noShorter
	case Time, Timestamp, ZonedTimestamp:
		return from.Kind == to.Kind && noShorter
	}
	return column.CanWiden(from.Arrow(), to.Arrow())
}
