package frontend

import (
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// generator builds the body of one checked function. Only a yield or a return ever
// follows a call in tail position, which is how later passes recognise one.
type generator struct {
	b         *ir.Builder
	targets   []target    // By index into the function's callees.
	variables []*ir.Value // Those in scope, by slot.
	arguments []*ir.Value // A stack, for the calls being built.
	scope     *ir.Scope   // Nil without debug information.
	llvmLoops bool

	open   []*ir.Block // Those around the place where ops are being built, outermost first.
	recent [128]recentNumber
}

// recentNumber is a constant that later ops may share, for as long as its block is open.
type recentNumber struct {
	bits  uint64
	value *ir.Value
	depth int
}

func startBody(op fn.FuncOp) *ir.Builder {
	b := ir.NewBuilder(op.AddEntry())
	b.Loc = op.Loc()
	return b
}

func generate(op fn.FuncOp, f *function, targets []target, llvmLoops bool) {
	g := generator{b: startBody(op), targets: targets, variables: make([]*ir.Value, 0, f.slots), scope: op.Loc().Scope(), llvmLoops: llvmLoops}
	g.enter(g.b.Block())
	for i, argument := range g.b.Block().Args() {
		g.declare(f.params[i], i+1, argument)
	}
	result := g.value(f.body)
	fn.Return(g.at(f.body.location()), result)
}

// at returns the builder, set to a location. Operands move the location, so they must
// be built first.
func (g *generator) at(loc ir.Loc) *ir.Builder {
	if g.b.Loc = loc; g.scope != nil {
		g.b.Loc = g.scope.Place(loc)
	}
	return g.b
}

func (g *generator) constant(loc ir.Loc, value float64) *ir.Value {
	return arith.FloatConstant(g.at(loc), ir.F64, value)
}

func (g *generator) number(e *numberExpr) *ir.Value {
	bits := e.value.(ir.FloatAttr).Bits()
	r := &g.recent[(bits^bits>>32)*0x9E3779B97F4A7C15>>57]
	if r.value == nil || r.bits != bits || r.depth >= len(g.open) || g.open[r.depth] != r.value.Block() {
		*r = recentNumber{bits, arith.Constant(g.at(e.loc), e.value), len(g.open) - 1}
	}
	return r.value
}

// enter goes on in a block inside the present one, and leave goes back.
func (g *generator) enter(block *ir.Block) {
	g.open = append(g.open, block)
	g.b.AtEnd(block)
}

func (g *generator) leave() {
	g.open = g.open[:len(g.open)-1]
	g.b.AtEnd(g.open[len(g.open)-1])
}

// valueOr builds an expression that the source may leave out.
func (g *generator) valueOr(e expr, loc ir.Loc, absent float64) *ir.Value {
	if e == nil {
		return g.constant(loc, absent)
	}
	return g.value(e)
}

func (g *generator) declare(b binding, argumentNumber int, initial *ir.Value) *ir.Value {
	variable := kaleidoscope.Var(g.at(b.loc), b.name.text, int64(argumentNumber), initial)
	g.variables = append(g.variables, variable)
	return variable
}

// bind gives each variable a scope of its own, because the next may hide it.
func (g *generator) bind(b binding) *ir.Value {
	initial := g.valueOr(b.initial, b.loc, 0)
	if g.scope != nil {
		g.scope = &ir.Scope{Parent: g.scope, Loc: b.loc}
	}
	return g.declare(b, 0, initial)
}

func (g *generator) unbind(n int) {
	g.variables = g.variables[:len(g.variables)-n]
	for ; n > 0 && g.scope != nil; n-- {
		g.scope = g.scope.Parent
	}
}

func (g *generator) value(e expr) *ir.Value {
	switch e := e.(type) {
	case *numberExpr:
		return g.number(e)
	case *variableExpr:
		return kaleidoscope.Read(g.at(e.loc), g.variables[e.slot])
	case *assignExpr:
		value := g.value(e.value)
		kaleidoscope.Assign(g.at(e.loc), value, g.variables[e.target.slot])
		return value
	case *binaryExpr:
		return g.chain(e)
	case *callExpr:
		return g.call(e)
	case *ifExpr:
		return g.conditional(e)
	case *forExpr:
		return g.loop(e)
	case *varExpr:
		for _, b := range e.bindings {
			g.bind(b)
		}
		value := g.value(e.body)
		g.unbind(len(e.bindings))
		return value
	}
	panic("frontend: the generator lacks a case for a kind of expression")
}

// chain builds last and the binary expressions down its left side.
func (g *generator) chain(last *binaryExpr) *ir.Value {
	e := last.innermost()
	for lhs := g.value(e.lhs); ; e = e.outer {
		rhs := g.value(e.rhs)
		switch b := g.at(e.loc); e.operator {
		case '+':
			lhs = arith.AddF(b, lhs, rhs)
		case '-':
			lhs = arith.SubF(b, lhs, rhs)
		case '*':
			lhs = arith.MulF(b, lhs, rhs)
		case '<':
			lhs = arith.UIToFP(b, ir.F64, arith.CmpF(b, arith.FloatULT, lhs, rhs))
		default:
			lhs = g.targets[e.callee].call(b, lhs, rhs)
		}
		if e == last {
			return lhs
		}
	}
}

// truth builds a condition as an i1.
func (g *generator) truth(e expr) *ir.Value {
	if less, ok := e.(*binaryExpr); ok && less.operator == '<' {
		lhs, rhs := g.value(less.lhs), g.value(less.rhs)
		return arith.CmpF(g.at(less.loc), arith.FloatULT, lhs, rhs)
	}
	value, zero := g.value(e), g.constant(e.location(), 0)
	return arith.CmpF(g.b, arith.FloatONE, value, zero)
}

func (g *generator) call(e *callExpr) *ir.Value {
	base := len(g.arguments)
	for _, arg := range e.args {
		value := g.value(arg)
		g.arguments = append(g.arguments, value)
	}
	result := g.targets[e.callee].call(g.at(e.loc), g.arguments[base:]...)
	g.arguments = g.arguments[:base]
	return result
}

func (t target) call(b *ir.Builder, arguments ...*ir.Value) *ir.Value {
	if t.op != nil {
		op := b.Create(t.op, ir.F64, arguments...)
		if t.op.Eval == nil { // IEEE 754 does not fix its result.
			math.RequireLibm(op)
		}
		return op.Result()
	}
	op := b.Create(fn.CallDef, ir.F64, arguments...)
	op.SetAttr("callee", t.symbol)
	if t.tailcc {
		llvm.RequestTailCC(op)
	}
	return op.Result()
}

func (g *generator) conditional(e *ifExpr) *ir.Value {
	condition := g.truth(e.condition)
	op := scf.If(g.at(e.loc), []ir.Type{ir.F64}, condition)
	g.arm(op.ThenRegion(), e.then)
	g.arm(op.ElseRegion(), e.otherwise)
	return op.Result()
}

func (g *generator) arm(region *ir.Region, e expr) {
	g.enter(region.AddBlock())
	value := g.value(e)
	scf.Yield(g.at(e.location()), value)
	g.leave()
}

func (g *generator) loop(e *forExpr) *ir.Value {
	counter := g.bind(e.counter)
	op := scf.While(g.at(e.loc), nil)
	before, after := op.Before().AddBlock(), op.After().AddBlock()
	g.enter(before)
	if g.llvmLoops {
		step := g.bodyAndStep(e)
		condition := g.truth(e.condition)
		g.increment(e, counter, step)
		scf.Condition(g.at(e.condition.location()), condition)
		g.leave()
		g.enter(after)
	} else {
		condition := g.truth(e.condition)
		scf.Condition(g.at(e.condition.location()), condition)
		g.leave()
		g.enter(after)
		g.increment(e, counter, g.bodyAndStep(e))
	}
	scf.Yield(g.at(e.loc))
	g.unbind(1)
	g.leave()
	return g.constant(e.loc, 0)
}

// bodyAndStep builds a loop's body, then its step, and returns the step.
func (g *generator) bodyAndStep(e *forExpr) *ir.Value {
	g.value(e.body)
	return g.valueOr(e.step, e.loc, 1)
}

func (g *generator) increment(e *forExpr, counter, step *ir.Value) {
	b := g.at(e.loc)
	kaleidoscope.Assign(b, arith.AddF(b, kaleidoscope.Read(b, counter), step), counter)
}
