package ffi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// Pointer is the type of an address, which is !llvm.ptr. That dialect is built on this one, and so is not named here.
type Pointer interface {
	ir.Type
	// IsInDefaultSpace reports whether it is an address as C has them.
	IsInDefaultSpace() bool
}

// IsPointer reports whether t is the type of a C pointer.
func IsPointer(t ir.Type) bool {
	pointer, ok := t.(Pointer)
	return ok && pointer.IsInDefaultSpace()
}

// A Field is a part of a record. Fields may overlap, be unnamed or be misaligned.
type Field struct {
	Name   string
	Type   ir.Type
	Offset int64
	// A bit-field has a Width. It starts Shift bits, fewer than 8, above the lowest of the byte at its offset.
	Shift, Width int
}

// Size returns how many bytes the field touches.
func (f Field) Size() int64 {
	if f.Width > 0 {
		return int64(f.Shift+f.Width+7) / 8
	}
	layout, _ := ir.LayoutOf(f.Type)
	return layout.Size
}

// RecordType is a struct, a union or a class, with each field where its compiler put it.
type RecordType struct {
	name      string
	layout    ir.Layout
	isTrivial bool
	fields    ir.List[Field]
	// The fault is found once, as records nest and repeat.
	fault string
}

// RecordOf returns the type of a record. One that is not trivial is passed and returned by a hidden pointer,
// as the Itanium C++ ABI says, and is never a value. [Check] says whether the type makes sense.
func RecordOf(name string, size, align int64, isTrivial bool, fields ...Field) RecordType {
	t := RecordType{name: name, layout: ir.Layout{Size: size, Align: align}, isTrivial: isTrivial, fields: ir.ListOf(fields...)}
	if err := t.check(); err != nil {
		t.fault = err.Error()
	}
	return t
}

// Name returns what the record is called, which may be nothing.
func (t RecordType) Name() string { return t.name }

// Size returns the record's size in bytes.
func (t RecordType) Size() int64 { return t.layout.Size }

// Align returns the record's alignment in bytes.
func (t RecordType) Align() int64 { return t.layout.Align }

// IsTrivial reports whether to copy the record's bytes is to copy it.
func (t RecordType) IsTrivial() bool { return t.isTrivial }

// Fields returns the fields, which the caller must not change.
func (t RecordType) Fields() []Field { return t.fields.Items() }

// Field returns the first field of that name.
func (t RecordType) Field(name string) (Field, bool) {
	i := slices.IndexFunc(t.Fields(), func(f Field) bool { return f.Name == name })
	if i < 0 || name == "" {
		return Field{}, false
	}
	return t.Fields()[i], true
}

// Layout implements [ir.SizedType].
func (t RecordType) Layout() (ir.Layout, bool) { return t.layout, Check(t) == nil }

// ArrayType is a field of Count elements, which is zero if the array is flexible.
type ArrayType struct {
	Elem  ir.Type
	Count int64
}

// Layout implements [ir.SizedType].
func (t ArrayType) Layout() (ir.Layout, bool) {
	elem, ok := ir.LayoutOf(t.Elem)
	if !ok {
		return ir.Layout{}, false
	}
	return elem.Repeat(t.Count)
}

// OpaqueType is a field of which only the room is known, and so not which registers it would travel in.
type OpaqueType struct{ Size, Align int64 }

// Layout implements [ir.SizedType].
func (t OpaqueType) Layout() (ir.Layout, bool) {
	return ir.Layout(t), checkLayout(ir.Layout(t)) == nil
}

// SignatureType is the type of a C function. Its integers have a sign where that matters, and bool is i1.
type SignatureType struct {
	params     ir.List[ir.Type]
	result     ir.Type
	isVariadic bool
}

// SignatureOf returns the type of a function, whose result is nil if it is void.
func SignatureOf(params []ir.Type, result ir.Type, isVariadic bool) SignatureType {
	return SignatureType{ir.ListOf(params...), result, isVariadic}
}

// Params returns the types of the parameters, which the caller must not change.
func (t SignatureType) Params() []ir.Type { return t.params.Items() }

// Result returns the type of the result, or nil for void.
func (t SignatureType) Result() ir.Type { return t.result }

// IsVariadic reports whether further arguments may follow the parameters.
func (t SignatureType) IsVariadic() bool { return t.isVariadic }

// Signless returns the type of the values that stand for a field or a parameter of type t.
func Signless(t ir.Type) ir.Type {
	if ir.IsInteger(t) {
		return ir.IntegerType(ir.IntegerWidth(t))
	}
	return t
}

