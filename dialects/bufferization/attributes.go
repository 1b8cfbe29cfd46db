package bufferization

import (
	"github.com/ksc/ksc/ir"
)

// The attributes that this dialect puts on the ops of others.
const (
	// WritableAttr, on an argument of a function with a body, says whether that may overwrite the tensor's buffer.
	WritableAttr = "bufferization.writable"
	// AccessAttr, on an argument, says what the function does to the buffer: "none", "read", "write" or "read-write".
	AccessAttr = "bufferization.access"
	// LayoutAttr, on an argument, is the layout of its buffer.
	LayoutAttr = "bufferization.buffer_layout"
	// ManualAttr, on an op that makes or frees a buffer, says that the program sees to the freeing.
	ManualAttr = "bufferization.manual_deallocation"
)

// AccessNamed returns the access that a value of [AccessAttr] stands for.
func AccessNamed(name ir.Attribute) (access Access, ok bool) {
	switch name {
	case ir.StringAttr("none"):
		return 0, true
	case ir.StringAttr("read"):
		return Reads, true
	case ir.StringAttr("write"):
		return Writes, true
	case ir.StringAttr("read-write"):
		return Reads | Writes, true
	}
	return 0, false
}

func verifyAttr(op *ir.Op, attr ir.NamedAttr, isOnArgument bool) *ir.Diagnostic {
	switch {
	case isOnArgument:
		return verifyArgumentAttr(op, attr)
	case attr.Name != ManualAttr:
		return op.Errorf("cannot have the attribute %q", attr.Name)
	}
	switch op.Name() { // The generated declarations depend on this function.
	case "memref.alloc", "memref.alloca", "memref.realloc", "memref.dealloc", "bufferization.clone":
		return nil
	}
	if op.Has(ir.OnlyAllocates) && ir.IsMemRef(op.Result().Type()) {
		return nil
	}
	return op.Errorf("cannot have the attribute '%s', as it neither makes nor frees a buffer", attr.Name)
}

func verifyArgumentAttr(function *ir.Op, attr ir.NamedAttr) *ir.Diagnostic {
	switch attr.Name {
	case WritableAttr:
		if attr.Value != ir.BoolAttrOf(true) && attr.Value != ir.BoolAttrOf(false) {
			return function.Errorf("attribute '%s' must be true or false", attr.Name)
		}
		if function.Regions()[0].Entry() == nil {
			return function.Errorf("has no body, so its arguments take '%s' and not '%s'", AccessAttr, attr.Name)
		}
	case AccessAttr:
		if _, ok := AccessNamed(attr.Value); !ok {
			return function.Errorf(`attribute '%s' must be "none", "read", "write" or "read-write"`, attr.Name)
		}
	case LayoutAttr:
		switch attr.Value.(type) {
		case ir.AffineMap, ir.StridedLayout:
		default:
			return function.Errorf("attribute '%s' must be a memref layout", attr.Name)
		}
	default:
		return function.Errorf("cannot have the attribute %q on an argument", attr.Name)
	}
	return nil
}
