package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
)

// FuseElementwise moves an op on tensors that has only parallel loops into the body of the one op that
// reads its result. Each element is then computed where it is needed, and the tensor between them is never made.
var FuseElementwise = walkPass("linalg-fuse-elementwise-ops", "compute the elements of a tensor in the linalg op that reads them", fuseProducers)

// These end a chain of fusions, each of which takes time for all that has been fused so far.
const maxFusedOperands, maxFusedOps = 32, 256

func fuseProducers(op *ir.Op) {
	consumer, ok := linalg.AsStructured(op)
	for i := 0; ok && consumer.Result() != nil && i < len(consumer.Inputs()); {
		if producer, isStructured := linalg.AsStructured(consumer.Operand(i).Op()); isStructured {
			if fused, isFused := fuse(producer, consumer, i); isFused {
				consumer = fused
				continue
			}
		}
		i++
	}
}

// isFusible reports whether an op's one result is used once, and its elements could be computed anywhere and in any order.
func isFusible(producer linalg.StructuredOp) bool {
	maps := producer.IndexingMaps()
	if len(producer.Results()) != 1 || isLarge(producer) || producer.Result().OnlyUse() == nil || !maps[len(maps)-1].IsPermutation() {
		return false
	}
	reads, _ := producer.BodyEffects()
	return !reads
}

func isLarge(op linalg.StructuredOp) bool {
	inner := op.Body().First()
	for count := 0; inner != nil && count < maxFusedOps; count++ {
		inner = inner.Next()
	}
	return inner != nil || len(op.Operands()) > maxFusedOperands
}

func fuse(producer, consumer linalg.StructuredOp, input int) (fused linalg.StructuredOp, ok bool) {
	if producer.Block() != consumer.Block() || isLarge(consumer) || !isFusible(producer) {
		return fused, false
	}
	// counters maps the consumer's loops to the point at which the producer made the element.
	theirs, maps := producer.IndexingMaps(), consumer.IndexingMaps()
	exprs := make([]ir.AffineExpr, maps[input].Results.Len())
	for i, e := range theirs[len(theirs)-1].Results.Items() {
		exprs[e.Position()] = maps[input].Results.Items()[i]
	}
	counters := ir.AffineMapOf(maps[input].Dims, 0, exprs...)
	kept := len(producer.Inputs())
	if producer.Reads(kept) {
		kept++
	}
	composed := make([]ir.AffineMap, kept)
	for i := range composed {
		composed[i] = theirs[i].Compose(counters)
		for j, e := range composed[i].Results.Items() {
			// A counter alone would claim that its loop covers the whole dimension.
			if e.Kind() == ir.AffineDim && theirs[i].Results.Items()[j].IsBinary() {
				return fused, false
			}
		}
	}
	if maps = slices.Replace(maps, input, input+1, composed...); !giveSizes(maps) {
		return fused, false
	}

	var b ir.Builder
	b.Before(consumer.Op)
	inputs := slices.Replace(ir.ValuesOf(consumer.Inputs()), input, input+1, ir.ValuesOf(producer.Operands()[:kept])...)
	fused = linalg.Generic(&b, maps, consumer.Iterators(), inputs, ir.ValuesOf(consumer.Destinations()), func(elements []*ir.Value) []*ir.Value {
		for _, index := range producer.IndexOps() {
			replace(index.Op, counterValue(&b, exprs[index.Dim()], counters.Dims))
		}
		// If the last of these is not the producer's, then its body does not use it.
		made := moveBody(&b, producer, elements[input:input+len(producer.Operands())])
		return moveBody(&b, consumer, slices.Replace(elements, input, input+kept, made...))
	})
	replace(consumer.Op, fused.Results()...)
	producer.Erase()
	return fused, true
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
