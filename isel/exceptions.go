package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An invoke arrives as a plain call, and then an invoke of [llvm.LastCall] that passes nothing and has a pad
// to itself. Its block becomes three: one that ends at the call, one where the unwinder lands, and the rest.

// exceptionState is what is known of the exceptions of one function.
type exceptionState struct {
	types     []asm.Ref
	selectors map[asm.Ref]uint32
	clauses   []asm.Clauses // By the Imm of an [asm.AfterCall].

	// These describe the invoke whose call has yet to be selected.
	invoked *ir.Op
	rest    asm.Block
}

// selectorOf returns the number by which the function's pads know the type info that op is given.
func (s *Selector) selectorOf(op *ir.Op, info *ir.Value) uint32 {
	if cast, ok := ir.DefinedBy[llvm.BitcastOp](info); ok {
		info = cast.Arg()
	}
	t, h := asm.AnyException, &s.handling
	if address, ok := ir.DefinedBy[llvm.AddressOfOp](info); ok {
		t = s.reference(address.GlobalName())
	} else if _, isNull := ir.DefinedBy[llvm.ZeroOp](info); !isNull {
		s.refuse(op, unsupported+"its type info is neither null nor the address of a global")
	}
	if h.selectors == nil {
		h.selectors = map[asm.Ref]uint32{}
	}
	if h.selectors[t] == 0 {
		h.types = append(h.types, t)
		h.selectors[t] = uint32(len(h.types))
	}
	return h.selectors[t]
}

func (s *Selector) surveyTypeID(op llvm.EHTypeIDForOp, v *value) {
	if v.kind != I32 && v.kind != I64 {
		s.refuse(op.Op, unsupported+"its result must be an i32")
	}
	v.form, v.bits, v.hasEffect = literal, int64(s.selectorOf(op.Op, op.TypeInfo())), false
}

// selectLandingpad has nothing to emit, since the exception arrives where the call is.
func (s *Selector) selectLandingpad(op *ir.Op) {
	if e := op.Block().OnlyPredecessor(); e == nil || e.Op().Def() != llvm.InvokeDef || e.Op().Successors()[0].Target() == op.Block() || op.Prev() != nil {
		s.refuse(op, unsupported+"it is not where the exception of an 'llvm.invoke' leads")
	}
}

func (s *Selector) selectInvoke(op *ir.Op) {
	invoke, h := llvm.InvokeOp{Op: op}, &s.handling
	for h.invoked = op; h.invoked != nil && h.invoked.Def() != llvm.CallDef; {
		h.invoked = h.invoked.Prev()
	}
	if pad := invoke.UnwindDest().Target(); invoke.Callee() != llvm.LastCall || h.invoked == nil || len(pad.Args()) > 0 || s.fn.Personality() == "" {
		s.refuse(op, unsupported+"it has not been legalized")
		h.invoked = nil
	}
	h.rest = s.Func.NewBlock()
	s.block = h.rest
	s.selectBr(op)
}

// land ends the block at the call just emitted, and goes on in the rest. Where an exception
// lands, finish must do what it would after a return, but with the pad's result.
func (s *Selector) land(finish func(result *ir.Value)) {
	h, block := &s.handling, s.op.Block()
	unwind := llvm.InvokeOp{Op: block.Last()}.UnwindDest()
	pad := llvm.LandingpadOp{Op: unwind.Target().First()}
	clauses := asm.Clauses{Cleanup: pad.Cleanup()}
	for _, clause := range pad.Clauses() {
		clauses.Catches = append(clauses.Catches, s.selectorOf(pad.Op, clause.Value()))
	}
	s.Emit(asm.Inst{Op: asm.AfterCall, Imm: int64(len(h.clauses))})
	h.clauses, h.invoked = append(h.clauses, clauses), nil

	landing := s.Func.NewBlock()
	s.Func.AddEdge(s.blocks[block.ID()], h.rest)
	s.Func.AddEdge(s.blocks[block.ID()], landing)
	s.startBlock(landing)
	finish(pad.Result())
	s.Emit(asm.Inst{Op: asm.Jump})
	s.addEdge(exit{edge: unwind})
	s.startBlock(h.rest)
}
