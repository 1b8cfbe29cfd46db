package endtoend_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

var kernels = testenv.Count[uint64]("kernels", 36, 150, "how many random loops over arrays to run")

// wideVectors is a machine on which any loop that can be vectorised should be.
var wideVectors = ksc.Options{Target: ksc.Target{Arch: asm.AMD64}, CPU: ksc.X86V4}

// A kernel is a random function of three arrays that may overlap, %a0 to %a2, and a table %m. T is their element.
type kernel struct {
	*rand.Rand
	strings.Builder
	isFloat bool
	names   int
	values  []string
}

func oneOf(k *kernel, choices ...string) string { return choices[k.IntN(len(choices))] }

func (k *kernel) def(format string, args ...any) string {
	k.names++
	fmt.Fprintf(k, "%%v%d = %s\n", k.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", k.names)
}

func (k *kernel) value() string { return k.values[len(k.values)-1-k.IntN(min(len(k.values), 4))] }

func (k *kernel) operator() string {
	if k.isFloat {
		return oneOf(k, "addf", "subf", "mulf", "maximumf", "minimumf")
	}
	return oneOf(k, "addi", "addi", "subi", "muli", "xori", "andi", "ori", "maxsi", "minui")
}

func (k *kernel) place(counter string) string {
	moved := func() string {
		return k.def("arith.%s %s, %s : index", oneOf(k, "addi", "subi"), counter, oneOf(k, "%c1", "%c2", "%c3", "%k", "%c20"))
	}
	if k.IntN(8) == 0 {
		counter = k.def("arith.subi %%c190, %s : index", counter)
	}
	array := "%a" + oneOf(k, "0", "0", "1", "2")
	switch k.IntN(12) {
	case 0:
		return fmt.Sprintf("%%m[%s, %s] : memref<200x4xT>", oneOf(k, counter, "%k", "%c1"), oneOf(k, "%c1", "%c2", "%k"))
	case 1, 2:
		return fmt.Sprintf("%s[%s] : !view", array, oneOf(k, "%k", "%c2", "%c20", "%high"))
	case 3, 4, 5:
		return fmt.Sprintf("%s[%s] : !view", array, moved())
	}
	return fmt.Sprintf("%s[%s] : !view", array, counter)
}

func (k *kernel) condition() string {
	if k.isFloat {
		return k.def("arith.cmpf olt, %s, %s : T", k.value(), k.value())
	}
	return k.def("arith.cmpi slt, %s, %s : T", k.value(), k.value())
}

func (k *kernel) statements(counter string, depth int) {
	for range 1 + k.IntN(6) {
		switch n := k.IntN(24); {
		case n < 8:
			k.values = append(k.values, k.def("memref.load %s", k.place(counter)))
		case n < 12:
			fmt.Fprintf(k, "memref.store %s, %s\n", k.value(), k.place(counter))
		case n < 14:
			place := k.place(counter)
			old := k.def("memref.load %s", place)
			fmt.Fprintf(k, "memref.store %s, %s\n", k.def("arith.%s %s, %s : T", k.operator(), old, k.value()), place)
		case n < 15 && !k.isFloat:
			k.values = append(k.values, k.def("arith.index_cast %s : index to T", counter))
		case n < 16 && !k.isFloat && k.IntN(2) == 0:
			divisor := k.def("arith.constant %s : T", oneOf(k, "2", "8", "7", "-3"))
			k.values = append(k.values, k.def("arith.%s %s, %s : T", oneOf(k, "divsi", "divui", "remsi", "remui"), k.value(), divisor))
		case n < 16:
			k.values = append(k.values, k.def("arith.select %s, %s, %s : T", k.condition(), k.value(), k.value()))
		case n < 17 && depth < 2:
			fmt.Fprintf(k, "scf.if %s {\n", k.condition())
			k.nested(func() { k.statements(counter, depth+1) })
		case n < 18 && depth < 2:
			k.loop(depth + 1)
		default:
			k.values = append(k.values, k.def("arith.%s %s, %s : T", k.operator(), k.value(), k.value()))
		}
	}
}

func (k *kernel) nested(body func()) {
	outer := len(k.values)
	body()
	k.values = k.values[:outer]
	k.WriteString("}\n")
}

func (k *kernel) loop(depth int) {
	counter, sum := fmt.Sprintf("%%i%d", depth), fmt.Sprintf("%%sum%d", depth)
	bounds, start := oneOf(k, "%low to %high", "%low to %high", "%low to %high", "%c20 to %c23", "%c20 to %c90"), k.value()
	yield := "scf.yield %s : T\n"
	var result string
	if k.IntN(3) > 0 {
		result = k.def("scf.for %s = %s step %%c1 iter_args(%s = %s) -> T {", counter, bounds, sum, start)
	} else {
		from, to, _ := strings.Cut(bounds, " to ")
		predicate, step := oneOf(k, "slt", "sle"), "addi"
		if k.IntN(2) == 0 {
			from, to, predicate, step = to, from, oneOf(k, "sgt", "sge"), "subi"
		}
		k.names++
		result = fmt.Sprintf("%%v%d", k.names)
		fmt.Fprintf(k, `%s, %[1]s_end = scf.while (%[2]s = %[3]s, %[4]s = %[5]s) : (index, T) -> (T, index) {
			%%more%[9]d = arith.cmpi %[6]s, %[2]s, %[7]s : index
			scf.condition(%%more%[9]d) %[4]s, %[2]s : T, index
		} do { ^body(%[4]s: T, %[2]s: index):
			%%next%[9]d = arith.%[8]s %[2]s, %%c1 : index
			`, result, counter, from, sum, start, predicate, to, step, depth)
		yield = fmt.Sprintf("scf.yield %%%%next%d, %%s : index, T\n", depth)
		defer fmt.Fprintf(k, "memref.store %s, %%a2[%[1]s_end] : !view\n", result)
	}
	k.nested(func() {
		k.statements(counter, depth)
		combine := func() string { return k.def("arith.%s %s, %s : T", k.operator(), sum, k.value()) }
		next := sum
		switch k.IntN(6) {
		case 0:
			next = k.value()
		case 1:
			next = k.def("scf.if %s -> T {", k.condition())
			fmt.Fprintf(k, "scf.yield %s : T } else { scf.yield %s : T }\n", combine(), sum)
		case 2, 3:
			next = combine()
		}
		fmt.Fprintf(k, yield, next)
	})
	k.values = append(k.values, result)
}

func randomKernel(seed uint64) string {
	k := &kernel{Rand: rand.New(rand.NewPCG(seed, 3)), values: []string{"%x"}}
	t := oneOf(k, "i8", "i16", "i32", "i32", "i64", "f32", "f64")
	k.isFloat = t[0] == 'f'
	k.statements("%low", 1)
	k.loop(0)
	k.statements("%high", 1)
	fromBits := map[bool]string{false: "index_cast %mixed : index", true: "sitofp %small : i8"}[k.isFloat]
	offset := func() int { return k.IntN(2)*200 + []int{0, 0, 1, 2, 7, 64, k.IntN(70)}[k.IntN(7)] }
	var constants string
	for _, n := range []int{0, 1, 2, 3, 20, 23, 90, 190, 200, 500} {
		constants += fmt.Sprintf("%%c%d = arith.constant %[1]d : index\n", n)
	}
	return strings.NewReplacer("CONSTANTS", constants, "T", t).Replace(fmt.Sprintf(`!view = memref<200xT, strided<[1], offset: ?>>
		func.func private @kernel(%%a0: !view, %%a1: !view, %%a2: !view, %%m: memref<200x4xT>, %%low: index, %%high: index, %%k: index, %%x: T) -> T attributes {no_inline} {
			CONSTANTS %s return %s : T
		}
		func.func @main() {
			CONSTANTS
			%%all = memref.alloc() : memref<800xT>
			%%c800 = arith.constant 800 : index
			scf.for %%i = %%c0 to %%c800 step %%c1 {
				%%square = arith.muli %%i, %%i : index
				%%mixed = arith.remui %%square, %%c500 : index
				%%small = arith.index_cast %%mixed : index to i8
				%%x = arith.%s to T
				memref.store %%x, %%all[%%i] : memref<800xT>
			}
			%%o0 = arith.constant %d : index
			%%o1 = arith.constant %d : index
			%%o2 = arith.constant %d : index
			%%low = arith.constant %d : index
			%%high = arith.constant %d : index
			%%a0 = memref.subview %%all[%%o0] [200] [1] : memref<800xT> to !view
			%%a1 = memref.subview %%all[%%o1] [200] [1] : memref<800xT> to !view
			%%a2 = memref.subview %%all[%%o2] [200] [1] : memref<800xT> to !view
			%%m = memref.expand_shape %%all [[0, 1]] output_shape [200, 4] : memref<800xT> into memref<200x4xT>
			%%x = memref.load %%all[%%c23] : memref<800xT>
			%%result = call @kernel(%%a0, %%a1, %%a2, %%m, %%low, %%high, %%c%d, %%x) : (!view, !view, !view, memref<200x4xT>, index, index, index, T) -> T
			vector.print %%result : T
			scf.for %%i = %%c0 to %%c800 step %%c1 {
				%%y = memref.load %%all[%%i] : memref<800xT>
				vector.print %%y : T
			}
			return
		}`, k.String(), k.value(), fromBits, offset(), offset(), offset(), 20+k.IntN(8), 20+k.IntN(150), k.IntN(4)))
}

func TestLoopsOverArraysThatMayOverlapKeepTheirMeaning(t *testing.T) {
	testenv.Native(t)
	vectorized := uint64(0)
	for seed := range kernels() {
		text := randomKernel(seed)
		var want, got, steps strings.Builder
		require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &want}}, ksc.Text("k.mlir", text)), text)
		options := ksc.Options{CPU: []ksc.CPU{ksc.X86V2, ksc.Native}[seed%2], Passes: passes.Options{VerifyEach: true}}
		if options.CPU.Check(ksc.DefaultTarget()) != nil {
			options.CPU = ksc.Native
		}
		require.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &got}, ksc.Text("k.mlir", text)), text)
		require.True(t, normalized(want.String()) == normalized(got.String()), "seed %d:\n%s", seed, text)

		require.NoError(t, ksc.Emit(&steps, ksc.LLVMDialect, ksc.Options{}, ksc.Text("k.mlir", text)))
		if kernel, _, _ := strings.Cut(steps.String(), "@main"); strings.Contains(kernel, "vector<") {
			vectorized++
		}
	}
	assert.Greater(t, vectorized, kernels()/10)
}

