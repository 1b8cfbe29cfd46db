package mlirgen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ksc/ksc/ir/lists"
)

// maxParameters bounds those of a function. Names up to this number are kept for them.
const maxParameters = 32

// maxDepth bounds recursion.
const maxDepth = 3

// A function takes the round and a depth, which is what is left for recursion, before its parameters.
type function struct {
	name            string
	isLLVM          bool
	convention      string
	params, results []*typ
	cost            int
	isCalled        bool
}

func (f *function) counter() *typ {
	if f.isLLVM {
		return i64
	}
	return index
}

func (f *function) inputs() []*typ { return append([]*typ{f.counter(), f.counter()}, f.params...) }

func (f *function) signature() string {
	return fmt.Sprintf("(%s) -> (%s)", commas(f.inputs()), commas(f.results))
}

func calls() dialect {
	return dialect{statements: []statement{
		{6, func(g *generator) {
			if f := g.callee(); f != nil {
				g.keep(g.call(f, g.known(g.IntN(maxDepth)))...)
			}
		}},
		{1, (*generator).returnEarly},
	}}
}

// callee returns a function that is cheap enough to call from here, or nil.
func (g *generator) callee() *function {
	if affordable := filtered(g.functions, func(f *function) bool { return g.cost+f.cost*g.trips < maxCost }); len(affordable) > 0 {
		return pick(g, affordable...)
	}
	return nil
}

func (g *generator) call(f *function, depth *value) []*value {
	f.isCalled = true
	g.cost += f.cost * g.trips
	args := []*value{g.convert(g.round, f.counter()), g.convert(depth, f.counter())}
	for _, t := range f.params {
		args = append(args, g.argument(t))
	}
	results := lists.Map(f.results, func(t *typ) *typ { return g.ownedBy(g.scope, t) })
	hasTensors := slices.ContainsFunc(slices.Concat(f.params, f.results), isTensor) // MLIR bufferizes only direct calls.
	switch isIndirect := g.oneIn(8) && (!g.portable || !hasTensors); {
	case f.isLLVM && isIndirect:
		address := g.op(nil, "llvm.mlir.addressof @%s : !llvm.ptr", f.name)
		return g.ops(results, "llvm.call %s %s(%s) : !llvm.ptr, %s", f.convention, address, commas(args), f.signature())
	case f.isLLVM:
		return g.ops(results, "llvm.call %s @%s(%s) : %s", f.convention, f.name, commas(args), f.signature())
	case isIndirect:
		address := g.op(nil, "func.constant @%s : %s", f.name, f.signature())
		return g.ops(results, "func.call_indirect %s(%s) : %s", address, commas(args), f.signature())
	}
	return g.ops(results, "func.call @%s(%s) : %s", f.name, commas(args), f.signature())
}

func (g *generator) argument(t *typ) *value {
	switch t.kind {
	case memrefKind:
		return g.memrefArgument(t)
	case pointerKind:
		return g.pointerArgument(t)
	}
	return g.value(t, g.IntN(2))
}

func (g *generator) chooseSignature(tail *function) *function {
	f := &function{name: fmt.Sprint("f", len(g.functions))}
	for range pick(g, g.IntN(4), g.IntN(4), g.IntN(4), g.IntN(10), g.IntN(maxParameters-8)) {
		t := g.dataType()
		if len(f.params) > 0 && g.oneIn(3) {
			t = pick(g, f.params...)
		} else if g.oneIn(8) {
			t = pick(g, g.memrefParameter, g.memrefParameter, g.pointerParameter)()
		}
		f.params = append(f.params, t)
	}
	for range pick(g, 0, 1, 1, 1, 2, 3, g.IntN(12)) {
		f.results = append(f.results, pick(g, append(slices.Clip(f.params), g.dataType())...))
	}
	if tail != nil {
		f.results = tail.results
		f.params = append(f.params, filtered(tail.results, func(t *typ) bool { return !isData(t) })...)
		f.params = f.params[max(0, len(f.params)-maxParameters+2):]
	}
	if f.isLLVM = len(f.results) <= 1 && g.inLLVM(slices.Concat(f.params, f.results)...); f.isLLVM {
		f.convention = pick(g, "", "fastcc", "tailcc")
		if g.portable && f.convention == "tailcc" && slices.ContainsFunc(f.params, func(t *typ) bool { return t.bits > 64 }) {
			f.convention = "fastcc" // LLVM's code crashes when it passes one on the stack.
		}
	}
	return f
}

