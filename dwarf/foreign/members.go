package foreign

import "slices"

// IsSameAs reports whether two types, perhaps of two libraries, are taken for one. That holds
// even if only one of the libraries knows what is in the record.
func (t *Type) IsSameAs(other *Type) bool {
	return t == other || t.Kind == other.Kind && t.Spelling == other.Spelling &&
		(t.IsIncomplete || other.IsIncomplete || t.Kind != Record || t.IR() == other.IR())
}

// Members returns the fields of a record and of its bases, but for the virtual bases, at their offsets in the record.
func (t *Type) Members() (members []Field) {
	for _, base := range t.Bases {
		if !base.IsVirtual {
			for _, m := range base.Type.Members() {
				m.Offset, m.IsHidden = m.Offset+base.Offset, m.IsHidden || base.IsHidden
				members = append(members, m)
			}
		}
	}
	return append(members, t.Fields...)
}

// Overlaps reports whether two members of one record share a byte.
func (f Field) Overlaps(other Field) bool { return other.Offset < f.end() && f.Offset < other.end() }

func (f Field) end() int64 {
	if f.Width > 0 {
		return f.Offset + int64(f.Shift+f.Width+7)/8
	}
	return f.Offset + f.Type.Size
}

// PathsTo returns the ways from a class to each distinct subobject of a public base, or to the class itself.
// It stops at two, which are enough to make a conversion ambiguous.
func (t *Type) PathsTo(target *Type) (paths [][]Base) {
	seen := map[*Type]bool{} // The virtual bases, of which an object has one each.
	var visit func(t *Type, path []Base)
	visit = func(t *Type, path []Base) {
		if t.IsSameAs(target) {
			paths = append(paths, slices.Clone(path))
			return
		}
		for _, base := range t.Bases {
			if !base.IsHidden && (!base.IsVirtual || !seen[base.Type]) && len(paths) < 2 {
				seen[base.Type] = seen[base.Type] || base.IsVirtual
				visit(base.Type, append(path, base))
			}
		}
	}
	visit(t, nil)
	return paths
}
