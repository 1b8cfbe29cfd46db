package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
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

	target     Target
	convention *Convention
	buffer     *asm.Buffer
	rules      []func(*ir.Op) // By the id of the declaration.

	fn       llvm.FuncOp
	name     string
	start    asm.Label // Before the prologue.
	incoming argArea
	err      error

	orderer   orderer
	values    []value     // By id.
	blocks    []asm.Block // By id.
	sources   []*ir.Value
	constants [64]constant

	op      *ir.Op    // The one being selected.
	block   asm.Block // The one being ended.
	code    []asm.Inst
	runs    []int // Where in code each op's instructions start.
	list    []asm.Reg
	forward []asm.Block
	placed  []Placed
	encoding
}

// NewSelector returns a selector with the rules that all targets share. Constants and
// symbols go in buffer, which is the one that the target encodes into.
func NewSelector(opts Options, convention *Convention, buffer *asm.Buffer) *Selector {
	s := &Selector{Options: opts, convention: convention, buffer: buffer}
	s.Unwind = Unwinder{buffer: buffer, convention: convention}
	s.Rule(s.selectDivide, llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef)
	s.Rule(s.selectAlloca, llvm.AllocaDef)
	s.Rule(s.selectBr, llvm.BrDef)
	s.Rule(s.selectCondBr, llvm.CondBrDef)
	s.Rule(s.selectCall, llvm.CallDef)
	s.Rule(s.selectReturn, llvm.ReturnDef)
	s.Rule(s.selectLibm, llvm.FRemDef)
	s.Rule(s.selectLibm, llvm.Intrinsics...)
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

// Emit adds an instruction for the current op. Its location is that op's id.
func (s *Selector) Emit(in asm.Inst) {
	in.Loc = uint32(s.op.ID())
	s.code = append(s.code, in)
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

func (s *Selector) selectFunction(fn llvm.FuncOp) error {
	s.Func.Reset()
	s.buffer.Reset()
	s.fn, s.name, s.err, s.Frame = fn, fn.SymName(), nil, Frame{}
	s.code, s.runs, s.constants = s.code[:0], s.runs[:0], [len(s.constants)]constant{}
	s.start = s.buffer.NewLabel()
	s.buffer.Bind(s.start)

	order := s.orderer.layOut(fn.Body())
	if s.survey(order); s.err != nil {
		return s.err
	}
	s.incoming = s.assignParams()
	s.Frame.Popped = s.incoming.popped
	for _, b := range slices.Backward(order) {
		s.selectBlock(b)
	}
	if s.err != nil {
		return s.err
	}
	s.Frame.Outgoing, s.Frame.Locals = asm.AlignUp(s.Frame.Outgoing, stackAlign), asm.AlignUp(s.Frame.Locals, stackAlign)

	f, end := &s.Func, len(s.code)
	f.Insts = slices.Grow(f.Insts, len(s.code))
	for _, start := range slices.Backward(s.runs) {
		for i := start; i < end; i++ {
			if in := &s.code[i]; in.Op == placeOp {
				f.Place(asm.Block(in.Imm))
			} else {
				f.Append(*in)
			}
		}
		end = start
	}
	return nil
}

func (s *Selector) selectBlock(b *ir.Block) {
	s.block = s.blocks[b.ID()]
	for s.op = b.Last(); s.op != nil; s.op = s.op.Prev() {
		op, v := s.op, &s.values[s.op.ID()]
		if result := op.Result(); result != nil {
			v = &s.values[result.ID()]
		}
		if v.mask != asm.NoReg {
			s.runs = append(s.runs, len(s.code))
			s.DefineMask(v.mask, op)
		}
		if v.hasEffect || v.reg != asm.NoReg && v.form == computed {
			s.runs = append(s.runs, len(s.code))
			s.rules[op.Def().ID()](op)
		}
	}
	s.op, s.runs = b.First(), append(s.runs, len(s.code))
	s.startBlock(s.blocks[b.ID()])
	if b.IsEntry() {
		s.receiveParams()
	} else if s.Guarded && s.orderer.isLoopHead(b) {
		s.Emit(asm.Inst{Op: asm.Poll})
	}
}

// survey learns what selection needs to know before it goes backwards, and refuses
// what it could not select.
func (s *Selector) survey(order []*ir.Block) {
	arena := s.fn.Body().Arena()
	s.values, s.blocks = ir.Zeroed(s.values, arena.NumValues()), ir.Zeroed(s.blocks, arena.NumBlocks())
	s.sources = s.sources[:0]
	epoch, ops := uint32(0), 0
	for _, b := range order {
		s.list = s.list[:0]
		for _, arg := range b.Args() {
			if s.surveyType(s.fn.Op, arg); arg.IsUsed() && !b.IsEntry() {
				s.list = append(s.list, s.Reg(arg))
			}
		}
		s.blocks[b.ID()] = s.Func.NewBlock(s.list...)
		for op := b.First(); op != nil; op = op.Next() {
			v := &s.values[op.ID()]
			if result := op.Result(); result != nil {
				v = s.surveyType(op, result)
			}
			s.surveyOp(op, v)
			if id := op.Def().ID(); v.form == computed && (id >= len(s.rules) || s.rules[id] == nil) {
				s.refuse(op, "cannot be compiled to machine code")
			}
			if v.epoch = epoch; v.hasEffect {
				epoch++
			}
			ops++
		}
	}
	s.code, s.Func.Values = slices.Grow(s.code, ops+2*len(order)), slices.Grow(s.Func.Values, ops)
}

func (s *Selector) surveyType(op *ir.Op, of *ir.Value) *value {
	v := &s.values[of.ID()]
	if v.kind = kindOf(of.Type()); v.kind == 0 {
		s.refuse(op, "has a value of type '%s'; machine code can hold only i1, i8, i16, i32, i64, f32, f64 and pointers", of.Type())
	}
	return v
}

func (s *Selector) surveyOp(op *ir.Op, v *value) {
	switch op.Def() {
	case llvm.ConstantDef:
		v.form = literal
		switch a := op.AttrAt(0).(type) {
		case ir.IntegerAttr:
			v.bits = a.Int().Signed()
		case ir.FloatAttr:
			v.bits = int64(a.Bits())
		}
		v.maskable = v.kind == I1
	case llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef:
		v.form = literal
	case llvm.AddressOfDef:
		v.form = symbol
	case llvm.AllocaDef:
		s.surveyAlloca(llvm.AllocaOp{Op: op}, v)
	case llvm.LoadDef:
		v.hasEffect = llvm.LoadOp{Op: op}.Volatile()
		v.isPlainLoad = !v.hasEffect
	case llvm.TruncDef, llvm.PtrToIntDef, llvm.IntToPtrDef, llvm.BitcastDef:
		if from := s.Kind(op.Operand(0)); from.Class() == v.kind.Class() && from >= v.kind {
			s.makeAlias(v, op.Operand(0))
		}
	case llvm.FCmpDef:
		v.maskable = true
	case llvm.AndDef, llvm.OrDef, llvm.XOrDef, llvm.SelectDef:
		v.maskable = v.kind == I1
		for i := range op.Operands() {
			v.maskable = v.maskable && s.Maskable(op.Operand(i))
		}
	default:
		v.hasEffect = !op.IsRemovable()
	}
}

// surveyAlloca gives a fixed place in the frame to a variable that is made only once.
func (s *Selector) surveyAlloca(op llvm.AllocaOp, v *value) {
	layout, static := op.StaticLayout()
	if !static || !op.Block().IsEntry() || layout.Align > stackAlign || !op.IsUsed() {
		return
	}
	v.form, v.bits = local, asm.AlignUp(int64(s.Frame.Locals), layout.Align)
	if v.bits+layout.Size > MaxFrameSize {
		s.refuse(op.Op, "takes the function's stack frame over the limit of %d bytes", MaxFrameSize)
		return
	}
	s.Frame.Locals = int32(v.bits + layout.Size)
}
