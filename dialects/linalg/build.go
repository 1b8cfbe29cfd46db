package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// The builders work on tensors and on memrefs. Those that return a value give the destination as the op
// leaves it: its result, or the memref itself.

// Body computes an element for each destination from an element of each operand.
type Body func(elements []*ir.Value) []*ir.Value

// Generic makes a linalg.generic. It calls body with b inside the op. If loops is nil, they are [IteratorsOf] the maps.
func Generic(b *ir.Builder, maps []ir.AffineMap, loops []Iterator, inputs, destinations []*ir.Value, body Body) StructuredOp {
	op := create(b, GenericDef, inputs, destinations...)
	if loops == nil {
		loops = IteratorsOf(maps)
	}
	op.SetLoops(maps, loops)
	op.addBody(b, body)
	return op
}

// Map makes a linalg.map, whose body is given the elements of the inputs.
func Map(b *ir.Builder, inputs []*ir.Value, destination *ir.Value, body func(elements []*ir.Value) *ir.Value) *ir.Value {
	op := create(b, MapDef, inputs, destination)
	op.addBody(b, func(elements []*ir.Value) []*ir.Value { return []*ir.Value{body(elements[:len(inputs)])} })
	return op.Output(0)
}

// Reduce makes a linalg.reduce of one array along some dimensions, which must rise.
func Reduce(b *ir.Builder, input, destination *ir.Value, dimensions []int64, combine func(element, sofar *ir.Value) *ir.Value) *ir.Value {
	op := create(b, ReduceDef, []*ir.Value{input}, destination)
	op.SetAttrAt(0, integerArray(dimensions))
	op.addBody(b, func(elements []*ir.Value) []*ir.Value { return []*ir.Value{combine(elements[0], elements[1])} })
	return op.Output(0)
}

// Named makes an op whose name implies its body, such as one of [MatvecDef], with any attributes.
func Named(b *ir.Builder, def *ir.OpDef, inputs []*ir.Value, destination *ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	op := create(b, def, inputs, destination)
	for _, attr := range attrs {
		op.SetAttr(attr.Name, attr.Value)
	}
	op.listDefaultMaps()
	if op.verifyArity() == nil {
		_ = op.addImpliedBody() // The body then has no end, which the verifier reports.
	}
	return op.Output(0)
}

// Fill makes a linalg.fill.
func Fill(b *ir.Builder, value, destination *ir.Value) *ir.Value {
	return Named(b, FillDef, []*ir.Value{value}, destination)
}

// Copy makes a linalg.copy.
func Copy(b *ir.Builder, source, destination *ir.Value) *ir.Value {
	return Named(b, CopyDef, []*ir.Value{source}, destination)
}

// Matmul makes a linalg.matmul, which adds lhs times rhs to the destination.
func Matmul(b *ir.Builder, lhs, rhs, destination *ir.Value) *ir.Value {
	return Named(b, MatmulDef, []*ir.Value{lhs, rhs}, destination)
}

// Contract makes a linalg.contract with the maps of an [Einsum], such as "bik,jk->bij".
func Contract(b *ir.Builder, notation string, lhs, rhs, destination *ir.Value) *ir.Value {
	return Named(b, ContractDef, []*ir.Value{lhs, rhs}, destination, ir.NamedAttr{Name: mapsAttr.Name, Value: mapArray(Einsum(notation))})
}

// Elementwise makes a linalg.elementwise on arrays of one shape.
func Elementwise(b *ir.Builder, f Function, inputs []*ir.Value, destination *ir.Value) *ir.Value {
	return Named(b, ElementwiseDef, inputs, destination, ir.NamedAttr{Name: "kind", Value: functions.Attr(uint32(f))})
}

// Transpose makes a linalg.transpose. Dimension i of the destination is dimension permutation[i] of the input.
func Transpose(b *ir.Builder, input, destination *ir.Value, permutation ...int64) *ir.Value {
	return Named(b, TransposeDef, []*ir.Value{input}, destination, ir.NamedAttr{Name: "permutation", Value: integerArray(permutation)})
}

// Broadcast makes a linalg.broadcast. The dimensions are those of the destination that the input lacks.
func Broadcast(b *ir.Builder, input, destination *ir.Value, dimensions ...int64) *ir.Value {
	return Named(b, BroadcastDef, []*ir.Value{input}, destination, ir.NamedAttr{Name: "dimensions", Value: integerArray(dimensions)})
}

// Strides returns the attribute that says how far the window of a convolution or a pooling moves, for [Named].
func Strides(strides ...int64) ir.NamedAttr { return windowAttr("strides", strides) }

// Dilations returns the attribute that says how far apart the elements of a window are, for [Named].
func Dilations(dilations ...int64) ir.NamedAttr { return windowAttr("dilations", dilations) }

// Softmax makes a new [SoftmaxOp].
func Softmax(b *ir.Builder, input, destination *ir.Value, dimension int64) *ir.Value {
	op := SoftmaxOp{b.Create(SoftmaxDef, nil, input, destination)}
	if op.SetDimension(dimension); ir.IsTensor(destination.Type()) {
		return op.AddResult(destination.Type())
	}
	return destination
}

// Winograd makes one of the kinds of [WinogradOp].
func Winograd(b *ir.Builder, def *ir.OpDef, size WinogradSize, input, destination *ir.Value) *ir.Value {
	op := b.Create(def, destination.Type(), input, destination)
	op.SetAttrAt(0, winogradSizes.Attr(uint32(size)))
	return op.Result()
}

// Output returns a destination as the op leaves it: its result, or the memref itself.
func (op StructuredOp) Output(i int) *ir.Value {
	if i < len(op.Results()) {
		return op.Results()[i]
	}
	return op.Destinations()[i].Value()
}

func create(b *ir.Builder, def *ir.OpDef, inputs []*ir.Value, destinations ...*ir.Value) StructuredOp {
	op := StructuredOp{b.Create(def, nil, slices.Concat(inputs, destinations)...)}
	op.setInputCount(len(inputs))
	op.addResults(destinations)
	return op
}

func (op StructuredOp) addResults(destinations []*ir.Value) {
	for _, v := range destinations {
		if ir.IsTensor(v.Type()) {
			op.AddResult(v.Type())
		}
	}
}

func (op StructuredOp) addBody(b *ir.Builder, body Body) {
	block := op.addBlock()
	b.Within(block, func() { Yield(b, body(slices.Clone(block.Args()))...) })
}

// listDefaultMaps sets the maps of an op that may list them and does not, as the generic form shows them.
func (op StructuredOp) listDefaultMaps() {
	if form := op.kind().form; (form == matmulForm || form == elementwiseForm) && op.AttrAt(0) == nil {
		op.SetAttrAt(0, mapArray(op.impliedMaps()))
	}
}

func integerArray(items []int64) ir.DenseArrayAttr {
	return ir.DenseArrayAttr{Elem: ir.I64, List: ir.ListOf(items...)}
}

func windowAttr(name string, factors []int64) ir.NamedAttr {
	elements := make([]ir.Attribute, len(factors))
	for i, factor := range factors {
		elements[i] = ir.IntegerAttrOf(ir.I64, factor)
	}
	return ir.NamedAttr{Name: name, Value: ir.DenseOf(ir.TensorOf(ir.I64, int64(len(factors))), elements...)}
}
