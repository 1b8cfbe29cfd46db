package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Selector is the state of selection, and what a target's rules are written against.
type Selector struct {
	Options
	// Func is the function being built, and Frame what it needs on the stack.
	Func   asm.Func
	Frame  Frame
	Unwind Unwinder
	// DefineMask selects the code that sets dst to the [Selector.Mask] of op's result.
	// A target that asks for masks sets it.
	DefineMask func(dst asm.Reg, op *ir.Op)
	// AddVectorRules calls [Selector.VectorRule]. Most programs never need it.
	AddVectorRules func()

	target     Target
	convention *Convention
	buffer     *asm.Buffer
	forms      []asm.Form
	rules      []func(*ir.Op) // By the id of the declaration.

	vectorRules     []func(*ir.Op)
	vectorConstants map[string]asm.Reg

	fn        llvm.FuncOp
	name      string
	start     asm.Label // Before the prologue.
	incoming  argArea
	params    []Passing // As far as any has attributes.
	args      []Passing // Likewise, of the call being selected.
	variadics variadics
	err       error

	orderer   blockOrderer
	values    []value     // By id.
	blocks    []asm.Block // By id.
	sources   []*ir.Value
	fields    []asm.Reg
	constants [64]constant
	tables    []jumpTable
	toExpand  []*ir.Op
	pairing   divRemPair
	handling  exceptionState

	op    *ir.Op     // The one being selected.
	block asm.Block  // The one being ended.
	code  []asm.Inst // Of op.
	// The instructions of the ops after it fill selected from the end, down to room.
	selected []asm.Inst
	room     int
	starts   []blockStart // The last first.
	list     []asm.Reg

	placer     blockPlacer
	enter      [2]asm.Inst
	framesLate bool // Some placed block has enter as its code.
	encoding
}

// NewSelector returns a selector with the rules that all targets share. Constants and
// symbols go in buffer, which is the one that the target encodes into.
func NewSelector(opts Options, convention *Convention, buffer *asm.Buffer) *Selector {
	s := &Selector{Options: opts, convention: convention, buffer: buffer}
	s.rules = make([]func(*ir.Op), 0, llvm.SwitchDef.ID()+1) // About the last.
	s.Unwind = Unwinder{buffer: buffer, convention: convention}
	s.Rule(s.selectDivide, llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef)
	s.Rule(s.selectAlloca, llvm.AllocaDef)
	s.Rule(s.selectBr, llvm.BrDef)
	s.Rule(s.selectCondBr, llvm.CondBrDef)
	s.Rule(s.selectCall, llvm.CallDef)
	s.Rule(s.selectInvoke, llvm.InvokeDef)
	s.Rule(s.selectLandingpad, llvm.LandingpadDef)
	s.Rule(s.selectReturn, llvm.ReturnDef)
	s.Rule(s.selectSwitch, llvm.SwitchDef)
	s.intrinsicRules()
	return s
}

// Rule sets the function that selects some kinds of op. It must define the register
// that [Selector.Reg] gives for the op's result.
func (s *Selector) Rule(rule func(*ir.Op), defs ...*ir.OpDef) {
	for _, def := range defs {
		*ir.At(&s.rules, def.ID()) = rule
	}
}

// placeOp marks the start of the block Imm among the selected instructions.
const placeOp = ^asm.Opcode(0)

// A blockStart says how many instructions there are from the start of a block to the end of the function.
type blockStart struct {
	block asm.Block
	left  uint32
}

// Emit adds an instruction for the current op. Its location is that op's id.
func (s *Selector) Emit(in asm.Inst) {
	s.code = append(s.code, in)
	s.Last().Loc = uint32(s.op.ID())
}

// Copy moves a value into or out of a physical register.
func (s *Selector) Copy(dst, src asm.Reg) {
	s.Emit(asm.Inst{Op: asm.Copy, Regs: [4]asm.Reg{dst, src}})
}

func (s *Selector) startBlock(b asm.Block) {
	s.block = b
	s.Emit(asm.Inst{Op: placeOp, Imm: int64(b)})
}

