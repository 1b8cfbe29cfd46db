package isel

import (
	"maps"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// MaxGlobalSize is the size of the largest global, in bytes.
const MaxGlobalSize = 1 << 30

// maxInitializedSize is how far into a global its last byte other than zero may be.
const maxInitializedSize = 1 << 28

// Global compiles an llvm.mlir.global that is not a declaration.
func (c *Compiler) Global(op *ir.Op) (*asm.Symbol, error) {
	g, ok := ir.Is[llvm.GlobalOp](op)
	if !ok || g.IsDeclaration() {
		return nil, op.Errorf("is not the definition of an 'llvm.mlir.global'")
	}
	layout := g.Layout()
	switch _, sized := ir.LayoutOf(g.GlobalType()); {
	case !sized:
		return nil, op.Errorf(unsupported+"'%s' has no size", g.GlobalType())
	case max(layout.Size, layout.Align) > MaxGlobalSize:
		return nil, op.Errorf("has a size or alignment over the limit of %d bytes", MaxGlobalSize)
	case obstacleOf(op, ir.ArrayAttr{}) != "":
		return nil, op.Errorf(unsupported+"it %s", obstacleOf(op, ir.ArrayAttr{}))
	case isRunByLoader(g.Section()):
		return nil, op.Errorf(unsupported+"it is in the section '%s'", g.Section())
	}
	im := image{Options: &c.s.Options}
	if body := g.Initializer(); body.Entry() != nil {
		im.initialize(body)
	} else if g.Value() != nil {
		im.putAttr(op, 0, g.GlobalType(), g.Value())
	}
	if im.isTooLarge {
		return nil, op.Errorf("has initial data over the limit of %d bytes", maxInitializedSize)
	}
	if im.err != nil {
		return nil, im.err
	}
	sym := &asm.Symbol{Name: g.SymName(), Kind: asm.Writable, Binding: binding(g.Linkage()), Align: uint32(layout.Align), Data: im.data}
	sym.Zeros, sym.Variable = uint32(layout.Size-int64(len(im.data))), describeGlobal(op.Loc())
	for _, offset := range slices.Sorted(maps.Keys(im.relocs)) {
		sym.Relocs = append(sym.Relocs, im.relocs[offset])
	}
	if g.Constant() {
		sym.Kind = asm.ReadOnly
	}
	return sym, nil
}

// isRunByLoader reports whether it would change what a program does to ignore a section.
func isRunByLoader(section string) bool {
	return slices.ContainsFunc([]string{"init_array", "fini_array", ".ctors", ".dtors", "__mod_init_func", "__mod_term_func"},
		func(name string) bool { return strings.Contains(section, name) })
}

// An image is the contents of a global. Its data ends where only zeros are left.
type image struct {
	*Options
	data   []byte
	relocs map[int64]asm.Reloc // By offset.
	terms  []term              // The scalars of an initializer, by id.
	err    error

	isTooLarge bool
}

// A term is a number, or the address of a symbol plus a number.
type term struct {
	bits   ir.Int
	symbol string
}

func (im *image) refuse(op *ir.Op, format string, args ...any) {
	if im.err == nil {
		im.err = op.Errorf(unsupported+format, args...)
	}
}

// room returns the size bytes at offset, or none if they are over the limit.
func (im *image) room(offset, size int64) []byte {
	if im.isTooLarge = im.isTooLarge || offset+size > maxInitializedSize; im.isTooLarge {
		return nil
	}
	if more := int(offset+size) - len(im.data); more > 0 {
		im.data = append(im.data, make([]byte, more)...)
	}
	return im.data[offset : offset+size]
}

// erase makes a member zero again.
func (im *image) erase(offset, size int64) {
	for at := offset; at < min(offset+size, int64(len(im.data))); at++ {
		im.data[at] = 0
		delete(im.relocs, at)
	}
}

// putTerm, like the other put methods, fills a member that is zero so far.
func (im *image) putTerm(op *ir.Op, offset int64, x term) {
	switch {
	case x.symbol == "" && x.bits.IsZero():
	case x.symbol == "":
		bytes := x.bits.AppendBytes(nil)
		copy(im.room(offset, int64(len(bytes))), bytes)
	case im.Declarations[x.symbol].obstacle != "":
		im.refuse(op, "'%s' %s", x.symbol, im.Declarations[x.symbol].obstacle)
	case !x.bits.FitsSigned(32) || offset%stackWord != 0:
		im.refuse(op, "an address in a global must be aligned, and within 2 GiB of its symbol")
	default:
		if im.room(offset, stackWord); im.relocs == nil {
			im.relocs = map[int64]asm.Reloc{}
		}
		im.relocs[offset] = asm.Reloc{Offset: uint32(offset), Kind: asm.Abs64, Addend: int32(x.bits.Signed()), Target: im.reference(x.symbol)}
	}
}

// widthOf returns the bits in a number or a pointer, and else zero.
func widthOf(t ir.Type) int {
	if ir.IsNumber(t) {
		return ir.BitWidth(t)
	}
	if ir.IsA[ir.VectorType](t) {
		return 0
	}
	return int(kindOf(t).Bits())
}

// members returns how many parts a struct, an array or a vector of whole bytes has.
func members(t ir.Type) (count int64, ok bool) {
	switch t := t.(type) {
	case llvm.StructType:
		return int64(len(t.Fields())), true
	case llvm.ArrayType:
		return t.Len(), true
	case ir.VectorType:
		return t.Shape.Items()[0], int64(widthOf(t.Elem)) == 8*ir.SizeOf(t.Elem)
	}
	return 0, false
}

// member returns the type and the offset of one of them.
func member(t ir.Type, i int64) (ir.Type, int64) {
	switch t := t.(type) {
	case llvm.StructType:
		return t.Fields()[i], t.Offset(int(i))
	case llvm.ArrayType:
		return t.Elem(), i * ir.SizeOf(t.Elem())
	}
	return ir.ElementOf(t), i * ir.SizeOf(ir.ElementOf(t))
}

func (im *image) putAttr(op *ir.Op, offset int64, t ir.Type, a ir.Attribute) {
	count, isAggregate := members(t)
	switch a := a.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		if bits, ok := numberAs(t, a); ok {
			im.putTerm(op, offset, term{bits: bits})
			return
		}
	case ir.RecordAttr:
		if name := a.Def.Mnemonic; name == "llvm.zero" || name == "llvm.undef" || name == "llvm.poison" {
			return
		}
	case ir.SymbolAttr:
		if kindOf(t) == I64 {
			im.putTerm(op, offset, term{ir.IntOf(64, 0), string(a)})
			return
		}
	case ir.StringAttr:
		if int64(len(a)) == ir.SizeOf(t) {
			copy(im.room(offset, ir.SizeOf(t)), a)
			return
		}
	case ir.ArrayAttr:
		if isAggregate && count == int64(a.Len()) {
			for i, item := range a.Items() {
				inner, at := member(t, int64(i))
				im.putAttr(op, offset+at, inner, item)
			}
			return
		}
	case ir.ElementsAttr:
		if im.putElements(op, offset, t, a) {
			return
		}
	}
	im.refuse(op, "its value is not one of type '%s'", t)
}

