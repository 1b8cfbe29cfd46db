package ir

import (
	"iter"
	"slices"
)

// Value is an SSA value: the result of an op or the argument of a block.
type Value struct {
	typ      Type
	uses     *Use
	op       *Op    // The op that defines it, if it is a result.
	block    *Block // Its block, if it is an argument.
	bindings *Binding
	id       uint32
	index    uint32
}

// Type returns the value's type. That of a nil value is nil, so that building goes on
// after a mistake until [Verify] reports it.
func (v *Value) Type() Type {
	if v == nil {
		return nil
	}
	return v.typ
}

// SetType changes the value's type in place.
func (v *Value) SetType(t Type) {
	if v.typ = t; IsA[VectorType](t) && v.Block() != nil {
		v.Block().region.arena.noteType(t)
	}
}

// ID returns a small number that no other value in the same [Arena] has.
func (v *Value) ID() int { return int(v.id) }

// Op returns the op whose result v is, or nil for a block argument.
func (v *Value) Op() *Op { return v.op }

// Index returns v's position among its op's results or its block's arguments.
func (v *Value) Index() int { return int(v.index) }

// Block returns the block in which v is defined.
func (v *Value) Block() *Block {
	if v.op != nil {
		return v.op.block
	}
	return v.block
}

// IsUsed reports whether v is an operand of any op.
func (v *Value) IsUsed() bool { return v.uses != nil }

// OnlyUse returns v's use if it has exactly one, else nil.
func (v *Value) OnlyUse() *Use {
	if v.uses == nil || v.uses.next != nil {
		return nil
	}
	return v.uses
}

// Uses yields v's uses, in no set order. The caller may change the one just yielded.
func (v *Value) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for use := v.uses; use != nil; {
			next := use.next
			if !yield(use) {
				return
			}
			use = next
		}
	}
}

// ReplaceUses makes every use of v a use of other.
func (v *Value) ReplaceUses(other *Value) {
	for v != other && v.uses != nil {
		v.uses.Set(other)
	}
	if v.bindings != nil {
		v.MoveBindings(other)
	}
}

// Constant returns v's value if a constant op defines it, else nil.
func (v *Value) Constant() Attribute {
	if v.op == nil || !v.op.Has(ConstantLike) {
		return nil
	}
	switch a := v.op.attr.(type) {
	case IntegerAttr:
		if !equalTypes(a.typ, v.typ) {
			return v.resized(a)
		}
	case FloatAttr:
		if t, _ := v.typ.(FloatType); t != a.typ {
			return v.reinterpreted(a)
		}
	}
	return v.op.attr
}

// resized returns the value of a constant op that lets its integer have another width than its result.
func (v *Value) resized(a IntegerAttr) Attribute {
	width := IntegerWidth(v.typ)
	if width == 0 || width == IntegerWidth(a.typ) {
		return v.op.attr
	}
	return IntegerAttr{v.typ, a.Resized(width)}
}

// reinterpreted returns the value of a constant op that keeps the bits of a float in another type.
func (v *Value) reinterpreted(a FloatAttr) Attribute {
	if IntegerWidth(v.typ) != a.typ.Width() {
		return nil
	}
	return IntegerAttr{v.typ, a.Encoding()}
}

// SplatConstant returns the constant that v is, or has in every element. It is nil if there is none.
func (v *Value) SplatConstant() Attribute {
	switch a := v.Constant().(type) {
	case DenseAttr:
		if a.IsSplat() && a.Len() > 0 {
			return a.At(0)
		}
	case ElementsAttr:
	default:
		return a
	}
	return nil
}

// IntConstant returns v's value if it is a constant integer.
func (v *Value) IntConstant() (Int, bool) {
	a, ok := v.Constant().(IntegerAttr)
	return a.value, ok
}

// FloatConstant returns v's value if it is a constant floating-point number.
func (v *Value) FloatConstant() (float64, bool) {
	a, ok := v.Constant().(FloatAttr)
	return a.Float(), ok
}

// Use is an operand of an op, and a link in its value's list of uses.
type Use struct {
	value *Value
	op    *Op
	next  *Use
	prev  **Use
}

// Value returns the value that is used.
func (u *Use) Value() *Value { return u.value }

// Op returns the op whose operand this is.
func (u *Use) Op() *Op { return u.op }

// Index returns the position of the use among its op's operands.
func (u *Use) Index() int {
	for i := range u.op.operands {
		if &u.op.operands[i] == u {
			return i
		}
	}
	return -1
}

// Set changes the value that is used. It may be nil while an op is being built.
func (u *Use) Set(v *Value) {
	if u.value != nil {
		*u.prev = u.next
		if u.next != nil {
			u.next.prev = u.prev
		}
	}
	u.value = v
	if v != nil {
		u.link()
	}
}

func (u *Use) link() {
	v := u.value
	u.next, u.prev = v.uses, &v.uses
	if u.next != nil {
		u.next.prev = &u.next
	}
	v.uses = u
}

// moveTo gives u's value, and its place in that value's list, to an unused slot.
func (u *Use) moveTo(slot *Use) {
	*slot = *u
	if u.value != nil {
		*slot.prev = slot
		if slot.next != nil {
			slot.next.prev = &slot.next
		}
	}
	u.value = nil
}

// ValuesOf returns the values of some operands, in a new slice.
func ValuesOf(uses []Use) []*Value {
	values := make([]*Value, len(uses))
	for i := range uses {
		values[i] = uses[i].value
	}
	return values
}

// TypesOf returns the types of some values, in a new slice.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

// SameValues reports whether two lists of operands have the same values in the same order.
func SameValues(x, y []Use) bool {
	return slices.EqualFunc(x, y, func(x, y Use) bool { return x.value == y.value })
}

// UsesExactly reports whether some operands are the given values, in order.
func UsesExactly(uses []Use, values []*Value) bool {
	return slices.EqualFunc(uses, values, func(use Use, v *Value) bool { return use.value == v })
}

// removeValues takes unused results or arguments, at rising positions, out of their list.
func removeValues(values []*Value, positions []int, skip int) []*Value {
	kept := 0
	for i, v := range values {
		if len(positions) > 0 && i == skip+positions[0] {
			v.op, v.block, positions = nil, nil, positions[1:]
			continue
		}
		values[kept], v.index = v, uint32(kept)
		kept++
	}
	return values[:kept]
}

// HaveSameTypes reports whether some operands could stand for some values, one for one.
func HaveSameTypes(uses []Use, values []*Value) bool {
	for i := range min(len(uses), len(values)) {
		if uses[i].value == nil || uses[i].value.typ != values[i].typ {
			return false
		}
	}
	return len(uses) == len(values)
}
