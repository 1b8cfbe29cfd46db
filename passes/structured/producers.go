package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// FuseProducers is [FuseElementwise] with a cost model. It looks through reshapes, and copies a cheap op into each of several
// readers. It puts no work where an element is read more than once, as it is in a contraction or under a broadcast.
func FuseProducers(remarks *passes.Remarks) *passes.Pass {
	return passes.BodyPass("linalg-fuse-producers", "compute the elements of a tensor in the linalg ops that read them, where that pays",
		func(f *fuser, body *ir.Region) {
			if !body.Arena().MayHold(linalg.Dialect) {
				return
			}
			f.remarks, f.stretch, f.stretches = remarks, ir.Zeroed(f.stretch, body.Arena().NumValues()), 0
			eachOrderedBlock(body, f.block)
		})
}

type fuser struct {
	remarks *passes.Remarks
	cloner  ir.Cloner
	// stretch numbers, by op id, the runs of ops between those that may update a tensor in place.
	// To read an input after such an op, rather than before it, could cost a copy.
	stretch   []int32
	stretches int32
}

func (f *fuser) block(block *ir.Block) {
	f.stretches++
	for op := range block.Ops() {
		if structured, ok := linalg.AsStructured(op); ok {
			readSplatsAsScalars(structured)
		}
		if f.place(op, f.stretches); mayUpdate(op) {
			f.stretches++
		}
	}
	// Backwards, so that the readers of an op have already become one if they can. Only whole chains are copied.
	for _, mayCopy := range [...]bool{false, true} {
		for op := block.Last(); op != nil; {
			op = f.visit(op, mayCopy)
		}
	}
}

// readSplatsAsScalars gives an op that has only parallel loops the one element of each input whose elements are all the same.
func readSplatsAsScalars(op linalg.StructuredOp) {
	for i, input := range ir.ValuesOf(op.Inputs()) {
		element, isConstant := input.SplatConstant().(ir.TypedAttr)
		_, isSplat := ir.DefinedBy[tensor.SplatOp](input)
		if !isRankedTensor(input) || !ir.IsNumber(ir.ElementOf(input.Type())) || !isConstant && !isSplat {
			continue
		}
		maps := op.IndexingMaps()
		if !maps[len(maps)-1].IsPermutation() {
			return
		}
		var b ir.Builder
		if b.Before(op.Op); isSplat {
			input = input.Op().Operand(0)
		} else {
			input = arith.Constant(&b, element)
		}
		op.Generalize()
		maps[i] = ir.AffineMapOf(maps[i].Dims, 0)
		op.SetOperand(i, input)
		op.SetLoops(maps, op.Iterators())
	}
}

func (f *fuser) place(op *ir.Op, stretch int32) { *ir.At(&f.stretch, op.ID()) = stretch }

func (f *fuser) stretchOf(op *ir.Op) int32 { return *ir.At(&f.stretch, op.ID()) }

func mayUpdate(op *ir.Op) bool {
	if structured, ok := linalg.AsStructured(op); ok && structured.OnTensors() {
		_, writes := structured.BodyEffects()
		return writes || slices.ContainsFunc(ir.ValuesOf(structured.Destinations()), func(v *ir.Value) bool {
			return v.Op() != nil && v.Op().Def() == tensor.ExtractSliceDef
		})
	}
	if known, ok := op.Typed().(bufferization.Bufferizable); ok && op.IsRemovable() {
		for i := range op.Operands() {
			if ir.IsTensor(op.Operand(i).Type()) && known.Access(i)&bufferization.Writes != 0 {
				return true
			}
		}
		return false
	}
	return !op.IsRemovable() || len(op.Regions()) > 0
}

// visit returns the next op to visit.
func (f *fuser) visit(op *ir.Op, mayCopy bool) *ir.Op {
	producer, ok := linalg.AsStructured(op)
	if !ok || !isFusible(producer) {
		previous := op.Prev()
		if isReshape(op) && !op.IsUsed() { // It would count as a reader.
			op.Erase()
		}
		return previous
	}
	if producer = f.passReshape(producer); producer.Result().IsUsed() {
		f.sink(producer, mayCopy)
	}
	previous := producer.Prev()
	if !isRead(producer.Result()) {
		producer.ReplaceWith(producer.Destinations()[0].Value())
	}
	return previous
}

// mostUses bounds the work for one tensor.
const mostUses = 32

// isRead reports whether anything but the shape of a tensor may matter.
func isRead(v *ir.Value) bool {
	count := 0
	for use := range v.Uses() {
		if count++; count > mostUses || needsElements(use) {
			return true
		}
	}
	return false
}

