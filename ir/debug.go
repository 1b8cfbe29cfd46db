package ir

import "iter"

// Scope is a function of the source, or a part of one in which a variable is visible.
// Code has debug information if its locations have scopes.
type Scope struct {
	// Parent is the scope around this one, or nil for a function.
	Parent *Scope
	// Loc is where the scope starts.
	Loc Loc
	// Name and Result describe a function. Result is nil if it returns nothing.
	Name   string
	Result Type
	// SourceResult, if it is set, takes the place of Result.
	SourceResult *SourceType
	// Declarations describe those of its variables that need it. The scope of a global's location has just that global.
	Declarations []*Declaration

	last *origin // The one that Place last made.
}

// Place returns loc as a place in the scope. It is for the goroutine that builds the function.
func (s *Scope) Place(loc Loc) Loc {
	if s.last == nil || s.last.source != loc.Source() {
		s.last = &origin{source: loc.Source(), scope: s}
	}
	loc.origin = s.last
	return loc
}

// Scope returns the innermost scope around the location, or nil.
func (l Loc) Scope() *Scope {
	if l.origin == nil {
		return nil
	}
	return l.origin.scope
}

// Variable is a variable of the source, or a piece of one.
type Variable struct {
	Name string
	Type Type
	// Argument counts parameters from 1, and is 0 for a local.
	Argument int
	// Whole, if it is set, is the variable of which this is the bytes from Offset on.
	Whole  *Declaration
	Offset int64
}

// NamedSlot is a [Slot] that may hold a variable of the source.
type NamedSlot interface {
	// Variable returns a new description of the variable, or nil without debug information.
	Variable() *Variable
}

// Binding says that from a point in a block onwards, a variable has some value.
//
// A binding is not an op and is not a use, so no pass can see it by accident, and debug
// information cannot change the code. It keeps its place when the ops around it are
// erased, moved or inserted, and follows its value when that is replaced. Where control
// flow joins, a variable that differs between the ways in is bound again; so a pass may
// erase a structured op with the bindings inside it.
type Binding struct {
	Variable *Variable
	// Loc is where the variable is declared. Its scope and its callers tell apart the
	// copies that inlining makes.
	Loc Loc
	// Indirect says that the value is the address of the variable.
	Indirect bool

	value    *Value
	constant Attribute
	next     *Binding // In front of the same op. The list is a ring, held by its last binding.
	sibling  *Binding // With the same value.
}

// Value returns the variable's value, or nil if that is no longer computed.
func (b *Binding) Value() *Value {
	if b.value == nil || b.value.Block() == nil || b.value.Block().region == nil {
		return nil
	}
	return b.value
}

// Constant returns the variable's value if it is a constant, even one that is no longer computed.
func (b *Binding) Constant() Attribute {
	if b.value != nil {
		return b.value.Constant()
	}
	return b.constant
}

func (b *Binding) setValue(v *Value) {
	if b.value = v; v != nil {
		b.sibling, v.bindings = v.bindings, b
	}
}

// Bind gives a variable, declared at loc, a value from just before op. A nil value is unknown.
func (op *Op) Bind(variable *Variable, loc Loc, value *Value) *Binding {
	b := &op.arena().bindings.take(1)[0]
	b.Variable, b.Loc, b.next = variable, loc, b
	b.setValue(value)
	op.bindings = joinBindings(op.bindings, b)
	return b
}

// Bindings yields, in order, the bindings that take effect just before op.
func (op *Op) Bindings() iter.Seq[*Binding] {
	return func(yield func(*Binding) bool) {
		for b := op.bindings; b != nil && yield(b.next) && b.next != op.bindings; {
			b = b.next
		}
	}
}

// joinBindings returns one ring with the bindings of first and then those of second.
func joinBindings(first, second *Binding) *Binding {
	switch {
	case first == nil:
		return second
	case second != nil:
		first.next, second.next = second.next, first.next
		return second
	}
	return first
}

// MoveBindings gives the variables that have the value v another one, or none.
func (v *Value) MoveBindings(to *Value) {
	for b := v.bindings; b != nil && v != to; b = v.bindings {
		if v.bindings = b.sibling; b.value == v { // Else it has been forgotten.
			b.setValue(to)
		}
	}
}

// ForgetBindingsOf makes the variables that are bound in front of skipped unknown at the
// start of the block. It is for when control stops passing skipped on its way here.
func (b *Block) ForgetBindingsOf(skipped *Op) {
	for binding := range skipped.Bindings() {
		binding.constant, binding.value = nil, nil
	}
	b.first.bindings, skipped.bindings = joinBindings(skipped.bindings, b.first.bindings), nil
}
