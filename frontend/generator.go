package frontend

import (
	"math"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// generator builds the body of one checked function. Only a yield, an exit or a return ever
// follows a call in tail position, which is how later passes recognise one.
type generator struct {
	*plan
	b         *ir.Builder
	locals    []local     // By slot.
	arguments []*ir.Value // A stack, for the calls being built.
	chains    chainStack
	scope     *ir.Scope // Nil without debug information.
	// current is the target of the assignment whose value is about to be built.
	current value
	storing *storing

	owners
	jumps

	open      []*ir.Block // Those around the place where ops are being built, outermost first.
	loopDepth int         // Where the innermost loop's block is in open.
	recent    [128]recentNumber
}

// plan is all that a body depends on besides its tree. It is fixed when a unit is made, so
// that bodies can be built while a session moves on.
type plan struct {
	function  *function
	self      target
	targets   []target // For the function's callees.
	trace     target
	llvmLoops bool
	forwards  bool // See [hugeFunction].
	// releasesOverwrite is the function's, which a session may yet set.
	releasesOverwrite bool
}

func (p *plan) target(c callee) *target { return &p.targets[c-1] }

type local struct {
	place *ir.Value
	box   *ir.Value // The pointer to it, if it is on the heap.
	// assignments counts those that have been built.
	assignments int
	known       knownValue
}

// recentNumber is a constant that later ops may share, for as long as its block is open.
type recentNumber struct {
	literal *literal
	value   *ir.Value
	depth   int
}

func startBody(op fn.FuncOp) *ir.Builder {
	b := ir.NewBuilder(op.AddEntry())
	b.Loc = op.Loc()
	return b
}

var generators = sync.Pool{New: func() any { return new(generator) }}

func generate(op fn.FuncOp, p *plan) {
	f := p.function
	g := generators.Get().(*generator)
	defer generators.Put(g)
	*g = generator{
		plan: p, b: startBody(op), locals: ir.Zeroed(g.locals, int(f.slots)), scope: op.Loc().Scope(),
		arguments: g.arguments[:0], chains: g.chains[:0], open: g.open[:0],
	}
	arguments := g.b.Block().Args()
	g.enter(g.b.Block())
	results := g.withExits(func() *ir.Value {
		mark := len(g.cleanups)
		if f.kind == lambda {
			g.openClosure(arguments[len(f.params)])
		}
		for i := range f.params {
			argument := arguments[i]
			if f.native != nil {
				argument = g.fromNative(argument, f.params[i].typ.IR())
			}
			g.declare(&f.params[i], i+1, value{Value: argument, isOwned: p.self.ownsParams})
		}
		return g.unwind(mark, g.result(f.body, f.result))
	})
	if g.at(locOf(f.body)); f.native != nil && len(results) > 0 {
		results[0] = g.toNative(results[0], f.native.Elem.IR())
	}
	fn.Return(g.b, results...)
}

// at returns the builder, set to a location. Operands move the location, so they must
// be built first.
func (g *generator) at(loc ir.Loc) *ir.Builder {
	if g.b.Loc = loc; g.scope != nil {
		g.b.Loc = g.scope.Place(loc)
	}
	return g.b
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

func (g *generator) index(n int64) *ir.Value { return arith.IntConstant(g.b, ir.Index, n) }

// zero returns that of a type, or nil if it has no values.
func (g *generator) zero(t ir.Type) *ir.Value {
	if t == nil {
		return nil
	} else if ir.IsA[kaleidoscope.Composite](t) {
		return kaleidoscope.Zero(g.b, t)
	}
	return arith.Constant(g.b, ir.ZeroOf(t))
}

func (g *generator) literal(e *numberExpr) *ir.Value {
	if e.typ != types.Double {
		return arith.Constant(g.at(e.loc), e.as(e.typ))
	}
	bits := math.Float64bits(e.value)
	r := &g.recent[(bits^bits>>32)*0x9E3779B97F4A7C15>>57]
	if r.literal != e.literal || r.depth >= len(g.open) || g.open[r.depth] != r.value.Block() {
		*r = recentNumber{e.literal, arith.Constant(g.at(e.loc), e.double), len(g.open) - 1}
	}
	return r.value
}

// declare gives a variable its first value.
func (g *generator) declare(v *variable, argumentNumber int, initial value) {
	l, b := &g.locals[v.slot], g.at(v.loc)
	if v.isBoxed() {
		l.box = g.box(g.owned(initial, v.typ))
		l.place = kaleidoscope.Pointee(b, v.typ.IR(), l.box)
		g.nameVariable(v, argumentNumber, l.box)
		g.keep(l.box)
		return
	}
	l.place = g.nameVariable(v, argumentNumber, initial.Value)
	g.learn(l, initial.Value)
	if v.typ.HasOwners() && v.isAssigned {
		g.owned(initial, v.typ)
		g.keepVariable(l.place)
	} else {
		g.hold(initial, v.typ)
	}
}

func (g *generator) box(v *ir.Value) *ir.Value {
	return kaleidoscope.New(g.b, kaleidoscope.PointerType{Elem: kaleidoscope.ByName(v.Type())}, v)
}

// bind gives each local a scope of its own, because the next may hide it.
func (g *generator) bind(v *variable, initial value) {
	if g.scope != nil {
		g.scope = &ir.Scope{Parent: g.scope, Loc: v.loc}
	}
	g.declare(v, 0, initial)
}

// scoped calls build, and then ends the variables that it has bound. What it returns must not depend on them.
func (g *generator) scoped(build func() *ir.Value) *ir.Value {
	mark, scope := len(g.cleanups), g.scope
	v := g.unwind(mark, build())
	g.scope = scope
	return v
}

// number builds an expression that has no owners.
func (g *generator) number(e expr) *ir.Value {
	switch e := e.(type) {
	case *numberExpr:
		return g.literal(e)
	case *binaryExpr:
		return g.chain(e)
	case *nameExpr:
		if e.variable.function != nil {
			return g.readLocal(e)
		}
	}
	return g.eval(e).Value
}

// eval builds an expression, and leaves no more cleanups than there were.
func (g *generator) eval(e expr) value {
	switch e := e.(type) {
	case *numberExpr:
		return value{Value: g.literal(e)}
	case *nameExpr:
		return g.variable(e)
	case *binaryExpr:
		if e.typ.Kind == types.Array {
			return g.wholeArray(e)
		}
		return value{Value: g.chain(e)}
	case *fieldExpr:
		return g.field(e)
	case *indexExpr:
		return g.subscripted(e)
	case *unaryExpr:
		return g.unary(e)
	case *stringExpr:
		return value{Value: g.text(e)}
	case *constantExpr:
		if g.at(e.loc); e.isTrue {
			return value{Value: arith.IntConstant(g.b, ir.I1, 1)}
		}
		return value{Value: g.zero(e.typ.IR())}
	case *convertExpr:
		return g.conversion(e)
	case *memberExpr:
		return g.eval(e.read)
	case *storeExpr:
		return g.memberStore(e)
	case *nativeExpr:
		return value{Value: g.native(e)}
	case *valueExpr:
		return value{Value: e.value}
	case *currentExpr:
		return g.current
	case *intrinsicExpr:
		return g.intrinsic(e)
	}
	return value{Value: g.evalOwned(e), isOwned: true}
}

// evalOwned builds an expression whose value, if it has one, is owned.
func (g *generator) evalOwned(e expr) *ir.Value {
	switch e := e.(type) {
	case *callExpr:
		return g.call(e)
	case *assignExpr:
		return g.assignment(e)
	case *ifExpr:
		return g.conditional(e)
	case *forExpr:
		return g.classicLoop(e)
	case *varExpr:
		return g.scoped(func() *ir.Value {
			g.bindAll(e)
			return g.result(e.body, e.typ)
		})
	case *blockExpr:
		return g.block(e)
	case *whileExpr:
		return g.whileLoop(e)
	case *rangeExpr:
		return g.rangeLoop(e)
	case *jumpExpr:
		return g.jump(e)
	case *tryExpr:
		return g.try(e)
	case *lambdaExpr:
		return g.closure(e)
	case *listExpr:
		return g.list(e)
	case *literalExpr:
		return g.composite(e)
	}
	panic("frontend: the generator lacks a case for a kind of expression")
}

// discard builds an expression for its effects.
func (g *generator) discard(e expr) {
	if v := g.eval(e); v.isOwned && typeOf(e).HasOwners() {
		kaleidoscope.Release(g.b, v.Value)
	}
}

// result builds what gives its value to a construct of some type, and owns it.
func (g *generator) result(e expr, t *types.Type) *ir.Value {
	if typeOf(e) == t && t.IR() != nil {
		return g.own(e)
	}
	g.discard(e)
	return g.zero(t.IR())
}

func (g *generator) bindAll(e *varExpr) {
	for i := range e.bindings {
		g.bind(&e.bindings[i], g.eval(e.bindings[i].initial))
		g.shareCleanupsBeyond(maxRepeatedCleanups)
	}
}

func (g *generator) block(e *blockExpr) *ir.Value {
	return g.scoped(func() (last *ir.Value) {
		for i, statement := range e.statements {
			if declaration, ok := statement.(*varExpr); ok && declaration.body == nil {
				g.bindAll(declaration)
			} else if i < len(e.statements)-1 {
				g.discard(statement)
			} else {
				last = g.result(statement, e.typ)
			}
		}
		return last
	})
}
