package asm

import "github.com/ksc/ksc/ir"

// Func is a function in machine instructions. Before register allocation it is
// in SSA form: each virtual register is a constant, a block's parameter or the
// result of one instruction, and is defined earlier in Layout than it is used.
// Nothing branches to the first block, and every other block has a predecessor
// earlier in Layout. Each block ends in the one instruction that leaves it.
//
// A physical register is live only briefly and within a block: from the Copy or
// instruction that sets it to the one instruction that reads it. Those that
// arrive set, at entry or from an instruction, are copied before any other
// value needs a register.
type Func struct {
	Layout []Block
	Blocks []BlockData
	Insts  []Inst
	Edges  []Edge
	Lists  []Reg // The parameters of blocks and the arguments of edges.
	Values []Value
	Consts []Inst
}

// Block is an index into Func.Blocks.
type Block uint32

// Span is a run of elements in one of a Func's slices.
type Span struct{ Start, End uint32 }

// BlockData locates the parts of a block.
type BlockData struct {
	Params, Insts, Edges Span

	// The allocator sets the rest.
	InnerLoop bool  // It heads a loop that holds no other.
	Aside     bool  // It has the code of an edge, and is after all the other blocks.
	Cold      bool  // Only an exception leads to it. It is later still.
	Depth     uint8 // How many loops are around it.
}

// Edge is a way out of a block, with values for the parameters of its target. A
// parameter that is narrower than its value takes the low bytes.
type Edge struct {
	To   Block
	Args Span
}

// Value describes a virtual register.
type Value struct {
	Class Class
	Size  uint8 // How many bytes a move or spill must keep.
	// Const is one more than the index in Func.Consts of the instruction that
	// computes a constant, or else zero.
	Const uint32
}

// Reset empties f and keeps its memory.
func (f *Func) Reset() {
	*f = Func{f.Layout[:0], f.Blocks[:0], f.Insts[:0], f.Edges[:0], f.Lists[:0], f.Values[:0], f.Consts[:0]}
}

// NewReg returns a new virtual register.
func (f *Func) NewReg(class Class, size uint8) Reg {
	f.Values = append(f.Values, Value{Class: class, Size: size})
	return FirstVirtual + Reg(len(f.Values)-1)
}

// NewConst returns a virtual register that is defined nowhere: the allocator
// runs def wherever it needs the value. Def sets Regs[0], reads no allocatable
// register and leaves the condition flags alone.
func (f *Func) NewConst(class Class, size uint8, def Inst) Reg {
	ir.Push(&f.Consts, def)
	r := f.NewReg(class, size)
	f.Value(r).Const = uint32(len(f.Consts))
	return r
}

// Value describes the virtual register r.
func (f *Func) Value(r Reg) *Value { return &f.Values[r-FirstVirtual] }

// ConstDef returns the instruction that computes r, or nil if r is no constant.
func (f *Func) ConstDef(r Reg) *Inst {
	if c := f.Value(r).Const; c != 0 {
		return &f.Consts[c-1]
	}
	return nil
}

// NewBlock returns a block that is not yet in the layout.
func (f *Func) NewBlock(params ...Reg) Block {
	f.Blocks = append(f.Blocks, BlockData{Params: f.list(params)})
	return Block(len(f.Blocks) - 1)
}

// Place puts b at the end of the layout, where Append extends it.
func (f *Func) Place(b Block) {
	f.Layout = append(f.Layout, b)
	f.Blocks[b].Insts = Span{uint32(len(f.Insts)), uint32(len(f.Insts))}
}

// Append adds instructions to the last block of the layout.
func (f *Func) Append(insts ...Inst) {
	f.Insts = append(f.Insts, insts...)
	f.Blocks[f.Layout[len(f.Layout)-1]].Insts.End = uint32(len(f.Insts))
}

// AddEdge adds a way out of a block. One block's edges are added in a row.
func (f *Func) AddEdge(from, to Block, args ...Reg) {
	edges := &f.Blocks[from].Edges
	if edges.Start == edges.End {
		edges.Start = uint32(len(f.Edges))
	}
	f.Edges = append(f.Edges, Edge{to, f.list(args)})
	edges.End = uint32(len(f.Edges))
}

func (f *Func) list(regs []Reg) Span {
	f.Lists = append(f.Lists, regs...)
	return Span{uint32(len(f.Lists) - len(regs)), uint32(len(f.Lists))}
}

// Code returns the instructions of b.
func (f *Func) Code(b Block) []Inst { return within(f.Insts, f.Blocks[b].Insts) }

// Succs returns the edges that leave b.
func (f *Func) Succs(b Block) []Edge { return within(f.Edges, f.Blocks[b].Edges) }

// Params returns the parameters of b.
func (f *Func) Params(b Block) []Reg { return within(f.Lists, f.Blocks[b].Params) }

// Args returns the values that e passes.
func (f *Func) Args(e Edge) []Reg { return within(f.Lists, e.Args) }

func within[T any](all []T, s Span) []T { return all[s.Start:s.End] }
