package frontend

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A fusion is one nest of loops that computes a whole tree of operations on arrays, an element at a time.
// The leaves of the tree are all evaluated first.
type fusion struct {
	sizes  []*ir.Value // Of each loop.
	inputs []input
	// The operation in hand that takes several arrays, and so is to blame if their sizes differ.
	loc     ir.Loc
	failure callee
}

type input struct {
	array *ir.Value
	loops []int // For each dimension.
	// isSpare says that it has just been computed, so the result may take its place.
	isSpare bool
	vet     *callExpr
}

// A formula builds an element from one of each input.
type formula func(elements []*ir.Value) *ir.Value

// Past these, part of a tree gets a nest of its own.
const deepestFusion, widestFusion = 24, 48

// newFusion also returns the numbers of its loops.
func newFusion(loops int) (*fusion, []int) {
	all := make([]int, loops)
	for i := range all {
		all[i] = i
	}
	return &fusion{sizes: make([]*ir.Value, loops)}, all
}

// lanewiseParts returns the operands of an operation that works element by element, and how to build it. For any other, there are none.
func (g *generator) lanewiseParts(e expr) (operands []expr, failure callee, build func(operands []*ir.Value) *ir.Value) {
	switch e := e.(type) {
	case *binaryExpr:
		return []expr{e.lhs, e.rhs}, e.callee, func(v []*ir.Value) *ir.Value { return g.binary(e, v[0], v[1]) }
	case *unaryExpr:
		if e.operator != '*' {
			return []expr{e.operand}, 0, func(v []*ir.Value) *ir.Value { return g.prefix(e, v[0]) }
		}
	case *convertExpr:
		if from := typeOf(e.operand); from.Kind == types.Array {
			return []expr{e.operand}, 0, func(v []*ir.Value) *ir.Value { return g.changeLanes(v[0], from.Elem, e.typ.Elem) }
		}
	case *intrinsicExpr:
		if e.intrinsic == intrinsicMath || e.intrinsic == intrinsicSelect {
			return e.args, e.failure, func(v []*ir.Value) *ir.Value { return g.lanewise(e, v) }
		}
	}
	return nil, 0, nil
}

func transposed(e expr) expr {
	if e, ok := e.(*intrinsicExpr); ok && e.intrinsic == intrinsicTranspose {
		return e.args[0]
	}
	return nil
}

// fuse evaluates the leaves of a tree, whose dimensions are the last of some loops.
func (g *generator) fuse(f *fusion, e expr, loops []int, depth int) formula {
	t := typeOf(e)
	if t.Kind != types.Array {
		v := g.number(e)
		return func([]*ir.Value) *ir.Value { return v }
	}
	loops = loops[len(loops)-t.Count:]
	if inner := transposed(e); inner != nil {
		loops = slices.Clone(loops)
		slices.Reverse(loops)
		return g.fuse(f, inner, loops, depth)
	}
	if call, ok := e.(*callExpr); ok && call.vets {
		parts, _, _ := g.lanewiseParts(call.args[0])
		element := g.leaf(f, call.args[0], loops, parts != nil)
		f.inputs[len(f.inputs)-1].vet = call
		return element
	}
	operands, failure, build := g.lanewiseParts(e)
	if operands == nil || depth == 0 || len(f.inputs) >= widestFusion {
		return g.leaf(f, e, loops, operands != nil)
	}
	parts := make([]formula, len(operands))
	for i, operand := range operands {
		if parts[i] = g.fuse(f, operand, loops, depth-1); failure != 0 && typeOf(operand).Kind == types.Array {
			f.loc, f.failure = locOf(e), failure
		}
	}
	return func(elements []*ir.Value) *ir.Value {
		values := make([]*ir.Value, len(parts))
		for i, part := range parts {
			values[i] = part(elements)
		}
		g.at(locOf(e))
		return build(values)
	}
}

