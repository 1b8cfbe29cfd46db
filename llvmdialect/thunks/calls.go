package thunks

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// A site is a call as the llvm dialect has it.
type site struct {
	*abi.Function
	// The callee has a name, or else is the first of the operands.
	name     string
	operands []*ir.Value
	// usesFrame says that some operand is a temporary.
	usesFrame bool
}

func (s site) resultType() ir.Type {
	if s.Type.Result() == llvm.Void {
		return nil
	}
	return s.Type.Result()
}

// describe completes an llvm.call or an llvm.invoke.
func (s site) describe(op *ir.Op) *ir.Op {
	if s.name != "" {
		op.SetAttr("callee", ir.SymbolAttr(s.name))
	}
	if s.Type.Variadic {
		op.SetAttr("var_callee_type", ir.TypeAttr{Value: s.Type})
	}
	if call, ok := ir.Is[llvm.CallOp](op); ok && s.usesFrame {
		call.SetTailCallKind(llvm.NoTail)
	}
	return setPassing(op, s.ArgAttrs, s.ResAttrs)
}

func (s site) call(b *ir.Builder) *ir.Value {
	return s.describe(llvm.Call(b, s.resultType(), s.operands...).Op).Result()
}

// pieces takes a call's result apart, if it comes in pieces.
func (s site) pieces(b *ir.Builder, result *ir.Value) []*ir.Value {
	if s.Result.Mode == abi.InPieces {
		return s.Result.Split(b, ir.IfPresent(result))
	}
	return ir.IfPresent(result)
}

// siteOf returns a call of one of the module's functions.
func siteOf(callee llvm.FuncOp, operands ...*ir.Value) site {
	return site{Function: &abi.Function{Type: callee.Type(), Result: abi.Passing{Mode: abi.Direct}}, name: callee.SymName(), operands: operands}
}

func (l *lowering) lowerCall(op ffi.CallOp) (results []*ir.Value, err error) {
	signature, arguments, callee := op.Type(l.declarations), op.Passed(), op.Pointer()
	types := append(make([]ir.Type, 0, len(arguments)), signature.Params()...)
	for i := len(types); i < len(arguments); i++ {
		arguments[i] = promote(&l.Builder, arguments[i])
		types = append(types, arguments[i].Type())
	}
	f, err := l.Platform.Classify(signature, types[len(signature.Params()):]...)
	if err != nil {
		return nil, op.Errorf("cannot be made: %v", err)
	}
	if callee == nil {
		if callee, err = l.addressOfDeclared(op.Op, op.Declared()); err != nil {
			return nil, err
		}
	}
	s := site{Function: &f, name: l.directName(callee, &f)}
	if s.name == "" {
		s.operands = append(s.operands, callee)
	}
	temporary := func(t ir.Type) *ir.Value {
		if !s.usesFrame {
			l.frame().release()
		}
		s.usesFrame = true
		return l.frame().temporary(t)
	}
	room, onCatch := op.Into(), func() {}
	if f.Result.Mode == abi.Indirect {
		if room == nil {
			room = temporary(signature.Result())
			onCatch = func() { llvm.Memset(&l.Builder, false, room, zero(&l.Builder, ir.I8), l.sizeValue(signature.Result())) }
		}
		s.operands = append(s.operands, room)
	}
	for i, v := range arguments {
		s.operands = append(s.operands, l.send(f.Args[i], types[i], v, temporary)...)
	}

	var returned []*ir.Value
	var message *ir.Value
	if op.Catches() {
		returned, message = l.catching(s, l.alive[op.Op], onCatch)
		message = l.replaceMessage(op.Results()[len(op.Results())-1], message)
	} else {
		returned = l.passing(s, l.alive[op.Op])
	}
	switch t := signature.Result(); {
	case t == nil || f.Result.Mode == abi.Indirect && op.Into() != nil:
	case f.Result.Mode == abi.Indirect:
		results = append(results, l.read(l.at(room), ffi.Field{Type: t}))
	case op.Into() != nil:
		scatter(l.at(room), f.Result, returned)
	default:
		results = append(results, l.receive(f.Result, t, returned))
	}
	return append(results, ir.IfPresent(message)...), nil
}

// promote does to a variadic argument what C would. The verifier has refused the integers whose sign is in doubt.
func promote(b *ir.Builder, v *ir.Value) *ir.Value {
	switch v.Type() {
	case ir.F32:
		return arith.ExtF(b, ir.F64, v)
	case ir.I1:
		return resize(b, v, ir.I32)
	}
	return v
}

func (l *lowering) sizeValue(t ir.Type) *ir.Value {
	return llvm.IntConstant(&l.Builder, ir.I64, layoutOf(t).Size)
}

// wrapped returns a record that holds just a t, or t if it is one.
func wrapped(t ir.Type) ffi.RecordType {
	if record, ok := t.(ffi.RecordType); ok {
		return record
	}
	return ffi.RecordOf("", layoutOf(t).Size, layoutOf(t).Align, true, ffi.Field{Type: t})
}

// send returns the operands for a t. It is given as a value, or if it is a record, perhaps as its address.
func (l *lowering) send(passing abi.Passing, t ir.Type, v *ir.Value, temporary func(ir.Type) *ir.Value) []*ir.Value {
	isAddress := v.Type() == llvm.Ptr
	switch {
	case passing.Mode == abi.Direct, isAddress && (passing.Mode == abi.ByValue || !wrapped(t).IsTrivial()):
		return []*ir.Value{v}
	case passing.Mode != abi.InPieces:
		copied := temporary(t)
		if isAddress {
			llvm.Memcpy(&l.Builder, false, copied, v, l.sizeValue(t))
		} else {
			l.write(l.at(copied), ffi.Field{Type: t}, v)
		}
		return []*ir.Value{copied}
	}
	var from storage
	switch {
	case isAddress:
		from = l.at(v)
	case ir.IsA[ffi.RecordType](t):
		from = l.open(v)
	default:
		from = l.zeroed(wrapped(t))
		l.write(from, ffi.Field{Type: t}, v)
	}
	return l.gather(from, passing)
}

// gather returns the operands for what travels in pieces.
func (l *lowering) gather(from storage, passing abi.Passing) []*ir.Value {
	pieces := make([]*ir.Value, len(passing.Pieces))
	for i, piece := range passing.Pieces {
		pieces[i] = from.get(piece.Type, piece.Offset)
	}
	return passing.Join(&l.Builder, pieces)
}

func scatter(to storage, passing abi.Passing, pieces []*ir.Value) {
	for i, v := range pieces {
		to.put(v, passing.Pieces[i].Offset)
	}
}

// receive returns the value of a t that has come as its pieces, as itself, or as its address.
func (l *lowering) receive(passing abi.Passing, t ir.Type, values []*ir.Value) *ir.Value {
	switch passing.Mode {
	case abi.Direct:
		return values[0]
	case abi.InPieces:
		r := l.zeroed(wrapped(t))
		if scatter(r, passing, values); ir.IsA[ffi.RecordType](t) {
			return r.close()
		}
		return l.read(r, ffi.Field{Type: t})
	}
	return l.read(l.at(values[0]), ffi.Field{Type: t})
}
