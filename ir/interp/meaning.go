package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// meaning is how ops of one kind run.
type meaning func(f *Frame, op *ir.Op)

func (m *Machine) meaningOf(def *ir.OpDef) meaning {
	known := ir.At(&m.meanings, def.ID())
	if *known == nil {
		if *known = findMeaning(def); *known == nil {
			*known = func(f *Frame, _ *ir.Op) { f.Refuse("it has no meaning here") }
		}
	}
	return *known
}

func findMeaning(def *ir.OpDef) meaning {
	switch def.Zero().(type) {
	case Op:
		own := func(f *Frame, op *ir.Op) { op.Typed().(Op).Interpret(f) }
		if def.Traits&ir.Elementwise != 0 {
			return lanewise(own)
		}
		return own
	case ir.Chooser:
		return (*Frame).choose
	case ir.Call:
		return func(f *Frame, op *ir.Op) {
			call := op.Typed().(ir.Call)
			f.CallNamed(op, call.Callee(), call.Arguments())
		}
	case ir.UnrealizedCastOp:
		return func(f *Frame, op *ir.Op) {
			f.Set(op, f.adapt(f.Values(op.Operands()), typesOf(op.Operands()), ir.TypesOf(op.Results()))...)
		}
	}
	switch traits := def.Traits; {
	case def.Bitwise > 0:
		return lanewise((*Frame).evaluateBitwise)
	case def.Eval != nil || def.Library != "":
		return lanewise((*Frame).evaluate)
	case traits&ir.ConstantLike != 0:
		return (*Frame).constant
	case traits&ir.Exits != 0:
		return (*Frame).leaveEarly
	case traits&ir.Jump != 0:
		return func(f *Frame, op *ir.Op) { f.Branch(&op.Successors()[0]) }
	case traits&ir.Returns != 0:
		return func(f *Frame, op *ir.Op) {
			if !op.Parent().Has(ir.Isolated) {
				f.Refuse("it is inside '%s'", op.Parent().Name())
			}
		}
	case traits&ir.Terminator != 0 && len(def.Successors) == 0 && len(def.Parents) > 0:
		return func(*Frame, *ir.Op) {} // The op around it reads its operands.
	}
	return nil
}

// NeedNumber refuses the op in hand unless t is the type of one number.
func (f *Frame) NeedNumber(t ir.Type) {
	if !ir.IsNumber(t) {
		f.Refuse("'%s' is not a number", t)
	}
}

func (f *Frame) choose(op *ir.Op) {
	chooser, edges, regions := op.Typed().(ir.Chooser), op.Successors(), op.Regions()
	switch {
	case len(edges) > 0:
		f.Branch(&edges[chooser.Choice(f.Int(op.Operand(0)))])
	case len(regions) > 0:
		if last := f.run(regions[chooser.Choice(f.Int(op.Operand(0)))], nil); last != nil {
			for i, result := range op.Results() {
				f.values[result.ID()] = f.Value(last.Operand(i))
			}
		}
	case isArray(op.Operand(0).Type()):
		f.EachLane(op, func() { f.chooseOperand(op, chooser) })
	default:
		f.chooseOperand(op, chooser)
	}
}

func (f *Frame) chooseOperand(op *ir.Op, chooser ir.Chooser) {
	if spoilt := undefined(f.Value(op.Operand(0)), op.Operand(0).Type()); spoilt != nil {
		f.Set(op, spoilt)
	} else {
		f.Set(op, f.Value(op.Operand(1+chooser.Choice(f.Int(op.Operand(0))))))
	}
}

func (f *Frame) evaluate(op *ir.Op) {
	m := f.machine
	m.scratch = f.appendValues(m.scratch[:0], op.Operands())
	if !op.Has(ir.Speculatable) { // A division, whose divisor decides whether it faults.
		f.Need(m.scratch[len(m.scratch)-1])
	}
	f.values[op.Result().ID()] = f.Apply(op.Def(), op, m.scratch...)
}

