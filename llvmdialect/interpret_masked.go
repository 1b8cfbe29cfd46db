package llvm

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// lanesAt returns a view of the lanes of a vector of type t that lies at an address.
func lanesAt(f *interp.Frame, at *ir.Value, t ir.Type) *interp.View {
	elem := laneOf(t)
	size := f.SizeOf(elem)
	if ir.IsNumber(elem) && int64(ir.BitWidth(elem)) != 8*size {
		f.Refuse("its lanes do not have addresses of their own")
	}
	return f.ViewAt(address(f, at), elem, size)
}

func sideBySide(lane int64) int64 { return lane }

// maskFor returns the mask of an op on a vector of type t.
func maskFor(f *interp.Frame, mask *ir.Value, t ir.Type) *interp.Array {
	needType(f, mask.Type(), ir.BoolOfShape(t))
	return f.Array(mask)
}

// scattered returns a view of all memory, and the place in it of each lane of a vector of type t.
func scattered(f *interp.Frame, pointers *ir.Value, t ir.Type) (*interp.View, interp.Placement) {
	needType(f, ir.BoolOfShape(pointers.Type()), ir.BoolOfShape(t))
	addresses := f.Array(pointers).Elements
	return f.ViewAt(0, laneOf(t), 1), func(lane int64) int64 { return f.IntOf(addresses[lane]).Signed() }
}

// loadLanes runs a masked load. With nothing to pass through, a lane that is off is poison.
func loadLanes(f *interp.Frame, op *ir.Op, view *interp.View, position interp.Placement) {
	t := op.Result().Type()
	mask := maskFor(f, op.Operand(1), t)
	otherwise := f.NewArray(mask.Shape, interp.Poison{Origin: op, Reason: "that lane is masked off"})
	if len(op.Operands()) > 2 {
		needType(f, op.Operand(2).Type(), t)
		otherwise = f.Array(op.Operand(2))
	}
	f.Set(op, view.Gather(otherwise, mask, position))
}

// storeLanes runs a masked store.
func storeLanes(f *interp.Frame, op *ir.Op, view *interp.View, position interp.Placement) {
	view.Scatter(f.Array(op.Operand(0)), maskFor(f, op.Operand(2), op.Operand(0).Type()), position)
}

// Interpret implements [interp.Op].
func (op MaskedLoadOp) Interpret(f *interp.Frame) {
	loadLanes(f, op.Op, lanesAt(f, op.Data(), op.Result().Type()), sideBySide)
}

// Interpret implements [interp.Op].
func (op MaskedStoreOp) Interpret(f *interp.Frame) {
	storeLanes(f, op.Op, lanesAt(f, op.Data(), op.Value().Type()), sideBySide)
}

// Interpret implements [interp.Op].
func (op MaskedExpandLoadOp) Interpret(f *interp.Frame) {
	loadLanes(f, op.Op, lanesAt(f, op.Ptr(), op.Result().Type()), interp.Consecutive(0, 1))
}

// Interpret implements [interp.Op].
func (op MaskedCompressStoreOp) Interpret(f *interp.Frame) {
	storeLanes(f, op.Op, lanesAt(f, op.Ptr(), op.Value().Type()), interp.Consecutive(0, 1))
}

// Interpret implements [interp.Op].
func (op MaskedGatherOp) Interpret(f *interp.Frame) {
	view, position := scattered(f, op.Ptrs(), op.Result().Type())
	loadLanes(f, op.Op, view, position)
}

// Interpret implements [interp.Op].
func (op MaskedScatterOp) Interpret(f *interp.Frame) {
	view, position := scattered(f, op.Ptrs(), op.Value().Type())
	storeLanes(f, op.Op, view, position)
}

// A matrix is a vector that holds one column after another.

func needMatrix(f *interp.Frame, t, elem ir.Type, rows, columns int64) {
	if rows <= 0 || columns <= 0 {
		f.Refuse("it has a matrix with no elements")
	}
	needType(f, t, ir.VectorOf(elem, rows*columns))
}

// columnsApart places the elements of a matrix of type t whose columns start a stride apart.
func columnsApart(f *interp.Frame, t ir.Type, rows, columns int64, stride *ir.Value) interp.Placement {
	needMatrix(f, t, laneOf(t), rows, columns)
	step := count(f.Int(stride))
	return func(lane int64) int64 { return lane/rows*step + lane%rows }
}

// Interpret implements [interp.Op].
func (op MatrixLoadOp) Interpret(f *interp.Frame) {
	t := op.Result().Type().(ir.VectorType)
	f.Set(op.Op, lanesAt(f, op.Data(), t).Gather(f.NewVector(t, nil), nil, columnsApart(f, t, op.Rows(), op.Columns(), op.Stride())))
}

// Interpret implements [interp.Op].
func (op MatrixStoreOp) Interpret(f *interp.Frame) {
	t := op.Matrix().Type()
	lanesAt(f, op.Data(), t).Scatter(f.Array(op.Matrix()), nil, columnsApart(f, t, op.Rows(), op.Columns(), op.Stride()))
}

// Interpret implements [interp.Op].
func (op MatrixTransposeOp) Interpret(f *interp.Frame) {
	rows, columns, matrix := op.Rows(), op.Columns(), f.Array(op.Matrix()).Elements
	needMatrix(f, op.Matrix().Type(), op.ResultElement(), rows, columns)
	needType(f, op.Result().Type(), op.Matrix().Type())
	setLanes(f, op.Op, op.ResultElement(), func(i int64) interp.Value { return matrix[i%columns*rows+i/columns] })
}

// Interpret implements [interp.Op]. Each sum starts from its first product, and nothing is fused.
func (op MatrixMultiplyOp) Interpret(f *interp.Frame) {
	rows, inner, columns, elem := op.LhsRows(), op.LhsColumns(), op.RhsColumns(), op.ResultElement()
	needMatrix(f, op.LHS().Type(), elem, rows, inner)
	needMatrix(f, op.RHS().Type(), elem, inner, columns)
	needMatrix(f, op.Result().Type(), elem, rows, columns)
	f.NeedNumber(elem)
	times, plus := MulDef, AddDef
	if isFloat(elem) {
		times, plus = FMulDef, FAddDef
	}
	lhs, rhs := f.Array(op.LHS()).Elements, f.Array(op.RHS()).Elements
	setLanes(f, op.Op, elem, func(i int64) interp.Value {
		product := func(k int64) interp.Value { return f.Apply(times, op.Op, lhs[k*rows+i%rows], rhs[i/rows*inner+k]) }
		sum := product(0)
		for k := int64(1); k < inner; k++ {
			sum = f.Apply(plus, op.Op, sum, product(k))
		}
		f.Spend(inner)
		return sum
	})
}
