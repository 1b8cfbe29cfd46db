// Package threads is ksc's own dialect for work that several threads share. It marks a loop
// from the pass that chooses it until, with all optimisation done, it becomes a function.
package threads

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

//go:generate go run ../../ir/opgen

var word = ir.Constraint{Only: ir.I64}

// Dialect is the threads dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "threads", Ops: [][]*ir.OpDef{{
	{
		// Its blocks may form a loop that never ends, so it does not have RecursiveEffects.
		Name: "share",
		Summary: "cuts the range from 0 to count into chunks, at multiples of grain if it is long enough, and runs its body on the " +
			"start and end of each, on at most width threads; each result combines an initial value with what the runs give",
		Operands: slices.Concat(ir.Values(word, "count", "width"), ir.Many(ir.AnyType, "initial")),
		Attrs: []ir.AttrDef{
			{Name: "grain", Kind: ir.I64Kind},
			{Name: "combiners", Kind: ir.ArrayKind, Optional: true},
		},
		Results: ir.Many(ir.AnyType, "results"),
		Regions: []string{"body"},
		Traits:  ir.AutomaticAllocationScope,
		Format:  "$count `width` $width `grain` $grain (`from` $initial^ `:` type($initial) `->` type($results))? $body attr-dict",
	},
	{
		Name:     "yield",
		Summary:  "ends a chunk, with its part of each result",
		Operands: ir.Many(ir.AnyType, "parts"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"threads.share"},
		Format:   "attr-dict ($parts^ `:` type($parts))?",
	},
}}})

// Combiners lists the ways of combining parts, all of which give the same in any order.
var Combiners = []memref.AtomicKind{
	memref.AtomicAddI, memref.AtomicAndI, memref.AtomicOrI, memref.AtomicXOrI,
	memref.AtomicMaxS, memref.AtomicMaxU, memref.AtomicMinS, memref.AtomicMinU,
}

// NameOf returns a way of combining as the attribute "combiners" lists it.
func NameOf(kind memref.AtomicKind) ir.Attribute {
	return ir.StringAttr(memref.AtomicKinds.Cases[kind])
}

// Combiner returns how the parts of a result are combined.
func (op ShareOp) Combiner(result int) (_ memref.AtomicKind, ok bool) {
	i := slices.IndexFunc(Combiners, func(kind memref.AtomicKind) bool { return NameOf(kind) == op.Combiners().Items()[result] })
	return Combiners[max(i, 0)], i >= 0
}

// Verify implements [ir.Verifier].
func (op ShareOp) Verify() error {
	switch entry := op.Body().Entry(); {
	case entry == nil || !slices.Equal(ir.TypesOf(entry.Args()), []ir.Type{ir.I64, ir.I64}):
		return op.Errorf("body must take the start and the end of a chunk, as two 'i64'")
	case op.Grain() <= 0:
		return op.Errorf("grain must be positive")
	case !ir.HaveSameTypes(op.Initial(), op.Results()) || op.Combiners().Len() != len(op.Results()):
		return op.Errorf("must have an initial value and a combiner for each result")
	}
	for block := range op.Body().Blocks() {
		if last := block.Last(); last != nil && last.Has(ir.Returns) {
			return last.Errorf("cannot leave the body of a 'threads.share'")
		}
	}
	for i, result := range op.Results() {
		if _, ok := op.Combiner(i); !ok || result.Type() != ir.I32 && result.Type() != ir.I64 {
			return op.Errorf("can combine only 'i32' and 'i64', by a sum, a bitwise op, a minimum or a maximum")
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op YieldOp) Verify() error {
	if !ir.HaveSameTypes(op.Operands(), op.Parent().Results()) {
		return op.Errorf("must give a part of the type of each result")
	}
	return nil
}

// Interpret implements [interp.Op]. It takes two chunks, so that their bounds are put to the test.
func (op ShareOp) Interpret(f *interp.Frame) {
	count, results := f.Int(op.Count()).Signed(), f.Values(op.Initial())
	for _, chunk := range [][2]int64{{0, count / 2}, {count / 2, count}} {
		for i, part := range f.Run(op.Body(), ir.IntegerAttrOf(ir.I64, chunk[0]), ir.IntegerAttrOf(ir.I64, chunk[1])) {
			results[i] = op.combine(i, f.IntOf(results[i]), f.IntOf(part))
		}
	}
	f.Set(op.Op, results...)
}

func (op ShareOp) combine(result int, x, y ir.Int) interp.Value {
	kind, _ := op.Combiner(result)
	t := op.Results()[result].Type()
	b := ir.NewBuilder(ir.NewRegion().AddBlock())
	lhs, rhs := arith.Constant(b, ir.IntegerAttrOfInt(t, x)), arith.Constant(b, ir.IntegerAttrOfInt(t, y))
	return ir.Fold(b.Create(kind.Combiner(), t, lhs, rhs)).Constant
}
