package isel_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/isel/amd64"
)

// These tests give amd64's vector rules the shapes that they look for, which random programs seldom have.

// eachRegister checks some kernels at each level, for each size of register that it has.
func eachRegister(t *testing.T, add func(k *kernels, m machine, register int)) {
	testenv.Native(t)
	each(t, []machine{v2, v3, v4}, func(t *testing.T, m machine) {
		for register := 16; register <= 16<<m.Level; register *= 2 {
			var k kernels
			add(&k, m, register)
			k.check(t, m)
		}
	})
}

// somePicks returns a shuffle of n lanes that moves them in groups, and does alike to each run of those.
func somePicks(rng *rand.Rand, n int) []int {
	power := func(limit int) (p int) {
		for p = 1; p < limit && rng.IntN(2) == 0; {
			p *= 2
		}
		return p
	}
	group := power(n / 2)
	groups := n / group
	run := groups / power(groups/2)
	inputs, by, half, family := 1+rng.IntN(2), rng.IntN(run), rng.IntN(2), rng.IntN(9)
	within := func(i int) int {
		return []int{
			i + by, half*run/2 + i/2 + i%2*run, 2*i + half, half * by, i + rng.IntN(2)*run,
			rng.IntN(run) + 2*i/run*run, i&^1 + rng.IntN(2) + i%2*run, rng.IntN(2 * run), rng.IntN(2 * run),
		}[family] % (inputs * run)
	}
	pattern, repeats, swap := lanesOf(run, within), rng.IntN(3) > 0, pick(rng, 0, 0, groups)
	wide := lanesOf(groups, func(i int) int {
		if !repeats {
			pattern[i%run] = within(i % run)
		}
		return (i/run*run + pattern[i%run]%run + pattern[i%run]/run*groups) ^ swap
	})
	picks := lanesOf(n, func(i int) int { return wide[i/group]*group + i%group })
	for range pick(rng, 0, 0, 1, n) {
		picks[rng.IntN(n)] = pick(rng, -1, -1, -1, rng.IntN(2*n))
	}
	return picks
}

func TestAVXShuffles(t *testing.T) {
	t.Parallel()
	eachRegister(t, func(k *kernels, m machine, register int) {
		rng := rand.New(rand.NewPCG(uint64(m.Level), uint64(register)))
		for _, l := range slices.Concat(integerLanes, floatLanes) {
			l = l.in(register)
			for range 300 / l.size {
				picks, second := somePicks(rng, l.count()), pick(rng, "%b", "%b", "%b", "%b", "%a", "%zero", "%poison")
				k.addShuffle(l, second, picks)
			}
		}
	})
}

