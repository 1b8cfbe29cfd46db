package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
)

// An arraySet has a bit for each array of a contraction.
type arraySet uint16

func (s arraySet) has(array int) bool { return s>>array&1 != 0 }

// A formula is the body of a contraction as a function of elements. Each term comes after its inputs, and the last is the result.
type formula []term

// A term is an element of an array, a value from outside the body, or an op on other terms.
type term struct {
	value  *ir.Value
	kind   termKind
	array  int   // Of an element.
	inputs []int // Of an op.
	reads  arraySet
}

type termKind uint8

const (
	element termKind = iota
	outside
	operation
)

// mostTerms bounds the size of a body, which a tile repeats.
const mostTerms = 64

// formulaOf returns that of an op, given the position of each operand among the arrays, or else what stands in the way.
func formulaOf(owner linalg.StructuredOp, positions []int) (f formula, obstacle string) {
	body, count := owner.Body(), 0
	for op := body.First(); op != body.Last(); op = op.Next() {
		// The lanes beyond an edge compute with zeros.
		if !op.Has(ir.Elementwise) && !op.Has(ir.ConstantLike) || !op.CanSpeculate() || len(op.Results()) != 1 {
			return nil, "its body has " + op.Name()
		} else if count++; count > mostTerms {
			return nil, "its body is too long"
		}
	}
	f.add(owner, positions, body.Last().Operand(0))
	for _, t := range f {
		if laneBytes(t.value.Type()) == 0 {
			return nil, "vectors cannot hold a value of type " + ir.TypeString(t.value.Type())
		}
	}
	return f, ""
}

// add returns the position of the term for a value in the body.
func (f *formula) add(owner linalg.StructuredOp, positions []int, v *ir.Value) int {
	t, isInBody := term{value: v, kind: outside}, v.Block() == owner.Body()
	if isInBody && v.Op() == nil {
		if t.array = positions[v.Index()]; t.array == none {
			return f.add(owner, positions, owner.Operand(v.Index()))
		}
		t.kind, t.reads = element, 1<<t.array
	}
	if known := slices.IndexFunc(*f, func(t term) bool { return t.value == v }); known >= 0 {
		return known
	}
	if isInBody && v.Op() != nil {
		t.kind = operation
		for _, operand := range v.Op().Operands() {
			input := f.add(owner, positions, operand.Value())
			t.inputs, t.reads = append(t.inputs, input), t.reads|(*f)[input].reads
		}
	}
	*f = append(*f, t)
	return len(*f) - 1
}

func (f formula) reads() arraySet { return f[len(f)-1].reads }

// operations returns how many terms are ops that depend on an element.
func (f formula) operations() (count int) {
	for _, t := range f {
		if t.kind == operation && t.reads != 0 {
			count++
		}
	}
	return count
}

// laneBytes returns the room that a lane of some type takes, or zero if there are no such lanes.
func laneBytes(t ir.Type) int64 {
	switch t {
	case ir.I1, ir.I8:
		return 1
	case ir.I16, ir.F16, ir.BF16:
		return 2
	case ir.I32, ir.F32:
		return 4
	case ir.I64, ir.F64, ir.Index:
		return 8
	}
	return 0
}

// widestLane returns the most bytes that a lane of any term takes.
func (f formula) widestLane() (bytes int64) {
	for _, t := range f {
		bytes = max(bytes, laneBytes(t.value.Type()))
	}
	return bytes
}

// isFusedProduct reports whether a term is a product that may become part of the one sum that it goes into.
func (t term) isFusedProduct() bool {
	if t.kind != operation || t.value.Op().Def() != arith.MulFDef || t.value.OnlyUse() == nil {
		return false
	}
	sum := t.value.OnlyUse().Op()
	return (sum.Def() == arith.AddFDef || sum.Def() == arith.SubFDef) && arith.Allows(sum, arith.Contract) && arith.Allows(t.value.Op(), arith.Contract)
}

// weight returns about how many instructions the op of a term takes.
func (t term) weight() float64 {
	if t.kind != operation {
		return 1
	}
	switch op := t.value.Op(); {
	case op.IsCostly():
		return 12
	case slices.Contains([]*ir.OpDef{arith.MaximumFDef, arith.MinimumFDef, arith.MaxNumFDef, arith.MinNumFDef}, op.Def()):
		return 3 // They have rules for NaNs and zeros.
	}
	return 1
}

// apply repeats the op of a term on other operands.
func (t term) apply(b *ir.Builder, result ir.Type, operands []*ir.Value) *ir.Value {
	op := t.value.Op()
	twin := b.Create(op.Def(), result, operands...)
	twin.CopyAttrsFrom(op)
	return twin.Result()
}