// defineFunction writes one of about so many ops. It may end by calling itself or an earlier one.
func (g *generator) defineFunction(budget int) *function {
	var tail *function
	if len(g.functions) > 0 && g.oneIn(4) {
		if tail = pick(g, g.functions...); !all(tail.results, isData) {
			tail = nil
		}
	}
	f := g.chooseSignature(tail)
	var params []*value
	for i, t := range f.inputs() {
		params = append(params, &value{name: "%v" + strconv.Itoa(i), t: t})
	}
	header := fmt.Sprintf("func.func private @%s(%s)%s", f.name, declarations(params), arrow(f.results))
	if f.isLLVM {
		header = fmt.Sprintf("llvm.func internal %s @%s(%s)%s", f.convention, f.name, declarations(params), arrow(f.results))
	}
	if g.oneIn(4) {
		header += " attributes {no_inline}"
	}
	g.define(header, func() {
		g.function, g.round = f, g.convert(params[0], index).within(0, rounds-1)
		g.round.role = affineSymbol
		g.share(g.round)
		if budget == 0 {
			g.share(params[2:]...)
		} else {
			g.keep(params[2:]...)
		}
		for _, callee := range g.functions {
			if !callee.isCalled && callee != tail && budget > 30 {
				g.keep(g.call(callee, g.known(g.IntN(maxDepth)))...)
			}
		}
		g.budget = budget
		g.fill(budget)
		isRecursive := g.oneIn(4) && g.cost < maxCost/maxDepth
		if isRecursive {
			g.recur(f, params[1])
		}
		if tail != nil {
			g.leave(g.call(tail, g.known(1)))
		} else {
			g.leave(g.operands(f.results))
		}
		if f.cost = g.cost; isRecursive {
			f.cost *= maxDepth
		}
	})
	g.functions = append(g.functions, f)
	return f
}

func (g *generator) leave(results []*value) {
	if g.function.isLLVM {
		g.line("llvm.return %s", typed(results))
	} else {
		g.line("func.return %s", typed(results))
	}
}

// leaveIf returns from the function if a condition holds.
func (g *generator) leaveIf(condition *value, results func() []*value) {
	exit, rest := g.newBlock(nil), g.newBlock(nil)
	g.branchIf(condition, edge{to: exit}, edge{to: rest})
	g.startBlock(exit)
	heap := g.heap
	leave := g.enter(1)
	values := results()
	g.free(heap)
	g.leave(values)
	leave()
	g.startBlock(rest)
}

func (g *generator) returnEarly() {
	if g.isTop && g.nesting == 0 {
		rarely := g.apply(and, g.value(i1, 1), g.compare("eq", g.round, g.int(index, g.IntN(rounds))))
		g.leaveIf(rarely, func() []*value { return g.operands(g.function.results) })
	}
}

// recur calls f itself while there is depth left, as a tail call or not.
func (g *generator) recur(f *function, depth *value) {
	g.leaveIf(g.compare("ne", depth, g.int(depth.t, 0)), func() []*value {
		results := g.call(f, g.apply(subtract, depth, g.int(depth.t, 1)))
		if all(f.results, isData) && g.oneIn(2) {
			return results
		}
		g.keep(filtered(results, func(v *value) bool { return isData(v.t) })...)
		g.fill(1)
		return g.operands(f.results)
	})
	f.isCalled = false // That is, by any other.
}

// defineMain calls f in each round.
func (g *generator) defineMain(f *function) {
	g.define("func.func @main()", func() {
		g.round = g.fresh(index).within(0, rounds-1)
		g.line("scf.for %s = %s to %s step %s {", g.round, g.int(index, 0), g.load(g.global("numbers", index, 8), g.int(index, rounds)), g.int(index, 1))
		g.region(rounds, func() {
			g.unobserved = g.call(f, g.known(maxDepth-1))
			g.settle()
			if !g.prints {
				g.line("vector.print %s : i64", g.load(g.digestCell()))
			}
		})
		g.line("}")
		g.line("return")
	})
}
