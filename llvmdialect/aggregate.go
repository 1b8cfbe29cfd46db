package llvm

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir"
)

var position = attrs(required("position", ir.I64ArrayKind))

var aggregateOps = []*ir.OpDef{
	{
		Name: "insertvalue", GoName: "InsertValue",
		Summary:  "is an array or struct with one member replaced",
		Attrs:    position,
		Operands: operands(operand("container", aggregate), operand("value", primitive)),
		Results:  resultFrom("container", nil),
		Traits:   ir.Pure,
		Format:   "$value `,` $container `` $position attr-dict `:` type($container) custom<Member>(type($value), ref(type($container)), ref($position))",
	},
	{
		Name: "extractvalue", GoName: "ExtractValue",
		Summary:  "is one member of an array or struct",
		Attrs:    position,
		Operands: ir.Values(aggregate, "container"),
		Results:  anyResult,
		Traits:   ir.Pure,
		Format:   "$container `` $position attr-dict `:` type($container) custom<Member>(type($res), ref(type($container)), ref($position))",
	},
	{
		Name: "insertelement", GoName: "InsertElement",
		Summary:  "is a vector with one element replaced",
		Operands: operands(operand("vector", anyVector), ir.ValueDef{Name: "value", From: "vector", Derive: laneOf}, operand("position", integer)),
		Results:  resultFrom("vector", nil),
		Traits:   ir.Pure,
		Format:   "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
	},
	{
		Name: "extractelement", GoName: "ExtractElement",
		Summary:  "is one element of a vector",
		Operands: operands(operand("vector", anyVector), operand("position", integer)),
		Results:  resultFrom("vector", laneOf),
		Traits:   ir.Pure,
		Format:   "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)",
	},
	{
		Name: "shufflevector", GoName: "ShuffleVector",
		Summary:  "picks elements from two vectors",
		Attrs:    attrs(required("mask", ir.I32ArrayKind)),
		Operands: ir.Values(anyVector, "v1", "v2"),
		Results:  result(anyVector),
		Traits:   ir.Pure | ir.SameOperandTypes,
		Format:   "$v1 `,` $v2 $mask attr-dict `:` type($v1) custom<Shuffled>(type($res), ref(type($v1)), ref($mask))",
	},
}

// derivedType is a directive with no text. It gives its first argument a type that follows
// from the type and the array of integers that are its others.
func derivedType(name string, derive func(ir.Type, []int64) (ir.Type, error)) *ir.Directive {
	return &ir.Directive{Name: name, Print: func(*ir.Printer, ir.DirectiveArgs) {}, Parse: func(p *ir.Parser, args ir.DirectiveArgs) {
		integers, _ := args.Attr(2).(ir.DenseArrayAttr)
		t, err := derive(args.Types(1)[0], integers.Items())
		if err != nil {
			p.Failf(blamed(p, args.Op), "'%s' op %v", args.Op.Name(), err)
		}
		args.SetTypes(0, t)
	}}
}

// blamed returns where MLIR reports a type that cannot be derived.
func blamed(p *ir.Parser, op *ir.Op) ir.Loc {
	if op.Def().Name == "shufflevector" {
		return op.Loc()
	}
	return p.Loc()
}

func shuffledType(t ir.Type, mask []int64) (ir.Type, error) {
	v, ok := t.(ir.VectorType)
	if !ok || len(mask) == 0 {
		return nil, fmt.Errorf("expected a vector type and a mask, but got '%s'", t)
	}
	v.Shape = ir.ListOf(int64(len(mask)))
	return v, nil
}

// MemberType returns the type at a position in nested arrays and structs.
func MemberType(t ir.Type, position []int64) (ir.Type, error) {
	for _, index := range position {
		array, isArray := t.(ArrayType)
		fields, isStruct := t.(StructType)
		switch {
		case !isArray && !isStruct:
			return nil, fmt.Errorf("expected LLVM IR structure/array type, got: '%s'", t)
		case index < 0 || index >= array.length+int64(len(fields.Fields())):
			return nil, fmt.Errorf("position out of bounds: %d", index)
		case isArray:
			t = array.elem
		default:
			t = fields.field(index)
		}
	}
	return t, nil
}

// Extract makes the member at a position that container has.
func Extract(b *ir.Builder, container *ir.Value, position ...int64) *ir.Value {
	t, _ := MemberType(container.Type(), position)
	return ExtractValue(b, t, position, container)
}

func verifyMember(op *ir.Op, position []int64, member *ir.Value) error {
	container := op.Operand(0).Type()
	switch t, err := MemberType(container, position); {
	case err != nil:
		return op.Errorf("%v", err)
	case t != member.Type():
		return op.Errorf("type mismatch: that member of '%s' is '%s', not '%s'", container, t, member.Type())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op InsertValueOp) Verify() error { return verifyMember(op.Op, op.Position(), op.Value()) }

// Verify implements [ir.Verifier].
func (op ExtractValueOp) Verify() error { return verifyMember(op.Op, op.Position(), op.Result()) }

// Verify implements [ir.Verifier].
func (op ShuffleVectorOp) Verify() error {
	isSplat := !slices.ContainsFunc(op.Mask(), func(lane int64) bool { return lane != 0 })
	if op.V1().Type().(ir.VectorType).Scalable.Len() > 0 && !isSplat {
		return op.Errorf("expected a splat operation for scalable vectors")
	}
	if t, _ := shuffledType(op.V1().Type(), op.Mask()); t != op.Result().Type() {
		return op.Errorf("must give a vector like its operands, with an element for each of the mask's")
	}
	return nil
}

// maxInsertions bounds the search for a member, so that long chains do not take quadratic time.
const maxInsertions = 256

// Fold implements [ir.Folder]: a member is what was last put there.
func (op ExtractValueOp) Fold() ir.Folded {
	container, wanted := op.Container(), op.Position()
	for range maxInsertions {
		if len(wanted) == 0 {
			return ir.Folded{Value: container}
		}
		insert, ok := ir.DefinedBy[InsertValueOp](container)
		if !ok {
			break
		}
		written := insert.Position()
		switch shared := min(len(written), len(wanted)); {
		case !slices.Equal(written[:shared], wanted[:shared]):
			container = insert.Container()
		case len(written) > len(wanted):
			return ir.Folded{} // Only a part of the member was replaced.
		default:
			container, wanted = insert.Value(), wanted[shared:]
		}
	}
	return ir.Folded{}
}
