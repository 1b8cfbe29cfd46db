package ir

import "unsafe"

// identity is the two words of a [Type]. Types with one identity are equal, and equal types mostly have one.
// To compare them takes two instructions, where == calls a function.
type identity struct{ kind, data unsafe.Pointer }

func identityOf(t Type) identity { return *(*identity)(unsafe.Pointer(&t)) }

func (id identity) hash() uint64 { return uint64(uintptr(id.kind) + uintptr(id.data)) }

const goldenRatio = 0x9E3779B97F4A7C15

// equalTypes is a == b, for where that is nearly always so.
func equalTypes(a, b Type) bool { return identityOf(a) == identityOf(b) || a == b }

// RecentTypes remembers some of the types that it has been given, for a loop that would ask one
// question about each value. The zero RecentTypes has none.
type RecentTypes struct{ known [64]identity }

func (r *RecentTypes) entry(id identity) *identity { return &r.known[id.hash()*goldenRatio>>58] }

// Add remembers t, which is not nil, perhaps in place of another.
func (r *RecentTypes) Add(t Type) { *r.entry(identityOf(t)) = identityOf(t) }

// Has is true only if t, which is not nil, has been added.
func (r *RecentTypes) Has(t Type) bool {
	id := identityOf(t)
	return *r.entry(id) == id
}
