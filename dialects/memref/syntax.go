package memref

// AppendResultName implements [ir.ResultNamer].
func (AllocaOp) AppendResultName(name []byte) []byte { return append(name, "alloca"...) }
