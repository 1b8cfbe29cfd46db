package frontend

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

func (g *generator) read(place *ir.Value) *ir.Value {
	return kaleidoscope.Read(g.b, place.Op().Typed().(kaleidoscope.Place).Stored(), place)
}

// place builds one, which stays valid until the next unwinding. The rest of the result says how long what is read from it lasts.
func (g *generator) place(e expr) (place value) {
	switch e := e.(type) {
	case *nameExpr:
		return g.placeOfVariable(e)
	case *fieldExpr:
		place = g.place(e.whole)
		place.Value = kaleidoscope.Field(g.at(e.loc), e.name.text, e.typ.IR(), place.Value)
		return place
	case *unaryExpr:
		place = g.borrow(e.operand)
		if e.failure != 0 {
			address := kaleidoscope.Get(g.at(e.loc), place.Value, kaleidoscope.Address)
			g.guard(e.loc, e.failure, compared(arith.IntNE, address, g.index(0)))
		}
		place.Value = kaleidoscope.Pointee(g.at(e.loc), e.typ.IR(), place.Value)
	case *indexExpr:
		place = g.borrow(e.whole)
		array := g.asArray(place.Value)
		indices, _ := g.subscripts(e, array)
		place.Value = kaleidoscope.Element(g.at(e.loc), e.typ.IR(), array, indices...)
	}
	place.isFromMemory = true
	return place
}

func (g *generator) placeOfVariable(e *nameExpr) value {
	v := e.variable
	if v.global != nil {
		return value{Value: kaleidoscope.GetGlobal(g.at(e.loc), v.global.link, v.typ.IR()), isFromMemory: true}
	}
	l := &g.locals[v.slot]
	if l.box != nil || !v.isAssigned {
		return value{Value: l.place, isFromMemory: l.box != nil}
	}
	return value{Value: l.place, lender: l}
}

func (g *generator) variable(e *nameExpr) value {
	if global := e.variable.global; global != nil && global.isConstant() {
		return g.eval(global.constant)
	}
	v := g.placeOfVariable(e)
	v.Value = kaleidoscope.Read(g.at(e.loc), e.typ.IR(), v.Value)
	return v
}

func (g *global) isConstant() bool { return g.constant != nil && !g.isAssigned }

// load reads a place.
func (g *generator) load(e expr) value {
	mark := len(g.cleanups)
	v := g.place(e)
	v.Value = g.read(v.Value)
	return g.unwindKeeping(mark, v, typeOf(e))
}

func (g *generator) field(e *fieldExpr) value {
	if root, isPlace := rootOf(e); isPlace && (root == nil || root.global == nil || !root.global.isConstant()) {
		return g.load(e)
	}
	mark := len(g.cleanups)
	v := g.borrow(e.whole)
	v.Value = kaleidoscope.Get(g.at(e.loc), v.Value, e.name.text)
	return g.unwindKeeping(mark, v, e.typ)
}

func (g *generator) pointerTo(place *ir.Value) *ir.Value {
	stored := place.Op().Typed().(kaleidoscope.Place).Stored()
	return kaleidoscope.PointerTo(g.b, kaleidoscope.PointerType{Elem: kaleidoscope.ByName(stored)}, place)
}

// pointer builds &x.
func (g *generator) pointer(e *unaryExpr) value {
	if _, isPlace := rootOf(e.operand); !isPlace {
		v := g.own(e.operand)
		g.at(e.loc)
		return value{Value: g.box(v), isOwned: true}
	}
	mark := len(g.cleanups)
	v := g.place(g.storing.placeOf(e))
	if root, _ := rootOf(e.operand); root != nil { // A variable's box lasts as long as it does.
		v.isFromMemory = false
	}
	v.Value = g.pointerTo(v.Value)
	return g.unwindKeeping(mark, v, e.typ)
}

// recast returns a string as an array of bytes, or the other way round.
func (g *generator) recast(t ir.Type, v *ir.Value) *ir.Value {
	var members []*ir.Value
	for _, member := range t.(kaleidoscope.Composite).Members() {
		members = append(members, kaleidoscope.Get(g.b, v, member.Name))
	}
	return kaleidoscope.Pack(g.b, t, members...)
}

func (g *generator) asArray(v *ir.Value) *ir.Value {
	if v.Type() == types.String.IR() {
		return g.recast(kaleidoscope.ArrayType{Elem: ir.I8, Rank: 1}, v)
	}
	return v
}

func (g *generator) size(array *ir.Value, dimension int) *ir.Value {
	return kaleidoscope.Get(g.b, array, kaleidoscope.SizeName(dimension))
}

func (g *generator) text(e *stringExpr) *ir.Value {
	b := g.at(e.loc)
	return kaleidoscope.Pack(b, e.typ.IR(), g.index(0), kaleidoscope.Text(b, e.text), g.index(int64(len(e.text))))
}

// position builds an int as an index. It may be left out.
func (g *generator) position(e expr) *ir.Value {
	if e == nil {
		return nil
	}
	return arith.IndexCast(g.b, ir.Index, g.number(e))
}

