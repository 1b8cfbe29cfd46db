package unwinding_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

var programs = flag.Uint64("programs", 24, "how many random programs to run")

// A thrown is the remainder by which risky has chosen an exception, or zero for none.
type thrown int64

func risky(n int64) (int64, thrown) {
	if kind := n & 7; kind == 1 || kind == 3 || kind == 5 || kind == 6 {
		return 0, thrown(kind)
	}
	return 3*n + 1, 0
}

// catches says what each clause takes, by the name of its type info.
var catches = map[string][]thrown{"%int": {3}, "%std": {1, 6}, "%any": {1, 3, 5, 6}}

const prelude = `!exception = !llvm.struct<(ptr, i32)>
llvm.func @risky(i64) -> i64
llvm.func @risky_wide(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, f64) -> i64
llvm.func @note(!llvm.ptr, i64)
llvm.func @__cxa_begin_catch(!llvm.ptr) -> !llvm.ptr
llvm.func @__cxa_end_catch()
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.mlir.global external constant @_ZTISt9exception() : !llvm.ptr
llvm.mlir.global private constant @text("sum\00")
`

// A meaning is what some code does, in Go.
type meaning func(variables []int64) (next int, exception thrown)

// A generator writes functions whose blocks and pads lead anywhere, and works out in Go what each should do.
// Their variables start in memory, so it is the compiler that gives the pads their arguments.
type generator struct {
	*rand.Rand
	strings.Builder
	values    int
	functions []func(int64) (int64, thrown)

	types  []string // Of the variables. The first is the fuel.
	blocks []meaning
	pads   []func(variables []int64, exception thrown) (int, thrown)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) def(format string, args ...any) string {
	g.values++
	g.line("  %%%d = %s", g.values, fmt.Sprintf(format, args...))
	return fmt.Sprint("%", g.values)
}

func (g *generator) constant(n int64) string { return g.def("arith.constant %d : i64", n) }

func (g *generator) variable() int { return 1 + g.IntN(len(g.types)-1) }

func (g *generator) load(i int) string {
	v := g.def("memref.load %%v%d[] : memref<%s>", i, g.types[i])
	if cast := map[string]string{"index": "index_cast", "f64": "bitcast", "i128": "trunci"}[g.types[i]]; cast != "" {
		return g.def("arith.%s %s : %s to i64", cast, v, g.types[i])
	}
	return v
}

func (g *generator) store(v string, i int) {
	if cast := map[string]string{"index": "index_cast", "f64": "bitcast", "i128": "extsi"}[g.types[i]]; cast != "" {
		v = g.def("arith.%s %s : i64 to %s", cast, v, g.types[i])
	}
	g.line("  memref.store %s, %%v%d[] : memref<%s>", v, i, g.types[i])
}

// mix sets a variable from itself and a value.
func (g *generator) mix(v string) func(variables []int64, x int64) {
	to := g.variable()
	g.store(g.def("arith.addi %s, %s : i64", g.def("arith.muli %s, %s : i64", g.load(to), g.constant(5)), v), to)
	return func(variables []int64, x int64) { variables[to] = 5*variables[to] + x }
}

func (g *generator) statement() func([]int64) {
	if to, n := g.variable(), g.Int64N(8); g.IntN(5) == 0 {
		g.store(g.constant(n), to)
		return func(variables []int64) { variables[to] = n }
	}
	from := g.variable()
	mix := g.mix(g.def("arith.shrsi %s, %s : i64", g.load(from), g.constant(1)))
	return func(variables []int64) { mix(variables, variables[from]>>1) }
}

// target returns a block to go to. Only those with even numbers burn fuel, so only they can be gone back to.
func (g *generator) target(from int) int {
	to := g.IntN(len(g.blocks) + 1)
	if to <= from {
		to &^= 1
	}
	return to
}

// callee returns a call without its op's name, its type and its meaning.
func (g *generator) callee() (call, signature string, run func([]int64) (int64, thrown)) {
	x := g.variable()
	switch which := g.IntN(len(g.functions) + 3); {
	case which < len(g.functions):
		return fmt.Sprintf("@f%d(%s)", which, g.load(x)), "(i64) -> i64", func(v []int64) (int64, thrown) { return g.functions[which](v[x]) }
	case g.IntN(4) > 0:
		return fmt.Sprintf("@risky(%s)", g.load(x)), "(i64) -> i64", func(v []int64) (int64, thrown) { return risky(v[x]) }
	}
	y := g.variable()
	call = fmt.Sprintf("@risky_wide(%s, %s%s)", g.load(x), strings.Repeat(g.load(y)+", ", 9), g.def("arith.constant 2.0 : f64"))
	return call, "(" + strings.Repeat("i64, ", 10) + "f64) -> i64", func(v []int64) (int64, thrown) {
		n, exception := risky(v[x])
		return n + 45*v[y] + 2, exception
	}
}

