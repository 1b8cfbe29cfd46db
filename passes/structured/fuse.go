package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// FuseElementwise moves an op on tensors that has only parallel loops into the body of the one op that reads its
// result, whatever that costs. Each element is then computed where it is needed, and the tensor between them is never made.
var FuseElementwise = passes.BodyPass("linalg-fuse-elementwise-ops", "compute the elements of a tensor in the linalg op that reads them",
	func(cloner *ir.Cloner, body *ir.Region) {
		eachOrderedBlock(body, func(block *ir.Block) {
			for op := range block.Ops() {
				absorbProducers(cloner, op)
			}
		})
	})

// eachOrderedBlock visits the blocks of a region, each after those inside it, in which no op uses its own result or a later one.
func eachOrderedBlock(r *ir.Region, visit func(*ir.Block)) {
	for block := range r.Blocks() {
		for op := range block.Ops() {
			if !op.Has(ir.Isolated) {
				for _, inner := range op.Regions() {
					eachOrderedBlock(inner, visit)
				}
			}
		}
		if block.IsEntry() && !r.Op().Has(ir.GraphRegions) || isOrdered(block) {
			visit(block)
		}
	}
}

// isOrdered can be false only of a graph, or of a block that nothing reaches.
func isOrdered(block *ir.Block) bool {
	isPast := map[*ir.Op]bool{}
	for op := range block.Ops() {
		for _, use := range op.Operands() {
			if v := use.Value(); v.Block() == block && v.Op() != nil && !isPast[v.Op()] {
				return false
			}
		}
		isPast[op] = true
	}
	return true
}

// These end a chain of fusions, each of which takes time for all that has been fused so far.
const maxFusedOperands, maxFusedOps = 32, 256

func absorbProducers(cloner *ir.Cloner, op *ir.Op) {
	consumer, ok := linalg.AsStructured(op)
	for i := 0; ok && consumer.Result() != nil && i < len(consumer.Inputs()); {
		producer, isStructured := linalg.AsStructured(consumer.Operand(i).Op())
		if isStructured && producer.Block() == consumer.Block() && isFusible(producer) && producer.Result().OnlyUse() != nil {
			if f, isPossible := planFusion(producer, consumer, consumer.IndexingMaps()[i]); isPossible {
				consumer = f.apply(cloner)
				producer.Erase()
				continue
			}
		}
		i++
	}
}

// isFusible reports whether an op has one result, whose elements could be computed anywhere and in any order.
func isFusible(producer linalg.StructuredOp) bool {
	if len(producer.Results()) != 1 || isLarge(producer) {
		return false
	}
	maps := producer.IndexingMaps()
	reads, _ := producer.BodyEffects()
	return !reads && maps[len(maps)-1].IsPermutation()
}

func isLarge(op linalg.StructuredOp) bool {
	inner := op.Body().First()
	for count := 0; inner != nil && count < maxFusedOps; count++ {
		inner = inner.Next()
	}
	return inner != nil || len(op.Operands()) > maxFusedOperands
}

// An operand is an array or a scalar, with the map by which an op picks its elements.
type operand struct {
	value *ir.Value
	picks ir.AffineMap
}

func operandsOf(op linalg.StructuredOp) []operand {
	operands := make([]operand, len(op.Operands()))
	for i, m := range op.IndexingMaps() {
		operands[i] = operand{op.Operand(i), m}
	}
	return operands
}

// genericOn is [linalg.Generic] for operands, of which the first few are inputs.
func genericOn(b *ir.Builder, operands []operand, inputs int, loops []linalg.Iterator, body linalg.Body) linalg.StructuredOp {
	values := lists.Map(operands, func(o operand) *ir.Value { return o.value })
	return linalg.Generic(b, mapsOf(operands), loops, values[:inputs], values[inputs:], body)
}

func mapsOf(operands []operand) []ir.AffineMap {
	return lists.Map(operands, func(o operand) ir.AffineMap { return o.picks })
}

// A fusion is the plan for an op that does a consumer's work, and computes one of its operands on the way.
type fusion struct {
	producer, consumer linalg.StructuredOp
	computed           operand
	// counters gives the point at which the producer made an element, in terms of the consumer's loops.
	counters []ir.AffineExpr
	sources  []operand // What the producer reads, in those terms.
	operands []operand // Of the new op. No two inputs are the same.
	inputs   int
}

