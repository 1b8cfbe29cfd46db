package frontend

import (
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
)

// A huge function is limited by memory, and a third of its ops would be reads that mem2reg deletes.
// So its generator does not read a scalar variable whose value it still has.

// hugeFunction is the size of source from which that is done. A smaller one keeps IR that is plain to read.
const hugeFunction = 16 << 10

// A knownValue is that of a variable, for as long as the block where it was learnt is open.
type knownValue struct {
	value *ir.Value
	block *ir.Block
	depth int
}

func (g *generator) learn(l *local, v *ir.Value) {
	l.known = knownValue{v, g.b.Block(), len(g.open) - 1}
}

func (g *generator) readLocal(e *nameExpr) *ir.Value {
	l := &g.locals[e.variable.slot]
	if !g.forwards || l.box != nil || !e.typ.IsScalar() {
		return kaleidoscope.Read(g.at(e.loc), e.typ.IR(), l.place)
	}
	// What was learnt outside a loop may be changed by an assignment that has yet to be built.
	if k := l.known; k.depth < g.loopDepth || k.depth >= len(g.open) || g.open[k.depth] != k.block {
		g.learn(l, kaleidoscope.Read(g.at(e.loc), e.typ.IR(), l.place))
	}
	return l.known.value
}

// enterLoop comes before the blocks of a loop, and returns what must be given to [generator.leaveLoop] after them.
func (g *generator) enterLoop() (outer int) {
	outer, g.loopDepth = g.loopDepth, len(g.open)
	return outer
}

func (g *generator) leaveLoop(outer int) { g.loopDepth = outer }
