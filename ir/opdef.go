package ir

import (
	"reflect"
	"sync/atomic"

	"github.com/ksc/ksc/ir/lists"
)

// OpDef declares an op. It is the one source for the op's syntax, its verifier and
// its generated Go type. What data cannot say goes in methods on that type: see
// [Verifier], [Folder] and the other interfaces.
type OpDef struct {
	// Name is the name without the dialect.
	Name string
	// GoName names the generated builder. The default is Name in CamelCase.
	GoName string
	// HasOwnBuilder says that the function of that name is written by hand.
	HasOwnBuilder bool
	// Family, if set, names a Go type, written by hand, that the op shares with others of its
	// dialect. The op then gets no type, accessors or builder of its own.
	Family string
	// Summary says what the op does, as a phrase that follows its name: "adds two integers".
	Summary string

	Operands []ValueDef
	Results  []ValueDef
	// TailSegments names an array of sizes among Attrs. They count the last of the op's own
	// operands, which the generic form lists as one more group, after those for the successors.
	TailSegments string
	// Attrs are the op's inherent attributes. The first is the cheapest to set.
	Attrs []AttrDef
	// Regions and Successors are names. A successor includes the values passed to it.
	Regions    []string
	Successors []string
	Traits     Trait
	// CaseSegments makes the last successor stand for any number. It names the property in
	// which the generic form counts the values passed to each: "case_operand_segments".
	CaseSegments string

	// Parents lists the full names of the ops that may hold this one; nil allows any.
	Parents []string
	// Terminator names the op of this dialect that ends each region, if the text may omit it.
	Terminator string
	// Flows says how values pass through the regions of a structured op.
	Flows []Flow
	// Format is the assembly format, in MLIR's notation. An op without one has
	// [CustomSyntax], or else only the generic form.
	Format string
	// DefaultDialect names the dialect whose prefix the ops directly inside this one leave out.
	DefaultDialect string
	// Eval is the one statement of what a scalar op computes.
	Eval Eval
	// BreaksPromise, if set, reports whether some operands belie the op's flags, so that its
	// result is poison. Folding need not ask, as any value may stand for poison.
	BreaksPromise func(op *Op, operands []Attribute) bool
	// Bitwise, if it is not zero, says that each bit of the result depends on at most one bit of each of so many
	// first operands. The interpreter then follows bits that were never set, as bit-fields need.
	Bitwise int
	// Library names the function on doubles in C's math library that a scalar op stands for.
	// An op without an Eval means what that does, and is never folded, as its last bit is up to the target.
	Library string

	id            int
	dialect       *Dialect
	fullName      string
	terminator    *OpDef
	varyingGroups int
	wrap          func(*Op) TypedOp
	knownFacts    atomic.Uint32
	compiled      atomic.Pointer[opSyntax]
}

// fixedRegions returns how many regions every op of this kind has.
func (d *OpDef) fixedRegions() int {
	if d.Traits&VariadicRegions != 0 {
		return len(d.Regions) - 1
	}
	return len(d.Regions)
}

// fixedSuccessors returns how many successors every op of this kind has.
func (d *OpDef) fixedSuccessors() int {
	if d.CaseSegments != "" {
		return len(d.Successors) - 1
	}
	return len(d.Successors)
}

// ID returns a small number that no other registered declaration has, for tables by kind of op.
func (d *OpDef) ID() int { return d.id }

// Dialect returns the dialect that declares the op.
func (d *OpDef) Dialect() *Dialect { return d.dialect }

// FullName returns the op's name with its dialect.
func (d *OpDef) FullName() string { return d.fullName }

// AttrIndex returns the position in Attrs of the attribute of that name, or -1.
func (d *OpDef) AttrIndex(name string) int {
	for i := range d.Attrs {
		if d.Attrs[i].Name == name {
			return i
		}
	}
	return -1
}

// ValueDef declares an operand or result, or a group of them.
type ValueDef struct {
	Name  string
	Type  Constraint
	Count Count
	// From names the operand, result or typed attribute whose type decides this one's,
	// so that neither the text nor a caller of the builder need give it.
	From string
	// Derive maps the type of From to this one's; without it they are equal.
	// It returns nil for a type that it does not apply to.
	Derive func(Type) Type
}

// Count is how many values a [ValueDef] stands for.
type Count uint8

// The counts.
const (
	One Count = iota
	Optional
	Variadic
)

// Values declares one value for each name, all under the same constraint.
func Values(c Constraint, names ...string) []ValueDef {
	defs := make([]ValueDef, len(names))
	for i, name := range names {
		defs[i] = ValueDef{Name: name, Type: c}
	}
	return defs
}

// Many declares any number of values.
func Many(c Constraint, name string) []ValueDef {
	return []ValueDef{{Name: name, Type: c, Count: Variadic}}
}

// Maybe declares a value that may be absent.
func Maybe(c Constraint, name string) []ValueDef {
	return []ValueDef{{Name: name, Type: c, Count: Optional}}
}

