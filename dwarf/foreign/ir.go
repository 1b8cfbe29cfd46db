package foreign

import (
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// IR returns the type as a signature or a record of the ffi dialect has it. That of a function is a signature, and void is nil.
func (t *Type) IR() ir.Type {
	if t.inIR != nil {
		return t.inIR
	}
	switch t.Kind {
	case Void:
		return nil
	case Bool:
		return ir.I1
	case Signed:
		return ir.SignedType(8 * t.Size)
	case Unsigned:
		return ir.UnsignedType(8 * t.Size)
	case Float:
		if t.Size == 4 {
			return ir.F32
		}
		return ir.F64
	case Pointer, Reference:
		return llvm.Ptr
	case Array:
		return ffi.ArrayType{Elem: t.Elem.IR(), Count: t.Count}
	case Func:
		params := make([]ir.Type, len(t.Params))
		for i, p := range t.Params {
			params[i] = p.Type.IR()
		}
		return ffi.SignatureOf(params, t.Elem.IR(), t.IsVariadic)
	case Record:
		return t.recordInIR(t.Align)
	}
	return ffi.OpaqueType{Size: t.Size, Align: t.Align}
}

func (t *Type) recordInIR(align int64) ffi.RecordType {
	return ffi.RecordOf(t.Name, t.Size, align, t.IsTrivial, t.fieldsInIR()...)
}

// fieldsInIR has those of the bases too, but for the virtual ones. A hidden field has no name, nor has one that a name of the class itself hides.
func (t *Type) fieldsInIR() []ffi.Field {
	uses := map[string]int{}
	for _, f := range t.Fields {
		uses[f.Name] += 2
	}
	var all []ffi.Field
	for _, base := range t.Bases {
		if base.IsVirtual {
			continue
		}
		for _, f := range base.Type.IR().(ffi.RecordType).Fields() {
			if f.Offset += base.Offset; base.IsHidden {
				f.Name = ""
			}
			all = append(all, f)
			uses[f.Name]++
		}
	}
	for i, f := range all {
		if uses[f.Name] > 1 {
			all[i].Name = ""
		}
	}
	for _, f := range t.Fields {
		if f.IsHidden {
			f.Name = ""
		}
		all = append(all, ffi.Field{Name: f.Name, Type: f.Type.IR(), Offset: f.Offset, Shift: f.Shift, Width: f.Width})
	}
	// This keeps anything from classifying the record by fields that are not all of it.
	unknown := ffi.Field{Type: ffi.OpaqueType{Size: t.Size, Align: 1}}
	for _, f := range all {
		if len(all) > maxFields || f.Offset+f.Size() > t.Size {
			return []ffi.Field{unknown}
		}
	}
	if t.flaw != "" && t.Size > 0 {
		all = append(all, unknown)
	}
	return all
}
