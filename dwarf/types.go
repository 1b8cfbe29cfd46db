package dwarf

import (
	"strconv"

	"github.com/ksc/ksc/ir"
)

// Debuggers read expressions and print values as the language of a unit says. DWARF's own way to describe
// an array by its address and length works in gdb only for a value that is in memory, in one piece, and
// not inside another array. Rust's slices work anywhere, so that is what a unit with such types claims to be.
const languageC99, languageRust = 0x0c, 0x1c

// A typeKey is one of the entries that describe a type.
type typeKey struct {
	*ir.SourceType
	role role
}

type role uint8

const (
	// asShown is for a variable or a field. Of a pointer it has only the address: see [shownPart].
	asShown role = iota
	// asStored has all the bytes, as an element must, or what a pointer leads to.
	asStored
	asAddress // The address of such an element, or with no type, of code.
	asSlice   // An array of one dimension or a text, under the name that gdb looks for.
	asCode    // What a function's address leads to.
)

var word = &ir.SourceType{Name: "int", Kind: ir.SourceSigned, Size: addressSize}

func isAddress(t *ir.SourceType) bool {
	return t.Kind == ir.SourcePointer || t.Kind == ir.SourceFunction
}

// shownPart returns which bytes of a value its type describes in the role [asShown].
func shownPart(t *ir.SourceType) (start, end int64) {
	if isAddress(t) {
		return t.AddressAt, t.AddressAt + addressSize
	}
	return 0, t.Size
}

// returnsAsC reports whether a debugger can tell where a function leaves a result.
func returnsAsC(t *ir.SourceType) bool {
	return t.Kind <= ir.SourceFloat || isAddress(t) && t.Size == addressSize
}

func (u *unit) typeOf(t *ir.SourceType, r role) {
	if r == asStored && (!isAddress(t) || t.Size == addressSize) {
		r = asShown
	}
	u.types.refer(&u.info, typeKey{t, r})
}

var encodings = [...]byte{ir.SourceBool: 0x02, ir.SourceFloat: 0x04, ir.SourceSigned: 0x05, ir.SourceUnsigned: 0x07}

func (u *unit) typeEntry(key typeKey) {
	info, t := &u.info, key.SourceType
	switch key.role {
	case asShown:
		u.shownType(t)
	case asStored:
		u.openStruct(t.Name, t.Size)
		u.member("address", t, asShown, t.AddressAt)
		info.bytes(endOfChildren)
	case asAddress:
		info.bytes(typedPointerEntry, addressSize)
		if t == nil {
			u.typeOf(nil, asCode)
		} else {
			u.typeOf(t, asStored)
		}
	case asSlice:
		if t.Kind == ir.SourceText {
			u.openStruct("&str", t.Size)
		} else {
			u.openStruct("&"+t.Name, t.Size)
		}
		u.member("data_ptr", t.Elem, asAddress, t.AddressAt)
		u.member("length", word, asShown, sizeAt(t, 0))
		info.bytes(endOfChildren)
	case asCode:
		info.bytes(codeEntry)
	}
}

func (u *unit) shownType(t *ir.SourceType) {
	info := &u.info
	switch {
	case t.Kind <= ir.SourceFloat:
		info.bytes(baseTypeEntry)
		info.text(t.Name)
		info.bytes(byte(t.Size), encodings[t.Kind])
	case t.Kind == ir.SourceVector:
		info.bytes(arrayEntry)
		u.typeOf(t.Elem, asStored)
		info.bytes(fixedRangeEntry)
		info.unsigned(uint32(t.Count))
		info.bytes(endOfChildren)
	case t.Kind == ir.SourceStruct:
		u.openStruct(t.Name, t.Size)
		for _, field := range t.Fields {
			start, _ := shownPart(field.Type)
			u.member(field.Name, field.Type, asShown, field.Offset+start)
		}
		info.bytes(endOfChildren)
	case t.Kind == ir.SourcePointer && t.Elem == nil:
		info.bytes(pointerEntry, addressSize)
	case isAddress(t):
		u.typedef(t.Name, t.Elem, asAddress)
	case t.Count == 1:
		u.typedef(t.Name, t, asSlice)
	default:
		u.descriptor(t)
	}
}

// descriptor writes an array of several dimensions as the words that it is made of. A variable gets better: see [unit.grid].
func (u *unit) descriptor(t *ir.SourceType) {
	u.openStruct(t.Name, t.Size)
	u.member("data", t.Elem, asAddress, t.AddressAt)
	for i := range t.Count {
		u.member("size"+strconv.Itoa(i), word, asShown, sizeAt(t, i))
	}
	for i := range t.Count - 1 {
		u.member("stride"+strconv.Itoa(i), word, asShown, strideAt(t, i))
	}
	u.info.bytes(endOfChildren)
}

func sizeAt(array *ir.SourceType, dimension int) int64 {
	return array.AddressAt + addressSize*int64(1+dimension)
}

func strideAt(array *ir.SourceType, dimension int) int64 { return sizeAt(array, array.Count+dimension) }

func (u *unit) typedef(name string, t *ir.SourceType, r role) {
	u.info.bytes(typedefEntry)
	u.info.text(name)
	u.typeOf(t, r)
}

func (u *unit) openStruct(name string, size int64) {
	u.info.bytes(structEntry)
	u.info.text(name)
	u.info.unsigned(uint32(size))
}

func (u *unit) member(name string, t *ir.SourceType, r role, offset int64) {
	u.info.bytes(memberEntry)
	u.info.text(name)
	u.typeOf(t, r)
	u.info.unsigned(uint32(offset))
}
