package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// A placedBlock is a block in the order in which it is to be encoded.
type placedBlock struct {
	id      asm.Block
	code    []asm.Inst
	label   asm.Label
	targets []asm.Label // Where its edges lead.
	// repeatedExit is a target that only returns, if the encoder has put its code in place of a jump to it.
	repeatedExit asm.Label
	aligned      bool
	isExtra      bool // It repeats a block that is placed elsewhere too, or builds the frame.
}

// A blockPlacer arranges the blocks of an allocated function so that few jumps are taken.
type blockPlacer struct {
	f         *asm.Func
	first     asm.Label // That of block 0.
	spots     []spot    // By block.
	sequence  []asm.Block
	placed    []placedBlock
	targets   []asm.Label
	hasSwitch bool
}

// A spot is what the placer knows of a block.
type spot struct {
	forward  asm.Block // Where to go instead, if the block only jumps.
	position int32     // In the sequence.
	preds    int32
	lastPred asm.Block // The latest in the allocator's layout, of those that are not set aside.
	aligned  bool
	isPlaced bool
}

// place gives each block a label, and leaves out those that only jump to another.
func (s *Selector) place(f *asm.Func) {
	p := &s.placer
	p.f, p.first, p.spots = f, s.buffer.NewLabel(), ir.Zeroed(p.spots, len(f.Blocks))
	for range f.Blocks {
		s.buffer.NewLabel()
	}
	p.placed, p.targets = slices.Grow(p.placed[:0], len(f.Layout)), slices.Grow(p.targets[:0], len(f.Edges))
	p.hasSwitch, s.framesLate = len(s.tables) > 0, false
	p.skipJumps()
	if !s.Unoptimized {
		p.rotateLoops()
		s.placeEarlyReturns()
	}
	for i, b := range p.sequence {
		if p.spots[b].isPlaced {
			continue
		}
		if p.add(b); !s.Unoptimized && p.last(b).Op == asm.Jump {
			s.duplicateDispatch(b)
		} else if p.last(b).Op == asm.Branch && i+1 < len(p.sequence) {
			p.bridge(b, p.sequence[i+1])
		}
	}
}

// skipJumps sends the edges into a block that only jumps straight to where it leads, and lists the blocks that are left.
func (p *blockPlacer) skipJumps() {
	const unknown, visiting = ^asm.Block(0), ^asm.Block(1)
	f, spots := p.f, p.spots
	for b := range spots {
		spots[b].forward = unknown
	}
	p.sequence = p.sequence[:0]
	for _, start := range f.Layout {
		end := start
		for spots[end].forward == unknown && end != f.Layout[0] && f.Code(end)[0].Op == asm.Jump {
			spots[end].forward, end = visiting, f.Succs(end)[0].To
		}
		if spots[end].forward >= visiting { // A cycle of empty blocks keeps one.
			spots[end].forward = end
		}
		for b := start; spots[b].forward == visiting; b = f.Succs(b)[0].To {
			spots[b].forward = spots[end].forward
		}
		if spots[start].forward == start {
			spots[start].position, spots[start].aligned = int32(len(p.sequence)), f.Blocks[start].InnerLoop
			p.sequence = append(p.sequence, start)
		}
	}
	for _, b := range p.sequence {
		for i := range f.Succs(b) {
			to := &spots[p.succ(b, i)]
			if to.preds++; !f.Blocks[b].Aside && !f.Blocks[b].Cold {
				to.lastPred = b
			}
		}
	}
}

func (p *blockPlacer) succ(b asm.Block, i int) asm.Block { return p.spots[p.f.Succs(b)[i].To].forward }

func (p *blockPlacer) last(b asm.Block) *asm.Inst { return &p.f.Insts[p.f.Blocks[b].Insts.End-1] }

func (p *blockPlacer) labelOf(b asm.Block) asm.Label { return p.first + asm.Label(b) }

func (p *blockPlacer) add(b asm.Block) {
	start := len(p.targets)
	for i := range p.f.Succs(b) {
		p.targets = append(p.targets, p.labelOf(p.succ(b, i)))
	}
	p.placed = append(p.placed, placedBlock{id: b, code: p.f.Code(b), label: p.labelOf(b), targets: p.targets[start:], aligned: p.spots[b].aligned})
	p.spots[b].isPlaced = true
}

// bridge brings back the code of an edge from b that was set aside, if it can fall through to next.
func (p *blockPlacer) bridge(b, next asm.Block) {
	for i := range 2 {
		if via := p.succ(b, i); p.f.Blocks[via].Aside && !p.spots[via].isPlaced && p.succ(via, 0) == next && p.succ(b, 1-i) != next {
			p.add(via)
		}
	}
}

