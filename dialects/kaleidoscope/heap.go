package kaleidoscope

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// A block of the heap starts with its count and the address of its shape. That of an array goes on with
// the end of the elements that are in use, and the end of the room for them.
const (
	BoxHeader   = 2 * WordSize
	ArrayHeader = 4 * WordSize
	// OneCount is what a reference adds to the first word. The bits below it are the heap's own.
	OneCount = 1 << 16
)

// The heap's functions, which the driver supplies. Each takes and returns only values of type index.
const (
	HeapPrefix = "ksc.heap."
	// These take a number of bytes and the address of a [AllocateOp.Shape], or zero, and return a block.
	newBoxName    = HeapPrefix + "box"
	newArrayName  = HeapPrefix + "array"
	newZeroedName = HeapPrefix + "zeroed"
	// These take an owner.
	RetainName  = HeapPrefix + "retain"
	ReleaseName = HeapPrefix + "release"
	// DestroyName takes a block whose count has fallen to zero.
	DestroyName = HeapPrefix + "destroy"
)

// DestructorsAttr marks a function in which a release may run foreign code, and so change any memory.
const DestructorsAttr = "kaleidoscope.destructors"

var heapOps = []*ir.OpDef{
	{
		Name: "allocate",
		Summary: "is a new block whose count is one, with room after its header for some bytes; those are " +
			"elements that are a stride apart, each with an owner at some offsets, which are released when the block is",
		Attrs: []ir.AttrDef{
			{Name: "stride", Kind: ir.I64Kind}, {Name: "owners", Kind: ir.I64ArrayKind}, ir.Flag("array"), ir.Flag("zeroed"),
		},
		Operands: ir.Values(ir.IndexLike, "bytes"),
		Results:  ir.Values(ir.IndexLike, "block"),
		Format:   "(`array` $array^)? (`zeroed` $zeroed^)? $bytes `stride` $stride `owners` $owners attr-dict",
	},
	{
		Name:     "retain",
		Summary:  "adds one to the count of each owner in a value that is not zero; a lone index is an owner",
		Operands: ir.Values(storable, "value"),
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name:     "release",
		Summary:  "undoes a retain, and frees each block whose count that brings to zero",
		Operands: ir.Values(storable, "value"),
		Format:   "$value attr-dict `:` type($value)",
	},
	{
		Name: "view",
		Summary: "is the memory at an address as a memref, given the sizes and then the strides that its type leaves open; " +
			"its elements are distinct, are never seen as another type, and with 'elements' are those of an array",
		Attrs:    []ir.AttrDef{ir.Flag("elements")},
		Operands: slices.Concat(ir.Values(ir.IndexLike, "address"), ir.Many(ir.IndexLike, "extents")),
		Results:  ir.Values(ir.AnyMemRef, "view"),
		Traits:   ir.Pure,
		Format:   "(`elements` $elements^)? $address `[` $extents `]` attr-dict `:` type($view)",
	},
	{
		Name:    "text",
		Summary: "is the address of some bytes, followed by a zero, that last for good and never change",
		Attrs:   []ir.AttrDef{{Name: "bytes", Kind: ir.StringKind}},
		Results: ir.Values(ir.IndexLike, "address"),
		Traits:  ir.Pure,
		Format:  "$bytes attr-dict",
	},
}

// Header returns how far into the block its contents start.
func (op AllocateOp) Header() int64 {
	if op.Array() {
		return ArrayHeader
	}
	return BoxHeader
}

// Allocator returns the name of the function that makes the block.
func (op AllocateOp) Allocator() string {
	switch {
	case op.Zeroed():
		return newZeroedName
	case op.Array():
		return newArrayName
	}
	return newBoxName
}

// Shape returns the table by which the heap finds the owners in the block: the stride, their number, and
// their offsets, each as a word. It is empty if there are none.
func (op AllocateOp) Shape() string {
	if len(op.Owners()) == 0 {
		return ""
	}
	var table []byte
	for _, word := range append([]int64{op.Stride(), int64(len(op.Owners()))}, op.Owners()...) {
		table = binary.LittleEndian.AppendUint64(table, uint64(word))
	}
	return string(table)
}

// Verify implements [ir.Verifier].
func (op AllocateOp) Verify() error {
	if slices.ContainsFunc(op.Owners(), func(offset int64) bool { return offset < 0 || offset%WordSize != 0 || offset > op.Stride()-WordSize }) {
		return op.Errorf("must have each owner at a whole number of words into an element")
	} else if op.Zeroed() && !op.Array() {
		return op.Errorf("can be zeroed only if it is an array")
	}
	return nil
}

func verifyCounted(op *ir.Op) error {
	if t := op.Operand(0).Type(); t != ir.Index && !ir.IsA[Composite](t) {
		return op.Errorf("needs a composite or an owner, not '%s'", t)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op RetainOp) Verify() error { return verifyCounted(op.Op) }

// Verify implements [ir.Verifier].
func (op ReleaseOp) Verify() error { return verifyCounted(op.Op) }

// Patterns implements [rewrite.Canonicalizer].
func (RetainOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[RetainOp]("retain-nothing", countNothing)}
}

// Patterns implements [rewrite.Canonicalizer].
func (ReleaseOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[ReleaseOp]("release-nothing", countNothing)}
}

// What lasts for good has no count.
func countNothing(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	owner, isConstant := op.Operand(0).IntConstant()
	if _, isZero := ir.DefinedBy[ZeroOp](op.Operand(0)); !isZero && (!isConstant || !owner.IsZero()) {
		return rewrite.Decline("there may be an owner")
	}
	return r.Erase(op)
}

