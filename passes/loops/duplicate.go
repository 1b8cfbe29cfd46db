package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

// Duplicate returns the pass that copies blocks where the copies know more than the originals. It unrolls the short
// loops that are made of branches, and gives an edge its own copy of a block whose test it decides.
// It runs foldBranches after each round of copies, and the passes that tidy up after the last.
func Duplicate(foldBranches *passes.Pass, tidy ...*passes.Pass) *passes.Pass {
	return &passes.Pass{Name: "duplicate-blocks", Summary: "unroll short cycles, and copy the tests that an edge decides", New: func() passes.Runner {
		var c copier
		fold, finish := passes.Sequence(scalar.Mem2Reg, foldBranches), passes.Sequence(tidy...)
		return func(op *ir.Op) error {
			function, ok := op.Typed().(ir.Function)
			body := op.Regions()[0]
			if !ok || body.Entry() == nil || body.HasOneBlock() || body.Arena().NumBlocks() > mostBlocks {
				return nil
			}
			c.jump = function.JumpDef()
			if c.unrollCycles(body) {
				if err := fold(op); err != nil {
					return err
				} else if err := finish(op); err != nil {
					return err
				}
			}
			round := 0
			for ; round < mostRounds && c.copyDecidedTests(body); round++ {
				if err := fold(op); err != nil {
					return err
				}
			}
			if round == 0 {
				return nil
			}
			return finish(op)
		}
	}}
}

// mostBlocks is the size of function in which a few copies are still worth tidying up after.
const mostBlocks = 1000

// mostRounds bounds the tests in a row that one edge gets past.
const mostRounds = 3

// A copier copies some blocks. What they define for others goes through stack slots, which mem2reg then removes.
type copier struct {
	cloner ir.Cloner
	jump   *ir.OpDef
	nest   loopForest
	copies []*ir.Block
	facts  []fact
}

func isScalar(v *ir.Value) bool {
	return ir.IsSignlessNumber(v.Type())
}

// canCopy returns how many ops some blocks have. It is not ok if they have too many, or one that must stay alone.
func canCopy(blocks []*ir.Block, most int) (size int, ok bool) {
	areNumbers := func(values []*ir.Value) bool {
		return lists.All(values, isScalar)
	}
	for _, block := range blocks {
		if !areNumbers(block.Args()) || len(block.Successors()) > 2 {
			return 0, false
		}
		for op := block.First(); op != nil; op = op.Next() {
			if size++; size > most || len(op.Regions()) > 0 || op.Has(ir.StackAllocates) || op.Has(ir.NoDuplicate) || !areNumbers(op.Results()) {
				return 0, false
			}
		}
		if last := block.Last(); !last.Has(ir.Jump) && !scalar.IsTwoWay(last) {
			return 0, false
		}
	}
	return size, true
}

// spillEscapes makes other blocks read from slots what these define.
func spillEscapes(blocks []*ir.Block) {
	var b ir.Builder
	spill := func(v *ir.Value, next *ir.Op) {
		var slot *ir.Value
		for _, use := range slices.Collect(v.Uses()) {
			if slices.Contains(blocks, use.Op().Block()) {
				continue
			}
			if slot == nil {
				b.Before(blocks[0].Region().Entry().First())
				slot = memref.Alloca(&b, ir.MemRefOf(v.Type()), nil)
				b.Before(next)
				memref.Store(&b, v, slot)
			}
			b.Before(use.Op())
			use.Set(memref.Load(&b, slot))
		}
	}
	for _, block := range blocks {
		for _, arg := range block.Args() {
			spill(arg, block.First())
		}
		for op := block.First(); op != block.Last(); op = op.Next() {
			for _, result := range op.Results() {
				spill(result, op.Next())
			}
		}
	}
}

// copyFor gives an edge into the first of some blocks its own copy of them all. Each must come after those that dominate it.
// The edges back to the first still lead to the original. The result lasts until the next call.
func (c *copier) copyFor(entrance *ir.Edge, blocks []*ir.Block) []*ir.Block {
	c.cloner.Reset()
	c.copies = c.copies[:0]
	for _, block := range blocks {
		twin := block.Region().AddBlock()
		twin.MoveBefore(blocks[0])
		for _, arg := range block.Args() {
			c.cloner.Map(arg, twin.AddArg(arg.Type()))
		}
		c.copies = append(c.copies, twin)
	}
	mapped := func(uses []ir.Use) []*ir.Value {
		values := ir.ValuesOf(uses)
		for i, v := range values {
			values[i] = c.cloner.Lookup(v)
		}
		return values
	}
	for i, block := range blocks {
		b, last := ir.NewBuilder(c.copies[i]), block.Last()
		b.Loc = last.Loc()
		end := b.Create(last.Def(), nil, ir.ValuesOf(last.OwnOperands())...)
		c.cloner.Body(end, block)
		for n, v := range mapped(last.OwnOperands()) {
			end.SetOperand(n, v)
		}
		end.CopyAttrsFrom(last)
		for n := range last.Successors() {
			edge := &last.Successors()[n]
			target := edge.Target()
			if at := slices.Index(blocks, target); at > 0 {
				target = c.copies[at]
			}
			end.AddSuccessor(target, mapped(edge.Args())...)
		}
	}
	entrance.Redirect(c.copies[0], ir.ValuesOf(entrance.Args())...)
	return c.copies
}
