package exhaustive

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/ksc/ksc/ir"
)

// A meaning gives the result for operands that have been extended with their sign. Only
// the bits that the result's type has will count.
type meaning func(x, y int64) (r int64, defined bool)

// A division must not be run on operands for which it is undefined. Other ops give poison.
type division uint8

const (
	noDivision division = iota
	unsignedDivision
	signedDivision
	positiveDivision // Of affine, whose divisor must be above zero.
)

// A testCase computes %r from %x and perhaps %y.
type testCase struct {
	text    string
	in, out ir.Type
	divides division
	want    meaning
}

func (c *testCase) isUnary() bool { return !strings.Contains(c.text, "%y") }

func total(f func(x, y int64) int64) meaning {
	return func(x, y int64) (int64, bool) { return f(x, y), true }
}

// given narrows a meaning to where a flag's promise holds.
func (m meaning) given(promise func(x, y int64) bool) meaning {
	return func(x, y int64) (int64, bool) {
		r, defined := m(x, y)
		return r, defined && promise(x, y)
	}
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func u8(x int64) int64          { return x & 0xFF }
func fitsSigned(x int64) bool   { return -128 <= x && x <= 127 }
func fitsUnsigned(x int64) bool { return 0 <= x && x <= 255 }

func floorDiv(x, y int64) int64 { return x/y - bit(x%y != 0 && x < 0 != (y < 0)) }
func ceilDiv(x, y int64) int64  { return x/y + bit(x%y != 0 && x < 0 == (y < 0)) }

// A basic op has a name in arith, llvm and index, or "-" where that dialect lacks it.
type basic struct {
	names   string
	divides division
	want    meaning
}

func basics(width int) []basic {
	u := func(x int64) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	signed := func(names string, f func(x, y int64) int64) basic {
		return basic{names, signedDivision, func(x, y int64) (int64, bool) {
			if y == 0 || y == -1 && x == -1<<(width-1) {
				return 0, false
			}
			return f(x, y), true
		}}
	}
	unsigned := func(names string, f func(x, y uint64) uint64) basic {
		return basic{names, unsignedDivision, func(x, y int64) (int64, bool) { return int64(f(u(x), max(u(y), 1))), y != 0 }}
	}
	plain := func(names string, f func(x, y int64) int64) basic { return basic{names, noDivision, total(f)} }
	shift := func(names string, f func(x int64, by uint64) int64) basic {
		return basic{names, noDivision, func(x, y int64) (int64, bool) { return f(x, u(y)), u(y) < uint64(width) }}
	}
	return []basic{
		plain("addi add add", func(x, y int64) int64 { return x + y }),
		plain("subi sub sub", func(x, y int64) int64 { return x - y }),
		plain("muli mul mul", func(x, y int64) int64 { return x * y }),
		plain("andi and and", func(x, y int64) int64 { return x & y }),
		plain("ori or or", func(x, y int64) int64 { return x | y }),
		plain("xori xor xor", func(x, y int64) int64 { return x ^ y }),
		plain("minsi intr.smin mins", func(x, y int64) int64 { return min(x, y) }),
		plain("maxsi intr.smax maxs", func(x, y int64) int64 { return max(x, y) }),
		plain("minui intr.umin minu", func(x, y int64) int64 { return int64(min(u(x), u(y))) }),
		plain("maxui intr.umax maxu", func(x, y int64) int64 { return int64(max(u(x), u(y))) }),
		shift("shli shl shl", func(x int64, by uint64) int64 { return x << by }),
		shift("shrsi ashr shrs", func(x int64, by uint64) int64 { return x >> by }),
		shift("shrui lshr shru", func(x int64, by uint64) int64 { return int64(u(x) >> by) }),
		signed("divsi sdiv divs", func(x, y int64) int64 { return x / y }),
		signed("remsi srem rems", func(x, y int64) int64 { return x % y }),
		signed("floordivsi - floordivs", floorDiv),
		signed("ceildivsi - ceildivs", ceilDiv),
		unsigned("divui udiv divu", func(x, y uint64) uint64 { return x / y }),
		unsigned("remui urem remu", func(x, y uint64) uint64 { return x % y }),
		unsigned("ceildivui - ceildivu", func(x, y uint64) uint64 { return x/y + min(x%y, 1) }),
	}
}

// exactly has the operations that can overflow, on operands too small to do so.
var exactly = map[string]func(x, y int64) int64{
	"add": func(x, y int64) int64 { return x + y },
	"sub": func(x, y int64) int64 { return x - y },
	"mul": func(x, y int64) int64 { return x * y },
	"shl": func(x, y int64) int64 { return x << (y & 7) },
}

type caseList []testCase

func (l *caseList) add(in, out ir.Type, want meaning, format string, args ...any) *testCase {
	*l = append(*l, testCase{text: fmt.Sprintf(format, args...), in: in, out: out, want: want})
	return &(*l)[len(*l)-1]
}

func (l *caseList) onBytes(f func(x, y int64) int64, format string, args ...any) {
	l.add(ir.I8, ir.I8, total(f), format, args...)
}

func allCases() (l caseList) {
	l.addBasics()
	l.addComparisons()
	l.addCasts()
	l.addWideResults()
	l.addBits()
	l.addAffine()
	return l
}

func (l *caseList) addBasics() {
	isExact := map[string]func(x, y int64) bool{
		"sdiv": func(x, y int64) bool { return x%y == 0 },
		"udiv": func(x, y int64) bool { return u8(x)%u8(y) == 0 },
		"ashr": func(x, y int64) bool { return x>>y<<y == x },
		"lshr": func(x, y int64) bool { return x>>y<<y == x },
	}
	for _, b := range basics(8) {
		names := strings.Fields(b.names)
		both := func(want meaning, before, after string) {
			l.add(ir.I8, ir.I8, want, "%%r = arith.%s %%x, %%y %s%s : i8", names[0], before, after).divides = b.divides
			if strings.HasPrefix(names[1], "intr.") {
				l.add(ir.I8, ir.I8, want, "%%r = llvm.%s(%%x, %%y) : (i8, i8) -> i8", names[1])
			} else if names[1] != "-" {
				l.add(ir.I8, ir.I8, want, "%%r = llvm.%s %s %%x, %%y %s : i8", names[1], before, after).divides = b.divides
			}
		}
		both(b.want, "", "")
		if promise := isExact[names[1]]; promise != nil {
			both(b.want.given(promise), "exact", "")
		}
		if f := exactly[names[1]]; f != nil {
			nsw, nuw := func(x, y int64) bool { return fitsSigned(f(x, y)) }, func(x, y int64) bool { return fitsUnsigned(f(u8(x), u8(y))) }
			both(b.want.given(nsw), "", "overflow<nsw>")
			both(b.want.given(nuw), "", "overflow<nuw>")
			both(b.want.given(nsw).given(nuw), "", "overflow<nsw, nuw>")
		}
	}
	l.add(ir.I8, ir.I8, func(x, y int64) (int64, bool) { return x | y, x&y == 0 }, "%%r = llvm.or disjoint %%x, %%y : i8")
	for _, b := range basics(64) {
		l.add(ir.Index, ir.Index, b.want, "%%r = index.%s %%x, %%y", strings.Fields(b.names)[2]).divides = b.divides
		l.add(ir.Index, ir.Index, b.want, "%%r = arith.%s %%x, %%y : index", strings.Fields(b.names)[0]).divides = b.divides
	}
	l.add(ir.I8, ir.I8, func(x, y int64) (int64, bool) {
		if y < 0 {
			return int64(math.Pow(float64(x), float64(y))), x != 0
		}
		power := int64(1)
		for range y {
			power *= x
		}
		return power, true
	}, "%%r = math.ipowi %%x, %%y : i8")
}

func (l *caseList) addComparisons() {
	// Extension with the sign keeps the unsigned order too.
	below := func(x, y int64) bool { return uint64(x) < uint64(y) }
	for _, p := range []struct {
		name  string
		holds func(x, y int64) bool
	}{
		{"eq", func(x, y int64) bool { return x == y }}, {"ne", func(x, y int64) bool { return x != y }},
		{"slt", func(x, y int64) bool { return x < y }}, {"sle", func(x, y int64) bool { return x <= y }},
		{"sgt", func(x, y int64) bool { return x > y }}, {"sge", func(x, y int64) bool { return x >= y }},
		{"ult", below}, {"ule", func(x, y int64) bool { return !below(y, x) }},
		{"ugt", func(x, y int64) bool { return below(y, x) }}, {"uge", func(x, y int64) bool { return !below(x, y) }},
	} {
		want := total(func(x, y int64) int64 { return bit(p.holds(x, y)) })
		l.add(ir.I8, ir.I1, want, "%%r = arith.cmpi %s, %%x, %%y : i8", p.name)
		l.add(ir.I8, ir.I1, want, "%%r = llvm.icmp %q %%x, %%y : i8", p.name)
		l.add(ir.Index, ir.I1, want, "%%r = index.cmp %s(%%x, %%y)", p.name)
	}
	l.onBytes(func(x, y int64) int64 { return bit(x > y) - bit(x < y) }, "%%r = llvm.intr.scmp(%%x, %%y) : (i8, i8) -> i8")
	l.onBytes(func(x, y int64) int64 { return bit(below(y, x)) - bit(below(x, y)) }, "%%r = llvm.intr.ucmp(%%x, %%y) : (i8, i8) -> i8")
	choose := func(x, y int64) int64 { return [...]int64{y, x}[x&1] }
	l.onBytes(choose, "%%c = arith.trunci %%x : i8 to i1\n%%r = arith.select %%c, %%x, %%y : i8")
	l.onBytes(choose, "%%c = llvm.trunc %%x : i8 to i1\n%%r = llvm.select %%c, %%x, %%y : i1, i8")
}

func (l *caseList) addCasts() {
	same, unsigned := total(func(x, _ int64) int64 { return x }), total(func(x, _ int64) int64 { return u8(x) })
	positive := func(x, _ int64) bool { return x >= 0 }
	cast := func(in, out ir.Type, want meaning, flags string, names ...string) {
		for _, name := range names {
			l.add(in, out, want, "%%r = %s %%x %s : %s to %s", name, flags, in, out)
		}
	}
	for _, wide := range []ir.Type{ir.I16, ir.I32, ir.I64} {
		cast(ir.I8, wide, same, "", "arith.extsi", "llvm.sext")
		cast(ir.I8, wide, unsigned, "", "arith.extui", "llvm.zext")
		cast(ir.I8, wide, unsigned.given(positive), "", "llvm.zext nneg")
	}
	for _, width := range []int{1, 5} {
		nsw, nuw := func(x, _ int64) bool { return x>>(width-1) == x>>7 }, func(x, _ int64) bool { return u8(x)>>width == 0 }
		cast(ir.I8, ir.IntegerType(width), same, "", "arith.trunci", "llvm.trunc")
		cast(ir.I8, ir.IntegerType(width), same.given(nsw), "overflow<nsw>", "arith.trunci", "llvm.trunc")
		cast(ir.I8, ir.IntegerType(width), same.given(nuw), "overflow<nuw>", "arith.trunci", "llvm.trunc")
	}
	for _, t := range []ir.FloatType{ir.F32, ir.F64} {
		float := func(of meaning) meaning {
			return func(x, y int64) (int64, bool) {
				n, _ := of(x, y)
				return map[ir.FloatType]int64{ir.F32: int64(math.Float32bits(float32(n))), ir.F64: int64(math.Float64bits(float64(n)))}[t], true
			}
		}
		cast(ir.I8, t, float(same), "", "arith.sitofp", "llvm.sitofp")
		cast(ir.I8, t, float(unsigned), "", "arith.uitofp", "llvm.uitofp")
		cast(ir.I8, t, float(unsigned).given(positive), "", "llvm.uitofp nneg")
	}
	cast(ir.I8, ir.Index, same, "", "arith.index_cast", "index.casts")
	cast(ir.I8, ir.Index, unsigned, "", "arith.index_castui", "index.castu")
	cast(ir.Index, ir.I8, same, "", "arith.index_cast", "index.casts", "arith.index_castui", "index.castu")
	cast(ir.I8, ir.I8, same, "", "arith.bitcast", "llvm.bitcast")
	l.add(ir.I8, ir.I64, unsigned, "%%p = llvm.inttoptr %%x : i8 to !llvm.ptr\n%%r = llvm.ptrtoint %%p : !llvm.ptr to i64")
	for _, text := range []string{"freeze %x", "intr.ssa.copy %x", "intr.expect %x, %x", "intr.expect.with.probability %x, %x, 0.5"} {
		l.add(ir.I8, ir.I8, same, "%%r = llvm.%s : i8", text)
	}
}

func (l *caseList) addWideResults() {
	for _, sign := range []struct {
		letter    string
		value     func(int64) int64
		low, high int64
	}{{"s", func(x int64) int64 { return x }, -128, 127}, {"u", u8, 0, 255}} {
		for _, name := range []string{"add", "sub", "mul", "shl"} {
			exact := func(x, y int64) int64 { return exactly[name](sign.value(x), sign.value(y)) }
			clamped := func(x, y int64) int64 { return min(max(exact(x, y), sign.low), sign.high) }
			overflows := total(func(x, y int64) int64 { return bit(exact(x, y) != clamped(x, y)) })
			if name != "mul" {
				want := total(clamped).given(func(_, y int64) bool { return name != "shl" || u8(y) < 8 })
				l.add(ir.I8, ir.I8, want, "%%r = llvm.intr.%s%s.sat(%%x, %%y) : (i8, i8) -> i8", sign.letter, name)
			}
			if name != "shl" {
				const text = `%%s = "llvm.intr.%s%s.with.overflow"(%%x, %%y) : (i8, i8) -> !llvm.struct<(i8, i1)>
					%%r = llvm.extractvalue %%s[%d] : !llvm.struct<(i8, i1)>`
				l.onBytes(exact, text, sign.letter, name, 0)
				l.add(ir.I8, ir.I1, overflows, text, sign.letter, name, 1)
			}
			switch {
			case name == "mul":
				l.onBytes(exact, "%%r, %%high = arith.mul%si_extended %%x, %%y : i8", sign.letter)
				l.onBytes(func(x, y int64) int64 { return exact(x, y) >> 8 }, "%%low, %%r = arith.mul%si_extended %%x, %%y : i8", sign.letter)
				l.onBytes(func(x, y int64) int64 { return exact(x, y)>>8 - exact(x, y) },
					"%%low, %%high = arith.mul%si_extended %%x, %%y : i8\n%%r = arith.subi %%high, %%low : i8", sign.letter)
			case name == "add" && sign.letter == "u":
				l.onBytes(exact, "%%r, %%carry = arith.addui_extended %%x, %%y : i8, i1")
				l.add(ir.I8, ir.I1, overflows, "%%sum, %%r = arith.addui_extended %%x, %%y : i8, i1")
			}
		}
	}
}

func (l *caseList) addBits() {
	for _, c := range []struct {
		math, llvm, flag string
		poison           int64
		f                func(x, _ int64) int64
	}{
		{"absi", "abs", "is_int_min_poison", -128, func(x, _ int64) int64 { return max(x, -x) }},
		{"ctlz", "ctlz", "is_zero_poison", 0, func(x, _ int64) int64 { return int64(bits.LeadingZeros8(uint8(x))) }},
		{"cttz", "cttz", "is_zero_poison", 0, func(x, _ int64) int64 { return int64(bits.TrailingZeros8(uint8(x))) }},
	} {
		const text = `%%r = "llvm.intr.%s"(%%x) <{%s = %t}> : (i8) -> i8`
		l.onBytes(c.f, "%%r = math.%s %%x : i8", c.math)
		l.onBytes(c.f, text, c.llvm, c.flag, false)
		l.add(ir.I8, ir.I8, total(c.f).given(func(x, _ int64) bool { return x != c.poison }), text, c.llvm, c.flag, true)
	}
	ones := func(x, _ int64) int64 { return int64(bits.OnesCount8(uint8(x))) }
	l.onBytes(ones, "%%r = math.ctpop %%x : i8")
	l.onBytes(ones, "%%r = llvm.intr.ctpop(%%x) : (i8) -> i8")
	l.onBytes(func(x, _ int64) int64 { return int64(bits.Reverse8(uint8(x))) }, "%%r = llvm.intr.bitreverse(%%x) : (i8) -> i8")
	l.add(ir.I8, ir.I16, total(func(x, _ int64) int64 { return int64(bits.ReverseBytes16(uint16(x))) }),
		"%%w = llvm.sext %%x : i8 to i16\n%%r = llvm.intr.bswap(%%w) : (i16) -> i16")

	// Three operands have too many values, so one is made from the others.
	funnel := func(name string, f func(high, low, by int64) int64) {
		const text = "%%z = llvm.mul %%x, %%y : i8\n%%r = llvm.intr.%s(%s) : (i8, i8, i8) -> i8"
		l.onBytes(func(x, y int64) int64 { return f(x, x, y) }, text, name, "%x, %x, %y")
		l.onBytes(func(x, y int64) int64 { return f(x, x*y, y) }, text, name, "%x, %z, %y")
		l.onBytes(func(x, y int64) int64 { return f(x, y, x*y) }, text, name, "%x, %y, %z")
	}
	funnel("fshl", func(high, low, by int64) int64 { return (high<<8 | u8(low)) << (by & 7) >> 8 })
	funnel("fshr", func(high, low, by int64) int64 { return (high<<8 | u8(low)) >> (by & 7) })
}

func (l *caseList) addAffine() {
	mod := func(x, y int64) int64 { return new(big.Int).Mod(big.NewInt(x), big.NewInt(y)).Int64() }
	divide := func(f func(x, y int64) int64, format string, args ...any) {
		l.add(ir.Index, ir.Index, func(x, y int64) (int64, bool) { return f(x, max(y, 1)), y > 0 }, format, args...).divides = positiveDivision
	}
	const apply = "%%r = affine.apply affine_map<(d)[s] -> (d %s s)>(%%x)[%%y]"
	divide(floorDiv, apply, "floordiv")
	divide(ceilDiv, apply, "ceildiv")
	divide(mod, apply, "mod")
	divide(floorDiv, "%%r, %%inner = affine.delinearize_index %%x into (%%y) : index, index")
	divide(mod, "%%outer, %%r = affine.delinearize_index %%x into (%%y) : index, index")
	l.add(ir.Index, ir.Index, total(func(x, y int64) int64 { return min(x, y) }), "%%r = affine.min affine_map<(d, e) -> (d, e)>(%%x, %%y)")
	l.add(ir.Index, ir.Index, total(func(x, y int64) int64 { return max(x, y) }), "%%r = affine.max affine_map<(d, e) -> (d, e)>(%%x, %%y)")
	l.add(ir.Index, ir.Index, total(func(x, y int64) int64 { return x%1000*7 + y%7 }),
		`%%most = index.constant 1000
		%%seven = index.constant 7
		%%i = index.rems %%x, %%most
		%%j = index.rems %%y, %%seven
		%%r = affine.linearize_index [%%i, %%j] by (7) : index`)
}
