package depend

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Linear is an index as a constant plus some terms. No two terms are alike, and none has a factor of zero.
type Linear struct {
	Constant int64
	Terms    []Term
}

// A Term is a multiple of a value, or of the product of two.
type Term struct {
	Factor    int64
	Value, By *ir.Value // By is nil unless it is a product.
}

// has reports whether v is a part of the term.
func (t Term) has(v *ir.Value) bool { return t.Value == v || t.By == v }

// These keep the work for one index fixed, and its numbers far from overflow.
const (
	deepest   = 8
	mostTerms = 8
	largest   = 1 << 30
)

// LinearOf looks through the sums and products behind an index. What it cannot look through is a term.
func LinearOf(v *ir.Value) Linear { return linearOf(v, deepest) }

func linearOf(v *ir.Value, depth int) Linear {
	if l, ok := expand(v, depth); ok && l.IsModest() {
		return l
	}
	return Linear{Terms: []Term{{Factor: 1, Value: v}}}
}

func expand(v *ir.Value, depth int) (l Linear, ok bool) {
	if n, ok := v.IntConstant(); ok {
		return Linear{Constant: n.Signed()}, n.Width() <= ir.IndexWidth
	}
	op := v.Op()
	if op == nil || depth == 0 {
		return l, false
	}
	operand := func(i int) Linear { return linearOf(op.Operand(i), depth-1) }
	switch def := op.Def(); {
	case def == arith.ExtSIDef, def == arith.IndexCastDef && ir.BitWidth(v.Type()) == ir.IndexWidth:
		return operand(0), true
	case ir.BitWidth(v.Type()) != ir.IndexWidth: // A narrower number may well wrap round.
		return l, false
	case def == arith.AddIDef:
		return operand(0).Plus(operand(1)), true
	case def == arith.SubIDef:
		return operand(0).Minus(operand(1)), true
	case def == arith.MulIDef:
		return operand(0).Product(operand(1))
	case def == arith.ShLIDef:
		if n, ok := op.Operand(1).IntConstant(); ok && n.Unsigned() < 30 {
			return operand(0).Times(1 << n.Unsigned()), true
		}
	}
	return l, false
}

// IsModest reports whether l has few terms and small numbers, so that one more sum or product cannot overflow.
func (l Linear) IsModest() bool {
	isLarge := func(n int64) bool { return n < -largest || n > largest }
	return len(l.Terms) <= mostTerms && !isLarge(l.Constant) && !slices.ContainsFunc(l.Terms, func(t Term) bool { return isLarge(t.Factor) })
}

// Product returns l * m, unless a term of that would have three values.
func (l Linear) Product(m Linear) (_ Linear, ok bool) {
	sum := l.Times(m.Constant).Plus(Linear{Terms: m.Terms}.Times(l.Constant))
	for _, s := range l.Terms {
		for _, t := range m.Terms {
			if s.By != nil || t.By != nil {
				return sum, false
			}
			both := Term{s.Factor * t.Factor, s.Value, t.Value}
			if both.By.ID() < both.Value.ID() {
				both.Value, both.By = both.By, both.Value
			}
			sum = sum.Plus(Linear{Terms: []Term{both}})
		}
	}
	return sum, true
}

// Plus returns l + m.
func (l Linear) Plus(m Linear) Linear {
	terms := slices.Clone(l.Terms)
	for _, t := range m.Terms {
		if i := slices.IndexFunc(terms, func(s Term) bool { return s.Value == t.Value && s.By == t.By }); i >= 0 {
			terms[i].Factor += t.Factor
		} else {
			terms = append(terms, t)
		}
	}
	return Linear{l.Constant + m.Constant, slices.DeleteFunc(terms, func(t Term) bool { return t.Factor == 0 })}
}

// Minus returns l - m.
func (l Linear) Minus(m Linear) Linear { return l.Plus(m.Times(-1)) }

// Times returns l * n.
func (l Linear) Times(n int64) Linear {
	if n == 0 {
		return Linear{}
	}
	terms := slices.Clone(l.Terms)
	for i := range terms {
		terms[i].Factor *= n
	}
	return Linear{l.Constant * n, terms}
}

// IsConstant reports whether l has no terms.
func (l Linear) IsConstant() bool { return len(l.Terms) == 0 }

// Split returns l as slope * v + rest, where only the slope may still have v, if l has its square.
func (l Linear) Split(v *ir.Value) (slope, rest Linear) {
	rest.Constant = l.Constant
	for _, t := range l.Terms {
		switch {
		case !t.has(v):
			rest.Terms = append(rest.Terms, t)
		case t.By == nil:
			slope.Constant = t.Factor
		case t.By == v:
			slope.Terms = append(slope.Terms, Term{Factor: t.Factor, Value: t.Value})
		default:
			slope.Terms = append(slope.Terms, Term{Factor: t.Factor, Value: t.By})
		}
	}
	return slope, rest
}

// Uses reports whether l has a value of some kind.
func (l Linear) Uses(isOfKind func(*ir.Value) bool) bool {
	return slices.ContainsFunc(l.Terms, func(t Term) bool { return isOfKind(t.Value) || isOfKind(cmp.Or(t.By, t.Value)) })
}
