package ksc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// Kaleidoscope has no integers and no goto. These random functions have both: their
// blocks branch anywhere, some are unreachable, and their variables live in memory.

const numCells = 5

// state is the variables of one call. The last counts down the branches that are left.
type state [numCells + 1]int64

type randomFunction struct {
	*rand.Rand
	b      ir.Builder
	cells  []*ir.Value
	callee func(int64) int64 // The function before, named "f", or nil.
}

func (f *randomFunction) constant(x int64) *ir.Value { return arith.IntConstant(&f.b, ir.I64, x) }

func (f *randomFunction) value(depth int) (*ir.Value, func(*state) int64) {
	switch roll := f.IntN(10); {
	case roll < 2 || depth == 0 && roll < 4:
		x := int64(f.IntN(4) - 1)
		return f.constant(x), func(*state) int64 { return x }
	case roll < 4 || depth == 0:
		i := f.IntN(numCells)
		return memref.Load(&f.b, f.cells[i]), func(s *state) int64 { return s[i] }
	case roll == 4 && f.callee != nil:
		arg, eval := f.value(0)
		return fn.Call(&f.b, []ir.Type{ir.I64}, "f", arg).Result(), func(s *state) int64 { return f.callee(eval(s)) }
	}
	x, evalX := f.value(depth - 1)
	y, evalY := f.value(depth - 1)
	switch f.IntN(5) {
	case 0:
		return arith.AddI(&f.b, x, y), func(s *state) int64 { return evalX(s) + evalY(s) }
	case 1:
		return arith.SubI(&f.b, x, y), func(s *state) int64 { return evalX(s) - evalY(s) }
	case 2:
		return arith.MulI(&f.b, x, y), func(s *state) int64 { return evalX(s) * evalY(s) }
	case 3:
		return arith.AndI(&f.b, x, y), func(s *state) int64 { return evalX(s) & evalY(s) }
	}
	return arith.XOrI(&f.b, x, y), func(s *state) int64 { return evalX(s) ^ evalY(s) }
}

func (f *randomFunction) condition() (*ir.Value, func(*state) bool) {
	x, evalX := f.value(1)
	y, evalY := f.value(0)
	return arith.CmpI(&f.b, arith.IntSLT, x, y), func(s *state) bool { return evalX(s) < evalY(s) }
}

func (f *randomFunction) statements(depth int) func(*state) {
	steps := make([]func(*state), f.IntN(4))
	for i := range steps {
		steps[i] = f.statement(depth)
	}
	return func(s *state) {
		for _, step := range steps {
			step(s)
		}
	}
}

func (f *randomFunction) inside(op *ir.Op, block *ir.Block, depth int) func(*state) {
	f.b.AtEnd(block)
	body := f.statements(depth - 1)
	scf.Yield(&f.b)
	f.b.After(op)
	return body
}

func (f *randomFunction) statement(depth int) func(*state) {
	switch roll := f.IntN(6); {
	case roll == 0 && depth > 0:
		condition, holds := f.condition()
		op := scf.If(&f.b, nil, condition)
		then := f.inside(op.Op, op.ThenRegion().AddBlock(), depth)
		return func(s *state) {
			if holds(s) {
				then(s)
			}
		}
	case roll == 1 && depth > 0:
		trips := f.IntN(3)
		op := scf.For(&f.b, nil, f.constant(0), f.constant(int64(trips)), f.constant(1))
		body := f.inside(op.Op, op.Body().AddBlock(ir.I64), depth)
		return func(s *state) {
			for range trips {
				body(s)
			}
		}
	}
	i := f.IntN(numCells)
	x, eval := f.value(2)
	memref.Store(&f.b, x, f.cells[i])
	return func(s *state) { s[i] = eval(s) }
}

// block fills a block, and returns a function that runs it and gives the next one, or -1.
func (f *randomFunction) block(blocks []*ir.Block, index int, exit *ir.Block) func(*state) int {
	f.b.AtEnd(blocks[index])
	body, yes, no := f.statements(2), f.IntN(len(blocks)), f.IntN(len(blocks))
	if index+1 < len(blocks) && f.IntN(3) == 0 {
		cf.Br(&f.b, blocks[index+1])
		return func(s *state) int { body(s); return index + 1 }
	}
	fuel := arith.SubI(&f.b, memref.Load(&f.b, f.cells[numCells]), f.constant(1))
	memref.Store(&f.b, fuel, f.cells[numCells])
	choice := exit.Region().AddBlock()
	cf.CondBr(&f.b, arith.CmpI(&f.b, arith.IntEQ, fuel, f.constant(0)), exit, nil, choice)
	f.b.AtEnd(choice)
	condition, holds := f.condition()
	cf.CondBr(&f.b, condition, blocks[yes], nil, blocks[no])
	return func(s *state) int {
		body(s)
		if s[numCells]--; s[numCells] == 0 {
			return -1
		} else if holds(s) {
			return yes
		}
		return no
	}
}

