package interp

import "github.com/ksc/ksc/ir"

func (f *Frame) constant(op *ir.Op) {
	t, value := op.Result().Type(), op.AttrAt(0)
	if elements, ok := value.(ir.ElementsAttr); ok && isArray(t) {
		value = f.Constant(t.(ir.Shaped), elements)
	} else {
		f.NeedNumber(t)
	}
	f.values[op.Result().ID()] = value
}

// Constant returns a vector or a tensor with the elements of a constant, which has as many.
func (f *Frame) Constant(t ir.Shaped, a ir.ElementsAttr) *Array {
	element := t.Element()
	valueOf := f.converter(element, a)
	if dense, ok := a.(ir.DenseAttr); ok && dense.IsSplat() {
		return f.arrayOf(valueOf(dense.At(0)), t)
	}
	array := f.CopyArray(f.arrayOf(f.NewAggregate(element, nil).Freeze().Value(element), t))
	f.eachElement(element, a, func(position int64, v Value) { array.Elements[position] = v })
	return array
}

// StoreElements puts the elements of a constant one after another in memory that holds zeros.
// An element is a number, or has the layout of a complex one.
func (f *Frame) StoreElements(address uint64, element ir.Type, a ir.ElementsAttr) {
	valueOf := f.converter(element, a)
	if dense, ok := a.(ir.DenseAttr); ok && dense.IsSplat() {
		f.Fill(address, element, valueOf(dense.At(0)), dense.Len())
		return
	}
	f.eachElement(element, a, f.ViewAt(address, element, f.SizeOf(element)).Store)
}

// converter returns what makes a value of some type from an element of a constant.
func (f *Frame) converter(element ir.Type, a ir.ElementsAttr) func(ir.Attribute) Value {
	size := f.SizeOf(element)
	pair, isComplex := a.Shaped().Element().(ir.ComplexType)
	if isComplex && f.SizeOf(pair) != size || !isComplex && (!ir.IsNumber(element) || !ir.IsNumber(a.Shaped().Element())) {
		f.Refuse("its elements are not of type '%s'", element)
	}
	return func(constant ir.Attribute) Value {
		if !isComplex {
			return NumberAs(element, constant)
		}
		both := f.NewAggregate(pair, constant.(ir.ArrayAttr).Items()[0])
		both.Set(size/2, pair.Elem, constant.(ir.ArrayAttr).Items()[1])
		return both.Value(pair)
	}
}

// eachElement calls put with each element that a constant gives. Any others are zero.
func (f *Frame) eachElement(element ir.Type, a ir.ElementsAttr, put func(position int64, v Value)) {
	valueOf, size := f.converter(element, a), f.SizeOf(element)
	switch a := a.(type) {
	case ir.DenseAttr:
		for i := range a.Len() {
			put(i, valueOf(a.At(i)))
		}
	case ir.ResourceAttr:
		if int64(len(a.Resource.Data)) != a.Len()*size {
			f.Refuse("resource '%s' does not have the bytes that it needs", a.Resource.Name)
		}
		image := unset(size)
		markKnown(image.known)
		for i := range a.Len() {
			copy(image.data, a.Resource.Data[i*size:])
			put(i, f.decode(image, element, f.op))
		}
	case ir.SparseAttr:
		for position, constant := range a.Entries() {
			put(position, valueOf(constant))
		}
	}
}
