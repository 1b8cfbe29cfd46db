package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// invocation is a callee, with arguments and the types that the caller knows them by.
type invocation struct {
	callee *symbol
	args   []Value
	types  []ir.Type
}

func typesOf(uses []ir.Use) []ir.Type {
	types := make([]ir.Type, len(uses))
	for i := range uses {
		types[i] = uses[i].Value().Type()
	}
	return types
}

// CallNamed is the meaning of an op that calls a function by its name, or if that is empty, through its first operand.
func (f *Frame) CallNamed(op *ir.Op, name string, args []ir.Use) {
	if name != "" {
		f.callFrom(op, f.resolve(name), args)
	} else {
		f.CallAddress(op, op.Operand(0), args)
	}
}

// CallAddress is the meaning of an op that calls the function at an address.
func (f *Frame) CallAddress(op *ir.Op, address *ir.Value, args []ir.Use) {
	at := f.Int(address).Unsigned()
	b := f.machine.memory.find(at)
	if b == nil || b.callee == nil || at != b.address() {
		f.Faultf("calls an address that is not that of a function")
	}
	f.callFrom(op, b.callee, args)
}

// Call calls a function by its name in the frame's module, and returns results of the given types.
func (f *Frame) Call(name string, results []ir.Type, args ...ir.TypedAttr) []Value {
	call := invocation{callee: f.resolve(name)}
	for _, arg := range args {
		call.args, call.types = append(call.args, arg), append(call.types, arg.Type())
	}
	return f.call(call, results)
}

// callFrom leaves a call in tail position to the frame's caller, so that a chain of them takes no room.
func (f *Frame) callFrom(op *ir.Op, callee *symbol, args []ir.Use) {
	call := invocation{callee, f.Values(args), typesOf(args)}
	lastExit, isTail := wayToReturn(op)
	if callee.extern != nil || callee.scope.isLibrary || !isTail || callee.function != nil && ir.CopiesArguments(callee.op) {
		f.Set(op, f.call(call, ir.TypesOf(op.Results()))...)
		return
	}
	if marked, ok := op.Typed().(ir.TailCall); ok && marked.IsTail() {
		f.machine.memory.ReleaseStack(f.stack)
	}
	if f.tail = call; lastExit != nil { // There may be loops to leave.
		f.leaveEarly(lastExit)
	}
}

// wayToReturn reports whether nothing follows op but handing on its results, as far as the function's end.
func wayToReturn(op *ir.Op) (lastExit *ir.Op, isTail bool) {
	results, next := op.Results(), op.Next()
	for range 1 << 10 { // Blocks that only jump may form a loop.
		passes := func(use ir.Use, v *ir.Value) bool { return use.Value() == v }
		if next != nil && next.Has(ir.Exits) && slices.EqualFunc(next.Operands()[1:], results, passes) {
			handler := next.ExitTarget().Regions()[1].Entry()
			lastExit, results, next = next, handler.Args(), handler.First()
			continue
		}
		if next == nil || !next.Has(ir.Terminator) || !slices.EqualFunc(next.Operands(), results, passes) {
			return nil, false
		}
		_, isInChoice := next.Parent().Typed().(ir.Chooser)
		switch {
		case next.Has(ir.Returns):
			return lastExit, next.Parent().Has(ir.Isolated)
		case next.Has(ir.Jump):
			target := next.Successors()[0].Target()
			results, next = target.Args(), target.First()
		case isInChoice && len(next.Successors()) == 0, isScope(next.Parent()):
			results, next = next.Parent().Results(), next.Parent().Next()
		default:
			return nil, false
		}
	}
	return nil, false
}

// call returns results of the given types.
func (f *Frame) call(call invocation, want []ir.Type) []Value {
	if call.callee.extern != nil {
		return f.callExtern(call, want)
	}
	stack := f.machine.memory.StackHeight()
	for {
		if call.callee.function == nil {
			f.Faultf("calls '%s', which is not a function", call.callee.name)
		}
		inputs, outputs := call.callee.function.Signature()
		inner := f.enter(call.callee)
		last := inner.run(call.callee.op.Regions()[0], f.parameters(inner, call, inputs))
		f.leave(inner)
		if call = inner.tail; call.callee == nil {
			f.machine.memory.ReleaseStack(stack)
			return f.adapt(inner.Values(last.Operands()), outputs, want)
		}
	}
}

