package checks

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// facts is what is known at a point of a walk, from the guards, branches and loops that lead there.
type facts struct {
	stack  []fact
	latest []int32 // By value id: 1 + the index of the latest fact about it, or 0.
}

// A fact relates its subject to another value. If there is none, the subject is an i1, and is equal or unequal to zero.
type fact struct {
	subject, other *ir.Value
	predicate      arith.IntPredicate
	earlier        int32 // What was latest for the subject before.
}

// These bound the work for one question.
const mostFacts, deepestLogic = 12, 4

func (f *facts) push(subject *ir.Value, predicate arith.IntPredicate, other *ir.Value) {
	latest := ir.At(&f.latest, subject.ID())
	f.stack = append(f.stack, fact{subject, other, predicate, *latest})
	*latest = int32(len(f.stack))
}

// forget keeps only the first facts.
func (f *facts) forget(height int) {
	for _, old := range slices.Backward(f.stack[height:]) {
		f.latest[old.subject.ID()] = old.earlier
	}
	f.stack = f.stack[:height]
}

func (f *facts) any(subject *ir.Value, serves func(fact) bool) bool {
	for at, left := *ir.At(&f.latest, subject.ID()), mostFacts; at > 0 && left > 0; at, left = f.stack[at-1].earlier, left-1 {
		if serves(f.stack[at-1]) {
			return true
		}
	}
	return false
}

// uncast looks through the casts that keep every bit.
func uncast(v *ir.Value) *ir.Value {
	for v.Op() != nil && v.Op().Def() == arith.IndexCastDef && isWord(v) && isWord(v.Op().Operand(0)) {
		v = v.Op().Operand(0)
	}
	return v
}

func isWord(v *ir.Value) bool { return ir.IntegerWidth(v.Type()) == ir.IndexWidth }

func isConstant(v *ir.Value, wanted int64) bool {
	n, ok := v.IntConstant()
	return ok && n.Width() <= ir.IndexWidth && n.Signed() == wanted
}

func isSame(x, y *ir.Value) bool {
	n, ok := x.IntConstant()
	return x == y || ok && n.Width() <= ir.IndexWidth && isConstant(y, n.Signed())
}

func (f *facts) relate(x *ir.Value, predicate arith.IntPredicate, y *ir.Value) {
	x, y = uncast(x), uncast(y)
	f.push(x, predicate, y)
	f.push(y, predicate.Swapped(), x)
}

// learn notes how a condition has come out.
func (f *facts) learn(condition *ir.Value, isTrue bool, depth int) {
	sure, other := int64(0), arith.IntNE // What would have decided it the other way.
	if !isTrue {
		sure, other = -1, arith.IntEQ
	}
	f.push(condition, other, nil)
	op := condition.Op()
	if op == nil || depth == 0 {
		return
	}
	choice := func(then, otherwise *ir.Value) {
		if isConstant(otherwise, sure) {
			f.learn(op.Operand(0), true, depth-1)
			f.learn(then, isTrue, depth-1)
		} else if isConstant(then, sure) {
			f.learn(op.Operand(0), false, depth-1)
			f.learn(otherwise, isTrue, depth-1)
		}
	}
	switch def := op.Def(); {
	case def == arith.CmpIDef:
		predicate := arith.CmpIOp{Op: op}.Predicate()
		if !isTrue {
			predicate = predicate.Negated()
		}
		f.relate(op.Operand(0), predicate, op.Operand(1))
	case def == arith.XOrIDef && isConstant(op.Operand(1), -1):
		f.learn(op.Operand(0), !isTrue, depth-1)
	case def == arith.AndIDef && isTrue, def == arith.OrIDef && !isTrue:
		f.learn(op.Operand(0), isTrue, depth-1)
		f.learn(op.Operand(1), isTrue, depth-1)
	case def == arith.SelectDef:
		choice(op.Operand(1), op.Operand(2))
	case def == scf.IfDef:
		choice(yielded(op, 0, condition), yielded(op, 1, condition))
	}
}

// yielded returns what a region of an op gives for one of its results.
func yielded(op *ir.Op, region int, result *ir.Value) *ir.Value {
	return op.Regions()[region].Entry().Last().Operand(result.Index())
}

// enter notes what holds at the start of a region.
func (f *facts) enter(r *ir.Region) {
	switch op := r.Op().Typed().(type) {
	case scf.IfOp:
		f.learn(op.Condition(), r == op.ThenRegion(), deepestLogic)
	case scf.ForOp:
		if isCounted(op) {
			f.push(op.Counter(), arith.IntSGE, uncast(op.LowerBound()))
			f.push(op.Counter(), arith.IntSLT, uncast(op.UpperBound()))
		}
	case scf.WhileOp:
		if r == op.After() {
			f.enterBody(op)
		}
	}
}

