package legalize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// setAttrs gives a function or call the attributes of its scalar arguments and result, in their new places.
func (tg *target) setAttrs(s signature, op *ir.Op, result ir.Type, args []ir.Type, attrs ir.ArrayAttr) {
	if !isLegal(s.result) || isAggregate(result) || isVector(result) {
		op.SetAttr("res_attrs", nil)
	}
	if attrs.Len() == 0 && s.onStack == nil && !s.hidden {
		return
	}
	moved, at := slices.Repeat([]ir.Attribute{ir.DictAttr{}}, len(s.params)), 0
	if s.hidden {
		moved[0] = ir.DictAttr{}.With("llvm.sret", ir.TypeAttr{Value: result})
	}
	for i, t := range args {
		if !isAggregate(t) && !isVector(t) {
			moved[s.places[at]] = attrs.DictAt(i)
		}
		at += tg.countParts(t)
	}
	for place, align := range s.onStack {
		moved[place] = ir.DictAttr{}.With(isel.OnStack, ir.IntegerAttrOf(ir.I64, align))
	}
	op.SetAttr("arg_attrs", ir.ArrayAttrOf(moved...))
}

// argAttrs returns what a call and its callee say of the arguments.
func (l *legalizer) argAttrs(call llvm.CallOp) ir.ArrayAttr {
	declared := l.declarations.ArgAttrs(call.Callee())
	if declared.Len() == 0 {
		return call.ArgAttrs()
	}
	both := make([]ir.Attribute, len(call.Arguments()))
	for i := range both {
		dict := declared.DictAt(i)
		for _, own := range call.ArgAttrs().DictAt(i).Entries() {
			dict = dict.With(own.Name, own.Value)
		}
		both[i] = dict
	}
	return ir.ArrayAttrOf(both...)
}

// send returns the parts of x as the types that carry them, extended if its attributes ask for that.
func (e *emitter) send(x value, attrs ir.DictAttr, carrier func(part int) ir.Type) []*ir.Value {
	if isSigned := attrs.Get("llvm.signext") != nil; ir.IsA[ir.IntegerType](x.t) && (isSigned || attrs.Get("llvm.zeroext") != nil) {
		return e.filled(x, isSigned).parts
	}
	sent := e.concat(x.t, e.canonical(x)).parts
	for i := range sent {
		switch part, t := sent[i].Type(), carrier(i); {
		case part == t:
		case simd.IsMaskRegister(part):
			sent[i] = e.maskAsLanes(e.whole(sent[i]), maskWidth).only()
		case isVector(part):
			sent[i] = e.laneOf(e.recast(sent[i], t), 0)
		default:
			sent[i] = e.bitcast(e.resizePart(sent[i], ir.I32, unsigned), t).only()
		}
	}
	return sent
}

// receive makes a value from the parts that next yields as they arrive.
func (e *emitter) receive(t ir.Type, next func() *ir.Value) value {
	return e.generate(t, func(part ir.Type) *ir.Value {
		switch x := e.whole(next()); {
		case x.t == part:
			return x.only()
		case simd.IsMaskRegister(part):
			return e.isNegative(x).only()
		case isVector(part):
			return e.recast(e.fromElements([]value{x}).only(), ir.ElementOf(part))
		default:
			return e.resize(e.bitsOf(x), 16, unsigned).only()
		}
	})
}

// enter adds the parameters of s to the entry block, and returns the arguments that they carry.
func (e *emitter) enter(s signature, args []ir.Type) []value {
	entry := e.fn.Body().Entry()
	first := len(entry.Args())
	for _, t := range s.params {
		entry.AddArg(t)
	}
	params, places := entry.Args()[first:], s.places
	if e.hidden = nil; s.hidden {
		e.hidden = params[0]
	}
	e.b.AtStart(entry)
	values := make([]value, len(args))
	for i, t := range args {
		values[i] = e.receive(t, func() *ir.Value {
			v := params[places[0]]
			places = places[1:]
			return v
		})
	}
	return values
}

// leave returns a value from the function.
func (e *emitter) leave(x value) {
	var result *ir.Value
	carrier := func(part int) ir.Type {
		if several, ok := e.fn.Type().Result().(llvm.StructType); ok {
			return several.Fields()[part]
		}
		return e.fn.Type().Result()
	}
	if e.hidden != nil {
		e.store(x, e.hidden, nil)
	} else if parts := e.send(x, e.fn.ResAttrs().DictAt(0), carrier); len(parts) == 1 {
		result = parts[0]
	} else if len(parts) > 1 {
		result = llvm.Poison(&e.b, e.fn.Type().Result())
		for i, part := range parts {
			result = llvm.InsertValue(&e.b, []int64{int64(i)}, result, part)
		}
	}
	llvm.Return(&e.b, result)
}

// arguments returns the operands of a call.
func (e *emitter) arguments(s signature, hidden *ir.Value, args []value, attrs ir.ArrayAttr) []*ir.Value {
	operands, places := make([]*ir.Value, len(s.params)), s.places
	if s.hidden {
		operands[0] = hidden
	}
	for i, x := range args {
		for _, part := range e.send(x, attrs.DictAt(i), func(part int) ir.Type { return s.params[places[part]] }) {
			operands[places[0]], places = part, places[1:]
		}
	}
	for i, v := range operands {
		if v == nil {
			operands[i] = llvm.Undef(&e.b, s.params[i])
		}
	}
	return operands
}

