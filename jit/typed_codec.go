package jit

import (
	"fmt"
	"reflect"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// A codec joins a type of Go's to one of Kaleidoscope's.
type codec struct {
	goType reflect.Type
	*types.Type
	size uintptr // In Kaleidoscope.
	// isSame says that the two have the same bytes, and no references.
	isSame, isView bool
	// parts are those of the fields, of the element or what is pointed to, or of the keys and the values.
	parts []*codec
	// goOffsets are those of the fields in Go.
	goOffsets []uintptr
	// pointee is what it leads to if it crosses as a [nativePointer], and isObject says that Go has that as an [Object].
	pointee  *types.Type
	isObject bool
	// isCallback marks a function, which the library reaches through the call's [callbackSet].
	isCallback bool
}

// codecs makes those of one parameter or result.
type codecs struct {
	made      map[codecKey]*codec // A recursive type leads back to them.
	libraries []*foreign.Library
	isBound   bool // The function is a forwarder.
	isCopied  bool // Kaleidoscope copies what a pointer leads to.
}

type codecKey struct {
	goType reflect.Type
	t      *types.Type
}

func viewOf(goType reflect.Type) anyView {
	if goType.Kind() != reflect.Struct {
		return nil
	}
	if view, ok := reflect.TypeAssert[anyView](reflect.Zero(goType)); ok && view.goType() == goType {
		return view
	}
	return nil
}

func suitsScalar(goType reflect.Type, t *types.Type) bool {
	return suits(goType, t.IR()) && reflect.Zero(goType).CanUint() == (t.Kind == types.Unsigned)
}

// between returns a codec, or says which parts of the two types do not agree.
func (known *codecs) between(goType reflect.Type, t *types.Type) (*codec, error) {
	if c := known.made[codecKey{goType, t}]; c != nil {
		return c, nil
	}
	c, kind := &codec{goType: goType, Type: t, size: uintptr(t.Layout().Size)}, goType.Kind()
	known.made[codecKey{goType, t}] = c
	var parts []codecKey
	if c.pointee = known.pointee(goType, t); c.pointee != nil {
		c.isObject = isObject(goType)
		return c, known.checkPointer(goType, c.pointee)
	} else if c.isCallback = known.isBound && kind == reflect.Func; c.isCallback {
		return c, nil
	} else if t.Native != nil {
		c.isSame = true
		return c, checkLayout(goType, t.Native)
	}
	switch view := viewOf(goType); {
	case t.IsScalar() && suitsScalar(goType, t), t.Kind == types.Text && kind == reflect.String:
	case t.Kind == types.Array && view != nil:
		c.isView, parts = true, []codecKey{{view.element(), t.Elem}}
	case t.Kind == types.Array && t.Count == 1 && kind == reflect.Slice, t.Kind == types.Pointer && kind == reflect.Pointer,
		t.Kind == types.Vector && kind == reflect.Array && goType.Len() == t.Count:
		parts = []codecKey{{goType.Elem(), t.Elem}}
	case t.Kind == types.Map && kind == reflect.Map:
		parts = []codecKey{{goType.Key(), t.Key}, {goType.Elem(), t.Elem}}
	case t.Kind == types.Struct && kind == reflect.Struct && goType.NumField() == len(t.Fields):
		for i, field := range t.Fields {
			parts, c.goOffsets = append(parts, codecKey{goType.Field(i).Type, field.Type}), append(c.goOffsets, goType.Field(i).Offset)
		}
	default:
		return nil, fmt.Errorf("%s is not %s", t, goType)
	}
	isSame := !t.HasOwners() && goType.Size() == c.size
	for i, key := range parts {
		part, err := known.between(key.goType, key.t)
		if err != nil {
			return nil, err
		}
		c.parts, isSame = append(c.parts, part), isSame && part.isSame
		isSame = isSame && (t.Kind != types.Struct || c.goOffsets[i] == uintptr(t.Fields[i].Offset))
	}
	c.isSame = isSame
	return c, nil
}
