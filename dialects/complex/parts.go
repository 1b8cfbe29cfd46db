package complex

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Verify implements [ir.Verifier].
func (op ConstantOp) Verify() error {
	t := partType(op.Result().Type())
	isOther := func(part ir.Attribute) bool {
		switch part.(type) {
		case ir.IntegerAttr, ir.FloatAttr:
			return part.(ir.TypedAttr).Type() != t
		}
		return true
	}
	if op.Value().Len() != 2 || slices.ContainsFunc(op.Value().Items(), isOther) {
		return op.Errorf("needs an array of two numbers of type '%s'", t)
	}
	return nil
}

// widthOf returns the bits in an integer, a float or a complex number, and else zero.
func widthOf(t ir.Type) int {
	if part := partType(t); part != nil {
		return 2 * widthOf(part)
	}
	if ir.IsInteger(t) || ir.IsA[ir.FloatType](t) {
		return ir.BitWidth(t)
	}
	return 0
}

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error {
	switch from, to := op.Operand(0).Type(), op.Result().Type(); {
	case from == to:
	case ir.IsA[ir.ComplexType](from) == ir.IsA[ir.ComplexType](to):
		return op.Errorf("needs a complex type on exactly one side")
	case widthOf(from) != widthOf(to):
		return op.Errorf("needs an integer or a float of the same width on the other side, but joins '%s' and '%s'", from, to)
	}
	return nil
}

// The parts of a complex number, in the order of memory.
const (
	realPart = iota
	imaginaryPart
)

// knownPart returns a part of a number that is made from its parts or is a constant.
func knownPart(number *ir.Value, part int) ir.Folded {
	if create, ok := ir.DefinedBy[CreateOp](number); ok {
		return ir.Folded{Value: create.Operand(part)}
	}
	if constant, ok := ir.DefinedBy[ConstantOp](number); ok {
		return ir.Folded{Constant: constant.Value().Items()[part]}
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op ReOp) Fold() ir.Folded { return knownPart(op.Operand(0), realPart) }

// Fold implements [ir.Folder].
func (op ImOp) Fold() ir.Folded { return knownPart(op.Operand(0), imaginaryPart) }

// Fold implements [ir.Folder]: a number is made of its own parts.
func (op CreateOp) Fold() ir.Folded {
	re, isRe := ir.DefinedBy[ReOp](op.Real())
	im, isIm := ir.DefinedBy[ImOp](op.Imaginary())
	if isRe && isIm {
		return ir.FoldIf(re.Operand(0) == im.Operand(0), re.Operand(0))
	}
	return ir.Folded{}
}

// foldTwice folds an op that undoes another of its kind. The identities that round, such as exp(log(x)), are not folded.
func foldTwice(op *ir.Op) ir.Folded {
	if inner := op.Operand(0).Op(); inner != nil && inner.Def() == op.Def() {
		return ir.FoldIf(inner.Operand(0).Type() == op.Result().Type(), inner.Operand(0))
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op NegOp) Fold() ir.Folded { return foldTwice(op.Op) }

// Fold implements [ir.Folder].
func (op ConjOp) Fold() ir.Folded { return foldTwice(op.Op) }

// Fold implements [ir.Folder].
func (op BitcastOp) Fold() ir.Folded {
	if op.Operand(0).Type() == op.Result().Type() {
		return ir.Folded{Value: op.Operand(0)}
	}
	return foldTwice(op.Op)
}

// Fold implements [ir.Folder]: x - (+0, +0).
func (op SubOp) Fold() ir.Folded {
	zero, ok := ir.DefinedBy[ConstantOp](op.RHS())
	isSet := func(part ir.Attribute) bool { return !ir.BitsOf(part).IsZero() }
	return ir.FoldIf(ok && !slices.ContainsFunc(zero.Value().Items(), isSet), op.LHS())
}
