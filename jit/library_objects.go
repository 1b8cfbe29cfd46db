package jit

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
)

// Object is a pointer to something of a C or C++ library's that Go does not look into, such as an object of a class
// or a FILE. Define a type for each, under any of the library's names for it:
//
//	type Circle jit.Object
//
// Object itself is a pointer to void. The zero value is nil. One that is converted to another type keeps its class,
// so a call takes it only for that, for a public base of that, or for void.
type Object struct {
	address  uintptr
	class    *foreign.Type
	retained *retainedBlock // Nil for what a library has made.
}

// A retainedBlock is Go's one count of a block of Kaleidoscope's. All copies of an [Object] share it.
type retainedBlock struct {
	block      uintptr
	isReleased atomic.Bool
}

// ErrReleased is the error of using an [Object] after it is released.
var ErrReleased = errors.New("has been released")

// IsNil reports whether it points to nothing.
func (o Object) IsNil() bool { return o.address == 0 }

var objectType = reflect.TypeFor[Object]()

func isObject(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.ConvertibleTo(objectType) }

// Release gives up an object that a function of the module has returned. If Kaleidoscope made it, and nothing else
// points to it, its destructor runs. For what a library made, this does nothing.
func (m *Module) Release(o Object) error {
	if o.retained == nil {
		return nil
	} else if o.retained.isReleased.Swap(true) {
		return fmt.Errorf("the %s %w", o.class.Spelling, ErrReleased)
	}
	return m.releaseBlock(o.retained.block)
}

func (m *Module) releaseBlock(block uintptr) (err error) {
	release := m.release.Load()
	if release == nil {
		release = new(func(uintptr) error)
		if *release, err = Lookup[func(uintptr) error](m, hostabi.Release); err != nil {
			return err
		}
		m.release.Store(release)
	}
	return (*release)(block)
}

// addressAs returns where the part of the object is that has some class.
func (o Object) addressAs(class *foreign.Type) (uintptr, error) {
	switch {
	case o.retained != nil && o.retained.isReleased.Load():
		return 0, ErrReleased
	case o.address == 0, o.class == class, o.class.Kind == foreign.Void, class.Kind == foreign.Void:
		return o.address, nil
	}
	paths := o.class.PathsTo(class)
	if len(paths) != 1 {
		return 0, fmt.Errorf("points to a %s, which is not a %s", o.class.Spelling, class.Spelling)
	}
	address := pointerAt(o.address)
	for _, base := range paths[0] {
		offset := base.Offset
		if base.IsVirtual {
			offset = *(*int64)(unsafe.Add(*(*unsafe.Pointer)(address), offset))
		}
		address = unsafe.Add(address, offset)
	}
	return uintptr(address), nil
}

// A nativePointer is a pointer of Kaleidoscope's, or the struct that stands for one where Go is given a count. See [hostabi.ClassOf].
type nativePointer struct{ block, address uintptr }

// pointee returns what a type leads to, if it crosses as an address that means the same on both sides.
func (known *codecs) pointee(goType reflect.Type, t *types.Type) *types.Type {
	if class := hostabi.ClassOf(t); class != nil {
		return class
	}
	isOpaque := isObject(goType) || goType.Kind() == reflect.UnsafePointer
	if t.Kind == types.Pointer && !known.isCopied && (t.Elem.IsHandle || isOpaque && t.Elem.Native != nil || known.isBound && (t.Elem.IsScalar() || t.Elem.Native != nil)) {
		return t.Elem
	}
	return nil
}

// checkPointer says why a Go type cannot stand for the address of something, if that is so.
func (known *codecs) checkPointer(goType reflect.Type, to *types.Type) error {
	switch kind := goType.Kind(); {
	case kind == reflect.UnsafePointer, goType == objectType && to.Native != nil && to.Native.Kind == foreign.Void:
		return nil
	case isObject(goType):
		isNamed := func(l *foreign.Library) bool {
			named := classNamed(l, goType.Name())
			return named != nil && named.IsSameAs(to.Native)
		}
		if to.Native != nil && (goType.Name() == to.String() || slices.ContainsFunc(known.libraries, isNamed)) {
			return nil
		}
	case kind == reflect.Pointer:
		elem, err := known.between(goType.Elem(), to)
		if err != nil || elem.isSame {
			return err
		}
	case kind == reflect.Struct && to.IsHandle: // It is too large for a value of Kaleidoscope's.
		return checkLayout(goType, to.Native)
	}
	return fmt.Errorf("*%s is not %s, but a Go type of that name that is defined as a jit.Object", to, goType)
}

// classNamed also sees through a name for a pointer, as C often gives to a handle.
func classNamed(l *foreign.Library, name string) *foreign.Type {
	t := l.Type(name)
	if t != nil && t.Kind == foreign.Pointer {
		return t.Elem
	}
	return t
}

func (x *marshaller) putPointer(c *codec, to *nativePointer, from unsafe.Pointer) (err error) {
	switch {
	case c.isObject:
		o := *(*Object)(from)
		if o.retained != nil && c.isCounted() && (!x.omitsBlocks || x.depth > 0) {
			to.block = o.retained.block
		}
		to.address, err = o.addressAs(c.pointee.Native)
	case c.goType.Kind() == reflect.Struct:
		to.address = x.keepAlive(from)
	default:
		to.address = x.keepAlive(*(*unsafe.Pointer)(from))
	}
	return err
}

// isCounted reports whether such a pointer comes to Go with a count of its block.
func (c *codec) isCounted() bool { return c.Kind == types.Struct }

func (x *marshaller) getPointer(c *codec, to unsafe.Pointer, from nativePointer) {
	if x.mayAlias {
		from.block = 0
	}
	if c.isObject && (c.isCounted() || from.block == 0) {
		o := (*Object)(to)
		if o.address, o.class = from.address, c.pointee.Native; from.address == 0 && from.block == 0 {
			*o = Object{}
		} else if from.block == 0 {
			o.retained = nil
		} else if o.retained == nil || o.retained.block != from.block { // Else it is a variable that the call has left alone.
			o.retained = &retainedBlock{block: from.block}
		}
		return
	}
	if from.block != 0 && c.isCounted() {
		x.toRelease = append(x.toRelease, from.block)
	}
	isValue := c.goType.Kind() == reflect.Struct && !c.isObject
	switch {
	case isValue && from.address == 0:
		x.failure = fmt.Errorf("gave a null pointer, which is no %s", c.goType)
	case isValue:
		copy(bytesAt(to, c.goType.Size()), bytesAt(pointerAt(from.address), c.goType.Size()))
	case from.block != 0:
		x.failure = fmt.Errorf("gave a %s into memory that does not outlast the call, such as its copy of a string", c.goType)
	default:
		*(*unsafe.Pointer)(to) = pointerAt(from.address)
	}
}
