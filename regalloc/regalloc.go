// Package regalloc gives physical registers to the values of an asm.Func. It
// knows a target only through an asm.Machine.
//
// The algorithm is the second-chance form of linear scan (Traub, Holloway and
// Smith, 1998), on SSA. One pass walks the blocks in layout order with the state
// of the register file, rewriting each instruction as it goes. A value that loses
// its register has its live range split there, and gets another at its next use
// unless that use can read memory. A block starts from the state at the end of a
// predecessor, so a value takes no register in the holes of its lifetime. Whatever
// differs across an edge is then made good by a parallel move. Only the values in
// registers can differ, so no step costs blocks times live values.
//
// Loops decide where splits fall. At the head of each, values that the loop does not
// use give way, and those it does use, constants too, are loaded while there is room.
// A value is stored where it loses its register, unless one store at its definition
// would run less often. Constants are never stored, but computed again.
//
// What only an exception leads to has no say in any of that, and goes last.
//
// Moves are avoided by hints. Each value follows the parameter, tied result or fixed
// register that it flows into, and takes that one's register if it can.
//
// [Allocator.Allocate] lists the steps. cfg.go, liveness.go and holes.go analyse the function. scan.go is the
// scan, with entry.go for the start of each block and registers.go for the choice of registers and
// spills. edges.go makes the parallel moves, and slots.go lays out the spill slots. The track files
// follow variables for a debugger, and [Check] proves a result right.
package regalloc

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// Result is an allocated function.
type Result struct {
	// Func has physical registers and no block parameters. Its blocks keep their
	// numbers, and new ones hold the code of critical edges. It has no Values or
	// Consts: a Remat instruction names a constant of the original.
	Func asm.Func
	// SpillSize is the size of the area that MemSpill addresses. Each slot is
	// aligned to its size within it.
	SpillSize int32
	// Used holds the registers that were given to values.
	Used asm.RegSet
}

// Allocator allocates one function at a time, and reuses its memory.
type Allocator struct {
	// ByBlock keeps no value in a register from one block to the next, but for the arguments of edges.
	// The code is slower, and takes a third less time to make.
	ByBlock bool

	machine *asm.Machine
	f       *asm.Func
	result  Result

	// What is known before the scan. A position is an index into f.Insts, and a
	// rank is an index into f.Layout.
	blocks   []block // By rank.
	rank     []int32 // By asm.Block.
	preds    []pred
	loops    []loop
	values   []value  // By asm.Reg; the entries of physical registers serve parallel moves.
	uses     []int32  // The positions of each value's uses, in a row.
	calls    []int32  // The positions of the calls still ahead, then never.
	farHoles []uint64 // See value.holes.
	widest   [asm.NumClasses]uint8
	hasPads  bool

	// The scan.
	regs     registers
	block    *block
	pos      int32
	loc      uint32
	code     []asm.Inst
	saved    []binding // The states at the ends of blocks.
	defined  []asm.Reg // The values defined in registers so far.
	edgeCode []asm.Span

	moves   parallelMove
	slotted []asm.Reg
	tracker tracker

	// Scratch memory.
	stack      []int32
	visited    []int32 // By rank: the last value that was found live there.
	callBuffer []int32
	warm       []pred
	found      []use
	pressure   [][asm.NumClasses]int32
	candidates []candidate
	events     []event
}

// New returns an allocator for a target.
func New(machine *asm.Machine) *Allocator { return &Allocator{machine: machine} }

// Allocate leaves f as it is. The result is valid until the next call.
func (a *Allocator) Allocate(f *asm.Func) *Result {
	a.f, a.regs, a.result.Used = f, registers{}, 0
	a.saved, a.defined, a.slotted = a.saved[:0], slices.Grow(a.defined[:0], len(f.Values)), a.slotted[:0]
	room := 3 * len(f.Insts) / 2
	if !a.ByBlock {
		room, a.saved = 5*len(f.Insts)/2, slices.Grow(a.saved, len(f.Insts))
	}
	a.code = slices.Grow(a.result.Func.Insts[:0], room)

	a.findBlocks()
	if a.findLoops(); a.hasPads {
		a.findCold()
	}
	a.findUses()
	a.groupUses()
	a.findHoles()
	if !a.ByBlock {
		a.findEarlyReturns()
		a.measurePressure()
	}
	for rank := range a.blocks {
		a.scanBlock(&a.blocks[rank])
	}
	a.resolveEdges()
	a.assignSlots()
	if a.assemble(); a.hasPads {
		a.placeColdLast()
	}
	return &a.result
}

