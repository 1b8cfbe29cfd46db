package isel_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests give arm64's vector rules the shapes that they look for, which random programs seldom have.

// A laneType is one of the six that a register can have.
type laneType struct {
	name string
	size int
}

var (
	integerLanes = []laneType{{"i8", 1}, {"i16", 2}, {"i32", 4}, {"i64", 8}}
	floatLanes   = []laneType{{"f32", 4}, {"f64", 8}}
)

func (l laneType) count() int     { return 16 / l.size }
func (l laneType) vector() string { return fmt.Sprintf("vector<%dx%s>", l.count(), l.name) }

// at returns a lane of some bytes, without its sign.
func (l laneType) at(bytes []byte, i int) int64 {
	var word [8]byte
	copy(word[:], bytes[i*l.size:][:l.size])
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (l laneType) signed(x int64) int64 { return x << (64 - 8*l.size) >> (64 - 8*l.size) }

func (l laneType) float(x int64) float64 {
	if l.size == 4 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(uint64(x))
}

func (l laneType) bits(x float64) int64 {
	if l.size == 4 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

func (l laneType) bytes(lanes func(i int) int64) (bytes []byte) {
	for i := range 3 * l.count() {
		bytes = append(bytes, binary.LittleEndian.AppendUint64(nil, uint64(lanes(i)))[:l.size]...)
	}
	return bytes
}

// unchecked is the value of a lane that may hold anything.
const unchecked = math.MinInt64 + 12345

// A kernel makes %r from the vectors %a, %b and %c, which are also in a row at %p.
type kernel struct {
	body   string
	input  []byte
	result laneType
	want   []int64
}

type kernels struct {
	all  []kernel
	mlir strings.Builder
}

// add takes a body in which $T and $R are the types of the inputs and the result, $E is a lane
// of $T, and $2 is the type of an op on two of it.
func (k *kernels) add(in, result laneType, input []byte, body string, want func(i int) int64) {
	text := fmt.Sprintf("llvm.func @kernel%d(%%a: $T, %%b: $T, %%c: $T, %%p: !llvm.ptr) -> $R {\n%s\nllvm.return %%r : $R }\n", len(k.all), body)
	text = strings.NewReplacer("$T", in.vector(), "$R", result.vector(), "$E", in.name).Replace(strings.ReplaceAll(text, "$2", "($T, $T) -> $T"))
	k.mlir.WriteString(text)
	added := kernel{body: text, input: input, result: result}
	for i := range result.count() {
		added.want = append(added.want, want(i))
	}
	k.all = append(k.all, added)
}

func (k *kernels) check(t *testing.T) {
	var names, rows []string
	for i, kernel := range k.all {
		names = append(names, fmt.Sprint("kernel", i))
		rows = append(rows, fmt.Sprintf(`{kernel%d, {"%s"}}`, i, strings.ReplaceAll(fmt.Sprintf(" % x", kernel.input), " ", `\x`)))
	}
	lines := strings.Fields(aapcs.runWithC(t, k.mlir.String(), `#include <stdio.h>
		typedef unsigned char V __attribute__((vector_size(16)));
		typedef V kernel(V, V, V, void *);
		kernel `+strings.Join(names, ", ")+`;
		struct { kernel *f; union { char bytes[49]; V v[3]; } in; } rows[] = {`+strings.Join(rows, ",\n")+`};
		int main(void) {
			for (int i = 0; i < sizeof rows / sizeof *rows; i++) {
				V *in = rows[i].in.v, r = rows[i].f(in[0], in[1], in[2], in);
				for (int j = 0; j < 16; j++) printf("%02x", r[j]);
				puts("");
			}
		}`))
	require.Len(t, lines, len(k.all))
	for n, kernel := range k.all {
		got, err := hex.DecodeString(lines[n])
		require.NoError(t, err)
		for i, want := range kernel.want {
			if l := kernel.result; want != unchecked {
				require.Equal(t, l.signed(want), l.signed(l.at(got, i)), "lane %d of %s on %x", i, kernel.body, kernel.input)
			}
		}
	}
}

func shuffleText(result, x, y string, picks []int) string {
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(picks), "[]"), " ", ", ")
	return fmt.Sprintf("%s = \"simd.shuffle\"(%s, %s) <{picks = array<i32: %s>}> : $2\n", result, x, y, list)
}

func lanesOf(n int, lane func(i int) int) (lanes []int) {
	for i := range n {
		lanes = append(lanes, lane(i))
	}
	return lanes
}

