package simd

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// lanesOf returns the bits in each lane of a register. An undefined lane has some bits too, which the legaliser
// counts on when it clears those past the end of a vector.
func lanesOf(f *interp.Frame, v *ir.Value) []ir.Int {
	elements := f.Array(v).Elements
	lanes := make([]ir.Int, len(elements))
	for i, element := range elements {
		lanes[i] = bitsOf(element, ir.ElementOf(v.Type()))
	}
	return lanes
}

func bitsOf(v interp.Value, t ir.Type) ir.Int {
	switch v.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		return ir.BitsOf(v)
	}
	return ir.IntOf(ir.BitWidth(t), 0)
}

// define gives an op a register as its result, with the low bits of what a function says for each lane.
func define(f *interp.Frame, op *ir.Op, lane func(i int) ir.Int) {
	t := op.Result().Type().(ir.VectorType)
	result := f.NewVector(t, nil)
	for i := range result.Elements {
		result.Elements[i] = ir.NumberOf(t.Elem, lane(i).ResizeUnsigned(ir.BitWidth(t.Elem)))
	}
	f.Set(op, result)
}

// mapLanes is define for an op that works on the lanes of its one operand, as far as there are any.
func mapLanes(f *interp.Frame, op *ir.Op, apply func(x ir.Int) ir.Int) {
	x := lanesOf(f, op.Operand(0))
	define(f, op, func(i int) ir.Int { return apply(x[min(i, len(x)-1)]) })
}

func bothOperands(f *interp.Frame, op *ir.Op) []ir.Int {
	return append(lanesOf(f, op.Operand(0)), lanesOf(f, op.Operand(1))...)
}

func allOnesIf(holds bool) ir.Int {
	if holds {
		return ir.IntOf(64, -1)
	}
	return ir.IntOf(64, 0)
}

// floatOf reads a lane as a float. Only an f16 has 16 bits.
func floatOf(bits ir.Int) ir.FloatAttr { return ir.FloatAttrOfEncoding(floatType(bits.Width()), bits) }

func floatType(width int) ir.FloatType {
	return map[int]ir.FloatType{16: ir.F16, 32: ir.F32, 64: ir.F64}[width]
}

// Interpret implements [interp.Op].
func (op SplatOp) Interpret(f *interp.Frame) {
	define(f, op.Op, func(int) ir.Int { return bitsOf(f.Value(op.Input()), op.Input().Type()) })
}

// Interpret implements [interp.Op].
func (op LaneOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, ir.NumberOf(op.Result().Type(), lanesOf(f, op.Input())[op.Index()]))
}

// Interpret implements [interp.Op].
func (op WithLaneOp) Interpret(f *interp.Frame) {
	x := lanesOf(f, op.Input())
	x[op.Index()] = bitsOf(f.Value(op.Scalar()), op.Scalar().Type())
	define(f, op.Op, func(i int) ir.Int { return x[i] })
}

// Interpret implements [interp.Op].
func (op HalfOp) Interpret(f *interp.Frame) {
	x := lanesOf(f, op.Input())
	define(f, op.Op, func(i int) ir.Int { return x[int(op.Index())*len(x)/2+i] })
}

// Interpret implements [interp.Op].
func (op JoinOp) Interpret(f *interp.Frame) { PackOp(op).Interpret(f) }

// Interpret implements [interp.Op].
func (op PackOp) Interpret(f *interp.Frame) {
	x := bothOperands(f, op.Op)
	define(f, op.Op, func(i int) ir.Int { return x[i] })
}

// Interpret implements [interp.Op].
func (op ShuffleOp) Interpret(f *interp.Frame) {
	x, picks := bothOperands(f, op.Op), op.Picks()
	define(f, op.Op, func(i int) ir.Int { return x[max(picks[i], 0)] })
}

// Interpret implements [interp.Op].
func (op BlendOp) Interpret(f *interp.Frame) {
	on, choices := lanesOf(f, op.Mask()), [...][]ir.Int{lanesOf(f, op.Yes()), lanesOf(f, op.No())}
	define(f, op.Op, func(i int) ir.Int { return choices[ir.ChoiceOf(on[i])][i] })
}

// Interpret implements [interp.Op].
func (op MaskBitsOp) Interpret(f *interp.Frame) {
	var bits int64
	for i, on := range lanesOf(f, op.Mask()) {
		bits |= on.Signed() & 1 << i
	}
	f.Set(op.Op, ir.IntegerAttrOf(ir.I64, bits))
}

