package linalg

import "github.com/ksc/ksc/ir"

// WinogradOp is one of the three transforms that turn a convolution into a batch of matrix products. It
// has an input and a destination. Along a dimension in which the filter has one tap, it transforms nothing.
type WinogradOp struct{ *ir.Op }

// Destinations implements [ir.DestinationStyle].
func (op WinogradOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// Size returns the attribute fmr.
func (op WinogradOp) Size() WinogradSize { return WinogradSize(op.AttrAt(0).(ir.EnumAttr).Value) }

// dimensions returns how many outputs a tile has, how many taps the filter, and how many inputs a tile.
func (s WinogradSize) dimensions() (m, r, alpha int64) {
	m, r = [...]int64{F2x3: 2, F4x3: 4, F2x5: 2}[s], [...]int64{F2x3: 3, F4x3: 3, F2x5: 5}[s]
	return m, r, m + r - 1
}

// Verify checks that the output has the shape that follows from the input's.
func (op WinogradOp) Verify() error {
	m, r, alpha := op.Size().dimensions()
	in, out := shapeOf(op.Operand(0)), shapeOf(op.Operand(1))
	var want []int64
	switch op.Def() {
	case WinogradFilterTransformDef:
		want = []int64{1, 1, in[3], in[0]}
		for i, taps := range in[1:3] {
			if taps != r && (taps != 1 || in[1] == in[2]) {
				return op.Errorf("needs a filter of %[1]d by %[1]d, %[1]d by 1 or 1 by %[1]d taps", r)
			} else if taps == r {
				want[i] = alpha
			}
		}
	case WinogradInputTransformDef:
		want = []int64{alpha, alpha, in[1], in[2], in[0], in[3]}
		for i, size := range in[1:3] {
			if size != ir.Dynamic && out[i] == 1 {
				want[i] = 1
			} else if size != ir.Dynamic {
				want[2+i] = max(0, (size-(r-1))/m)
			}
		}
	default:
		want = []int64{in[4], in[2], in[3], in[5]}
		for i, size := range in[:2] {
			switch {
			case size == ir.Dynamic || in[2+i] == ir.Dynamic:
				want[1+i] = ir.Dynamic
			case size == alpha:
				want[1+i] = ir.MulSizes(m, in[2+i])
			case size != 1:
				return op.Errorf("dimension #%d of the input must have size %d or 1", i, alpha)
			}
		}
	}
	if t := ir.TensorOf(elementOf(op.Operand(0)), want...); t.Elem != elementOf(op.Operand(1)) || !ir.CompatibleShapes(t, op.Operand(1).Type()) {
		return op.Errorf("the output must be like '%s', but is '%s'", t, op.Operand(1).Type())
	}
	return verifyDestinations(op.Op, op.Destinations())
}