func planFusion(producer, consumer linalg.StructuredOp, picks ir.AffineMap) (f fusion, ok bool) {
	f = fusion{producer: producer, consumer: consumer, computed: operand{producer.Result(), picks}}
	theirs := operandsOf(producer)
	last := len(theirs) - 1
	f.counters = make([]ir.AffineExpr, picks.Results.Len())
	for i, e := range theirs[last].picks.Results.Items() {
		f.counters[e.Position()] = picks.Results.Items()[i]
	}
	point := ir.AffineMapOf(picks.Dims, 0, f.counters...)
	for i, source := range theirs {
		if i == last && !producer.Reads(last) {
			break
		}
		composed := source.picks.Compose(point)
		for j, e := range composed.Results.Items() {
			// A counter alone would claim that its loop covers the whole dimension.
			if e.Kind() == ir.AffineDim && source.picks.Results.Items()[j].IsBinary() {
				return f, false
			}
		}
		f.sources = append(f.sources, operand{source.value, composed})
	}

	ours := operandsOf(consumer)
	for i, o := range ours {
		if o == f.computed {
			f.addInputs(f.sources...)
		} else if i < len(consumer.Inputs()) {
			f.addInputs(o)
		}
	}
	f.inputs = len(f.operands)
	for _, o := range ours[len(consumer.Inputs()):] {
		if o == f.computed {
			if !picks.IsPermutation() { // Some element would be read again after it has changed, or not be set at all.
				return f, false
			}
			o.value = theirs[last].value
		}
		f.operands = append(f.operands, o)
	}
	return f, !isLarge(consumer) && giveSizes(mapsOf(f.operands))
}

func (f *fusion) addInputs(inputs ...operand) {
	for _, input := range inputs {
		if !slices.Contains(f.operands, input) {
			f.operands = append(f.operands, input)
		}
	}
}

// apply replaces the consumer. The producer stays.
func (f fusion) apply(cloner *ir.Cloner) linalg.StructuredOp {
	b := ir.BuilderBefore(f.consumer.Op)
	fused := genericOn(b, f.operands, f.inputs, f.consumer.Iterators(), func(elements []*ir.Value) []*ir.Value {
		elementOf := func(input operand) *ir.Value { return elements[slices.Index(f.operands, input)] }
		made := f.copyProducer(b, cloner, lists.Map(f.sources, elementOf))
		ours := operandsOf(f.consumer)
		arguments := make([]*ir.Value, len(ours))
		for i, o := range ours {
			switch {
			case o == f.computed:
				arguments[i] = made
			case i < len(f.consumer.Inputs()):
				arguments[i] = elementOf(o)
			default:
				arguments[i] = elements[len(elements)-len(ours)+i]
			}
		}
		return moveBody(b, f.consumer, arguments)
	})
	f.consumer.ReplaceWith(fused.Results()...)
	return fused
}

// copyProducer starts the body of the new op with that of the producer, and returns the element that it makes.
func (f fusion) copyProducer(b *ir.Builder, cloner *ir.Cloner, elements []*ir.Value) *ir.Value {
	defer cloner.Reset()
	body := f.producer.Body()
	for i, element := range elements {
		cloner.Map(body.Args()[i], element)
	}
	end := linalg.Yield(b)
	cloner.Body(end.Op, body)
	end.AddOperands(cloner.Lookup(body.Last().Operand(0)))
	for _, index := range f.producer.IndexOps() {
		var here ir.Builder
		copied := cloner.Lookup(index.Result()).Op()
		here.Before(copied)
		copied.ReplaceWith(counterValue(&here, f.counters[index.Dim()], f.computed.picks.Dims))
	}
	made := end.Operand(0)
	end.Erase()
	return made
}

// giveSizes reports whether the counter of each loop is a subscript on its own.
func giveSizes(maps []ir.AffineMap) bool {
	for loop := range maps[0].Dims {
		if !slices.ContainsFunc(maps, func(m ir.AffineMap) bool { return slices.Contains(m.Results.Items(), ir.DimExpr(loop)) }) {
			return false
		}
	}
	return true
}

// counterValue computes an expression of the counters of the op that b is in.
func counterValue(b *ir.Builder, e ir.AffineExpr, loops int) *ir.Value {
	if e.Kind() == ir.AffineDim {
		return linalg.Index(b, int64(e.Position()))
	}
	counters := make([]*ir.Value, loops)
	for i := range counters {
		counters[i] = linalg.Index(b, int64(i))
	}
	return affine.Apply(b, ir.AffineMapOf(loops, 0, e), counters...)
}
