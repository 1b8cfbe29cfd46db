package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Verify checks the rules of the op's own kind. Once they hold, its maps and iterators can be asked for.
func (op StructuredOp) Verify() error {
	if op.Body() == nil {
		return op.Errorf("must have a body")
	}
	if err := op.verifyArity(); err != nil {
		return err
	}
	switch op.kind().form {
	case windowForm:
		return op.verifyWindow()
	case elementwiseForm:
		if op.AttrAt(0) == nil {
			return op.Errorf("requires attribute '%s'", mapsAttr.Name)
		}
	case matmulForm:
		return op.verifyMatmul()
	case contractForm:
		return op.verifyContract()
	case mapForm:
		return op.verifyMap()
	case reduceForm:
		return op.verifyReduce()
	case transposeForm:
		return op.verifyTranspose()
	case broadcastForm:
		return op.verifyBroadcast()
	}
	if op.kind().body == fills {
		return op.verifyFill()
	}
	return nil
}

// maxOperands bounds the work of the passes, which compare the operands of an op in pairs.
const maxOperands = 4096

func (op StructuredOp) verifyArity() error {
	switch k := op.kind(); {
	case len(op.Operands()) > maxOperands:
		return op.Errorf("has more than %d operands", maxOperands)
	case !k.hasImpliedBody():
	case k.form == elementwiseForm && op.AttrAt(1) == nil:
		return op.Errorf("requires attribute 'kind'")
	case op.inputCount() != op.arity() || len(op.Destinations()) != 1:
		return op.Errorf("takes %d inputs and one destination, but has %d and %d", op.arity(), op.inputCount(), len(op.Destinations()))
	}
	return nil
}

// VerifyRegions checks the rules of all structured ops.
func (op StructuredOp) VerifyRegions() error {
	if last := op.Body().Last(); last.Def() != YieldDef {
		return op.Errorf("must end its body with 'linalg.yield', not '%s'", last.Name())
	}
	if err := verifyDestinations(op.Op, op.Destinations()); err != nil {
		return err
	}
	maps := op.IndexingMaps()
	if cached := op.Attr(memoizedMaps); cached != nil && op.kind().indexing != "" && cached != mapArray(maps) {
		return op.Errorf("attribute '%s' must have the maps that the op implies", memoizedMaps)
	}
	if err := op.verifyOperands(maps); err != nil {
		return err
	}
	if err := op.verifySizes(maps); err != nil {
		return err
	}
	if err := op.verifyArguments(len(op.Operands())); err != nil {
		return err
	}
	if k := op.kind(); k.hasImpliedBody() && k.body == accumulates && op.arity() == 2 && k.windows() == 0 {
		return op.verifyContraction(maps)
	}
	return nil
}

// verifyDestinations checks that there is a result like each destination that is a tensor.
func verifyDestinations(op *ir.Op, destinations []ir.Use) error {
	tensors := slices.DeleteFunc(ir.TypesOf(ir.ValuesOf(destinations)), ir.IsMemRef)
	if len(tensors) != len(op.Results()) {
		return op.Errorf("has %d results, but %d destinations that are tensors", len(op.Results()), len(tensors))
	}
	for i, result := range op.Results() {
		if result.Type() != tensors[i] {
			return op.Errorf("result #%d must have the type '%s' of its destination, but has '%s'", i, tensors[i], result.Type())
		}
	}
	return nil
}

