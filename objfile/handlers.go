package objfile

import (
	"errors"
	"slices"
	"strconv"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
)

// The exception table of a function is a symbol that the linker adds once the function is live. It reaches
// each type info, and .eh_frame the personality, through a word that holds its address. That is a GOT slot,
// except in an ELF object: not all linkers let data ask for one, so there the word is a symbol too.

// handling is what the unwind tables of a function with landing pads lead to.
type handling struct {
	table       symbolID
	personality symbolID // Or the word that stands for it.
}

// addLive adds a symbol whose references are bound already.
func (r *resolver) addLive(def *asm.Symbol, targets ...symbolID) symbolID {
	id := r.add(def, 0)
	r.symbols[id].live, r.symbols[id].targets = true, targets
	return id
}

// reach binds a reference in the tables of a function, and returns what to point at, and how.
func (r *resolver) reach(ref asm.Ref, function symbolID) (symbolID, asm.RelocKind, error) {
	if !validName(ref.Name) {
		return 0, 0, errors.New("has a personality or a type info whose name is empty or holds a NUL")
	}
	target := r.bind(ref, function)
	if r.words == nil {
		return target, asm.GOTRel32, nil
	}
	if _, ok := r.words[target]; !ok {
		r.words[target] = r.addLive(&asm.Symbol{
			Name: "DW.ref." + ref.Name, Kind: asm.ReadOnly, Align: wordSize,
			Data: make([]byte, wordSize), Relocs: []asm.Reloc{{Kind: asm.Abs64, Target: ref}},
		}, target)
	}
	return r.words[target], asm.PCRel32, nil
}

func (r *resolver) addExceptionTable(function symbolID) error {
	def := r.symbols[function].def
	table := &asm.Symbol{
		Name: "GCC_except_table" + strconv.Itoa(len(r.handled)), Kind: asm.ReadOnly, Align: dwarf.TypeFieldSize, Data: dwarf.ExceptionTable(def),
	}
	var targets []symbolID
	for i, t := range slices.Backward(def.Handlers.Types) {
		if t == asm.AnyException {
			continue
		}
		target, kind, err := r.reach(t, function)
		if err != nil {
			return err
		}
		field := uint32(len(table.Data) - (i+1)*dwarf.TypeFieldSize)
		table.Relocs, targets = append(table.Relocs, asm.Reloc{Offset: field, Kind: kind, Target: t}), append(targets, target)
	}
	personality, _, err := r.reach(def.Handlers.Personality, function)
	if r.handled == nil {
		r.handled = map[symbolID]handling{}
	}
	id := r.addLive(table, targets...)
	r.symbols[id].isTable, r.handled[function] = true, handling{id, personality}
	return err
}

// HasHandlers reports whether any function of the image has a landing pad.
func (im *Image) HasHandlers() bool { return len(im.handled) > 0 }

// Unwinding is all that it takes to tell an unwinder about a placed image, which it outlasts.
type Unwinding struct {
	arch      asm.Arch
	functions []dwarf.Function
	addresses [][dwarf.NumParts]uint64
}

// Unwinding returns that of a placed image.
func (im *Image) Unwinding() Unwinding {
	l := im.functions()
	u := Unwinding{im.target, l.summaries(), make([][dwarf.NumParts]uint64, len(l.defs))}
	for i, f := range u.functions {
		if u.addresses[i][dwarf.Code] = l.address(i); f.Personality != 0 {
			u.addresses[i][dwarf.Table], u.addresses[i][dwarf.Personality] = l.addressOf(i, dwarf.Table), l.addressOf(i, dwarf.Personality)
		}
	}
	return u
}

// Frames returns an .eh_frame section that may be anywhere in memory. It ends in a zero word.
func (u Unwinding) Frames() *dwarf.Frames {
	frames := dwarf.NewFrames(u.arch, u.functions, dwarf.Absolute)
	frames.Resolve(0, func(function int, part dwarf.Part) uint64 { return u.addresses[function][part] })
	frames.Data = append(frames.Data, make([]byte, frameTerminator)...)
	return frames
}
