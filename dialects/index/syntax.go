package index

import "strconv"

// AppendResultName implements [ir.ResultNamer].
func (op ConstantOp) AppendResultName(name []byte) []byte {
	return strconv.AppendInt(append(name, "idx"...), op.Value(), 10)
}

// AppendResultName implements [ir.ResultNamer].
func (op BoolConstantOp) AppendResultName(name []byte) []byte {
	return strconv.AppendBool(name, op.Value())
}
