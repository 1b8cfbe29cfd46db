package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

// Verify implements [ir.Verifier].
func (op AllocOp) Verify() error {
	return verifyAllocation(op.Op, op.DynamicSizes(), op.SymbolOperands())
}

// Verify implements [ir.Verifier].
func (op AllocaOp) Verify() error {
	for holder := op.Parent(); holder != nil && holder.Block() != nil; holder = holder.Parent() {
		if holder.Has(ir.AutomaticAllocationScope) || holder.Has(ir.Unregistered) || holder.Has(ir.Isolated) && !holder.Has(ir.HoldsSymbols) {
			return verifyAllocation(op.Op, op.DynamicSizes(), op.SymbolOperands())
		}
	}
	return op.Errorf("must be inside a function or another allocation scope")
}

func verifyAllocation(op *ir.Op, sizes, symbols []ir.Use) error {
	expected := 0
	switch layout := typeOf(op.Result()).Layout.(type) {
	case ir.AffineMap:
		expected = layout.Symbols
	case ir.StridedLayout:
		expected = ir.DynamicCount(layout.Strides.Items()) + ir.DynamicCount([]int64{layout.Offset})
	}
	if len(symbols) != expected {
		return op.Errorf("has %d symbol operands, but its layout has %d symbols", len(symbols), expected)
	}
	return shape.VerifyDynamicSizes(op, len(sizes))
}

// Verify implements [ir.Verifier].
func (op ReallocOp) Verify() error {
	if err := verifyRowMajor(op.Op); err != nil {
		return err
	}
	if err := verifySameMemory(op.Op); err != nil {
		return err
	}
	return shape.VerifyDynamicSizes(op.Op, len(op.Operands())-1)
}