func needsElements(use *ir.Use) bool {
	if op, ok := linalg.AsStructured(use.Op()); ok {
		return op.Access(use.Index())&bufferization.Reads != 0
	}
	return use.Op().Def() != tensor.DimDef
}

// sink fuses an op into its readers: into all or none, unless it costs less than reading its result does.
func (f *fuser) sink(producer linalg.StructuredOp, mayCopy bool) {
	c := costOf(producer)
	var planned []fusion
	count, takesAll := 0, true
	for use := range producer.Result().Uses() {
		if count++; count > mostUses {
			return
		} else if !needsElements(use) {
			continue
		}
		plan, ok := f.plan(producer, c, use)
		if takesAll = takesAll && ok; ok && !slices.ContainsFunc(planned, plan.isSame) {
			planned = append(planned, plan)
		}
	}
	if !c.isFree() && (!takesAll || len(planned) > 1 && (!mayCopy || !c.paysToCopy(len(planned)))) {
		return
	}
	for i, plan := range planned {
		stretch := f.stretchOf(plan.consumer.Op)
		if plan, ok := planFusion(producer, plan.consumer, plan.computed.picks); ok {
			fused := plan.apply(&f.cloner)
			f.place(fused.Op, stretch)
			f.remarks.Addf(producer.Loc(), "fused into the op that reads it, on line %d", fused.Loc().Line())
			for j := range planned[i+1:] { // One op may read it through several maps.
				if later := &planned[i+1+j]; later.consumer == plan.consumer {
					later.consumer = fused
				}
			}
		}
	}
}

func (f fusion) isSame(other fusion) bool {
	return f.consumer == other.consumer && f.computed == other.computed
}

func (f *fuser) plan(producer linalg.StructuredOp, c cost, use *ir.Use) (_ fusion, ok bool) {
	consumer, ok := f.neighbour(producer, use.Op())
	if !ok {
		return fusion{}, false
	}
	maps := consumer.IndexingMaps()
	picks := maps[use.Index()]
	// The kernels for contractions take any order of dimensions, but those of windows need the one that they are given.
	if !readsOnce(consumer, picks) && (c.work > 0 || !areProjections(maps) || !areProjections(producer.IndexingMaps())) {
		return fusion{}, false
	}
	return planFusion(producer, consumer, picks)
}

// neighbour returns a reader of the producer, if the producer's work can wait until then and still be done on vectors.
func (f *fuser) neighbour(producer linalg.StructuredOp, reader *ir.Op) (consumer linalg.StructuredOp, ok bool) {
	if consumer, ok = linalg.AsStructured(reader); !ok || len(consumer.Results()) == 0 || f.stretchOf(reader) != f.stretchOf(producer.Op) {
		return consumer, false
	}
	_, writes := consumer.BodyEffects()
	return consumer, !writes
}

func areProjections(maps []ir.AffineMap) bool {
	return lists.All(maps, linalg.IsProjectedPermutation)
}

// readsOnce reports whether a map picks another element at each point of an op's loops.
func readsOnce(op linalg.StructuredOp, picks ir.AffineMap) bool {
	for loop, size := range op.LoopSizes() {
		if size != 1 && !slices.Contains(picks.Results.Items(), ir.DimExpr(loop)) {
			return false
		}
	}
	return true
}

// cost is what one element of an op takes, with a plain arithmetic op as the unit.
type cost struct{ work, loads int }

// An array that is too large for the first cache is assumed.
const loadCost, storeCost, costlyOpCost = 3, 6, 16

func costOf(op linalg.StructuredOp) (c cost) {
	op.Regions()[0].Walk(func(inner *ir.Op) {
		switch {
		case inner.Has(ir.Terminator), inner.Has(ir.ConstantLike):
		case inner.IsCostly(), len(inner.Regions()) > 0, inner.Def() == tensor.ExtractDef:
			c.work += costlyOpCost
		default:
			c.work++
		}
	})
	maps := op.IndexingMaps()
	for i, m := range maps {
		switch {
		case !op.Reads(i) || !readsOnce(op, m) && linalg.IsProjectedPermutation(m): // A broadcast array is small.
		case m == maps[len(maps)-1]:
			c.loads += loadCost
		default:
			c.loads += costlyOpCost
		}
	}
	return c
}

// isFree is true of fills and broadcasts.
func (c cost) isFree() bool { return c == cost{} }

func (c cost) paysToCopy(readers int) bool {
	return (readers-1)*(c.work+c.loads) <= storeCost+readers*loadCost
}
