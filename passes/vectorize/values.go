package vectorize

import (
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// An emitter carries out a plan.
type emitter struct {
	*plan
	b       ir.Builder
	outside ir.Builder // In front of the new loop.

	// These describe the new loop.
	lanes         int64
	made          map[*ir.Value]*made
	mask          *ir.Value // The lanes that count here, or nil for all.
	lastIteration *ir.Value // The counter in the last iteration, if that may be before the last lane.
	block         block
}

// made is what stands for a value in the new loop. Each form is put right behind the one that it
// comes from, so it can be used wherever the value could. A vector has i64 in place of index.
type made struct {
	scalars map[int64]*ir.Value // By lane. A uniform value has only the first.
	vectors [7]*ir.Value        // By the logarithm of the width.
	term    *ir.Value
}

func byWidth(width uint8) int { return bits.TrailingZeros8(width) }

func (e *emitter) index(n int64) *ir.Value { return arith.IntConstant(&e.b, ir.Index, n) }

func (e *emitter) splat(element ir.TypedAttr) *ir.Value {
	return arith.Constant(&e.outside, ir.DenseOf(ir.VectorOf(element.Type(), e.lanes), element))
}

func (e *emitter) zeros(t ir.VectorType) *ir.Value {
	if float, ok := t.Elem.(ir.FloatType); ok {
		return e.splat(ir.FloatAttrOf(float, 0))
	}
	return e.splat(ir.IntegerAttrOf(t.Elem, 0))
}

// multiples returns 0, step, 2*step and so on, each in the lane of that iteration.
func (e *emitter) multiples(width uint8, step int64) *ir.Value {
	t, each := laneType(ir.I64, width), make([]ir.Attribute, e.lanes)
	for i := range each {
		each[i] = ir.IntegerAttrOf(t, int64(i)*step)
	}
	if e.isBackward {
		slices.Reverse(each)
	}
	return arith.Constant(&e.outside, ir.DenseOf(ir.VectorOf(t, e.lanes), each...))
}

func laneType(t ir.Type, width uint8) ir.Type {
	if isInteger(t) {
		return ir.IntegerType(width)
	}
	return t
}

// resize gives an integer, or each lane of a vector of them, another type.
func resize(b *ir.Builder, v *ir.Value, to ir.Type, isSigned bool) *ir.Value {
	return arith.Resize(b, v, ir.WithElement(v.Type(), to), isSigned)
}

func (e *emitter) broadcast(b *ir.Builder, v *ir.Value, width uint8) *ir.Value {
	t := laneType(v.Type(), width)
	switch constant := v.Constant().(type) {
	case ir.IntegerAttr:
		n, _ := v.IntConstant()
		return e.splat(ir.IntegerAttrOf(t, n.Signed()))
	case ir.FloatAttr:
		return e.splat(constant)
	}
	return vector.Broadcast(b, ir.VectorOf(t, e.lanes), resize(b, v, t, true))
}

// behind returns a builder for what comes from a value of the new loop.
func behind(v *ir.Value) *ir.Builder {
	b := ir.Builder{Loc: v.Loc()}
	if v.Op() != nil {
		b.After(v.Op())
	} else {
		b.AtStart(v.Block())
	}
	return &b
}

// define says what stands for a value from now on: a scalar if it is uniform, a term if it is serial, and else a vector.
func (e *emitter) define(v, form *ir.Value) {
	switch f := e.factOf(v); f.shape {
	case uniform:
		e.defineScalar(v, form)
	case serial:
		e.made[v] = &made{term: form}
	default:
		if f.shape != derived {
			e.made[v] = &made{}
		}
		e.made[v].vectors[byWidth(f.width)] = form
	}
}

func (e *emitter) defineScalar(v, first *ir.Value) {
	e.made[v] = &made{scalars: map[int64]*ir.Value{0: first}}
}

func (e *emitter) defineAll(values, forms []*ir.Value) {
	for i, v := range values {
		e.define(v, forms[i])
	}
}

// formsFor returns some operands as the values that they are passed to have them.
func (e *emitter) formsFor(to []*ir.Value, from []ir.Use) []*ir.Value {
	forms := make([]*ir.Value, len(to))
	for i, v := range to {
		forms[i] = e.formFor(v, from[i].Value())
	}
	return forms
}

func (e *emitter) formFor(to, from *ir.Value) *ir.Value {
	switch f := e.factOf(to); f.shape {
	case uniform:
		return e.scalar(from)
	case serial:
		return e.term(from, f.base)
	default:
		return e.vectorAs(from, f.width)
	}
}

// scalar returns a uniform value, or a derived one as it is in the first lane.
func (e *emitter) scalar(v *ir.Value) *ir.Value {
	if !e.holds(v) {
		return v
	}
	return e.made[v].scalars[0]
}

// scalarIn returns a uniform or derived value as it is in some lane. Past the last iteration, that is what it is then.
func (e *emitter) scalarIn(v *ir.Value, lane int64) *ir.Value {
	if e.factOf(v).shape == uniform {
		return e.scalar(v)
	}
	scalars := e.made[v].scalars
	if scalars[lane] != nil {
		return scalars[lane]
	}
	if v.Op() != nil {
		scalars[lane] = copyOf(behind(scalars[0]), v.Op(), func(operand *ir.Value) *ir.Value { return e.scalarIn(operand, lane) }, v.Type()).Result()
		return scalars[lane]
	}
	b := behind(scalars[0])
	ahead := arith.IntConstant(b, v.Type(), lane*e.step)
	if e.lastIteration != nil {
		ahead = arith.MinUI(b, ahead, arith.SubI(b, e.lastIteration, scalars[0]))
	}
	scalars[lane] = arith.AddI(b, scalars[0], ahead)
	return scalars[lane]
}

func (e *emitter) vector(v *ir.Value) *ir.Value { return e.vectorAs(v, widthOf(v.Type())) }

// vectorAs returns the low bits of a value in all the lanes.
func (e *emitter) vectorAs(v *ir.Value, width uint8) *ir.Value {
	if e.made[v] == nil {
		e.made[v] = &made{}
	}
	f, vectors := e.factOf(v), &e.made[v].vectors
	switch form := &vectors[byWidth(width)]; {
	case *form != nil:
	case !e.holds(v):
		*form = e.broadcast(&e.outside, v, width)
	case f.shape == uniform:
		*form = e.broadcast(behind(e.scalar(v)), e.scalar(v), width)
	default:
		own := vectors[byWidth(f.width)]
		*form = resize(behind(own), own, laneType(v.Type(), width), f.span.Low < 0)
	}
	return vectors[byWidth(width)]
}

// extract returns any value but a serial one as it is in some lane.
func (e *emitter) extract(v *ir.Value, lane int64) *ir.Value {
	if e.factOf(v).shape <= derived {
		return e.scalarIn(v, lane)
	}
	return resize(&e.b, vector.Extract(&e.b, e.vector(v), lane), v.Type(), true)
}

// copyOf repeats an op on other operands.
func copyOf(b *ir.Builder, op *ir.Op, operand func(*ir.Value) *ir.Value, results ...ir.Type) *ir.Op {
	operands := ir.ValuesOf(op.Operands())
	for i, v := range operands {
		operands[i] = operand(v)
	}
	twin := b.Create(op.Def(), nil, operands...)
	for _, t := range results {
		twin.AddResult(t)
	}
	if groups := op.Def().Operands; len(groups) > 0 && groups[len(groups)-1].Count != ir.One {
		sizes := make([]int32, len(groups))
		for i := range sizes {
			sizes[i] = int32(len(op.OperandGroup(i)))
		}
		twin.SetOperandGroups(sizes...)
	}
	twin.CopyAttrsFrom(op)
	arith.DropOverflowFlags(twin) // They are not about narrower lanes, masked ones or the parts of a sum.
	twin.SetDiscardableAttrs(op.DiscardableAttrs())
	return twin
}

func (e *emitter) copyScalar(op *ir.Op) {
	for i, result := range copyOf(&e.b, op, e.scalar, ir.TypesOf(op.Results())...).Results() {
		e.defineScalar(op.Results()[i], result)
	}
}

// compute makes an op that has no regions, and does not reach memory.
func (e *emitter) compute(op *ir.Op) {
	if e.shapeOf(op.Operands()) == uniform {
		e.copyScalar(op)
		return
	}
	b, v := &e.b, op.Result()
	f := e.factOf(v)
	if f.shape == derived {
		e.copyScalar(op)
	}
	switch {
	case !e.hasForm(v):
	case op.Def() == arith.SelectDef:
		e.define(v, arith.Select(b, e.vector(op.Operand(0)), e.formFor(v, op.Operand(1)), e.formFor(v, op.Operand(2))))
	case f.shape == serial && op.Def() == arith.SubFDef:
		e.define(v, arith.NegF(b, e.vector(e.termOf(op))))
	case f.shape == serial:
		e.define(v, e.vector(e.termOf(op)))
	case isResize(op):
		isSigned := op.Def() == arith.ExtSIDef || op.Def() == arith.IndexCastDef
		e.define(v, resize(b, e.vectorAs(op.Operand(0), e.operandWidth(op, 0)), laneType(v.Type(), f.width), isSigned))
	default:
		i := -1
		e.define(v, copyOf(b, op, func(operand *ir.Value) *ir.Value {
			i++
			form := e.vectorAs(operand, e.operandWidth(op, i))
			if i == 1 && e.mask != nil && !op.CanSpeculate() { // It is a divisor.
				return arith.Select(b, e.mask, form, e.splat(ir.IntegerAttrOf(vector.TypeOf(form).Elem, 1)))
			}
			return form
		}, ir.VectorOf(laneType(v.Type(), f.width), e.lanes)).Result())
	}
}

// hasForm reports whether the vector part of the body makes anything for a value.
func (p *plan) hasForm(v *ir.Value) bool {
	f := p.factOf(v)
	return f.shape == uniform || f.base != nil || f.shape != serial && f.needed > 0
}
