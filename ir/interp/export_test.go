package interp

import "github.com/ksc/ksc/ir"

// CanRun reports whether the interpreter knows what a kind of op does, or that it only stands in a module.
func CanRun(def *ir.OpDef) bool {
	switch def.Zero().(type) {
	case ir.Function, Global:
		return true
	}
	return findMeaning(def) != nil
}
