// Package legalize rewrites a function of the llvm dialect so that it holds only what
// instruction selection has rules for: i1, i8, i16, i32, i64, f32, f64, pointers, and the
// vector registers of package simd.
//
// Every other value becomes a list of such parts, and every op on it becomes ops on them.
// The expansions are written on whole values of any type, and call one another: a
// saturating add of i100 is an add of i100, which is one of i128, which is two of i64.
// Only the most basic ones tell vectors from scalars, so the others serve both.
//
// Start at [Pass]. value.go says how each type is split, rules.go and vector_rules.go say which expansion
// an op gets, and abi.go and call.go rewrite signatures and calls.
package legalize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// Pass returns the pass for a target that passes arguments as abi says. It reads
// the declarations, which may be nil, as each function comes.
func Pass(abi ABI, vectors simd.Machine, declarations isel.Declarations) *passes.Pass {
	return &passes.Pass{
		Name:    "legalize",
		Summary: "expand the types and ops of the llvm dialect that machine code lacks",
		New: func() passes.Runner {
			return (&legalizer{emitter: emitter{target: &target{ABI: abi, vectors: vectors}}, declarations: declarations, rules: rulesByID()}).run
		},
	}
}

// A legalizer goes through one function at a time, each op after those that it uses.
type legalizer struct {
	emitter
	declarations isel.Declarations
	rules        []rule // By the id of the declaration.
	dominance    ir.Dominance

	isFinished []bool        // By the id of the block.
	split      [][]*ir.Value // The parts of each value of an illegal type, after none for one that has none.
	splitAt    []int32       // By id, the index in split.
	isUnshared []bool        // By id, whether the one user of a vector may change its list of parts.
	operands   []value
	next       *ir.Op // The op after the one in hand.
	stale      []staleArgs
	edges      []pendingEdge
	admitted   ir.Type // The last one, since a chain of ops has the same.
	hasVectors bool
	widths     maskWidths
	err        error
}

// staleArgs is the leading arguments of a block, which those after them have replaced.
type staleArgs struct {
	block *ir.Block
	count int
}

// A pendingEdge waits until its target has lost its stale arguments. Editing edges in
// place would move the operands of a switch once for each of its cases.
type pendingEdge struct {
	from *ir.Op
	to   *ir.Block
	args []*ir.Value
}

func (l *legalizer) run(op *ir.Op) error {
	fn, ok := ir.Is[llvm.FuncOp](op)
	if !ok {
		return nil
	}
	body := fn.Body()
	if body.Entry() == nil {
		l.declare(fn)
		return nil
	}
	if l.fn, l.err = fn, nil; body.Arena().MayHoldOp(llvm.LandingpadDef, llvm.ResumeDef) {
		l.splitInvokes(body)
	}
	if l.err != nil || !l.findWork(fn) {
		return l.err
	}
	l.slots, l.slab, l.widths = nil, nil, nil
	l.memo, l.derivations, l.forks, l.isUnshared, l.hasVectors = nil, nil, nil, nil, false
	l.split, l.splitAt = append(l.split[:0], nil), ir.Zeroed(l.splitAt, body.Arena().NumValues())
	l.stale, l.edges = l.stale[:0], l.edges[:0]
	l.dropUnreachable(body)
	first := body.Entry().First() // What receives the parameters goes before it, and is legal.
	if l.splitParams(); l.err != nil {
		return l.err
	}
	for _, block := range l.dominance.Preorder() {
		if l.isFinished[block.ID()] {
			continue
		}
		if l.block = block.ID(); !block.IsEntry() && !allLegal(block.Args()) {
			l.splitArgs(block)
		}
		if !block.IsEntry() {
			first = block.First()
		}
		for op := first; op != nil && l.err == nil; op = l.next {
			l.next = op.Next()
			l.rewrite(op)
		}
		if l.err != nil {
			return l.err
		}
	}
	l.connect()
	if l.splitForks(); l.hasVectors {
		l.sweep(body)
	}
	return nil
}

// dropUnreachable also computes the dominators.
func (l *legalizer) dropUnreachable(body *ir.Region) {
	l.dominance.Compute(body)
	for block := range body.Blocks() {
		if !l.dominance.IsReachable(block) {
			block.Erase()
		}
	}
}

