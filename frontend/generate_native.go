package frontend

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// nativeExpr becomes ops of the ffi dialect. It has its type from the start, and its operands are raw: scalars, addresses and plain structs.
type nativeExpr struct {
	node
	operands []expr
	// prepare, if set, notes what it needs of the function in hand.
	prepare func()
	build   func(g *generator, operands []*ir.Value) *ir.Value
}

func (c *checker) native(e *nativeExpr) expr {
	for i, operand := range e.operands {
		e.operands[i] = c.resolveLiteral(c.expr(operand, want{}), types.Address)
	}
	if e.prepare != nil {
		e.prepare()
	}
	setUndoably(c, &c.natives.isUsed, true)
	c.current.isTyped = true
	return e
}

func (g *generator) native(e *nativeExpr) *ir.Value {
	operands := make([]*ir.Value, len(e.operands))
	for i, operand := range e.operands {
		operands[i] = g.number(operand)
	}
	g.at(e.loc)
	return e.build(g, operands)
}

// storeExpr assigns a member. Its body may take a pointer to a place several times, so the operands of that are built once, and first.
type storeExpr struct {
	node
	pointer *unaryExpr
	body    expr
}

func (g *generator) memberStore(e *storeExpr) value {
	mark, outer := len(g.cleanups), g.storing
	g.storing = &storing{e.pointer, g.withOperands(e.pointer.operand), outer}
	v := g.eval(e.body)
	g.storing = outer
	return g.unwindKeeping(mark, v, e.typ)
}

// storing has, for each [storeExpr] in hand, the place that its pointer leads to.
type storing struct {
	pointer *unaryExpr
	place   expr
	outer   *storing
}

func (s *storing) placeOf(pointer *unaryExpr) expr {
	for ; s != nil; s = s.outer {
		if s.pointer == pointer {
			return s.place
		}
	}
	return pointer.operand
}

var pointerType ir.Type = llvm.PointerType{}

// toNative returns a raw value as the ffi dialect has it, given the type of any record.
func (g *generator) toNative(v *ir.Value, record ir.Type) *ir.Value {
	if v.Type() == ir.Index {
		return llvm.IntToPtr(g.b, pointerType, arith.IndexCast(g.b, ir.I64, v))
	} else if ir.IsA[kaleidoscope.StructType](v.Type()) {
		offsets, _ := leavesOf(v.Type())
		return ffi.Pack(g.b, record.(ffi.RecordType), offsets, g.takeApart(nil, v)...)
	}
	return v
}

// fromNative is the reverse, for a raw type.
func (g *generator) fromNative(v *ir.Value, t ir.Type) *ir.Value {
	if t == ir.Index {
		return arith.IndexCast(g.b, ir.Index, llvm.PtrToInt(g.b, ir.I64, v))
	} else if ir.IsA[kaleidoscope.StructType](t) {
		offsets, scalars := leavesOf(t)
		whole, _ := g.putTogether(t, ffi.Unpack(g.b, v, offsets, scalars...))
		return whole
	}
	return v
}

func leavesOf(t ir.Type) (offsets []int64, scalars []ir.Type) {
	for _, leaf := range kaleidoscope.Leaves(t) {
		offsets, scalars = append(offsets, leaf.Offset), append(scalars, leaf.Type)
	}
	return offsets, scalars
}

func (g *generator) takeApart(leaves []*ir.Value, v *ir.Value) []*ir.Value {
	whole, ok := v.Type().(kaleidoscope.StructType)
	if !ok {
		return append(leaves, v)
	}
	for _, member := range whole.Members() {
		leaves = g.takeApart(leaves, kaleidoscope.Get(g.b, v, member.Name))
	}
	return leaves
}

func (g *generator) putTogether(t ir.Type, leaves []*ir.Value) (_ *ir.Value, rest []*ir.Value) {
	whole, ok := t.(kaleidoscope.StructType)
	if !ok {
		return leaves[0], leaves[1:]
	}
	members := make([]*ir.Value, len(whole.Members()))
	for i, member := range whole.Members() {
		members[i], leaves = g.putTogether(member.Type, leaves)
	}
	return kaleidoscope.Pack(g.b, t, members...), leaves
}

// addressFrom returns an expression whose value is an address, which an op makes of any others.
func addressFrom(loc ir.Loc, build func(b *ir.Builder, pointers []*ir.Value) *ir.Value, addresses ...expr) *nativeExpr {
	return &nativeExpr{node: node{loc, types.Address}, operands: addresses, build: func(g *generator, operands []*ir.Value) *ir.Value {
		for i, address := range operands {
			operands[i] = g.toNative(address, nil)
		}
		return g.fromNative(build(g.b, operands), ir.Index)
	}}
}

