package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/lower"
)

// nest builds the loops of one op. Depth 0 is outside them all. Each subscript and each load is put
// at the least depth that is safe, and an element that inner loops accumulate is carried through them as a value.
type nest struct {
	*function
	op    linalg.StructuredOp
	style loopStyle
	b     ir.Builder

	loops    []loop
	bands    [][]*loop // Those that one op runs, for each depth from 1.
	operands []access
	computed []computedExpr // The subscripts, and parts of them, that are in scope.
}

type loop struct {
	size       *ir.Value
	static     int64
	isParallel bool // Whether it becomes part of an scf.parallel.
	depth      int  // 0 if it runs once, and so needs no op.
	counter    *ir.Value
}

// access is how the nest gets at the elements of one operand.
type access struct {
	array      *ir.Value
	subscripts []ir.AffineExpr
	// loadAt and storeAt are depths, or never. A destination that is loaded outside a loop is carried through it.
	loadAt, storeAt int
	element         *ir.Value // The present one.
}

const never = -1

type computedExpr struct {
	expr  ir.AffineExpr
	value *ir.Value
}

// build makes all that is at a depth or below it.
func (n *nest) build(depth int) {
	for i := range n.operands {
		a := &n.operands[i]
		if n.style != affineLoops && max(a.loadAt, a.storeAt) > depth {
			for _, e := range a.subscripts {
				n.computeParts(e, depth)
			}
		}
		if a.loadAt == depth {
			a.element = n.load(a)
		}
	}
	inScope := len(n.computed)
	if depth == len(n.bands) {
		n.inlineBody()
	} else {
		n.buildLoop(depth)
	}
	n.computed = n.computed[:inScope]
	for i := range n.operands {
		if a := &n.operands[i]; a.storeAt == depth {
			n.store(a)
		}
	}
}

// buildLoop makes the loop that stands at a depth.
func (n *nest) buildLoop(depth int) {
	band := n.bands[depth]
	if band[0].isParallel {
		n.buildParallel(band, depth)
		return
	}
	var carried []*access
	for i := range n.operands {
		if a := &n.operands[i]; a.storeAt != never && a.loadAt != never && a.loadAt <= depth {
			carried = append(carried, a)
		}
	}
	get := func() (elements []*ir.Value) {
		for _, a := range carried {
			elements = append(elements, a.element)
		}
		return elements
	}
	set := func(elements []*ir.Value) {
		for i, a := range carried {
			a.element = elements[i]
		}
	}
	body := func(counter *ir.Value, elements []*ir.Value) []*ir.Value {
		band[0].counter = counter
		set(elements)
		n.build(depth + 1)
		return get()
	}
	if n.style == affineLoops {
		set(n.affineFor(band[0], get(), body))
	} else {
		set(scf.ForWith(&n.b, n.constant(0), n.sizeOf(band[0]), n.constant(1), get(), body))
	}
}

func (n *nest) sizeOf(l *loop) *ir.Value {
	if l.size != nil {
		return l.size
	}
	return n.constant(l.static)
}

func (n *nest) affineFor(l *loop, initial []*ir.Value, body func(*ir.Value, []*ir.Value) []*ir.Value) []*ir.Value {
	types, upper := ir.TypesOf(initial), ir.AffineMapOf(0, 1, ir.SymbolExpr(0))
	if l.size == nil {
		upper = ir.AffineMapOf(0, 0, ir.ConstantExpr(l.static))
	}
	op := affine.For(&n.b, types, ir.AffineMapOf(0, 0, ir.ConstantExpr(0)), upper, 1, nil, ir.IfPresent(l.size), initial...)
	block := op.Body().AddBlock(append([]ir.Type{ir.Index}, types...)...)
	n.b.Within(block, func() { affine.Yield(&n.b, body(block.Args()[0], block.Args()[1:])...) })
	return op.Results()
}