// MayHoldCount reports whether a memref may be of the heap's own words, which are only ever seen one at a time.
func MayHoldCount(array *ir.Value) bool {
	t, ok := array.Type().(ir.MemRefType)
	return !ok || t.Elem == ir.Index && t.Shape.Len() == 0
}

// MayChange implements [memref.Keeper].
func (AllocateOp) MayChange(array *ir.Value) bool { return MayHoldCount(array) }

// MayChange implements [memref.Keeper].
func (RetainOp) MayChange(array *ir.Value) bool { return MayHoldCount(array) }

// MayChange implements [memref.Keeper].
func (op ReleaseOp) MayChange(array *ir.Value) bool {
	function := op.Parent()
	for function != nil && !function.Has(ir.Isolated) {
		function = function.Parent()
	}
	return MayHoldCount(array) || function != nil && function.DiscardableAttrs().Get(DestructorsAttr) != nil
}

// Type returns that of the view.
func (op ViewOp) Type() ir.MemRefType { return op.Result().Type().(ir.MemRefType) }

// Verify implements [ir.Verifier].
func (op ViewOp) Verify() error {
	t := op.Type()
	strides, offset, isStrided := t.StridesAndOffset()
	if !isStrided || offset != 0 || t.Space != nil || !isPlainNumber(t.Elem) {
		return op.Errorf("must give a strided memref of numbers, with no offset")
	}
	wanted := ir.DynamicCount(t.Shape.Items())
	if t.Layout != nil {
		wanted += ir.DynamicCount(strides)
	}
	if len(op.Extents()) != wanted {
		return op.Errorf("must be given %d sizes and strides", wanted)
	}
	return nil
}

// Geometry returns where the elements of the view are.
func (op ViewOp) Geometry(a memref.Arithmetic) memref.Geometry {
	t := op.Type()
	sizes := a.Mixed(t.Shape.Items(), op.Extents())
	if t.Layout == nil {
		return a.RowMajor(sizes)
	}
	strides, _, _ := t.StridesAndOffset()
	return memref.Geometry{Offset: memref.Known(0), Sizes: sizes, Strides: a.Mixed(strides, op.Extents()[ir.DynamicCount(t.Shape.Items()):])}
}

// ResultSize implements [memref.Sizer].
func (op ViewOp) ResultSize(dimension int) memref.Extent {
	return memref.ExtentAt(op.Type().Shape.Items(), op.Extents(), dimension)
}

// MayShare implements [memref.Window].
func (op ViewOp) MayShare(v *ir.Value) bool {
	other, ok := ir.DefinedBy[ViewOp](v)
	if !ok {
		return v.Op() == nil || v.Op().Def() != memref.AllocDef && v.Op().Def() != memref.AllocaDef
	}
	if op.Type().Elem != other.Type().Elem {
		return false
	}
	x, y := storageOf(op.Address(), deepestAddress), storageOf(other.Address(), deepestAddress)
	switch {
	case x.isGlobal() && other.Elements(), y.isGlobal() && op.Elements():
		return false
	case x.isGlobal() && y.isGlobal():
		return x.global == y.global
	case x.isKnown() && y.isKnown():
		return x == y
	}
	return (x.block == nil || !isOlder(other.Address(), x.block)) && (y.block == nil || !isOlder(op.Address(), y.block))
}

// IsOfGlobal reports whether the view is of a whole global, and so can always be read.
func (op ViewOp) IsOfGlobal() bool { return !op.Elements() && storageOf(op.Address(), 0).isGlobal() }

// IsPlainlyAddress reports whether an index is that of a global, of a function, of a new block, or of its contents.
func IsPlainlyAddress(v *ir.Value) bool {
	if sum, ok := ir.DefinedBy[arith.AddIOp](v); ok {
		block, ok := ir.DefinedBy[AllocateOp](sum.Operand(0))
		return ok && memref.ExtentOf(sum.Operand(1)).Static == block.Header()
	}
	_, isCode := ir.DefinedBy[CodeOp](v)
	return isCode || storageOf(v, 0).isKnown()
}

// storage is what an address is known to lead into.
type storage struct {
	block  *ir.Op
	global ir.Attribute
}

func (s storage) isGlobal() bool { return s.global != nil }
func (s storage) isKnown() bool  { return s.block != nil || s.global != nil }

const deepestAddress = 4

func storageOf(address *ir.Value, depth int) storage {
	switch op := address.Op(); {
	case op == nil:
	case op.Def() == AllocateDef:
		return storage{block: op}
	case op.Def() == memref.ExtractAlignedPointerAsIndexDef:
		if global, ok := ir.DefinedBy[memref.GetGlobalOp](op.Operand(0)); ok {
			return storage{global: global.AttrAt(0)}
		}
	case op.Def() == arith.AddIDef && depth > 0:
		return cmp.Or(storageOf(op.Operand(0), depth-1), storageOf(op.Operand(1), depth-1))
	}
	return storage{}
}

// isOlder reports whether an address was plainly there before a block was made, and so cannot lead into it.
func isOlder(address *ir.Value, block *ir.Op) bool {
	const deepest, farthest = 32, 200
	if sum, ok := ir.DefinedBy[arith.AddIOp](address); ok && sum.Operand(1).Constant() != nil {
		address = sum.Operand(0)
	}
	for depth := 0; block.Block() != address.Block(); block, depth = block.Parent(), depth+1 {
		if block.Parent().Has(ir.Isolated) || depth == deepest {
			return address.Op() == nil && address.Block().IsEntry() && address.Block().Region().Op().Has(ir.Isolated)
		}
	}
	op := address.Op()
	if op == nil {
		return true
	}
	for left := farthest; left > 0 && op != nil; left-- {
		if op = op.Next(); op == block {
			return true
		}
	}
	return false
}