func (op StructuredOp) verifyOperands(maps []ir.AffineMap) error {
	types := ir.TypesOf(ir.ValuesOf(op.Operands()))
	if len(types) > 0 && slices.ContainsFunc(types, ir.IsTensor) == slices.ContainsFunc(types, ir.IsMemRef) {
		return op.Errorf("must have either tensors or memrefs among its operands, and not both")
	}
	if len(maps) != len(types) || len(maps) == 0 {
		return op.Errorf("must have operands, and an indexing map for each, but has %d operands and %d maps", len(types), len(maps))
	}
	loops := len(op.Iterators())
	for i, m := range maps {
		switch rank := len(shapeOf(op.Operand(i))); {
		case ir.IsA[ir.UnrankedTensorType](types[i]), ir.IsA[ir.UnrankedMemRefType](types[i]):
			return op.Errorf("operand #%d must have a rank", i)
		case m.Symbols > 0:
			return op.Errorf("indexing map #%d must have no symbols", i)
		case m.Results.Len() != rank:
			return op.Errorf("operand #%d has rank %d, but its indexing map gives %d subscripts", i, rank, m.Results.Len())
		case m.Dims != loops:
			return op.Errorf("indexing map #%d has %d dimensions, but there are %d loops", i, m.Dims, loops)
		}
	}
	return nil
}

// verifySizes checks that each loop has a size and, if all are static, that the first and last points are in bounds.
func (op StructuredOp) verifySizes(maps []ir.AffineMap) error {
	dimensions := op.loopDimensions(maps, false)
	if loop := slices.IndexFunc(dimensions, func(d Dimension) bool { return d.Operand < 0 }); loop >= 0 {
		return op.Errorf("cannot tell the size of loop #%d, as no subscript is its counter alone", loop)
	}
	first, last := make([]int64, len(dimensions)), op.sizes(dimensions)
	if slices.Contains(last, ir.Dynamic) {
		return nil
	}
	for i := range last {
		last[i]--
	}
	for operand, m := range maps {
		for i, e := range m.Results.Items() {
			from, fromIsDefined := e.Eval(first, nil)
			to, toIsDefined := e.Eval(last, nil)
			switch size, needed := op.size(Dimension{operand, i}), max(from, to)+1; {
			case size == ir.Dynamic || size == 0:
			case !fromIsDefined || !toIsDefined || min(from, to) < 0:
				return op.Errorf("subscript #%d of operand #%d is negative or undefined at an end of the loops", i, operand)
			case needed > size || needed < size && e.Kind() == ir.AffineDim:
				return op.Errorf("dimension #%d of operand #%d has size %d, but the loops cover %d", i, operand, size, needed)
			}
		}
	}
	return nil
}

// verifyArguments checks how many the body has, and the types of so many.
func (op StructuredOp) verifyArguments(count int) error {
	args := op.Body().Args()
	if len(args) != len(op.Operands()) {
		return op.Errorf("has %d operands, but its body has %d arguments", len(op.Operands()), len(args))
	}
	for i, arg := range args[:count] {
		if want := elementOf(op.Operand(i)); arg.Type() != want {
			return op.Errorf("argument #%d of its body must be '%s', as its operand's elements are, but is '%s'", i, want, arg.Type())
		}
	}
	return nil
}

// Verify checks that the op suits the destinations of the one around it.
func (op YieldOp) Verify() error {
	parent, ok := AsStructured(op.Parent())
	if !ok {
		return op.Errorf("must end the body of a structured op")
	}
	destinations := parent.Destinations()
	if len(op.Values()) != len(destinations) {
		return op.Errorf("has %d values, but '%s' has %d destinations", len(op.Values()), parent.Name(), len(destinations))
	}
	for i := range destinations {
		if got, want := op.Operand(i).Type(), elementOf(destinations[i].Value()); got != want {
			return op.Errorf("value #%d must be '%s', as its destination's elements are, but is '%s'", i, want, got)
		}
	}
	return nil
}

// Verify checks that there is such a loop.
func (op IndexOp) Verify() error {
	parent, ok := AsStructured(op.Parent())
	if !ok {
		return op.Errorf("must stand directly in the body of a structured op")
	}
	if loops := len(parent.Iterators()); op.Dim() < 0 || op.Dim() >= int64(loops) {
		return op.Errorf("asks for loop #%d, but '%s' has %d", op.Dim(), parent.Name(), loops)
	}
	return nil
}
