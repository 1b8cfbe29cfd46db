package asm

import "iter"

// Arch is an instruction set.
type Arch uint8

// The instruction sets.
const (
	AMD64 Arch = iota + 1
	ARM64
)

// Object is the machine code and data of one module, before it has addresses.
// The linker and the JIT both start from it.
type Object struct {
	Arch    Arch
	Symbols []*Symbol // No two have the same name.
}

// Symbol is one function or variable: the unit that a linker places or drops.
type Symbol struct {
	Name    string
	Kind    SymbolKind
	Binding Binding
	Align   uint32 // In bytes; a power of two.
	Data    []byte
	// Zeros is how many bytes of zero follow a variable's Data.
	Zeros uint32
	// CodeSize is how many leading bytes of a function's Data are instructions.
	// Its constants follow them, and need no relocation.
	CodeSize uint32
	Relocs   []Reloc      // In order of offset.
	Unwind   []UnwindStep // Of a function, in order of offset.
	Handlers *Handlers    // Of a function that has landing pads.
	Debug    *Debug       // Of a function, if its source has debug information.
	Variable *Variable    // Likewise, of data.
	Trace    *Trace       // Of a function, if that was asked for.
	Entry    Entry
}

// Entry is what it takes to call a guarded function on behalf of C, which does not keep the context register.
type Entry struct {
	// IsGuarded is false for any other symbol, and for a function that C could not call.
	IsGuarded  bool
	IsVariadic bool
	StackArgs  uint32 // How many bytes its named arguments take there.
}

// Size returns how many bytes the symbol takes in memory.
func (s *Symbol) Size() uint64 { return uint64(len(s.Data)) + uint64(s.Zeros) }

// Refs yields each reference that the symbol makes.
func (s *Symbol) Refs() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for i := range s.Relocs {
			if !yield(s.Relocs[i].Target) {
				return
			}
		}
		if s.Handlers == nil || !yield(s.Handlers.Personality) {
			return
		}
		for _, t := range s.Handlers.Types {
			if t != AnyException && !yield(t) {
				return
			}
		}
	}
}

// SymbolKind says how a symbol's memory is protected.
type SymbolKind uint8

// The kinds of symbol.
const (
	Text SymbolKind = iota
	ReadOnly
	Writable
)

// Binding says who may refer to a symbol.
type Binding uint8

// The bindings.
const (
	Local  Binding = iota // Its own object alone.
	Global                // Every object; a second Global definition is an error.
	Weak                  // Every object; it yields to a Global definition or an earlier Weak one.
)

// Ref names the target of a relocation. It binds to the symbol of that name in
// the same object, else to a Global or Weak one in another object, else to the
// system's libraries.
type Ref struct {
	Name string
	// Library skips the first two steps. The compiler's own calls into libm set
	// it, so that a program is free to define a function named "exp".
	Library bool
}

// Reloc is a field of a symbol's Data that depends on where Target is placed.
type Reloc struct {
	Offset uint32
	Kind   RelocKind
	Addend int32
	Target Ref
}

// RelocKind says how a field is computed from the address of its target (S),
// the addend (A) and its own address (P).
type RelocKind uint8

// The kinds of relocation.
const (
	// Abs64 is the 64-bit S + A, in data.
	Abs64 RelocKind = iota + 1
	// Branch32 is the 32-bit S + A - P of an amd64 call or jump. S may be a stub
	// that jumps on to the target, and that may overwrite r11.
	Branch32
	// PCRel32 is the 32-bit S + A - P. The target is in the same object. On arm64, this and the next are only for data.
	PCRel32
	// GOTRel32 is the 32-bit G + A - P, where G is a word that holds S.
	GOTRel32

	// Branch26 is S + A - P in an arm64 b or bl. S may be a stub that jumps on to the
	// target, and that may overwrite x16 and x17.
	Branch26
	// Page21 is the 4 KiB page of S + A, less that of P, in an adrp, and PageOffset12 is
	// the low 12 bits of S + A, in an add. The target is in the same object.
	Page21
	PageOffset12
	// GOTPage21 and GOTPageOffset12 are the same for G, in an adrp and a 64-bit ldr.
	GOTPage21
	GOTPageOffset12
)