func symbolAddress(loc ir.Loc, symbol string) expr {
	return addressFrom(loc, func(b *ir.Builder, _ []*ir.Value) *ir.Value { return ffi.Symbol(b, pointerType, symbol) })
}

func baseAddress(object expr, base foreign.Base) expr {
	return addressFrom(locOf(object), func(b *ir.Builder, p []*ir.Value) *ir.Value { return ffi.Upcast(b, p[0], base.Offset, base.IsVirtual) }, object)
}

func virtualCode(object expr, slot int64) expr {
	return addressFrom(locOf(object), func(b *ir.Builder, p []*ir.Value) *ir.Value { return ffi.Virtual(b, p[0], slot) }, object)
}

func (c *checker) callbackCode(loc ir.Loc, gate *function) expr {
	e := addressFrom(loc, func(b *ir.Builder, _ []*ir.Value) *ir.Value {
		return ffi.Callback(b, pointerType, gate.native.IR().(ffi.SignatureType), gate.symbol.linkName())
	})
	e.prepare = func() { c.refer(gate.symbol) }
	return e
}

// partsOf returns the scalars in a member whose raw type is given, as fields at its address.
func partsOf(member foreign.Field, raw ir.Type) (parts []ffi.Field) {
	if !ir.IsA[kaleidoscope.StructType](raw) {
		return []ffi.Field{{Name: member.Name, Type: member.Type.IR(), Shift: member.Shift, Width: member.Width}}
	}
	for _, leaf := range kaleidoscope.Leaves(raw) {
		parts = append(parts, ffi.Field{Type: leaf.Type, Offset: leaf.Offset})
	}
	return parts
}

func loadNative(address expr, member foreign.Field, raw *types.Type) expr {
	return &nativeExpr{node: node{locOf(address), raw}, operands: []expr{address}, build: func(g *generator, operands []*ir.Value) *ir.Value {
		var leaves []*ir.Value
		for _, part := range partsOf(member, raw.IR()) {
			leaves = append(leaves, ffi.LoadField(g.b, g.toNative(operands[0], nil), part))
		}
		if raw == types.Address {
			return g.fromNative(leaves[0], ir.Index)
		}
		whole, _ := g.putTogether(raw.IR(), leaves)
		return whole
	}}
}

func storeNative(address, raw expr, member foreign.Field) expr {
	return &nativeExpr{node: node{locOf(address), types.Void}, operands: []expr{address, raw}, build: func(g *generator, operands []*ir.Value) *ir.Value {
		leaves := g.takeApart(nil, operands[1])
		for i, part := range partsOf(member, operands[1].Type()) {
			ffi.StoreField(g.b, g.toNative(leaves[i], nil), g.toNative(operands[0], nil), part)
		}
		return nil
	}}
}

// callNative returns a call, whose operands are the code, the arguments, and if it is built in place, the address of the result.
func (c *checker) callNative(loc ir.Loc, function *foreign.Type, raw *types.Type, isInPlace bool, operands []expr) expr {
	var failure callee
	e := &nativeExpr{node: node{loc, raw}, operands: operands, prepare: func() {
		if c.current.detailed().overwrites = true; c.mayThrowNatively() { // It may call the program back.
			failure = c.certainFailure(loc, "_nativeError")
		}
	}}
	e.build = func(g *generator, operands []*ir.Value) (result *ir.Value) {
		signature := function.IR().(ffi.SignatureType)
		records := slices.Concat([]ir.Type{nil}, signature.Params(), make([]ir.Type, len(operands)))
		for i, operand := range operands {
			operands[i] = g.toNative(operand, records[i])
		}
		var into *ir.Value
		if last := len(operands) - 1; isInPlace {
			into, operands = operands[last], operands[:last]
		}
		var results []*ir.Value
		if g.overwrites++; failure == 0 {
			results = ffi.CallPointer(g.b, signature, operands[0], into, operands[1:]...).Results()
		} else {
			results = ffi.TryCallPointer(g.b, signature, operands[0], into, operands[1:]...).Results()
			message := g.fromNative(results[len(results)-1], ir.Index)
			g.guard(loc, failure, compared(arith.IntEQ, message, g.index(0)), message)
		}
		if raw == types.Void {
			return nil
		}
		return g.fromNative(results[0], raw.IR())
	}
	return e
}

// nativeSignature returns the type in the IR of a gate that C calls back.
func (f *function) nativeSignature() ir.FunctionType {
	signature := f.native.IR().(ffi.SignatureType)
	var inputs, results []ir.Type
	for _, param := range signature.Params() {
		inputs = append(inputs, ffi.Signless(param))
	}
	if signature.Result() != nil {
		results = []ir.Type{ffi.Signless(signature.Result())}
	}
	return ir.FunctionOf(inputs, results)
}
