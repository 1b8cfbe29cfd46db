package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// instruction returns the text of an op, after any "%name = ".
func (e *exporter) instruction(op *ir.Op) string {
	name, operands := op.Def().Name, op.OwnOperands()
	if op.Def().Dialect() != llvm.Dialect {
		name = ""
	}
	switch name {
	case "add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "lshr", "ashr", "fadd", "fsub", "fmul", "fdiv", "frem":
		return name + " " + e.modifiers() + e.typed(op.Operand(0)) + ", " + e.value(op.Operand(1))
	case "icmp", "fcmp":
		return name + " " + e.modifiers() + caseOf(op.Attr("predicate")) + " " + e.typed(op.Operand(0)) + ", " + e.value(op.Operand(1))
	case "trunc", "zext", "sext", "fptrunc", "fpext", "sitofp", "uitofp", "fptosi", "fptoui", "ptrtoint", "inttoptr", "bitcast", "addrspacecast":
		return name + " " + e.modifiers() + e.list(operands) + " to " + e.typ(op.Result().Type())
	case "fneg", "freeze", "select", "extractelement", "insertelement", "resume", "unreachable":
		return name + " " + e.modifiers() + e.list(operands)
	case "insertvalue", "extractvalue":
		return name + " " + e.list(operands) + ", " + join(op.Attr("position").(ir.DenseArrayAttr).Items(), func(_ int, i int64) string { return fmt.Sprint(i) })
	case "va_arg":
		return "va_arg " + e.list(operands) + ", " + e.typ(op.Result().Type())
	}
	if intrinsic, ok := strings.CutPrefix(name, "intr."); ok {
		return e.intrinsic(intrinsic)
	}
	if text := e.memory(op) + e.control(op) + e.call(op); text != "" {
		return text
	}
	e.refuse()
	return ""
}

// modifiers returns the op's flags, each followed by a space.
func (e *exporter) modifiers() (text string) {
	takesFastMath := e.op.Def() == llvm.FCmpDef || e.op.Result() != nil && ir.IsA[ir.FloatType](ir.ElementOf(e.op.Result().Type()))
	for _, attr := range []string{"overflowFlags", "fastmathFlags", "noWrapFlags"} {
		flags, _ := e.op.Attr(attr).(ir.EnumAttr)
		for bit := 0; flags.Value>>bit != 0 && (takesFastMath || attr != "fastmathFlags"); bit++ {
			if flags.Value>>bit&1 != 0 {
				text += strings.TrimSuffix(flags.Enum.Cases[bit], "_flag") + " "
			}
		}
	}
	return text + e.flag("isExact", "exact ") + e.flag("isDisjoint", "disjoint ") + e.flag("nonNeg", "nneg ")
}

func (e *exporter) memory(op *ir.Op) string {
	volatile, scope, align := e.flag("volatile_", "volatile "), e.text("syncscope", " syncscope(", ")")+" ", e.number("alignment", ", align ", "")
	atomic, ordering := "", ""
	if order := e.word("ordering"); order != "" {
		atomic, ordering = "atomic ", scope+strings.TrimSpace(order)
	}
	switch op := op.Typed().(type) {
	case llvm.AllocaOp:
		space := strings.TrimPrefix(e.typ(op.Result().Type()), "ptr")
		if space != "" {
			space = "," + space
		}
		return "alloca " + e.flag("inalloca", "inalloca ") + e.typ(op.ElemType()) + ", " + e.list(op.Operands()) + align + space
	case llvm.LoadOp:
		return "load " + atomic + volatile + e.typ(op.Result().Type()) + ", " + e.list(op.Operands()) + ordering + align
	case llvm.StoreOp:
		return "store " + atomic + volatile + e.list(op.Operands()) + ordering + align
	case llvm.GEPOp:
		return "getelementptr " + e.modifiers() + e.elementAddress(op, e.typed)
	case llvm.AtomicRMWOp:
		return "atomicrmw " + volatile + caseOf(op.Attr("bin_op")) + " " + e.list(op.Operands()) + ordering + align
	case llvm.CmpXchgOp:
		return "cmpxchg " + e.flag("weak", "weak ") + volatile + e.list(op.Operands()) + scope + e.word("success_ordering") + caseOf(op.Attr("failure_ordering")) + align
	case llvm.FenceOp:
		return "fence" + ordering
	case llvm.ShuffleVectorOp:
		return fmt.Sprintf("shufflevector %s, <%d x i32> <%s>", e.list(op.Operands()), len(op.Mask()), join(op.Mask(), func(_ int, lane int64) string {
			if lane < 0 {
				return "i32 poison"
			}
			return fmt.Sprint("i32 ", lane)
		}))
	}
	return ""
}

func (e *exporter) elementAddress(op llvm.GEPOp, typed func(*ir.Value) string) string {
	text, dynamic := e.typ(op.ElemType())+", "+typed(op.Base()), op.DynamicIndices()
	for _, index := range op.RawConstantIndices() {
		if index == llvm.DynamicIndex {
			text, dynamic = text+", "+typed(dynamic[0].Value()), dynamic[1:]
		} else {
			text += fmt.Sprint(", i32 ", index)
		}
	}
	return text
}

