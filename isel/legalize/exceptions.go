package legalize

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// splitInvokes writes each invoke as a call and then an invoke of [llvm.LastCall], whose edges pass nothing
// and lead to blocks of their own. So all that is done to calls serves both, and a pad
// that several share is an ordinary block, which each reaches from a copy of the landingpad.
func (l *legalizer) splitInvokes(body *ir.Region) {
	l.dropUnreachable(body)
	var invokes []llvm.InvokeOp
	var pads []*ir.Op
	for _, block := range l.dominance.Preorder() {
		if first := block.First(); first.Def() == llvm.LandingpadDef {
			l.checkPad(llvm.LandingpadOp{Op: first})
			pads = append(pads, first)
		}
		if invoke, ok := ir.Is[llvm.InvokeOp](block.Last()); ok {
			l.checkInvoke(invoke)
			invokes = append(invokes, invoke)
		} else if block.Last().Def() == llvm.ResumeDef {
			l.lowerResume(block.Last())
		}
	}
	if l.err != nil {
		return
	}
	for _, pad := range pads {
		pad.Result().ReplaceUses(pad.Block().AddArg(pad.Result().Type()))
	}
	for _, invoke := range invokes {
		l.splitInvoke(invoke)
	}
	for _, pad := range pads {
		pad.Erase()
	}
}

func (l *legalizer) splitInvoke(invoke llvm.InvokeOp) {
	b := &l.b
	if b.Before(invoke.Op); invoke.Callee() != llvm.LastCall {
		call := llvm.Call(b, nil, ir.ValuesOf(invoke.OwnOperands())...)
		for i, attr := range llvm.InvokeDef.Attrs {
			if at := llvm.CallDef.AttrIndex(attr.Name); at >= 0 {
				call.SetAttrAt(at, invoke.AttrAt(i))
			}
		}
		if result := invoke.Result(); result != nil {
			result.ReplaceUses(call.AddResult(result.Type()))
		}
	}
	normal, unwind, body := invoke.NormalDest(), invoke.UnwindDest(), invoke.Block().Region()
	returned, thrown := body.AddBlock(), body.AddBlock()
	llvm.Invoke(b, nil, nil, returned, nil, thrown).SetCallee(llvm.LastCall)

	b.AtEnd(returned)
	llvm.Br(b, normal.Target(), ir.ValuesOf(normal.Args())...)

	b.AtEnd(thrown)
	pad := unwind.Target().First()
	exception := l.copyOf(pad, pad.Result().Type(), ir.ValuesOf(pad.Operands())...).Result()
	llvm.Br(b, unwind.Target(), append(ir.ValuesOf(unwind.Args()), exception)...)
	invoke.Erase()
}

// checkInvoke and checkPad have the rules of LLVM that MLIR's verifier leaves out.
func (l *legalizer) checkInvoke(invoke llvm.InvokeOp) {
	if invoke.UnwindDest().Target().First().Def() != llvm.LandingpadDef {
		l.refuse(invoke.Op, "does not lead to an 'llvm.landingpad'")
	}
	if !invoke.IsUsed() {
		return
	}
	returned, hasResult := invoke.NormalDest().Target(), true
	for e := range returned.Predecessors() {
		hasResult = hasResult && (e == invoke.NormalDest() || l.dominance.Dominates(returned, e.Op().Block()))
	}
	for use := range invoke.Result().Uses() {
		if block := use.Op().Block(); !hasResult || block.Region() == returned.Region() && !l.dominance.Dominates(returned, block) {
			l.refuse(use.Op(), "uses the result of an 'llvm.invoke' where that may not have returned")
		}
	}
}

func (l *legalizer) checkPad(pad llvm.LandingpadOp) {
	if pad.Block().IsEntry() {
		l.refuse(pad.Op, "is in the entry block, where no exception leads")
	}
	for e := range pad.Block().Predecessors() {
		if invoke, ok := ir.Is[llvm.InvokeOp](e.Op()); !ok || e != invoke.UnwindDest() {
			l.refuse(e.Op(), "leads to an 'llvm.landingpad' with no exception")
		}
	}
	for _, clause := range pad.Clauses() {
		if ir.IsA[llvm.ArrayType](clause.Value().Type()) {
			l.refuse(pad.Op, "cannot be compiled to machine code: it has a filter")
		}
	}
	l.checkException(pad.Op, pad.Result().Type())
}

func (l *legalizer) checkException(op *ir.Op, t ir.Type) {
	record, _ := t.(llvm.StructType)
	if fields := record.Fields(); len(fields) != 2 || fields[0] != llvm.Ptr || fields[1] != ir.I32 {
		l.refuse(op, "cannot be compiled to machine code: an exception must be an '!llvm.struct<(ptr, i32)>', not '%s'", t)
	}
}

func (l *legalizer) lowerResume(op *ir.Op) {
	const resume = llvm.LibmPrefix + "_Unwind_Resume"
	if l.checkException(op, op.Operand(0).Type()); l.err != nil {
		return
	}
	l.fn.Request(resume, func(b *ir.Builder) { llvm.Func(b, resume, llvm.FuncOf(llvm.Void, []ir.Type{llvm.Ptr}, false)) })
	l.b.Before(op)
	llvm.Call(&l.b, nil, llvm.Extract(&l.b, op.Operand(0), 0)).SetCallee(resume)
	llvm.Unreachable(&l.b)
	op.Erase()
}

// expandLandingpad leaves a struct that is only taken apart, as the result of a call is.
func (l *legalizer) expandLandingpad(op *ir.Op, _ []value) value {
	t := resultType(op)
	if l.checkException(op, t); l.err != nil {
		return value{}
	}
	twin := l.copyOf(op, t, ir.ValuesOf(op.Operands())...).Result()
	return value{t, []*ir.Value{llvm.Extract(&l.b, twin, 0), llvm.Extract(&l.b, twin, 1)}}
}
