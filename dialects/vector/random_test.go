package vector_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// writer builds a random program with the dialect's builders.
type writer struct {
	*rand.Rand
	b *ir.Builder
}

// randomProgram returns the text of a main that write fills in.
func randomProgram(t *testing.T, seed uint64, write func(w writer)) string {
	t.Helper()
	module := after(t, "func.func @main() { return }")
	var b ir.Builder
	b.AtStart(module.Body().First().Regions()[0].Entry())
	write(writer{rand.New(rand.NewPCG(seed, 0)), &b})
	require.NoError(t, ir.Verify(module.Op))
	return module.String()
}

func (w writer) shape(rank int) []int64 {
	shape := make([]int64, rank)
	for i := range shape {
		shape[i] = 1 + w.Int64N(3)
	}
	return shape
}

// constant makes a scalar, if there is no shape, or else a vector. Its floats round when they are added.
func (w writer) constant(elem ir.Type, shape ...int64) *ir.Value {
	var numbers []ir.Attribute
	for range ir.Points(shape) {
		if elem == ir.F32 {
			numbers = append(numbers, ir.FloatAttrOf(ir.F32, w.NormFloat64()))
		} else {
			numbers = append(numbers, ir.IntegerAttrOf(elem, w.Int64N(100)))
		}
	}
	if len(shape) == 0 {
		return arith.Constant(w.b, numbers[0].(ir.TypedAttr))
	}
	return arith.Constant(w.b, ir.DenseOf(ir.VectorOf(elem, shape...), numbers...))
}

// hidden returns the same value, by way of memory so that it does not fold.
func (w writer) hidden(v *ir.Value) *ir.Value {
	slot := memref.Alloca(w.b, ir.MemRefOf(v.Type()), nil)
	memref.Store(w.b, v, slot)
	return memref.Load(w.b, slot)
}

// operand makes integers that are constants half of the time.
func (w writer) operand(shape ...int64) *ir.Value {
	v := w.constant(ir.I32, shape...)
	if w.IntN(2) == 0 {
		return w.hidden(v)
	}
	return v
}

// show prints the bits of each row.
func (w writer) show(v *ir.Value) {
	if ir.ElementOf(v.Type()) == ir.F32 {
		v = arith.Bitcast(w.b, ir.WithElement(v.Type(), ir.I32), v)
	}
	for _, point := range ir.Points(vector.ShapeOf(v)) {
		if len(point) == 0 {
			vector.Print(w.b, v)
		} else {
			vector.Print(w.b, vector.Extract(w.b, v, point...))
		}
	}
}

func (w writer) position(shape []int64) (position []memref.Extent) {
	for _, size := range shape {
		e := memref.Known(w.Int64N(size))
		if w.IntN(4) == 0 {
			e = memref.Extent{Static: ir.Dynamic, Value: arith.IntConstant(w.b, ir.Index, e.Static)}
		}
		position = append(position, e)
	}
	return position
}

// rearranged applies one more op to a vector of rank 1 or more, and returns another.
func (w writer) rearranged(v *ir.Value) *ir.Value {
	b, shape := w.b, vector.ShapeOf(v)
	rank := len(shape)
	count, _ := ir.ElementCount(vector.TypeOf(v))
	offsets, sizes, permutation := make([]int64, rank), make([]int64, rank), make([]int64, rank)
	for i, d := range w.Perm(rank) {
		offsets[i], permutation[i] = w.Int64N(shape[i]), int64(d)
		sizes[i] = 1 + w.Int64N(shape[i]-offsets[i])
	}
	switch length, choice := 1+w.IntN(rank), w.IntN(10); {
	case choice == 0 || count > 24:
		return vector.ExtractStridedSlice(b, v, offsets[:length], sizes[:length])
	case choice == 1:
		return vector.InsertStridedSlice(b, w.operand(sizes[length-1:]...), v, offsets)
	case choice == 2 && rank < 3:
		stretched := slices.Concat(w.shape(1), shape)
		stretched[1] = max(stretched[1], 2)
		return vector.Broadcast(b, ir.VectorOf(ir.I32, stretched...), v)
	case choice == 3:
		return vector.ShapeCast(b, ir.VectorOf(ir.I32, count/shape[0], shape[0]), v)
	case choice == 4:
		return vector.Shuffle(b, v, w.operand(shape...), w.Int64N(2*shape[0]), w.Int64N(2*shape[0]), 0)
	case choice == 5:
		return vector.Interleave(b, v, w.operand(shape...))
	case choice == 6 && length < rank:
		return vector.ExtractAt(b, v, w.position(shape[:length])...)
	case choice == 7:
		return vector.FromElements(b, ir.VectorOf(ir.I32, count), vector.ToElements(b, v)...)
	case choice >= 8:
		return vector.InsertAt(b, w.operand(shape[length:]...), v, w.position(shape[:length])...)
	}
	return vector.Transpose(b, v, permutation...)
}

