package llvm

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// memRefRules returns the rules that lower the memref dialect. Like MLIR, it has none for DMA.
func memRefRules() []rewrite.Rule {
	return []rewrite.Rule{
		memRefRule(lowerAlloc), memRefRule(lowerAlloca), memRefRule(lowerRealloc), memRefRule(lowerDealloc), memRefRule(lowerAllocaScope),
		memRefRule(lowerGlobal), memRefRule(lowerGetGlobal),

		memRefRule(lowerLoad), memRefRule(lowerStore), memRefRule(lowerPrefetch), memRefRule(lowerCopy),
		memRefRule(lowerAtomicRMW), memRefRule(lowerGenericAtomicRMW),

		memRefRule(lowerStridedView[memref.SubViewOp]), memRefRule(lowerStridedView[memref.TransposeOp]),
		memRefRule(lowerStridedView[memref.ExpandShapeOp]), memRefRule(lowerStridedView[memref.CollapseShapeOp]),
		memRefRule(lowerReinterpretCast), memRefRule(lowerMemRefCast[memref.CastOp]), memRefRule(lowerMemRefCast[memref.MemorySpaceCastOp]),
		memRefRule(lowerView), memRefRule(lowerReshape),
		memRefRule(dropPromise[memref.AssumeAlignmentOp]), memRefRule(dropPromise[memref.DistinctObjectsOp]),

		memRefRule(lowerDim), memRefRule(lowerRank), memRefRule(lowerAlignedPointer), memRefRule(lowerStridedMetadata),
	}
}

// memRefRule returns a rule that sees memref operands as they are, and reads them with [describe].
func memRefRule[T ir.Wrapper](lower func(*rewrite.Converter, T) error) rewrite.Rule {
	return rewrite.NewRule(func(c *rewrite.Converter, typed T) error {
		op := struct{ *ir.Op }(typed).Op
		for i := range op.Operands() {
			if err := checkMemRef(c, op, op.Operand(i).Type()); err != nil {
				return err
			}
		}
		for _, result := range op.Results() {
			if err := checkMemRef(c, op, result.Type()); err != nil {
				return err
			}
		}
		return lower(c, typed)
	}).Keeping(ir.IsMemRef)
}

// checkMemRef refuses a memref type with no descriptor, and for a plain one does not make that type.
func checkMemRef(c *rewrite.Converter, op *ir.Op, t ir.Type) error {
	if ranked, ok := t.(ir.MemRefType); !ir.IsMemRef(t) || ok && ranked.Layout == nil && ranked.Space == nil && (ranked.Elem == ir.Index || isScalar(ranked.Elem)) {
		return nil
	}
	_, err := c.Type(op, t)
	return err
}

// elementOf returns the lowered type of the elements of a memref.
func elementOf(v *ir.Value) ir.Type { return ConvertType(ir.ElementOf(v.Type())) }

func elementSize(v *ir.Value) memref.Extent {
	layout, _ := layoutOf(elementOf(v))
	return memref.Known(layout.Size)
}

// callRuntime calls a function of the C library or the runner's, and has the module declare it.
func callRuntime(c *rewrite.Converter, name string, result ir.Type, arguments ...*ir.Value) *ir.Value {
	return callExternal(&c.Builder, c.Root(), name, result, arguments...)
}

// callExternal is callRuntime from within a function. The result type is nil if there is none.
func callExternal(b *ir.Builder, function *ir.Op, name string, result ir.Type, arguments ...*ir.Value) *ir.Value {
	params := ir.TypesOf(arguments)
	function.Request(name, func(b *ir.Builder) { Func(b, name, FuncOf(orVoid(result), params, false)) })
	call := Call(b, result, arguments...)
	call.SetCallee(name)
	return call.Result()
}

func orVoid(t ir.Type) ir.Type {
	if t == nil {
		return Void
	}
	return t
}

// denseGeometry returns the geometry of a new array of type t, or refuses a type that cannot be made.
func denseGeometry(b *ir.Builder, op *ir.Op, t ir.MemRefType, dynamicSizes []ir.Use) (g memref.Geometry, err error) {
	if !memref.HasIdentityLayout(t) {
		return g, op.Errorf("cannot be lowered: '%s' does not have the identity layout", t)
	}
	whole, fits := layoutOf(ConvertType(t.Elem))
	for _, size := range t.Shape.Items() {
		if fits && size != ir.Dynamic {
			whole, fits = whole.Repeat(size)
		}
	}
	if !fits {
		return g, op.Errorf("cannot be lowered: '%s' is too large", t)
	}
	return words(b).RowMajor(words(b).Mixed(t.Shape.Items(), dynamicSizes)), nil
}

