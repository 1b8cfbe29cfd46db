// Package mlirgen writes random MLIR programs whose output is fully defined: they end, have no
// undefined behaviour, and print nothing that rests on poison or on the bits of a NaN.
//
// It knows no op's result. Instead it guards each operand that could be wrong, and prints what
// it has computed, so that engines can be compared. Each program uses a few types and favours a
// few ops and constants, which brings up the coincidences that patterns look for.
//
// To add a dialect, write a function that returns its producers and statements, and list it
// in [dialects] or [generator.chooseArrays].
package mlirgen

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

// Guard names the attribute of the ops that hide what MLIR leaves open, such as the sign of a
// NaN. Without one of them a program would have no fault, but more than one right output.
const Guard = "guard"

// A producer writes ops that have no effect, and returns their result. Its operands are
// expressions of the given depth. It may return nil, if what it needs is not in scope.
type producer struct {
	weight int
	fits   func(*typ) bool
	write  func(g *generator, t *typ, depth int) *value
}

// A statement writes ops that may have effects and regions, and keeps their results.
type statement struct {
	weight int
	write  func(*generator)
}

type dialect struct {
	producers  []producer
	statements []statement
	isLanewise bool // Its producers work on each element of arrays too.
}

// dialects returns those that every program may use, and those that some go without.
func dialects() (basic, optional []dialect) {
	return []dialect{choices(), expressions(), integers(), floats(), calls()},
		[]dialect{structuredControl(), branches(), affine(), memrefs(), llvmValues(), llvmMemory()}
}

// rounds is how often a program's code runs, each time on other inputs.
const rounds = 4

// A menu is some producers, repeated by weight.
type menu struct {
	all    []producer
	byType map[*typ][]producer
}

func (m *menu) fitting(t *typ) []producer {
	if m.byType == nil {
		m.byType = map[*typ][]producer{}
	}
	if m.byType[t] == nil {
		m.byType[t] = filtered(m.all, func(p producer) bool { return p.fits(t) })
	}
	return m.byType[t]
}

type generator struct {
	*rand.Rand
	portable bool
	module   strings.Builder
	declared map[string]bool
	types    map[string]*typ

	// These give a program its character.
	producers       menu
	laneProducers   menu
	statements      []statement
	scalars         []*typ // Repeated by weight.
	aggregates      []*typ
	arrays          []*typ // Vectors, tensors and complex numbers.
	favouriteSizes  []int
	favouriteInts   []*big.Int
	favouriteReals  []float64
	favoursSpecials bool // Whether most floats are zeros, NaN and the like.
	llvmShare       int  // In how many of 4 cases an op is spelt in the llvm dialect.
	prints          bool // Whether each observation is printed, rather than a digest of them.

	functions []*function
	body
}

// Program returns the program for a seed. Its entry is @main. A portable one leaves out the few
// things that MLIR 22's own tools refuse or get wrong.
func Program(seed uint64, portable bool) string {
	g := newGenerator(seed, portable)
	g.chooseOps()
	return g.program(35, 60, 110)
}

// ArrayProgram is like [Program], but much of its work is on vectors, tensors or complex numbers.
func ArrayProgram(seed uint64, portable bool) string {
	g := newGenerator(seed, portable)
	g.chooseOps()
	g.chooseArrays()
	return g.program(40, 70, 120)
}

func newGenerator(seed uint64, portable bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), portable: portable, declared: map[string]bool{}, types: map[string]*typ{}}
	g.llvmShare, g.prints = pick(g, 0, 0, 0, 1, 4), g.oneIn(4)
	g.chooseTypes()
	g.chooseFavourites()
	return g
}

// program writes a few functions, of which the last has one of the given budgets.
func (g *generator) program(budgets ...int) string {
	g.declareInputs()
	for range pick(g, 0, 0, 1, 1, 2, 3) {
		g.defineFunction(pick(g, 0, 10, 20, 50))
	}
	g.defineMain(g.defineFunction(pick(g, budgets...)))
	return g.module.String()
}

// Join returns one program that runs several in turn.
func Join(programs []string) string {
	var text, calls strings.Builder
	for i, program := range programs {
		prefix := fmt.Sprintf("@p%d_", i)
		text.WriteString(strings.ReplaceAll(program, "@", prefix))
		fmt.Fprintf(&calls, "  func.call %smain() {no_inline} : () -> ()\n", prefix)
	}
	return text.String() + "func.func @main() {\n" + calls.String() + "  return\n}\n"
}

func (g *generator) chooseOps() {
	basic, chosen := dialects()
	g.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	for _, d := range append(basic, chosen[:g.IntN(len(chosen)+1)]...) {
		g.adopt(d, 1)
	}
	g.statements = appendTimes(g.statements, statement{write: (*generator).compute}, 1+len(g.statements)/2)
}

// adopt lets the program use some of a dialect's ops, with their weights multiplied.
func (g *generator) adopt(d dialect, emphasis int) {
	for _, p := range d.producers {
		times := emphasis * p.weight * pick(g, 0, 0, 0, 1, 1, 4)
		if g.producers.all = appendTimes(g.producers.all, p, times); d.isLanewise {
			g.laneProducers.all = appendTimes(g.laneProducers.all, p, times)
		}
	}
	for _, s := range d.statements {
		g.statements = appendTimes(g.statements, s, emphasis*s.weight*pick(g, 0, 1, 1, 3))
	}
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// between returns a number from low to high, both included.
func (g *generator) between(low, high int) int { return low + g.IntN(high-low+1) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func appendTimes[T any](list []T, item T, times int) []T {
	for range times {
		list = append(list, item)
	}
	return list
}

func filtered[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// commas lists items as MLIR does.
func commas[T any](items []T) string {
	return strings.Join(lists.Map(items, func(item T) string { return fmt.Sprint(item) }), ", ")
}