// Verify implements [ir.Verifier].
func (op AllocaScopeOp) Verify() error {
	if entry := op.BodyRegion().Entry(); entry == nil || len(entry.Args()) > 0 {
		return op.Errorf("needs a region with a block that has no arguments")
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op AllocaScopeOp) VerifyRegions() error {
	for block := range op.BodyRegion().Blocks() {
		if last, ok := ir.Is[AllocaScopeReturnOp](block.Last()); ok && !givesTypesOf(last.Operands(), op.Results()) {
			return op.Errorf("has results whose types differ from those that its region returns")
		}
	}
	return nil
}

func givesTypesOf(operands []ir.Use, results []*ir.Value) bool {
	return slices.Equal(ir.TypesOf(ir.ValuesOf(operands)), ir.TypesOf(results))
}

// Verify implements [ir.Verifier].
func (op DistinctObjectsOp) Verify() error {
	switch {
	case !givesTypesOf(op.Operands(), op.Results()):
		return op.Errorf("operand types and result types must match")
	case len(op.Operands()) == 0:
		return op.Errorf("expected at least one operand")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error { return shape.VerifyIndices(op.Op, op.Memref(), op.Indices()) }

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error { return shape.VerifyIndices(op.Op, op.Memref(), op.Indices()) }

// Verify implements [ir.Verifier].
func (op DmaWaitOp) Verify() error {
	return shape.VerifyIndices(op.Op, op.TagMemRef(), op.TagIndices())
}

// Verify implements [ir.Verifier].
func (op PrefetchOp) Verify() error {
	if hint := op.LocalityHint(); hint < 0 || hint > 3 {
		return op.Errorf("has locality %d, which is not from 0 to 3", hint)
	}
	return shape.VerifyIndices(op.Op, op.Memref(), op.Indices())
}

// Verify implements [ir.Verifier].
func (op AtomicRMWOp) Verify() error {
	isFloat, name := ir.IsA[ir.FloatType](op.Value().Type()), AtomicKinds.Cases[op.Kind()]
	if op.Kind() != AtomicAssign && isFloat != (name[len(name)-1] == 'f') {
		return op.Errorf("with kind '%s' does not apply to '%s'", name, op.Value().Type())
	}
	return shape.VerifyIndices(op.Op, op.Memref(), op.Indices())
}

// Verify implements [ir.Verifier].
func (op GenericAtomicRMWOp) Verify() (err error) {
	entry := op.AtomicBody().Entry()
	if entry == nil || len(entry.Args()) != 1 || entry.Args()[0].Type() != op.Result().Type() {
		return op.Errorf("needs a block with one argument of type '%s'", op.Result().Type())
	}
	op.AtomicBody().Walk(func(inner *ir.Op) {
		if err == nil && inner.Def().Traits&(ir.NoMemoryEffect|ir.RecursiveEffects|ir.Terminator) == 0 {
			err = inner.Errorf("has side effects, which the body of '%s' must not", op.Name())
		}
	})
	if err != nil {
		return err
	}
	if op.Yield() == nil {
		return op.Errorf("needs a body that ends with one 'memref.atomic_yield'")
	}
	return shape.VerifyIndices(op.Op, op.Memref(), op.Indices())
}

// Yield returns the op that gives the new element, or nil unless there is exactly one.
func (op GenericAtomicRMWOp) Yield() (yield *ir.Op) {
	for block := range op.AtomicBody().Blocks() {
		if last, ok := ir.Is[AtomicYieldOp](block.Last()); ok {
			if yield != nil {
				return nil
			}
			yield = last.Op
		}
	}
	return yield
}

// Verify implements [ir.Verifier].
func (op AtomicYieldOp) Verify() error {
	if expected := op.Parent().Result().Type(); op.Value().Type() != expected {
		return op.Errorf("yields '%s', but its parent has type '%s'", op.Value().Type(), expected)
	}
	return nil
}

// cutSubscripted splits operands after a memref and its indices. The first part is nil if
// they do not start that way.
func cutSubscripted(operands []ir.Use) (element, rest []ir.Use) {
	if len(operands) == 0 {
		return nil, nil
	}
	t, ok := operands[0].Value().Type().(ir.MemRefType)
	end := 1 + t.Shape.Len()
	if !ok || end > len(operands) || !areIndices(operands[1:end]) {
		return nil, nil
	}
	return operands[:end], operands[end:]
}

func areIndices(operands []ir.Use) bool {
	return !slices.ContainsFunc(ir.ValuesOf(operands), func(v *ir.Value) bool { return v.Type() != ir.Index })
}

// Verify implements [ir.Verifier].
func (op DmaStartOp) Verify() error {
	_, rest := cutSubscripted(op.Operands())
	if _, rest = cutSubscripted(rest); len(rest) == 0 || !areIndices(rest[:1]) {
		return op.Errorf("needs a source and a destination, each a memref with its indices, and then an index count")
	}
	switch tag, stride := cutSubscripted(rest[1:]); {
	case tag == nil:
		return op.Errorf("needs a tag that is a memref with its indices")
	case len(stride) != 0 && len(stride) != 2 || !areIndices(stride):
		return op.Errorf("may only end with a stride and a count for each stride, both of type index")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op CopyOp) Verify() error {
	switch source, target := op.Source().Type(), op.Target().Type(); {
	case ir.ElementOf(source) != ir.ElementOf(target):
		return op.Errorf("requires the same element type for all operands")
	case !ir.CompatibleShapes(source, target):
		return op.Errorf("requires the same shape for all operands")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExtractStridedMetadataOp) Verify() error {
	source := typeOf(op.Source())
	if op.BaseBuffer().Type() != baseType(source) || len(op.SizesAndStrides()) != 2*source.Shape.Len() {
		return op.Errorf("must give a '%s', an offset, %d sizes and as many strides", baseType(source), source.Shape.Len())
	}
	return nil
}

func baseType(t ir.MemRefType) ir.MemRefType { return ir.MemRefType{Elem: t.Elem, Space: t.Space} }

// Verify implements [ir.Verifier].
func (op GlobalOp) Verify() error {
	t, ok := op.Type().(ir.MemRefType)
	if !ok || !ir.HasStaticShape(t) {
		return op.Errorf("type should be static shaped memref, but got '%s'", op.Type())
	}
	switch value := op.InitialValue().(type) {
	case nil, ir.UnitAttr:
	case ir.ElementsAttr:
		if shape, _ := value.Shaped().Sizes(); value.Shaped().Element() != t.Elem || !slices.Equal(shape, t.Shape.Items()) {
			return op.Errorf("has an initial value of type '%s', which does not suit '%s'", value.Type(), t)
		}
	default:
		return op.Errorf("initial value should be a unit or elements attribute")
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op GetGlobalOp) VerifySymbols(symbols ir.SymbolTable) error {
	switch global, ok := ir.Is[GlobalOp](symbols[op.Global()]); {
	case !ok:
		return op.Errorf("'%s' does not reference a valid global memref", op.Global())
	case global.Type() != op.Result().Type():
		return op.Errorf("has type '%s', but @%s has type '%s'", op.Result().Type(), op.Global(), global.Type())
	}
	return nil
}

// Global returns the name of the global.
func (op GetGlobalOp) Global() string { return string(op.AttrAt(0).(ir.SymbolAttr)) }
