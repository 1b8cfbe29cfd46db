package abigen

import (
	"fmt"
	"strings"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// A cType is a type by its name in the C program, and as the ffi dialect has it.
type cType struct {
	name string
	ir.Type
}

func (t cType) layout() ir.Layout {
	layout, _ := ir.LayoutOf(t.Type)
	return layout
}

var (
	integers = []cType{
		{"signed char", ir.SignedType(8)}, {"unsigned char", ir.UnsignedType(8)}, {"short", ir.SignedType(16)}, {"unsigned short", ir.UnsignedType(16)},
		{"int", ir.SignedType(32)}, {"unsigned", ir.UnsignedType(32)}, {"long", ir.SignedType(64)},
	}
	single, double = cType{"float", ir.F32}, cType{"double", ir.F64}
	pointer        = cType{"Pointer", llvm.Ptr}
	shortVector    = cType{"Floats2", ir.VectorOf(ir.F32, 2)}
	wholeVector    = cType{"Ints4", ir.VectorOf(ir.I32, 4)}
	half           = cType{"Half", ir.F16}
	rare           = []cType{
		{"bool", ir.I1}, {"__int128", ir.SignedType(128)}, shortVector, wholeVector,
		{"_Complex float", ir.ComplexType{Elem: ir.F32}}, {"_Complex double", ir.ComplexType{Elem: ir.F64}},
	}
	// promoted are the scalars that '...' takes as they are.
	promoted = []cType{integers[4], integers[6], double, pointer}
)

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) scalar() cType {
	switch n := g.IntN(20); {
	case n < 8:
		return pick(g, integers...)
	case n < 16:
		return pick(g, single, double)
	case n < 18:
		return pointer
	}
	return pick(g, rare...)
}

// leaf returns a scalar for a field, which may be one that ksc cannot hold.
func (g *generator) leaf() cType {
	if !g.oneIn(25) {
		return g.scalar()
	}
	return pick(g, half, [...]cType{abi.SystemV: {"long double", ir.F80}, abi.AAPCS64: {"long double", ir.F128}, abi.AppleARM64: wholeVector}[g.Platform])
}

// record defines one. Most are made of a few kinds of scalar, so that each class of record is common.
func (g *generator) record() cType {
	leaf := g.leaf
	switch g.IntN(7) {
	case 0, 1:
		only := pick(g, single, single, single, double, double, double, half, shortVector, wholeVector)
		leaf = func() cType { return only }
	case 2:
		return g.recordOf(func() cType { return pick(g, integers[6], integers[6], pointer, double, integers[0], rare[1]) }, 0, true)
	case 3, 4:
		leaf = func() cType { return pick(g, single, single, pick(g, integers[:6]...), pick(g, single, double)) }
	}
	return g.recordOf(leaf, 2, true)
}

// A draft is a record as far as it has been laid out.
type draft struct {
	isUnion, isPacked bool
	fields            []ffi.Field
	bits, align       int64
	members, checks   strings.Builder
}

func alignUp(n, align int64) int64 { return (n + align - 1) / align * align }

