package regalloc

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// An arrival is what holds on all the forward edges into a block that have been run.
type arrival struct {
	held asm.Span // In tracker.held.
	following
	reached bool
}

// effects is what a loop may change. Whatever else is true on the way in stays true,
// so backward edges need not be followed.
type effects struct {
	regs  asm.RegSet
	slots uint64 // Each bit stands for many slots.
	// sideEntry says that the loop can be entered without passing its head.
	sideEntry bool
}

func slotBit(offset int32) uint64 { return 1 << (uint32(offset) / minSlotSize % 64) }

// isEdge reports whether a block of the result holds the code of an edge.
func (t *tracker) isEdge(b asm.Block) bool { return int(b) >= len(t.f.Blocks) }

// findEffects looks at the loops that start by some position.
func (t *tracker) findEffects(last int32) {
	t.effects = ir.Zeroed(t.effects, len(t.loops))
	for rank := range t.blocks {
		b := &t.blocks[rank]
		if b.loop == 0 && b.first > last {
			break
		}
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
		if b.isLoopHeader(t.Allocator) {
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
		switch in := &code[i]; in.Op {
		case asm.Spill:
			e.slots |= slotBit(in.Mem.Disp)
		case asm.Copy, asm.Reload, asm.Remat:
			e.regs |= in.Regs[0].Set()
		default:
			e.regs |= t.writes(in, &t.machine.Forms[in.Op])
		}
	}
}

func (t *tracker) enterBlock(b *block) {
	t.visit, t.current = t.visit+1, b
	if b.rank == 0 {
		t.expiry = never
		t.start(b.id)
		return
	}
	in := &t.arrivals[b.rank]
	t.holding = 0
	for _, h := range t.held[in.held.Start:in.held.End] {
		t.hold(asm.Reg(h.reg), h.value)
	}
	t.spare, t.following = append(t.spare, t.lanes), in.following
	if b.isLoopHeader(t.Allocator) {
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
	for lane := range t.in[inRegister].all() {
		if f := &t.lanes[lane]; t.holderOf(asm.Reg(f.place)) != f.value {
			t.settle(lane, nowhere, 0)
		}
	}
	for lane := range t.in[nowhere].all() {
		t.pickPlace(lane)
	}
	t.in[nowhere], t.expiry = 0, never
	for lane := range t.placed().all() {
		variable := t.lanes[lane].variable
		if until := t.Until[variable]; until >= b.first {
			t.laneOf[variable], t.expiry = uint8(lane), min(t.expiry, until)
		} else {
			t.drop(lane)
		}
	}
	t.start(b.id)
}

// surviveLoop forgets what may be false when control comes round to the head of a loop.
func (t *tracker) surviveLoop(loop int32) {
	e := t.effects[loop]
	if t.holding &^= e.regs; e.sideEntry {
		t.holding, t.in = 0, [numPlaceKinds]laneSet{}
	}
	for lane := range t.active().all() {
		if f := &t.lanes[lane]; t.upcoming[f.variable] <= t.loops[loop].last {
			t.drop(lane)
		} else if f.kind == inSlot && e.slots&slotBit(f.place) != 0 {
			t.settle(lane, nowhere, 0)
		}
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
		t.copyTo(&t.exit, t.exit.lanes)
		t.visit, t.current = t.visit+1, nil
		t.start(e.To)
		t.runMoves(t.result.Func.Blocks[e.To].Insts.Start)
		t.finish(e.To)
		t.arrive(b, to)
		t.holders, t.holding, t.following, t.exit = holders, holding, t.exit, t.following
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
		var memory []followed
		if n := len(t.spare) - 1; n >= 0 {
			memory, t.spare = t.spare[n], t.spare[:n]
		}
		in.held.End = uint32(len(t.held))
		t.copyTo(&in.following, memory)
	default:
		held := slices.DeleteFunc(t.held[in.held.Start:in.held.End], func(h binding) bool { return t.holderOf(asm.Reg(h.reg)) != h.value })
		in.held.End = in.held.Start + uint32(len(held))
		t.agree(&in.following)
	}
}

// agree leaves in others only the variables that have the same value here. Those that are elsewhere are yet to be found.
func (t *tracker) agree(others *following) {
	here := t.active()
	for lane := range others.active().all() {
		other := &others.lanes[lane]
		switch {
		case !here.has(lane) || t.lanes[lane].variable != other.variable || t.lanes[lane].value != other.value || t.lanes[lane].addend != other.addend:
			others.drop(lane)
		case t.lanes[lane].shown == other.shown:
		case other.kind != fixed:
			others.settle(lane, nowhere, 0)
		case t.Assignments[other.place].Fixed != t.Assignments[t.lanes[lane].place].Fixed:
			others.drop(lane)
		}
	}
}