// sweep erases the ops that were looked through. Selection would skip them, but would not fold a load that they use.
func (l *legalizer) sweep(body *ir.Region) {
	for block := body.Last(); block != nil; block = block.Prev() {
		if *ir.At(&l.isFinished, block.ID()) {
			continue
		}
		for op := block.Last().Prev(); op != nil; {
			prev := op.Prev()
			if op.IsRemovable() && !op.IsUsed() {
				op.Erase()
			}
			op = prev
		}
	}
}

// findWork reports whether a function needs anything, and notes the blocks that do not.
func (l *legalizer) findWork(fn llvm.FuncOp) (found bool) {
	body := fn.Body()
	l.isFinished = ir.Zeroed(l.isFinished, body.Arena().NumBlocks())
	for block := body.Entry(); block != nil; block = block.Next() {
		l.isFinished[block.ID()] = true
	}
	note := func(block *ir.Block) { l.isFinished[block.ID()], found = false, true }
	noteValue := func(v *ir.Value) {
		note(v.Block())
		for use := range v.Uses() {
			user := use.Op()
			for user.Block().Region() != body {
				user = user.Parent()
			}
			note(user.Block())
		}
	}
	for block := body.Entry(); block != nil; block = block.Next() {
		for _, arg := range block.Args() {
			if !isLegal(arg.Type()) {
				noteValue(arg)
			}
		}
		for op := block.First(); op != nil; op = op.Next() {
			if l.ruleFor(op).isMissing(op) {
				note(block)
			}
			for _, result := range op.Results() {
				if !isLegal(result.Type()) {
					noteValue(result)
				}
			}
		}
	}
	result := fn.Type().Result()
	return found || result != llvm.Void && !isLegal(result)
}

func allLegal(values []*ir.Value) bool {
	for _, v := range values {
		if !isLegal(v.Type()) {
			return false
		}
	}
	return true
}

func (l *legalizer) ruleFor(op *ir.Op) *rule { return lookUp(l.rules, op) }

func lookUp(rules []rule, op *ir.Op) *rule {
	if id := op.Def().ID(); id < len(rules) {
		return &rules[id]
	}
	return &rules[0] // No declaration has this id.
}

func (l *legalizer) refuse(op *ir.Op, format string, args ...any) {
	if l.err == nil {
		l.err = op.Errorf(format, args...)
	}
}

// admit reports whether values of a type can be split, and else refuses op.
func (l *legalizer) admit(op *ir.Op, t ir.Type) bool {
	if isLegal(t) || t == l.admitted {
		return true
	}
	if reason := obstacle(t); reason != "" {
		if op.Def() == ir.UnrealizedCastDef && len(op.Results()) > 0 {
			// Conversion made the cast for an op that it had to leave, and that is what the source has.
			for use := range op.Results()[0].Uses() {
				l.refuse(use.Op(), "cannot be compiled to machine code")
			}
		}
		l.refuse(op, "has a value of type '%s'; %s", t, reason)
		return false
	}
	l.admitted = t
	return true
}

func (l *legalizer) valueOf(v *ir.Value) value {
	if isLegal(v.Type()) {
		return l.whole(v)
	}
	return value{v.Type(), l.split[l.splitAt[v.ID()]]}
}

// replace makes x stand for old, which is about to go.
func (l *legalizer) replace(old *ir.Value, x value) {
	if isLegal(old.Type()) {
		old.ReplaceUses(x.only())
		return
	}
	l.splitAt[old.ID()] = int32(len(l.split))
	ir.Push(&l.split, x.parts)
	if isHalf(old.Type()) {
		old.MoveBindings(x.only())
	}
}

