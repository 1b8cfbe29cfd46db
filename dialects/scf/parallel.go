package scf

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

var parallelOps = []*ir.OpDef{
	{
		Name:    "parallel",
		Summary: "runs its body for each point of a grid, in any order, and combines what each run gives",
		Operands: []ir.ValueDef{
			indices("lowerBound"), indices("upperBound"), indices("step"), {Name: "initVals", Count: ir.Variadic},
		},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     countedLoop,
		Terminator: "reduce",
	},
	{
		Name:     "reduce",
		Summary:  "ends the body of a parallel loop, with a region that combines each value with the others",
		Operands: ir.Many(ir.AnyType, "operands"),
		Regions:  []string{"reductions"},
		Traits:   ir.Terminator | ir.RecursiveEffects | ir.SingleBlock | ir.VariadicRegions,
		Parents:  []string{"scf.parallel"},
		Format:   "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
	},
	{
		Name:     "reduce.return",
		Summary:  "gives the combination of two values",
		Operands: ir.Values(ir.AnyType, "value"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"scf.reduce"},
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name:    "forall",
		Summary: "runs its body for each point of a grid, as if each had a thread",
		Operands: []ir.ValueDef{
			indices("dynamicLowerBound"), indices("dynamicUpperBound"), indices("dynamicStep"),
			{Name: "outputs", Type: ir.RankedTensor, Count: ir.Variadic},
		},
		Attrs: []ir.AttrDef{
			{Name: "staticLowerBound", Kind: ir.I64ArrayKind},
			{Name: "staticUpperBound", Kind: ir.I64ArrayKind},
			{Name: "staticStep", Kind: ir.I64ArrayKind},
			{Name: "mapping", Kind: ir.ArrayKind, Optional: true},
		},
		Results:    ir.Many(ir.AnyType, "results"),
		Regions:    []string{"body"},
		Traits:     countedLoop,
		Terminator: "forall.in_parallel",
	},
	{
		Name:    "forall.in_parallel",
		GoName:  "InParallel",
		Summary: "ends the body of a forall, with the ops that write its outputs",
		Regions: []string{"body"},
		Traits:  ir.Terminator | ir.Pure | ir.SingleBlock | ir.NoTerminator | ir.GraphRegions,
		Parents: []string{"scf.forall"},
		Format:  "$body attr-dict",
	},
}

func indices(name string) ir.ValueDef {
	return ir.ValueDef{Name: name, Type: ir.IndexLike, Count: ir.Variadic}
}

// The parts of a grid. In a [ParallelOp] or [ForallOp], each is the group of operands of that number.
const (
	lowerBounds = iota
	upperBounds
	steps
	gridParts
)

// Range is the values that one counter of a loop takes.
type Range struct{ Lower, Upper, Step *ir.Value }

// Ranges returns the range of each counter.
func (op ParallelOp) Ranges() []Range {
	ranges := make([]Range, len(op.Step()))
	for i := range ranges {
		ranges[i] = Range{op.LowerBound()[i].Value(), op.UpperBound()[i].Value(), op.Step()[i].Value()}
	}
	return ranges
}

