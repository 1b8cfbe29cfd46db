package ir

import (
	"math"
	"unique"
)

// AffineKind is the kind of an [AffineExpr].
type AffineKind uint8

// The kinds of affine expression. Those from AffineAdd on have two operands.
const (
	AffineConstant AffineKind = iota
	AffineDim
	AffineSymbol
	AffineAdd
	AffineMul
	AffineMod
	AffineFloorDiv
	AffineCeilDiv
)

// AffineExpr is an integer expression of dimensions and symbols. The methods that build
// one simplify it exactly as MLIR does, since that shows in text. The zero AffineExpr is 0.
type AffineExpr struct {
	kind     AffineKind
	hasDims  bool
	value    int64 // A constant, a position, or the largest known divisor of a binary expression.
	operands unique.Handle[affineOperands]
}

type affineOperands struct{ lhs, rhs AffineExpr }

// ConstantExpr returns a constant.
func ConstantExpr(value int64) AffineExpr { return AffineExpr{value: value} }

// DimExpr returns the dimension at a position.
func DimExpr(position int) AffineExpr {
	return AffineExpr{kind: AffineDim, hasDims: true, value: int64(position)}
}

// SymbolExpr returns the symbol at a position.
func SymbolExpr(position int) AffineExpr {
	return AffineExpr{kind: AffineSymbol, value: int64(position)}
}

// Kind returns the kind of the expression.
func (e AffineExpr) Kind() AffineKind { return e.kind }

// IsBinary reports whether the expression has two operands.
func (e AffineExpr) IsBinary() bool { return e.kind >= AffineAdd }

// Constant returns the value of a constant.
func (e AffineExpr) Constant() (value int64, ok bool) { return e.value, e.kind == AffineConstant }

// Position returns the position of a dimension or symbol.
func (e AffineExpr) Position() int { return int(e.value) }

// LHS returns the left operand of a binary expression.
func (e AffineExpr) LHS() AffineExpr { return e.operands.Value().lhs }

// RHS returns the right operand of a binary expression.
func (e AffineExpr) RHS() AffineExpr { return e.operands.Value().rhs }

// isSymbolic reports whether the expression uses no dimension.
func (e AffineExpr) isSymbolic() bool { return !e.hasDims }

// IsPureAffine reports whether the expression multiplies and divides only by constants.
func (e AffineExpr) IsPureAffine() bool {
	return !e.IsBinary() || (e.kind == AffineAdd || e.RHS().kind == AffineConstant) && e.LHS().IsPureAffine() && e.RHS().IsPureAffine()
}

// knownDivisor returns the largest number that is known to divide the expression; 0 for zero.
func (e AffineExpr) knownDivisor() int64 {
	if e.kind == AffineDim || e.kind == AffineSymbol || e.value == math.MinInt64 {
		return 1
	}
	return max(e.value, -e.value)
}

// Uses reports whether part, such as a dimension, occurs in the expression.
func (e AffineExpr) Uses(part AffineExpr) bool {
	return e == part || e.IsBinary() && (e.LHS().Uses(part) || e.RHS().Uses(part))
}

// Binary returns the expression of a binary kind with the given operands.
func (k AffineKind) Binary(lhs, rhs AffineExpr) AffineExpr {
	if simpler, ok := k.simplify(lhs, rhs); ok {
		return simpler
	}
	isName := func(e AffineExpr) bool { return e.kind == AffineDim || e.kind == AffineSymbol }
	if k <= AffineMul && isName(lhs) && lhs.kind == rhs.kind && lhs.value > rhs.value {
		lhs, rhs = rhs, lhs
	}
	return AffineExpr{k, lhs.hasDims || rhs.hasDims, k.divisor(lhs, rhs), unique.Make(affineOperands{lhs, rhs})}
}

// Add returns e + other.
func (e AffineExpr) Add(other AffineExpr) AffineExpr { return AffineAdd.Binary(e, other) }

