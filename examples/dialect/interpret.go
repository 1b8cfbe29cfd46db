package regex

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// matcher is a pattern, to the interpreter. Given the offsets in a text at which a match may start,
// it returns those at which one may end. It shares nothing with the automaton, so each checks the other.
type matcher func(text []byte, starts offsets) offsets

// IsAttribute implements [interp.Value].
func (matcher) IsAttribute() {}

// offsets has an element for each byte of a text, and one for its end.
type offsets []bool

func (x offsets) union(y offsets) offsets {
	both := slices.Clone(x)
	for i := range both {
		both[i] = x[i] || y[i]
	}
	return both
}

func matcherOf(f *interp.Frame, v *ir.Value) matcher {
	m, ok := f.Value(v).(matcher)
	if !ok {
		f.Faultf("uses something that is not a pattern")
	}
	return m
}

// Interpret implements [interp.Op].
func (op EmptyOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, matcher(func(_ []byte, starts offsets) offsets { return starts }))
}

// Interpret implements [interp.Op].
func (op ByteOp) Interpret(f *interp.Frame) {
	set := op.Set()
	f.Set(op.Op, matcher(func(text []byte, starts offsets) offsets {
		ends := make(offsets, len(starts))
		for i, c := range text {
			ends[i+1] = starts[i] && set[c]
		}
		return ends
	}))
}

// Interpret implements [interp.Op].
func (op ConcatOp) Interpret(f *interp.Frame) {
	head, tail := matcherOf(f, op.Head()), matcherOf(f, op.Tail())
	f.Set(op.Op, matcher(func(text []byte, starts offsets) offsets { return tail(text, head(text, starts)) }))
}

// Interpret implements [interp.Op].
func (op EitherOp) Interpret(f *interp.Frame) {
	x, y := matcherOf(f, op.LHS()), matcherOf(f, op.RHS())
	f.Set(op.Op, matcher(func(text []byte, starts offsets) offsets { return x(text, starts).union(y(text, starts)) }))
}

// Interpret implements [interp.Op].
func (op RepeatOp) Interpret(f *interp.Frame) {
	body, least, most := matcherOf(f, op.Body()), op.Min(), op.Max()
	f.Set(op.Op, matcher(func(text []byte, ends offsets) offsets {
		for range least {
			ends = body(text, ends)
		}
		for count := least; count != most; count++ {
			more := ends.union(body(text, ends))
			if slices.Equal(more, ends) {
				break
			}
			ends = more
		}
		return ends
	}))
}

// Interpret implements [interp.Op].
func (op SearchOp) Interpret(f *interp.Frame) {
	text := make([]byte, f.MemRef(op.Text()).Sizes[0])
	for i := range text {
		text[i] = byte(f.IntOf(f.Load(f.Element(op.Text(), []int64{int64(i)}), ir.I8)).Unsigned())
	}
	starts := slices.Repeat(offsets{!op.AtStart()}, len(text)+1)
	starts[0] = true
	ends := matcherOf(f, op.Pattern())(text, starts)
	f.Set(op.Op, ir.BoolAttrOf(ends[len(text)] || !op.AtEnd() && slices.Contains(ends, true)))
}
