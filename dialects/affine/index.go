package affine

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

const basisFormat = `custom<DynamicIndexList>($dynamic_basis, $static_basis, "()")`

var indexOps = []*ir.OpDef{
	mapOp("apply", "computes the one result of a map", ir.NeedsAffineScope),
	mapOp("min", "computes the least result of a map", 0),
	mapOp("max", "computes the greatest result of a map", 0),
	{
		Name:     "delinearize_index",
		Summary:  "splits an index into its digits in a mixed basis",
		Operands: slices.Concat(ir.Values(ir.IndexLike, "linear_index"), ir.Many(ir.IndexLike, "dynamic_basis")),
		Attrs:    []ir.AttrDef{{Name: "static_basis", Kind: ir.I64ArrayKind}},
		Results:  ir.Many(ir.IndexLike, "multi_index"),
		Traits:   ir.Pure,
		Format:   "$linear_index `into` " + basisFormat + " attr-dict `:` type($multi_index)",
	},
	{
		Name:     "linearize_index",
		Summary:  "makes an index from its digits in a mixed basis",
		Operands: slices.Concat(ir.Many(ir.IndexLike, "multi_index"), ir.Many(ir.IndexLike, "dynamic_basis")),
		Attrs: []ir.AttrDef{
			{Name: "static_basis", Kind: ir.I64ArrayKind},
			// This is no flag, because the generic form writes its absence as false.
			{Name: "disjoint", Default: ir.BoolAttrOf(false), Summary: "a unit attribute or a boolean", Accepts: func(a ir.Attribute) bool {
				return a == ir.UnitAttr{} || a == ir.BoolAttrOf(true)
			}},
		},
		Results: ir.Values(ir.IndexLike, "linear_index"),
		Traits:  ir.Pure,
		Format:  "custom<Disjoint>($disjoint) `[` $multi_index `]` `by` " + basisFormat + " attr-dict `:` type($linear_index)",
	},
}

func mapOp(name, summary string, traits ir.Trait) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: ir.Many(ir.IndexLike, "mapOperands"),
		Attrs:    []ir.AttrDef{mapAttr("map")},
		Results:  ir.Values(ir.IndexLike, "result"),
		Traits:   ir.Pure | traits,
	}
}

var onlyMap = []site{{"map", 0}}

func (ApplyOp) sites() []site { return onlyMap }
func (MinOp) sites() []site   { return onlyMap }
func (MaxOp) sites() []site   { return onlyMap }

// Verify implements [ir.Verifier].
func (op ApplyOp) Verify() error {
	if op.Map().Results.Len() != 1 {
		return op.Errorf("mapping must produce one value")
	}
	return checkMapOp(op.Op, op.Map())
}

// Verify implements [ir.Verifier].
func (op MinOp) Verify() error { return checkMapOp(op.Op, op.Map()) }

// Verify implements [ir.Verifier].
func (op MaxOp) Verify() error { return checkMapOp(op.Op, op.Map()) }

func checkMapOp(op *ir.Op, m ir.AffineMap) error {
	switch {
	case len(op.Operands()) != m.Inputs():
		return op.Errorf("operand count and affine map dimension and symbol count must match")
	case m.Results.Len() == 0:
		return op.Errorf("affine map must have at least one result")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op DelinearizeIndexOp) Verify() error {
	if slices.ContainsFunc(op.StaticBasis(), func(size int64) bool { return size <= 0 && size != ir.Dynamic }) {
		return op.Errorf("no basis element may be statically non-positive")
	}
	return checkBasis(op.Op, len(op.Results()), op.StaticBasis(), op.DynamicBasis())
}

// Verify implements [ir.Verifier].
func (op LinearizeIndexOp) Verify() error {
	return checkBasis(op.Op, len(op.MultiIndex()), op.StaticBasis(), op.DynamicBasis())
}

func checkBasis(op *ir.Op, digits int, static []int64, dynamic []ir.Use) error {
	switch {
	case digits != len(static) && digits != len(static)+1:
		return op.Errorf("should have a basis element for each index except possibly the first")
	case ir.DynamicCount(static) != len(dynamic):
		return op.Errorf("has %d dynamic basis elements, but its static basis leaves room for %d", len(dynamic), ir.DynamicCount(static))
	}
	return nil
}

// radices returns the basis of all digits but the first, with symbols from firstSymbol on for its operands.
func radices(digits int, static []int64, firstSymbol int) []ir.AffineExpr {
	basis := make([]ir.AffineExpr, len(static))
	for i, size := range static {
		if basis[i] = ir.ConstantExpr(size); size == ir.Dynamic {
			basis[i] = ir.SymbolExpr(firstSymbol)
			firstSymbol++
		}
	}
	return basis[len(basis)-max(digits-1, 0):]
}

// Application returns what the op computes, as a map of all its operands.
func (op DelinearizeIndexOp) Application() Application {
	digits, rest := make([]ir.AffineExpr, len(op.Results())), ir.SymbolExpr(0)
	for i, radix := range slices.Backward(radices(len(digits), op.StaticBasis(), 1)) {
		digits[i+1], rest = rest.Mod(radix), rest.FloorDiv(radix)
	}
	if len(digits) > 0 {
		digits[0] = rest
	}
	return Application{ir.AffineMapOf(0, len(op.Operands()), digits...), op.Operands()}
}

// Application returns what the op computes, as a map of all its operands.
func (op LinearizeIndexOp) Application() Application {
	var sum ir.AffineExpr
	digits := len(op.MultiIndex())
	if digits > 0 {
		sum = ir.SymbolExpr(0)
	}
	for i, radix := range radices(digits, op.StaticBasis(), digits) {
		sum = sum.Mul(radix).Add(ir.SymbolExpr(i + 1))
	}
	return Application{ir.AffineMapOf(0, len(op.Operands()), sum), op.Operands()}
}