// Sub returns e - other.
func (e AffineExpr) Sub(other AffineExpr) AffineExpr { return e.Add(other.Neg()) }

// Neg returns -e.
func (e AffineExpr) Neg() AffineExpr { return e.Mul(ConstantExpr(-1)) }

// Mul returns e * other.
func (e AffineExpr) Mul(other AffineExpr) AffineExpr { return AffineMul.Binary(e, other) }

// Mod returns what [AffineExpr.FloorDiv] leaves over.
func (e AffineExpr) Mod(other AffineExpr) AffineExpr { return AffineMod.Binary(e, other) }

// FloorDiv returns e / other, rounded down.
func (e AffineExpr) FloorDiv(other AffineExpr) AffineExpr { return AffineFloorDiv.Binary(e, other) }

// CeilDiv returns e / other, rounded up.
func (e AffineExpr) CeilDiv(other AffineExpr) AffineExpr { return AffineCeilDiv.Binary(e, other) }

// apply computes a binary kind, unless the result is undefined or overflows.
func (k AffineKind) apply(a, b int64) (result int64, ok bool) {
	switch x, y := IntOf(64, a), IntOf(64, b); k {
	case AffineAdd:
		return a + b, a+b > a == (b > 0)
	case AffineMul:
		overflows, _ := x.MulOverflows(y)
		return a * b, !overflows
	case AffineCeilDiv:
		q, defined := x.CeilQuoSigned(y)
		return q.Signed(), defined
	default:
		q, defined := x.FloorQuoSigned(y)
		if k == AffineMod {
			return a - q.Signed()*b, b > 0
		}
		return q.Signed(), defined
	}
}

func (k AffineKind) divisor(lhs, rhs AffineExpr) int64 {
	a, b := lhs.knownDivisor(), rhs.knownDivisor()
	switch k {
	case AffineAdd, AffineMod:
		for b != 0 {
			a, b = b, a%b
		}
		return a
	case AffineMul:
		if product, ok := k.apply(a, b); ok {
			return product
		}
	default:
		if c, ok := rhs.Constant(); ok && c != 0 && a%c == 0 {
			return a / c
		}
	}
	return 1
}

// byConstant splits an expression of kind k whose right operand is a constant.
func (e AffineExpr) byConstant(k AffineKind) (lhs AffineExpr, c int64, ok bool) {
	if e.kind == k && e.RHS().kind == AffineConstant {
		return e.LHS(), e.RHS().value, true
	}
	return e, 1, false
}

func (k AffineKind) simplify(lhs, rhs AffineExpr) (AffineExpr, bool) {
	c, byConstant := rhs.Constant()
	switch {
	case byConstant && lhs.kind == AffineConstant:
		result, ok := k.apply(lhs.value, c)
		return ConstantExpr(result), ok
	case k > AffineMul && (!byConstant || c == 0), k == AffineMul && lhs.hasDims && rhs.hasDims:
		return lhs, false
	case k == AffineMod:
		return simplifyMod(lhs, rhs)
	case k > AffineMul:
		return k.simplifyDivision(lhs, rhs)
	case lhs.kind == AffineConstant || !lhs.hasDims && rhs.hasDims:
		return k.Binary(rhs, lhs), true
	case byConstant && (k == AffineAdd && c == 0 || k == AffineMul && c == 1):
		return lhs, true
	case byConstant && c == 0:
		return rhs, true
	}
	if k == AffineAdd {
		x, m, _ := lhs.byConstant(AffineMul)
		if y, n, _ := rhs.byConstant(AffineMul); x == y {
			return x.Mul(ConstantExpr(m + n)), true
		}
	}
	// A constant moves outward, where it meets any other.
	switch x, inner, ok := lhs.byConstant(k); {
	case ok && byConstant:
		both, fits := k.apply(inner, c)
		return k.Binary(x, ConstantExpr(both)), fits
	case ok:
		return k.Binary(k.Binary(x, rhs), ConstantExpr(inner)), true
	case k == AffineAdd:
		return recognizeMod(lhs, rhs)
	}
	return lhs, false
}

