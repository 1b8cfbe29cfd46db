package llvm

import (
	"reflect"
	"sync"

	"github.com/ksc/ksc/ir"
)

var bundleSizes = ir.AttrDef{Name: "op_bundle_sizes", Kind: ir.I32ArrayKind, Default: ir.DenseArrayAttr{Elem: ir.I32}}

var functionOps = []*ir.OpDef{
	{
		Name: "intr.assume", GoName: "Assume", Summary: "promises that a condition holds",
		Attrs: attrs(bundleSizes), Operands: ir.Values(ir.BoolLike, "cond"), Format: "$cond `:` type($cond) attr-dict",
	},
	{
		Name:    "func",
		Summary: "defines a function, or declares one if its body is empty",
		Attrs:   ir.FunctionAttrs(linkage, convention, unnamedAddr, visibility),
		Regions: []string{"body"},
		Traits:  ir.Isolated | ir.Symbol,
	},
	{
		Name:    "call",
		Summary: "calls a function by name, or else through its first operand",
		Attrs: []ir.AttrDef{
			{Name: "callee", Kind: ir.SymbolKind, Optional: true},
			convention,
			tailCallKind,
			{Name: "var_callee_type", Kind: ir.TypeKind, Optional: true},
			ir.Flag("no_inline"),
			fastMath,
			bundleSizes,
			passingAttrs[0], passingAttrs[1],
		},
		Operands: ir.Many(anyValue, "callee_operands"),
		Results:  []ir.ValueDef{{Name: "result", Type: anyValue, Count: ir.Optional}},

		EmptyGroups: 1, // Operand bundles.
	},
	{
		Name:     "return",
		Summary:  "leaves a function",
		Operands: []ir.ValueDef{{Name: "arg", Type: anyValue, Count: ir.Optional}},
		Traits:   ir.Terminator | ir.Returns | ir.Pure,
		Format:   "attr-dict ($arg^ `:` type($arg))?",
	},
}

// CConv is a calling convention.
type CConv uint32

// The calling conventions.
const (
	// CCC is the target's C convention.
	CCC CConv = iota
	// TailCC guarantees that a call marked [Tail] between two such functions uses no stack.
	TailCC
	// FastCC and ColdCC leave the choice to the compiler.
	FastCC
	ColdCC
)

var conventions = &ir.Enum{Go: reflect.TypeFor[CConv](), Mnemonic: "llvm.cconv", Cases: []string{"ccc", "tailcc", "fastcc", "coldcc"}}

var convention = conventions.Defaulted("CConv", uint32(CCC))

// TailCallKind says whether a call may reuse its caller's frame.
type TailCallKind uint32

// The kinds of call.
const (
	OrdinaryCall TailCallKind = iota
	// Tail says that the callee cannot reach the caller's stack. A return need not follow.
	Tail
	// MustTail is [Tail] with a return straight after it, and requires that the frame be reused.
	MustTail
	NoTail
)

var tailCallKinds = &ir.Enum{
	Go: reflect.TypeFor[TailCallKind](), Mnemonic: "llvm.tailcallkind",
	Cases: []string{"none", "tail", "musttail", "notail"},
}

var tailCallKind = tailCallKinds.Defaulted("TailCallKind", uint32(OrdinaryCall))

// These are boxed once, because most calls of a program may carry them.
var (
	tailAttr    ir.Attribute = tailCallKinds.Attr(uint32(Tail))
	tailCCAttr  ir.Attribute = conventions.Attr(uint32(TailCC))
	tailCCAttrs              = sync.OnceValue(func() ir.DictAttr { return ir.DictAttr{}.With(convention.Name, tailCCAttr) })
)

// requestedLinkage names the discardable attribute that gives a func.func its linkage.
const requestedLinkage = "llvm.linkage"

// RequestLinkage gives a func.func the linkage that it will have once it is lowered.
func RequestLinkage(function *ir.Op, l Linkage) {
	function.SetAttr(requestedLinkage, linkages.Attr(uint32(l)))
}

// RequestTailCC makes a func.func or a func.call use [TailCC] once it is lowered. A
// function and all calls to it must agree.
func RequestTailCC(op *ir.Op) {
	if op.DiscardableAttrs() == (ir.DictAttr{}) {
		op.SetDiscardableAttrs(tailCCAttrs())
	} else {
		op.SetAttr(convention.Name, tailCCAttr)
	}
}

// Type returns the function's type.
func (op FuncOp) Type() FuncType {
	t, _ := op.FunctionType().(FuncType)
	return t
}

// Signature implements [ir.Function].
func (op FuncOp) Signature() (inputs, results []ir.Type) {
	t := op.Type()
	return t.Params.Items(), t.Results.Items()
}

// IsVariadic implements [ir.VariadicFunction].
func (op FuncOp) IsVariadic() bool { return op.Type().Variadic }