// Interpret implements [interp.Op].
func (op MaskOfOp) Interpret(f *interp.Frame) {
	bits := bitsOf(f.Value(op.Bits()), ir.I64).Signed()
	define(f, op.Op, func(i int) ir.Int { return ir.IntOf(1, bits>>i) })
}

// Interpret implements [interp.Op].
func (op ICmpOp) Interpret(f *interp.Frame) {
	x, y := lanesOf(f, op.LHS()), lanesOf(f, op.RHS())
	define(f, op.Op, func(i int) ir.Int { return allOnesIf(arith.IntPredicate(op.Predicate()).Holds(x[i], y[i])) })
}

// Interpret implements [interp.Op].
func (op FCmpOp) Interpret(f *interp.Frame) {
	x, y := lanesOf(f, op.LHS()), lanesOf(f, op.RHS())
	define(f, op.Op, func(i int) ir.Int {
		return allOnesIf(arith.FloatPredicate(op.Predicate()).Holds(floatOf(x[i]).Float(), floatOf(y[i]).Float()))
	})
}

// Interpret implements [interp.Op].
func (op ShlOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return ir.UintOf(64, x.Unsigned()<<op.Amount()) })
}

// Interpret implements [interp.Op].
func (op LShrOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return ir.UintOf(64, x.Unsigned()>>op.Amount()) })
}

// Interpret implements [interp.Op].
func (op AShrOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return ir.IntOf(64, x.Signed()>>op.Amount()) })
}

// Interpret implements [interp.Op].
func (op SExtOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return x.ResizeSigned(64) })
}

// Interpret implements [interp.Op].
func (op ZExtOp) Interpret(f *interp.Frame) { mapLanes(f, op.Op, func(x ir.Int) ir.Int { return x }) }

// Interpret implements [interp.Op].
func (op FPExtOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int {
		return floatOf(x).Convert(floatType(ir.BitWidth(op.ResultElement()))).Encoding()
	})
}

// Interpret implements [interp.Op].
func (op FPTruncOp) Interpret(f *interp.Frame) { FPExtOp(op).Interpret(f) }

// Interpret implements [interp.Op].
func (op SIToFPOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return ir.FloatAttrOf(ir.F64, float64(x.Signed())).Encoding() })
}

// Interpret implements [interp.Op].
func (op FPToSIOp) Interpret(f *interp.Frame) {
	mapLanes(f, op.Op, func(x ir.Int) ir.Int { return ir.IntOf(32, int64(floatOf(x).Float())) })
}

// access runs any op that takes an address and a mask.
func access(f *interp.Frame, op *ir.Op) {
	data := op.Result()
	if data == nil {
		data = op.Operand(len(op.Operands()) - 1)
	}
	t, start := ir.ElementOf(data.Type()), f.Int(op.Operand(0)).Unsigned()
	addresses, taken := map[int]uint64{}, int64(0) // Of the lanes that are on.
	for i, on := range lanesOf(f, op.Operand(1)) {
		if on.IsZero() {
			continue
		}
		offset := int64(i) * f.SizeOf(t)
		switch op.Def() {
		case ExpandLoadDef, CompressStoreDef:
			offset = taken * f.SizeOf(t)
		case GatherDef, ScatterDef:
			offset = lanesOf(f, op.Operand(2))[i].Signed() * GatherOp{op}.Scale()
		}
		if addresses[i], taken = start+uint64(offset), taken+1; op.Result() == nil {
			f.Store(addresses[i], t, f.Array(data).Elements[i])
		}
	}
	if op.Result() != nil {
		define(f, op, func(i int) ir.Int {
			if address, isOn := addresses[i]; isOn {
				return bitsOf(f.Load(address, t), t)
			}
			return ir.IntOf(1, 0)
		})
	}
}

// Interpret implements [interp.Op].
func (op MaskedLoadOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op MaskedStoreOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExpandLoadOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op CompressStoreOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op GatherOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op ScatterOp) Interpret(f *interp.Frame) { access(f, op.Op) }

// Interpret implements [interp.Op].
func (op MulHighOp) Interpret(f *interp.Frame) {
	x, y := lanesOf(f, op.LHS()), lanesOf(f, op.RHS())
	define(f, op.Op, func(i int) ir.Int {
		width := x[i].Width()
		high, _ := x[i].ResizeUnsigned(2 * width).Mul(y[i].ResizeUnsigned(2 * width)).ShrUnsigned(ir.IntOf(2*width, int64(width)))
		return high.ResizeUnsigned(width)
	})
}
