package mlirgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

// A pointer leads to a value of one type, at any alignment, or to an arena: bytes that are
// read and written as any type. All have values.

// arenaSize is the number of bytes in an arena, which is aligned for a word.
const arenaSize = 96

var arena = &typ{name: fmt.Sprintf("!llvm.array<%d x i8>", arenaSize)}

func llvmMemory() dialect {
	inArena := func(write func(g *generator, base *value)) func(*generator) {
		return func(g *generator) { write(g, g.pointerArgument(g.pointerType(arena, nil))) }
	}
	return dialect{
		producers: []producer{
			{8, isLLVM, func(g *generator, t *typ, _ int) *value {
				if p := g.find(func(v *value) bool { return isPointer(v.t) && holds(v.t.elem, t) }); p != nil {
					return g.read(t, g.descend(p, t))
				}
				return nil
			}},
			{6, fillsBytes, func(g *generator, t *typ, _ int) *value {
				if base := g.find(func(v *value) bool { return v.t.elem == arena }); base != nil {
					return g.readBytes(t, g.offset(base, t.bits/8))
				}
				return nil
			}},
		},
		statements: []statement{
			{3, func(g *generator) {
				slot := g.newPointer(pick(g, g.llvmType(), g.aggregateType()))
				slot.isVariable = g.oneIn(2)
				g.keep(slot)
			}},
			{5, (*generator).writeThrough},
			{3, inArena((*generator).writeBytes)},
			{2, inArena((*generator).moveBytes)},
			{1, inArena((*generator).atomicOnBytes)},
		},
	}
}

func fillsBytes(t *typ) bool { return isScalar(t) && isLLVM(t) && t.bits%8 == 0 }

// holds reports whether t is the whole, or some part of it.
func holds(whole, t *typ) bool {
	return whole == t || slices.ContainsFunc(whole.members, func(member *typ) bool { return holds(member, t) })
}

func (g *generator) pointerType(elem *typ, owner *scope) *typ {
	return g.intern(typ{kind: pointerKind, name: "!llvm.ptr", elem: elem, owner: owner})
}

func (g *generator) pointerParameter() *typ { return g.pointerType(pick(g, arena, g.llvmType()), nil) }

func (g *generator) pointerArgument(t *typ) *value {
	if p := g.find(func(v *value) bool { return isPointer(v.t) && holds(v.t.elem, t.elem) && !v.isVariable }); p != nil {
		return g.descend(p, t.elem)
	}
	p := g.newPointer(t.elem)
	g.keep(p)
	return p
}

func (g *generator) newPointer(elem *typ) *value {
	t := g.pointerType(elem, g.scope)
	if elem != arena {
		p := g.op(t, "llvm.alloca %s x %s : (i32) -> !llvm.ptr", g.int(i32, 1), elem)
		g.write(g.value(elem, 0), p)
		return p
	}
	if g.isNew("bytes") {
		bytes := lists.Map(make([]int, arenaSize), func(int) string { return fmt.Sprintf(`\%02X`, pick(g, 0, 0x80, 0xff, g.IntN(256), g.IntN(256))) })
		fmt.Fprintf(&g.module, "llvm.mlir.global @bytes(\"%s\") {alignment = 8 : i64}\n", strings.Join(bytes, ""))
	}
	global := g.op(g.pointerType(arena, nil), "llvm.mlir.addressof @bytes : !llvm.ptr")
	if g.oneIn(3) {
		return global
	}
	// At the far end of a large frame, offsets outgrow their fields.
	count := 1
	if g.trips == 1 {
		count = pick(g, 1, 1, 3, 50, 400)
	}
	p := g.op(t, "llvm.alloca %s x %s {alignment = %d : i64} : (i32) -> !llvm.ptr", g.convert(g.known(count), i32), arena, pick(g, 8, 8, 32))
	p = g.op(t, "llvm.getelementptr %s[%d] : (!llvm.ptr) -> !llvm.ptr, %s", p, count-1, arena)
	g.transfer("memcpy", p, global, g.int(i64, arenaSize))
	return p
}

