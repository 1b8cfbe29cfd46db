package llvm

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Interpret implements [interp.Op].
func (op ConstantOp) Interpret(f *interp.Frame) {
	t := op.Result().Type()
	if isNumberFor(t, op.Value()) {
		f.Set(op.Op, interp.NumberAs(t, op.Value()))
		return
	}
	defer f.ReleaseStack(f.StackHeight())
	zeros := f.NewAggregate(t, nil).Freeze().Value(t)
	scratch := f.AllocateStack(f.SizeOf(t))
	f.Store(scratch, t, zeros)
	storeConstant(f, scratch, t, op.Value())
	f.Set(op.Op, f.Load(scratch, t))
}

// innermost returns the type that nested arrays hold.
func innermost(t ir.Type) ir.Type {
	for ir.IsA[ArrayType](t) {
		t = t.(ArrayType).elem
	}
	return t
}

func isNumberFor(t ir.Type, a ir.Attribute) bool {
	return (ir.IsNumber(t) || ir.IsA[PointerType](t)) && (ir.IsAttr[ir.IntegerAttr](a) || ir.IsAttr[ir.FloatAttr](a))
}

// IsWeak implements [interp.Weak].
func (op GlobalOp) IsWeak() bool { return op.Linkage().IsWeak() }

// Size implements [interp.Global].
func (op GlobalOp) Size(f *interp.Frame) int64 { return f.SizeOf(op.GlobalType()) }

// Initialize implements [interp.Global].
func (op GlobalOp) Initialize(f *interp.Frame, address uint64) {
	t := op.GlobalType()
	if values := f.Run(op.Initializer()); len(values) == 1 {
		f.Store(address, t, values[0])
	} else if op.Value() != nil {
		storeConstant(f, address, t, op.Value())
	}
}

// storeConstant puts a constant of type t in memory that holds zeros.
func storeConstant(f *interp.Frame, address uint64, t ir.Type, a ir.Attribute) {
	fields, _ := t.(StructType)
	array, _ := t.(ArrayType)
	items, isList := a.(ir.ArrayAttr)
	text, isText := a.(ir.StringAttr)
	name, isName := a.(ir.SymbolAttr)
	elements, isElements := a.(ir.ElementsAttr)
	switch element, length, _ := flatten(t); {
	case isRecord(a, "llvm.zero") || isRecord(a, "llvm.undef") || isRecord(a, "llvm.poison"):
	case isNumberFor(t, a):
		f.Store(address, t, interp.NumberAs(t, a))
	case isName && ir.IsA[PointerType](t):
		f.Store(address, t, interp.Address(f.AddressOf(string(name))))
	case isText && int64(len(text)) == f.SizeOf(t):
		f.Write(address, string(text))
	case isList && int64(items.Len()) == array.length+int64(len(fields.Fields())):
		for i, item := range items.Items() {
			member, _ := MemberType(t, []int64{int64(i)})
			storeConstant(f, address+uint64(offsetOf(f, t, []int64{int64(i)})), member, item)
		}
	case isElements && isVector(innermost(t)):
		lanes, _ := ir.ElementCount(innermost(t).(ir.VectorType))
		rows := ir.VectorOf(element, length/lanes, lanes) // It has the same layout.
		if given, _ := ir.ElementCount(elements.Shaped()); given != length || f.SizeOf(rows) != f.SizeOf(t) {
			f.Refuse("its value is not one of type '%s'", t)
		}
		f.Store(address, rows, f.Constant(rows, elements))
	case isElements && f.SizeOf(t) == length*f.SizeOf(element):
		f.StoreElements(address, element, elements)
	default:
		f.Refuse("its value is not one of type '%s'", t)
	}
}
