package jit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ksc/ksc/frontend/types"
)

// A reference is the start of a string, an array or a pointer of Kaleidoscope. A pointer has no size.
// An array has a size for each dimension, and then a stride for all but the last.
type reference struct {
	owner   uintptr
	address uintptr
	size    int
}

// columns is how a map crosses.
type columns struct{ keys, values reference }

// A marshaller converts the values of one call between Go's layout and Kaleidoscope's.
type marshaller struct {
	// needsPacking says that no array may have gaps, and mayAlias that Go's values may point into Kaleidoscope's memory.
	needsPacking, mayAlias bool
	// omitsBlocks says that objects go without their blocks, so that any block in the result is one that ends with the call.
	omitsBlocks bool
	callbacks   *callbackSet
	// failure says why a result cannot be converted. toRelease has the blocks of which Go has been given a count that no [Object] has taken.
	failure   error
	toRelease []uintptr
	// keptAlive has the memory of Go's that Kaleidoscope has addresses in, and writeBacks copy its changes back to Go's own.
	keptAlive  []unsafe.Pointer
	writeBacks []func()
	depth      int
	// seen has Go's copy of each thing that may lead back to itself.
	seen map[copyKey]reflect.Value
	// pending fills in the elements of the copies.
	pending []func()
}

// A copyKey identifies an array or a pointee of Kaleidoscope's that has been copied to Go.
type copyKey struct {
	*codec
	reference
}

const maxArgumentDepth = 10000

