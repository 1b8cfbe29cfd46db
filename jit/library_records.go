package jit

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
)

// A Go struct stands for a library's if it has the same bytes. Both are taken apart down to what is
// not a struct, so that either may nest where the other does not, as for a base class.

// checkLayout says where a Go type differs from a library's, if it does.
func checkLayout(goType reflect.Type, t *foreign.Type) error { return layouts{}.compare(goType, t) }

// layouts has the pairs that have been compared, which a pointer may lead back to.
type layouts map[layoutPair]bool

type layoutPair struct {
	goType reflect.Type
	t      *foreign.Type
}

func (seen layouts) compare(goType reflect.Type, t *foreign.Type) error {
	if seen[layoutPair{goType, t}] {
		return nil
	}
	seen[layoutPair{goType, t}] = true
	kind, zero, isSameSize := goType.Kind(), reflect.Zero(goType), int64(goType.Size()) == t.Size
	suits := false
	switch t.Kind {
	case foreign.Bool:
		suits = kind == reflect.Bool
	case foreign.Signed, foreign.Unsigned:
		suits = (zero.CanInt() || zero.CanUint()) && (t.IsChar || t.IsEnum || zero.CanInt() == (t.Kind == foreign.Signed))
	case foreign.Float:
		suits = zero.CanFloat()
	case foreign.Pointer, foreign.Reference:
		if kind == reflect.Pointer && t.Elem.Kind != foreign.Void {
			return seen.compare(goType.Elem(), t.Elem)
		} else if suits = kind == reflect.Uintptr || kind == reflect.UnsafePointer || kind == reflect.Pointer; !suits {
			return fmt.Errorf("%s is not %s, but a uintptr, an unsafe.Pointer or a pointer", t.Spelling, goType)
		}
	case foreign.Array:
		if kind == reflect.Array && int64(goType.Len()) == t.Count {
			return seen.compare(goType.Elem(), t.Elem)
		}
	case foreign.Record:
		if kind == reflect.Struct && !isObject(goType) {
			return seen.compareRecord(goType, t)
		}
	case foreign.Opaque:
		suits = !hasPointers(goType)
	}
	if !suits || !isSameSize {
		return fmt.Errorf("%s is not %s", t.Spelling, goType)
	}
	return nil
}

func (seen layouts) compareRecord(goType reflect.Type, t *foreign.Type) error {
	switch {
	case t.IsIncomplete, !t.IsTrivial:
		return fmt.Errorf("Go cannot hold the bytes of %s; define %s as a jit.Object", t.Spelling, goType) //nolint:staticcheck // It is a name.
	case t.Align > wordSize:
		return fmt.Errorf("%s is aligned to %d bytes, which %s cannot be", t.Spelling, t.Align, goType)
	}
	fields := goFieldsOf(goType, "", 0)
	for _, m := range ownedMembers(t, "", 0) {
		i := slices.IndexFunc(fields, func(f reflect.StructField) bool { return int64(f.Offset+f.Type.Size()) > m.Offset })
		if i < 0 || int64(fields[i].Offset) > m.Offset {
			return fmt.Errorf("%s has %s at offset %d, where %s has no field", t.Spelling, m.Name, m.Offset, goType)
		}
		f := fields[i]
		if (f.Name == "_" || m.IsHidden) && !hasPointers(f.Type) {
			continue
		} else if int64(f.Offset) != m.Offset {
			return fmt.Errorf("%s has %s at offset %d, in the middle of %s.%s", t.Spelling, m.Name, m.Offset, goType, f.Name)
		} else if err := seen.compare(f.Type, m.Type); err != nil {
			return fmt.Errorf("%s has %s at offset %d, where %s has %s: %w", t.Spelling, m.Name, m.Offset, goType, f.Name, err)
		}
		fields = slices.Delete(fields, i, i+1)
	}
	if int64(goType.Size()) != t.Size {
		return fmt.Errorf("%s has %d bytes, and %s has %d", t.Spelling, t.Size, goType, goType.Size())
	}
	for _, f := range fields {
		if hasPointers(f.Type) { // The collector would follow whatever is there.
			return fmt.Errorf("%s need not have a pointer at offset %d, so %s.%s must hold none; a uintptr will do", t.Spelling, f.Offset, goType, f.Name)
		}
	}
	return nil
}

func goFieldsOf(t reflect.Type, prefix string, offset uintptr) (fields []reflect.StructField) {
	for f := range t.Fields() {
		if f.Offset += offset; f.Name != "_" {
			f.Name = prefix + f.Name
		}
		if f.Type.Kind() == reflect.Struct && f.Name != "_" && !isObject(f.Type) {
			fields = append(fields, goFieldsOf(f.Type, f.Name+".", f.Offset)...)
		} else if f.Type.Size() > 0 {
			fields = append(fields, f)
		}
	}
	return fields
}

// ownedMembers returns those that have their bytes to themselves, and are where Go could put a field. So it leaves out unions, bit-fields and what is packed.
func ownedMembers(t *foreign.Type, prefix string, offset int64) (owned []foreign.Field) {
	all := t.Members()
	for _, m := range all {
		isShared := slices.ContainsFunc(all, func(other foreign.Field) bool { return other != m && other.Overlaps(m) })
		switch m.Name, m.Offset = prefix+m.Name, offset+m.Offset; {
		case isShared, m.Width > 0, m.Type.Size == 0:
		case m.Type.Kind == foreign.Record:
			owned = append(owned, ownedMembers(m.Type, m.Name+".", m.Offset)...)
		case m.Offset%max(m.Type.Align, 1) == 0:
			owned = append(owned, m)
		}
	}
	return owned
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasPointers(t.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return hasPointers(f.Type) })
	}
	return t.Kind() > reflect.Complex128
}