func (n *nest) buildParallel(band []*loop, depth int) {
	each := func(v *ir.Value) []*ir.Value { return slices.Repeat([]*ir.Value{v}, len(band)) }
	sizes := make([]*ir.Value, len(band))
	for i, l := range band {
		sizes[i] = n.sizeOf(l)
	}
	block := scf.Parallel(&n.b, nil, each(n.constant(0)), sizes, each(n.constant(1))).Body().AddBlock()
	for _, l := range band {
		l.counter = block.AddArg(ir.Index)
	}
	n.b.Within(block, func() {
		n.build(depth + 1)
		scf.Reduce(&n.b)
	})
}

// inlineBody moves the op's body here, and takes the destinations' new elements from it.
func (n *nest) inlineBody() {
	for _, index := range n.op.IndexOps() {
		if counter := n.loops[index.Dim()].counter; counter != nil {
			index.ReplaceWith(counter)
		} else {
			index.ReplaceWith(n.constant(0))
		}
	}
	elements := make([]*ir.Value, len(n.operands))
	for i, a := range n.operands {
		elements[i] = a.element
	}
	for i, element := range moveBody(&n.b, n.op, elements) {
		n.operands[len(n.op.Inputs())+i].element = element
	}
}

func (n *nest) load(a *access) *ir.Value {
	if n.style == affineLoops {
		m, counters := n.affineSubscripts(a)
		return affine.Load(&n.b, ir.ElementOf(a.array.Type()), m, a.array, counters...)
	}
	return memref.Load(&n.b, a.array, n.subscripts(a)...)
}

func (n *nest) store(a *access) {
	if n.style == affineLoops {
		m, counters := n.affineSubscripts(a)
		affine.Store(&n.b, m, a.element, a.array, counters...)
	} else {
		memref.Store(&n.b, a.element, a.array, n.subscripts(a)...)
	}
}

// affineSubscripts returns a map of just the counters that it uses, as the others may be out of scope.
func (n *nest) affineSubscripts(a *access) (m ir.AffineMap, counters []*ir.Value) {
	m = ir.AffineMapOf(len(n.loops), 0, a.subscripts...)
	renamed := make([]ir.AffineExpr, len(n.loops))
	for i, l := range n.loops {
		if linalg.UsesLoop(m, i) {
			renamed[i], counters = ir.DimExpr(len(counters)), append(counters, l.counter)
		}
	}
	return m.Replace(renamed, nil, len(counters), 0), counters
}

func (n *nest) subscripts(a *access) []*ir.Value {
	values := make([]*ir.Value, len(a.subscripts))
	for i, e := range a.subscripts {
		values[i] = n.compute(e)
	}
	return values
}

// computeParts computes those parts of an expression that no deeper loop changes.
func (n *nest) computeParts(e ir.AffineExpr, depth int) {
	switch {
	case !e.IsBinary():
	case n.depthOf(e) <= depth:
		n.compute(e)
	default:
		n.computeParts(e.LHS(), depth)
		n.computeParts(e.RHS(), depth)
	}
}

func (n *nest) compute(e ir.AffineExpr) (v *ir.Value) {
	if c, ok := e.Constant(); ok {
		return n.constant(c)
	}
	if e.Kind() == ir.AffineDim {
		return n.loops[e.Position()].counter
	}
	if i := slices.IndexFunc(n.computed, func(c computedExpr) bool { return c.expr == e }); i >= 0 {
		return n.computed[i].value
	}
	switch lhs := n.compute(e.LHS()); e.Kind() {
	case ir.AffineAdd:
		v = arith.AddI(&n.b, lhs, n.compute(e.RHS()))
	case ir.AffineMul:
		v = arith.MulI(&n.b, lhs, n.compute(e.RHS()))
	default:
		v = lower.AffineDivision(&n.b, e.Kind(), lhs, e.RHS())
	}
	n.computed = append(n.computed, computedExpr{e, v})
	return v
}
