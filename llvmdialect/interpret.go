package llvm

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// IsPointer implements [interp.Pointer].
func (PointerType) IsPointer() {}

// IsWeak implements [interp.Weak].
func (op FuncOp) IsWeak() bool { return op.Linkage().IsWeak() }

// Interpret implements [interp.Op].
func (op UndefOp) Interpret(f *interp.Frame) { f.Set(op.Op, interp.Unset(op.Op)) }

// Interpret implements [interp.Op].
func (op PoisonOp) Interpret(f *interp.Frame) { f.SetPoison(op.Op, "") }

// Interpret implements [interp.Op].
func (op ZeroOp) Interpret(f *interp.Frame) { freeze(f, op.Op, nil) }

// Interpret implements [interp.Op]. What is not defined becomes zero.
func (op FreezeOp) Interpret(f *interp.Frame) { freeze(f, op.Op, f.Value(op.Val())) }

func freeze(f *interp.Frame, op *ir.Op, v interp.Value) {
	t := op.Result().Type()
	f.Set(op, f.NewAggregate(t, v).Freeze().Value(t))
}

// Interpret implements [interp.Op].
func (op BitcastOp) Interpret(f *interp.Frame) {
	from, to := op.Arg().Type(), op.Result().Type()
	f.Set(op.Op, f.Reinterpret(f.Value(op.Arg()), from, to))
}

// computeLanes runs an op that cannot fault, and gives poison in each lane where an operand is undefined.
func computeLanes(f *interp.Frame, op *ir.Op, compute func() interp.Value) {
	f.EachLane(op, func() {
		if !f.Poisoned(op) {
			f.Set(op, compute())
		}
	})
}

// resize gives an op the low bits of an integer or an address, widened with zeros.
func resize(f *interp.Frame, op *ir.Op, width int) {
	computeLanes(f, op, func() interp.Value {
		return interp.Number(op.ResultElement(), f.Int(op.Operand(0)).ResizeUnsigned(width))
	})
}

// Interpret implements [interp.Op].
func (op PtrToIntOp) Interpret(f *interp.Frame) { resize(f, op.Op, ir.BitWidth(op.ResultElement())) }

// Interpret implements [interp.Op].
func (op IntToPtrOp) Interpret(f *interp.Frame) { resize(f, op.Op, ir.IndexWidth) }

// Interpret implements [interp.Op].
func (op PtrMaskOp) Interpret(f *interp.Frame) {
	computeLanes(f, op.Op, func() interp.Value { return interp.Address(address(f, op.Ptr()) & uint64(f.Int(op.Mask()).Signed())) })
}

// offsetOf returns where a member is in an aggregate.
func offsetOf(f *interp.Frame, t ir.Type, position []int64) (offset int64) {
	for _, i := range position {
		if fields, ok := t.(StructType); ok {
			offset, t = offset+fields.Offset(int(i)), fields.field(i)
		} else {
			t = t.(ArrayType).elem
			offset += i * f.SizeOf(t)
		}
	}
	return offset
}

// Interpret implements [interp.Op].
func (op ExtractValueOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Member(f.Value(op.Container()), offsetOf(f, op.Container().Type(), op.Position()), op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op InsertValueOp) Interpret(f *interp.Frame) {
	t := op.Result().Type()
	whole := f.NewAggregate(t, f.Value(op.Container()))
	whole.Set(offsetOf(f, t, op.Position()), op.Value().Type(), f.Value(op.Value()))
	f.Set(op.Op, whole.Value(t))
}

// setPair gives an op a struct of two values, of the types that its result must have. Compute gives one lane of each.
func setPair(f *interp.Frame, op *ir.Op, first, second ir.Type, compute func() (x, y interp.Value)) {
	t := StructOf(false, first, second)
	if op.Result().Type() != t || !sameLanes(first, second) {
		f.Refuse("its result is not a struct of two values that suit it")
	}
	var members [2][]interp.Value
	f.EachLane(op, func() {
		var x, y interp.Value
		if f.Poisoned(op) {
			x, y = f.Value(op.Result()), f.Value(op.Result())
		} else {
			x, y = compute()
		}
		members[0], members[1] = append(members[0], x), append(members[1], y)
	})
	if _, isPoison := members[0][0].(interp.Poison); isPoison && !isVector(first) {
		f.Set(op, members[0][0])
		return
	}
	pair := f.NewAggregate(t, nil)
	for i, lanes := range members {
		member := lanes[0]
		if isVector(first) {
			member = row(lanes)
		}
		pair.Set(t.Offset(i), t.Fields()[i], member)
	}
	f.Set(op, pair.Value(t))
}

// interpretChecked runs an op that says whether its arithmetic wraps.
func interpretChecked(f *interp.Frame, op *ir.Op, compute func(x, y ir.Int) ir.Int, overflows func(x, y ir.Int) (signed, unsigned bool), isSigned bool) {
	t := op.Operand(0).Type()
	setPair(f, op, t, ir.BoolOfShape(t), func() (result, wraps interp.Value) {
		x, y := f.Int(op.Operand(0)), f.Int(op.Operand(1))
		signed, unsigned := overflows(x, y)
		return ir.NumberOf(laneOf(t), compute(x, y)), ir.BoolAttrOf(isSigned && signed || !isSigned && unsigned)
	})
}

// Interpret implements [interp.Op].
func (op SAddWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Add, ir.Int.AddOverflows, true)
}

