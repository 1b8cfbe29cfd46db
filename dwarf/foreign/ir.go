package foreign

import (
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// IR returns the type as a signature or a record of the ffi dialect has it. That of a function is a signature, and void is nil.
func (t *Type) IR() ir.Type {
	t.library.mutex.Lock()
	defer t.library.mutex.Unlock()
	return t.library.irOf(t)
}

func arrayOf(elem ir.Type, count int64) ir.Type { return ffi.ArrayType{Elem: elem, Count: count} }

func vectorOf(elem ir.Type, count int64) ir.Type { return ir.VectorOf(ffi.Signless(elem), count) }

func (l *Library) pointerTo(t *Type) *Type {
	return &Type{Kind: Pointer, Spelling: t.Spelling + " *", Size: pointerSize, Align: pointerSize, Elem: t, library: l, inIR: llvm.Ptr}
}

func (l *Library) irOf(t *Type) ir.Type {
	if t.inIR != nil {
		return t.inIR
	}
	switch t.Kind {
	case Void:
	case Array:
		t.inIR = arrayOf(l.irOf(t.Elem), t.Count)
	case Func:
		params := make([]ir.Type, len(t.Params))
		for i, p := range t.Params {
			params[i] = l.irOf(p.Type)
		}
		t.inIR = ffi.SignatureOf(params, l.irOf(t.Elem), t.IsVariadic)
	case Record:
		t.inIR = ffi.RecordOf(t.Name, t.Size, t.class.align, t.IsTrivial, l.fieldsInIR(t)...)
	default:
		// It is not kept, since a record asks whether its members have a type of their own.
		return ffi.OpaqueType{Size: t.Size, Align: t.Align}
	}
	return t.inIR
}

// fieldsInIR has those of the bases too, but for the virtual ones. A hidden field has no name, nor has one that a name of the class itself hides.
func (l *Library) fieldsInIR(t *Type) []ffi.Field {
	uses := map[string]int{}
	for _, f := range t.Fields {
		uses[f.Name] += 2
	}
	var all []ffi.Field
	for _, base := range t.Bases {
		if base.IsVirtual {
			continue
		}
		for _, f := range l.irOf(base.Type).(ffi.RecordType).Fields() {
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
		all = append(all, ffi.Field{Name: f.Name, Type: l.irOf(f.Type), Offset: f.Offset, Shift: f.Shift, Width: f.Width})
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