// Apply returns what a scalar op of some kind would give for the operands, if it had the
// type of op's result, or of its elements. It heeds op's flags only if op is of that kind.
func (f *Frame) Apply(def *ir.OpDef, op *ir.Op, operands ...Value) Value {
	for i, operand := range operands {
		switch operand := operand.(type) {
		case ir.IntegerAttr, ir.FloatAttr:
		case Poison:
			return operand
		case *Bytes:
			if def == op.Def() && !isScalar(laneOf(op.Operand(i).Type())) {
				f.NeedNumber(op.Operand(i).Type())
			}
			return Unset(operand.origin)
		default:
			f.Refuse("it has an operand that is not a number")
		}
	}
	if def.Eval == nil {
		return f.CallLibrary(def.Library, operands...)
	}
	result := def.Eval(op, operands)
	switch {
	case result != nil && (def != op.Def() || def.BreaksPromise == nil || !def.BreaksPromise(op, operands)):
		return result
	case result != nil:
		return Poison{op, "its operands break the promise of its flags"}
	case ir.IntegerWidth(op.ResultElement()) == 0 || slices.ContainsFunc(operands, isUnusualFloat):
		f.Refuse("there is no arithmetic for its types")
	case op.Has(ir.Speculatable):
	case f.IntOf(operands[len(operands)-1]).IsZero():
		f.Faultf("divides by zero")
	default:
		f.Faultf("overflows: it divides the least integer by -1")
	}
	return Poison{op, undefinedFor}
}

const undefinedFor = "it has no result for its operands"

func isUnusualFloat(v Value) bool {
	x, ok := v.(ir.FloatAttr)
	return ok && (ir.BitWidth(x.Type()) < 16 || ir.BitWidth(x.Type()) > 64)
}

// CallLibrary returns what a function of C's math library, named as it is for doubles, gives for
// some floats of one type. A type narrower than f32 goes by way of that.
func (f *Frame) CallLibrary(name string, operands ...Value) Value {
	t, computed := operands[0].(ir.FloatAttr).Type().(ir.FloatType), ir.F64
	if isUnusualFloat(operands[0]) {
		f.Refuse("there is no arithmetic for its types")
	}
	if t != ir.F64 {
		name, computed = name+"f", ir.F32
	}
	args, types := make([]Value, len(operands)), make([]ir.Type, len(operands))
	for i, x := range operands {
		args[i], types[i] = x.(ir.FloatAttr).Convert(computed), computed
	}
	function := f.machine.extern(name)
	if function == nil {
		f.Refuse("there is no function '%s'", name)
	}
	return f.callExtern(invocation{&symbol{name: name, extern: function}, args, types}, types[:1])[0].(ir.FloatAttr).Convert(t)
}

// evaluateBitwise lets bits that were never set spoil only the bits that depend on them.
func (f *Frame) evaluateBitwise(op *ir.Op) {
	var cases [][]Value // With the unset bits of each operand all clear, and all set.
	var origin *ir.Op
	for i := range op.Def().Bitwise {
		partial, ok := f.Value(op.Operand(i)).(*Bytes)
		if !ok || ir.IntegerWidth(laneOf(op.Operand(i).Type())) == 0 {
			continue
		}
		if origin = partial.origin; cases == nil {
			cases = append(cases, f.Values(op.Operands()))
		}
		for _, low := range cases {
			high := slices.Clone(low)
			low[i], high[i] = partial.bounds(laneOf(op.Operand(i).Type()))
			cases = append(cases, high)
		}
	}
	if cases == nil || slices.ContainsFunc(cases[0], func(v Value) bool { return !isNumber(v) }) {
		f.evaluate(op)
		return
	}
	first := op.Def().Eval(op, cases[0])
	if first == nil {
		f.SetPoison(op, undefinedFor)
		return
	}
	bits := ir.BitsOf(first)
	known := ir.IntOf(bits.Width(), -1)
	for _, operands := range cases[1:] {
		known = known.And(bits.Xor(ir.BitsOf(op.Def().Eval(op, operands))).Not())
	}
	partial := Bytes{bits.And(known).AppendBytes(nil), known.AppendBytes(nil), origin}
	f.Set(op, f.decode(partial, op.ResultElement(), origin))
}