func (l *legalizer) rewrite(op *ir.Op) {
	r, legal := l.ruleFor(op), allLegal(op.Results())
	for i := range op.Operands() {
		legal = legal && isLegal(op.Operand(i).Type())
	}
	if legal && !r.isMissing(op) || op.Result() != nil && !l.admit(op, op.Result().Type()) {
		return
	}
	l.operands = l.operands[:0]
	for i := range op.OwnOperands() {
		l.operands = append(l.operands, l.valueOf(op.Operand(i)))
	}
	l.b.Before(op)
	expand := r.expand
	if op.Result() != nil && isVector(resultType(op)) || slices.ContainsFunc(l.operands, value.isVector) {
		l.hasVectors = true
		if expand = lookUp(vectorRules(), op).expand; expand == nil {
			expand = (*legalizer).expandElements
		}
	} else if expand == nil {
		expand = (*legalizer).unsupported
	}
	x := expand(l, op, l.operands)
	if result := op.Result(); result != nil && result.IsUsed() && l.err == nil {
		if !x.suits(result.Type()) {
			l.misfit(op)
			return
		}
		if x.isMask() && op.Has(ir.NoMemoryEffect) && !x.isConstant() && op.Def() != llvm.InsertElementDef {
			x = l.suited(x, l.widthFor(result)) // Here, and once, rather than at each user.
		}
		l.replace(result, x)
	}
	op.Erase()
}

// suits reports whether the parts of x can stand for a value of some type.
func (x value) suits(t ir.Type) bool {
	return x.t == t || !x.isVector() && !isVector(t) && slices.Equal(leavesOf(x.t), leavesOf(t))
}

// leavesOf returns the vectors of a type, among the parts of its scalars.
func leavesOf(t ir.Type) (leaves []ir.Type) {
	scalars(t, func(leaf ir.Type, _ int64) {
		count := 1
		if !isVector(leaf) && !isHalf(leaf) {
			leaf, count = partsOf(leaf)
		}
		leaves = append(leaves, slices.Repeat([]ir.Type{leaf}, count)...)
	})
	return leaves
}

// misfit refuses an intrinsic whose result the verifier, like MLIR's, does not tie to its operands.
func (l *legalizer) misfit(op *ir.Op) value {
	l.refuse(op, "cannot give a result of type '%s'", op.Result().Type())
	return value{}
}

// unsupported refuses an op for the first of its types that is not legal.
func (l *legalizer) unsupported(op *ir.Op, _ []value) value {
	for _, t := range ir.TypesOf(append(ir.ValuesOf(op.Operands()), op.Results()...)) {
		if !isLegal(t) {
			l.refuse(op, "cannot be compiled to machine code for the type '%s'", t)
		}
	}
	return value{}
}

// copyOf makes an op like another, with other operands and no successors.
func (l *legalizer) copyOf(op *ir.Op, result ir.Type, operands ...*ir.Value) *ir.Op {
	twin := l.b.Create(op.Def(), result, operands...)
	twin.CopyAttrsFrom(op)
	return twin
}

func (l *legalizer) splitArgs(block *ir.Block) {
	old := block.Args()
	l.stale = append(l.stale, staleArgs{block, len(old)})
	for _, arg := range old {
		if !l.admit(l.fn.Op, arg.Type()) {
			return
		}
		if t := arg.Type(); isMask(arg) {
			l.replace(arg, l.assemble(t, l.maskLayout(simd.Lanes(t), l.widthFor(arg)), func(part ir.Type, _ int) *ir.Value { return block.AddArg(part) }))
		} else {
			l.replace(arg, l.generate(t, block.AddArg))
		}
	}
}

// branch rebuilds a terminator with these operands of its own.
func (l *legalizer) branch(op *ir.Op, operands ...*ir.Value) *ir.Op {
	first, edges := len(l.edges), op.Successors()
	for i := range edges {
		var parts []*ir.Value
		for j, arg := range ir.ValuesOf(edges[i].Args()) {
			x := l.valueOf(arg)
			if x.isMask() {
				x = l.maskFor(x, l.widthFor(edges[i].Target().Args()[j]))
			}
			parts = append(parts, x.parts...)
		}
		l.edges = append(l.edges, pendingEdge{nil, edges[i].Target(), parts})
	}
	twin := l.copyOf(op, nil, operands...) // After the ops that convert masks.
	for i := range edges {
		l.edges[first+i].from = twin
	}
	return twin
}

func (l *legalizer) connect() {
	var positions []int
	for _, s := range l.stale {
		for len(positions) < s.count {
			positions = append(positions, len(positions))
		}
		s.block.RemoveArgs(positions[:s.count]...)
	}
	for _, e := range l.edges {
		e.from.AddSuccessor(e.to, e.args...)
	}
}