// addCopy repeats b for the placed block at index from, which goes there instead.
func (s *Selector) addCopy(b asm.Block, from int) {
	p := &s.placer
	c := placedBlock{id: b, code: p.f.Code(b), label: s.buffer.NewLabel(), isExtra: true}
	if start := len(p.targets); p.last(b).Op != asm.Switch { // The original fills the table.
		for i := range p.f.Succs(b) {
			p.targets = append(p.targets, p.labelOf(p.succ(b, i)))
		}
		c.targets = p.targets[start:]
	}
	p.placed[from].redirect(p.labelOf(b), c.label)
	p.placed = append(p.placed, c)
}

func (b *placedBlock) redirect(from, to asm.Label) {
	for i := range b.targets {
		if b.targets[i] == from {
			b.targets[i] = to
		}
	}
}

// maxRotated is the most blocks that a loop may have and be rotated, which keeps that linear.
const maxRotated = 32

// rotateLoops moves the top of each loop that ends in a jump to its bottom, down to a
// block that may leave it. That block's branch then closes the loop.
func (p *blockPlacer) rotateLoops() {
	for end, latch := range p.sequence {
		if p.last(latch).Op != asm.Jump || p.f.Blocks[latch].Cold {
			continue
		}
		head := p.succ(latch, 0)
		start := int(p.spots[head].position)
		if start >= end || end-start > maxRotated || p.spots[head].lastPred != latch || p.leadsToSwitch(head, maxDispatch) {
			continue
		}
		loop := p.sequence[start : end+1]
		test := len(loop) - 2
		for test >= 0 && !p.mayClose(loop, test) {
			test--
		}
		if test < 0 {
			continue
		}
		slices.Reverse(loop[:test+1])
		slices.Reverse(loop[test+1:])
		slices.Reverse(loop)
		for i, b := range loop {
			p.spots[b].position = int32(start + i)
		}
		if p.spots[head].aligned {
			p.spots[head].aligned, p.spots[loop[0]].aligned = false, true
		}
	}
}

// mayClose reports whether block i of a loop, and of no inner one, either leaves it or goes on to the next.
func (p *blockPlacer) mayClose(loop []asm.Block, i int) bool {
	b := loop[i]
	if p.last(b).Op != asm.Branch || p.f.Blocks[b].Depth != p.f.Blocks[loop[0]].Depth {
		return false
	}
	stay, leave := p.succ(b, 0), p.succ(b, 1)
	if stay != loop[i+1] {
		stay, leave = leave, stay
	}
	return stay == loop[i+1] && p.spots[leave].position > p.spots[loop[len(loop)-1]].position
}

// maxDispatch is how many instructions may be repeated to save a jump on the way to a jump table.
const maxDispatch = 16

// leadsToSwitch reports whether b can end in a jump through a table within so many instructions.
func (p *blockPlacer) leadsToSwitch(b asm.Block, budget int) bool {
	_, ok := p.towardSwitch(b, budget)
	return ok
}

// towardSwitch also returns the block that follows b on that path, or else b itself.
func (p *blockPlacer) towardSwitch(b asm.Block, budget int) (asm.Block, bool) {
	const perBlock = 2 // That bounds the search.
	if budget -= max(len(p.f.Code(b)), perBlock); !p.hasSwitch || budget < 0 || p.last(b).Op == asm.Switch {
		return b, p.hasSwitch && budget >= 0
	}
	for i := range p.f.Succs(b) {
		if next := p.succ(b, i); next != b && p.leadsToSwitch(next, budget) {
			return next, true
		}
	}
	return b, false
}

// duplicateDispatch ends b, if it is a case of an interpreter, with its own copy of the code that picks the next.
func (s *Selector) duplicateDispatch(b asm.Block) {
	p := &s.placer
	if !p.hasSwitch || p.f.Blocks[b].Depth == 0 {
		return
	}
	var path [maxDispatch]asm.Block
	n, budget := 0, maxDispatch
	for next := p.succ(b, 0); n == 0 || p.last(path[n-1]).Op != asm.Switch; n++ {
		after, ok := p.towardSwitch(next, budget)
		if !ok {
			return
		}
		path[n], budget, next = next, budget-len(p.f.Code(next)), after
	}
	if p.spots[path[n-1]].position < p.spots[b].position {
		for _, next := range path[:n] {
			s.addCopy(next, len(p.placed)-1)
		}
	}
}
