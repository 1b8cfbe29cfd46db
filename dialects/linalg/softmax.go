package linalg

import "github.com/ksc/ksc/ir"

// Destinations implements [ir.DestinationStyle].
func (op SoftmaxOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// Verify checks that the arrays are alike and have the dimension.
func (op SoftmaxOp) Verify() error {
	input, output := op.Input().Type(), op.Output().Type()
	switch rank := len(shapeOf(op.Input())); {
	case !ir.CompatibleShapes(input, output) || ir.ElementOf(input) != ir.ElementOf(output):
		return op.Errorf("cannot write the softmax of '%s' to '%s'", input, output)
	case op.Dimension() < 0 || op.Dimension() >= int64(rank):
		return op.Errorf("has dimension %d, but its input has rank %d", op.Dimension(), rank)
	}
	return verifyDestinations(op.Op, op.Destinations())
}