func (g *generator) recordOf(leaf func() cType, depth int, isOutermost bool) cType {
	g.records++
	name := fmt.Sprint("R", g.records)
	d := draft{isUnion: g.oneIn(6), isPacked: g.oneIn(7), align: 1}
	count := pick(g, 1, 1, 2, 2, 2, 3, 3, 4)
	if g.oneIn(40) {
		count = 0
	}
	for range count {
		if g.oneIn(12) {
			for range 1 + g.IntN(3) {
				t := pick(g, integers...)
				d.addBits(t, 1+g.IntN(ir.IntegerWidth(t.Type)))
			}
			continue
		}
		t, suffix, align := leaf(), "", int64(0)
		if depth > 0 && g.oneIn(5) {
			t = g.recordOf(leaf, depth-1, false)
		}
		if g.oneIn(6) {
			length := pick(g, int64(1), 2, 2, 2, 3, 3, 4, 5, 9, 21)
			t.Type, suffix = ffi.ArrayType{Elem: t.Type, Count: length}, fmt.Sprintf("[%d]", length)
		}
		if g.oneIn(50) {
			align = max(t.layout().Align, pick(g, int64(8), 16, 16, 32))
			suffix += fmt.Sprintf(" __attribute__((aligned(%d)))", align)
		}
		d.add(name, t, suffix, align)
	}

	head := "struct"
	if d.isUnion {
		head = "union"
	}
	if d.isPacked {
		head += " __attribute__((packed))"
	}
	if g.oneIn(30) {
		d.align = max(d.align, pick(g, int64(4), 8, 16, 16, 32, 64))
		head += fmt.Sprintf(" __attribute__((aligned(%d)))", d.align)
	}
	isTrivial := !g.IsCPlusPlus || !isOutermost || !g.oneIn(10)
	if !isTrivial {
		fmt.Fprintf(&d.members, " ~%s() {}", name)
	}
	if g.IsCPlusPlus {
		d.bits = max(d.bits, 1)
	}
	size := alignUp(d.bits, 8*d.align) / 8
	fmt.Fprintf(&g.c, "typedef %s %s {%s } %[2]s;\nLAYOUT(%[2]s, %[4]d, %d)%s\n", head, name, &d.members, size, d.align, &d.checks)
	for i, field := range d.fields {
		if d.isPacked && d.align >= 16 && field.Width == 0 { // Nothing else would show that it is packed.
			d.fields[i].Type = ffi.RecordOf("", field.Size(), 1, true, ffi.Field{Type: field.Type})
		}
	}
	return cType{name, ffi.RecordOf(name, size, d.align, isTrivial, d.fields...)}
}

// start returns the first bit that a new member may have.
func (d *draft) start() int64 {
	if d.isUnion {
		return 0
	}
	return d.bits
}

// add lays out a member, which has an alignment of its own unless that is zero.
func (d *draft) add(record string, t cType, suffix string, align int64) {
	if align == 0 {
		if align = t.layout().Align; d.isPacked {
			align = 1
		}
	}
	field := ffi.Field{Name: fmt.Sprint("m", len(d.fields)), Type: t.Type, Offset: alignUp(d.start(), 8*align) / 8}
	d.fields, d.bits, d.align = append(d.fields, field), max(d.bits, 8*(field.Offset+field.Size())), max(d.align, align)
	fmt.Fprintf(&d.members, " %s %s%s;", t.name, field.Name, suffix)
	fmt.Fprintf(&d.checks, " OFFSET(%s, %s, %d)", record, field.Name, field.Offset)
}

// addBits lays out a bit-field, which straddles two units of its type only in a packed record.
func (d *draft) addBits(t cType, width int) {
	start, unit := d.start(), 8*t.layout().Size
	if !d.isPacked {
		if d.align = max(d.align, t.layout().Align); start%unit+int64(width) > unit {
			start = alignUp(start, unit)
		}
	}
	field := ffi.Field{Name: fmt.Sprint("m", len(d.fields)), Type: t.Type, Offset: start / 8, Shift: int(start % 8), Width: width}
	d.fields, d.bits = append(d.fields, field), max(d.bits, start+int64(width))
	fmt.Fprintf(&d.members, " %s %s : %d;", t.name, field.Name, width)
}

// mark sets in mask the bits that a t holds, and makes random bytes a valid value of it.
func mark(t ir.Type, value, mask []byte) {
	switch t := t.(type) {
	case ffi.RecordType:
		for _, field := range t.Fields() {
			for bit := field.Shift; bit < field.Shift+field.Width; bit++ {
				mask[field.Offset+int64(bit/8)] |= 1 << (bit % 8)
			}
			if field.Width == 0 {
				mark(field.Type, value[field.Offset:], mask[field.Offset:])
			}
		}
		return
	case ffi.ArrayType:
		for i, size := int64(0), (cType{Type: t.Elem}).layout().Size; i < t.Count; i++ {
			mark(t.Elem, value[i*size:], mask[i*size:])
		}
		return
	}
	size := cType{Type: t}.layout().Size
	switch t {
	case ir.I1:
		value[0] &= 1
	case ir.F80:
		value[7], size = value[7]|0x80, 10
	}
	for i := range size {
		mask[i] = 0xFF
	}
}
