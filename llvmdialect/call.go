package llvm

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// The values in operand bundles are the last of an op's own operands.
var (
	bundleSizes = ir.AttrDef{Name: "op_bundle_sizes", Kind: ir.I32ArrayKind, Default: ir.DenseArrayAttr{Elem: ir.I32}}
	bundleTags  = arrayAttr("op_bundle_tags", "strings", ir.IsAttr[ir.StringAttr]).OrAbsent()

	callee        = optional("callee", ir.SymbolKind)
	varCalleeType = optional("var_callee_type", ir.TypeKind)
	memoryEffects = recordAttr("memory_effects", "llvm.memory_effects").OrAbsent()
	callResult    = ir.Maybe(anyValue, "result")

	asmDialects = &ir.Enum{Go: reflect.TypeFor[uint32](), Storage: ir.I64, Cases: []string{"att", "intel"}}
)

var callOps = []*ir.OpDef{
	{
		Name:    "call",
		Summary: "calls a function by name, or else through its first operand",
		Attrs: slices.Concat(
			attrs(callee, convention, tailCallKind, varCalleeType, fastMath, bundleSizes, bundleTags, memoryEffects), passingAttrs, aliasAttrs,
			each(ir.FlagKind, "no_inline", "always_inline", "inline_hint", "convergent", "no_unwind", "will_return")),
		Operands:     ir.Many(anyValue, "callee_operands"),
		Results:      callResult,
		TailSegments: bundleSizes.Name,
	},
	{
		Name:         "invoke",
		Summary:      "calls a function, and goes to its second block if that throws",
		Attrs:        append(attrs(callee, convention, varCalleeType, branchWeights, bundleSizes, bundleTags), passingAttrs...),
		Operands:     ir.Many(anyValue, "callee_operands"),
		Results:      callResult,
		Successors:   []string{"normalDest", "unwindDest"},
		Traits:       ir.Terminator,
		TailSegments: bundleSizes.Name,
	},
	{
		Name:     "landingpad",
		Summary:  "is the exception that an invoke caught",
		Attrs:    attrs(ir.Flag("cleanup")),
		Operands: ir.Many(anyValue, "clauses"),
		Results:  anyResult,
		Traits:   ir.StartsBlock,
	},
	{
		Name:     "resume",
		Summary:  "throws a caught exception on",
		Operands: ir.Values(anyValue, "value"),
		Traits:   ir.Terminator,
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name:         "call_intrinsic",
		Summary:      "calls any of LLVM's intrinsics by name",
		Attrs:        append(attrs(required("intrin", ir.StringKind), fastMath, bundleSizes, bundleTags), passingAttrs...),
		Operands:     ir.Many(anyValue, "args"),
		Results:      callResult,
		TailSegments: bundleSizes.Name,
	},
	{
		Name:    "inline_asm",
		Summary: "runs assembly text",
		Attrs: attrs(required("asm_string", ir.StringKind), required("constraints", ir.StringKind), ir.Flag("has_side_effects"), ir.Flag("is_align_stack"),
			tailCallKinds.Defaulted("tail_call_kind", 0), asmDialects.Required("asm_dialect").OrAbsent(), optional("operand_attrs", ir.ArrayKind)),
		Operands: ir.Many(anyValue, "args"),
		Results:  callResult,
		Format: "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? (`tail_call_kind` `=` $tail_call_kind^)? " +
			"(`asm_dialect` `=` $asm_dialect^)? (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints " +
			"operands `:` functional-type(operands, results)",
	},
	intr("Assume", "assume", "promises that a condition holds", "",
		append(ir.Values(ir.BoolLike, "cond"), ir.Many(anyValue, "op_bundle_operands")...), nil, bundleSizes, bundleTags),
}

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

// tailAttr is boxed once, because most calls of a program may carry it.
var tailAttr ir.Attribute = tailCallKinds.Attr(uint32(Tail))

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
func (op CallOp) Arguments() []ir.Use { return argumentsOf(op.Op, op.OpBundleSizes()) }

// argumentsOf returns the operands that come after any target, and before the bundles.
func argumentsOf(op *ir.Op, bundles []int64) []ir.Use {
	uses := op.OwnOperands()
	if op.AttrAt(0) == nil {
		uses = uses[1:]
	}
	return uses[:int64(len(uses))-sum(bundles)]
}

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

// IsVariadic reports whether the callee takes more arguments than it names.
func (op CallOp) IsVariadic() bool { return op.VarCalleeType() != nil }

// MarkTail implements [ir.TailCall].
func (op CallOp) MarkTail() {
	if op.TailCallKind() == OrdinaryCall {
		op.SetAttrAt(2, tailAttr)
	}
}

// IsTail implements [ir.TailCall].
func (op CallOp) IsTail() bool { return op.TailCallKind() == Tail || op.TailCallKind() == MustTail }