func TestLoopsThatCountInFloatsKeepTheirMeaning(t *testing.T) {
	testenv.Native(t)
	text := "extern printd(x); def binary : 1 (a b) b;\n"
	for i, counter := range []string{"i = 0, i < n", "i = 3, i < n, 7", "i = 0.5, i < n", "i = 0, i < n, 0.1"} {
		text += fmt.Sprintf(`def f%d(n) var s = 0.1, t in
			(for %s in t = (if i * 0.3 < 9 then t + 0.01 * (i + 0.7) else t * 0.999) : s = s + (i * 0.1 + 0.3) * (i * i - 0.2) * 0.3 + t) : printd(s) : printd(t);
			def g%[1]d(n) var s in (for %[2]s in s = s + (i * 0.37 + 0.3) * (i * 0.11 - 0.2) * ((i * 0.13 + 0.7) * i - 0.1) * (i + 0.9)) : printd(s * 1000000000000);
			(for n = 0, n < 130, 0.75 in f%[1]d(n) : g%[1]d(n)) : g%[1]d(0 - 5);
			`, i, counter)
	}
	var want, got, steps strings.Builder
	require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &want}}, ksc.Text("k.ks", text)))
	require.NoError(t, jit.Run(t.Context(), jit.Options{Output: &got}, ksc.Text("k.ks", text)))
	assert.Equal(t, want.String(), got.String())

	require.NoError(t, ksc.Emit(&steps, ksc.LLVMDialect, wideVectors, ksc.Text("k.ks", text)))
	for i := range 2 {
		_, function, _ := strings.Cut(steps.String(), fmt.Sprintf("llvm.func @g%d(", i))
		function, _, _ = strings.Cut(function, "llvm.func")
		assert.Contains(t, function, "vector<", i)
	}
}

