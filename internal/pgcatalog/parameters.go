package pgcatalog

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scant-sql/scant/internal/pgsql"
)

// noteTypes remembers the types of the parameters that are a replaced function's arguments.
func (t *translation) noteTypes(function string, args []pgsql.List) {
	for i, arg := range args {
		if arg.At(0).Kind != pgsql.Parameter {
			continue
		}
		typ := argumentTypes[fmt.Sprint(function, " ", i+1)]
		if len(arg) == 3 && arg[1].Is("::") {
			typ = arg[2].Value()
		}
		for _, known := range baseTypes {
			if slices.Contains(known.spellings(), typ) && known.category != "S" && !isLookUpType(typ) {
				if t.types == nil {
					t.types = map[int]uint32{}
				}
				t.types[parameterNumber(arg[0])-1] = known.oid
			}
		}
	}
}

// argumentTypes holds the usual arguments that are not text, by function and position.
var argumentTypes = map[string]string{
	"set_config 3": "bool", "current_setting 2": "bool", "current_schemas 1": "bool",
	"obj_description 1": "oid", "col_description 1": "oid", "col_description 2": "int4", "pg_get_viewdef 1": "oid", "pg_get_viewdef 2": "bool",
	"pg_get_userbyid 1": "oid", "pg_get_indexdef 1": "oid", "pg_get_constraintdef 1": "oid", "pg_get_constraintdef 2": "bool",
}

// parameterNumbers returns the n of each $n in the statement, in order and without repeats.
func parameterNumbers(statement pgsql.List) []int {
	var numbers []int
	statement.Each(func(n *pgsql.Node) {
		if n.Kind == pgsql.Parameter {
			numbers = append(numbers, parameterNumber(*n))
		}
	})
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// parameterNumber is 0 for a number that no client can bind.
func parameterNumber(n pgsql.Node) int {
	number, err := strconv.ParseUint(n.Text[1:], 10, 16)
	if err != nil {
		return 0
	}
	return int(number)
}

// renumber closes the gaps that were left if some of the statement's parameters have gone.
func renumber(statement pgsql.List, highest, before int) (kept []int) {
	numbers := parameterNumbers(statement)
	if len(numbers) == before || slices.Contains(numbers, 0) {
		for i := range highest {
			kept = append(kept, i)
		}
		return kept
	}
	statement.Each(func(n *pgsql.Node) {
		if n.Kind == pgsql.Parameter {
			index, _ := slices.BinarySearch(numbers, parameterNumber(*n))
			n.Text = "$" + strconv.Itoa(index+1)
		}
	})
	for _, number := range numbers {
		kept = append(kept, number-1)
	}
	return kept
}