// recognizeMod turns x + (x floordiv q) * -q into x mod q.
func recognizeMod(lhs, rhs AffineExpr) (AffineExpr, bool) {
	if rhs.kind != AffineMul {
		return lhs, false
	}
	term, factor := rhs.LHS(), rhs.RHS()
	if factor == ConstantExpr(-1) && term.kind == AffineMul {
		if quotient, q := term.LHS(), term.RHS(); quotient.kind == AffineFloorDiv && quotient.LHS() == lhs && quotient.RHS() == q {
			return lhs.Mod(q), true
		}
	}
	if x, q, ok := term.byConstant(AffineFloorDiv); ok && x == lhs && q > 0 && factor == ConstantExpr(-q) {
		return lhs.Mod(term.RHS()), true
	}
	if term.kind == AffineFloorDiv && lhs.kind == AffineAdd {
		if last, ok := AffineAdd.simplify(lhs.RHS(), rhs); ok {
			return lhs.LHS().Add(last), true
		}
	}
	return lhs, false
}

func (e AffineExpr) isMultipleOf(c int64) bool { return e.knownDivisor()%c == 0 }

func (k AffineKind) simplifyDivision(lhs, rhs AffineExpr) (AffineExpr, bool) {
	c := rhs.value
	if x, factor, ok := lhs.byConstant(AffineMul); ok && factor%c == 0 {
		return x.Mul(ConstantExpr(factor / c)), true
	}
	if c != 1 && k == AffineFloorDiv && lhs.kind == AffineAdd && (lhs.LHS().isMultipleOf(c) || lhs.RHS().isMultipleOf(c)) {
		return lhs.LHS().FloorDiv(rhs).Add(lhs.RHS().FloorDiv(rhs)), true
	}
	return lhs, c == 1
}

func simplifyMod(lhs, rhs AffineExpr) (AffineExpr, bool) {
	c := rhs.value
	switch x, inner, isMod := lhs.byConstant(AffineMod); {
	case c < 1:
	case lhs.isMultipleOf(c):
		return AffineExpr{}, true
	case lhs.kind == AffineAdd && lhs.LHS().isMultipleOf(c):
		return lhs.RHS().Mod(rhs), true
	case lhs.kind == AffineAdd && lhs.RHS().isMultipleOf(c):
		return lhs.LHS().Mod(rhs), true
	case isMod && inner >= 1 && inner%c == 0:
		return x.Mod(rhs), true
	}
	return lhs, false
}

// Replace substitutes expressions for the dimensions and symbols. Those past the end of their list stay.
func (e AffineExpr) Replace(dims, symbols []AffineExpr) AffineExpr {
	switch {
	case e.IsBinary():
		if lhs, rhs := e.LHS().Replace(dims, symbols), e.RHS().Replace(dims, symbols); lhs != e.LHS() || rhs != e.RHS() {
			return e.kind.Binary(lhs, rhs)
		}
	case e.kind == AffineDim && e.Position() < len(dims):
		return dims[e.value]
	case e.kind == AffineSymbol && e.Position() < len(symbols):
		return symbols[e.value]
	}
	return e
}

// Eval computes the expression, unless it overflows or has a divisor or modulus below one.
func (e AffineExpr) Eval(dims, symbols []int64) (value int64, defined bool) {
	switch e.kind {
	case AffineConstant:
		return e.value, true
	case AffineDim:
		return dims[e.value], true
	case AffineSymbol:
		return symbols[e.value], true
	}
	a, aDefined := e.LHS().Eval(dims, symbols)
	b, bDefined := e.RHS().Eval(dims, symbols)
	value, defined = e.kind.apply(a, b)
	return value, defined && aDefined && bDefined && (b > 0 || e.kind == AffineAdd || e.kind == AffineMul)
}
