package regalloc

import (
	"slices"

	"github.com/ksc/ksc/asm"
)

// LiveRange is a live range with the instructions of the result that write and last read its value.
type LiveRange struct {
	asm.LiveRange
	Write, Read uint32
}

// Past mostSlotsTimesBlocks, a spilled value has ranges only in the blocks that use it.
const mostSlotsTimesBlocks = 1 << 21

// A home is a register, or else a slot.
type home struct {
	reg  asm.Reg
	slot int32
}

type homeInBlock struct {
	home
	block asm.Block
}

type entering struct {
	homeInBlock
	value asm.Reg
}

// A rangeFinder works out liveness afresh on the allocated code, since the scan keeps no record of it.
type rangeFinder struct {
	*Allocator
	ranges  [][]LiveRange // By block of the result.
	entries []asm.Span    // Likewise: the state of the registers on entry.
	latest  map[homeInBlock]int
	liveIn  []entering // Those that have yet to be made live out of the predecessors.
	current asm.Block
}

// LiveRanges returns those of each block of the function last allocated, whose result must be as Allocate left it.
func (a *Allocator) LiveRanges() [][]LiveRange {
	out := &a.result.Func
	f := rangeFinder{Allocator: a, ranges: make([][]LiveRange, len(out.Blocks)), entries: make([]asm.Span, len(out.Blocks)), latest: map[homeInBlock]int{}}
	for rank := range a.blocks {
		f.readBlock(&a.blocks[rank])
	}
	f.spread()
	for b := range f.ranges { // What a call merely overwrites has no value.
		f.ranges[b] = slices.DeleteFunc(f.ranges[b], func(r LiveRange) bool { return !r.Value.Virtual() })
	}
	return f.ranges
}

// readBlock takes the original and the result in step. They differ only in their moves.
func (f *rangeFinder) readBlock(b *block) {
	out := &f.result.Func
	if f.current, f.entries[b.id] = b.id, b.entry; b.inherits {
		f.entries[b.id] = f.blocks[f.predsOf(b)[0].rank].exit
	}
	i := out.Blocks[b.id].Insts.Start
	for _, original := range f.f.Insts[b.first : b.last+1] {
		switch {
		case original.Op != asm.Copy:
			i = f.readMoves(i)
			f.readInst(i, original.Regs)
			i++
		case original.Regs[0].Virtual(): // It gives a name to an argument or a result.
			f.rangeIn(home{reg: original.Regs[1]}, asm.NoReg).Value = original.Regs[0]
		}
	}
	for _, e := range out.Succs(b.id) {
		if int(e.To) >= len(f.f.Blocks) {
			f.current, f.entries[e.To] = e.To, b.exit
			f.readMoves(out.Blocks[e.To].Insts.Start)
		}
	}
}

// readMoves reads the allocator's own instructions from i on, and returns the next.
func (f *rangeFinder) readMoves(i uint32) uint32 {
	for ; ; i++ {
		switch in := &f.result.Func.Insts[i]; in.Op {
		case asm.Copy:
			f.write(i, home{reg: in.Regs[0]}, f.read(i, home{reg: in.Regs[1]}, asm.NoReg))
		case asm.Spill:
			f.read(i, home{reg: in.Regs[0]}, asm.NoReg)
			f.write(i, home{slot: in.Mem.Disp}, asm.Reg(in.Mem.ID))
		case asm.Reload:
			f.write(i, home{reg: in.Regs[0]}, f.read(i, home{slot: in.Mem.Disp}, asm.Reg(in.Mem.ID)))
		case asm.Remat:
			f.write(i, home{reg: in.Regs[0]}, asm.Reg(in.Imm))
		default:
			return i
		}
	}
}

func (f *rangeFinder) readInst(i uint32, virtual [4]asm.Reg) {
	in := &f.result.Func.Insts[i]
	form := &f.machine.Forms[in.Op]
	inputs := fixedInputs(in, form) | in.Mem.Base.Set() | in.Mem.Index.Set()
	for j, role := range form.Roles {
		if role&asm.Use != 0 {
			inputs |= in.Regs[j].Set()
		}
	}
	for reg := range (inputs & f.result.Used).All() {
		f.read(i, home{reg: reg}, asm.NoReg)
	}
	if in.Mem.Kind == asm.MemSpill {
		f.read(i, home{slot: in.Mem.Disp}, asm.Reg(in.Mem.ID))
	}
	for reg := range (f.clobbers(form) & f.result.Used).All() {
		f.write(i, home{reg: reg}, asm.NoReg)
	}
	for j, role := range form.Roles {
		if role&asm.Def != 0 {
			f.write(i, home{reg: in.Regs[j]}, virtual[j])
		}
	}
}

// read returns the value that is read. For a slot, the instruction has named it.
func (f *rangeFinder) read(i uint32, at home, named asm.Reg) asm.Reg {
	r := f.rangeIn(at, named)
	r.Read = i
	return r.Value
}

func (f *rangeFinder) write(i uint32, at home, value asm.Reg) {
	f.latest[homeInBlock{at, f.current}] = len(f.ranges[f.current])
	f.ranges[f.current] = append(f.ranges[f.current], LiveRange{asm.LiveRange{Value: value, Reg: at.reg, Slot: at.slot}, i, i})
}

// rangeIn returns the current block's latest range in a home. If there is none, the value must be live on entry.
func (f *rangeFinder) rangeIn(at home, named asm.Reg) *LiveRange {
	key := homeInBlock{at, f.current}
	if i, ok := f.latest[key]; ok {
		return &f.ranges[f.current][i]
	}
	for _, b := range f.state(f.entries[f.current]) {
		if asm.Reg(b.reg) == at.reg {
			named = b.value
		}
	}
	f.write(f.result.Func.Blocks[f.current].Insts.Start, at, named)
	r := &f.ranges[f.current][f.latest[key]]
	r.IsLiveIn, f.liveIn = true, append(f.liveIn, entering{key, named})
	return r
}

// spread follows each value that is live on entry to a block backwards, as far as the writes of it.
func (f *rangeFinder) spread() {
	out := &f.result.Func
	preds := make([][]asm.Block, len(out.Blocks))
	for _, b := range out.Layout {
		for _, e := range out.Succs(b) {
			preds[e.To] = append(preds[e.To], b)
		}
	}
	followsSlots := len(f.slotted)*len(out.Blocks) <= mostSlotsTimesBlocks
	for ; len(f.liveIn) > 0; f.liveIn = f.liveIn[1:] {
		key := f.liveIn[0]
		if key.reg == asm.NoReg && !followsSlots {
			continue
		}
		for _, f.current = range preds[key.block] {
			f.rangeIn(key.home, key.value).IsLiveOut = true
		}
	}
}
