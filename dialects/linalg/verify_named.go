package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

func (op StructuredOp) verifyFill() error {
	switch value, want := op.Operand(0).Type(), elementOf(op.Operand(1)); {
	case ir.IsTensor(value) || ir.IsMemRef(value):
		return op.Errorf("must fill with a scalar, not with '%s'", value)
	case value != want:
		return op.Errorf("cannot fill elements of type '%s' with '%s'", want, value)
	}
	return nil
}

func (op StructuredOp) verifyWindow() error {
	count := int64(op.kind().windows())
	for i, def := range op.Def().Attrs {
		if op.AttrAt(i) == nil {
			continue
		}
		dense, ok := op.AttrAt(i).(ir.DenseAttr)
		if ok {
			shape, _ := dense.Shaped().Sizes()
			ok = dense.Shaped().Element() == ir.I64 && slices.Equal(shape, []int64{count})
		}
		if !ok || slices.Contains(op.windowFactors(i), 0) {
			return op.Errorf("attribute '%s' must be %d dense elements of type i64, other than zero", def.Name, count)
		}
	}
	return nil
}

// verifyMatmul checks that the op's maps at most transpose or broadcast the matrices of its inputs.
func (op StructuredOp) verifyMatmul() error {
	maps, implied := op.IndexingMaps(), op.impliedMaps()
	if len(maps) != len(implied) {
		return op.Errorf("must have %d indexing maps, but has %d", len(implied), len(maps))
	}
	batch, k := ir.DimExpr(0), ir.DimExpr(implied[0].Dims-1)
	isBatched := op.Def() != MatmulDef
	for i, m := range maps[:2] {
		got, allowed := m.Results.Items(), implied[i].Results.Items()
		var ok bool
		switch {
		case slices.ContainsFunc(got, func(e ir.AffineExpr) bool { return !slices.Contains(allowed, e) }):
		case len(got) == len(allowed):
			ok = !isBatched || got[0] == batch
		case len(got) == 1:
			ok = got[0] == k
		case len(got) == 2:
			ok = slices.Contains(got, k) && slices.Index(allowed, got[0]) < slices.Index(allowed, got[1])
		}
		if !ok {
			return op.Errorf("indexing map #%d is neither a transposition nor a broadcast of %s", i, ir.AttrString(implied[i]))
		}
	}
	if isBatched && maps[2].Results != implied[2].Results {
		return op.Errorf("the indexing map of the destination must be %s", ir.AttrString(implied[2]))
	}
	return nil
}

func (op StructuredOp) verifyContract() error {
	maps := op.IndexingMaps()
	if len(maps) != len(op.Operands()) {
		return op.Errorf("must have %d indexing maps, but has %d", len(op.Operands()), len(maps))
	}
	contracts := false
	for loop, iterator := range IteratorsOf(maps) {
		if iterator == Reduction && (!UsesLoop(maps[0], loop) || !UsesLoop(maps[1], loop)) {
			return op.Errorf("loop #%d must index the destination or both inputs", loop)
		}
		contracts = contracts || iterator == Reduction
	}
	if !contracts {
		return op.Errorf("must have a loop that indexes both inputs and not the destination")
	}
	return nil
}

// verifyContraction checks what the generic form could get wrong in an op that sums products.
func (op StructuredOp) verifyContraction(maps []ir.AffineMap) error {
	for i, m := range maps {
		if !IsProjectedPermutation(m) {
			return op.Errorf("each subscript in indexing map #%d must be the counter of a different loop", i)
		}
	}
	if !op.sumsProducts() {
		return op.Errorf("must have a body that adds the product of its inputs to its destination")
	}
	return nil
}

