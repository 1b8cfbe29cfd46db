package isel_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A laneType is one of the six that a register can have, and the size of that.
type laneType struct {
	name           string
	size, register int
}

var (
	integerLanes = []laneType{{"i8", 1, 16}, {"i16", 2, 16}, {"i32", 4, 16}, {"i64", 8, 16}}
	floatLanes   = []laneType{{"f32", 4, 16}, {"f64", 8, 16}}
)

func (l laneType) in(register int) laneType { return laneType{l.name, l.size, register} }
func (l laneType) count() int               { return l.register / l.size }
func (l laneType) vector() string           { return fmt.Sprintf("vector<%dx%s>", l.count(), l.name) }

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
	all      []kernel
	mlir     strings.Builder
	register int // The size of the largest.
}

// add takes a body in which $T and $R are the types of the inputs and the result, $E is a lane
// of $T, and $2 is the type of an op on two of it.
func (k *kernels) add(in, result laneType, input []byte, body string, want func(i int) int64) {
	text := fmt.Sprintf("llvm.func @kernel%d(%%a: $T, %%b: $T, %%c: $T, %%p: !llvm.ptr) -> $R {\n%s\nllvm.return %%r : $R }\n", len(k.all), body)
	text = strings.NewReplacer("$T", in.vector(), "$R", result.vector(), "$E", in.name).Replace(strings.ReplaceAll(text, "$2", "($T, $T) -> $T"))
	k.mlir.WriteString(text)
	k.register = max(k.register, in.register, result.register)
	added := kernel{body: text, input: input[:3*in.register], result: result}
	for i := range result.count() {
		added.want = append(added.want, want(i))
	}
	k.all = append(k.all, added)
}

func (k *kernels) check(t *testing.T, m machine) {
	m.CheckAllocation = true
	var names, rows []string
	for i, kernel := range k.all {
		names = append(names, fmt.Sprint("kernel", i))
		rows = append(rows, fmt.Sprintf(`{kernel%d, {"%s"}}`, i, strings.ReplaceAll(fmt.Sprintf(" % x", kernel.input), " ", `\x`)))
	}
	lines := strings.Fields(m.runWithC(t, k.mlir.String(), map[int]string{32: `#pragma GCC target("avx")`, 64: `#pragma GCC target("avx512f")`}[k.register]+`
		#include <stdio.h>
		typedef unsigned char V __attribute__((vector_size(`+fmt.Sprint(k.register)+`)));
		typedef V kernel(V, V, V, void *);
		kernel `+strings.Join(names, ", ")+`;
		struct { kernel *f; union { char bytes[3*sizeof(V) + 1]; V v[3]; } in; } rows[] = {`+strings.Join(rows, ",\n")+`};
		int main(void) {
			for (int i = 0; i < sizeof rows / sizeof *rows; i++) {
				V *in = rows[i].in.v, r = rows[i].f(in[0], in[1], in[2], in);
				for (int j = 0; j < sizeof r; j++) printf("%02x", r[j]);
				puts("");
			}
		}`))
	require.Len(t, lines, len(k.all))
	for n, kernel := range k.all {
		got, err := hex.DecodeString(lines[n])
		require.NoError(t, err)
		for i, want := range kernel.want {
			if l := kernel.result; want != unchecked && l.signed(want) != l.signed(l.at(got, i)) {
				t.Fatalf("lane %d is %#x, not %#x, in %s on %x", i, l.at(got, i), want, kernel.body, kernel.input)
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

var distinctBytes = integerLanes[0].in(64).bytes(func(i int) int64 { return int64(0x71 + 5*i) })

// addShuffle shuffles %a and a second input, which may also be %zero or %poison.
func (k *kernels) addShuffle(l laneType, second string, picks []int) {
	const others = "%zero = llvm.mlir.zero : $T\n%poison = llvm.mlir.poison : $T\n"
	n := l.count()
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

func TestLaneMoves(t *testing.T) {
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
	each(t, vectorMachines, k.check)
}