func (g *generator) read(t *typ, p *value) *value {
	return g.op(t, "llvm.load %s%s {alignment = 1 : i64} : !llvm.ptr -> %s", g.volatility(p), p, t)
}

func (g *generator) write(x, p *value) {
	g.line("llvm.store %s%s, %s {alignment = 1 : i64} : %s, !llvm.ptr", g.volatility(p), x, p, x.t)
}

func (g *generator) volatility(p *value) string {
	if !p.isVariable && g.oneIn(12) {
		return "volatile "
	}
	return ""
}

// smallIndex returns a number from low to high, in any integer type that an address can take.
func (g *generator) smallIndex(low, high int) *value {
	t := pick(g, i8, i16, i32, i32, i64, i64, g.integerType(pick(g, 9, 33, 128)))
	n := g.convert(g.below(high-low+1), t)
	if low != 0 {
		n = g.apply(add, n, g.int(t, low))
	}
	if g.oneIn(4) {
		n = g.convertAs(n, i64, true)
	}
	return n
}

// descend returns the address of a part that has type t.
func (g *generator) descend(p *value, t *typ) *value {
	if p.t.elem == t {
		return p
	}
	indices, types := []string{"0"}, []*typ{p.t}
	for part := p.t.elem; part != t; {
		i := filtered(g.Perm(len(part.members)), func(i int) bool { return holds(part.members[i], t) })[0]
		if part.isArray && !p.isVariable && g.oneIn(2) {
			n := g.smallIndex(0, len(part.members)-1)
			indices, types = append(indices, n.name), append(types, n.t)
		} else {
			indices = append(indices, fmt.Sprint(i))
		}
		part = part.members[i]
	}
	address := g.op(g.pointerType(t, p.t.owner), "llvm.getelementptr %s%s[%s] : (%s) -> !llvm.ptr, %s",
		pick(g, "", "inbounds "), p, commas(indices), commas(types), p.t.elem)
	address.isVariable = p.isVariable
	return address
}

func (g *generator) writeThrough() {
	p := g.find(func(v *value) bool { return isPointer(v.t) && v.t.elem != arena })
	if p == nil {
		return
	}
	t := p.t.elem
	for isAggregate(t) && !g.oneIn(4) {
		t = pick(g, t.members...)
	}
	address := g.descend(p, t)
	if g.write(g.value(t, 2), address); g.oneIn(3) {
		g.share(address)
	}
}

// offset returns an address in an arena that has so many bytes after it. It may take two steps, the second backward.
func (g *generator) offset(base *value, size int) *value {
	room, stride := arenaSize-size, pick(g, 1, 1, 2, 3, 4, 8, 12, 16)
	start := g.IntN(room + 1)
	p := g.op(base.t, "llvm.getelementptr %s[%d] : (!llvm.ptr) -> !llvm.ptr, i8", base, start)
	if g.oneIn(3) {
		return p
	}
	n := g.smallIndex(-start/stride, (room-start)/stride)
	if g.oneIn(6) { // Two indices that cancel.
		rows := g.smallIndex(-2, 2)
		columns := g.apply(subtract, g.convertAs(n, i32, true), g.apply(multiply, g.convertAs(rows, i32, true), g.int(i32, 3)))
		return g.op(base.t, "llvm.getelementptr %s[%s, %s] : (!llvm.ptr, %s, i32) -> !llvm.ptr, !llvm.array<3 x array<%d x i8>>", p, rows, columns, rows.t, stride)
	}
	if g.oneIn(8) {
		sum := g.apply(add, g.cast("llvm.ptrtoint", p, i64), g.apply(multiply, g.convertAs(n, i64, true), g.int(i64, stride)))
		return g.cast("llvm.inttoptr", sum, base.t)
	}
	return g.op(base.t, "llvm.getelementptr %s[%s] : (!llvm.ptr, %s) -> !llvm.ptr, !llvm.array<%d x i8>", p, n, n.t, stride)
}

