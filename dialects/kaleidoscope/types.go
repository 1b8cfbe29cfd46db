package kaleidoscope

import (
	"slices"
	"strconv"
	"sync"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// VarType is the type of a place: a variable, or a part of one or of memory.
type VarType struct{}

// LabelType is the type by which an exit names its scope.
type LabelType struct{}

// A Composite is a type whose values are made of members, laid out as C would.
//
// All but structs refer to memory. Their first member is then its owner: the block that keeps the memory alive,
// or zero if it lasts for good. A value whose bits are all zero is valid, whatever its type.
type Composite interface {
	ir.Type
	Members() []Member
}

// A Member is a part of a [Composite].
type Member struct {
	Name   string
	Type   ir.Type
	Offset int64
}

// The names of the members of what refers to memory. An array also has [SizeName] and [StrideName].
const (
	Owner   = "owner"
	Address = "address"
)

// SizeName names the member that holds the size of one dimension of an array, or the length of a string.
func SizeName(dimension int) string { return "size" + strconv.Itoa(dimension) }

// StrideName names the member that says how many elements apart the indices of a dimension are. For the last that is always one.
func StrideName(dimension int) string { return "stride" + strconv.Itoa(dimension) }

// StructType is a struct. Inside an array or a pointer it has only its name, so that it may lead back to itself.
type StructType struct {
	Name       string
	members    ir.List[Member]
	layout     ir.Layout
	weight     int
	isOnlyName bool
}

// ArrayType is a view of some elements.
type ArrayType struct {
	Elem ir.Type
	Rank int
}

// StringType is a view of bytes that never change.
type StringType struct{}

// PointerType is the address of one value, or is nil.
type PointerType struct{ Elem ir.Type }

// ClosureType is a function and what it has captured. Its address is that of code, which takes the owner last.
type ClosureType struct{}

// The limits on types.
const (
	MaxRank   = 8
	MaxWeight = 1024
)

// WordSize is the size of an address, a size or a stride.
const WordSize = 8

// NamedStruct returns a struct as it stands inside an array or a pointer.
func NamedStruct(name string) StructType { return StructType{Name: name, isOnlyName: true} }

// StructOf lays out a struct. It fails if that is over [MaxWeight].
func StructOf(name string, members ...Member) (_ StructType, ok bool) {
	t, members := StructType{Name: name, layout: ir.Layout{Align: 1}}, slices.Clone(members)
	for i, member := range members {
		layout := LayoutOf(member.Type)
		members[i].Offset = ints.RoundUp(t.layout.Size, layout.Align)
		t.layout = ir.Layout{Size: members[i].Offset + layout.Size, Align: max(t.layout.Align, layout.Align)}
		t.weight += 1 + Weight(member.Type)
	}
	t.layout.Size, t.members = ints.RoundUp(t.layout.Size, t.layout.Align), ir.ListOf(members...)
	return t, t.weight <= MaxWeight
}

// Weight counts the members of a type, and theirs in turn.
func Weight(t ir.Type) int {
	switch t := t.(type) {
	case StructType:
		return t.weight
	case Composite:
		return len(t.Members())
	}
	return 0
}

// ByName returns a type as it stands inside an array or a pointer.
func ByName(t ir.Type) ir.Type {
	if s, ok := t.(StructType); ok {
		return NamedStruct(s.Name)
	}
	return t
}

// LayoutOf returns the layout of a type that a variable can have.
func LayoutOf(t ir.Type) ir.Layout {
	switch t := t.(type) {
	case StructType:
		return t.layout
	case Composite:
		return ir.Layout{Size: WordSize * int64(len(t.Members())), Align: WordSize}
	}
	layout, _ := ir.LayoutOf(t)
	return layout
}

func isStorable(t ir.Type) bool {
	switch t := t.(type) {
	case StructType:
		return !t.isOnlyName
	case Composite:
		return true
	case ir.VectorType:
		return t.Shape.Len() == 1 && t.Scalable.Len() == 0 && t.Elem != ir.I1 && isPlainNumber(t.Elem) && t.Shape.Items()[0] <= MaxWeight
	}
	return isPlainNumber(t)
}

func isPlainNumber(t ir.Type) bool {
	return t == ir.F64 || t == ir.I64 || t == ir.Index || t == ir.I1 || t == ir.F32 || t == ir.I32 || t == ir.I16 || t == ir.I8
}

var referenceMembers = []Member{{Owner, ir.Index, 0}, {Address, ir.Index, WordSize}}

// Members implements [Composite].
func (t StructType) Members() []Member { return t.members.Items() }

// Members implements [Composite].
func (PointerType) Members() []Member { return referenceMembers }

// Members implements [Composite].
func (ClosureType) Members() []Member { return referenceMembers }

// Members implements [Composite].
func (StringType) Members() []Member { return arrayMembers()[1] }

// Members implements [Composite].
func (t ArrayType) Members() []Member { return arrayMembers()[t.Rank] }

var arrayMembers = sync.OnceValue(func() (byRank [MaxRank + 1][]Member) {
	for rank := 1; rank <= MaxRank; rank++ {
		members := slices.Clone(referenceMembers)
		for i := range 2*rank - 1 {
			name := SizeName(i)
			if i >= rank {
				name = StrideName(i - rank)
			}
			members = append(members, Member{name, ir.Index, WordSize * int64(len(members))})
		}
		byRank[rank] = members
	}
	return byRank
})

// MemberOf returns the position of a member of t, or -1.
func MemberOf(t ir.Type, name string) int {
	whole, ok := t.(Composite)
	if !ok {
		return -1
	}
	return slices.IndexFunc(whole.Members(), func(m Member) bool { return m.Name == name })
}

// A Leaf is a number or a vector that is part of a value.
type Leaf struct {
	Type    ir.Type
	Offset  int64
	IsOwner bool
}

// Leaves returns those of a type, in order.
func Leaves(t ir.Type) []Leaf { return appendLeaves(nil, t, 0) }

func appendLeaves(leaves []Leaf, t ir.Type, offset int64) []Leaf {
	whole, ok := t.(Composite)
	if !ok {
		return append(leaves, Leaf{Type: t, Offset: offset})
	}
	first := len(leaves)
	for _, member := range whole.Members() {
		leaves = appendLeaves(leaves, member.Type, offset+member.Offset)
	}
	if !ir.IsA[StructType](t) {
		leaves[first].IsOwner = true
	}
	return leaves
}

// IsType implements [ir.Type].
func (VarType) IsType() {}

// IsType implements [ir.Type].
func (LabelType) IsType() {}

// IsType implements [ir.Type].
func (StructType) IsType() {}

// IsType implements [ir.Type].
func (ArrayType) IsType() {}

// IsType implements [ir.Type].
func (StringType) IsType() {}

// IsType implements [ir.Type].
func (PointerType) IsType() {}

// IsType implements [ir.Type].
func (ClosureType) IsType() {}