func TestAVXShufflesOfOneInstruction(t *testing.T) {
	for _, c := range []struct {
		m           machine
		lane, picks string
		want        string
	}{
		{v2, "i32", "3 2 1 0", "pshufd"},
		{v2, "i16", "0 1 10 11 4 5 6 7", "blendps"},
		{v2, "i16", "0 9 2 3 4 13 6 7", "pblendw"},
		{v2, "i16", "1 0 3 3 4 5 6 7", "pshuflw"},
		{v2, "i16", "0 1 2 -1 7 6 5 4", "pshufhw"},
		{v2, "i16", "4 12 5 13 6 14 7 15", "punpckhwd"},
		{v2, "i16", "9 10 11 12 13 14 15 0", "palignr"},
		{v2, "i16", "7 6 5 4 3 2 1 0", "pshufb"},
		{v2, "f32", "0 2 4 6", "shufps"},
		{v2, "f32", "0 1 2 5", "insertps"},
		{v3, "i16", "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "vpbroadcastw"},
		{v3, "f32", "0 8 1 9 4 12 5 13", "vunpcklps"},
		{v3, "f32", "0 1 2 3 8 9 10 11", "vinsertf128"},
		{v3, "f32", "4 5 6 7 12 13 14 15", "vperm2f128"},
		{v3, "f64", "3 2 1 0", "vpermq"},
		{v3, "f64", "1 4 2 7", "vshufpd"},
		{v4, "f64", "2 3 6 7 8 9 12 13", "vshuff32x4"},
		{v4, "f64", "3 4 5 6 7 8 9 10", "valignd"},
	} {
		var picks []int
		for field := range strings.FieldsSeq(c.picks) {
			picks = append(picks, 0)
			_, err := fmt.Sscan(field, &picks[len(picks)-1])
			require.NoError(t, err)
		}
		lanes := slices.Concat(integerLanes, floatLanes)
		l := lanes[slices.IndexFunc(lanes, func(l laneType) bool { return l.name == c.lane })]
		var k kernels
		k.addShuffle(l.in(len(picks)*l.size), "%b", picks)
		require.Regexp(t, `^kernel0:\n +`+c.want+` .*\n +ret\n$`, x86.Disassemble(c.m.compile(t, k.mlir.String()).Symbols[0]).String())
	}
}

func TestAVXHalvesAndBroadcasts(t *testing.T) {
	t.Parallel()
	eachRegister(t, func(k *kernels, _ machine, register int) {
		for _, l := range slices.Concat(integerLanes, floatLanes) {
			l = l.in(register)
			n, at := l.count(), func(i int) int64 { return l.at(distinctBytes, i) }
			for _, from := range []int{0, 1, n / 2, n - 1} {
				// Each %hN is the N bytes of %b that have that lane.
				halves := fmt.Sprintf("%%h%d = llvm.bitcast %%b : $T to $T\n", register)
				for part := l; part.register > 16; part.register /= 2 {
					half := l.in(part.register / 2)
					halves += fmt.Sprintf("%%h%d = \"simd.half\"(%%h%d) <{index = %d}> : (%s) -> %s\n",
						half.register, part.register, from/half.count()%2, part.vector(), half.vector())
				}
				lane := halves + fmt.Sprintf("%%x = \"simd.lane\"(%%h16) <{index = %d}> : (%s) -> $E\n", from%l.in(16).count(), l.in(16).vector())
				for size := 16; size <= register; size *= 2 {
					part := l.in(size)
					first := from / part.count() * part.count()
					k.add(l, part, distinctBytes, lane+`%r = "simd.splat"(%x) : ($E) -> $R`, func(int) int64 { return at(n + from) })
					k.add(l, part, distinctBytes, halves+fmt.Sprintf("llvm.store %%h%d, %%p : $R, !llvm.ptr\n%%r = llvm.load %%p : !llvm.ptr -> $R", size),
						func(i int) int64 { return at(n + first + i) })
					if 2*size == register {
						k.add(l, l, distinctBytes, halves+fmt.Sprintf("%%x = llvm.load %%p : !llvm.ptr -> %s\n%%r = \"simd.join\"(%%h%d, %%x) : (%[1]s, %[1]s) -> $T", part.vector(), size),
							func(i int) int64 { return []int64{at(n + first + i), at(i % part.count())}[2*i/n] })
					}
				}
			}
			if l.name[0] == 'i' {
				const repeated = "%q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, $E\n%x = llvm.load %q : !llvm.ptr -> $E\n%s = \"simd.splat\"(%x) : ($E) -> $T\n"
				k.add(l, l, distinctBytes, repeated+"%r = llvm.add %s, %b : $T", func(i int) int64 { return at(1) + at(n+i) })
				k.add(l, l, distinctBytes, repeated+"%r = llvm.xor %b, %s : $T", func(i int) int64 { return at(1) ^ at(n+i) })
				k.add(l, l, distinctBytes, "%x = llvm.mlir.constant(3 : $E) : $E\n%s = \"simd.splat\"(%x) : ($E) -> $T\n%r = llvm.ashr %a, %s : $T",
					func(i int) int64 { return l.signed(at(i)) >> 3 })
			}
		}
	})
}

func TestAVXSequencesOnBits(t *testing.T) {
	t.Parallel()
	eachRegister(t, func(k *kernels, _ machine, register int) {
		rng := rand.New(rand.NewPCG(5, uint64(register)))
		for _, l := range integerLanes {
			l, width := l.in(register), 8*l.size
			input := l.bytes(func(i int) int64 {
				if i >= l.count() {
					return rng.Int64N(int64(width))
				}
				return int64(rng.Uint64()>>(64-rng.IntN(width+1))) << pick(rng, 0, rng.IntN(width))
			})
			for body, want := range map[string]func(x uint64, n int64) int64{
				"llvm.intr.ctpop(%a) : ($T) -> $T":                             func(x uint64, _ int64) int64 { return int64(bits.OnesCount64(x)) },
				"llvm.intr.bitreverse(%a) : ($T) -> $T":                        func(x uint64, _ int64) int64 { return int64(bits.Reverse64(x) >> (64 - width)) },
				`"llvm.intr.ctlz"(%a) <{is_zero_poison = false}> : ($T) -> $T`: func(x uint64, _ int64) int64 { return int64(width - bits.Len64(x)) },
				`"llvm.intr.cttz"(%a) <{is_zero_poison = false}> : ($T) -> $T`: func(x uint64, _ int64) int64 { return int64(min(width, bits.TrailingZeros64(x))) },
				"llvm.shl %a, %b : $T":                                         func(x uint64, n int64) int64 { return int64(x << n) },
				"llvm.lshr %a, %b : $T":                                        func(x uint64, n int64) int64 { return int64(x >> n) },
				"llvm.ashr %a, %b : $T":                                        func(x uint64, n int64) int64 { return l.signed(int64(x)) >> n },
			} {
				k.add(l, l, input, "%r = "+body, func(i int) int64 { return want(uint64(l.at(input, i)), l.at(input, l.count()+i)) })
			}
		}
	})
}

// More vectors, masks and floats than there are registers live through some arithmetic, and perhaps a call.
func TestAVXUnderPressure(t *testing.T) {
	t.Parallel()
	const count = 40
	eachRegister(t, func(k *kernels, m machine, register int) {
		l := integerLanes[2].in(register)
		n, mask := l.count(), m.maskFor(l)
		at := func(i int) int64 { return l.at(distinctBytes, i) }
		k.mlir.WriteString(strings.ReplaceAll("llvm.func @twice(%x: $T) -> $T {\n%r = llvm.add %x, %x : $T\nllvm.return %r : $T }\n", "$T", l.vector()))
		k.mlir.WriteString("llvm.func @sched_yield() -> i32\n")
		for _, middle := range []string{
			"%sum0 = llvm.add %c, %c : $T\n",
			"%sum0 = llvm.call @twice(%c) : ($T) -> $T\n",
			"%unused = llvm.call @sched_yield() : () -> i32\n%sum0 = llvm.add %c, %c : $T\n",
		} {
			before := "%v0 = llvm.bitcast %a : $T to $T\n%f0 = llvm.mlir.constant(0.0 : f32) : f32\n%step = llvm.mlir.constant(1.0 : f32) : f32\n%limit = llvm.mlir.constant(20.0 : f32) : f32\n"
			var after string
			for i := 1; i <= count; i++ {
				names := strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1), "$M", mask)
				before += names.Replace(`%v# = llvm.add %v@, %b : $T
					%m# = "simd.icmp"(%v#, %c) <{predicate = 4}> : ($T, $T) -> $M
					%f# = llvm.fadd %f@, %step : f32
				`)
				after += names.Replace(`%small# = llvm.fcmp "olt" %f#, %limit : f32
					%g# = llvm.select %small#, %f#, %step : i1, f32
					%n# = llvm.fptosi %g# : f32 to i32
					%s# = "simd.splat"(%n#) : (i32) -> $T
					%t# = "simd.blend"(%m#, %v#, %s#) : ($M, $T, $T) -> $T
					%sum# = llvm.add %sum@, %t# : $T
				`)
			}
			k.add(l, l, distinctBytes, before+middle+after+fmt.Sprintf("%%r = llvm.bitcast %%sum%d : $T to $T", count), func(lane int) int64 {
				sum := 2 * at(2*n+lane)
				for i := int64(1); i <= count; i++ {
					switch v := at(lane) + i*at(n+lane); {
					case l.signed(v) > l.signed(at(2*n+lane)):
						sum += v
					case i < 20:
						sum += i
					default:
						sum++
					}
				}
				return sum
			})
		}
	})
}