// requireSameRun checks that a program prints what it does in the interpreter, and returns its llvm dialect.
func requireSameRun(t *testing.T, text string) string {
	t.Helper()
	testenv.Native(t)
	var want, got, lowered strings.Builder
	options, source := ksc.Options{Passes: passes.Options{VerifyEach: true}}, ksc.Text("k.mlir", text)
	require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &want}}, source), text)
	require.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &got}, source), text)
	require.Equal(t, want.String(), got.String(), text)
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, wideVectors, source))
	return lowered.String()
}

// atEveryDistance runs a loop on 36 elements of two arrays, as one slides over the other, and prints a hash of their memory.
const atEveryDistance = `func.func private @kernel(%from: memref<?xFROM>, %to: memref<?xi64>, %n: index) attributes {no_inline} {
	%c0 = arith.constant 0 : index
	%c1 = arith.constant 1 : index
	%last = arith.subi %n, %c1 : index
	scf.for %i = %c0 to %n step %c1 {
		%down = arith.subi %last, %i : index
		%y = memref.load %from[READ] : memref<?xFROM>
		%wide = WIDEN
		%next = arith.index_cast %i : index to i64
		%z = arith.addi %wide, %next : i64
		memref.store %z, %to[WRITTEN] : memref<?xi64>
	}
	return
}
func.func @main() {
	%c0 = arith.constant 0 : index
	%c1 = arith.constant 1 : index
	%c4 = arith.constant 4 : index
	%n = arith.constant 36 : index
	%middle = arith.constant 304 : index
	%end = arith.constant 608 : index
	%words = arith.constant 112 : index
	%prime = arith.constant 1000003 : i64
	%bytes = memref.alloc() : memref<896xi8>
	%all = memref.view %bytes[%c0][] : memref<896xi8> to memref<112xi64>
	%to = memref.view %bytes[%middle][%n] : memref<896xi8> to memref<?xi64>
	scf.for %i = %c0 to %words step %c1 { memref.store %prime, %all[%i] : memref<112xi64> }
	scf.for %start = %c0 to %end step %c4 {
		%from = memref.view %bytes[%start][%n] : memref<896xi8> to memref<?xFROM>
		func.call @kernel(%from, %to, %n) : (memref<?xFROM>, memref<?xi64>, index) -> ()
		%hash = scf.for %i = %c0 to %words step %c1 iter_args(%h = %prime) -> i64 {
			%x = memref.load %all[%i] : memref<112xi64>
			%sum = arith.addi %h, %x : i64
			%mixed = arith.muli %sum, %prime : i64
			memref.store %mixed, %all[%i] : memref<112xi64>
			scf.yield %mixed : i64
		}
		vector.print %hash : i64
	}
	return
}`

