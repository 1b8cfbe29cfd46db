package vectorize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/vectorize"
)

var (
	nests     = flag.Uint64("nests", 120, "how many random nests to run")
	firstNest = flag.Uint64("first-nest", 0, "the seed of the first")
)

var types = []string{"i8", "i16", "i32", "i64", "f32", "f64"}

// side is the size of each dimension of the tables, of which each type has one to read and one to write.
const side = 24

type value struct{ name, t string }

// A nest is a random loop over %i, which stays between 0 and 20, as the counters inside it do.
type nest struct {
	*rand.Rand
	strings.Builder
	names    int
	types    []string
	values   []value
	counters []string
	inMemory bool
}

func pick[T any](n *nest, choices ...T) T { return choices[n.IntN(len(choices))] }

func isFloat(t string) bool { return t[0] == 'f' }

func (n *nest) name() string {
	n.names++
	return fmt.Sprintf("%%v%d", n.names)
}

func (n *nest) def(format string, args ...any) string {
	name := n.name()
	fmt.Fprintf(n, "%s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

func (n *nest) constant(t string) string {
	if isFloat(t) {
		return n.def("arith.constant %s : %s", pick(n, "0.1", "-1.7", "3.0", "-0.0", "0.6"), t)
	}
	return n.def("arith.constant %d : %s", pick(n, 1, 2, 3, 7, 100, 127, -1, -5, -128), t)
}

func (n *nest) convert(v value, t string) string {
	from, to := slices.Index(types, v.t), slices.Index(types, t)
	op := pick(n, "extsi", "extui")
	switch {
	case from == to:
		return v.name
	case v.t == "index" && isFloat(t):
		return n.convert(value{n.convert(v, "i64"), "i64"}, t)
	case v.t == "index":
		op = "index_cast"
	case isFloat(v.t) && !isFloat(t):
		return n.def("arith.%s %s : i1 to %s", op, n.def("arith.cmpf ogt, %s, %s : %s", v.name, n.constant(v.t), v.t), t)
	case isFloat(v.t):
		op = map[string]string{"f32": "truncf", "f64": "extf"}[t]
	case isFloat(t):
		op = pick(n, "sitofp", "sitofp", "uitofp")
	case to < from:
		op = "trunci"
	}
	return n.def("arith.%s %s : %s to %s", op, v.name, v.t, t)
}

func (n *nest) value(t string) string {
	if n.IntN(6) == 0 {
		return n.constant(t)
	} else if n.IntN(4) == 0 {
		return n.convert(pick(n, n.values...), t)
	}
	return n.convert(n.values[len(n.values)-1-n.IntN(min(len(n.values), 3))], t)
}

func (n *nest) condition() string {
	t := pick(n, n.types...)
	if isFloat(t) {
		return n.def("arith.cmpf %s, %s, %s : %s", pick(n, "olt", "uge"), n.value(t), n.value(t), t)
	}
	return n.def("arith.cmpi %s, %s, %s : %s", pick(n, "slt", "sge", "ult", "ugt", "ne", "eq"), n.value(t), n.value(t), t)
}

// small returns an index below 8.
func (n *nest) small() string {
	return n.def("arith.andi %s, %%c7 : index", n.def("arith.index_cast %s : i32 to index", n.value("i32")))
}

func (n *nest) combine(x, t string) string {
	if isFloat(t) {
		return n.def("arith.%s %s, %s : %s", pick(n, "addf", "addf", "addf", "subf", "mulf", "maximumf"), x, n.value(t), t)
	}
	switch n.IntN(8) {
	case 0:
		op := pick(n, "shli", "shrsi", "shrui", "divsi", "divui", "remsi", "remui")
		return n.def("arith.%s %s, %s : %s", op, x, n.def("arith.constant %d : %s", 1+n.IntN(7), t), t)
	case 1:
		divisor, zero := n.value(t), n.def("arith.constant 0 : %s", t)
		quotient := n.def("scf.if %s -> %s {", n.def("arith.cmpi sgt, %s, %s : %s", divisor, zero, t), t)
		fmt.Fprintf(n, "scf.yield %s : %s } else { scf.yield %s : %[2]s }\n", n.def("arith.divsi %s, %s : %s", x, divisor, t), t, zero)
		return quotient
	}
	return n.def("arith.%s %s, %s : %s", pick(n, "addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"), x, n.value(t), t)
}

func (n *nest) subscript(counter string) string {
	switch n.IntN(12) {
	case 0:
		return n.def("arith.addi %s, %s : index", counter, pick(n, "%c1", "%c3"))
	case 1:
		return n.def("arith.subi %%c20, %s : index", counter)
	}
	return counter
}

func (n *nest) place(table, t string, isOwn bool) string {
	inner := n.counters[len(n.counters)-1]
	subscripts := pick(n, [2]string{"%i", inner}, [2]string{inner, "%i"})
	if inner == "%i" {
		subscripts[n.IntN(4)/3] = "%c3"
	}
	switch choice := n.IntN(10); {
	case isOwn && choice > 0:
		return fmt.Sprintf("%%%s%s[%s, %s] : !%[2]s", table, t, subscripts[0], subscripts[1])
	case choice < 2:
		subscripts[n.IntN(2)] = n.small()
	case choice == 2:
		return fmt.Sprintf("%%flat%s[%s] : memref<%dx%[1]s>", t, n.def("arith.muli %%i, %s : index", pick(n, "%c2", "%c3", "%c4", "%c7")), side*side)
	case choice == 4 && !isOwn:
		return fmt.Sprintf("%%records%s[%s, %s] : memref<%dx3x%[1]s>", t, n.subscript("%i"), pick(n, "%c0", "%c1", "%c2"), side*side/3)
	case choice == 3:
		subscripts = [2]string{"%c1", inner}
	}
	return fmt.Sprintf("%%%s%s[%s, %s] : !%[2]s", table, t, n.subscript(subscripts[0]), n.subscript(subscripts[1]))
}

// scope makes the inside of a region, and ends it with what end returns.
func (n *nest) scope(depth int, end func() string, args ...value) {
	outer := len(n.values)
	n.values = append(n.values, args...)
	n.statements(depth)
	fmt.Fprintf(n, "%s }\n", end())
	n.values = n.values[:outer]
}

func yield(name, t string) string { return fmt.Sprintf("scf.yield %s : %s", name, t) }

func (n *nest) statements(depth int) {
	for range 1 + n.IntN(4) {
		var result string
		t := pick(n, n.types...)
		switch choice := n.IntN(20); {
		case choice < 5 && n.inMemory:
			table := pick(n, "in", "in", "in", "in", "out")
			result = n.def("memref.load %s", n.place(table, t, table == "out"))
		case choice == 19 && n.inMemory:
			result = n.value(t)
			for range 3 {
				column := n.def("arith.addi %%i, %s : index", pick(n, "%c0", "%c1", "%c2", "%c3"))
				n.values = append(n.values, value{n.def("memref.load %%in%s[%%c2, %s] : !%[1]s", t, column), t})
				result = n.combine(result, t)
			}
		case choice < 7 && n.inMemory:
			x, place := n.value(t), n.place("out", t, true)
			if n.IntN(2) == 0 {
				x = n.combine(n.def("memref.load %s", place), t)
			}
			fmt.Fprintf(n, "memref.store %s, %s\n", x, place)
			continue
		case choice < 8:
			result = n.def("arith.select %s, %s, %s : %s", n.condition(), n.value(t), n.value(t), t)
		case choice < 10 && depth < 3:
			result = n.def("scf.if %s -> %s {", n.condition(), t)
			n.scope(depth+1, func() string { return yield(n.value(t), t) })
			n.WriteString("else {")
			n.scope(3, func() string { return yield(n.value(t), t) })
		case choice < 14 && depth < 2:
			result = n.innerLoop(depth+1, t)
		default:
			result = n.combine(n.value(t), t)
		}
		n.values = append(n.values, value{result, t})
	}
}

func (n *nest) innerLoop(depth int, t string) (result string) {
	counter, sum, start := n.name(), n.name(), n.value(t)
	args := []value{{counter, "index"}, {sum, t}}
	n.counters = append(n.counters, counter)
	defer func() { n.counters = n.counters[:len(n.counters)-1] }()
	if n.IntN(4) > 0 {
		lower, upper := pick(n, "%c0", "%c0", "%c0", "%c1", "%low", n.small()), pick(n, "%high", "%high", "%c20", "%c7", n.small())
		result = n.def("scf.for %s = %s to %s step %s iter_args(%s = %s) -> %s {", counter, lower, upper, pick(n, "%c1", "%c1", "%c1", "%c2"), sum, start, t)
		n.scope(depth, func() string { return yield(n.combine(sum, t), t) }, args...)
		return result
	}
	result = n.name()
	fmt.Fprintf(n, "%s, %[1]s_end = scf.while (%s = %%c0, %s = %s) : (index, %s) -> (%[5]s, index) {\n", result, counter, sum, start, t)
	n.scope(3, func() string {
		more := n.def("arith.cmpi slt, %s, %%c7 : index", counter)
		return fmt.Sprintf("scf.condition(%s) %s, %s : %s, index", n.def("arith.andi %s, %s : i1", more, pick(n, more, n.condition(), n.condition())), sum, counter, t)
	}, args...)
	fmt.Fprintf(n, "do { ^body(%s: %s, %s: index):\n", sum, t, counter)
	n.scope(depth, func() string {
		return yield(n.def("arith.addi %s, %%c1 : index", counter)+", "+n.combine(sum, t), "index, "+t)
	}, args...)
	n.values = append(n.values, value{result + "_end", "index"})
	return result
}

// update returns the next value of something that the outer loop carries.
func (n *nest) update(sum, t string) string {
	if t == "f64" && n.IntN(3) == 0 {
		return n.def("arith.%s %s, %s : f64", pick(n, "addf", "subf"), sum, n.def("arith.uitofp %s : i1 to f64", n.condition()))
	}
	switch n.IntN(6) {
	case 0:
		return n.def("arith.select %s, %s, %s : %s", n.condition(), n.combine(sum, t), sum, t)
	case 1:
		result := n.def("scf.if %s -> %s {", n.condition(), t)
		n.scope(1, func() string { return yield(n.update(sum, t), t) })
		fmt.Fprintf(n, "else { %s }\n", yield(sum, t))
		return result
	case 2:
		return n.combine(n.combine(sum, t), t)
	}
	return n.combine(sum, t)
}

// outerLoop returns the type of %result#0.
func (n *nest) outerLoop() (t string) {
	t = pick(n, n.types...)
	start := n.constant(t)
	if n.inMemory = n.IntN(5) > 0; n.inMemory {
		ticker := pick(n, n.types...)
		step, add := n.constant(ticker), map[bool]string{false: "addi", true: "addf"}[isFloat(ticker)]
		fmt.Fprintf(n, "%%result:2 = scf.for %%i = %s step %s iter_args(%%sum = %s, %%tick = %s) -> (%s, %s) {\n",
			pick(n, "%low to %high", "%low to %high", "%c0 to %c20", "%c4 to %c20"), pick(n, "%c1", "%c1", "%c1", "%c2"), start, step, t, ticker)
		n.scope(0, func() string {
			return yield(n.update("%sum", t)+", "+n.def("arith.%s %%tick, %s : %s", add, step, ticker), t+", "+ticker)
		}, value{"%tick", ticker}, value{"%i", "index"})
		return t
	}
	first, step, bound := pick(n, "0.0", "-0.0", "-3.0", "0.5"), pick(n, "1.0", "2.0", "0.7"), n.convert(value{"%high", "index"}, "f64")
	add, predicate := "addf", pick(n, "ult", "ole")
	if n.IntN(3) == 0 {
		add, predicate, bound = "subf", "ogt", n.def("arith.negf %s : f64", bound)
	}
	first, step = n.def("arith.constant %s : f64", first), n.def("arith.constant %s : f64", step)
	fmt.Fprintf(n, `%%result:2 = scf.while (%%sum = %s, %%x = %s) : (%s, f64) -> (%[3]s, f64) {
		%%more = arith.cmpf %s, %%x, %s : f64
		scf.condition(%%more) %%sum, %%x : %[3]s, f64
	} do { ^body(%%sum: %[3]s, %%x: f64):
	`, start, first, t, predicate, bound)
	n.scope(0, func() string {
		return yield(n.update("%sum", t)+", "+n.def("arith.%s %%x, %s : f64", add, step), t+", f64")
	}, value{"%x", "f64"})
	return t
}

func randomNest(random *rand.Rand) string {
	n := &nest{Rand: random, values: []value{{"%high", "index"}}, counters: []string{"%i"}}
	n.types = slices.Compact([]string{pick(n, types...), pick(n, types...)})
	var constants, aliases, parameters, tables, arguments, argumentTypes, prints string
	for _, c := range []int{0, 1, 2, 3, 4, 7, 20, side * side} {
		constants += fmt.Sprintf("%%c%d = arith.constant %[1]d : index\n", c)
	}
	for _, t := range n.types {
		expand := strings.NewReplacer("T", t, "ALL", fmt.Sprint(side*side), "SIDE", fmt.Sprint(side), "OUT", pick(n, "b", "b", "b", "b", "a"),
			"CONVERSION", map[bool]string{false: "index_cast %mixed : index", true: "sitofp %byte : i8"}[isFloat(t)]).Replace
		aliases += expand("!T = memref<SIDExSIDExT>\n")
		n.WriteString(expand("%recordsT = memref.expand_shape %flatT [[0, 1]] output_shape [192, 3] : memref<ALLxT> into memref<192x3xT>\n"))
		parameters += expand(", %flatT: memref<ALLxT>, %inT: !T, %outT: !T")
		arguments, argumentTypes = arguments+expand(", %aT, %tableaT, %tableOUTT"), argumentTypes+expand(", memref<ALLxT>, !T, !T")
		for _, name := range []string{"a", "b"} {
			tables += expand(strings.ReplaceAll(`%#T = memref.alloc() : memref<ALLxT>
				%table#T = memref.expand_shape %#T [[0, 1]] output_shape [SIDE, SIDE] : memref<ALLxT> into !T
				scf.for %i = %c0 to %cALL step %c1 {
					%square = arith.muli %i, %i : index
					%mixed = arith.subi %square, %cALL : index
					%byte = arith.index_cast %mixed : index to i8
					%x = arith.CONVERSION to T
					memref.store %x, %#T[%i] : memref<ALLxT>
				}
				`, "#", name))
		}
		prints += expand("scf.for %i = %c0 to %cALL step %c1 {\n%x = memref.load %OUTT[%i] : memref<ALLxT>\nvector.print %x : T }\n")
	}
	result, t := "%result#0", n.outerLoop()
	return fmt.Sprintf(`%s func.func private @kernel(%%low: index, %%high: index%s) -> %s attributes {no_inline} {
		%s %s return %s : %[3]s
	}
	func.func @main() {
		%[4]s %[7]s %%low = arith.constant %d : index
		%%high = arith.constant %d : index
		%%result = call @kernel(%%low, %%high%s) : (index, index%s) -> %[3]s
		vector.print %%result : %[3]s
		%[12]s return
	}`, aliases, parameters, t, constants, n.String(), result, tables, n.IntN(4), 20-n.IntN(4)*n.IntN(7), arguments, argumentTypes, prints)
}

func TestRandomNestsKeepTheirBitsInAnyLayout(t *testing.T) {
	testenv.Native(t)
	remarks, plainNaNs := "", strings.NewReplacer("-nan", "nan").Replace
	for seed := *firstNest; seed < *firstNest+*nests; seed++ {
		random := rand.New(rand.NewPCG(seed, 9))
		text := randomNest(random)
		module, err := ir.Parse(ir.NewSource("nest.mlir", text), ir.NewRegistry(ksc.Dialects()...))
		require.NoError(t, err, text)
		original := module.Clone()
		remark := vectorize.Force(module.Body().First().Regions()[0].Entry().Last().Prev(), []passes.Machine{passes.SSE4, passes.AVX512}[random.IntN(2)], random)
		if remarks += remark; remark == "" {
			continue
		}
		require.NoError(t, ir.Verify(module.Op), "seed %d:\n%s", seed, text)

		var want, interpreted, compiled strings.Builder
		require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &want}}, original), text)
		require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{System: libc.System{Output: &interpreted}}, module), "seed %d:\n%s", seed, module)
		require.True(t, plainNaNs(want.String()) == plainNaNs(interpreted.String()), "seed %d, %s:\n%s", seed, remark, text)

		options := ksc.Options{CPU: ksc.X86V2 + ksc.CPU(seed%3), Passes: passes.Options{VerifyEach: true}}
		if _, err := ksc.NewCompiler(options, ksc.Memory); err != nil {
			options.CPU = ksc.Native
		}
		require.NoError(t, jit.Run(t.Context(), jit.Options{Options: options, Output: &compiled}, module), "seed %d:\n%s", seed, module)
		require.True(t, plainNaNs(want.String()) == plainNaNs(compiled.String()), "seed %d on %s:\n%s", seed, options.CPU, module)
	}
	for _, feature := range []string{"under masks", "in order", "transposing", "one by one", "overlap"} {
		assert.Contains(t, remarks, feature)
	}
}
