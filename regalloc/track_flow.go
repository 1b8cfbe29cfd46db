package regalloc

import (
	"slices"

	"github.com/ksc/ksc/asm"
)

// An arrival is what holds on all the forward edges into a block that have been run.
type arrival struct {
	held     asm.Span // In tracker.held.
	followed []followed
	reached  bool
}

// effects is what a loop may change. Whatever else is true on the way in stays true,
// so backward edges need not be followed.
type effects struct {
	regs  asm.RegSet
	slots uint64 // Each bit stands for many slots.
	// sideEntry says that the loop can be entered without passing its head.
	sideEntry bool
}

func slotBit(m asm.Mem) uint64 { return 1 << (m.Disp / minSlotSize % 64) }

// isEdge reports whether a block of the result holds the code of an edge.
func (t *tracker) isEdge(b asm.Block) bool { return int(b) >= len(t.f.Blocks) }

func (t *tracker) findEffects() {
	t.effects = zeroed(t.effects, len(t.loops))
	for rank := range t.blocks {
		b := &t.blocks[rank]
		if b.loop == 0 {
			continue
		}
		t.addEffects(b.loop, b.id)
		for _, e := range t.result.Func.Succs(b.id) {
			if t.isEdge(e.To) {
				t.addEffects(b.loop, e.To)
			}
		}
		around := b.loop
		if b.heads(t.Allocator) {
			around = t.loops[around].parent
		}
		if t.predsOf(b)[0].rank < t.loops[around].head {
			t.effects[around].sideEntry = true
		}
	}
	for i := len(t.loops) - 1; i > 0; i-- {
		inner, outer := t.effects[i], &t.effects[t.loops[i].parent]
		*outer = effects{outer.regs | inner.regs, outer.slots | inner.slots, outer.sideEntry || inner.sideEntry}
	}
}

func (t *tracker) addEffects(loop int32, b asm.Block) {
	e, code := &t.effects[loop], t.result.Func.Code(b)
	for i := range code {
		if in := &code[i]; in.Op == asm.Spill {
			e.slots |= slotBit(in.Mem)
		} else {
			e.regs |= t.writes(in)
		}
	}
}

func (t *tracker) enterBlock(b *block) {
	t.visit, t.current = t.visit+1, b
	if b.rank == 0 {
		return
	}
	in := t.arrivals[b.rank]
	t.holding = 0
	for _, h := range t.held[in.held.Start:in.held.End] {
		t.hold(asm.Reg(h.reg), h.value)
	}
	t.spare, t.followed = append(t.spare, t.followed[:0]), in.followed
	if b.heads(t.Allocator) {
		t.surviveLoop(b.loop)
	}

	// The allocator knows where the live values are, the block's parameters among them.
	state := b.entry
	if b.inherits {
		state = t.blocks[t.predsOf(b)[0].rank].exit
	}
	for _, h := range t.state(state) {
		if t.hold(asm.Reg(h.reg), h.value) && h.dirty {
			t.unsaved[h.value] = t.visit
		}
	}
	t.start(b.id)
	t.followed = slices.DeleteFunc(t.followed, func(f followed) bool { return f.at.Kind == 0 || f.until < b.first })
}

// surviveLoop forgets what may be false when control comes round to the head of a loop.
func (t *tracker) surviveLoop(loop int32) {
	e := t.effects[loop]
	if t.holding &^= e.regs; e.sideEntry {
		t.holding, t.followed = 0, t.followed[:0]
	}
	t.followed = slices.DeleteFunc(t.followed, func(f followed) bool { return t.upcoming[f.variable] <= t.loops[loop].last })
	for i := range t.followed {
		f := &t.followed[i]
		f.inSlot = f.inSlot && e.slots&slotBit(t.slotAddress(f.value)) == 0
	}
}

// start opens the locations of the variables at the top of a block, and finish closes them.
func (t *tracker) start(b asm.Block) {
	offset := t.Extents[t.result.Func.Blocks[b].Insts.Start].Start
	for i := range t.followed {
		t.locate(&t.followed[i], offset)
	}
}

func (t *tracker) finish(b asm.Block) {
	last := t.Extents[t.result.Func.Blocks[b].Insts.End-1]
	if last.Leaves {
		last.End = last.inside()
	}
	for i := range t.followed {
		f := &t.followed[i]
		t.record(f, last.End)
		f.inSlot = t.slotHolds(f.value, f.inSlot)
	}
}

func (t *tracker) leaveBlock(b *block) {
	t.finish(b.id)
	for i, e := range t.result.Func.Succs(b.id) {
		to := t.rank[t.f.Succs(b.id)[i].To]
		if !t.isEdge(e.To) {
			t.arrive(b, to)
			continue
		}
		holders, holding := t.holders, t.holding
		t.exit = append(t.exit[:0], t.followed...)
		t.visit, t.current = t.visit+1, nil
		t.start(e.To)
		t.runMoves(t.result.Func.Blocks[e.To].Insts.Start)
		t.finish(e.To)
		t.arrive(b, to)
		t.holders, t.holding, t.followed, t.exit = holders, holding, t.exit, t.followed
	}
}

// arrive keeps, for the block of some rank, only what is also true on this way into it.
func (t *tracker) arrive(from *block, rank int32) {
	in := &t.arrivals[rank]
	switch {
	case rank <= from.rank:
	case !in.reached:
		*in = arrival{held: asm.Span{Start: uint32(len(t.held))}, reached: true}
		for reg := range t.holding.All() {
			t.held = append(t.held, binding{value: t.holders[reg], reg: uint8(reg)})
		}
		if n := len(t.spare) - 1; n >= 0 {
			in.followed, t.spare = t.spare[n], t.spare[:n]
		}
		in.held.End, in.followed = uint32(len(t.held)), append(in.followed, t.followed...)
	default:
		held := slices.DeleteFunc(t.held[in.held.Start:in.held.End], func(h binding) bool { return t.holderOf(asm.Reg(h.reg)) != h.value })
		in.held.End = in.held.Start + uint32(len(held))
		in.followed = t.agreed(in.followed)
	}
}

// agreed filters others down to the variables that have the same value here.
func (t *tracker) agreed(others []followed) []followed {
	kept, rest := others[:0], t.followed
	for _, other := range others {
		// Both lists are in order of assignment, so the match is usually the next.
		i := slices.IndexFunc(rest, func(f followed) bool { return f.variable == other.variable })
		if i < 0 {
			continue
		}
		f := &rest[i]
		if f.value == other.value && (f.value != asm.NoReg || f.at.Kind == other.at.Kind && f.at.Value == other.at.Value) {
			other.inSlot = other.inSlot && f.inSlot
			kept = append(kept, other)
		}
		if i == 0 {
			rest = rest[1:]
		}
	}
	return kept
}
