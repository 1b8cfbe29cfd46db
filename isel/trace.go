package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/regalloc"
)

// noOp is the Loc of the instructions that receive the parameters.
const noOp = ^uint32(0)

// disownParameters is for the function just selected.
func (s *Selector) disownParameters() {
	code := s.Func.Insts
	for _, param := range s.fn.Body().Entry().Args() {
		if s.values[param.ID()].reg != asm.NoReg {
			code[0].Loc, code = noOp, code[1:]
		}
	}
}

// trace describes the function just encoded, with marks, from f.
func (s *Selector) trace(f *asm.Func, live [][]regalloc.LiveRange) *asm.Trace {
	t := &asm.Trace{Function: s.fn.Op}
	locs, ids := s.sourcesOfCode()
	index := map[asm.Label]int{}
	for i, b := range s.placer.placed {
		index[b.label] = i
	}
	marks := s.buffer.Marks()
	for i := range s.placer.placed {
		b := &s.placer.placed[i]
		block := asm.TracedBlock{Range: asm.Range{Start: marks[0], End: marks[len(b.code)]}, Depth: f.Blocks[b.id].Depth}
		if i == 0 {
			block.Start = 0
		}
		for _, target := range s.waysOut(b, index) {
			block.Succs = append(block.Succs, index[target])
		}
		for j, in := range b.code {
			origin := asm.Origin{Range: asm.Range{Start: marks[j], End: marks[j+1]}, Opcode: in.Op, Op: -1, Loc: s.fn.Loc()}
			if in.Loc != noOp && in.Op != enterOp {
				origin.Op, origin.Loc = int(in.Loc), locs[in.Loc]
			}
			t.Origins = append(t.Origins, origin)
		}
		first, buildsFrame := f.Blocks[b.id].Insts.Start, b.code[0].Op == enterOp
		for _, r := range live[b.id] {
			if r.IsLiveOut = r.IsLiveOut || buildsFrame; buildsFrame && !r.IsLiveIn {
				continue
			}
			traced := asm.TracedRange{LiveRange: r.LiveRange, Range: block.Range, ID: ids[r.Value-asm.FirstVirtual], IsConstant: s.Func.ConstDef(r.Value) != nil}
			if !r.IsLiveIn {
				traced.Start = marks[r.Write-first+1]
			}
			if !r.IsLiveOut {
				traced.End = marks[r.Read-first+1]
			}
			if r.Reg == asm.NoReg {
				traced.Slot = s.Locate(asm.Mem{Kind: asm.MemSpill, Disp: r.Slot}).Disp
			}
			t.Ranges = append(t.Ranges, traced)
		}
		t.Blocks, marks = append(t.Blocks, block), marks[len(b.code):]
	}
	return t
}

// sourcesOfCode returns the location of each op by its id, and for each virtual register the id of its value, or -1.
func (s *Selector) sourcesOfCode() (locs []ir.Loc, ids []int) {
	locs, ids = make([]ir.Loc, s.fn.Body().Arena().NumValues()), slices.Repeat([]int{-1}, len(s.Func.Values))
	s.fn.Body().Walk(func(op *ir.Op) { locs[op.ID()] = op.Loc() })
	for id, v := range s.values {
		if v.reg.Virtual() && v.form != alias {
			ids[v.reg-asm.FirstVirtual] = id
		}
	}
	return locs, ids
}

// waysOut returns the labels that the code of a placed block can go on to.
func (s *Selector) waysOut(b *placedBlock, index map[asm.Label]int) []asm.Label {
	targets := b.targets
	if b.code[len(b.code)-1].Op == asm.Switch { // A copy shares the table of the original.
		targets = s.placer.placed[index[s.placer.labelOf(b.id)]].targets
	}
	return slices.DeleteFunc(slices.Clone(targets), func(l asm.Label) bool { return l == b.repeatedExit })
}
