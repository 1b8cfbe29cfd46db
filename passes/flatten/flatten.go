// Package flatten is scalar replacement for Kaleidoscope. Its pass, [Values], takes structs, arrays, strings, pointers and closures apart
// into numbers, which the other passes understand. A variable becomes one variable for each number, and memory is reached through memrefs.
package flatten

import (
	"slices"
	"sync"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Values is the pass. It changes the signatures of functions, so all of a module must go through it before any goes further.
var Values = &passes.Pass{
	Name:    "flatten-kaleidoscope",
	Summary: "turn composites into numbers, places into memrefs and globals into memref.global",
	New:     func() passes.Runner { return (&flattener{leavesOf: map[ir.Type][]kaleidoscope.Leaf{}}).run },
}

// flattener puts new ops in front of the old ones, which it removes when their users have gone.
type flattener struct {
	ir.Builder
	leavesOf map[ir.Type][]kaleidoscope.Leaf
	parts    [][]*ir.Value // By the id of a composite.
	places   []*place      // By id. A variable that holds a number has none, and stays.
	// These have been replaced. The carriers stay, without their first results or arguments.
	replaced []*ir.Op
	carriers []carrier
	err      error
}

type carrier struct {
	op    *ir.Op
	block *ir.Block
	stale int
}

func (f *flattener) run(root *ir.Op) error {
	body := root.Regions()[0]
	if root.Has(ir.HoldsSymbols) {
		f.globals(body.Entry())
		return nil
	}
	f.parts, f.places = ir.Zeroed(f.parts, 0), ir.Zeroed(f.places, 0)
	f.replaced, f.carriers, f.err = f.replaced[:0], f.carriers[:0], nil
	flattenSignature(root)
	if f.region(body); f.err != nil {
		return f.err
	}
	for _, op := range slices.Backward(f.replaced) {
		op.Erase()
	}
	for _, c := range f.carriers {
		positions := make([]int, c.stale)
		for i := range positions {
			positions[i] = i
		}
		if c.op != nil {
			c.op.RemoveResults(positions...)
		} else {
			c.block.RemoveArgs(positions...)
		}
	}
	return nil
}

func flattenSignature(op *ir.Op) {
	function, ok := ir.Is[fn.FuncOp](op)
	if !ok {
		return
	}
	inputs, results := function.Signature()
	if slices.ContainsFunc(inputs, isComposite) || slices.ContainsFunc(results, isComposite) {
		function.SetFunctionType(ir.FunctionOf(flatTypes(inputs), flatTypes(results)))
		function.SetAttr("arg_attrs", nil)
		function.SetAttr("res_attrs", nil)
	}
}

// AsBuilt is [Values] for a unit whose bodies are all yet to be built, by a front end. Each is flattened when it is.
func AsBuilt(unit *passes.Unit) {
	runners := sync.Pool{New: func() any { return Values.New() }}
	for i := range unit.Functions {
		f := &unit.Functions[i]
		function, build := fn.FuncOp{Op: f.Op}, f.Build
		whole := function.FunctionType()
		f.Build = func() {
			function.SetFunctionType(whole)
			build()
			run := runners.Get().(passes.Runner)
			if err := run(function.Op); err != nil {
				panic(err)
			}
			runners.Put(run)
		}
	}
	for op := range unit.Module.Body().Ops() {
		flattenSignature(op)
	}
	new(flattener).globals(unit.Module.Body())
	unit.HasComposites, unit.HasBlocks = false, true
}

// flatTypes returns the types of the numbers that values of some types become.
func flatTypes(types []ir.Type) (flat []ir.Type) {
	for _, t := range types {
		for _, leaf := range kaleidoscope.Leaves(t) {
			flat = append(flat, leaf.Type)
		}
	}
	return flat
}

func isComposite(t ir.Type) bool  { return ir.IsA[kaleidoscope.Composite](t) }
func holdsParts(v *ir.Value) bool { return isComposite(v.Type()) }
func passesParts(use ir.Use) bool { return holdsParts(use.Value()) }

func (f *flattener) leaves(t ir.Type) []kaleidoscope.Leaf {
	leaves, ok := f.leavesOf[t]
	if !ok {
		leaves = kaleidoscope.Leaves(t)
		f.leavesOf[t] = leaves
	}
	return leaves
}

// member returns which of a composite's leaves are those of one member, and how far into it that is.
func (f *flattener) member(t ir.Type, name string) (first, end int, offset int64) {
	for _, member := range t.(kaleidoscope.Composite).Members() {
		if first, end = end, end+len(f.leaves(member.Type)); member.Name == name {
			return first, end, member.Offset
		}
	}
	panic("flatten: the verifier has passed an unknown member")
}

// partsOf returns the numbers that stand for a value.
func (f *flattener) partsOf(v *ir.Value) []*ir.Value {
	if !holdsParts(v) {
		return []*ir.Value{v}
	}
	return *ir.At(&f.parts, v.ID())
}

func (f *flattener) partsOfAll(uses []ir.Use) (parts []*ir.Value) {
	for _, use := range uses {
		parts = append(parts, f.partsOf(use.Value())...)
	}
	return parts
}

func (f *flattener) setParts(v *ir.Value, parts ...*ir.Value) {
	if holdsParts(v) {
		*ir.At(&f.parts, v.ID()) = parts
	} else {
		v.ReplaceUses(parts[0])
	}
}

func (f *flattener) region(r *ir.Region) {
	reached := 0
	r.WalkReachable(func(block *ir.Block) {
		reached++
		if old := slices.Clone(block.Args()); slices.ContainsFunc(old, holdsParts) {
			f.renew(old, block.AddArg)
			f.carriers = append(f.carriers, carrier{block: block, stale: len(old)})
		}
		for op := range block.Ops() {
			if f.err == nil {
				f.op(op)
			}
		}
	})
	if !r.HasOneBlock() && reached < len(slices.Collect(r.Blocks())) {
		eraseUnreachable(r)
	}
}

func eraseUnreachable(r *ir.Region) {
	var dominance ir.Dominance
	dominance.Compute(r)
	for _, block := range slices.Collect(r.Blocks()) {
		if !dominance.IsReachable(block) {
			block.Erase()
		}
	}
}

// renew adds values for the parts of some old ones.
func (f *flattener) renew(old []*ir.Value, add func(ir.Type) *ir.Value) {
	for _, v := range old {
		parts := make([]*ir.Value, len(f.leaves(v.Type())))
		for i, leaf := range f.leaves(v.Type()) {
			parts[i] = add(leaf.Type)
		}
		f.setParts(v, parts...)
	}
}

func (f *flattener) op(op *ir.Op) {
	if op.Def().Dialect() == kaleidoscope.Dialect {
		if f.Before(op); f.placeOp(op) || f.valueOp(op) {
			f.replaced = append(f.replaced, op)
			return
		}
	}
	if slices.ContainsFunc(op.Operands(), passesParts) || slices.ContainsFunc(op.Results(), holdsParts) {
		f.carry(op)
	}
	if !op.Has(ir.Isolated) {
		for _, r := range op.Regions() {
			f.region(r)
		}
	}
}

// carry makes an op that only passes values on do so with their parts.
func (f *flattener) carry(op *ir.Op) {
	switch op.Def() {
	case fn.CallDef, fn.ReturnDef, scf.IfDef, scf.ForDef, scf.WhileDef, scf.ConditionDef, scf.YieldDef,
		kaleidoscope.ScopeDef, kaleidoscope.ExitDef, kaleidoscope.YieldDef, kaleidoscope.InvokeDef:
	default:
		f.err = op.Errorf("cannot be lowered with a struct, an array, a string, a pointer or a closure of Kaleidoscope")
		return
	}
	parts := f.partsOfAll(op.Operands())
	op.TruncateOperands(0)
	op.AddOperands(parts...)
	if old := slices.Clone(op.Results()); slices.ContainsFunc(old, holdsParts) {
		f.renew(old, op.AddResult)
		f.carriers = append(f.carriers, carrier{op: op, stale: len(old)})
	}
}