func TestVectorLoopsKeepTheirMeaningAtEveryDistance(t *testing.T) {
	for from, widen := range map[string]string{"i64": "arith.muli %y, %y : i64", "i32": "arith.extsi %y : i32 to i64"} {
		for _, places := range [][2]string{{"%i", "%i"}, {"%down", "%down"}, {"%c1", "%i"}, {"%c1", "%down"}} {
			text := strings.NewReplacer("FROM", from, "WIDEN", widen, "READ", places[0], "WRITTEN", places[1]).Replace(atEveryDistance)
			kernel, _, _ := strings.Cut(requireSameRun(t, text), "@main")
			assert.Contains(t, kernel, "vector<", text)
		}
	}
}

func TestVectorLoopsKeepTheirMeaningAtEveryKnownDistance(t *testing.T) {
	for base, far := range map[string]string{"arith.subi %i, %far": "0", "arith.subi %far, %i": "20"} {
		lowered := requireSameRun(t, scale.Expand(`«func.func private @kernel$i(%a: memref<99xi64>, %low: index, %high: index, %far: index) attributes {no_inline} {
			%c1 = arith.constant 1 : index
			%c9 = arith.constant 9 : index
			%shift = arith.constant $i : index
			scf.for %i = %low to %high step %c1 {
				%base = `+base+` : index
				%from = arith.addi %base, %c9 : index
				%to = arith.addi %base, %shift : index
				%x = memref.load %a[%from] : memref<99xi64>
				%square = arith.muli %x, %x : i64
				%y = arith.addi %square, %x : i64
				memref.store %y, %a[%to] : memref<99xi64>
			}
			return
		}
		»func.func @main() {
			%c0 = arith.constant 0 : index
			%c1 = arith.constant 1 : index
			%c99 = arith.constant 99 : index
			%high = arith.constant 20 : index
			%far = arith.constant `+far+` : index
			%a = memref.alloc() : memref<99xi64>
			«scf.for %i = %c0 to %c99 step %c1 {
				%x = arith.index_cast %i : index to i64
				memref.store %x, %a[%i] : memref<99xi64>
			}
			call @kernel$i(%a, %c0, %high, %far) : (memref<99xi64>, index, index, index) -> ()
			%v$i = vector.load %a[%c0] : memref<99xi64>, vector<40xi64>
			vector.print %v$i : vector<40xi64>
			»return
		}`, 19))
		lowered, _, _ = strings.Cut(lowered, "@main")
		assert.Contains(t, lowered, "vector<")
	}
}

