package isel

import "github.com/ksc/ksc/asm"

// Encoder is the part of a [Target] that turns allocated instructions into bytes.
// Whatever moves the stack pointer or saves a register tells [Selector.Unwind].
type Encoder interface {
	// Prologue builds the frame, and completes [Selector.Frame].
	Prologue()
	// Leave takes the frame down and returns.
	Leave()
	// TailCall takes it down, and jumps to callee or else to [Convention.TailPointer].
	TailCall(callee asm.Mem, shift int32)
	// Encode encodes any other instruction. Its address is located; those of the
	// rest of its block are not.
	Encode(in *asm.Inst, rest []asm.Inst)
	// Goto jumps to a label. BranchTo takes the first edge of an [asm.Branch] to yes,
	// and the second to no or to the next instruction.
	Goto(to asm.Label)
	BranchTo(in *asm.Inst, yes, no asm.Label)
	// Trap calls the trap of guarded code, from inside the frame or before it is built.
	Trap(inFrame bool)
	// Record stores a fault and its file in the context block. It may overwrite any other register.
	Record(fault asm.Fault, file asm.Mem)
	Finish(name string) *asm.Symbol
}

// noLabel is the function's start, to which no block leads.
const noLabel asm.Label = 0

// encoding is the state of the pass that encodes a function.
type encoding struct {
	inst      asm.Inst
	frame     Frame     // As it is once it is built.
	next      asm.Label // Of the block that this one falls into.
	exit      asm.Label // A block that only returns, and is short enough to repeat.
	entryTrap asm.Label
	atEntry   rules
	faults    []faultExit
}

// encode marks where each instruction starts and the last ends, if that is asked for.
func (s *Selector) encode(mark bool) *asm.Symbol {
	blocks := s.placer.placed
	s.encoding = encoding{faults: s.faults[:0], frame: s.Frame}
	if s.Unwind.start(s.Frame.Popped); s.framesLate {
		s.Frame = Frame{VectorBytes: s.frame.VectorBytes, LeavesWide: s.frame.LeavesWide}
	}
	s.buffer.Expect(len(s.placer.f.Insts))
	s.prologue()
	for i := range blocks {
		b := &blocks[i]
		if s.next = noLabel; i+1 < len(blocks) {
			s.next = blocks[i+1].label
		}
		if b.aligned && s.convention.LoopAlign != 0 {
			s.buffer.Align(s.convention.LoopAlign)
		}
		s.buffer.Bind(b.label)
		for i := range b.code {
			if mark {
				s.buffer.Mark()
			}
			s.encodeInst(b, i)
		}
	}
	if mark {
		s.buffer.Mark()
	}
	s.encodeFaults()
	return s.target.Finish(s.name)
}

func (s *Selector) prologue() {
	s.target.Prologue()
	for i := range s.placer.placed {
		if b := &s.placer.placed[i]; b.code[0].Op == asm.Return && s.Frame.ShortEpilogue {
			s.exit = b.label
		}
	}
}

// encodeInst leaves the block's code as the allocator made it.
func (s *Selector) encodeInst(b *placedBlock, i int) {
	in := &s.inst
	if *in = b.code[i]; in.Op == asm.Remat {
		*in = *s.Func.ConstDef(asm.Reg(in.Imm))
		in.Regs[0] = b.code[i].Regs[0]
	}
	switch in.Op {
	case enterOp:
		s.Frame, s.exit = s.frame, noLabel
		s.prologue()
	case asm.Jump:
		s.jump(b, b.targets[0])
	case asm.Branch:
		yes, no := b.targets[0], b.targets[1]
		if yes == s.next || no != s.next && s.buffer.IsBound(no) {
			yes, no, in.Cond = no, yes, in.Cond.Negated()
		}
		if yes != no {
			s.target.BranchTo(in, yes, no)
		}
		s.jump(b, no)
	case asm.AfterCall:
		s.buffer.LandAt(b.targets[1], s.handling.clauses[in.Imm])
		s.jump(b, b.targets[0])
	case asm.Switch:
		if !b.isExtra {
			s.fillTable(s.tables[in.Imm], b.targets)
		}
		s.target.Encode(in, nil)
	case asm.Fail:
		s.target.Goto(s.FaultLabel(in))
	case asm.Return:
		s.leave()
	case asm.ReturnMoved:
		s.Unwind.returnAt(int32(in.Imm) - s.Frame.Popped)
	case asm.TailCall:
		shift, body := in.Mem.Disp, s.Unwind.remember()
		in.Mem.Disp = 0
		s.target.TailCall(in.Mem, shift)
		if s.Unwind.recall(body); shift != 0 {
			s.Unwind.returnAt(-s.Frame.Popped)
		}
	default:
		if in.Mem.Kind >= asm.MemSpill {
			in.Mem = s.Locate(in.Mem)
		}
		s.target.Encode(in, b.code[i+1:])
	}
}

func (s *Selector) jump(from *placedBlock, to asm.Label) {
	switch to {
	case s.next:
	case s.exit:
		from.repeatedExit = to
		s.leave()
	default:
		s.target.Goto(to)
	}
}

func (s *Selector) leave() {
	body := s.Unwind.remember()
	s.target.Leave()
	s.Unwind.recall(body)
}

// smallFrame is how far guarded code may go below the limit without looking.
const smallFrame = 256

// EntryCheck is for a prologue that has set Frame.Depth and done nothing else. If ok, it
// must go to trap unless the stack pointer, less margin, is within the limit.
func (s *Selector) EntryCheck() (margin int32, trap asm.Label, ok bool) {
	f := &s.Frame
	if f.Depth > smallFrame {
		margin = f.Depth
	}
	if ok = s.Guarded && (margin > 0 || f.Calls || f.TailCalls); ok {
		s.entryTrap, s.atEntry = s.buffer.NewLabel(), s.Unwind.remember()
	}
	return margin, s.entryTrap, ok
}