// IsReplaceable implements [ir.Function].
func (op FuncOp) IsReplaceable() bool { return op.Linkage().IsWeak() }

// JumpDef implements [ir.Function].
func (FuncOp) JumpDef() *ir.OpDef { return BrDef }

// AddEntry gives a function its first block, with an argument for each parameter.
func (op FuncOp) AddEntry() *ir.Block { return op.Body().AddBlock(op.Type().Params.Items()...) }

// Verify implements [ir.Verifier].
func (op FuncOp) Verify() error {
	switch t, ok := op.FunctionType().(FuncType); {
	case !ok:
		return op.Errorf("attribute 'function_type' must be an '!llvm.func'")
	case t.Variadic && op.CConv() != CCC:
		return op.Errorf("must use the C convention to be variadic")
	case op.Body().Entry() == nil && op.Linkage() != External && op.Linkage() != ExternWeak:
		return op.Errorf("must have external linkage if it has no body")
	}
	return nil
}

// CallFunc makes a call to a function, with the convention and type that it declares.
func CallFunc(b *ir.Builder, callee FuncOp, arguments ...*ir.Value) CallOp {
	t := callee.Type()
	op := Call(b, nil, arguments...)
	for _, result := range t.Results.Items() {
		op.AddResult(result)
	}
	op.SetCallee(callee.SymName())
	op.SetCConv(callee.CConv())
	if t.Variadic {
		op.SetVarCalleeType(t)
	}
	return op
}

// Target returns the address that an indirect call goes to, or nil if the call is direct.
func (op CallOp) Target() *ir.Value {
	if op.AttrAt(0) != nil {
		return nil
	}
	return op.Operand(0)
}

// Arguments implements [ir.Call].
func (op CallOp) Arguments() []ir.Use {
	if op.AttrAt(0) != nil {
		return op.Operands()
	}
	return op.Operands()[1:]
}

// IsVariadic reports whether the callee takes more arguments than it names.
func (op CallOp) IsVariadic() bool { return op.VarCalleeType() != nil }

// MarkTail implements [ir.TailCall].
func (op CallOp) MarkTail() {
	if op.TailCallKind() == OrdinaryCall {
		op.SetAttrAt(2, tailAttr)
	}
}

// Verify implements [ir.Verifier].
func (op CallOp) Verify() error {
	switch {
	case op.AttrAt(0) == nil && (len(op.Operands()) == 0 || op.Operand(0).Type() != Ptr):
		return op.Errorf("needs a callee, or a pointer as its first operand")
	case op.Target() == nil && op.Callee() == "":
		return op.Errorf("has a callee with no name")
	case len(op.OpBundleSizes()) > 0:
		return op.Errorf("with operand bundles is not supported")
	case op.TailCallKind() == MustTail && !op.isReturned():
		return op.Errorf("is marked 'musttail', so a return of its result must follow it")
	case !op.IsVariadic():
		return nil
	}
	t, ok := op.VarCalleeType().(FuncType)
	if !ok || !t.Variadic || op.CConv() != CCC {
		return op.Errorf("with 'vararg' needs a variadic function type and the C convention")
	}
	return op.verifyAgainst(t)
}

// isReturned reports whether the next op returns just what the call does.
func (op CallOp) isReturned() bool {
	ret, ok := ir.Is[ReturnOp](op.Next())
	return ok && len(ret.Operands()) == len(op.Results()) && (op.Result() == nil || ret.Operand(0) == op.Result())
}

// VerifySymbols implements [ir.SymbolUser].
func (op CallOp) VerifySymbols(symbols ir.SymbolTable) error {
	if op.Target() != nil {
		return nil
	}
	switch callee, ok := ir.Is[FuncOp](symbols[op.Callee()]); {
	case !ok:
		return op.Errorf("'%s' does not reference an 'llvm.func'", op.Callee())
	case callee.CConv() != op.CConv():
		return op.Errorf("does not use the calling convention of '%s'", op.Callee())
	case (callee.Type().Variadic || op.IsVariadic()) && op.VarCalleeType() != callee.FunctionType():
		return op.Errorf("must give the type of its callee as 'vararg' exactly if that is variadic")
	}
	return nil
}

// verifyAgainst checks the call against the type that it gives as vararg.
func (op CallOp) verifyAgainst(t FuncType) error {
	arguments, params := op.Arguments(), t.Params.Items()
	if len(arguments) < len(params) {
		return op.Errorf("has %d arguments for a callee of type '%s'", len(arguments), t)
	}
	for i, param := range params {
		if got := arguments[i].Value().Type(); got != param {
			return op.Errorf("argument #%d must be '%s', but got '%s'", i, param, got)
		}
	}
	if result := op.Result(); result == nil && t.Result() != Void || result != nil && result.Type() != t.Result() {
		return op.Errorf("must have the result of its callee, '%s'", t.Result())
	}
	return nil
}
