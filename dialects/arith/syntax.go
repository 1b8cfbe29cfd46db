package arith

import (
	"strconv"

	"github.com/ksc/ksc/ir"
)

// AppendResultName implements [ir.ResultNamer]: cst, true, c0 for an index, or c-3_i32.
func (op ConstantOp) AppendResultName(name []byte) []byte {
	x, isInteger := op.Result().IntConstant()
	switch t := op.Result().Type(); {
	case !isInteger:
		return append(name, "cst"...)
	case t == ir.I1:
		return strconv.AppendBool(name, x.IsOne())
	case t == ir.Index:
		return strconv.AppendInt(append(name, 'c'), x.Signed(), 10)
	}
	name = strconv.AppendInt(append(name, 'c'), x.Signed(), 10)
	return strconv.AppendInt(append(name, "_i"...), int64(x.Width()), 10)
}
