package fn

import "github.com/ksc/ksc/ir/interp"

// Interpret implements [interp.Op].
func (op ConstantOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, interp.Address(f.AddressOf(op.Value())))
}

// Interpret implements [interp.Op].
func (op CallIndirectOp) Interpret(f *interp.Frame) {
	f.CallAddress(op.Op, op.Callee(), op.CalleeOperands())
}

// A function with the attribute EmitCInterface has a twin that suits C, whose name has a prefix.
const (
	EmitCInterface   = "llvm.emit_c_interface"
	CInterfacePrefix = "_mlir_ciface_"
)

// CInterface implements [interp.CInterfaced].
func (op FuncOp) CInterface() string {
	if op.DiscardableAttrs().Get(EmitCInterface) == nil {
		return ""
	}
	return CInterfacePrefix + op.SymName()
}
