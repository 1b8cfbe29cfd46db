package llvm

import (
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/ksc/ksc/ir"
)

var memoryOps = []*ir.OpDef{
	{
		Name: "alloca", HasOwnBuilder: true,
		Summary:  "makes room on the stack for some elements, until the function returns",
		Attrs:    []ir.AttrDef{elemType, alignment, ir.Flag("inalloca")},
		Operands: ir.Values(integer, "arraySize"),
		Results:  result(pointer),
		Traits:   ir.OnlyAllocates | ir.StackAllocates,
	},
	{
		Name:     "load",
		Summary:  "reads memory",
		Traits:   ir.OnlyReads,
		Attrs:    slices.Concat(accessAttrs, attrs(ir.Flag("invariant"), dereferenceable)),
		Operands: ir.Values(pointer, "addr"),
		Results:  result(sized),
		Format:   volatileFormat + "$addr" + atomicFormat + "(`invariant` $invariant^)? " + groupFormat + dereferenceableFormat + " attr-dict `:` type($addr) `->` type($res)",
	},
	{
		Name:     "store",
		Summary:  "writes memory",
		Attrs:    accessAttrs,
		Operands: []ir.ValueDef{{Name: "value", Type: sized}, {Name: "addr", Type: pointer}},
		Format:   volatileFormat + "$value `,` $addr" + atomicFormat + groupFormat + "attr-dict `:` type($value) `,` type($addr)",
	},
	{
		Name: "getelementptr", GoName: "GEP", HasOwnBuilder: true,
		Summary:  "computes the address of an element or field",
		Attrs:    []ir.AttrDef{elemType, {Name: "rawConstantIndices", Kind: ir.I32ArrayKind}, noWrapFlags.Defaulted("noWrapFlags", 0)},
		Operands: append(ir.Values(pointers, "base"), ir.Many(integers, "dynamicIndices")...),
		Results:  result(pointers),
		Traits:   ir.Pure,
	},
	{
		Name:     "va_arg",
		Summary:  "takes the next from a list of variadic arguments",
		Operands: ir.Values(pointer, "arg"),
		Results:  anyResult,
		Format:   "$arg attr-dict `:` functional-type($arg, $res)",
	},
}

var (
	elemType        = ir.AttrDef{Name: "elem_type", Kind: ir.TypeKind}
	alignment       = ir.AttrDef{Name: "alignment", Kind: ir.I64Kind, Optional: true}
	dereferenceable = recordAttr("dereferenceable", "llvm.dereferenceable").OrAbsent()
	accessAttrs     = append(attrs(volatile, alignment, orderings.Defaulted("ordering", 0), syncScope, ir.Flag("nontemporal"), ir.Flag("invariantGroup")), aliasAttrs...)
)

// accessScope is the position of syncscope in accessAttrs.
const accessScope = 3

const (
	atomicFormat          = " (`atomic`" + scopeFormat + "$ordering^)? "
	dereferenceableFormat = " (`dereferenceable` `` custom<Dereferenceable>($dereferenceable)^)?"
	groupFormat           = "(`invariant_group` $invariantGroup^)? "
)

// NoWrap is a set of promises about the sum in a [GEPOp].
type NoWrap uint32

// The promises. Staying inside one object rules out signed wrapping.
const (
	NoSignedWrap   NoWrap = 2
	NoUnsignedWrap NoWrap = 4
	InBounds              = 1 | NoSignedWrap
)

var noWrapFlags = &ir.Enum{
	Go: reflect.TypeFor[NoWrap](), Storage: ir.I32, Flags: true, Separator: "|",
	Cases: []string{"inbounds_flag", "nusw", "nuw"},
}

// Alloca makes a new [AllocaOp] in the default address space.
func Alloca(b *ir.Builder, elemType ir.Type, arraySize *ir.Value) *ir.Value {
	op := AllocaOp{b.Create(AllocaDef, Ptr, arraySize)}
	op.SetElemType(elemType)
	return op.Result()
}

// GEP makes a new [GEPOp] that has the type of its base.
func GEP(b *ir.Builder, elemType ir.Type, rawConstantIndices []int64, base *ir.Value, dynamicIndices ...*ir.Value) *ir.Value {
	op := GEPOp{b.Create(GEPDef, base.Type(), base)}
	op.AddOperands(dynamicIndices...)
	op.SetElemType(elemType)
	op.SetRawConstantIndices(rawConstantIndices)
	return op.Result()
}

func verifyDereferenceable(op *ir.Op, promise ir.Attribute) error {
	if promise != nil && !ir.IsA[PointerType](op.Result().Type()) {
		return op.Errorf("expected op to return a single LLVM pointer type")
	}
	return nil
}