// fuseAll is fuse for a whole tree, after which it checks the divisors and the like.
func (g *generator) fuseAll(f *fusion, e expr, loops []int) formula {
	element := g.fuse(f, e, loops, deepestFusion)
	for _, in := range f.inputs {
		if in.vet != nil {
			g.arguments = append(g.arguments, in.array)
			kaleidoscope.Release(g.b, g.finishCall(in.vet.loc, g.target(in.vet.callee), false, len(g.arguments)-1, len(g.cleanups)))
		}
	}
	return element
}

func (g *generator) leaf(f *fusion, e expr, loops []int, isSpare bool) formula {
	array := g.borrow(e).Value
	for dimension, loop := range loops {
		if size, known := g.size(array, dimension), f.sizes[loop]; known == nil {
			f.sizes[loop] = size
		} else {
			g.guard(f.loc, f.failure, compared(arith.IntEQ, known, size), known, size)
		}
	}
	if made, ok := e.(*intrinsicExpr); ok && made.intrinsic != intrinsicView {
		isSpare = true
	}
	i := len(f.inputs)
	f.inputs = append(f.inputs, input{array: array, loops: loops, isSpare: isSpare})
	return func(elements []*ir.Value) *ir.Value { return elements[i] }
}

func (g *generator) elementsOf(array *ir.Value) *ir.Value {
	return kaleidoscope.Elements(g.b, array.Type().(kaleidoscope.ArrayType).MemRef(), array)
}

// pick returns what belongs to some of the loops, given a value for each.
func pick(values []*ir.Value, loops []int) []*ir.Value {
	picked := make([]*ir.Value, len(loops))
	for i, loop := range loops {
		picked[i] = values[loop]
	}
	return picked
}

// emit builds the nest. The formula is given the element of the result after those of the inputs.
func (g *generator) emit(f *fusion, result input, element formula) {
	var maps []ir.AffineMap
	var views []*ir.Value
	isResult := func(in input) bool { return in.array == result.array }
	for _, in := range append(slices.DeleteFunc(slices.Clone(f.inputs), isResult), result) {
		subscripts := make([]ir.AffineExpr, len(in.loops))
		for i, loop := range in.loops {
			subscripts[i] = ir.DimExpr(loop)
		}
		maps, views = append(maps, ir.AffineMapOf(len(f.sizes), 0, subscripts...)), append(views, g.elementsOf(in.array))
	}
	last, loc := len(views)-1, g.b.Loc
	linalg.Generic(g.b, maps, nil, views[:last], views[last:], func(elements []*ir.Value) []*ir.Value {
		if i := slices.IndexFunc(f.inputs, isResult); i >= 0 {
			elements = slices.Insert(elements, i, elements[last])
		}
		v := element(elements)
		g.b.Loc = loc
		return []*ir.Value{v}
	})
}

func (g *generator) wholeArray(e expr) value {
	t, mark := typeOf(e), len(g.cleanups)
	f, loops := newFusion(t.Count)
	element := g.fuseAll(f, e, loops)
	g.at(locOf(e))
	result := input{loops: loops}
	if i := slices.IndexFunc(f.inputs, func(in input) bool { return in.isSpare && in.array.Type() == t.IR() && slices.Equal(in.loops, loops) }); i >= 0 {
		result.array = g.owned(value{Value: f.inputs[i].array}, t)
	} else {
		result.array = g.newArray(t, f.sizes, false)
	}
	g.emit(f, result, element)
	return value{Value: g.unwind(mark, result.array), isOwned: true}
}

// accumulate returns a new array, for some of the loops, to which each pass of the nest has added a term.
func (g *generator) accumulate(f *fusion, e *intrinsicExpr, loops []int, mark int, term formula) value {
	g.at(e.loc)
	g.checkSizes(e.loc, e.otherFailure, e.typ, pick(f.sizes, loops))
	result := input{array: g.newArray(e.typ, pick(f.sizes, loops), true), loops: loops}
	g.emit(f, result, func(elements []*ir.Value) *ir.Value {
		return g.arithmetic('+', e.typ.Elem, elements[len(elements)-1], term(elements))
	})
	return value{Value: g.unwind(mark, result.array), isOwned: true}
}