func (e *exporter) control(op *ir.Op) string {
	edges := op.Successors()
	switch op := op.Typed().(type) {
	case llvm.ReturnOp:
		return "ret " + cmp.Or(e.list(op.Operands()), "void")
	case llvm.BrOp:
		return "br " + e.label(&edges[0])
	case llvm.CondBrOp:
		return "br " + e.typed(op.Condition()) + ", " + e.label(&edges[0]) + ", " + e.label(&edges[1])
	case llvm.SwitchOp:
		var text strings.Builder
		t, seen := op.Value().Type(), map[ir.Int]bool{}
		for i := range edges[1:] {
			if seen[op.Case(i)] {
				return e.failf("has two equal cases, which LLVM does not allow")
			}
			seen[op.Case(i)] = true
			fmt.Fprintf(&text, "    %s %s, %s\n", e.typ(t), e.literal(t, op.CaseValues().At(int64(i))), e.label(&edges[i+1]))
		}
		return "switch " + e.typed(op.Value()) + ", " + e.label(&edges[0]) + " [\n" + text.String() + "  ]"
	case llvm.LandingpadOp:
		text := "landingpad " + e.typ(op.Result().Type()) + e.flag("cleanup", " cleanup")
		for _, clause := range ir.ValuesOf(op.Clauses()) {
			if ir.IsA[llvm.ArrayType](clause.Type()) {
				text += " filter " + e.typed(clause)
			} else {
				text += " catch " + e.typed(clause)
			}
		}
		return text
	}
	return ""
}

func (e *exporter) call(op *ir.Op) string {
	switch typed := op.Typed().(type) {
	case llvm.CallOp, llvm.InvokeOp:
		arguments := op.OwnOperands()
		var callee string
		if name, isDirect := op.Attr("callee").(ir.SymbolAttr); isDirect {
			callee = symbol(string(name))
		} else {
			callee, arguments = e.value(arguments[0].Value()), arguments[1:]
		}
		if op.Def() == llvm.CallDef {
			return e.word("TailCallKind") + "call " + e.callOf(callee, arguments, "")
		}
		return "invoke " + e.callOf(callee, arguments, "") + "to " + e.label(&op.Successors()[0]) + " unwind " + e.label(&op.Successors()[1])
	case llvm.CallIntrinsicOp:
		return "call " + e.callOf(symbol(typed.Intrin()), op.Operands(), "")
	case llvm.InlineAsmOp:
		assembly := "asm " + e.flag("has_side_effects", "sideeffect ") + e.flag("is_align_stack", "alignstack ") +
			strings.Replace(e.word("asm_dialect"), "intel", "inteldialect", 1) + quote(typed.AsmString()) + ", " + quote(typed.Constraints())
		return "call " + e.callOf(assembly, op.Operands(), "")
	}
	return ""
}

// callOf returns all of a call from its flags on. Some further arguments may follow the operands.
func (e *exporter) callOf(callee string, operands []ir.Use, further string) string {
	if bundles, _ := e.op.Attr("op_bundle_sizes").(ir.DenseArrayAttr); bundles.Len() > 0 {
		return e.failf("has operand bundles, which cannot be written as LLVM IR")
	}
	t := llvm.Void
	if variadic, ok := e.op.Attr("var_callee_type").(ir.TypeAttr); ok {
		t = variadic.Value
	} else if result := e.op.Result(); result != nil {
		t = result.Type()
	}
	arguments := join(ir.ValuesOf(operands), func(i int, v *ir.Value) string {
		promises := e.passing("arg_attrs", i)
		if e.op.Def().AttrIndex("alignment") >= 0 && i == slices.IndexFunc(e.op.Def().Operands, isAddress) {
			promises += e.number("alignment", " align ", "")
		}
		return e.typ(v.Type()) + promises + " " + e.value(v)
	})
	return fmt.Sprintf("%s%s%s %s(%s) %s", e.modifiers(), e.convention(), e.result(t), callee, strings.TrimPrefix(arguments+further, ", "), e.functionAttributes())
}

// isAddress reports whether an operand of a masked intrinsic is the one that its alignment is about.
func isAddress(operand ir.ValueDef) bool { return operand.Name == "data" || operand.Name == "ptrs" }

// immediates lists the attributes that are the last arguments of an intrinsic, in their order.
var immediates = []string{
	"is_int_min_poison", "is_zero_poison", "bit", "len", "isVolatile", "rw", "hint", "cache", "failureKind", "prob",
	"pos", "rows", "columns", "lhs_rows", "lhs_columns", "rhs_columns",
}

// intrinsic relies on LLVM to declare the function, and to add the types to its name.
func (e *exporter) intrinsic(name string) string {
	for _, family := range []string{"experimental.", "invariant."} {
		if strings.HasPrefix(name, family) { // Their attributes become arguments in ways of their own.
			e.refuse()
		}
	}
	if rest, ok := strings.CutPrefix(name, "va"); ok {
		name = "va_" + rest
	}
	var further string
	if strings.HasPrefix(name, "masked.") && e.op.Result() != nil && len(e.op.Operands()) == 2 {
		further = ", " + e.typ(e.op.Result().Type()) + " poison" // There is nothing to pass through.
	}
	for _, attr := range immediates {
		if a, ok := e.op.Attr(attr).(ir.TypedAttr); ok && e.op.Def().AttrIndex(attr) >= 0 {
			further += ", " + e.typ(a.Type()) + " " + e.literal(a.Type(), a)
		}
	}
	return "call " + e.callOf("@llvm."+name, e.op.Operands(), further)
}