func (s *Selector) refuse(op *ir.Op, format string, args ...any) {
	if s.err == nil {
		s.err = op.Errorf(format, args...)
	}
}

// selectFunction fills s.Func with the instructions of fn, on virtual registers.
func (s *Selector) selectFunction(fn llvm.FuncOp) error {
	if obstacle := obstacleOf(fn.Op, fn.ArgAttrs()); obstacle != "" {
		return fn.Errorf(unsupported+"it %s", obstacle)
	}
	s.Func.Reset()
	s.variadics, s.tables, s.handling = variadics{}, s.tables[:0], exceptionState{}
	s.buffer.Reset()
	clear(s.vectorConstants)
	s.fn, s.name, s.err, s.Frame = fn, fn.SymName(), nil, Frame{}
	s.code, s.starts, s.constants = s.code[:0], s.starts[:0], [len(s.constants)]constant{}
	s.start = s.buffer.NewLabel()
	s.buffer.Bind(s.start)

	order := s.orderer.layOut(fn.Body())
	if !s.Unoptimized && ifConvert(order) {
		order = s.orderer.layOut(fn.Body())
	}
	if s.survey(order); s.err != nil {
		return s.err
	}
	if len(s.toExpand) > 0 {
		s.expand()
		return s.selectFunction(fn)
	}
	s.incoming = s.assignParams()
	s.Frame.Popped = s.incoming.popped
	for _, b := range slices.Backward(order) {
		s.selectBlock(b)
	}
	if s.err != nil {
		return s.err
	}
	s.Frame.Outgoing, s.Frame.Locals = ints.AlignUp(s.Frame.Outgoing, stackAlign), ints.AlignUp(s.Frame.Locals, stackAlign)

	f := &s.Func
	f.Insts, f.Layout = s.selected[s.room:], ir.Zeroed(f.Layout, len(s.starts))
	total, end := uint32(len(f.Insts)), uint32(len(f.Insts))
	for i, start := range s.starts {
		f.Layout[len(s.starts)-1-i] = start.block
		f.Blocks[start.block].Insts, end = asm.Span{Start: total - start.left, End: end}, total-start.left
	}
	return nil
}

// flush puts the instructions of the current op in front of those of the ops after it.
func (s *Selector) flush() {
	if s.room < len(s.code) {
		s.makeRoom(len(s.code) + len(s.selected)/2)
	}
	for i := len(s.code) - 1; i >= 0; i-- {
		if in := &s.code[i]; in.Op == placeOp {
			s.starts = append(s.starts, blockStart{asm.Block(in.Imm), uint32(len(s.selected) - s.room)})
		} else {
			s.room--
			s.selected[s.room] = *in
		}
	}
	s.code = s.code[:0]
}

func (s *Selector) makeRoom(room int) {
	taken := s.selected[s.room:]
	s.selected, s.room = make([]asm.Inst, room+len(taken)), room
	copy(s.selected[room:], taken)
}

// selectBlock runs the rule of each op that has an effect or whose result has been asked for, last op first.
func (s *Selector) selectBlock(b *ir.Block) {
	s.block = s.blocks[b.ID()]
	for s.op = b.Last(); s.op != nil; s.op = s.op.Prev() {
		op, v := s.op, &s.values[s.op.ID()]
		if result := op.Result(); result != nil {
			v = &s.values[result.ID()]
		}
		if v.mask != asm.NoReg {
			s.DefineMask(v.mask, op)
			s.flush()
		}
		if v.isAtomic {
			s.selectAtomic(op)
			s.flush()
		} else if v.hasEffect || v.reg != asm.NoReg && v.form == computed {
			if v.isVector {
				s.vectorRules[op.Def().ID()](op)
			} else {
				s.rules[op.Def().ID()](op)
			}
			s.flush()
		}
	}
	s.op = b.First()
	s.startBlock(s.blocks[b.ID()])
	if b.IsEntry() {
		s.receiveParams()
	} else if s.Guarded && s.orderer.isLoopHead(b) {
		s.fail(asm.Inst{Op: asm.Poll}, asm.PastLimit)
	}
	s.flush()
}