// permutations returns the shuffles of n lanes that NEON has an instruction for.
func permutations(n int) (all [][]int) {
	for part := range 2 {
		var zip, transpose []int
		for i := range n / 2 {
			zip, transpose = append(zip, part*n/2+i, n+part*n/2+i), append(transpose, 2*i+part, n+2*i+part)
		}
		all = append(all, zip, transpose, lanesOf(n, func(i int) int { return 2*i + part }))
	}
	for k := range n {
		all = append(all, lanesOf(n, func(int) int { return k }), lanesOf(n, func(i int) int { return k + i }))
	}
	for group := 2; group < n; group *= 2 {
		all = append(all, lanesOf(n, func(i int) int { return i/group*group + group - 1 - i%group }))
	}
	return all
}

var distinctBytes = integerLanes[0].bytes(func(i int) int64 { return int64(0x71 + 5*i) })

func TestNEONShuffles(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	var k kernels
	var short []int // The kernels that need one instruction at most.
	for narrowest, l := range integerLanes {
		n := l.count()
		add := func(second string, picks []int) {
			const others = "%zero = llvm.mlir.zero : $T\n%poison = llvm.mlir.poison : $T\n"
			k.add(l, l, distinctBytes, others+shuffleText("%r", "%a", second, picks), func(i int) int64 {
				switch from := picks[i]; {
				case from < 0 || from >= n && second == "%poison":
					return unchecked
				case from >= n && second == "%zero":
					return 0
				case second == "%a":
					return l.at(distinctBytes, from%n)
				default:
					return l.at(distinctBytes, from)
				}
			})
		}
		for _, wide := range integerLanes[narrowest:] {
			for _, widePicks := range permutations(wide.count()) {
				ratio := wide.size / l.size
				for _, renumber := range []func(int) int{func(i int) int { return i }, func(i int) int { return i ^ n }, func(i int) int { return i % n }} {
					picks := lanesOf(n, func(i int) int { return renumber(widePicks[i/ratio]*ratio + i%ratio) })
					for range rng.IntN(3) {
						picks[rng.IntN(n)] = -1
					}
					short = append(short, len(k.all))
					add("%b", picks)

					picks = slices.Clone(picks)
					for range 1 + rng.IntN(2) {
						picks[rng.IntN(n)] = rng.IntN(2 * n)
					}
					add(pick(rng, "%b", "%b", "%b", "%a", "%zero", "%poison"), picks)
				}
			}
		}
		for range 60 {
			limit := pick(rng, 0, n, n, 2*n, 2*n, 2*n, 2*n)
			add(pick(rng, "%b", "%b", "%a", "%zero", "%poison"), lanesOf(n, func(int) int { return rng.IntN(limit+1) - 1 }))
		}
	}
	k.check(t)
	symbols := aapcs.compile(t, k.mlir.String()).Symbols
	for _, i := range short {
		require.LessOrEqual(t, len(symbols[i].Data), 8, k.all[i].body)
	}
}

func TestNEONLaneMoves(t *testing.T) {
	t.Parallel()
	var k kernels
	for _, l := range slices.Concat(integerLanes, floatLanes) {
		n, at := l.count(), func(i int) int64 { return l.at(distinctBytes, i) }
		for _, from := range []int{0, n - 1} {
			lane := fmt.Sprintf("\"simd.lane\"(%%b) <{index = %d}> : ($T) -> $E\n", from)
			address := fmt.Sprintf("%%q = llvm.getelementptr %%p[%d] : (!llvm.ptr) -> !llvm.ptr, $E\n", n+from)
			// Each sets %x to the same lane of %b.
			for _, scalar := range []string{
				"%x = " + lane,
				address + "%x = llvm.load %q : !llvm.ptr -> $E\n",
				address + "%x = llvm.load volatile %q : !llvm.ptr -> $E\n",
				"%y = " + lane + "llvm.store %y, %p : $E, !llvm.ptr\n%x = llvm.load %p : !llvm.ptr -> $E\n",
				"%y = " + lane + "llvm.br ^next(%y : $E)\n^next(%x: $E):\n",
			} {
				k.add(l, l, distinctBytes, scalar+`%r = "simd.splat"(%x) : ($E) -> $T`, func(int) int64 { return at(n + from) })
				for _, to := range []int{0, n - 1} {
					for _, base := range []string{"%a", "%zero", "%poison"} {
						body := fmt.Sprintf("%%zero = llvm.mlir.zero : $T\n%%poison = llvm.mlir.poison : $T\n%s"+
							`%%r = "simd.with_lane"(%s, %%x) <{index = %d}> : ($T, $E) -> $T`, scalar, base, to)
						k.add(l, l, distinctBytes, body, func(i int) int64 {
							if i == to {
								return at(n + from)
							}
							return map[string]int64{"%a": at(i), "%poison": unchecked}[base]
						})
					}
				}
			}
		}
	}
	k.check(t)
}

