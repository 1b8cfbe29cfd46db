package llvm

import "github.com/ksc/ksc/ir"

var constantOps = []*ir.OpDef{
	{
		Name: "mlir.constant", GoName: "Constant", HasOwnBuilder: true,
		Summary: "is a constant number, string, vector or aggregate",
		Attrs:   attrs(required("value", ir.AnyKind)),
		Results: anyResult,
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "`(` $value `)` attr-dict `:` type($res)",
	},
	nullary("Zero", "mlir.zero", "has no bit set, as a null pointer", anyValue),
	nullary("Undef", "mlir.undef", "is any value of its type", anyValue),
	nullary("Poison", "mlir.poison", "is a value that must not decide anything", anyValue),
	nullary("NoneToken", "mlir.none", "is the empty token", ir.Constraint{Only: Token}),
}

func nullary(goName, name, summary string, c ir.Constraint) *ir.OpDef {
	return &ir.OpDef{Name: name, GoName: goName, Summary: summary, Traits: ir.Pure, Results: result(c), Format: "attr-dict `:` type($res)"}
}

// Constant makes a [ConstantOp] of the type that stands for that of its value.
func Constant(b *ir.Builder, value ir.TypedAttr) *ir.Value {
	op := b.Create(ConstantDef, ConvertType(value.Type()))
	op.SetAttrAt(0, value)
	return op.Result()
}

// IntConstant makes a constant of an integer type.
func IntConstant(b *ir.Builder, t ir.Type, value int64) *ir.Value {
	return Constant(b, ir.IntegerAttrOf(t, value))
}

// Verify implements [ir.Verifier].
func (op ZeroOp) Verify() error {
	if t, ok := op.Result().Type().(TargetType); ok && !t.isInMemory() {
		return op.Errorf("target extension type does not support zero-initializer")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ConstantOp) Verify() error {
	t := op.Result().Type()
	if fields, ok := t.(StructType); ok {
		return op.verifyStruct(fields.Fields())
	}
	switch value := op.Value().(type) {
	case ir.IntegerAttr:
		if !ir.IsA[ir.IntegerType](t) {
			return op.Errorf("expected integer type")
		}
		return nil
	case ir.FloatAttr:
		return op.verifyFloat(value.Type(), t)
	case ir.StringAttr:
		if t != stringType(string(value)) {
			return op.Errorf("expected array type of %d i8 elements for the string constant", len(value))
		}
		return nil
	case ir.ElementsAttr:
		return op.verifyElements(value, t)
	case ir.ArrayAttr:
		if array, ok := t.(ArrayType); ok {
			return op.verifyArray(value, array)
		}
		return op.Errorf("expected array or struct type for array attribute")
	}
	return op.Errorf("only supports integer, float, string or elements attributes")
}

func (op ConstantOp) verifyStruct(fields []ir.Type) error {
	array, ok := op.Value().(ir.ArrayAttr)
	if !ok || array.Len() != len(fields) {
		return op.Errorf("expected array attribute of size %d for struct type", len(fields))
	}
	for i, item := range array.Items() {
		if !ir.IsAttr[ir.IntegerAttr](item) && !ir.IsAttr[ir.FloatAttr](item) || item.(ir.TypedAttr).Type() != fields[i] {
			return op.Errorf("struct element at index %d must be a number of type '%s'", i, fields[i])
		}
	}
	return nil
}

// verifyFloat lets an integer hold the bits of a float that LLVM has no type for.
func (op ConstantOp) verifyFloat(given, t ir.Type) error {
	switch {
	case ir.IsA[ir.FloatType](t) && t != given:
		return op.Errorf("attribute and type have different float semantics")
	case ir.IsA[ir.IntegerType](t) && ir.BitWidth(t) != ir.BitWidth(given):
		return op.Errorf("expected integer type of width %d", ir.BitWidth(given))
	}
	return nil
}

// flatten returns the innermost type of nested arrays and vectors, and how many of it they hold.
func flatten(t ir.Type) (elem ir.Type, count int64, isScalable bool) {
	for count = 1; ir.IsA[ArrayType](t); t = t.(ArrayType).elem {
		count *= t.(ArrayType).length
	}
	if v, ok := t.(ir.VectorType); ok {
		lanes, _ := ir.ElementCount(v)
		return v.Elem, count * lanes, v.Scalable.Len() > 0
	}
	return t, count, false
}

func (op ConstantOp) verifyElements(value ir.ElementsAttr, t ir.Type) error {
	elem, count, isScalable := flatten(t)
	length, _ := ir.ElementCount(value.Shaped())
	dense, isDense := value.(ir.DenseAttr)
	switch given := value.Shaped().Element(); {
	case isScalable && (!isDense || !dense.IsSplat()):
		return op.Errorf("scalable vector type requires a splat attribute")
	case isScalable:
	case elem == t:
		return op.Errorf("expected vector or array type")
	case count != length:
		return op.Errorf("type and attribute have a different number of elements: %d vs. %d", count, length)
	case ir.IsA[ir.FloatType](given):
		return op.verifyFloat(given, elem)
	case ir.IsInteger(given) && !ir.IsA[ir.IntegerType](elem):
		return op.Errorf("expected integer element type for integer elements attribute")
	}
	return nil
}

// verifyArray checks an array of structs, in any number of dimensions.
func (op ConstantOp) verifyArray(value ir.ArrayAttr, t ArrayType) error {
	inner, isNested := t.elem.(ArrayType)
	fields, isStruct := t.elem.(StructType)
	switch {
	case int64(value.Len()) != t.length:
		return op.Errorf("array attribute size does not match array type size: %d vs. %d", value.Len(), t.length)
	case !isNested && !isStruct:
		return op.Errorf("for array with an array attribute must have a struct element type")
	}
	for i, item := range value.Items() {
		switch members, ok := item.(ir.ArrayAttr); {
		case isRecord(item, "llvm.zero") || isRecord(item, "llvm.undef"):
		case !ok:
			return op.Errorf("nested attribute at index %d must be a zero, or undef, or array attribute", i)
		case isNested:
			if err := op.verifyArray(members, inner); err != nil {
				return err
			}
		case members.Len() != len(fields.Fields()):
			return op.Errorf("nested array attribute size at index %d must match struct size: %d vs. %d", i, members.Len(), len(fields.Fields()))
		}
	}
	return nil
}