func (g *generator) readBytes(t *typ, p *value) *value {
	if isFloat(t) {
		return g.withoutNaN(g.read(t, p))
	}
	return g.read(t, p)
}

func (g *generator) writeBytes(base *value) {
	t := g.scalar(fillsBytes)
	if t == nil {
		t = i8
	}
	from := g.offset(base, t.bits/8)
	to := pick(g, from, g.offset(base, t.bits/8))
	g.aroundStore(t, func() *value { return g.readBytes(t, from) }, func(x *value) {
		if isFloat(t) {
			x = g.withoutNaN(x)
		}
		g.write(x, to)
	})
}

func (g *generator) transfer(name string, to, from, length *value) {
	g.line(`"llvm.intr.%s"(%s, %s, %s) <{isVolatile = false}> : (!llvm.ptr, %s, %s) -> ()`, name, to, from, length, from.t, length.t)
}

func (g *generator) moveBytes(base *value) {
	size := pick(g, g.IntN(18), g.IntN(arenaSize-16))
	to, length := g.offset(base, size), g.int(i64, size)
	if g.oneIn(4) {
		length = g.smallIndex(0, size)
	}
	if length.t != i64 {
		length = g.convert(length, i32)
	}
	if g.oneIn(3) {
		g.transfer("memset", to, g.value(i8, 1), length)
	} else {
		g.transfer("memmove", to, g.offset(g.pointerArgument(base.t), size), length)
	}
}

func (g *generator) atomicOnBytes(base *value) {
	t := pick(g, machineIntegers...)
	p := g.op(base.t, "llvm.getelementptr %s[%d] : (!llvm.ptr) -> !llvm.ptr, %s", base, g.IntN(8), t)
	x, ordering := g.value(t, 1), pick(g, "monotonic", "acq_rel", "seq_cst")
	switch g.IntN(6) {
	case 0:
		g.line("llvm.store %s, %s atomic %s {alignment = %d : i64} : %s, !llvm.ptr", x, p, pick(g, "release", "seq_cst"), t.bits/8, t)
		g.line("llvm.fence %s", pick(g, "acquire", "seq_cst"))
		return
	case 1:
		g.keep(g.op(t, "llvm.load %s atomic acquire {alignment = %d : i64} : !llvm.ptr -> %s", p, t.bits/8, t))
		return
	case 2:
		expected := g.choose(g.value(i1, 0), g.read(t, p), g.value(t, 0))
		g.keep(g.op(g.structType("", t, i1), "llvm.cmpxchg %s, %s, %s %s monotonic : !llvm.ptr, %s", p, expected, x, ordering, t))
		return
	}
	operation := pick(g, "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat")
	g.keep(g.op(t, "llvm.atomicrmw %s %s, %s %s : !llvm.ptr, %s", operation, p, x, ordering, t))
}

// pointees returns values that depend on all that a pointer leads to.
func (g *generator) pointees(p *value) []*value {
	if p.t.elem != arena {
		return []*value{g.read(p.t.elem, p)}
	}
	counter, sum := g.fresh(i64), g.fresh(i64)
	zero := g.int(i64, 0)
	result := g.op(i64, "scf.for %s = %s to %s step %s iter_args(%s = %[2]s) -> (i64) : i64 {", counter, zero, g.int(i64, arenaSize/8), g.int(i64, 1), sum)
	g.region(arenaSize/8, func() {
		word := g.read(i64, g.op(p.t, "llvm.getelementptr %s[%s] : (!llvm.ptr, i64) -> !llvm.ptr, i64", p, counter))
		g.line("scf.yield %s : i64", g.mix(sum, word))
	})
	g.line("}")
	return []*value{result}
}