func TestAVectorLoopFindsAnExtremeOfNumbersThatArePromisedToBeFinite(t *testing.T) {
	for _, op := range []string{"minnumf", "maxnumf", "minimumf", "maximumf"} {
		for _, operands := range []string{"%best, %x", "%x, %best"} {
			assert.Contains(t, requireSameRun(t, `func.func @extreme(%n: i32, %start: f32) -> f32 attributes {no_inline} {
				%from = arith.constant -70 : i32
				%one = arith.constant 1 : i32
				%result = scf.for %i = %from to %n step %one iter_args(%best = %start) -> f32 : i32 {
					%x = arith.sitofp %i : i32 to f32
					%next = arith.`+op+` `+operands+` fastmath<fast> : f32
					scf.yield %next : f32
				}
				return %result : f32
			}
			func.func @main() {
				%n = arith.constant 90 : i32
				%start = arith.constant 0.5 : f32
				%result = call @extreme(%n, %start) : (i32, f32) -> f32
				vector.print %result : f32
				return
			}`), "vector.reduce.f")
		}
	}
}

func TestAVectorLoopHasFewCopiesOfALongChain(t *testing.T) {
	const links = 100
	for name, kernel := range map[string]string{
		"of subscripts": `%h0 = arith.muli %i, %n : index
			CHAIN
			%x = memref.load %a[%c0, %h100] : memref<?x?xi8>`,
		"along rows": `%x = scf.for %j = %c0 to %n step %c1 iter_args(%s = %start) -> i8 {
				%element = memref.load %a[%i, %j] : memref<?x?xi8>
				%h0 = arith.addi %element, %s : i8
				CHAIN
				scf.yield %h100 : i8
			}`,
	} {
		chain, element := "", map[bool]string{false: "index", true: "i8"}[name == "along rows"]
		for i := range links {
			chain += fmt.Sprintf("%%g%d = arith.addi %%h%[1]d, %%h0 : %[3]s\n%%h%[2]d = arith.xori %%g%[1]d, %%h%[1]d : %[3]s\n", i, i+1, element)
		}
		var lowered strings.Builder
		require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, wideVectors, ksc.Text("k.mlir",
			`func.func @kernel(%a: memref<?x?xi8>, %n: index, %start: i8) -> i8 {
			%c0 = arith.constant 0 : index
			%c1 = arith.constant 1 : index
			%sum = scf.for %i = %c0 to %n step %c1 iter_args(%t = %start) -> i8 {
				`+strings.Replace(kernel, "CHAIN", chain, 1)+`
				%next = arith.addi %t, %x : i8
				scf.yield %next : i8
			}
			return %sum : i8
		}`)))
		assert.Less(t, strings.Count(lowered.String(), "llvm.xor"), 8*links, name)
	}
}

func TestAVectorLoopMayTakeAViewInEachPass(t *testing.T) {
	assert.Contains(t, requireSameRun(t, `!view = memref<?xindex, strided<[1], offset: ?>>
		func.func @main() {
			%c0 = arith.constant 0 : index
			%c1 = arith.constant 1 : index
			%n = arith.constant 40 : index
			%all = memref.alloc() : memref<99xindex>
			%c99 = arith.constant 99 : index
			scf.for %i = %c0 to %c99 step %c1 { memref.store %i, %all[%i] : memref<99xindex> }
			%sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
				%start = memref.load %all[%n] : memref<99xindex>
				%view = memref.subview %all[%start] [%start] [1] : memref<99xindex> to !view
				%x = memref.load %view[%i] : !view
				%next = arith.addi %s, %x : index
				scf.yield %next : index
			}
			vector.print %sum : index
			return
		}`), "vector.reduce.add")
}