// VerifyConstants implements [ir.ConstantVerifier].
func (op ParallelOp) VerifyConstants() error {
	for _, r := range op.Ranges() {
		if step, ok := r.Step.IntConstant(); ok && step.Signed() <= 0 {
			return op.Errorf("constant step operand must be positive")
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ParallelOp) Verify() error {
	rank := len(op.Step())
	if rank == 0 {
		return op.Errorf("needs at least one tuple element for lowerBound, upperBound and step")
	}
	if len(op.LowerBound()) != rank || len(op.UpperBound()) != rank {
		return op.Errorf("expects as many lower bounds and upper bounds as steps")
	}
	if !op.Body().EndsWith(ReduceDef) {
		return op.Errorf("expects body to terminate with 'scf.reduce'")
	}
	if !ir.HaveSameTypes(op.Step(), op.Body().Entry().Args()) {
		return op.Errorf("expects its body to take an induction variable of index type for each of its %d steps", rank)
	}
	reduce, results := op.Body().Entry().Last(), op.Results()
	switch {
	case len(results) != len(reduce.Regions()):
		return op.Errorf("expects number of results: %d to be the same as number of reductions: %d", len(results), len(reduce.Regions()))
	case !ir.HaveSameTypes(op.InitVals(), results):
		return op.Errorf("expects an initial value of the type of each result")
	case len(reduce.Operands()) == len(results) && !ir.HaveSameTypes(reduce.Operands(), results):
		return reduce.Errorf("expects the type of each reduction operand to be the same as that of the loop's result")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ReduceOp) Verify() error {
	if regions, operands := len(op.Regions()), len(op.Operands()); regions != operands {
		return op.Errorf("expects number of reduction regions: %d to be the same as number of reduction operands: %d", regions, operands)
	}
	for i, r := range op.Regions() {
		t := op.Operand(i).Type()
		if r.Entry() == nil || !slices.Equal(ir.TypesOf(r.Entry().Args()), []ir.Type{t, t}) {
			return op.Errorf("expected two block arguments with type '%s' in the %d-th reduction region", t, i)
		}
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op ReduceOp) VerifyRegions() error {
	for _, r := range op.Regions() {
		if !r.EndsWith(ReduceReturnDef) {
			return op.Errorf("reduction bodies must be terminated with an 'scf.reduce.return' op")
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ReduceReturnOp) Verify() error {
	if args := op.Block().Args(); len(args) > 0 && args[0].Type() != op.Value().Type() {
		return op.Errorf("must have type '%s' (the type of the reduction inputs)", args[0].Type())
	}
	return nil
}

// static returns one part of the grid, with [ir.Dynamic] for each operand.
func (op ForallOp) static(part int) []int64 { return op.AttrAt(part).(ir.DenseArrayAttr).Items() }

// Ranges returns the range of each counter. It builds the constants among them with b.
func (op ForallOp) Ranges(b *ir.Builder) []Range {
	var parts [gridParts][]*ir.Value
	for part := range parts {
		dynamic := op.OperandGroup(part)
		for _, n := range op.static(part) {
			if n == ir.Dynamic {
				parts[part], dynamic = append(parts[part], dynamic[0].Value()), dynamic[1:]
			} else {
				parts[part] = append(parts[part], arith.IntConstant(b, ir.Index, n))
			}
		}
	}
	ranges := make([]Range, len(parts[steps]))
	for i := range ranges {
		ranges[i] = Range{parts[lowerBounds][i], parts[upperBounds][i], parts[steps][i]}
	}
	return ranges
}

// Verify implements [ir.Verifier].
func (op ForallOp) Verify() error {
	rank, body := len(op.StaticLowerBound()), op.Body().Entry()
	switch {
	case !ir.HaveSameTypes(op.Outputs(), op.Results()):
		return op.Errorf("produces %d results, which must match its %d outputs", len(op.Results()), len(op.Outputs()))
	case body == nil || len(body.Args()) != rank+len(op.Outputs()):
		return op.Errorf("region expects %d arguments", rank+len(op.Outputs()))
	case slices.ContainsFunc(body.Args()[:rank], func(counter *ir.Value) bool { return counter.Type() != ir.Index }):
		return op.Errorf("expects its first %d block arguments to be of index type", rank)
	case !ir.HaveSameTypes(op.Outputs(), body.Args()[rank:]):
		return op.Errorf("type mismatch between an output and its block argument")
	case op.Mapping().Len() > 0:
		return op.Errorf("cannot have a mapping: there are no devices to map it to")
	}
	for part := range gridParts {
		if static, dynamic := op.static(part), op.OperandGroup(part); len(static) != rank || ir.DynamicCount(static) != len(dynamic) {
			return op.Errorf("expects '%s' to have %d values, of which %d are dynamic", ForallDef.Attrs[part].Name, rank, len(dynamic))
		}
	}
	return nil
}

// combinerOf is an op that may stand in an [InParallelOp].
type combinerOf interface {
	// Destination returns the output of the loop that the op writes part of.
	Destination() *ir.Value
}

// VerifyRegions implements [ir.RegionVerifier].
func (op InParallelOp) VerifyRegions() error {
	if op.Body().Entry() == nil {
		return op.Errorf("must have a block")
	}
	outputs := op.Block().Args()[len(ForallOp{op.Parent()}.StaticStep()):]
	for inner := range op.Body().Entry().Ops() {
		combiner, ok := inner.Typed().(combinerOf)
		if !ok {
			return op.Errorf("expected only ops that combine results in parallel")
		}
		if !slices.Contains(outputs, combiner.Destination()) {
			return inner.Errorf("may only insert into an output block argument")
		}
	}
	return nil
}