// parameters returns the arguments as the callee declares them, with copies of what it takes by value in memory.
// It leaves any others in its frame.
func (f *Frame) parameters(inner *Frame, call invocation, inputs []ir.Type) []Value {
	if !call.callee.function.IsOpaque() {
		return f.adapt(call.args, call.types, inputs)
	}
	named := len(call.args)
	if variadic, ok := call.callee.function.(ir.VariadicFunction); ok && variadic.IsVariadic() {
		named = min(named, len(inputs))
	}
	inner.extra = invocation{args: call.args[named:], types: call.types[named:]}
	params := f.adapt(call.args[:named], call.types[:named], inputs)
	dictionaries, _ := call.callee.op.Attr("arg_attrs").(ir.ArrayAttr)
	for i, attrs := range dictionaries.Items() {
		if copied, ok := attrs.(ir.DictAttr).Get("llvm.byval").(ir.TypeAttr); ok {
			size := f.SizeOf(copied.Value)
			address := f.AllocateStack(size)
			f.Copy(address, f.IntOf(params[i]).Unsigned(), size)
			params[i] = Address(address)
		}
	}
	return params
}

// ExtraArguments returns what a variadic function was given beyond its parameters.
func (f *Frame) ExtraArguments() ([]Value, []ir.Type) { return f.extra.args, f.extra.types }

// callExtern fits integer results to their declared width, as a register would.
func (f *Frame) callExtern(call invocation, want []ir.Type) []Value {
	f.called = signature{call.types, want}
	results := call.callee.extern(f, call.args)
	for i, t := range want {
		if i == len(results) {
			results = append(results, Unset(f.op))
		} else if x, ok := results[i].(ir.IntegerAttr); ok && isScalar(t) && !ir.IsA[ir.FloatType](t) {
			results[i] = Number(t, x.Int().ResizeSigned(widthOf(t)))
		} else if !suits(results[i], t) {
			f.Faultf("takes the result of '%s' for one of type '%s'", call.callee.name, t)
		}
	}
	return results
}

// Signature returns the types that the call in hand gives a [Function], and those that it wants back.
func (f *Frame) Signature() (inputs, results []ir.Type) { return f.called.inputs, f.called.results }

// signature is how an extern is being called.
type signature struct{ inputs, results []ir.Type }

// adapt passes values between code at two levels. Once it is lowered, a memref is a struct or
// else each of its fields, and several results are one struct. They all have the same bytes.
// A tensor is passed as a memref of a copy.
func (f *Frame) adapt(values []Value, from, to []ir.Type) []Value {
	if slices.Equal(from, to) || len(to) == 0 {
		return values
	}
	values, from = slices.Clone(values), slices.Clone(from)
	for i := range values {
		values[i], from[i] = f.asMemRef(values[i], from[i])
	}
	sources, size := f.offsets(from)
	targets, wanted := f.offsets(to)
	if size != wanted || len(from) == len(to) && !slices.EqualFunc(from, to, f.isAlike) {
		f.Faultf("passes values of types %v where %v are expected", from, to)
	}
	image := f.newBytes(size)
	for i, v := range values {
		image.slice(sources[i], f.SizeOf(from[i])).encode(f.inMemory(v, from[i]))
	}
	adapted := make([]Value, len(to))
	for i, t := range to {
		if adapted[i] = f.decode(image.slice(targets[i], f.SizeOf(t)), t, f.op); len(from) == len(to) && !isNumber(values[i]) && isScalar(t) {
			adapted[i] = values[i] // It keeps its origin.
		}
	}
	return adapted
}

func (f *Frame) isAlike(a, b ir.Type) bool {
	return f.SizeOf(a) == f.SizeOf(b) && ir.IsA[ir.FloatType](a) == ir.IsA[ir.FloatType](b)
}

// offsets lays out types as the members of a struct.
func (f *Frame) offsets(types []ir.Type) (offsets []int64, size int64) {
	align := int64(1)
	for _, t := range types {
		layout := f.layoutOf(t)
		size, align = ints.RoundUp(size, layout.Align), max(align, layout.Align)
		offsets, size = append(offsets, size), size+layout.Size
	}
	return offsets, ints.RoundUp(size, align)
}

// throughCInterface returns the function that stands for a declaration by calling its twin. The
// twin takes each memref by address, and first, the address for any results that make a struct.
func throughCInterface(twin *symbol, declaration ir.Function) Function {
	inputs, outputs := declaration.Signature()
	return func(f *Frame, args []Value) []Value {
		defer f.ReleaseStack(f.StackHeight())
		call := invocation{callee: twin}
		offsets, size := f.offsets(outputs)
		area, isIndirect := f.AllocateStack(size), len(outputs) > 1 || len(outputs) == 1 && !isScalar(outputs[0])
		if isIndirect {
			call.args, call.types = []Value{Address(area)}, []ir.Type{ir.I64}
		}
		for i, t := range inputs {
			arg, t := f.asMemRef(args[i], t)
			if ir.IsMemRef(t) {
				address := f.AllocateStack(f.SizeOf(t))
				f.Store(address, t, arg)
				arg, t = Address(address), ir.I64
			}
			call.args, call.types = append(call.args, arg), append(call.types, t)
		}
		if !isIndirect {
			return f.call(call, outputs)
		}
		f.call(call, nil)
		results := make([]Value, len(outputs))
		for i, t := range outputs {
			results[i] = f.Load(area+uint64(offsets[i]), t)
		}
		return results
	}
}