// IsScalar reports whether t is a pointer or a number of C's, counting complex numbers and vectors.
func IsScalar(t ir.Type) bool {
	switch t := t.(type) {
	case ir.ComplexType:
		return isFloat(t.Elem)
	case ir.VectorType:
		layout, isSized := ir.LayoutOf(t)
		return isSized && t.Shape.Len() == 1 && layout.Size <= maxVectorSize && ir.BitWidth(t.Elem) > 1 &&
			!ir.IsA[ir.VectorType](t.Elem) && IsScalar(t.Elem) && Signless(t.Elem) == t.Elem
	}
	width := ir.IntegerWidth(t)
	return ir.IsInteger(t) && (t == ir.I1 || width >= 8 && width <= 128 && ints.IsPowerOfTwo(width)) || isFloat(t) || IsPointer(t)
}

func isFloat(t ir.Type) bool {
	return t == ir.F64 || t == ir.F32 || t == ir.F16 || t == ir.BF16 || t == ir.F80 || t == ir.F128
}

// The limits on types.
const (
	maxVectorSize = 1 << 10
	maxAlign      = 1 << 28
)

// Check says what is wrong with t as the type of a field, or as a signature.
func Check(t ir.Type) error {
	switch t := t.(type) {
	case RecordType:
		if t.fault != "" {
			return errors.New(t.fault)
		}
		return checkLayout(t.layout)
	case OpaqueType:
		return checkLayout(ir.Layout(t))
	case ArrayType:
		if err := checkData(t.Elem); err != nil {
			return err
		}
		if _, fits := t.Layout(); !fits {
			return fmt.Errorf("an array cannot have %d elements", t.Count)
		}
		return nil
	case SignatureType:
		return t.check()
	}
	if t == nil || !IsScalar(t) {
		return fmt.Errorf("'%v' is not a type of C", t)
	}
	return nil
}

func checkData(t ir.Type) error {
	if ir.IsA[SignatureType](t) {
		return errors.New("a function is not data; use a pointer")
	}
	return Check(t)
}

func checkLayout(l ir.Layout) error {
	switch {
	case l.Align <= 0 || l.Align > maxAlign || l.Align&(l.Align-1) != 0:
		return fmt.Errorf("an alignment must be a power of two up to %d, not %d", maxAlign, l.Align)
	case l.Size < 0 || l.Size > ir.MaxSize:
		return fmt.Errorf("a size cannot be %d", l.Size)
	}
	return nil
}

func (t RecordType) check() error {
	if err := checkLayout(t.layout); err != nil {
		return err
	}
	for _, field := range t.Fields() {
		if err := field.check(); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
		if field.Offset+field.Size() > t.Size() {
			return fmt.Errorf("field %q ends at byte %d, past the record's size of %d", field.Name, field.Offset+field.Size(), t.Size())
		}
	}
	return nil
}

func (f Field) check() error {
	if err := checkData(f.Type); err != nil {
		return err
	}
	switch {
	case f.Offset < 0 || f.Offset > ir.MaxSize:
		return fmt.Errorf("an offset cannot be %d", f.Offset)
	case f.Width == 0 && f.Shift == 0:
		return nil
	case !ir.IsInteger(f.Type):
		return fmt.Errorf("a bit-field must be an integer, not '%s'", f.Type)
	case f.Width <= 0 || f.Width > ir.IntegerWidth(f.Type):
		return fmt.Errorf("a bit-field of '%s' cannot be %d bits wide", f.Type, f.Width)
	case f.Shift < 0 || f.Shift > 7:
		return fmt.Errorf("a bit-field's shift must be from 0 to 7, not %d", f.Shift)
	}
	return nil
}

func (t SignatureType) check() error {
	for i, param := range t.Params() {
		if err := checkPassed(param); err != nil {
			return fmt.Errorf("parameter #%d: %w", i, err)
		}
	}
	if t.result != nil {
		if err := checkPassed(t.result); err != nil {
			return fmt.Errorf("the result: %w", err)
		}
	}
	return nil
}

func checkPassed(t ir.Type) error {
	if ir.IsA[ArrayType](t) {
		return errors.New("an array cannot be passed; use a pointer or a record")
	}
	return checkData(t)
}

// IsType implements [ir.Type].
func (RecordType) IsType() {}

// IsType implements [ir.Type].
func (ArrayType) IsType() {}

// IsType implements [ir.Type].
func (OpaqueType) IsType() {}

// IsType implements [ir.Type].
func (SignatureType) IsType() {}
