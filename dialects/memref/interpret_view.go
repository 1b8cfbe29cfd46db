package memref

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// over returns the memory of m with a geometry that is all known.
func (g Geometry) over(m *interp.MemRef) *interp.MemRef {
	return &interp.MemRef{Allocated: m.Allocated, Aligned: m.Aligned, Offset: g.Offset.Static, Sizes: Statics(g.Sizes), Strides: Statics(g.Strides)}
}

func geometryAtRunTime(m *interp.MemRef) Geometry {
	return Geometry{Known(m.Offset), Arithmetic{}.Mixed(m.Sizes, nil), Arithmetic{}.Mixed(m.Strides, nil)}
}

// setView gives an op the memory of m with another geometry, or poison if its type says otherwise.
// The type may differ in what cannot matter: the stride of a dimension that has one element,
// and all but the sizes if there is no element.
func setView(f *interp.Frame, op *ir.Op, m *interp.MemRef, g Geometry) {
	t, isRanked := op.Result().Type().(ir.MemRefType)
	if !isRanked {
		f.Set(op, g.over(m))
		return
	}
	declared, isStrided := GeometryOf(t)
	if !isStrided {
		f.Refuse("'%s' is not strided", t)
	}
	fits, isEmpty := len(g.Sizes) == len(declared.Sizes), Arithmetic{}.Product(g.Sizes).Static == 0
	settle := func(actual *Extent, declared Extent, matters bool) {
		if declared.Static != ir.Dynamic {
			fits, *actual = fits && (!matters || *actual == declared), declared
		}
	}
	settle(&g.Offset, declared.Offset, !isEmpty)
	for i := 0; fits && i < len(g.Sizes); i++ {
		settle(&g.Sizes[i], declared.Sizes[i], true)
		settle(&g.Strides[i], declared.Strides[i], !isEmpty && g.Sizes[i].Static != 1)
	}
	if f.Set(op, g.over(m)); !fits {
		f.SetPoison(op, "the array does not have the shape and layout of the result's type")
	}
}

func interpretView(f *interp.Frame, op *ir.Op) {
	if f.Poisoned(op) {
		return
	}
	m := f.MemRef(op.Operand(0))
	g := geometryAtRunTime(m)
	if view, ok := op.Typed().(StridedView); ok {
		g = view.Apply(Arithmetic{running: f}, g)
	}
	setView(f, op, m, g)
}

// Interpret implements [interp.Op].
func (op SubViewOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op ReinterpretCastOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op TransposeOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExpandShapeOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op CollapseShapeOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op CastOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op MemorySpaceCastOp) Interpret(f *interp.Frame) { interpretView(f, op.Op) }

// Interpret implements [interp.Op].
func (op ViewOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		bytes := f.MemRef(op.Source())
		m, _ := dense(f, op.Op, op.Sizes())
		m.Allocated, m.Aligned = bytes.Allocated, bytes.Aligned+uint64(bytes.Offset)+f.Int(op.ByteShift()).Unsigned()
		f.Set(op.Op, m)
	}
}

// Interpret implements [interp.Op].
func (op ReshapeOp) Interpret(f *interp.Frame) {
	if f.Poisoned(op.Op) {
		return
	}
	var sizes []Extent
	for i := range f.MemRef(op.Shape()).Sizes[0] {
		size := f.Load(f.Element(op.Shape(), []int64{i}), typeOf(op.Shape()).Elem)
		sizes = append(sizes, Known(f.IntOf(size).Signed()))
	}
	setView(f, op.Op, f.MemRef(op.Source()), Arithmetic{}.RowMajor(sizes))
}
