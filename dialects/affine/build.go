package affine

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// ForEach makes a loop whose counter goes from lower to below upper, by a positive step. Each bound
// is an index that no loop changes, or the counter of an outer loop. It calls body with b inside the loop.
func ForEach(b *ir.Builder, lower, upper *ir.Value, step int64, body func(i *ir.Value)) {
	ForWith(b, lower, upper, step, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// ForWith is [ForEach] for a loop that carries values. The first run is given initial, each
// later one what the run before returned, and the results are what the last one returned.
func ForWith(b *ir.Builder, lower, upper *ir.Value, step int64, initial []*ir.Value, body func(i *ir.Value, carried []*ir.Value) []*ir.Value) []*ir.Value {
	types, bound := ir.TypesOf(initial), ir.IdentityMap(1)
	op := For(b, types, bound, bound, step, []*ir.Value{lower}, []*ir.Value{upper}, initial...)
	block := op.Body().AddBlock(append([]ir.Type{ir.Index}, types...)...)
	b.Within(block, func() { Yield(b, body(block.Args()[0], slices.Clone(block.Args()[1:]))...) })
	return slices.Clone(op.Results())
}

// LoadAt is [Load] with the indices themselves as subscripts.
func LoadAt(b *ir.Builder, memref *ir.Value, indices ...*ir.Value) *ir.Value {
	return Load(b, ir.ElementOf(memref.Type()), ir.IdentityMap(len(indices)), memref, indices...)
}

// StoreAt is [Store] with the indices themselves as subscripts.
func StoreAt(b *ir.Builder, value, memref *ir.Value, indices ...*ir.Value) StoreOp {
	return Store(b, ir.IdentityMap(len(indices)), value, memref, indices...)
}