func (f *randomFunction) define(module ir.ModuleOp, name string, numBlocks int) (fn.FuncOp, func(int64) int64) {
	const fuel = 12
	op := fn.Func(ir.NewBuilder(module.Body()), name, ir.FunctionOf([]ir.Type{ir.I64}, []ir.Type{ir.I64}))
	entry, exit := op.AddEntry(), op.Body().AddBlock()
	blocks, runs := make([]*ir.Block, numBlocks), make([]func(*state) int, numBlocks)
	for i := range blocks {
		blocks[i] = op.Body().AddBlock()
	}
	f.b.AtEnd(entry)
	for i := range numCells + 1 {
		f.cells = append(f.cells, memref.Alloca(&f.b, ir.MemRefOf(ir.I64), nil))
		memref.Store(&f.b, arith.AddI(&f.b, entry.Args()[0], f.constant(int64(i))), f.cells[i])
	}
	memref.Store(&f.b, f.constant(fuel), f.cells[numCells])
	cf.Br(&f.b, blocks[0])
	for i := range blocks {
		runs[i] = f.block(blocks, i, exit)
	}
	f.b.AtEnd(exit)
	result, eval := f.value(3)
	fn.Return(&f.b, result)
	return op, func(x int64) int64 {
		s := state{x, x + 1, x + 2, x + 3, x + 4, fuel}
		for next := 0; next >= 0; {
			next = runs[next](&s)
		}
		return eval(&s)
	}
}

func TestRandomControlFlow(t *testing.T) {
	testenv.Native(t)
	for seed := range testenv.Size[uint64](400, 1200) {
		random, module := rand.New(rand.NewPCG(seed, 1)), ir.NewModule(ir.Loc{})
		callee, evalCallee := (&randomFunction{Rand: random}).define(module, "f", 1+random.IntN(2))
		callee.SetSymVisibility("private")
		_, eval := (&randomFunction{Rand: random, callee: evalCallee}).define(module, "g", 1+random.IntN(8))
		require.NoError(t, ir.Verify(module.Op))
		text := fmt.Sprintf("seed %d:\n%s", seed, module)

		compiled, err := jit.Compile(jit.Options{Options: ksc.Options{Unoptimized: seed%4 == 0, Passes: passes.Options{VerifyEach: true}}}, module)
		require.NoError(t, err, text)
		g, err := jit.Lookup[func(int64) int64](compiled, "g")
		require.NoError(t, err, text)
		for _, x := range []int64{0, -3, 7} {
			require.Equal(t, eval(x), g(x), text)
		}
		require.NoError(t, compiled.Close())
	}
}

func TestWhatThePipelineAchieves(t *testing.T) {
	const logic = "def binary & 6 (a b) if a then b else 0; def unary ! (a) if a then 0 else 1; def binary : 1 (a b) b;"
	for _, c := range []struct {
		name, source string
		counts       map[string]int // Of some texts, in the last function.
	}{
		{"logic in doubles becomes logic in i1", "extern g(); def f(x y) if x < y & !(y < 3) then g() else x",
			map[string]int{"llvm.call": 1, "llvm.fcmp": 2, "llvm.and": 1, "uitofp": 0, "llvm.select": 0}},
		{"variables leave memory", "def f(x) var y = x in (if x < 0 then y = y * y else 0) : y",
			map[string]int{"llvm.alloca": 0, "llvm.load": 0}},
		{"a loop is tested at its end, and a guard that must hold goes", "def f(x) (for i = 0, i < 10 in x = x * x) : x",
			map[string]int{"llvm.fcmp": 1, "llvm.cond_br": 1, "llvm.br": 1}},
		{"a variable that only feeds itself goes", "def f(x) var y = x in (for i = 0, i < x in y = y * y) : x",
			map[string]int{"llvm.fmul": 0}},
		{"pure library calls are shared", "extern sin(x); def f(x) sin(x) + sin(x)", map[string]int{"llvm.intr.sin": 1}},
		{"a tail call of itself is a loop", "def f(n) if n < 1 then 0 else f(n - 1)", map[string]int{"llvm.call": 0}},
		{"another tail call is marked", "extern g(n); def f(n) if n < 1 then 1 + g(0) else g(n)",
			map[string]int{"llvm.call": 2, "llvm.call tail": 1}},
	} {
		text := emit(t, logic+c.source, ksc.LLVMDialect, ksc.Options{})
		text = text[strings.LastIndex(text, "llvm.func"):]
		for part, want := range c.counts {
			require.Equal(t, want, strings.Count(text, part), "%s: %q in\n%s", c.name, part, text)
		}
	}
}