// assemble writes the result: the code of the scan and of the edges, in order.
func (a *Allocator) assemble() {
	out := &a.result.Func
	out.Reset()
	out.Blocks = ir.Zeroed(out.Blocks, len(a.f.Blocks))
	out.Edges, out.Layout = slices.Grow(out.Edges, len(a.f.Edges)), slices.Grow(out.Layout, len(a.blocks))
	stores := slices.DeleteFunc(a.defined, func(r asm.Reg) bool { return !a.values[r].storedAtDef() })

	// The result takes the memory of the code, which first moves up by as much as may come between.
	ofEdges := len(a.code) - int(a.blocks[len(a.blocks)-1].code.End)
	gap := len(stores) + ofEdges + min(ofEdges, len(a.f.Edges))
	both := slices.Grow(a.code, gap)[:gap+len(a.code)]
	copy(both[gap:], a.code)
	out.Insts, a.code = both[:0], both[gap:]

	// An edge with code of its own gets a block. Those that leave or skip a loop go after
	// everything else; the others follow their branch, the one that falls through last.
	a.stack = a.stack[:0]
	for rank := range a.blocks {
		b := &a.blocks[rank]
		out.Place(b.id)
		out.Blocks[b.id].InnerLoop, out.Blocks[b.id].Depth = b.isLoopHeader(a) && !a.loops[b.loop].hasInner, b.depth
		edges := a.f.Blocks[b.id].Edges
		for start := b.code.Start; ; stores = stores[1:] {
			if len(stores) == 0 || a.values[stores[0]].defCode >= b.code.End {
				a.copyCode(asm.Span{Start: start, End: b.code.End - 1})
				break
			}
			v := &a.values[stores[0]]
			a.copyCode(asm.Span{Start: start, End: v.defCode})
			start = v.defCode
			out.Append(asm.Inst{Op: asm.Spill, Size: v.size, Regs: [4]asm.Reg{asm.Reg(v.defReg)}, Mem: a.slotAddress(stores[0]), Loc: a.f.Insts[v.def].Loc})
		}
		if edges.End-edges.Start == 1 {
			a.copyCode(a.edgeCode[edges.Start])
			a.edgeCode[edges.Start] = asm.Span{}
		}
		a.copyCode(asm.Span{Start: b.code.End - 1, End: b.code.End})

		firstEdge := len(out.Edges)
		for e := edges.Start; e < edges.End; e++ {
			to := a.f.Edges[e].To
			if code := a.edgeCode[e]; code.Start != code.End {
				depth := min(b.depth, a.blocks[a.rank[to]].depth)
				to = out.NewBlock()
				out.Blocks[to].Depth = depth
			}
			out.AddEdge(b.id, to)
		}
		for _, fallsThrough := range [...]bool{false, true} {
			for e := edges.Start; e < edges.End; e++ {
				via, to := out.Edges[firstEdge+int(e-edges.Start)].To, &a.blocks[a.rank[a.f.Edges[e].To]]
				switch {
				case via == to.id || fallsThrough != (to.rank == b.rank+1):
				case to.rank > b.rank+1 && (to.rank > a.loops[b.loop].end || a.guardsLoop(b)):
					out.Blocks[via].Aside = true
					a.stack = append(a.stack, int32(via), int32(e))
				default:
					a.placeEdge(via, e)
				}
			}
		}
	}
	for i := 0; i < len(a.stack); i += 2 {
		a.placeEdge(asm.Block(a.stack[i]), uint32(a.stack[i+1]))
	}
}

// placeColdLast changes only the layout. The instructions stay where they are.
func (a *Allocator) placeColdLast() {
	out := &a.result.Func
	for rank := range a.blocks {
		if b := &a.blocks[rank]; b.isCold {
			out.Blocks[b.id].Cold, out.Blocks[b.id].InnerLoop = true, false
			for _, e := range out.Succs(b.id) {
				out.Blocks[e.To].Cold = out.Blocks[e.To].Cold || int(e.To) >= len(a.f.Blocks)
			}
		}
	}
	isWarm := func(b asm.Block) bool { return !out.Blocks[b].Cold }
	cold := slices.DeleteFunc(slices.Clone(out.Layout), isWarm)
	out.Layout = append(slices.DeleteFunc(out.Layout, func(b asm.Block) bool { return !isWarm(b) }), cold...)
}

// guardsLoop reports whether a loop starts just after b, or after one more block.
func (a *Allocator) guardsLoop(b *block) bool {
	next := &a.blocks[b.rank+1]
	return next.isLoopHeader(a) || len(a.f.Succs(next.id)) == 1 && a.blocks[next.rank+1].isLoopHeader(a)
}

func (a *Allocator) placeEdge(via asm.Block, edge uint32) {
	out, code := &a.result.Func, a.edgeCode[edge]
	out.Place(via)
	a.copyCode(code)
	out.Append(asm.Inst{Op: asm.Jump, Loc: a.code[code.Start].Loc})
	out.AddEdge(via, a.f.Edges[edge].To)
}

// copyCode appends code to the result. Slots get their addresses, and the stores
// that one at the definition has replaced are left out.
func (a *Allocator) copyCode(span asm.Span) {
	out, code := &a.result.Func, a.code[span.Start:span.End]
	start := 0
	for i := range code {
		in := &code[i]
		if in.Mem.Kind != asm.MemSpill {
			continue
		}
		r := asm.Reg(in.Mem.ID)
		if in.Op == asm.Spill && a.values[r].storedAtDef() {
			out.Append(code[start:i]...)
			start = i + 1
		}
		in.Mem = a.slotAddress(r)
	}
	out.Append(code[start:]...)
}