func resultGeometry(c *rewrite.Converter, op *ir.Op, dynamicSizes []ir.Use) (memref.Geometry, error) {
	return denseGeometry(&c.Builder, op, op.Result().Type().(ir.MemRefType), dynamicSizes)
}

// denseCount returns the number of elements of a row-major array.
func denseCount(b *ir.Builder, g memref.Geometry) memref.Extent {
	if len(g.Sizes) == 0 {
		return memref.Known(1)
	}
	return words(b).Mul(g.Sizes[0], g.Strides[0])
}

// mallocAlignment is what malloc gives on every target.
const mallocAlignment = 16

// allocate makes room on the heap for some elements of a memref.
func allocate(c *rewrite.Converter, v *ir.Value, count memref.Extent, align int64) (allocated, aligned *ir.Value) {
	b, a := &c.Builder, words(&c.Builder)
	elem, _ := layoutOf(elementOf(v))
	bytes := a.Mul(count, memref.Known(elem.Size))
	if ir.IsA[ir.VectorType](ir.ElementOf(v.Type())) {
		elem.Align = elem.Size & -elem.Size // As in MLIR, a vector of any rank is at a multiple of its size.
	}
	if align = max(align, elem.Align); align <= mallocAlignment {
		allocated = callRuntime(c, "malloc", Ptr, a.Value(bytes))
		return allocated, allocated
	}
	allocated = callRuntime(c, "malloc", Ptr, a.Value(a.Add(bytes, memref.Known(align))))
	padding := And(b, Sub(b, word(b, 0), PtrToInt(b, ir.I64, allocated)), word(b, align-1))
	return allocated, ElementAddress(b, ir.I8, allocated, padding)
}

func lowerAlloc(c *rewrite.Converter, op memref.AllocOp) error { return replaceAlloc(c, op, false) }

func lowerCheckedAlloc(c *rewrite.Converter, op memref.AllocOp) error {
	return replaceAlloc(c, op, op.Attr(memref.CheckedAttr) != nil && !op.Parent().Has(ir.SingleBlock))
}

func replaceAlloc(c *rewrite.Converter, op memref.AllocOp, isChecked bool) error {
	g, err := resultGeometry(c, op.Op, op.DynamicSizes())
	if err != nil {
		return err
	}
	allocated, aligned := allocate(c, op.Result(), denseCount(&c.Builder, g), op.Alignment())
	if isChecked {
		requireMemory(c, op, allocated)
	}
	return c.Replace(op.Op, bundleOf(&c.Builder, op.Result().Type(), allocated, aligned, g))
}

// requireMemory ends the program in front of an allocation if malloc failed, or was given a size that had wrapped round.
func requireMemory(c *rewrite.Converter, op memref.AllocOp, allocated *ir.Value) {
	b := &c.Builder
	isMade := ICmp(b, arith.IntNE, PtrToInt(b, ir.I64, allocated), word(b, 0))
	if len(op.DynamicSizes()) > 0 {
		const beyondMemory = 1 << 62
		room := beyondMemory / float64(elementSize(op.Result()).Static)
		for _, size := range op.Result().Type().(ir.MemRefType).Shape.Items() {
			if size != ir.Dynamic {
				room /= float64(size)
			}
		}
		count := SIToFP(b, ir.F64, op.Operand(0))
		for _, size := range op.DynamicSizes()[1:] {
			count = FMul(b, count, SIToFP(b, ir.F64, size.Value()))
		}
		isMade = And(b, isMade, FCmp(b, arith.FloatULT, count, Constant(b, ir.FloatAttrOf(ir.F64, room))))
	}
	report := op.Loc().String() + ": error: there is no memory for a buffer of type '" + op.Result().Type().String() + "'"
	last := op.Prev()
	branchToFailure(c, last.Block(), splitAfter(last), isMade, func() { callRuntime(c, Fail, nil, cString(c, report)) })
	c.Before(op.Op)
}

func lowerAlloca(c *rewrite.Converter, op memref.AllocaOp) error {
	b := &c.Builder
	g, err := resultGeometry(c, op.Op, op.DynamicSizes())
	if err != nil {
		return err
	}
	address := Alloca(b, elementOf(op.Result()), words(b).Value(denseCount(b, g)))
	if align := op.Alignment(); align != 0 {
		AllocaOp{address.Op()}.SetAlignment(align)
	}
	address.Op().SetDiscardableAttrs(op.DiscardableAttrs())
	op.Result().MoveBindings(address)
	return c.Replace(op.Op, bundleOf(b, op.Result().Type(), address, address, g))
}