func bytesAt(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

func pointerAt(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func (c *codec) at(p unsafe.Pointer) reflect.Value { return reflect.NewAt(c.goType, p).Elem() }

// keepAlive returns the address of some memory of Go's, which is then on the heap and stays there.
func (x *marshaller) keepAlive(p unsafe.Pointer) uintptr {
	x.keptAlive = append(x.keptAlive, p)
	return uintptr(p)
}

func allocate(size uintptr) unsafe.Pointer {
	return unsafe.Pointer(&make([]uint64, size/wordSize+1)[0])
}

func (x *marshaller) writeBack() {
	for _, write := range x.writeBacks {
		write()
	}
}

// putValue is put for a value that has no address.
func (x *marshaller) putValue(c *codec, to unsafe.Pointer, v reflect.Value) error {
	variable := reflect.New(c.goType)
	variable.Elem().Set(v)
	return x.put(c, to, variable.UnsafePointer())
}

// put writes a value of Go's as one of Kaleidoscope's that has no owners. The error completes "argument 0".
func (x *marshaller) put(c *codec, to, from unsafe.Pointer) (err error) {
	switch {
	case c.isSame, c.Kind == types.Vector:
		copy(bytesAt(to, c.size), bytesAt(from, c.goType.Size()))
	case c.pointee != nil:
		return x.putPointer(c, (*nativePointer)(to), from)
	case c.isCallback:
		return x.putFunction(c, from)
	case c.Kind == types.Text:
		s := *(*string)(from)
		*(*reference)(to) = reference{0, x.keepAlive(unsafe.Pointer(unsafe.StringData(s))), len(s)}
	case c.Kind == types.Struct:
		for i := 0; i < len(c.parts) && err == nil; i++ {
			err = x.put(c.parts[i], unsafe.Add(to, c.Fields[i].Offset), unsafe.Add(from, c.goOffsets[i]))
		}
	case c.Kind == types.Map:
		return x.putMap(c, (*columns)(to), c.at(from))
	case c.isView:
		return x.putView(c, to, c.at(from).Interface().(anyView))
	case c.Kind == types.Pointer:
		(*[2]uintptr)(to)[1], err = x.putElements(c.parts[0], *(*unsafe.Pointer)(from), 1)
	default:
		slice, r := *(*[]byte)(from), (*reference)(to)
		r.size = len(slice)
		r.address, err = x.putElements(c.parts[0], unsafe.Pointer(unsafe.SliceData(slice)), len(slice))
	}
	return err
}

func (x *marshaller) putElements(c *codec, from unsafe.Pointer, count int) (address uintptr, err error) {
	if c.isSame || from == nil {
		return x.keepAlive(from), nil
	} else if x.depth++; x.depth > maxArgumentDepth {
		return 0, errors.New("leads back to itself, or is nested too deeply")
	}
	to, stride := allocate(c.size*uintptr(count)), c.goType.Size()
	if c.HasOwners() {
		x.keptAlive = slices.Grow(x.keptAlive, count+1)
	}
	for i := uintptr(0); i < uintptr(count) && err == nil; i++ {
		err = x.put(c, unsafe.Add(to, i*c.size), unsafe.Add(from, i*stride))
	}
	if x.depth--; !c.HasOwners() {
		x.writeBacks = append(x.writeBacks, func() { x.getElements(c, from, uintptr(to), count) })
	}
	return x.keepAlive(to), err
}

func (x *marshaller) putMap(c *codec, to *columns, m reflect.Value) (err error) {
	key, value := c.parts[0], c.parts[1]
	keys, values := allocate(key.size*uintptr(m.Len())), allocate(value.size*uintptr(m.Len()))
	*to = columns{reference{0, x.keepAlive(keys), m.Len()}, reference{0, x.keepAlive(values), m.Len()}}
	goKey, goValue := reflect.New(key.goType), reflect.New(value.goType)
	for i, entry := uintptr(0), m.MapRange(); err == nil && entry.Next(); i++ {
		goKey.Elem().SetIterKey(entry)
		goValue.Elem().SetIterValue(entry)
		err = cmp.Or(x.put(key, unsafe.Add(keys, i*key.size), goKey.UnsafePointer()), x.put(value, unsafe.Add(values, i*value.size), goValue.UnsafePointer()))
	}
	return err
}

// extents returns the sizes and the strides of an array.
func (c *codec) extents(array unsafe.Pointer) []int {
	return unsafe.Slice(&(*reference)(array).size, 2*c.Count-1)
}

func (x *marshaller) putView(c *codec, to unsafe.Pointer, view anyView) error {
	start, l := view.parts()
	if start == nil && len(l.sizes) == 0 {
		return nil
	} else if len(l.sizes) != c.Count {
		return fmt.Errorf("has sizes %v, but %s has %d dimensions", l.sizes, c.Type, c.Count)
	}
	if !l.isInOrder(!x.needsPacking) {
		packed := view.packed()
		x.writeBacks = append(x.writeBacks, func() { view.unpack(packed) })
		start, l = packed.parts()
	}
	(*reference)(to).address = x.keepAlive(start) + uintptr(l.offset)*c.parts[0].size
	copy(c.extents(to)[copy(c.extents(to), l.sizes):], l.strides)
	return nil
}

func (x *marshaller) getValue(c *codec, from unsafe.Pointer) reflect.Value {
	variable := reflect.New(c.goType)
	x.get(c, variable.UnsafePointer(), from)
	for len(x.pending) > 0 {
		fill := x.pending[len(x.pending)-1]
		x.pending = x.pending[:len(x.pending)-1]
		fill()
	}
	return variable.Elem()
}

// get is the reverse of put.
func (x *marshaller) get(c *codec, to, from unsafe.Pointer) {
	switch {
	case c.isSame, c.Kind == types.Vector:
		copy(bytesAt(to, c.goType.Size()), bytesAt(from, c.size))
	case c.pointee != nil:
		x.getPointer(c, to, *(*nativePointer)(from))
	case c.Kind == types.Text:
		if r := (*reference)(from); r.size > 0 {
			*(*string)(to) = strings.Clone(unsafe.String((*byte)(pointerAt(r.address)), r.size))
		}
	case c.Kind == types.Struct:
		for i, part := range c.parts {
			x.get(part, unsafe.Add(to, c.goOffsets[i]), unsafe.Add(from, c.Fields[i].Offset))
		}
	case c.Kind == types.Map:
		c.at(to).Set(x.getMap(c, (*columns)(from)))
	case c.isView:
		c.at(to).Set(reflect.ValueOf(x.getView(c, from)))
	case c.Kind == types.Pointer:
		x.getReference(c, c.at(to), reference{address: (*[2]uintptr)(from)[1], size: 1})
	default:
		r := (*reference)(from)
		x.getReference(c, c.at(to), reference{address: r.address, size: r.size})
	}
}

func (x *marshaller) getElements(c *codec, to unsafe.Pointer, from uintptr, count int) {
	if c.isSame {
		copy(bytesAt(to, c.size*uintptr(count)), bytesAt(pointerAt(from), c.size*uintptr(count)))
		return
	}
	for i := range uintptr(count) {
		x.get(c, unsafe.Add(to, i*c.goType.Size()), pointerAt(from+i*c.size))
	}
}

// getReference sets a slice or a pointer. What it leads to is filled in later, as a list may be of any length.
func (x *marshaller) getReference(c *codec, to reflect.Value, r reference) {
	elem, isShared := c.parts[0], c.Kind == types.Pointer || c.Elem.HasOwners()
	if r.address == 0 {
		return
	} else if earlier, ok := x.seen[copyKey{c, r}]; ok {
		to.Set(earlier)
		return
	}
	var elements reflect.Value
	if x.mayAlias && elem.isSame && r.size > 0 {
		elements = reflect.SliceAt(elem.goType, pointerAt(r.address), r.size)
	} else if elements = reflect.MakeSlice(reflect.SliceOf(elem.goType), r.size, r.size); r.size > 0 {
		x.pending = append(x.pending, func() { x.getElements(elem, elements.UnsafePointer(), r.address, r.size) })
	}
	v := elements
	if c.Kind == types.Pointer {
		v = elements.Index(0).Addr()
	}
	if to.Set(v); isShared {
		if x.seen == nil {
			x.seen = map[copyKey]reflect.Value{}
		}
		x.seen[copyKey{c, r}] = v
	}
}

func (x *marshaller) getMap(c *codec, from *columns) reflect.Value {
	key, value, m := c.parts[0], c.parts[1], reflect.MakeMapWithSize(c.goType, from.keys.size)
	for i := range uintptr(from.keys.size) {
		m.SetMapIndex(x.getValue(key, pointerAt(from.keys.address+i*key.size)), x.getValue(value, pointerAt(from.values.address+i*value.size)))
	}
	return m
}

func (x *marshaller) getView(c *codec, from unsafe.Pointer) anyView {
	descriptor := []uint64{alignedWord: uint64((*reference)(from).address), offsetWord: 0}
	for _, extent := range c.extents(from) {
		descriptor = append(descriptor, uint64(extent))
	}
	view := viewOf(c.goType).from(append(descriptor, 1), 0)
	if x.mayAlias {
		return view
	}
	return view.packed()
}