// verifyBundles checks the bundles of an op whose first few operands cannot be in one.
func verifyBundles(op *ir.Op, few int, sizes []int64, tags ir.ArrayAttr) error {
	switch {
	case len(sizes) != tags.Len():
		return op.Errorf("expected %d operand bundle tags, but actually got %d", len(sizes), tags.Len())
	case len(sizes) > 0 && (slices.Min(sizes) < 0 || sum(sizes) > int64(len(op.OwnOperands())-few)):
		return op.Errorf("has operand bundles that do not fit its operands")
	}
	return nil
}

// verifyCall checks what a call and an invoke have in common.
func verifyCall(op *ir.Op, variadic ir.Type, bundles []int64, tags ir.ArrayAttr) error {
	targets := 0
	switch name := op.AttrAt(0); {
	case name == ir.SymbolAttr(""):
		return op.Errorf("has a callee with no name")
	case name != nil:
	case len(op.OwnOperands()) == 0 || !ir.IsA[PointerType](op.Operand(0).Type()):
		return op.Errorf("needs a callee, or a pointer as its first operand")
	default:
		targets = 1
	}
	if err := verifyBundles(op, targets, bundles, tags); err != nil || variadic == nil {
		return err
	}
	t, _ := variadic.(FuncType)
	arguments, params := argumentsOf(op, bundles), t.Params.Items()
	switch result := op.Result(); {
	case !t.Variadic:
		return op.Errorf("expected var_callee_type to be a variadic function type")
	case len(arguments) < len(params):
		return op.Errorf("has %d arguments for a callee of type '%s'", len(arguments), t)
	case result == nil && t.Result() != Void || result != nil && result.Type() != t.Result():
		return op.Errorf("must have the result of its callee, '%s'", t.Result())
	}
	for i, param := range params {
		if got := arguments[i].Value().Type(); got != param {
			return op.Errorf("argument #%d must be '%s', but got '%s'", i, param, got)
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op CallOp) Verify() error {
	return verifyCall(op.Op, op.VarCalleeType(), op.OpBundleSizes(), op.OpBundleTags())
}

// VerifySymbols implements [ir.SymbolUser].
func (op CallOp) VerifySymbols(symbols ir.SymbolTable) error {
	if op.Target() != nil {
		return nil
	}
	switch callee := symbols[op.Callee()]; {
	case callee.Def() != FuncDef && callee.Def() != IFuncDef:
		return op.Errorf("'%s' does not reference an 'llvm.func'", op.Callee())
	case !op.IsVariadic() && callee.Typed().(ir.VariadicFunction).IsVariadic():
		return op.Errorf("missing var_callee_type attribute for vararg call")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op InvokeOp) Verify() error {
	if _, ok := ir.Is[LandingpadOp](op.UnwindDest().Target().First()); !ok {
		return op.Errorf("first operation in unwind destination should be a llvm.landingpad operation")
	}
	if err := verifyWeights(op.Op, op.BranchWeights()); err != nil {
		return err
	}
	return verifyCall(op.Op, op.VarCalleeType(), op.OpBundleSizes(), op.OpBundleTags())
}

// enclosingFunction returns the nearest function around op, if there is one.
func enclosingFunction(op *ir.Op) (FuncOp, bool) {
	for op != nil && op.Def() != FuncDef {
		op = op.Parent()
	}
	return ir.Is[FuncOp](op)
}

// Verify implements [ir.Verifier].
func (op LandingpadOp) Verify() error {
	if f, ok := enclosingFunction(op.Op); ok && f.Personality() == "" {
		return op.Errorf("needs to be in a function with a personality")
	}
	if !op.Cleanup() && len(op.Clauses()) == 0 {
		return op.Errorf("expects at least one clause or cleanup attribute")
	}
	for i, clause := range ir.ValuesOf(op.Clauses()) {
		if cast, ok := ir.DefinedBy[BitcastOp](clause); ok {
			clause = cast.Arg()
		}
		_, isNull := ir.DefinedBy[ZeroOp](clause)
		if _, isGlobal := ir.DefinedBy[AddressOfOp](clause); !isNull && !isGlobal && !ir.IsA[ArrayType](clause.Type()) {
			return op.Errorf("clause #%d is not a known constant - null, addressof, bitcast", i)
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op CallIntrinsicOp) Verify() error {
	if !strings.HasPrefix(op.Intrin(), "llvm.") && !strings.HasPrefix(op.Intrin(), "ksc.") { // The back end has its own.
		return op.Errorf("intrinsic name must start with 'llvm.'")
	}
	return verifyBundles(op.Op, 0, op.OpBundleSizes(), op.OpBundleTags())
}

// Verify implements [ir.Verifier].
func (op AssumeOp) Verify() error {
	return verifyBundles(op.Op, 1, op.OpBundleSizes(), op.OpBundleTags())
}

// Verify implements [ir.Verifier].
func (op InlineAsmOp) Verify() error {
	if op.TailCallKind() == MustTail {
		return op.Errorf("tail call kind 'musttail' is not supported by this operation")
	}
	return nil
}