// lowerRealloc leaves an array that does not grow where it is. It needs no branch, and so may
// stand in a structured region: then the new block is empty, and is the one to be freed.
func lowerRealloc(c *rewrite.Converter, op memref.ReallocOp) error {
	b, a, old := &c.Builder, words(&c.Builder), describe(c, op.Source())
	g, err := resultGeometry(c, op.Op, op.Operands()[1:])
	if err != nil {
		return err
	}
	pointer := pointerTo(op.Source().Type())
	oldAllocated, oldAligned := inSpace(b, Ptr, old.pointer(allocatedField, pointer)), inSpace(b, Ptr, old.pointer(alignedField, pointer))
	oldCount, count := a.Value(old.extent(sizesField, 0)), a.Value(g.Sizes[0])
	grows := ICmp(b, arith.IntUGT, count, oldCount)
	ifGrows := func(n *ir.Value) memref.Extent { return memref.ExtentOf(Select(b, grows, n, word(b, 0))) }
	allocated, aligned := allocate(c, op.Result(), ifGrows(count), op.Alignment())
	Memcpy(b, false, aligned, oldAligned, a.Value(a.Mul(ifGrows(oldCount), elementSize(op.Source()))))
	callRuntime(c, "free", nil, Select(b, grows, oldAllocated, allocated))
	return c.Replace(op.Op, bundleOf(b, op.Result().Type(), Select(b, grows, allocated, oldAllocated), Select(b, grows, aligned, oldAligned), g))
}

func lowerDealloc(c *rewrite.Converter, op memref.DeallocOp) error {
	allocated := describe(c, op.Memref()).pointer(allocatedField, pointerTo(op.Memref().Type()))
	callRuntime(c, "free", nil, inSpace(&c.Builder, Ptr, allocated))
	return c.Replace(op.Op)
}

func lowerAllocaScope(c *rewrite.Converter, op memref.AllocaScopeOp) error {
	b, body := &c.Builder, op.BodyRegion()
	saved := StackSave(b, Ptr)
	if body.HasOneBlock() {
		last := body.Entry().Last()
		results := ir.ValuesOf(last.Operands())
		last.Erase()
		body.Entry().MergeBefore(op.Op)
		StackRestore(b, saved)
		return c.Replace(op.Op, results...)
	}
	tail := splitAfter(op.Op)
	for _, result := range op.Results() {
		result.ReplaceUses(tail.AddArg(result.Type()))
	}
	Br(b, body.Entry())
	for block := range body.Blocks() {
		if last, ok := ir.Is[memref.AllocaScopeReturnOp](block.Last()); ok {
			b.Before(last.Op)
			StackRestore(b, saved)
			b.Jump(cf.BrDef, tail, ir.ValuesOf(last.Operands())...) // Its rule converts the arguments.
			last.Erase()
		}
	}
	body.MoveBlocksBefore(tail)
	op.Erase()
	return nil
}

func lowerGlobal(c *rewrite.Converter, op memref.GlobalOp) error {
	t := op.Type().(ir.MemRefType)
	if err := checkMemRef(c, op.Op, t); err != nil {
		return err
	}
	if _, err := denseGeometry(nil, op.Op, t, nil); err != nil {
		return err
	}
	stored, shape := ConvertType(t.Elem), t.Shape.Items()
	for i := range shape {
		stored = ArrayOf(shape[len(shape)-1-i], stored)
	}
	global := Global(&c.Builder, op.SymName(), stored)
	global.SetConstant(op.Constant())
	global.SetAttr(alignment.Name, op.Attr(alignment.Name))
	if op.IsPrivate() {
		global.SetLinkage(Private)
	}
	switch value := op.InitialValue().(type) {
	case ir.UnitAttr:
		b := ir.NewBuilder(global.Initializer().AddBlock())
		b.Loc = op.Loc()
		Return(b, Undef(b, stored))
	case ir.DenseAttr:
		if global.SetValue(value); len(shape) == 0 && ir.IsNumber(stored) {
			global.SetValue(ir.NumberOf(stored, ir.BitsOf(value.At(0))))
		} else if len(shape) == 0 && ir.IsA[ir.ComplexType](t.Elem) {
			global.SetValue(pairAttr(stored, value.At(0).(ir.ArrayAttr)))
		}
	default:
		global.SetValue(value)
	}
	return c.Replace(op.Op)
}

func lowerGetGlobal(c *rewrite.Converter, op memref.GetGlobalOp) error {
	g, err := resultGeometry(c, op.Op, nil)
	if err != nil {
		return err
	}
	// Nothing has allocated it, so whoever is given it may free that.
	address := AddressOf(&c.Builder, op.Global())
	return c.Replace(op.Op, bundleOf(&c.Builder, op.Result().Type(), Zero(&c.Builder, address.Type()), address, g))
}