// Constraint is a set of types. The zero Constraint holds every type.
type Constraint struct {
	// Summary completes "operand #0 must be".
	Summary string
	Accepts func(Type) bool
	// Only is the type, if the set has just one; the other fields are then not needed.
	Only Type
}

// The constraints that many dialects use.
var (
	AnyType     = Constraint{}
	BoolLike    = Constraint{Only: I1}
	IndexLike   = Constraint{Only: Index}
	FloatLike   = Constraint{Summary: "floating-point-like", Accepts: IsA[FloatType]}
	IntegerLike = Constraint{Summary: "signless-fixed-width-integer-like", Accepts: IsA[IntegerType]}
	IntOrIndex  = Constraint{Summary: "signless-integer-like", Accepts: func(t Type) bool { return IsA[IntegerType](t) || t == Index }}
	AnyMemRef   = Constraint{Summary: "a memref", Accepts: IsA[MemRefType]}
)

// IsA reports whether t is a T.
func IsA[T Type](t Type) bool {
	_, ok := t.(T)
	return ok
}

// AttrDef declares an inherent attribute.
type AttrDef struct {
	Name string
	Kind AttrKind
	// Enum declares the values of an [EnumKind].
	Enum *Enum
	// Optional lets the attribute be absent. A flag, or one with a default, always may.
	Optional bool
	// Default is the value when none is set. The custom form does not print it, nor
	// does the generic form if the attribute is also Optional.
	Default Attribute
	// Accepts, if set, narrows the Kind. Summary then completes "attribute 'name' must be".
	Accepts func(Attribute) bool
	Summary string
	// Go, if set, is the type that the accessor of an [AnyKind] returns.
	Go reflect.Type
}

// AttrOf declares an attribute that is a T, such as an affine map, a dictionary or an
// attribute of a dialect. The summary completes "attribute 'name' must be".
func AttrOf[T Attribute](name, summary string) AttrDef {
	return AttrDef{Name: name, Accepts: IsAttr[T], Summary: summary, Go: reflect.TypeFor[T]()}
}

// ArrayOf declares an attribute that is an array whose items all pass a test. The summary
// completes "attribute 'name' must be".
func ArrayOf(name, summary string, accepts func(item Attribute) bool) AttrDef {
	return AttrDef{Name: name, Kind: ArrayKind, Summary: summary, Accepts: func(a Attribute) bool { return IsArrayOf(a, accepts) }}
}

// IsAttr reports whether a is a T.
func IsAttr[T Attribute](a Attribute) bool {
	_, ok := a.(T)
	return ok
}

// IsArrayOf reports whether a is an array whose items all pass a test.
func IsArrayOf(a Attribute, accepts func(item Attribute) bool) bool {
	array, ok := a.(ArrayAttr)
	return ok && lists.All(array.Items(), accepts)
}

// IsI64Attr reports whether a is an integer of type i64.
func IsI64Attr(a Attribute) bool {
	n, ok := a.(IntegerAttr)
	return ok && n.typ == I64
}

// OrAbsent returns the declaration made optional.
func (a AttrDef) OrAbsent() AttrDef {
	a.Optional = true
	return a
}

// IsRequired reports whether every op must set the attribute.
func (a *AttrDef) IsRequired() bool { return !a.Optional && a.Default == nil && a.Kind != FlagKind }

// AttrKind says which attributes an [AttrDef] accepts, and so which Go type its accessor has.
type AttrKind uint8

// The kinds of attribute, each with its Go type.
const (
	AnyKind       AttrKind = iota // Attribute
	TypedKind                     // TypedAttr
	FlagKind                      // bool, held as a UnitAttr or nothing
	StringKind                    // string
	SymbolKind                    // string, held as a SymbolAttr
	TypeKind                      // Type
	I32Kind                       // int64, held as an i32
	I64Kind                       // int64
	EnumKind                      // the Go type of the Enum
	ArrayKind                     // ArrayAttr
	I32ArrayKind                  // []int64, held as a DenseArrayAttr of i32
	I64ArrayKind                  // []int64, held as a DenseArrayAttr of i64
	BoolKind                      // bool, held as an i1
	IndexKind                     // int64, held as an index
	BoolArrayKind                 // []int64 in which 0 is false, held as a DenseArrayAttr of i1
)

// Flag declares an attribute that is present or not.
func Flag(name string) AttrDef { return AttrDef{Name: name, Kind: FlagKind} }

// Required declares an attribute of this enum that every op sets.
func (e *Enum) Required(name string) AttrDef { return AttrDef{Name: name, Kind: EnumKind, Enum: e} }

// Defaulted declares an attribute of this enum that has the given value unless it is set.
func (e *Enum) Defaulted(name string, value uint32) AttrDef {
	return AttrDef{Name: name, Kind: EnumKind, Enum: e, Default: EnumAttr{e, value}}
}
