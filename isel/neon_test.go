package isel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// These tests give arm64's vector rules the shapes that they look for, which random programs seldom have.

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

func TestNEONShuffles(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 2))
	var k kernels
	var short []int // The kernels that need one instruction at most.
	for narrowest, l := range integerLanes {
		n := l.count()
		for _, wide := range integerLanes[narrowest:] {
			for _, widePicks := range permutations(wide.count()) {
				ratio := wide.size / l.size
				for _, renumber := range []func(int) int{func(i int) int { return i }, func(i int) int { return i ^ n }, func(i int) int { return i % n }} {
					picks := lanesOf(n, func(i int) int { return renumber(widePicks[i/ratio]*ratio + i%ratio) })
					for range rng.IntN(3) {
						picks[rng.IntN(n)] = -1
					}
					short = append(short, len(k.all))
					k.addShuffle(l, "%b", picks)

					picks = slices.Clone(picks)
					for range 1 + rng.IntN(2) {
						picks[rng.IntN(n)] = rng.IntN(2 * n)
					}
					k.addShuffle(l, pick(rng, "%b", "%b", "%b", "%a", "%zero", "%poison"), picks)
				}
			}
		}
		for range 60 {
			limit := pick(rng, 0, n, n, 2*n, 2*n, 2*n, 2*n)
			k.addShuffle(l, pick(rng, "%b", "%b", "%a", "%zero", "%poison"), lanesOf(n, func(int) int { return rng.IntN(limit+1) - 1 }))
		}
	}
	k.check(t, aapcs)
	symbols := aapcs.compile(t, k.mlir.String()).Symbols
	for _, i := range short {
		require.LessOrEqual(t, len(symbols[i].Data), 8, k.all[i].body)
	}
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
	k.check(t, aapcs)
}
