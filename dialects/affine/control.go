package affine

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

const (
	structured = ir.RecursiveEffects | ir.SingleBlock | ir.NeedsAffineScope
	loop       = structured | ir.Loop | ir.AutomaticAllocationScope
)

var controlOps = []*ir.OpDef{
	{
		// It has no Flows, because its initial values do not start at a fixed operand.
		Name:    "for",
		Summary: "runs its body for each value of a counter from the greatest lower bound to below the least upper bound",
		Operands: slices.Concat(
			ir.Many(ir.IndexLike, "lowerBoundOperands"), ir.Many(ir.IndexLike, "upperBoundOperands"), ir.Many(ir.AnyType, "inits")),
		Attrs:      []ir.AttrDef{mapAttr("lowerBoundMap"), mapAttr("upperBoundMap"), {Name: "step", Kind: ir.IndexKind}},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     loop,
		Terminator: "yield",
	},
	{
		Name:       "if",
		Summary:    "runs its first region if a point is in a set, and else its second, which may be empty",
		Operands:   ir.Many(ir.IndexLike, "point"),
		Attrs:      []ir.AttrDef{ir.AttrOf[ir.IntegerSet]("condition", "an integer set")},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"thenRegion", "elseRegion"},
		Traits:     structured,
		Terminator: "yield",
		Flows:      []ir.Flow{{From: []ir.Port{{Region: 0}, {Region: 1}}, To: []ir.Port{{Region: ir.Outside}}}},
	},
	{
		Name:     "parallel",
		Summary:  "runs its body for each point of a grid, in any order, and combines what each run yields",
		Operands: ir.Many(ir.IndexLike, "mapOperands"),
		Attrs: []ir.AttrDef{
			integers("reductions"),
			mapAttr("lowerBoundsMap"), groups("lowerBoundsGroups"),
			mapAttr("upperBoundsMap"), groups("upperBoundsGroups"),
			integers("steps"),
		},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     loop,
		Terminator: "yield",
	},
	{
		Name:     "yield",
		Summary:  "ends a region with some values",
		Operands: ir.Many(ir.AnyType, "operands"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"affine.if", "affine.for", "affine.parallel"},
		Format:   "attr-dict ($operands^ `:` type($operands))?",
	},
}

func integers(name string) ir.AttrDef { return ir.ArrayOf(name, "an array of i64", ir.IsI64Attr) }

// groups declares how many results of a map bound each counter.
func groups(name string) ir.AttrDef { return ir.AttrOf[ir.DenseAttr](name, "i32 elements") }

func integerAt(array ir.ArrayAttr, i int) int64 { return ir.BitsOf(array.Items()[i]).Signed() }

func (op ForOp) sites() []site {
	return []site{{"lowerBoundMap", 0}, {"upperBoundMap", len(op.LowerBoundOperands())}}
}

func (IfOp) sites() []site { return []site{{"condition", 0}} }

func (op ParallelOp) sites() []site {
	return []site{{"lowerBoundsMap", 0}, {"upperBoundsMap", op.LowerBoundsMap().Inputs()}}
}

