package literal

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/scant-sql/scant/internal/sqltext"
)

// list writes plain integers without a cast each, as long lists of them are common and parsing is slow.
func list(v reflect.Value, meets string, depth int) (string, error) {
	element := v.Type().Elem()
	isInteger := element.PkgPath() == "" && (element.Kind() == reflect.Int || integerTypes[element.Kind()] != "")
	items := make([]string, v.Len())
	for i := range items {
		var err error
		if isInteger {
			items[i] = digits(v.Index(i))
		} else if items[i], err = of(v.Index(i).Interface(), meets, depth); err != nil {
			return "", err
		}
	}
	written := "[" + strings.Join(items, ", ") + "]"
	if sqlType := integerTypes[element.Kind()]; isInteger && sqlType != "" {
		return "CAST(" + written + " AS " + sqlType + "[])", nil
	}
	return written, nil
}

// entries writes a map[string]any as a STRUCT, whose fields may differ in type, and any other map as a MAP.
func entries(v reflect.Value, depth int) (string, error) {
	isStruct := v.Type().Key().Kind() == reflect.String && v.Type().Elem().Kind() == reflect.Interface
	var items []string
	for key, value := range v.Seq2() {
		name, err := of(key.Interface(), "", depth)
		if err != nil {
			return "", err
		}
		if isStruct {
			name = sqltext.QuoteName(key.String())
		}
		written, err := of(value.Interface(), "", depth)
		if err != nil {
			return "", err
		}
		items = append(items, name+": "+written)
	}
	slices.Sort(items)
	switch {
	case !isStruct:
		return "MAP {" + strings.Join(items, ", ") + "}", nil
	case len(items) == 0:
		return "", errors.New("a struct needs a field")
	}
	return "{" + strings.Join(items, ", ") + "}", nil
}