// sumsProducts reports whether the body adds the product of two inputs to one destination. Ops of one
// operand, such as conversions, may come between. For booleans, or and and count as sum and product.
func (op StructuredOp) sumsProducts() bool {
	args, yield := op.Body().Args(), op.Body().Last()
	if len(args) != 3 || len(yield.Operands()) != 1 {
		return false
	}
	source := func(v *ir.Value) *ir.Value {
		for v.Op() != nil && len(v.Op().Operands()) == 1 && v.Op().Has(ir.NoMemoryEffect) {
			v = v.Op().Operand(0)
		}
		return v
	}
	// other returns what a function combines with one value to give another, or nil.
	other := func(result *ir.Value, f Function, known *ir.Value) *ir.Value {
		if result == nil || result.Op() == nil || !f.isDoneBy(result.Op().Def()) {
			return nil
		}
		switch x, y := source(result.Op().Operand(0)), source(result.Op().Operand(1)); known {
		case x:
			return y
		case y:
			return x
		}
		return nil
	}
	return other(other(source(yield.Operand(0)), FunctionAdd, args[2]), FunctionMul, args[0]) == args[1]
}

func (f Function) isDoneBy(def *ir.OpDef) bool {
	ops := &implementations[f]
	return def == ops.float || def == ops.integer || def == ops.boolean || def == ops.complex
}

// verifyShapes checks that some operands all have one shape, with dynamic sizes in the same places.
func (op StructuredOp) verifyShapes(operands []ir.Use, want []int64) error {
	for i := range operands {
		if v := operands[i].Value(); !slices.Equal(shapeOf(v), want) {
			return op.Errorf("has an operand of type '%s', where the others call for the shape of '%s'", v.Type(), ir.TensorOf(elementOf(v), want...))
		}
	}
	return nil
}

func (op StructuredOp) verifyMap() error {
	if err := op.verifyShapes(op.Inputs(), shapeOf(op.Destinations()[0].Value())); err != nil {
		return err
	}
	return op.verifyArguments(op.inputCount())
}

func (op StructuredOp) verifyReduce() error {
	if count := len(op.Operands()); count == 0 || count%2 != 0 {
		return op.Errorf("must have inputs, and as many destinations")
	}
	shape, dimensions := shapeOf(op.Operand(0)), op.listedDimensions()
	if !slices.IsSorted(dimensions) || !areDimensions(dimensions, len(shape)) {
		return op.Errorf("'dimensions' must rise, and be from 0 to below the rank %d of the inputs", len(shape))
	}
	if err := op.verifyShapes(op.Inputs(), shape); err != nil {
		return err
	}
	if err := op.verifyShapes(op.Destinations(), without(shape, dimensions)); err != nil {
		return err
	}
	return op.verifyArguments(len(op.Operands()))
}

func (op StructuredOp) verifyTranspose() error {
	shape, permutation := shapeOf(op.Operand(0)), op.listedDimensions()
	if len(permutation) != len(shape) || !areDimensions(permutation, len(shape)) {
		return op.Errorf("'permutation' must list each of the %d dimensions of the input once", len(shape))
	}
	return op.verifyShapes(op.Destinations(), permuted(shape, permutation))
}

func (op StructuredOp) verifyBroadcast() error {
	shape, dimensions := shapeOf(op.Operand(1)), op.listedDimensions()
	if !areDimensions(dimensions, len(shape)) {
		return op.Errorf("'dimensions' must differ, and be from 0 to below the rank %d of the destination", len(shape))
	}
	return op.verifyShapes(op.Inputs(), without(shape, dimensions))
}

// areDimensions reports whether some numbers are different dimensions of an array.
func areDimensions(dimensions []int64, rank int) bool {
	seen := make([]bool, rank)
	for _, d := range dimensions {
		if d < 0 || d >= int64(rank) || seen[d] {
			return false
		}
		seen[d] = true
	}
	return true
}

func without(shape, dimensions []int64) (rest []int64) {
	for i, size := range shape {
		if !slices.Contains(dimensions, int64(i)) {
			rest = append(rest, size)
		}
	}
	return rest
}

// permuted returns the items in the order of a permutation. An empty one changes nothing.
func permuted[T any](items []T, permutation []int64) []T {
	result := slices.Clone(items)
	for i, from := range permutation {
		result[i] = items[from]
	}
	return result
}