// Verify implements [ir.Verifier].
func (op ForOp) Verify() error {
	body, lower, upper := op.Body().Entry(), op.LowerBoundMap(), op.UpperBoundMap()
	switch {
	case body == nil || len(body.Args()) == 0 || body.Args()[0].Type() != ir.Index:
		return op.Errorf("expected body to have a single index argument for the induction variable")
	case lower.Inputs() != len(op.LowerBoundOperands()) || upper.Inputs() != len(op.UpperBoundOperands()):
		return op.Errorf("expected an operand for each dimension and symbol of its bounds")
	case lower.Results.Len() == 0 || upper.Results.Len() == 0:
		return op.Errorf("expected each bound's map to have at least one result")
	case op.Step() < 0:
		return op.Errorf("expected step to be representable as a positive signed integer")
	case !ir.HaveSameTypes(op.Inits(), op.Results()):
		return op.Errorf("mismatch between the loop-carried values and results")
	case !ir.HaveSameTypes(op.Inits(), body.Args()[1:]):
		return op.Errorf("mismatch between the basic block args and results")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op IfOp) Verify() error {
	if len(op.Operands()) != op.Condition().Map.Inputs() {
		return op.Errorf("operand count and condition integer set dimension and symbol count must match")
	}
	return ir.VerifyArms(op.Op)
}

// Verify implements [ir.Verifier].
func (op YieldOp) Verify() error {
	if !ir.HaveSameTypes(op.Operands(), op.Parent().Results()) {
		return op.Errorf("must have operands of the same number and types as its parent's results")
	}
	return nil
}

// Step returns the step of one counter.
func (op ParallelOp) Step(counter int) int64 { return integerAt(op.Steps(), counter) }

// Reduction returns how one result combines what is yielded.
func (op ParallelOp) Reduction(result int) memref.AtomicKind {
	return memref.AtomicKind(integerAt(op.Reductions(), result))
}

// Bounds returns the lower and the upper bounds of each counter.
func (op ParallelOp) Bounds() (lower, upper []Application) {
	both := Applications(op.Op)
	return both[0].split(op.LowerBoundsGroups()), both[1].split(op.UpperBoundsGroups())
}

func (a Application) split(groups ir.DenseAttr) (parts []Application) {
	results := a.Map.Results.Items()
	for i := range groups.Len() {
		size := ir.BitsOf(groups.At(i)).Signed()
		parts = append(parts, Application{ir.AffineMapOf(a.Map.Dims, a.Map.Symbols, results[:size]...), a.Operands})
		results = results[size:]
	}
	return parts
}

// Verify implements [ir.Verifier].
func (op ParallelOp) Verify() error {
	rank, body, lower, upper := op.Steps().Len(), op.Body().Entry(), op.LowerBoundsMap(), op.UpperBoundsMap()
	switch {
	case body == nil || !slices.Equal(ir.TypesOf(body.Args()), slices.Repeat([]ir.Type{ir.Index}, rank)):
		return op.Errorf("expected its body to take an index for each of its %d steps", rank)
	case !divides(op.LowerBoundsGroups(), lower, rank) || !divides(op.UpperBoundsGroups(), upper, rank):
		return op.Errorf("expected at least one lower and one upper bound for each of its %d counters, and no others", rank)
	case len(op.Operands()) != lower.Inputs()+upper.Inputs():
		return op.Errorf("expected an operand for each dimension and symbol of its bounds")
	case op.Reductions().Len() != len(op.Results()):
		return op.Errorf("a reduction must be specified for each output")
	}
	for i, result := range op.Results() {
		if kind := op.Reduction(i); int64(kind) != integerAt(op.Reductions(), i) || !reduces(kind, result.Type()) {
			return op.Errorf("result type cannot match reduction attribute")
		}
	}
	return nil
}

// divides reports whether groups shares out the results of a map among some counters.
func divides(groups ir.DenseAttr, m ir.AffineMap, counters int) bool {
	if groups.Shaped().Element() != ir.I32 || groups.Len() != int64(counters) {
		return false
	}
	left := int64(m.Results.Len())
	for i := range groups.Len() {
		size := ir.BitsOf(groups.At(i)).Signed()
		if left -= size; size <= 0 {
			return false
		}
	}
	return left == 0
}

// reduces reports whether MLIR lets a parallel loop combine values of a type in some way.
func reduces(kind memref.AtomicKind, t ir.Type) bool {
	switch kind {
	case memref.AtomicAddF, memref.AtomicMulF, memref.AtomicMaximumF, memref.AtomicMinimumF:
		return ir.IsA[ir.FloatType](t)
	case memref.AtomicAddI, memref.AtomicMulI, memref.AtomicAndI, memref.AtomicOrI:
		return ir.IsInteger(t)
	case memref.AtomicMaxS, memref.AtomicMinS:
		return ir.IsA[ir.SignedType](t)
	case memref.AtomicMaxU, memref.AtomicMinU:
		return ir.IsA[ir.UnsignedType](t)
	default:
		return kind == memref.AtomicAssign
	}
}
