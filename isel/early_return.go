package isel

import "github.com/ksc/ksc/asm"

// A function that starts by testing for a trivial case, as recursive ones do, builds its frame
// only after that test. All the code that runs without the frame is placed before the prologue.

// enterOp builds the frame.
const enterOp = placeOp - 1

// maxEarly bounds the tests that come before the frame, and the blocks on each way out.
const maxEarly = 4

func (s *Selector) placeEarlyReturns() {
	p, f := &s.placer, &s.Frame
	// The prologue of a larger frame needs a register.
	if !f.Calls && f.Saved == 0 || f.Dynamic || f.TailRoom != 0 || f.Popped != 0 || f.Size() > smallFrame/2 {
		return
	}
	body := p.sequence[0]
	for range maxEarly {
		if p.spots[body].preds > 1 || p.last(body).Op != asm.Branch || s.needsFrame(body) {
			break
		}
		exit, rest := p.succ(body, 0), p.succ(body, 1)
		if !s.returnsEarly(exit) {
			exit, rest = rest, exit
		}
		if exit == rest || !s.returnsEarly(exit) {
			break
		}
		p.add(body)
		s.placeEarlyExit(exit)
		body = rest
	}
	if len(p.placed) == 0 {
		return
	}
	s.enter[0] = asm.Inst{Op: enterOp, Loc: p.f.Code(body)[0].Loc}
	s.enter[1] = asm.Inst{Op: asm.Jump, Loc: s.enter[0].Loc}
	label := s.buffer.NewLabel()
	for i := range p.placed {
		p.placed[i].redirect(p.labelOf(body), label)
	}
	p.targets = append(p.targets, p.labelOf(body))
	p.placed = append(p.placed, placedBlock{id: body, code: s.enter[:], label: label, targets: p.targets[len(p.targets)-1:], isExtra: true})
	s.framesLate = true
}

// placeEarlyExit places the blocks from b to its return, and copies of those that other code shares.
func (s *Selector) placeEarlyExit(b asm.Block) {
	p := &s.placer
	for shared := false; ; b = p.succ(b, 0) {
		if shared = shared || p.spots[b].preds > 1; shared {
			s.addCopy(b, len(p.placed)-1)
		} else {
			p.add(b)
		}
		if p.last(b).Op == asm.Return {
			return
		}
	}
}

// returnsEarly reports whether b leads straight to a return, in few instructions that need no frame.
func (s *Selector) returnsEarly(b asm.Block) bool {
	const maxLength = 12
	p := &s.placer
	for range maxEarly {
		op := p.last(b).Op
		if op != asm.Return && op != asm.Jump || len(p.f.Code(b)) > maxLength || s.needsFrame(b) {
			return false
		}
		if op == asm.Return {
			return true
		}
		b = p.succ(b, 0)
	}
	return false
}

func (s *Selector) needsFrame(b asm.Block) bool {
	code, taken := s.placer.f.Code(b), s.Frame.Saved|s.convention.StackPointer.Set()
	for i := range code {
		in := &code[i]
		regs := in.Regs[0].Set() | in.Regs[1].Set() | in.Regs[2].Set() | in.Regs[3].Set()
		if in.Op == asm.Remat {
			in = s.Func.ConstDef(asm.Reg(in.Imm))
		}
		switch {
		case (regs|in.Mem.Base.Set()|in.Mem.Index.Set())&taken != 0, in.Mem.Kind == asm.MemSpill, in.Mem.Kind == asm.MemLocal:
			return true
		case in.Op > asm.Return && in.Op < asm.FirstOpcode, s.forms[in.Op].Traits&asm.Calls != 0:
			return true
		}
	}
	return false
}
