package flatten

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A place is some variables, one for each leaf, or else a part of an element in memory.
//
// Memory is seen as a table with a row for each element, through a view for each type of number. So passes
// can tell apart different fields, even of elements that may be the same.
type place struct {
	stored    ir.Type
	variables []*ir.Value

	array   // It has no sizes if there is just the one element.
	indices []*ir.Value
	element ir.Type
	offset  int64 // Into the element.
}

func pointee(t ir.Type, owner, address *ir.Value) *place {
	return &place{stored: t, array: array{owner: owner, address: address}, element: t}
}

func (f *flattener) placeOf(v *ir.Value) *place { return *ir.At(&f.places, v.ID()) }

// placeOp builds what stands for an op that makes or uses a place, and reports whether it is one that must go.
func (f *flattener) placeOp(op *ir.Op) bool {
	var made *place
	switch op := op.Typed().(type) {
	case kaleidoscope.VarOp:
		if made = f.variables(op); made == nil {
			return false
		}
	case kaleidoscope.FieldOp:
		made = f.field(*f.placeOf(op.Whole()), op.Member(), op.Stored())
	case kaleidoscope.ElementOp:
		made = &place{stored: op.Stored(), array: f.arrayOf(op.Array()), indices: ir.ValuesOf(op.Indices()), element: op.Stored()}
	case kaleidoscope.PointeeOp:
		parts := f.partsOf(op.Pointer())
		made = pointee(op.Stored(), parts[0], parts[1])
	case kaleidoscope.GetGlobalOp:
		storage := memref.GetGlobal(&f.Builder, storageOf(op.Stored()), op.Global())
		made = pointee(op.Stored(), nil, memref.ExtractAlignedPointerAsIndex(&f.Builder, storage))
	case kaleidoscope.PointerToOp:
		f.setParts(op.Result(), f.pointerTo(f.placeOf(op.Place()))...)
		return true
	case kaleidoscope.ReadOp:
		p := f.placeOf(op.Variable())
		if p != nil {
			f.setParts(op.Result(), f.read(p)...)
		}
		return p != nil
	case kaleidoscope.AssignOp:
		p := f.placeOf(op.Variable())
		if p != nil {
			f.assign(p, f.partsOf(op.Value()))
		}
		return p != nil
	default:
		return false
	}
	*ir.At(&f.places, op.Result().ID()) = made
	return true
}

func (f *flattener) variables(op kaleidoscope.VarOp) *place {
	if !holdsParts(op.Initial()) {
		return nil
	}
	p := &place{stored: op.Stored()}
	for i, part := range f.partsOf(op.Initial()) {
		variable := f.Create(kaleidoscope.VarDef, kaleidoscope.VarType{}, part)
		variable.CopyAttrsFrom(op.Op)
		kaleidoscope.VarOp{Op: variable}.DescribeAs(f.leaves(p.stored)[i])
		p.variables = append(p.variables, variable.Result())
	}
	return p
}

func (f *flattener) field(p place, name string, stored ir.Type) *place {
	first, end, offset := f.member(p.stored, name)
	if p.stored, p.offset = stored, p.offset+offset; p.address == nil {
		p.variables = p.variables[first:end]
	}
	return &p
}

func (f *flattener) pointerTo(p *place) []*ir.Value {
	owner, address := p.owner, p.address
	if owner == nil {
		owner = f.index(0)
	}
	if p.indices != nil {
		address = f.addressIn(p.array, p.element, p.indices)
	}
	return []*ir.Value{owner, f.past(address, p.offset)}
}

func (f *flattener) read(p *place) []*ir.Value {
	parts := make([]*ir.Value, len(f.leaves(p.stored)))
	var views []*ir.Value
	for i, leaf := range f.leaves(p.stored) {
		if p.address == nil {
			parts[i] = kaleidoscope.Read(&f.Builder, leaf.Type, p.variables[i])
		} else if view, indices := f.locate(p, leaf, &views); ir.IsNumber(leaf.Type) {
			parts[i] = memref.Load(&f.Builder, view, indices...)
		} else {
			parts[i] = vector.Load(&f.Builder, leaf.Type, view, indices...)
		}
	}
	return parts
}

func (f *flattener) assign(p *place, parts []*ir.Value) {
	var views []*ir.Value
	for i, leaf := range f.leaves(p.stored) {
		if p.address == nil {
			kaleidoscope.Assign(&f.Builder, parts[i], p.variables[i])
		} else if view, indices := f.locate(p, leaf, &views); ir.IsNumber(leaf.Type) {
			memref.Store(&f.Builder, parts[i], view, indices...)
		} else {
			vector.Store(&f.Builder, parts[i], view, indices...)
		}
	}
}

// locate returns where a leaf of a place in memory starts. It makes a view unless there is one among those given.
func (f *flattener) locate(p *place, leaf kaleidoscope.Leaf, views *[]*ir.Value) (view *ir.Value, indices []*ir.Value) {
	number := ir.ElementOf(leaf.Type)
	size := kaleidoscope.LayoutOf(number).Size
	i := slices.IndexFunc(*views, func(view *ir.Value) bool { return ir.ElementOf(view.Type()) == number })
	if i < 0 {
		i, *views = len(*views), append(*views, f.view(p, number, kaleidoscope.LayoutOf(p.element).Size/size))
	}
	if indices = p.indices; p.element != number {
		indices = append(slices.Clip(indices), f.index((p.offset+leaf.Offset)/size))
	}
	return (*views)[i], indices
}

// view returns the memory of a place as numbers of one type, of which an element has room for so many.
func (f *flattener) view(p *place, number ir.Type, columns int64) *ir.Value {
	shape, strides := slices.Repeat([]int64{ir.Dynamic}, len(p.sizes)), slices.Repeat([]int64{ir.Dynamic}, len(p.strides))
	if strides = append(strides, columns); p.element != number {
		shape, strides = append(shape, columns), append(strides, 1)
	}
	t, extents := ir.MemRefOf(number, shape...), slices.Clone(p.sizes)
	if len(p.sizes) == 0 {
		return kaleidoscope.View(&f.Builder, t, p.address)
	}
	if len(p.strides) > 0 {
		t = t.WithLayout(ir.StridedOf(strides, 0))
	}
	for _, stride := range p.strides {
		extents = append(extents, f.times(stride, columns))
	}
	return f.viewOfArray(t, p.address, extents)
}