func (g *generator) terminator(at int) meaning {
	next := g.target(at)
	if g.IntN(2) == 0 {
		next = at + 1
	}
	switch x, other, pad := g.variable(), g.target(at), g.IntN(len(g.pads)); g.IntN(7) {
	case 0:
		g.line("  cf.cond_br %s, ^b%d, ^b%d", g.def("arith.trunci %s : i64 to i1", g.load(x)), next, other)
		return func(v []int64) (int, thrown) { return []int{other, next}[v[x]&1], 0 }
	case 1:
		call, signature, run := g.callee()
		mix := g.mix(g.def("%s.call %s : %s", map[bool]string{true: "func", false: "llvm"}[call[1] == 'f'], call, signature))
		g.line("  cf.br ^b%d", next)
		return func(v []int64) (int, thrown) {
			n, exception := run(v)
			mix(v, n)
			return next, exception
		}
	default:
		call, signature, run := g.callee()
		result := g.def("llvm.invoke %s to ^returned%d unwind ^pad%d : %s", call, at, pad, signature)
		g.line("^returned%d:", at)
		g.store(result, x) // So that this block may come to do nothing but pass the result on.
		g.line("  cf.br ^b%d", next)
		pads := g.pads
		return func(v []int64) (int, thrown) {
			n, exception := run(v)
			if exception != 0 {
				return pads[pad](v, exception)
			}
			v[x] = n
			return next, 0
		}
	}
}

func (g *generator) block(at int) meaning {
	g.line("^b%d:", at)
	exit := len(g.blocks)
	if at%2 == 0 {
		fuel := g.def("arith.subi %s, %s : i64", g.load(0), g.constant(1))
		g.store(fuel, 0)
		g.line("  cf.cond_br %s, ^b%d, ^fuelled%d", g.def("arith.cmpi slt, %s, %s : i64", fuel, g.constant(0)), exit, at)
		g.line("^fuelled%d:", at)
	}
	statements := make([]func([]int64), g.IntN(4))
	for i := range statements {
		statements[i] = g.statement()
	}
	terminator := g.terminator(at)
	return func(v []int64) (int, thrown) {
		if v[0] -= int64(1 - at%2); at%2 == 0 && v[0] < 0 {
			return exit, 0
		}
		for _, run := range statements {
			run(v)
		}
		return terminator(v)
	}
}

// pad catches by some clauses. With a cleanup among them, it resumes what they do not take.
func (g *generator) pad(at int) func([]int64, thrown) (int, thrown) {
	clauses := [][]string{{"%any"}, {"%int", "%any"}, {"%std", "%int", "%any"}, {"%std", "%int"}, {"%int"}, {}}[g.IntN(6)]
	text, isCleanup := "", len(clauses) == 0 || g.IntN(2) == 0
	if isCleanup {
		text = "cleanup"
	}
	for _, clause := range clauses {
		text += " (catch " + clause + " : !llvm.ptr)"
	}
	g.line("^pad%d:", at)
	exception := g.def("llvm.landingpad %s : !exception", text)
	selector := g.def("llvm.extractvalue %s[1] : !exception", exception)
	if isCleanup {
		g.line("  cf.cond_br %s, ^resume%d, ^catch%[2]d", g.def("arith.cmpi eq, %s, %s : i32", selector, g.def("arith.constant 0 : i32")), at)
		g.line("^resume%d:\n  llvm.resume %s : !exception\n^catch%[1]d:", at, exception)
	}
	g.def("llvm.call @__cxa_begin_catch(%s) : (!llvm.ptr) -> !llvm.ptr", g.def("llvm.extractvalue %s[0] : !exception", exception))
	g.line("  llvm.call @__cxa_end_catch() : () -> ()")
	isInt := g.def("arith.cmpi eq, %s, %s : i32", selector, g.def("llvm.intr.eh.typeid.for %%int : (!llvm.ptr) -> i32"))
	mix, next := g.mix(g.def("arith.extui %s : i1 to i64", isInt)), g.target(len(g.blocks))
	g.line("  cf.br ^b%d", next)
	return func(v []int64, exception thrown) (int, thrown) {
		i := slices.IndexFunc(clauses, func(clause string) bool { return slices.Contains(catches[clause], exception) })
		if i < 0 {
			return 0, exception
		}
		mix(v, map[string]int64{"%int": 1}[clauses[i]])
		return next, 0
	}
}

const clauseValues = `  %int = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %std = llvm.mlir.addressof @_ZTISt9exception : !llvm.ptr
  %any = llvm.mlir.zero : !llvm.ptr`

