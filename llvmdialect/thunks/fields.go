package thunks

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
)

// read returns the value of a field. That of a record is its struct.
func (l *lowering) read(from storage, field ffi.Field) *ir.Value {
	b := &l.Builder
	switch t := field.Type.(type) {
	case ffi.RecordType:
		r := l.zeroed(t)
		for _, piece := range r.pieces {
			r.put(from.get(piece.Type, field.Offset+piece.Offset), piece.Offset)
		}
		return r.close()
	case ir.ComplexType:
		return complex.Create(b, t, from.get(t.Elem, field.Offset), from.get(t.Elem, field.Offset+layoutOf(t.Elem).Size))
	}
	t := ffi.Signless(field.Type)
	if field.Width == 0 && t != ir.I1 {
		return from.get(t, field.Offset)
	}
	bits := moveBits(b, from.get(integerOf(field.Size()), field.Offset), -int64(field.Shift), ir.IntegerType(max(field.Width, 1)))
	if ir.IsA[ir.SignedType](field.Type) && bits.Type() != t {
		return arith.ExtSI(b, t, bits)
	}
	return resize(b, bits, t.(ir.IntegerType))
}

// write gives a field a value. That of a record has the record's type.
func (l *lowering) write(to storage, field ffi.Field, v *ir.Value) {
	b := &l.Builder
	switch t := field.Type.(type) {
	case ffi.RecordType:
		r := l.open(v)
		for i, piece := range r.pieces {
			to.put(r.piece(i), field.Offset+piece.Offset)
		}
		return
	case ir.ComplexType:
		to.put(complex.Re(b, v), field.Offset)
		to.put(complex.Im(b, v), field.Offset+layoutOf(t.Elem).Size)
		return
	}
	if bytes := integerOf(field.Size()); field.Width > 0 {
		others := withoutBits(b, to.get(bytes, field.Offset), int64(field.Shift), int64(field.Width))
		v = combine(b, others, moveBits(b, resize(b, v, ir.IntegerType(field.Width)), int64(field.Shift), bytes))
	} else if v.Type() == ir.I1 {
		v = resize(b, v, bytes)
	}
	to.put(v, field.Offset)
}

func (l *lowering) lowerPack(op ffi.PackOp) *ir.Value {
	r := l.zeroed(op.Result().Type().(ffi.RecordType))
	for i, v := range ir.ValuesOf(op.Scalars()) {
		l.write(r, ffi.Field{Type: v.Type(), Offset: op.Offsets()[i]}, v)
	}
	return r.close()
}

func (l *lowering) lowerUnpack(op ffi.UnpackOp) (scalars []*ir.Value, _ error) {
	r := l.open(op.Record())
	for i, v := range op.Results() {
		scalars = append(scalars, l.read(r, ffi.Field{Type: v.Type(), Offset: op.Offsets()[i]}))
	}
	return scalars, nil
}

func (l *lowering) lowerGet(op ffi.GetOp) *ir.Value {
	return l.read(l.open(op.Record()), ffi.FieldOf(op.Op))
}

func (l *lowering) lowerSet(op ffi.SetOp) *ir.Value {
	r := l.open(op.Record())
	l.write(r, ffi.FieldOf(op.Op), op.Value())
	return r.close()
}

func (l *lowering) lowerLoad(op ffi.LoadOp) *ir.Value {
	return l.read(l.at(op.Base()), ffi.FieldOf(op.Op))
}

func (l *lowering) lowerStore(op ffi.StoreOp) *ir.Value {
	l.write(l.at(op.Base()), ffi.FieldOf(op.Op), op.Value())
	return nil
}