// numberAs returns the bits of a number as a t. An integer may be written at another width.
func numberAs(t ir.Type, a ir.Attribute) (ir.Int, bool) {
	switch a := a.(type) {
	case ir.IntegerAttr:
		if width := widthOf(t); width > 0 && !ir.IsA[ir.FloatType](t) {
			return a.Resized(width), true
		}
	case ir.FloatAttr:
		if float, ok := t.(ir.FloatType); ok && t != a.Type() {
			a = a.Convert(float)
		}
		return a.Encoding(), a.Encoding().Width() == widthOf(t)
	}
	return ir.Int{}, false
}

// A grid is nested arrays and vectors, as one row of elements.
type grid struct {
	outer, elem ir.Type
	count       int64
}

func gridOf(t ir.Type) grid {
	g := grid{t, t, 1}
	for n, ok := members(t); ok && !ir.IsA[llvm.StructType](g.elem); n, ok = members(g.elem) {
		g.elem, _ = member(g.elem, 0)
		g.count *= n
	}
	return g
}

func (g grid) offset(i int64) (offset int64) {
	for t, within := g.outer, g.count; t != g.elem; {
		n, _ := members(t)
		within /= n
		inner, at := member(t, i/within)
		t, i, offset = inner, i%within, offset+at
	}
	return offset
}

// repeat fills room with its first n bytes.
func repeat(room []byte, n int) {
	for n < len(room) {
		n += copy(room[n:], room[:n])
	}
}

// putElements reports whether a has the elements that t needs.
func (im *image) putElements(op *ir.Op, offset int64, t ir.Type, a ir.ElementsAttr) bool {
	g, size := gridOf(t), ir.SizeOf(t)
	if count, _ := ir.ElementCount(a.Shaped()); count != g.count || count == 0 {
		return count == g.count
	}
	// The attribute's bytes are those of memory, unless there is padding or a change of type.
	given, numbers := a.Shaped().Element(), g.count
	isSameType := given == g.elem
	if pair, ok := given.(ir.ComplexType); ok {
		isSameType, given, numbers = llvm.ConvertType(pair) == g.elem, pair.Elem, 2*g.count
	}
	isExact := isSameType && int64(widthOf(given)+7)/8*numbers == size
	switch a := a.(type) {
	case ir.ResourceAttr:
		if isExact = isExact && int64(len(a.Resource.Data)) == size; isExact {
			copy(im.room(offset, size), a.Resource.Data)
		}
		return isExact
	case ir.DenseAttr:
		switch bytes := a.Bytes(); {
		case strings.Trim(bytes, "\x00") == "":
		case isExact:
			room := im.room(offset, size)
			repeat(room, copy(room, bytes))
		case a.IsSplat() && ir.SizeOf(g.elem)*g.count == size:
			room := im.room(offset, size)
			im.putAttr(op, offset, g.elem, a.At(0))
			repeat(room, int(ir.SizeOf(g.elem)))
		default:
			im.room(offset, size)
			for i := int64(0); i < g.count && im.err == nil && !im.isTooLarge; i++ {
				im.putAttr(op, offset+g.offset(i), g.elem, a.At(i))
			}
		}
		return true
	case ir.SparseAttr:
		for position, value := range a.Entries() {
			im.erase(offset+g.offset(position), ir.SizeOf(g.elem))
			im.putAttr(op, offset+g.offset(position), g.elem, value)
		}
		_, isNumeric := a.Values.(ir.DenseAttr)
		return isNumeric
	}
	return false
}