func (k *kernels) addIntegerFolds(l laneType, input []byte) {
	n := l.count()
	a, b, c := func(i int) int64 { return l.at(input, i) }, func(i int) int64 { return l.at(input, n+i) }, func(i int) int64 { return l.at(input, 2*n+i) }
	add := func(body string, want func(i int) int64) {
		k.add(l, l, input, "%zero = llvm.mlir.zero : $T\n%ones = llvm.mlir.constant(dense<-1> : $T) : $T\n"+body, want)
	}
	choose := func(condition bool, yes, no int64) int64 { return map[bool]int64{true: yes, false: no}[condition] }

	for factor, define := range []string{"%f = llvm.bitcast %b : $T to $T\n", shuffleText("%f", "%a", "%b", slices.Repeat([]int{2*n - 1}, n))} {
		product := func(i int) int64 { return a(i) * b(max(i, factor*(n-1))) }
		add(define+"%r = llvm.mul %f, %a : $T", product)
		add(define+"%m = llvm.mul %a, %f : $T\n%r = llvm.add %m, %c : $T", func(i int) int64 { return c(i) + product(i) })
		add(define+"%m = llvm.mul %a, %f : $T\n%r = llvm.sub %c, %m : $T", func(i int) int64 { return c(i) - product(i) })
	}
	add("%r = llvm.sub %zero, %a : $T", func(i int) int64 { return -a(i) })
	add("%n = llvm.xor %a, %ones : $T\n%r = llvm.and %n, %b : $T", func(i int) int64 { return b(i) &^ a(i) })
	add("%n = llvm.xor %ones, %a : $T\n%r = llvm.or %b, %n : $T", func(i int) int64 { return b(i) | ^a(i) })
	add("%s = llvm.mlir.constant(dense<3> : $T) : $T\n%r = llvm.ashr %a, %s : $T", func(i int) int64 { return l.signed(a(i)) >> 3 })

	const isZero = "%x = llvm.and %a, %b : $T\n%m = \"simd.icmp\"(%x, %zero) <{predicate = 0}> : $2\n"
	add(isZero+"%r = llvm.xor %m, %ones : $T", func(i int) int64 { return choose(a(i)&b(i) != 0, -1, 0) })
	for _, arms := range [][2]string{{"%b", "%c"}, {"%zero", "%c"}, {"%b", "%zero"}, {"%a", "%c"}, {"%c", "%a"}} {
		arm := func(which, i int) int64 { return map[string]int64{"%a": a(i), "%b": b(i), "%c": c(i)}[arms[which]] }
		blend := fmt.Sprintf("\"simd.blend\"(%%m, %s, %s) : ($T, $T, $T) -> $T\n", arms[0], arms[1])
		add(isZero+"%s = "+blend+"%r = llvm.add %s, %m : $T", func(i int) int64 { return choose(a(i)&b(i) == 0, arm(0, i)-1, arm(1, i)) })
		add(isZero+"%n = llvm.xor %m, %ones : $T\n%r = "+strings.Replace(blend, "%m", "%n", 1), func(i int) int64 { return choose(a(i)&b(i) != 0, arm(0, i), arm(1, i)) })
	}
	for predicate, holds := range map[int]func(x, y int64) bool{
		2: func(x, y int64) bool { return x < y }, 3: func(x, y int64) bool { return x <= y },
		4: func(x, y int64) bool { return x > y }, 5: func(x, y int64) bool { return x >= y },
	} {
		add(fmt.Sprintf(`%%r = "simd.icmp"(%%a, %%zero) <{predicate = %d}> : $2`, predicate), func(i int) int64 { return choose(holds(l.signed(a(i)), 0), -1, 0) })
	}
}

