// Package affine is MLIR's dialect of loops, conditions and memory accesses whose bounds
// and subscripts are affine functions of loop counters and of values that no loop changes.
// [ForEach], [ForWith], [LoadAt] and [StoreAt] build the common cases.
package affine

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the affine dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:       "affine",
	Ops:        [][]*ir.OpDef{indexOps, controlOps, memoryOps},
	Constant:   arith.ConstantDef,
	Directives: []*ir.Directive{{Name: "Disjoint", Parse: parseDisjoint, Print: printDisjoint}},
})

func mapAttr(name string) ir.AttrDef { return ir.AttrOf[ir.AffineMap](name, "an affine map") }

// Application is an affine map with the operands that are its dimensions and then its symbols.
type Application struct {
	Map      ir.AffineMap
	Operands []ir.Use
}

// site is where an op keeps an [Application]: the attribute of the map, and the first operand.
type site struct {
	attr  string
	first int
}

// mapped is an op that applies maps.
type mapped interface {
	// sites returns them in the order of their operands.
	sites() []site
}

// mapOf returns the map of an attribute that is a map or a set.
func mapOf(op *ir.Op, attr string) ir.AffineMap {
	if set, ok := op.Attr(attr).(ir.IntegerSet); ok {
		return set.Map
	}
	m, _ := op.Attr(attr).(ir.AffineMap)
	return m
}

func (s site) in(op *ir.Op) Application {
	m := mapOf(op, s.attr)
	return Application{m, op.Operands()[s.first : s.first+m.Inputs()]}
}

// Applications returns the maps that a valid op of this dialect applies, in the order of
// their operands. The map of an [IfOp] gives the left side of each constraint.
func Applications(op *ir.Op) (all []Application) {
	if m, ok := op.Typed().(mapped); ok {
		for _, s := range m.sites() {
			all = append(all, s.in(op))
		}
	}
	return all
}

// constants returns the results, if every operand is constant and they are defined.
func (a Application) constants() (results []int64, ok bool) {
	var inputs []int64
	for i := range a.Operands {
		value, ok := a.Operands[i].Value().IntConstant()
		if !ok {
			return nil, false
		}
		inputs = append(inputs, value.Signed())
	}
	return a.Map.Eval(inputs)
}

// extreme returns the least or greatest result, if they are all constant.
func (a Application) extreme(pick func([]int64) int64) (int64, bool) {
	if results, ok := a.constants(); ok {
		return pick(results), true
	}
	return 0, false
}

func least(values []int64) int64    { return slices.Min(values) }
func greatest(values []int64) int64 { return slices.Max(values) }