func TestRearrangementsKeepTheirMeaning(t *testing.T) {
	checkMeaning(t, randomProgram(t, 1, func(w writer) {
		for range 60 {
			v := w.operand(w.shape(1 + w.IntN(3))...)
			if w.IntN(8) == 0 {
				v = vector.Broadcast(w.b, v.Type(), w.operand())
			}
			for range 1 + w.IntN(5) {
				v = w.rearranged(v)
			}
			w.show(v)
		}
	}))
}

// sometimesMasked returns the result of an op, which it may put under a mask.
func (w writer) sometimesMasked(v *ir.Value) *ir.Value {
	if w.IntN(3) > 0 {
		return v
	}
	t := v.Op().Typed().(vector.Maskable).MaskType()
	mask := w.constant(ir.I1, t.Shape.Items()...)
	if w.IntN(2) == 0 {
		mask = arith.IntConstant(w.b, t, 1)
	}
	return vector.Mask(w.b, mask, nil, v.Op()).Result()
}

// contraction makes one whose iterators, and the dimensions of each operand, come in any order.
func (w writer) contraction() *ir.Value {
	bounds := w.shape(1 + w.IntN(4))
	c := vector.Contraction{Iterators: make([]vector.Iterator, len(bounds))}
	for i, d := range w.Perm(len(bounds)) {
		bounds[d]++
		switch role := w.IntN(4); {
		case i == 0 || role == 0:
			c.Iterators[d], c.LHS, c.RHS = vector.Reducing, append(c.LHS, d), append(c.RHS, d)
		case role == 1:
			c.LHS, c.RHS, c.Acc = append(c.LHS, d), append(c.RHS, d), append(c.Acc, d)
		case role == 2:
			c.LHS, c.Acc = append(c.LHS, d), append(c.Acc, d)
		default:
			c.RHS, c.Acc = append(c.RHS, d), append(c.Acc, d)
		}
	}
	operand := func(dims []int) *ir.Value {
		w.Shuffle(len(dims), func(i, j int) { dims[i], dims[j] = dims[j], dims[i] })
		shape := make([]int64, len(dims))
		for i, d := range dims {
			shape[i] = min(bounds[d], int64(6-len(bounds)))
		}
		return w.constant(ir.F32, shape...)
	}
	lhs, rhs, acc := operand(c.LHS), operand(c.RHS), operand(c.Acc)
	return vector.Contract(w.b, vector.Add, c, lhs, rhs, acc)
}

func TestFloatsAreCombinedInMLIRsOrder(t *testing.T) {
	checkMeaning(t, randomProgram(t, 2, func(w writer) {
		floats := func(shape ...int64) *ir.Value { return w.constant(ir.F32, shape...) }
		for range 40 {
			w.show(w.contraction())
		}
		for _, kind := range []vector.Kind{vector.Add, vector.Add, vector.Add, vector.Mul, vector.MaxNumF, vector.MinimumF} {
			w.show(vector.Reduction(w.b, kind, floats(9), nil))
			w.show(w.sometimesMasked(vector.Reduction(w.b, kind, floats(9), floats())))
			w.show(w.sometimesMasked(vector.MultiReduction(w.b, kind, []int64{2, 0}, floats(3, 2, 3), floats(2))))
			w.show(vector.MultiReduction(w.b, kind, []int64{1, 0}, floats(3, 3, 2), floats(2)))
			w.show(w.sometimesMasked(vector.OuterProduct(w.b, kind, floats(2), floats(3), floats(2, 3))))
		}
	}))
}