// product fuses only transposes, as it uses each element of an operand many times.
func (g *generator) product(e *intrinsicExpr) value {
	mark, inner := len(g.cleanups), e.typ.Count
	f, loops := newFusion(inner + 1)
	left, right := []int{0, inner}, []int{inner, inner - 1}
	lhs := g.fuse(f, e.args[0], left, 0)
	f.loc, f.failure = e.loc, e.failure
	rhs := g.fuse(f, e.args[1], right[:typeOf(e.args[1]).Count], 0)
	return g.accumulate(f, e, loops[:inner], mark, func(elements []*ir.Value) *ir.Value {
		return g.arithmetic('*', e.typ.Elem, lhs(elements), rhs(elements))
	})
}

func (g *generator) axisSum(e *intrinsicExpr) value {
	mark := len(g.cleanups)
	f, loops := newFusion(e.typ.Count + 1)
	term := g.fuseAll(f, e.args[0], loops)
	return g.accumulate(f, e, slices.Delete(slices.Clone(loops), int(e.number), int(e.number)+1), mark, term)
}

// reduceArray takes the elements in row-major order. Its loops carry the result, which a linalg op would need memory for.
func (g *generator) reduceArray(e *intrinsicExpr) *ir.Value {
	mark := len(g.cleanups)
	f, loops := newFusion(typeOf(e.args[0]).Count)
	term := g.fuseAll(f, e.args[0], loops)
	b := g.at(e.loc)
	for _, size := range f.sizes {
		g.guard(e.loc, e.failure, compared(arith.IntNE, size, g.index(0)))
	}
	var nest func(indices, sofar []*ir.Value) []*ir.Value
	nest = func(indices, sofar []*ir.Value) []*ir.Value {
		if len(indices) < len(loops) {
			return scf.ForWith(b, g.index(0), f.sizes[len(indices)], g.index(1), sofar, func(i *ir.Value, sofar []*ir.Value) []*ir.Value {
				return nest(append(indices, i), sofar)
			})
		}
		elements := make([]*ir.Value, len(f.inputs))
		for i, in := range f.inputs {
			elements[i] = memref.Load(b, g.elementsOf(in.array), pick(indices, in.loops)...)
		}
		v := term(elements)
		return []*ir.Value{g.at(e.loc).Create(e.math.opFor(e.typ), v.Type(), sofar[0], v).Result()}
	}
	return g.unwind(mark, nest(nil, []*ir.Value{g.identity(e.math, e.typ, e.typ.IR())})[0])
}

// checkSizes fails if one is negative, or if together they are too large for any memory. A size of zero counts as one.
func (g *generator) checkSizes(loc ir.Loc, failure callee, t *types.Type, sizes []*ir.Value) {
	if failure == 0 {
		return
	}
	b, least, most := g.b, sizes[0], ir.MaxSize/cmp.Or(t.Elem.Layout().Size, 1)
	if len(sizes) == 1 {
		g.guard(loc, failure, compared(arith.IntULT, least, g.index(most)), least)
		return
	}
	count := arith.FloatConstant(b, ir.F64, 1)
	for _, size := range sizes {
		factor := arith.UIToFP(b, ir.F64, arith.IndexCast(b, ir.I64, arith.MaxUI(b, size, g.index(1))))
		count, least = arith.MulF(b, count, factor), arith.MinSI(b, least, size)
	}
	fits := arith.CmpF(b, arith.FloatOLT, count, arith.FloatConstant(b, ir.F64, float64(most)))
	g.guard(loc, failure, func(*ir.Builder) *ir.Value { return fits }, least)
}