// enterBody says of the arguments of a body what the test has shown of the values that it passes.
func (f *facts) enterBody(loop scf.WhileOp) {
	test, height := loop.Before().Entry().Last(), len(f.stack)
	f.learn(test.Operand(0), true, deepestLogic)
	passed := ir.ValuesOf(test.Operands()[1:])
	inBody := func(v *ir.Value) *ir.Value {
		if i := slices.Index(passed, v); i >= 0 {
			return loop.After().Entry().Args()[i]
		}
		return v
	}
	for _, known := range f.stack[height:] {
		if subject, other := inBody(known.subject), inBody(known.other); subject != known.subject || other != known.other {
			f.push(subject, known.predicate, other)
		}
	}
}

// holds reports whether a condition is sure to be true.
func (f *facts) holds(condition *ir.Value) bool {
	if f.any(condition, func(known fact) bool { return known.other == nil && known.predicate == arith.IntNE }) {
		return true
	}
	compare, ok := ir.DefinedBy[arith.CmpIOp](condition)
	return ok && f.shows(compare.LHS(), compare.Predicate(), compare.RHS())
}

func (f *facts) shows(x *ir.Value, predicate arith.IntPredicate, y *ir.Value) bool {
	x, y = uncast(x), uncast(y)
	switch {
	case f.any(x, func(known fact) bool {
		return known.predicate == predicate && known.other != nil && isSame(known.other, y)
	}):
		return true
	case !isWord(x):
		return false
	case predicate == arith.IntNE && isConstant(y, 0):
		least, ok := f.least(x, deepestLogic)
		return ok && least > 0 || kaleidoscope.IsPlainlyAddress(x)
	case predicate == arith.IntEQ:
		gap := depend.LinearOf(x).Minus(depend.LinearOf(y))
		return gap.IsConstant() && gap.Constant == 0
	case predicate == arith.IntULT:
		return f.isBelow(x, y, 0)
	case predicate == arith.IntULE:
		return f.isBelow(x, y, 1)
	}
	return false
}

// offsetOf returns a word as another plus a small constant.
func offsetOf(v *ir.Value) (base *ir.Value, offset int64) {
	if l := depend.LinearOf(v); len(l.Terms) == 1 && l.Terms[0].Factor == 1 && l.Terms[0].By == nil && isWord(l.Terms[0].Value) {
		return l.Terms[0].Value, l.Constant
	}
	return v, 0
}

// isBelow reports whether x < y + slack, unsigned. If 0 <= base + offset < bound + gap, with a signed bound and
// a small gap, then neither side has wrapped round as an unsigned number.
func (f *facts) isBelow(x, y *ir.Value, slack int64) bool {
	if n, ok := x.IntConstant(); ok {
		least, ok := f.least(y, deepestLogic)
		return ok && !n.IsNegative() && least >= 0 && n.Signed()-slack < least
	}
	base, offset := offsetOf(x)
	if least, ok := f.least(base, deepestLogic); !ok || least+offset < 0 {
		return false
	}
	return f.isUnder(base, depend.LinearOf(y).Plus(depend.Linear{Constant: slack - offset}), deepestLogic)
}

// isUnder reports whether a signed word is below some other, to which a limit adds a constant that is not negative.
func (f *facts) isUnder(v *ir.Value, limit depend.Linear, depth int) bool {
	return depth > 0 && f.any(v, func(known fact) bool {
		if known.predicate != arith.IntSLT && known.predicate != arith.IntSLE {
			return false
		}
		gap := limit.Minus(depend.LinearOf(known.other))
		if gap.IsConstant() {
			return gap.Constant > 0 || gap.Constant == 0 && known.predicate == arith.IntSLT
		}
		return f.isUnder(known.other, limit, depth/2)
	})
}

// least returns a small lower bound of a signed word.
func (f *facts) least(v *ir.Value, depth int) (least int64, ok bool) {
	const largest = 1 << 40
	if n, ok := v.IntConstant(); ok {
		return min(n.Signed(), largest), n.Signed() > -largest
	} else if depth == 0 {
		return 0, false
	}
	if base, offset := offsetOf(v); offset == 1 && f.any(base, func(known fact) bool { return known.predicate == arith.IntSLT }) {
		least, ok = f.least(base, depth-1) // What is below something has room for one more.
		return least + 1, ok
	}
	f.any(v, func(known fact) bool {
		if known.predicate == arith.IntSGE || known.predicate == arith.IntSGT {
			if least, ok = f.least(known.other, depth-1); known.predicate == arith.IntSGT {
				least++
			}
		}
		return ok
	})
	return least, ok
}