// Its bound may be the largest integer, and then no count of passes would do.
func TestALoopUpToAWidenedBoundKeepsItsTest(t *testing.T) {
	var lowered strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, ksc.Options{}, ksc.Text("k.mlir", `func.func @count(%x: i8) {
		%one = arith.constant 1 : i64
		%odd = arith.extsi %x : i8 to i63
		%bound = arith.extui %odd : i63 to i64
		scf.while (%i = %one) : (i64) -> i64 {
			%more = arith.cmpi sle, %i, %bound : i64
			scf.condition(%more) %i : i64
		} do { ^body(%i: i64):
			vector.print %i : i64
			%next = arith.addi %i, %one : i64
			scf.yield %next : i64
		}
		return
	}`)))
	assert.Contains(t, lowered.String(), `llvm.icmp "sle"`)
}

func TestAddressesOnAChainOfIndicesTakeLinearCode(t *testing.T) {
	const accesses = 200
	var lowered strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, ksc.Options{}, ksc.Text("k.mlir", scale.Expand(`
		func.func @f(%m: memref<?xindex>, %zero: index, %n: index, %k: index) {
			%one = arith.constant 1 : index
			scf.for %i0 = %zero to %n step %one {
				«%t$i = arith.addi %i$i, %k : index
				%i$j = arith.addi %t$i, %one : index
				memref.store %n, %m[%i$j] : memref<?xindex>
			»}
			return
		}`, accesses))))
	assert.Less(t, strings.Count(lowered.String(), "getelementptr"), 5*accesses)
}

// Each body reads %a[%c0] where a register would be out of date, or reads memory that would be. %b is %a.
func TestElementsInRegistersStayInStepWithMemory(t *testing.T) {
	const (
		loop  = "%sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {\n"
		read  = "%x = memref.load %a[%c0] : T\n%y = arith.addi %x, %n : index\n"
		write = "memref.store %y, %a[%c0] : T\n"
		add   = "%next = arith.addi %s, %x : index\nscf.yield %next : index }\n"
		again = "%sum = memref.load %a[%c0] : T\n"
	)
	for name, body := range map[string]string{
		"a store under a condition": loop + read + "%odd = arith.index_cast %i : index to i1\nscf.if %odd { memref.store %i, %a[%c0] : T }\n" + add,
		"a call in the loop":        loop + read + "func.call @set(%b, %y) : (T, index) -> ()\n" + add,
		"a loop between two loads":  read + "scf.for %i = %c0 to %n step %c1 { memref.store %y, %b[%i] : T }\n" + again,
		"a call between two loads":  read + "func.call @set(%b, %y) : (T, index) -> ()\n" + again,
		"a vector that reads it": loop + read + write + `%v = vector.load %b[%c0] : T, vector<2xindex>
			%next = vector.reduction <add>, %v, %s : vector<2xindex> into index
			scf.yield %next : index }`,
		"a store long before the load": loop + `memref.store %i, %a[%c0] : T
			%t0 = arith.addi %s, %i : index
			«%k$i = arith.constant $j : index
			%u$i = memref.load %a[%k$i] : T
			%t$j = arith.addi %t$i, %u$i : index
			»%x = memref.load %a[%c0] : T
			%next = arith.addi %t$n, %x : index
			scf.yield %next : index }`,
	} {
		t.Run(name, func(t *testing.T) {
			requireSameRun(t, strings.ReplaceAll(scale.Expand(`func.func private @set(%a: T, %x: index) attributes {no_inline} {
				%c0 = arith.constant 0 : index
				memref.store %x, %a[%c0] : T
				return
			}
			func.func private @kernel(%a: T, %b: T, %n: index) attributes {no_inline} {
				%c0 = arith.constant 0 : index
				%c1 = arith.constant 1 : index
				`+body+`
				vector.print %sum : index
				return
			}
			memref.global @all : T = dense<7>
			func.func @main() {
				%all = memref.get_global @all : T
				%n = arith.constant 5 : index
				call @kernel(%all, %all, %n) : (T, T, index) -> ()
				return
			}`, 20), "T", "memref<32xindex>"))
		})
	}
}
