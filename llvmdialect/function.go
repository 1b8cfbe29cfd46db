package llvm

import (
	"reflect"
	"slices"
	"sync"

	"github.com/ksc/ksc/ir"
)

var functionOps = []*ir.OpDef{
	{
		Name:    "func",
		Summary: "defines a function, or declares one if its body is empty",
		Attrs: ir.FunctionAttrs(slices.Concat(
			attrs(linkage, convention, unnamedAddr, visibility, dsoLocal, comdat, alignment, memoryEffects,
				optional("personality", ir.SymbolKind), optional("passthrough", ir.ArrayKind),
				optional("function_entry_count", ir.I64Kind), optional("intel_reqd_sub_group_size", ir.I32Kind),
				recordAttr("vscale_range", "llvm.vscale_range").OrAbsent(), recordAttr("frame_pointer", "llvm.framePointerKind").OrAbsent(),
				recordAttr("target_features", "llvm.target_features").OrAbsent(), recordAttr("vec_type_hint", "llvm.vec_type_hint").OrAbsent(),
				recordAttr("uwtable_kind", "llvm.uwtableKind").OrAbsent()),
			each(ir.FlagKind, "always_inline", "inline_hint", "optimize_none", "no_unwind", "will_return", "convergent", "arm_streaming",
				"arm_locally_streaming", "arm_streaming_compatible", "arm_new_za", "arm_in_za", "arm_out_za", "arm_inout_za", "arm_preserves_za"),
			each(ir.StringKind, "section", "garbageCollector", "target_cpu", "tune_cpu", "reciprocal_estimates", "prefer_vector_width",
				"denormal_fp_math", "denormal_fp_math_f32", "fp_contract", "instrument_function_entry", "instrument_function_exit"),
			each(ir.BoolKind, "no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math"),
			each(ir.I32ArrayKind, "work_group_size_hint", "reqd_work_group_size"),
		)...),
		Regions: []string{"body"},
		Traits:  ir.Isolated | ir.Symbol | ir.AffineScope | ir.AutomaticAllocationScope,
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

// The calling conventions that belong to no one target. The others have only names.
const (
	// CCC is the target's C convention.
	CCC CConv = iota
	// TailCC guarantees that a call marked [Tail] between two such functions uses no stack.
	TailCC
	// FastCC and ColdCC leave the choice to the compiler.
	FastCC
	ColdCC
)

var conventions = &ir.Enum{Go: reflect.TypeFor[CConv](), Mnemonic: "llvm.cconv", Cases: []string{
	"ccc", "tailcc", "fastcc", "coldcc", "cc_10", "cc_11", "anyregcc", "preserve_mostcc", "preserve_allcc", "swiftcc", "cxx_fast_tlscc",
	"cfguard_checkcc", "swifttailcc", "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc", "msp430_intrcc",
	"x86_thiscallcc", "ptx_kernelcc", "ptx_devicecc", "spir_funccc", "spir_kernelcc", "intel_ocl_bicc", "x86_64_sysvcc", "win64cc",
	"x86_vectorcallcc", "hhvmcc", "hhvm_ccc", "x86_intrcc", "avr_intrcc", "avr_builtincc", "amdgpu_vscc", "amdgpu_gscc", "amdgpu_cscc",
	"amdgpu_kernelcc", "x86_regcallcc", "amdgpu_hscc", "msp430_builtincc", "amdgpu_lscc", "amdgpu_escc", "aarch64_vectorcallcc",
	"aarch64_sve_vectorcallcc", "wasm_emscripten_invokecc", "amdgpu_gfxcc", "m68k_intrcc",
}}

// String returns the convention's keyword.
func (c CConv) String() string { return conventions.Cases[c] }

var convention = conventions.Defaulted("CConv", uint32(CCC))

// These are boxed once, because most calls of a program may carry them.
var (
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

// IsPlainC reports whether a function, lowered or not, has C's convention and is not variadic.
func IsPlainC(function *ir.Op) bool {
	if lowered, ok := ir.Is[FuncOp](function); ok {
		return lowered.CConv() != TailCC && !lowered.IsVariadic()
	}
	requests := function.DiscardableAttrs()
	return requests.Get(convention.Name) != tailCCAttr && requests.Get(varargs) != ir.BoolAttrOf(true)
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

// IsOpaque implements [ir.Function].
func (op FuncOp) IsOpaque() bool {
	return op.Linkage().IsWeak() || op.IsVariadic() || ir.CopiesArguments(op.Op)
}

// JumpDef implements [ir.Function].
func (FuncOp) JumpDef() *ir.OpDef { return BrDef }

// AddEntry gives a function its first block, with an argument for each parameter.
func (op FuncOp) AddEntry() *ir.Block { return op.Body().AddBlock(op.Type().Params.Items()...) }

// Verify implements [ir.Verifier].
func (op FuncOp) Verify() error {
	t, ok := op.FunctionType().(FuncType)
	switch isDeclaration := op.Body().Entry() == nil; {
	case !ok:
		return op.Errorf("attribute 'function_type' must be an '!llvm.func'")
	case op.Linkage() == Common:
		return op.Errorf("functions cannot have 'common' linkage")
	case isDeclaration && op.Linkage() != External && op.Linkage() != ExternWeak:
		return op.Errorf("must have external linkage if it has no body")
	case !isCompatible(t):
		return op.Errorf("can take and return only LLVM types")
	case isDeclaration:
	case op.NoInline() && op.AlwaysInline():
		return op.Errorf("no_inline and always_inline attributes are incompatible")
	case op.OptimizeNone() && !op.NoInline():
		return op.Errorf("with optimize_none must also be no_inline")
	}
	if err := op.verifyPassing(op.ArgAttrs(), t.Params.Items(), false); err != nil {
		return err
	}
	return op.verifyPassing(op.ResAttrs(), t.Results.Items(), true)
}

// passingRule returns what an attribute of a parameter must hold and be on, and whether a result may have it.
func passingRule(name string) (holds func(ir.Attribute) bool, on ir.Constraint, suitsResult bool) {
	switch name {
	case "llvm.noalias", "llvm.nonnull":
		return ir.IsAttr[ir.UnitAttr], pointer, true
	case "llvm.readonly", "llvm.readnone", "llvm.writeonly", "llvm.nest", "llvm.nocapture", "llvm.nofree":
		return ir.IsAttr[ir.UnitAttr], pointer, false
	case "llvm.sret", "llvm.byval", "llvm.byref", "llvm.inalloca", "llvm.preallocated":
		return ir.IsAttr[ir.TypeAttr], pointer, false
	case "llvm.elementtype":
		return ir.IsAttr[ir.TypeAttr], pointer, true
	case "llvm.signext", "llvm.zeroext":
		return ir.IsAttr[ir.UnitAttr], integer, true
	case "llvm.align", "llvm.dereferenceable", "llvm.dereferenceable_or_null":
		return ir.IsAttr[ir.IntegerAttr], pointer, true
	case "llvm.alignstack":
		return ir.IsAttr[ir.IntegerAttr], anyValue, false
	case "llvm.noundef", "llvm.inreg":
		return ir.IsAttr[ir.UnitAttr], anyValue, true
	case "llvm.returned":
		return ir.IsAttr[ir.UnitAttr], anyValue, false
	}
	return ir.IsAttr[ir.Attribute], anyValue, name != "llvm.allocalign" && name != "llvm.allocptr"
}

// CopiedLayout returns the layout of the copy that a callee gets of an argument whose attributes have llvm.byval.
func CopiedLayout(attrs ir.DictAttr) (ir.Layout, bool) {
	t, _ := attrs.Get("llvm.byval").(ir.TypeAttr)
	layout, ok := ir.LayoutOf(t.Value)
	if align, isGiven := attrs.Get("llvm.align").(ir.IntegerAttr); isGiven {
		layout.Align = align.Int().Signed()
	}
	return layout, ok && layout.Align > 0 && layout.Align <= ir.MaxSize && layout.Align&(layout.Align-1) == 0
}

func (op FuncOp) verifyPassing(dicts ir.ArrayAttr, types []ir.Type, isResult bool) error {
	for i, item := range dicts.Items()[:min(dicts.Len(), len(types))] {
		dict, _ := item.(ir.DictAttr)
		for _, entry := range dict.Entries() {
			switch holds, on, suitsResult := passingRule(entry.Name); {
			case isResult && !suitsResult:
				return op.Errorf("%q is not a valid result attribute", entry.Name)
			case !holds(entry.Value):
				return op.Errorf("%q has the wrong kind of value", entry.Name)
			case isCompatible(types[i]) && !on.Accepts(types[i]):
				return op.Errorf("%q must be attached to %s, but is on '%s'", entry.Name, on.Summary, types[i])
			}
		}
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op FuncOp) VerifyRegions() error {
	var exception ir.Type
	tags := map[ir.Attribute]bool{}
	for block := range op.Body().Blocks() {
		for inner := range block.Ops() {
			var t ir.Type
			switch inner.Def() {
			case BlockTagDef:
				if tags[inner.AttrAt(0)] {
					return inner.Errorf("is a duplicate block tag in the same function")
				}
				tags[inner.AttrAt(0)] = true
				continue
			case LandingpadDef:
				t = inner.Result().Type()
			case ResumeDef:
				t = inner.Operand(0).Type()
			default:
				continue
			}
			if exception != nil && t != exception {
				return op.Errorf("must have one type for all exceptions, but '%s' has '%s'", inner.Name(), t)
			}
			exception = t
		}
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op FuncOp) VerifySymbols(symbols ir.SymbolTable) error {
	return verifyComdat(op.Op, op.Comdat(), symbols)
}
