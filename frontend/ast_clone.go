package frontend

import (
	"reflect"
	"slices"
)

// clone returns a copy of a function that has not been checked.
func (f *function) clone() *function {
	copied := *f
	copied.details = &details{isLibrary: f.isLibrary, isHidden: f.isHidden}
	cloner{}.variables(&copied.params)
	cloner{}.one("", &copied.body)
	return &copied
}

type cloner struct{}

func (c cloner) one(_ string, e *expr) {
	if *e != nil {
		original := reflect.ValueOf(*e).Elem()
		copied := reflect.New(original.Type())
		copied.Elem().Set(original)
		*e = copied.Interface().(expr)
		(*e).parts(c)
	}
}

func (c cloner) many(_ string, list *[]expr) {
	*list = slices.Clone(*list)
	for i := range *list {
		c.one("", &(*list)[i])
	}
}

func (c cloner) variables(list *[]variable) {
	*list = slices.Clone(*list)
	for i := range *list {
		c.one("", &(*list)[i].initial)
	}
}