// function has its blocks in its body, or in a region in a loop.
func (g *generator) function(size int) {
	const fuel = 5
	g.line("func.func private @f%d(%%n: i64) -> i64 {\n%s", len(g.functions), clauseValues)
	g.types = []string{"i64"}
	for range 1 + g.IntN(3*size) {
		g.types = append(g.types, []string{"i64", "i64", "i64", "index", "f64", "i128"}[g.IntN(6)])
	}
	for i, t := range g.types {
		g.line("  %%v%d = memref.alloca() : memref<%s>", i, t)
		g.store(g.def("arith.addi %%n, %s : i64", g.constant(int64(i))), i)
	}
	rounds := g.IntN(4)
	if rounds > 0 {
		g.line("  scf.for %%round = %s to %s step %s : i64 {\n  scf.execute_region {", g.constant(0), g.constant(int64(rounds)), g.constant(1))
	}
	g.store(g.constant(fuel), 0)
	g.line("  cf.br ^b0")
	g.blocks, g.pads = make([]meaning, 1+g.IntN(size)), make([]func([]int64, thrown) (int, thrown), 1+g.IntN(1+size/3))
	for i := range g.blocks {
		g.blocks[i] = g.block(i)
	}
	for i := range g.pads {
		g.pads[i] = g.pad(i)
	}
	if g.line("^b%d:", len(g.blocks)); rounds > 0 {
		g.line("  scf.yield\n  }\n  }")
	}
	sum := g.constant(0)
	for i := 1; i < len(g.types); i++ {
		sum = g.def("arith.xori %s, %s : i64", g.def("arith.addi %s, %[1]s : i64", sum), g.load(i))
	}
	g.line("  return %s : i64\n}", sum)

	blocks, count := g.blocks, len(g.types)
	g.functions = append(g.functions, func(n int64) (sum int64, exception thrown) {
		v := make([]int64, count)
		for i := range v {
			v[i] = n + int64(i)
		}
		for range max(rounds, 1) {
			v[0] = fuel
			for at := 0; at < len(blocks); {
				if at, exception = blocks[at](v); exception != 0 {
					return 0, exception
				}
			}
		}
		for _, x := range v[1:] {
			sum = 2*sum ^ x
		}
		return sum, 0
	})
}

// randomProgram returns one whose function "sum" calls the others, and what that returns.
func randomProgram(seed uint64) (_ ksc.Input, sum int64) {
	const calls = 6
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.WriteString(prelude)
	for _, size := range []int{1, 3, 12} {
		g.function(size)
	}
	g.line("func.func @sum() -> i64 {\n%s", clauseValues)
	total := g.constant(0)
	for i, f := range g.functions {
		total = g.def(`scf.for %%n = %s to %s step %s iter_args(%%before = %s) -> i64 : i64 {
  %%x = scf.execute_region -> i64 {
    %%result = llvm.invoke @f%d(%%n) to ^returned unwind ^pad : (i64) -> i64
  ^returned:
    scf.yield %%result : i64
  ^pad:
    %%exception = llvm.landingpad (catch %%any : !llvm.ptr) : !exception
    %%address = llvm.extractvalue %%exception[0] : !exception
    llvm.call @__cxa_begin_catch(%%address) : (!llvm.ptr) -> !llvm.ptr
    llvm.call @__cxa_end_catch() : () -> ()
    scf.yield %%n : i64
  }
  %%twice = arith.addi %%before, %%before : i64
  %%after = arith.xori %%twice, %%x : i64
  scf.yield %%after : i64
  }`, g.constant(0), g.constant(calls), g.constant(1), total, i)
		for n := range int64(calls) {
			x, exception := f(n)
			if exception != 0 {
				x = n
			}
			sum = 2*sum ^ x
		}
	}
	g.line(`  return %s : i64
}
func.func @main() {
  %%text = llvm.mlir.addressof @text : !llvm.ptr
  %%sum = call @sum() : () -> i64
  llvm.call @note(%%text, %%sum) : (!llvm.ptr, i64) -> ()
  return
}`, total)
	return ksc.Text(fmt.Sprint("random", seed, ".mlir"), g.String()), sum
}

func TestRandomProgramsInMemory(t *testing.T) {
	for _, isUnoptimized := range []bool{false, true} {
		options := jit.Options{Options: host.options(t)}
		options.Unoptimized = isUnoptimized
		r, err := jit.NewRuntime(options)
		require.NoError(t, err)
		for seed := range *programs {
			program, want := randomProgram(seed)
			module, err := r.Compile(program)
			require.NoError(t, err, "seed %d", seed)
			sum, err := jit.Lookup[func() (int64, error)](module, "sum")
			require.NoError(t, err)
			got, err := sum()
			require.NoError(t, err, "seed %d", seed)
			require.Equal(t, want, got, "seed %d, unoptimized %v", seed, isUnoptimized)
			require.NoError(t, module.Close())
		}
		require.NoError(t, r.Close())
	}
}

func TestRandomProgramsInFiles(t *testing.T) {
	eachMachine(t, func(t *testing.T, m machine) {
		for seed := range *programs / 6 {
			options := m.options(t)
			options.Unoptimized, options.Debug = seed%4 == 3, seed%2 == 0
			program, want := randomProgram(^seed)
			require.Equal(t, fmt.Sprintln("sum", want), m.run(t, buildtest.File(t, objfile.Executable, options, program)), "seed %d", ^seed)
		}
	})
}
