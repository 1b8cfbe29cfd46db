package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Specialize replaces a linalg.generic with the first named op that has the same loops and
// computes the same, if there is one. It is the inverse of [StructuredOp.Generalize].
func (op StructuredOp) Specialize() {
	if reads, _ := op.BodyEffects(); op.Def() != GenericDef || len(op.Destinations()) != 1 || reads {
		return
	}
	b := ir.BuilderBefore(op.Op)
	maps := op.IndexingMaps()
	for i, def := range Dialect.Ops[0] {
		if !kinds[i].hasImpliedBody() || def == ElementwiseDef {
			continue
		}
		for _, cast := range []ir.Attribute{nil, casts.Attr(castUnsigned)} {
			if cast != nil && def.AttrIndex(castAttr.Name) < 0 {
				break
			}
			named := create(b, def, ir.ValuesOf(op.Inputs()), op.Destinations()[0].Value())
			if named.SetAttr(castAttr.Name, cast); named.adopt(maps) && named.addImpliedBody() == nil && named.canReplace(op) {
				named.SetDiscardableAttrs(op.DiscardableAttrs())
				for i, result := range op.Results() {
					result.ReplaceUses(named.Results()[i])
				}
				op.Erase()
				return
			}
			named.Erase()
		}
	}
}

// adopt sets the attributes of a named op that decide its maps, and reports whether it then has the given ones.
func (op StructuredOp) adopt(maps []ir.AffineMap) bool {
	if op.verifyArity() != nil {
		return false
	}
	var dimensions []int64
	switch input := maps[0]; op.kind().form {
	case matmulForm, contractForm:
		op.SetAttrAt(0, mapArray(maps))
	case windowForm:
		op.adoptWindows(input)
	case transposeForm, broadcastForm:
		if !isArray(op.Operand(0).Type()) || !IsProjectedPermutation(input) || !maps[1].IsIdentity() || input.IsIdentity() {
			return false
		}
		for loop := range input.Dims {
			if from := slices.Index(input.Results.Items(), ir.DimExpr(loop)); op.Def() == TransposeDef {
				dimensions = append(dimensions, int64(from))
			} else if from < 0 {
				dimensions = append(dimensions, int64(loop))
			}
		}
		if op.SetAttrAt(0, integerArray(dimensions)); !areDimensions(dimensions, input.Dims) {
			return false
		}
	}
	return slices.Equal(op.IndexingMaps(), maps)
}

// adoptWindows takes the strides and dilations from how far a map's subscripts move with each counter.
func (op StructuredOp) adoptWindows(m ir.AffineMap) {
	plain := op.impliedMaps()[0]
	if plain.Dims != m.Dims || plain.Results.Len() != m.Results.Len() {
		return
	}
	var factors [2][]int64
	for i, window := range plain.Results.Items() {
		for side := 0; side < len(factors) && window.IsBinary(); side++ {
			step := make([]int64, m.Dims)
			step[[]ir.AffineExpr{window.LHS(), window.RHS()}[side].Position()] = 1
			factor, _ := m.Results.Items()[i].Eval(step, nil)
			factors[side] = append(factors[side], factor)
		}
	}
	op.SetAttrAt(0, Strides(factors[0]...).Value)
	op.SetAttrAt(1, Dilations(factors[1]...).Value)
}

func (op StructuredOp) canReplace(generic StructuredOp) bool {
	var same func(x, y *ir.Value) bool
	same = func(x, y *ir.Value) bool {
		if x.Op() == nil {
			return y == generic.Body().Args()[x.Index()]
		}
		p, q := x.Op(), y.Op()
		if q == nil || p.Def() != q.Def() || x.Type() != y.Type() || !slices.Equal(declaredAttrs(p), declaredAttrs(q)) ||
			p.Def() == IndexDef && q.Parent() != generic.Op {
			return false
		}
		return slices.EqualFunc(ir.ValuesOf(p.Operands()), ir.ValuesOf(q.Operands()), same) ||
			p.Has(ir.Commutative) && same(p.Operand(0), q.Operand(1)) && same(p.Operand(1), q.Operand(0))
	}
	return same(op.Body().Last().Operand(0), generic.Body().Last().Operand(0)) &&
		op.Verify() == nil && slices.Equal(op.Iterators(), generic.Iterators()) && op.VerifyRegions() == nil
}