func (k *kernels) addWideningFolds(l, wide laneType, input []byte) {
	n, word := l.count(), integerLanes[3]
	last := l.at(input, n-1)
	for cast, want := range map[string]int64{"zext": last, "sext": l.signed(last)} {
		k.add(l, word, input, fmt.Sprintf(`%%x = "simd.lane"(%%a) <{index = %d}> : ($T) -> $E
			%%y = llvm.%s %%x : $E to i64
			%%r = "simd.splat"(%%y) : (i64) -> $R`, n-1, cast), func(int) int64 { return want })
	}
	for variant := range 16 {
		var body string
		var operand [2]func(i int) int64
		for which, name := range []string{"a", "b"} {
			signed, half := variant>>which&1, variant>>(2+which)&1
			body += shuffleText("%h"+name, "%"+name, "%c", lanesOf(n, func(i int) int { return half*n/2 + i })) +
				fmt.Sprintf("%%w%s = \"simd.%cext\"(%%h%[1]s) : ($T) -> $R\n", name, "zs"[signed])
			operand[which] = func(i int) int64 {
				x := l.at(input, which*n+half*n/2+i)
				return []int64{x, l.signed(x)}[signed]
			}
		}
		body += "%sum = llvm.bitcast %c : $T to $R\n"
		x, y, sum := operand[0], operand[1], func(i int) int64 { return wide.at(input, n+i) }
		k.add(l, wide, input, body+"%r = llvm.mul %wa, %wb : $R", func(i int) int64 { return x(i) * y(i) })
		k.add(l, wide, input, body+"%m = llvm.mul %wa, %wb : $R\n%r = llvm.add %sum, %m : $R", func(i int) int64 { return sum(i) + x(i)*y(i) })
		k.add(l, wide, input, body+"%r = llvm.add %wa, %sum : $R", func(i int) int64 { return sum(i) + x(i) })
	}
}

func (k *kernels) addFloatFolds(l laneType) {
	n, value := l.count(), func(i int) float64 { return float64(i*i) - 2.5 }
	input := l.bytes(func(i int) int64 { return l.bits(value(i)) })
	for factor, define := range []string{"%f = llvm.bitcast %b : $T to $T\n", fmt.Sprintf("%%x = \"simd.lane\"(%%b) <{index = %d}> : ($T) -> $E\n%%f = \"simd.splat\"(%%x) : ($E) -> $T\n", n-1)} {
		product := func(i int) float64 { return value(i) * value(n+max(i, factor*(n-1))) }
		k.add(l, l, input, define+"%r = llvm.fmul %f, %a : $T", func(i int) int64 { return l.bits(product(i)) })
		for operands, sign := range map[string]float64{"%a, %f": 1, "%n, %f": -1, "%f, %n": -1} {
			k.add(l, l, input, define+"%n = llvm.fneg %a : $T\n%r = llvm.intr.fma("+operands+", %c) : ($T, $T, $T) -> $T",
				func(i int) int64 { return l.bits(value(2*n+i) + sign*product(i)) })
		}
	}

	// A signalling NaN is passed over like any other.
	signalling := l.bits(math.Inf(1)) + 1
	input = l.bytes(func(i int) int64 { return []int64{signalling, l.bits(value(i))}[(i+i/n)%2] })
	number := func(i int) int64 { return l.bits(value(i + n*(1-i%2))) }
	k.add(l, l, input, "%r = llvm.intr.minnum(%a, %b) : $2", number)
	k.add(l, l, input, fmt.Sprintf("%%k = llvm.mlir.constant(dense<%#x> : $T) : $T\n%%r = llvm.intr.maxnum(%%k, %%a) : $2", signalling),
		func(i int) int64 { return []int64{unchecked, number(i)}[i%2] })
	k.add(l, l, input, "%x = llvm.intr.vector.reduce.fmax(%a) : ($T) -> $E\n%r = \"simd.splat\"(%x) : ($E) -> $T", func(int) int64 { return l.bits(value(n - 1)) })
}

func TestNEONFolds(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 4))
	var k kernels
	for i, l := range integerLanes {
		for range 2 {
			k.addIntegerFolds(l, l.bytes(func(int) int64 { return pick(rng, 0, int64(rng.Uint64()), int64(rng.Uint64())) }))
		}
		if l.size < 8 {
			k.addWideningFolds(l, integerLanes[i+1], l.bytes(func(i int) int64 { return int64(rng.Uint64()) | int64(i%2)<<(8*l.size-1) }))
		}
	}
	for _, l := range floatLanes {
		k.addFloatFolds(l)
	}
	single, double := floatLanes[0], floatLanes[1]
	input := double.bytes(func(i int) int64 { return double.bits(0.1 * float64(i)) })
	k.add(double, single, input, `%x = "simd.fptrunc"(%a) : ($T) -> $R
		%y = "simd.fptrunc"(%b) : ($T) -> $R
		%r = "simd.shuffle"(%x, %y) <{picks = array<i32: 0, 1, 4, 5>}> : ($R, $R) -> $R`, func(i int) int64 { return single.bits(double.float(double.at(input, i))) })
	k.check(t)
}