func TestWideRegistersAreClearedUnlessPassed(t *testing.T) {
	const program = `llvm.func @narrow(vector<4xf32>)
		llvm.func @wide(vector<8xf32>)
		llvm.func @f(%p: !llvm.ptr) {
			%x = llvm.load %p : !llvm.ptr -> vector<8xf32>
			%y = llvm.load %p : !llvm.ptr -> vector<4xf32>
			llvm.call @narrow(%y) : (vector<4xf32>) -> ()
			llvm.call @wide(%x) : (vector<8xf32>) -> ()
			llvm.return
		}
		llvm.func @g(%x: vector<8xf32>) {
			llvm.call tail @wide(%x) : (vector<8xf32>) -> ()
			llvm.return
		}`
	var exits []string
	for _, sym := range v3.guarded().compile(t, program).Symbols {
		for line := range strings.Lines(x86.Disassemble(sym).String()) {
			if name := strings.Fields(line)[0]; slices.Contains([]string{"vzeroupper", "call", "jmp", "ret"}, name) {
				exits = append(exits, name)
			}
		}
	}
	require.Equal(t, "vzeroupper call call vzeroupper ret vzeroupper call jmp vzeroupper call", strings.Join(exits, " "))
}

func (k *kernels) addChoicesOfFloats(m machine, l laneType) {
	n, mask := l.count(), m.maskFor(l)
	values := []float64{0, math.Copysign(0, -1), math.NaN(), 2, -3}
	value := func(i int) float64 { return values[(i+i/n*(i/5+1))%len(values)] }
	input := l.bytes(func(i int) int64 { return l.bits(value(i)) })
	const others = "%two = llvm.mlir.constant(dense<2.0> : $T) : $T\n%zero = llvm.mlir.constant(dense<-0.0> : $T) : $T\n%first = llvm.load %p : !llvm.ptr -> $T\n"
	for _, p := range amd64.Vectors(m.Level).FloatPredicates {
		for _, operands := range [][4]string{
			{"%a", "%b", "%a", "%b"}, {"%a", "%b", "%b", "%a"}, {"%two", "%a", "%a", "%two"}, {"%a", "%zero", "%a", "%zero"}, {"%first", "%b", "%a", "%c"},
		} {
			body := fmt.Sprintf("%%m = \"simd.fcmp\"(%s, %s) <{predicate = %d}> : ($T, $T) -> %s\n%%r = \"simd.blend\"(%%m, %s, %s) : (%[4]s, $T, $T) -> $T",
				operands[0], operands[1], p, mask, operands[2], operands[3])
			k.add(l, l, input, others+body, func(i int) int64 {
				named := map[string]float64{"%a": value(i), "%first": value(i), "%b": value(n + i), "%c": value(2*n + i), "%two": 2, "%zero": values[1]}
				if p.Holds(named[operands[0]], named[operands[1]]) {
					return l.bits(named[operands[2]])
				}
				return l.bits(named[operands[3]])
			})
		}
	}
}

// A choice between the floats that are compared is one instruction only where zeros and NaNs come out the same.
func TestAVXChoicesOfFloats(t *testing.T) {
	t.Parallel()
	testenv.Native(t)
	each(t, []machine{v2, v3, v4}, func(t *testing.T, m machine) {
		var k kernels
		for _, l := range floatLanes {
			k.addChoicesOfFloats(m, l.in(16<<m.Level))
		}
		k.check(t, m)
	})
}

func (m machine) maskFor(l laneType) string {
	if m.Level == amd64.V4 {
		return fmt.Sprintf("vector<%dxi1>", l.count())
	}
	return fmt.Sprintf("vector<%dxi%d>", l.count(), 8*l.size)
}