// returned gives what a call returns, as a value of type t.
func (e *emitter) returned(t ir.Type, s signature, call *ir.Op, hidden *ir.Value) value {
	if s.hidden {
		return e.load(t, hidden, nil)
	}
	i := int64(-1)
	return e.receive(t, func() *ir.Value {
		if i++; isAggregate(s.result) {
			return llvm.Extract(&e.b, call.Result(), i)
		}
		return call.Result()
	})
}

// slotFor returns room in the frame that all calls returning a type share, since each reads it at once.
func (e *emitter) slotFor(t ir.Type) *ir.Value {
	if e.slots == nil {
		e.slots = map[ir.Type]*ir.Value{}
	}
	if e.slots[t] == nil {
		b := ir.Builder{Loc: e.fn.Loc()}
		b.AtStart(e.fn.Body().Entry())
		e.slots[t] = llvm.Alloca(&b, t, llvm.IntConstant(&b, ir.I64, 1))
	}
	return e.slots[t]
}

func orNil(result ir.Type) ir.Type {
	if result == llvm.Void {
		return nil
	}
	return result
}

func typesOf(values []value) []ir.Type {
	types := make([]ir.Type, len(values))
	for i, x := range values {
		types[i] = x.t
	}
	return types
}

// illegalTypes returns those of a function's parameters and result that are not legal.
func illegalTypes(fn llvm.FuncOp) (illegal []ir.Type) {
	params, results := fn.Signature()
	for _, types := range [...][]ir.Type{params, results} {
		for _, t := range types {
			if !isLegal(t) {
				illegal = append(illegal, t)
			}
		}
	}
	return illegal
}

// retype gives a function its legal type.
func (e *emitter) retype(fn llvm.FuncOp) signature {
	t := fn.Type()
	s := e.signature(t.Result(), t.Params.Items(), fn.ArgAttrs(), t.Params.Len())
	e.setAttrs(s, fn.Op, t.Result(), t.Params.Items(), fn.ArgAttrs())
	fn.SetFunctionType(s.funcType(t.Variadic))
	return s
}

// declare keeps a declaration in step with its calls. One that cannot be called does no harm.
func (l *legalizer) declare(fn llvm.FuncOp) {
	illegal := illegalTypes(fn)
	if len(illegal) > 0 && !slices.ContainsFunc(illegal, func(t ir.Type) bool { return obstacle(t) != "" }) {
		l.retype(fn)
	}
}

func (l *legalizer) splitParams() {
	illegal := illegalTypes(l.fn)
	if l.hidden = nil; len(illegal) == 0 || slices.ContainsFunc(illegal, func(t ir.Type) bool { return !l.admit(l.fn.Op, t) }) {
		return
	}
	entry := l.fn.Body().Entry()
	old := entry.Args()
	l.stale, l.b.Loc = append(l.stale, staleArgs{entry, len(old)}), l.fn.Loc()
	for i, x := range l.enter(l.retype(l.fn), ir.TypesOf(old)) {
		l.replace(old[i], x)
	}
}

func (l *legalizer) expandCall(op *ir.Op, operands []value) value {
	call, result := llvm.CallOp{Op: op}, llvm.Void
	if op.Result() != nil {
		result = op.Result().Type()
	}
	if len(call.OpBundleSizes()) > 0 {
		return l.unsupported(op, operands)
	}
	args := operands[len(operands)-len(call.Arguments()):]
	types, named := typesOf(args), len(args)
	if variadic, ok := call.VarCalleeType().(llvm.FuncType); ok {
		named = variadic.Params.Len()
	}
	attrs := l.argAttrs(call)
	s := l.signature(result, types, attrs, named)

	// A tail call stays one if its result can be returned just as it comes.
	isTail := call.TailCallKind() == llvm.Tail || call.TailCallKind() == llvm.MustTail
	forwards := isTail && op.Result() != nil && !isLegal(result) && l.next.Def() == llvm.ReturnDef &&
		len(l.next.Operands()) == 1 && l.next.Operand(0) == op.Result() &&
		(isAggregate(result) || call.ResAttrs().DictAt(0) == l.fn.ResAttrs().DictAt(0))
	hidden := l.hidden
	if s.hidden && !forwards {
		hidden = l.slotFor(result)
	}
	passed := l.arguments(s, hidden, args, attrs)
	if call.Target() != nil {
		passed = slices.Insert(passed, 0, call.Target())
	}
	twin := llvm.CallOp{Op: l.copyOf(op, orNil(s.result), passed...)}
	l.setAttrs(s, twin.Op, result, types, attrs)
	if attrs.Len() > 0 {
		twin.SetAttr(isel.Rearranged, ir.UnitAttr{})
	}
	if call.IsVariadic() {
		twin.SetVarCalleeType(s.funcType(true))
	}
	switch {
	case forwards:
		llvm.Return(&l.b, twin.Result())
		l.next.Erase()
		l.next = nil
		return value{}
	case result == llvm.Void:
		return value{}
	case isTail && !isLegal(result):
		twin.SetTailCallKind(llvm.OrdinaryCall)
	}
	return l.returned(result, s, twin.Op, hidden)
}
