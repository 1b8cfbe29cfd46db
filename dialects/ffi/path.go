package ffi

import (
	"fmt"

	"github.com/ksc/ksc/ir"
)

// A path leads from a type to a part of it, by names of fields and indices of arrays.
var path = ir.ArrayOf("path", "names and indices", func(step ir.Attribute) bool {
	return ir.IsAttr[ir.StringAttr](step) || ir.IsI64Attr(step)
}).OrAbsent()

// fieldPath is custom<Path>($path): ["corner", 2, "x"], or nothing.
var fieldPath = &ir.Directive{Name: "Path", Parse: parsePath, Print: printPath}

func parsePath(p *ir.Parser, args ir.DirectiveArgs) {
	if !p.At("[") {
		return
	}
	var steps []ir.Attribute
	p.List("[", "]", func() {
		if p.AtInteger() {
			steps = append(steps, ir.IntegerAttrOf(ir.I64, p.Integer(ir.I64)))
		} else {
			steps = append(steps, ir.StringAttr(p.Quoted()))
		}
	})
	args.SetAttr(0, ir.ArrayAttrOf(steps...))
}

func printPath(p *ir.Printer, args ir.DirectiveArgs) {
	steps, ok := args.Attr(0).(ir.ArrayAttr)
	if !ok {
		return
	}
	p.Text("[")
	for i, step := range steps.Items() {
		if i > 0 {
			p.Text(", ")
		}
		p.AttributeWithoutType(step)
	}
	p.Text("]")
}

// Path returns the path through some fields, each inside the one before.
func Path(names ...string) ir.ArrayAttr {
	steps := make([]ir.Attribute, len(names))
	for i, name := range names {
		steps[i] = ir.StringAttr(name)
	}
	return ir.ArrayAttrOf(steps...)
}

// follow returns the part of a valid type that a path leads to, with its offset from the start of the whole.
func follow(t ir.Type, path ir.ArrayAttr) (Field, error) {
	part := Field{Type: t}
	for _, step := range path.Items() {
		inner, err := partOf(part.Type, step)
		if err != nil {
			return Field{}, err
		}
		inner.Offset += part.Offset
		part = inner
	}
	return part, nil
}

func partOf(t ir.Type, step ir.Attribute) (Field, error) {
	if name, ok := step.(ir.StringAttr); ok {
		whole, isRecord := t.(RecordType)
		if !isRecord {
			return Field{}, fmt.Errorf("'%s' is not a record, so has no field %q", t, string(name))
		}
		field, found := whole.Field(string(name))
		if !found {
			return Field{}, fmt.Errorf("record %q has no field %q", whole.name, string(name))
		}
		return field, nil
	}
	index := step.(ir.IntegerAttr).Int().Signed()
	array, isArray := t.(ArrayType)
	if !isArray {
		return Field{}, fmt.Errorf("'%s' is not an array, so has no element %d", t, index)
	}
	elem, _ := ir.LayoutOf(array.Elem)
	before, fits := elem.Repeat(index)
	if !fits || index >= array.Count && array.Count > 0 {
		return Field{}, fmt.Errorf("an array of %d elements has no element %d", array.Count, index)
	}
	return Field{Type: array.Elem, Offset: before.Size}, nil
}

// FieldOf returns the part of a type that a valid op with a path is about, with its offset from the start of the whole.
func FieldOf(op *ir.Op) Field {
	field, _ := follow(wholeOf(op), pathOf(op))
	return field
}

func pathOf(op *ir.Op) ir.ArrayAttr {
	steps, _ := op.Attr(path.Name).(ir.ArrayAttr)
	return steps
}

// wholeOf returns the type that an op's path starts from: that of the memory, or else of the value.
func wholeOf(op *ir.Op) ir.Type {
	if t, ok := op.Attr(dataType.Name).(ir.TypeAttr); ok {
		return t.Value
	}
	return op.Operand(0).Type()
}

func verifyPath(op *ir.Op) (Field, error) {
	if err := verifyType(op, wholeOf(op)); err != nil {
		return Field{}, err
	}
	field, err := follow(wholeOf(op), pathOf(op))
	if err != nil {
		return Field{}, op.Errorf("has a wrong path: %v", err)
	}
	return field, nil
}

// verifyAccess checks an op that reads or writes v at the end of its path.
func verifyAccess(op *ir.Op, v *ir.Value) error {
	field, err := verifyPath(op)
	switch {
	case err != nil:
		return err
	case !IsValue(Signless(field.Type)):
		return op.Errorf("cannot take '%s' as a value; go on to a part of it, or use its address", field.Type)
	case v.Type() != Signless(field.Type):
		return op.Errorf("needs a value of type '%s', not '%s'", Signless(field.Type), v.Type())
	}
	return nil
}
