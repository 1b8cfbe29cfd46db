package kaleidoscope

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Composites have no meaning here: a program is flattened before it is interpreted.

// cell is a variable at run time.
type cell struct{ value interp.Value }

func (*cell) IsAttribute() {}

func cellOf(f *interp.Frame, variable *ir.Value) *cell {
	c, ok := f.Value(variable).(*cell)
	if !ok {
		f.Faultf("uses something that is not a variable")
	}
	return c
}

// Interpret implements [interp.Op].
func (op VarOp) Interpret(f *interp.Frame) { f.Set(op.Op, &cell{f.Value(op.Initial())}) }

// Interpret implements [interp.Op].
func (op ReadOp) Interpret(f *interp.Frame) { f.Set(op.Op, cellOf(f, op.Variable()).value) }

// Interpret implements [interp.Op].
func (op AssignOp) Interpret(f *interp.Frame) { cellOf(f, op.Variable()).value = f.Value(op.Value()) }

// callHeap runs one of the heap's own functions, so that blocks are just as compiled code has them.
func callHeap(f *interp.Frame, op *ir.Op, name string, args ...uint64) {
	words := make([]ir.TypedAttr, len(args))
	for i, arg := range args {
		words[i] = ir.IntegerAttrOf(ir.Index, int64(arg))
	}
	f.Set(op, f.Call(name, ir.TypesOf(op.Results()), words...)...)
}

// Interpret implements [interp.Op].
func (op AllocateOp) Interpret(f *interp.Frame) {
	var shape uint64
	if table := op.Shape(); table != "" {
		shape = f.AddressOfText(table)
	}
	callHeap(f, op.Op, op.Allocator(), f.Int(op.Bytes()).Unsigned(), shape)
}

func count(f *interp.Frame, op *ir.Op, name string) {
	if owner := f.Int(op.Operand(0)).Unsigned(); owner != 0 {
		callHeap(f, op, name, owner)
	}
}

// Interpret implements [interp.Op].
func (op RetainOp) Interpret(f *interp.Frame) { count(f, op.Op, RetainName) }

// Interpret implements [interp.Op].
func (op ReleaseOp) Interpret(f *interp.Frame) { count(f, op.Op, ReleaseName) }

// Interpret implements [interp.Op].
func (op ViewOp) Interpret(f *interp.Frame) {
	t, address, extents := op.Type(), f.Int(op.Address()).Unsigned(), f.Indices(op.Extents())
	filled := func(static []int64) []int64 {
		all := slices.Clone(static)
		for i := range all {
			if all[i] == ir.Dynamic {
				all[i], extents = extents[0], extents[1:]
			}
		}
		return all
	}
	m := &interp.MemRef{Allocated: address, Aligned: address, Sizes: filled(t.Shape.Items())}
	if m.Strides = interp.RowMajor(m.Sizes); t.Layout != nil {
		strides, _, _ := t.StridesAndOffset()
		m.Strides = filled(strides)
	}
	f.Set(op.Op, m)
}

// Interpret implements [interp.Op].
func (op TextOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Index(int64(f.AddressOfText(op.Bytes()))))
}

// Interpret implements [interp.Op].
func (op CodeOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Index(int64(f.AddressOf(op.Function()))))
}

// Interpret implements [interp.Op].
func (op ScopeOp) Interpret(f *interp.Frame) { f.Scope(op.Op) }

// Interpret implements [interp.Op].
func (op GuardOp) Interpret(f *interp.Frame) {
	if f.Int(op.Condition()).IsZero() {
		f.Run(op.Failure())
	}
}