// subscripts builds and checks them. It returns where each starts, and how long each range is.
func (g *generator) subscripts(e *indexExpr, array *ir.Value) (starts, lengths []*ir.Value) {
	for i, subscript := range e.subscripts {
		span, ok := subscript.(*spanExpr)
		if !ok {
			index, size := g.position(subscript), g.size(array, i)
			g.guard(e.loc, e.indexFailure, compared(arith.IntULT, index, size), index, size)
			starts = append(starts, index)
			continue
		}
		low, high, size := g.position(span.low), g.position(span.high), g.size(array, i)
		low, high = cmp.Or(low, g.index(0)), cmp.Or(high, size)
		g.guard(e.loc, e.spanFailure, compared(arith.IntULE, high, size), low, high, size)
		g.guard(e.loc, e.spanFailure, compared(arith.IntULE, low, high), low, high, size)
		starts, lengths = append(starts, low), append(lengths, arith.SubI(g.b, high, low))
	}
	return starts, lengths
}

// slice returns a part of an array. It takes all of each dimension that has no start.
func (g *generator) slice(array *ir.Value, t *types.Type, starts, lengths []*ir.Value) *ir.Value {
	for i := len(starts); i < t.Count; i++ {
		starts, lengths = append(starts, g.index(0)), append(lengths, g.size(array, i))
	}
	part := kaleidoscope.ArrayType{Elem: kaleidoscope.ByName(t.Elem.IR()), Rank: len(lengths)}
	return kaleidoscope.Slice(g.b, part, t.Elem.IR(), array, starts, lengths...)
}

func (g *generator) subscripted(e *indexExpr) value {
	t := typeOf(e.whole)
	if t.Kind == types.Vector {
		whole := g.number(e.whole)
		return value{Value: g.laneAt(whole, g.lane(e), e.typ)}
	} else if e.isElement() {
		return g.load(e)
	}
	mark := len(g.cleanups)
	v := g.borrow(e.whole)
	array := g.asArray(v.Value)
	starts, lengths := g.subscripts(e, array)
	if g.at(e.loc); t == types.String {
		v.Value = g.recast(t.IR(), g.slice(array, t, starts, lengths))
	} else {
		v.Value = g.slice(array, t, starts, lengths)
	}
	return g.unwindKeeping(mark, v, e.typ)
}

// lane builds and checks the subscript of a vector.
func (g *generator) lane(e *indexExpr) memref.Extent {
	if n, ok := smallNumber(e.subscripts[0]); ok {
		return memref.Known(int64(n))
	}
	index, lanes := g.position(e.subscripts[0]), g.index(int64(typeOf(e.whole).Count))
	g.guard(e.loc, e.indexFailure, compared(arith.IntULT, index, lanes), index, lanes)
	return memref.ExtentOf(index)
}

func (g *generator) laneAt(whole *ir.Value, lane memref.Extent, t *types.Type) *ir.Value {
	return g.narrowBools(vector.ExtractAt(g.b, whole, lane), t)
}

// list builds an array of owned elements. It starts out zeroed, in case one of them fails.
func (g *generator) list(e *listExpr) *ir.Value {
	if g.at(e.loc); e.typ.Count == 1 && len(e.items) == 0 {
		return g.zero(e.typ.IR())
	}
	sizes, indices := make([]*ir.Value, len(e.sizes)), make([]*ir.Value, len(e.sizes))
	for i, size := range e.sizes {
		sizes[i] = g.index(int64(size))
	}
	array := g.newArray(e.typ, sizes, e.typ.Elem.HasOwners())
	g.keep(array)
	for position, item := range e.items {
		v := g.own(item)
		for i, size := range slices.Backward(e.sizes) {
			indices[i], position = g.index(int64(position%size)), position/size
		}
		kaleidoscope.Assign(g.b, v, kaleidoscope.Element(g.b, v.Type(), array, indices...))
	}
	g.cleanups = g.cleanups[:len(g.cleanups)-1]
	return array
}

func (g *generator) newArray(t *types.Type, sizes []*ir.Value, isZeroed bool) *ir.Value {
	array := kaleidoscope.NewArray(g.b, t.IR(), t.Elem.IR(), sizes...)
	kaleidoscope.NewArrayOp{Op: array.Op()}.SetZeroed(isZeroed)
	return array
}

// composite builds a struct or a vector.
func (g *generator) composite(e *literalExpr) *ir.Value {
	base := len(g.arguments)
	g.ownAll(e.values)
	values, b := g.arguments[base:], g.at(e.loc)
	if g.arguments = g.arguments[:base]; e.typ.Kind == types.Vector {
		return g.widenBools(vector.FromElements(b, ir.WithElement(e.typ.IR(), e.typ.Elem.IR()), values...))
	}
	members := make([]*ir.Value, len(e.typ.Fields))
	for i, v := range values {
		members[e.fields[i]] = v
	}
	for i, field := range e.typ.Fields {
		if members[i] == nil {
			members[i] = g.zero(field.Type.IR())
		}
	}
	return kaleidoscope.Pack(b, e.typ.IR(), members...)
}
