package generate

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// check refuses the declarations that would give Go that does not compile, or an op that nobody meant.
func check(d *ir.Dialect) error {
	taken := map[string]bool{}
	for def := range d.All() {
		name := goName(def)
		switch {
		case def.Name == "" || !token.IsIdentifier(name):
			return fmt.Errorf("op %q needs a Name, or a GoName that is an identifier", def.Name)
		case strings.HasPrefix(def.Name, d.Name+"."):
			return fmt.Errorf("the Name of op %q must leave out its dialect", def.Name)
		case taken["."+def.Name] || taken[name]:
			return fmt.Errorf("op %q has the Name or the GoName of another", def.Name)
		}
		taken["."+def.Name], taken[name] = true, true
		values := slices.Concat(def.Operands, def.Results)
		for _, v := range values {
			if v.From != "" && def.AttrIndex(v.From) < 0 && !slices.ContainsFunc(values, func(other ir.ValueDef) bool { return other.Name == v.From }) {
				return fmt.Errorf("op %q: %q takes its type from %q, which the op does not have", def.Name, v.Name, v.From)
			}
		}
		if err := def.CheckFormat(); err != nil {
			return err
		}
	}
	return nil
}

func goName(def *ir.OpDef) string {
	if def.GoName != "" {
		return def.GoName
	}
	return exported(def.Name)
}
