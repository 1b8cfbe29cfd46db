package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir"
)

type kind uint8

const (
	integerKind kind = iota
	indexKind
	floatKind
	aggregateKind
	complexKind
	vectorKind
	tensorKind
	memrefKind
	pointerKind
)

// A typ is an MLIR type, with what must be known of a value to use it safely.
// Types are interned, and values of the same one can stand in for each other.
type typ struct {
	kind    kind
	name    string
	bits    int
	format  ir.FloatType
	members []*typ // Of an aggregate.
	isArray bool

	elem  *typ   // What an array or a complex number is made of, or a pointer points to.
	shape shape  // Of a vector, a tensor or a memref.
	owner *scope // The memory lasts as long as this. Nil if it outlasts the function.
}

func (t *typ) String() string { return t.name }

func (t *typ) rank() int { return len(t.shape.sizes) }

var (
	i1    = &typ{name: "i1", bits: 1}
	i8    = &typ{name: "i8", bits: 8}
	i16   = &typ{name: "i16", bits: 16}
	i32   = &typ{name: "i32", bits: 32}
	i64   = &typ{name: "i64", bits: 64}
	index = &typ{kind: indexKind, name: "index", bits: 64}
	f16   = &typ{kind: floatKind, name: "f16", bits: 16, format: ir.F16}
	bf16  = &typ{kind: floatKind, name: "bf16", bits: 16, format: ir.BF16}
	f32   = &typ{kind: floatKind, name: "f32", bits: 32, format: ir.F32}
	f64   = &typ{kind: floatKind, name: "f64", bits: 64, format: ir.F64}

	machineIntegers = []*typ{i8, i16, i32, i64}
)

func isBool(t *typ) bool           { return t == i1 }
func isIndex(t *typ) bool          { return t == index }
func isInteger(t *typ) bool        { return t.kind == integerKind }
func isIntegral(t *typ) bool       { return t.kind <= indexKind }
func isFloat(t *typ) bool          { return t.kind == floatKind }
func isScalar(t *typ) bool         { return t.kind <= floatKind }
func isAggregate(t *typ) bool      { return t.kind == aggregateKind }
func isData(t *typ) bool           { return t.kind <= tensorKind }
func isComplex(t *typ) bool        { return t.kind == complexKind }
func isVector(t *typ) bool         { return t.kind == vectorKind }
func isTensor(t *typ) bool         { return t.kind == tensorKind }
func isArray(t *typ) bool          { return isVector(t) || isTensor(t) }
func isMemRef(t *typ) bool         { return t.kind == memrefKind }
func isPointer(t *typ) bool        { return t.kind == pointerKind }
func isMachineInteger(t *typ) bool { return slices.Contains(machineIntegers, t) }
func isMachineFloat(t *typ) bool   { return t == f32 || t == f64 }

func isLLVM(t *typ) bool {
	if isVector(t) {
		return t.rank() == 1 && isLLVM(t.elem)
	}
	return t != index && t.kind <= aggregateKind || isPointer(t)
}

// isCounter reports whether t has room for small numbers of either sign.
func isCounter(t *typ) bool { return isIntegral(t) && t.bits >= 7 }

func (g *generator) intern(t typ) *typ {
	key := t.name
	if t.elem != nil {
		key = fmt.Sprintf("%s %s %v %p", t.name, t.elem, t.shape.sizes, t.owner)
	}
	if g.types[key] == nil {
		g.types[key] = &t
	}
	return g.types[key]
}

func (g *generator) integerType(bits int) *typ {
	for _, t := range []*typ{i1, i8, i16, i32, i64} {
		if t.bits == bits {
			return t
		}
	}
	return g.intern(typ{name: fmt.Sprint("i", bits), bits: bits})
}

// ownedBy returns t, for memory that lasts as long as a scope.
func (g *generator) ownedBy(owner *scope, t *typ) *typ {
	if isData(t) {
		return t
	}
	owned := *t
	owned.owner = owner
	return g.intern(owned)
}

func (g *generator) chooseTypes() {
	g.scalars = []*typ{i1, index}
	for range g.between(1, 3) {
		bits := pick(g, 8, 16, 32, 32, 64, 64)
		if g.oneIn(4) {
			bits = pick(g, g.between(2, 63), g.between(2, 63), g.between(65, 127), 128, 128, pick(g, 129, 192, 200, 256))
		}
		if g.portable && bits > 64 { // At other widths LLVM lays out tables, rotates or converts wrongly.
			bits = 128
		}
		g.scalars = appendTimes(g.scalars, g.integerType(bits), 2)
	}
	for range g.IntN(3) {
		g.scalars = appendTimes(g.scalars, pick(g, f32, f32, f32, f64, f64, f64, f16, bf16), pick(g, 2, 4))
	}
	for range pick(g, 0, 0, 0, 1, 2) {
		g.aggregates = append(g.aggregates, g.aggregateType())
	}
}

// scalar returns one of the program's scalar types that passes a test, or nil.
func (g *generator) scalar(fits func(*typ) bool) *typ {
	if candidates := filtered(g.scalars, fits); len(candidates) > 0 {
		return pick(g, candidates...)
	}
	return nil
}

// dataType returns one of the program's scalars, aggregates or arrays.
func (g *generator) dataType() *typ {
	if len(g.arrays) > 0 && !g.oneIn(4) {
		return pick(g, g.arrays...)
	}
	if len(g.aggregates) > 0 && g.oneIn(6) {
		return pick(g, g.aggregates...)
	}
	return pick(g, g.scalars...)
}

// registerType returns one of the program's scalars, or of its short vectors.
func (g *generator) registerType() *typ {
	if short := filtered(g.arrays, func(t *typ) bool { return isVector(t) && t.shape.count() <= 16 }); len(short) > 0 && g.oneIn(2) {
		return pick(g, short...)
	}
	return pick(g, g.scalars...)
}

// carriedTypes returns types for values that pass along an edge: mostly a few, and often alike,
// so that they can change places.
func (g *generator) carriedTypes() (types []*typ) {
	if g.oneIn(25) { // More than there are registers.
		return slices.Repeat([]*typ{g.registerType()}, pick(g, 18, 18, 34))
	}
	for range pick(g, 0, 1, 1, 1, 2, 2, 3, 4, 6) {
		t := g.dataType()
		if len(types) > 0 && g.oneIn(2) {
			t = pick(g, types...)
		} else if g.oneIn(6) {
			if memory := g.find(func(v *value) bool { return !isData(v.t) && !v.isVariable }); memory != nil {
				t = memory.t
			}
		}
		types = append(types, t)
	}
	return types
}

func all(types []*typ, test func(*typ) bool) bool { return len(filtered(types, test)) == len(types) }