// StaticLayout returns the room that the op takes, or false if that is known only at run time, or there is no such size.
func (op AllocaOp) StaticLayout() (ir.Layout, bool) {
	count, ok := op.ArraySize().IntConstant()
	if !ok {
		return ir.Layout{}, false
	}
	elem, ok := layoutOf(op.ElemType())
	if !ok {
		return ir.Layout{}, false
	}
	elem.Align = max(elem.Align, op.Alignment())
	return elem.Repeat(int64(count.Unsigned()))
}

// Verify implements [ir.Verifier].
func (op AllocaOp) Verify() error {
	if t, ok := op.ElemType().(TargetType); ok && !t.isInMemory() {
		return op.Errorf("this target extension type cannot be used in alloca")
	}
	return nil
}

// SlotType implements [ir.Slot].
func (op AllocaOp) SlotType() ir.Type {
	if count, ok := op.ArraySize().IntConstant(); ok && count.IsOne() && isScalar(op.ElemType()) {
		return op.ElemType()
	}
	return nil
}

// InitialValue implements [ir.Slot].
func (op AllocaOp) InitialValue(b *ir.Builder) *ir.Value { return Undef(b, op.ElemType()) }

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error {
	if err := verifyDereferenceable(op.Op, op.Dereferenceable()); err != nil {
		return err
	}
	return verifyAccess(op.Op, op.Result().Type(), op.Ordering(), Release)
}

// IsOrdered implements [ir.OrderedRead].
func (op LoadOp) IsOrdered() bool { return op.Volatile() || op.Ordering() != NotAtomic }

// LoadedAddress implements [ir.SlotLoad].
func (op LoadOp) LoadedAddress() *ir.Value {
	if op.Volatile() {
		return nil
	}
	return op.Addr()
}

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error {
	return verifyAccess(op.Op, op.Value().Type(), op.Ordering(), Acquire)
}

// Stored implements [ir.SlotStore].
func (op StoreOp) Stored() (address, value *ir.Value) {
	if op.Volatile() {
		return nil, op.Value()
	}
	return op.Addr(), op.Value()
}

// DynamicIndex stands, among the constant indices of a [GEPOp], for its next dynamic one.
const DynamicIndex = math.MinInt32

// ElementAddress makes the address of one element in an array of elem that starts at base.
func ElementAddress(b *ir.Builder, elem ir.Type, base, index *ir.Value) *ir.Value {
	op := GEPOp{b.Create(GEPDef, Ptr, base, index)}
	op.SetElemType(elem)
	op.SetAttrAt(1, oneDynamicIndex())
	return op.Result()
}

// oneDynamicIndex is kept, because interning a list takes a lock.
var oneDynamicIndex = sync.OnceValue(func() ir.Attribute {
	return ir.DenseArrayAttr{Elem: ir.I32, List: ir.ListOf[int64](DynamicIndex)}
})

// Offset takes the address apart. It is the base, plus the constant that Offset returns,
// plus index*stride for each call that Offset makes to scaled. An index is signed, and
// may be narrower than an address. Indices that are constant ops go into the constant.
// The element type must have a layout.
func (op GEPOp) Offset(scaled func(index *ir.Value, stride int64)) (offset int64) {
	t, dynamic := op.ElemType(), op.DynamicIndices()
	for i, index := range op.RawConstantIndices() {
		if i > 0 {
			if fields, ok := t.(StructType); ok {
				offset, t = offset+fields.Offset(int(index)), fields.field(index)
				continue
			}
			if array, ok := t.(ArrayType); ok {
				t = array.elem
			} else {
				t = ir.ElementOf(t)
			}
		}
		layout, _ := ir.LayoutOf(t)
		if index != DynamicIndex {
			offset += index * layout.Size
			continue
		}
		v := dynamic[0].Value()
		dynamic = dynamic[1:]
		if constant, ok := v.IntConstant(); ok {
			offset += constant.Signed() * layout.Size
		} else {
			scaled(v, layout.Size)
		}
	}
	return offset
}

// Verify implements [ir.Verifier].
func (op GEPOp) Verify() error {
	t, dynamic := op.ElemType(), 0
	for i, index := range op.RawConstantIndices() {
		if index == DynamicIndex {
			dynamic++
		}
		if i == 0 {
			continue // It steps over whole elements.
		}
		switch outer := t.(type) {
		case ArrayType:
			t = outer.elem
		case StructType:
			if index < 0 || index >= int64(len(outer.Fields())) {
				return op.Errorf("index %d must be a constant that names a field of '%s'", i, t)
			}
			t = outer.field(index)
		case ir.VectorType:
			t = outer.Elem
		default:
			return op.Errorf("type '%s' cannot be indexed (index #%d)", t, i)
		}
	}
	if dynamic != len(op.DynamicIndices()) {
		return op.Errorf("has %d dynamic indices, but 'rawConstantIndices' calls for %d", len(op.DynamicIndices()), dynamic)
	}
	if flags := op.NoWrapFlags(); flags&InBounds == InBounds&^NoSignedWrap {
		return op.Errorf("'inbounds_flag' cannot be used without 'nusw'")
	}
	return nil
}