// Interpret implements [interp.Op].
func (op UAddWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Add, ir.Int.AddOverflows, false)
}

// Interpret implements [interp.Op].
func (op SSubWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Sub, ir.Int.SubOverflows, true)
}

// Interpret implements [interp.Op].
func (op USubWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Sub, ir.Int.SubOverflows, false)
}

// Interpret implements [interp.Op].
func (op SMulWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Mul, ir.Int.MulOverflows, true)
}

// Interpret implements [interp.Op].
func (op UMulWithOverflowOp) Interpret(f *interp.Frame) {
	interpretChecked(f, op.Op, ir.Int.Mul, ir.Int.MulOverflows, false)
}

// Interpret implements [interp.Op].
func (op SinCosOp) Interpret(f *interp.Frame) {
	setPair(f, op.Op, op.In().Type(), op.In().Type(), func() (sin, cos interp.Value) {
		return f.Apply(math.SinDef, op.Op, f.Value(op.In())), f.Apply(math.CosDef, op.Op, f.Value(op.In()))
	})
}

// Interpret implements [interp.Op].
func (op FrExpOp) Interpret(f *interp.Frame) {
	power, _ := MemberType(op.Result().Type(), []int64{1})
	if !ir.IsA[ir.IntegerType](laneOf(power)) {
		f.Refuse("its result has no integer for the exponent")
	}
	setPair(f, op.Op, op.In().Type(), power, func() (fraction, exponent interp.Value) {
		x, ok := arith.ExactFloat(f.Value(op.In()))
		if !ok {
			f.Refuse("there is no arithmetic for its types")
		}
		x, n := gomath.Frexp(x)
		return ir.FloatAttrOf(laneOf(op.In().Type()).(ir.FloatType), x), ir.IntegerAttrOf(laneOf(power), int64(n))
	})
}

// Interpret implements [interp.Op]. It knows the intrinsics that the back end makes for itself.
func (op CallIntrinsicOp) Interpret(f *interp.Frame) {
	high := map[string]func(x, y ir.Int) ir.Int{UnsignedHighProduct: ir.Int.MulHighUnsigned, SignedHighProduct: ir.Int.MulHighSigned}[op.Intrin()]
	if high == nil || len(op.Args()) != 2 || len(op.Results()) != 1 || op.Operand(0).Type() != ir.I64 || op.Operand(1).Type() != ir.I64 || op.Result().Type() != ir.I64 {
		f.Refuse("there is no intrinsic '%s' of its type", op.Intrin())
	}
	if !f.Poisoned(op.Op) {
		f.Set(op.Op, ir.NumberOf(ir.I64, high(f.Int(op.Operand(0)), f.Int(op.Operand(1)))))
	}
}

// These name the intrinsics, ksc's own, that give the upper half of the product of two i64.
const (
	UnsignedHighProduct = "ksc.umulh"
	SignedHighProduct   = "ksc.smulh"
)

// Interpret implements [interp.Op].
func (UnreachableOp) Interpret(f *interp.Frame) { f.Faultf("was reached") }

func trap(f *interp.Frame, op *ir.Op) {
	f.Stop(&interp.Failure{Message: op.Loc().String() + ": error: the program trapped"})
}

// Interpret implements [interp.Op].
func (op TrapOp) Interpret(f *interp.Frame) { trap(f, op.Op) }

// Interpret implements [interp.Op].
func (op DebugTrapOp) Interpret(f *interp.Frame) { trap(f, op.Op) }

// Interpret implements [interp.Op].
func (op UBSanTrapOp) Interpret(f *interp.Frame) { trap(f, op.Op) }

// Interpret implements [interp.Op].
func (op AssumeOp) Interpret(f *interp.Frame) {
	if f.Int(op.Cond()).IsZero() {
		f.Faultf("assumes something false")
	}
}

// Interpret implements [interp.Op].
func (op IsConstantOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, ir.BoolAttrOf(op.Val().Constant() != nil))
}
