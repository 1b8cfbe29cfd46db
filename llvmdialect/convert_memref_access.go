package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/ir/rewrite"
)

func addressIn(c *rewrite.Converter, array *ir.Value, indices []ir.Use) *ir.Value {
	return describe(c, array).element(elementOf(array), indices)
}

func lowerLoad(c *rewrite.Converter, op memref.LoadOp) error {
	return becomeAccess(c, op.Op, LoadDef, 0)
}

func lowerStore(c *rewrite.Converter, op memref.StoreOp) error {
	if ir.IsMemRef(op.Value().Type()) {
		op.SetOperand(0, c.Cast(op.Value(), elementOf(op.Memref())))
	}
	return becomeAccess(c, op.Op, StoreDef, 1)
}

// becomeAccess lowers a load or a store, whose operands from a position on are a memref and
// its indices. The address of the element takes their place.
func becomeAccess(c *rewrite.Converter, op *ir.Op, target *ir.OpDef, at int) error {
	align, isNontemporal := op.AttrAt(0), memref.LoadOp{Op: op}.Nontemporal()
	op.SetOperand(at, addressIn(c, op.Operand(at), op.Operands()[at+1:]))
	op.TruncateOperands(at + 1)
	err := c.Become(op, target)
	if err == nil && (align != nil || isNontemporal) {
		op.SetAttr(alignment.Name, align)
		op.SetAttr("nontemporal", ir.UnitAttrIf(isNontemporal))
	}
	return err
}

func lowerPrefetch(c *rewrite.Converter, op memref.PrefetchOp) error {
	bit := func(is bool) int64 { return int64(ir.BoolAttrOf(is).Int().Unsigned()) }
	Prefetch(&c.Builder, bit(op.IsWrite()), op.LocalityHint(), bit(op.IsDataCache()), addressIn(c, op.Memref(), op.Indices()))
	return c.Replace(op.Op)
}

func lowerCopy(c *rewrite.Converter, op memref.CopyOp) error {
	b, a, size := &c.Builder, words(&c.Builder), elementSize(op.Source())
	if isContiguous(op.Source().Type()) && isContiguous(op.Target().Type()) {
		bytes := a.Mul(a.Product(describe(c, op.Source()).extents(sizesField)), size)
		Memcpy(b, false, addressIn(c, op.Target(), nil), addressIn(c, op.Source(), nil), a.Value(bytes))
		return c.Replace(op.Op)
	}
	unranked := func(v *ir.Value) *ir.Value {
		t := ir.UnrankedMemRefType{Elem: ir.ElementOf(v.Type())}
		return spill(b, structOf(b, t, unrankedFields(c, v, true)), true)
	}
	callRuntime(c, "memrefCopy", nil, a.Value(size), unranked(op.Source()), unranked(op.Target()))
	return c.Replace(op.Op)
}

// isContiguous reports whether the type says that the elements are in row-major order with no gaps.
func isContiguous(t ir.Type) bool {
	ranked, ok := t.(ir.MemRefType)
	if !ok || ranked.Layout == nil {
		return ok
	}
	strides, _, _ := ranked.StridesAndOffset()
	dense := int64(1)
	for i, size := range slices.Backward(ranked.Shape.Items()) {
		if size != 1 && (dense == ir.Dynamic || strides[i] != dense) {
			return false
		}
		dense = ir.MulSizes(dense, size)
	}
	return true
}

var atomicOfKind = [...]AtomicBinOp{
	memref.AtomicAssign: AtomicXchg, memref.AtomicAddI: AtomicAdd, memref.AtomicAddF: AtomicFAdd,
	memref.AtomicAndI: AtomicAnd, memref.AtomicOrI: AtomicOr, memref.AtomicXOrI: AtomicXor,
	memref.AtomicMaxS: AtomicMax, memref.AtomicMaxU: AtomicUMax, memref.AtomicMaxNumF: AtomicFMax, memref.AtomicMaximumF: AtomicFMaximum,
	memref.AtomicMinS: AtomicMin, memref.AtomicMinU: AtomicUMin, memref.AtomicMinNumF: AtomicFMin, memref.AtomicMinimumF: AtomicFMinimum,
}

func lowerAtomicRMW(c *rewrite.Converter, op memref.AtomicRMWOp) error {
	if err := checkAtomic(op.Op); err != nil {
		return err
	}
	address, t := addressIn(c, op.Memref(), op.Indices()), op.Result().Type()
	combine := combinerFor(op.Kind(), t)
	if combine == nil {
		return c.Replace(op.Op, AtomicRMW(&c.Builder, atomicOfKind[op.Kind()], AcquireRelease, address, op.Value()))
	}
	body := op.Block().Region().AddBlock(t)
	c.AtEnd(body)
	return exchangeUntilStored(c, op.Op, address, body, body, c.Create(combine, t, body.Args()[0], op.Value()).Result())
}

// combinerFor returns the op to repeat in a loop, or nil if llvm.atomicrmw does the job.
func combinerFor(kind memref.AtomicKind, t ir.Type) *ir.OpDef {
	switch {
	case kind == memref.AtomicMulI:
		return MulDef
	case kind == memref.AtomicMulF:
		return FMulDef
	case t != ir.F16 && t != ir.BF16:
		return nil
	}
	return map[memref.AtomicKind]*ir.OpDef{
		memref.AtomicAddF: FAddDef, memref.AtomicMaximumF: MaximumDef, memref.AtomicMinimumF: MinimumDef,
		memref.AtomicMaxNumF: MaxNumDef, memref.AtomicMinNumF: MinNumDef,
	}[kind]
}

func lowerGenericAtomicRMW(c *rewrite.Converter, op memref.GenericAtomicRMWOp) error {
	if err := checkAtomic(op.Op); err != nil {
		return err
	}
	address, body := addressIn(c, op.Memref(), op.Indices()), op.AtomicBody().Entry()
	yield := op.Yield()
	updated, last := yield.Operand(0), yield.Block()
	yield.Erase()
	return exchangeUntilStored(c, op.Op, address, body, last, updated)
}

func checkAtomic(op *ir.Op) error {
	if width := ir.BitWidth(op.Result().Type()); width < 8 || width > 64 || !ints.IsPowerOfTwo(width) {
		return op.Errorf("cannot be lowered: there are no atomic operations on '%s'", op.Result().Type())
	}
	return nil
}

// exchangeUntilStored replaces op with a loop around the blocks from body to last, which has no
// terminator yet. They compute updated from body's argument, the element last seen at the address.
func exchangeUntilStored(c *rewrite.Converter, op *ir.Op, address *ir.Value, body, last *ir.Block, updated *ir.Value) error {
	b, t := &c.Builder, op.Result().Type()
	as := func(t ir.Type, v *ir.Value) *ir.Value {
		if v.Type() == t {
			return v
		}
		return Bitcast(b, t, v)
	}
	tail := splitAfter(op)
	body.MoveBefore(tail)
	for _, r := range op.Regions() {
		r.MoveBlocksBefore(tail)
	}
	b.Before(op)
	Br(b, body, Load(b, t, address))
	b.AtEnd(last)
	bits := ir.IntegerType(ir.BitWidth(t))
	outcome := CmpXchg(b, AcquireRelease, Monotonic, address, as(bits, body.Args()[0]), as(bits, updated))
	seen := as(t, Extract(b, outcome, 0))
	CondBr(b, Extract(b, outcome, 1), tail, nil, body, seen)
	return c.Replace(op, seen)
}
