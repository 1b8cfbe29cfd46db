package frontend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A function of MLIR is called as it will be once it is lowered. A memref or a tensor is then the words of a descriptor.

// typeOfIR returns the type that stands for one of MLIR's, or nil.
func (c *checker) typeOfIR(t ir.Type) *types.Type {
	if array, ok := memRefOf(t); ok {
		_, _, isStrided := array.StridesAndOffset()
		if rank, elem := array.Shape.Len(), scalarOfIR(array.Elem); isStrided && array.Space == nil && elem != nil && rank > 0 && rank <= kaleidoscope.MaxRank {
			return c.universe.Array(elem, rank)
		}
	} else if v, ok := t.(ir.VectorType); ok && v.Shape.Len() == 1 && v.Scalable.Len() == 0 && v.Shape.Items()[0] <= kaleidoscope.MaxWeight {
		if lane := scalarOfIR(v.Elem); lane != nil && lane != types.Bool {
			return c.universe.Vector(lane, int(v.Shape.Items()[0]))
		}
	}
	return scalarOfIR(t)
}

func scalarOfIR(t ir.Type) *types.Type {
	if t == ir.Index {
		return types.Int
	}
	for _, scalar := range [...]*types.Type{types.Double, types.Float, types.Bool, types.Int, types.I32, types.I16, types.I8} {
		if scalar.IR() == t {
			return scalar
		}
	}
	return nil
}

// memRefOf returns a memref's type, or that of the buffer in which a public function takes or gives a tensor.
func memRefOf(t ir.Type) (_ ir.MemRefType, ok bool) {
	if tensor, ok := t.(ir.TensorType); ok {
		return ir.MemRefOf(tensor.Elem, tensor.Shape.Items()...), true
	}
	buffer, ok := t.(ir.MemRefType)
	return buffer, ok
}

// suitsIR reports whether a declared type may stand for one of MLIR's, whose integers have no sign.
func (c *checker) suitsIR(declared *types.Type, t ir.Type, isResult bool) bool {
	if t == llvm.Ptr {
		return declared.HasOwners() && obstacleInC(declared, isResult) == ""
	}
	found := c.typeOfIR(t)
	return found != nil && found.IR() == declared.IR()
}

// obstacleInMLIR says why a function cannot be called as any extern, if that is so.
func obstacleInMLIR(op *ir.Op) string {
	switch _, results := op.Typed().(ir.Function).Signature(); {
	case op.IsPrivate():
		return "it is private"
	case len(results) > 1:
		return "it has several results"
	case !llvm.IsPlainC(op):
		return "it is variadic, or has another convention than C's"
	}
	return ""
}

// externFor returns the declaration that a function of MLIR implies, or else why it has none.
func (c *checker) externFor(n *name, op *ir.Op) (_ *function, obstacle string) {
	if obstacle = obstacleInMLIR(op); obstacle != "" {
		return nil, obstacle
	}
	inputs, results := op.Typed().(ir.Function).Signature()
	f := &function{kind: extern, loc: op.Loc(), name: n, isTyped: true, details: &details{}, resultAnnotation: writtenType(op.Loc(), types.Void)}
	for i, t := range slices.Concat(inputs, results) {
		switch found := c.typeOfIR(t); {
		case t == llvm.Ptr:
			return nil, "only an extern can say what its pointers lead to"
		case found == nil:
			return nil, fmt.Sprintf("Kaleidoscope has no type like '%s'", t)
		case i == len(inputs):
			f.resultAnnotation = writtenType(f.loc, found)
		default:
			param := &name{symbol: symbol{text: "arg" + strconv.Itoa(i)}}
			f.params = append(f.params, variable{loc: f.loc, name: param, annotation: writtenType(f.loc, found)})
		}
	}
	return f, ""
}

// declareLinked returns externs for the functions of MLIR that the program names, and has not declared.
func (c *checker) declareLinked() (externs []*function) {
	for _, text := range slices.Sorted(maps.Keys(c.options.Functions)) {
		if n := c.names.byText[text]; n != nil && n.declaration == nil && !n.isGlobal && !n.isType {
			if f, _ := c.externFor(n, c.options.Functions[text]); f != nil {
				wasTyped := c.isTyped // The name may be only that of a variable.
				c.declareInFile(f)
				externs, c.isTyped = append(externs, f), wasTyped
			}
		}
	}
	return externs
}

// linkedHint says why a function of MLIR has not been declared.
func (c *checker) linkedHint(n *name) string {
	if op := c.options.Functions[n.text]; op != nil {
		if _, obstacle := c.externFor(n, op); obstacle != "" {
			return "; MLIR has one, but " + obstacle
		}
	}
	return ""
}

func (x *bridgeBuilder) toMLIR(op *ir.Op) *ir.Diagnostic {
	f := x.extern
	inputs, results := op.Typed().(ir.Function).Signature()
	suits := len(inputs) == len(f.params)
	for i := 0; suits && i < len(inputs); i++ {
		suits = x.suitsIR(f.params[i].typ, inputs[i], false)
	}
	if len(results) == 0 { // A classic extern has no way to say so.
		suits = suits && (f.result == types.Void || f.resultAnnotation == nil)
	} else {
		suits = suits && x.suitsIR(f.result, results[0], true)
	}
	if obstacle := obstacleInMLIR(op); obstacle != "" || !suits {
		obstacle = cmp.Or(obstacle, "its type is "+ir.FunctionOf(inputs, results).String())
		return f.loc.Errorf("MLIR's '%s' cannot be called as '%s': %s", f.name.text, f.signature(), obstacle).Notef(op.Loc(), "it is defined here")
	}
	if !slices.ContainsFunc(f.allTypes(), (*types.Type).HasOwners) && (len(results) > 0 || f.result == types.Void) {
		return nil
	}
	var after string
	for i, t := range inputs {
		if _, isArray := memRefOf(t); isArray {
			after += x.passDescriptor(i, t, isWritable(op, i))
		} else {
			x.passToC(i)
		}
	}
	if len(results) == 0 {
		x.add("%s; %s %s", x.call(types.Void), after, x.hole(checked(zero(x.loc, f.result))))
	} else if _, isArray := memRefOf(results[0]); isArray {
		x.receiveDescriptor(after)
	} else {
		x.add("var _value = %s; %s _value", x.resultFromC(), after)
	}
	return nil
}

func isWritable(op *ir.Op, i int) bool {
	all, _ := op.Attr("arg_attrs").(ir.ArrayAttr)
	return i < all.Len() && all.Items()[i].(ir.DictAttr).Get("bufferization.writable") == ir.BoolAttrOf(true)
}

// passDescriptor passes an array, or a copy if the callee needs that. It returns what must follow the call.
func (x *bridgeBuilder) passDescriptor(i int, t ir.Type, isWritable bool) (after string) {
	buffer, _ := memRefOf(t)
	strides, offset, _ := buffer.StridesAndOffset()
	array, given, last := "_array"+strconv.Itoa(i), argument(i), buffer.Shape.Len()-1
	size := func(d int) string { return array + "." + kaleidoscope.SizeName(d) }
	stride := func(d int) string {
		if d == last {
			return "address(1)"
		}
		return array + "." + kaleidoscope.StrideName(d)
	}
	require := func(what string, d int, wanted int64, found string) {
		x.add(`_requireExtent("%s %d of argument %d of '%s'", %d, %s);`, what, d, i, x.extern.name.text, wanted, found)
	}
	x.add("var %s = %s;", array, given)
	needsCopy, sizes := strconv.FormatBool(isWritable), make([]string, last+1)
	for d, wanted := range buffer.Shape.Items() {
		if sizes[d] = size(d); wanted != ir.Dynamic {
			require("dimension", d, wanted, size(d))
		}
		if d < last && buffer.Layout == nil {
			needsCopy += fmt.Sprintf(" || %s != %s * %s", stride(d), stride(d+1), size(d+1))
		} else if d < last && strides[d] != ir.Dynamic {
			needsCopy += fmt.Sprintf(" || %s != %d", stride(d), strides[d])
		}
	}
	elem := x.extern.params[i].typ.Elem
	if needsCopy != "false" {
		x.add("if %s { %s = _bareArray[%s](%s); _copy(%[2]s, %[5]s) };", needsCopy, array, x.typ(elem), strings.Join(sizes, ", "), given)
		if !ir.IsTensor(t) {
			after = fmt.Sprintf("if %s.address != %s.address then _copy(%[2]s, %[1]s);", array, given)
		}
	}
	if offset == ir.Dynamic {
		offset = 0
	}
	x.pass(types.Address, "0") // So the callee cannot free it, nor can a view of it be taken for a new buffer.
	x.pass(types.Address, "%s.address - (%d)", array, offset*elem.Layout().Size)
	x.pass(types.Address, "%d", offset)
	for _, text := range sizes {
		x.pass(types.Address, "%s", text)
	}
	for d, wanted := range strides {
		if x.pass(types.Address, "%s", stride(d)); buffer.Layout != nil && wanted != ir.Dynamic {
			require("stride", d, wanted, fmt.Sprintf("if %s > 1 then %s else %d", size(d), stride(d), wanted))
		}
	}
	return after
}

// receiveDescriptor makes the call, copies the elements of its result, and frees any buffer that was made for them.
func (x *bridgeBuilder) receiveDescriptor(after string) {
	t, names := x.extern.result, []string{"allocated", "aligned", "offset"}
	var sizes, indices []string
	loops, position := "", "_buffer.offset"
	for d := range t.Count {
		names = append(names, kaleidoscope.SizeName(d))
		sizes, indices = append(sizes, "_buffer."+kaleidoscope.SizeName(d)), append(indices, "_i"+strconv.Itoa(d))
		loops += fmt.Sprintf("for %s in address(0)..%s {", indices[d], sizes[d])
		position += fmt.Sprintf(" + %s * _buffer.%s", indices[d], kaleidoscope.StrideName(d))
	}
	for d := range t.Count {
		names = append(names, kaleidoscope.StrideName(d))
	}
	descriptor := x.record(names, slices.Repeat([]*types.Type{types.Address}, len(names)))
	x.add("var _buffer = %s; var _result = _bareArray[%s](%s);", x.call(descriptor), x.typ(t.Elem), strings.Join(sizes, ", "))
	x.add("var _elements = _view[%s](0, _buffer.aligned, 1 << 40);", x.typ(x.universe.Array(t.Elem, 1)))
	x.add("%s _result[%s] = _elements[%s] %s;", loops, strings.Join(indices, ", "), position, strings.Repeat("}", t.Count))
	x.add("c_free(_buffer.allocated); %s _result", after)
}

// record returns a new struct, or nil if it would be too large.
func (c *checker) record(names []string, list []*types.Type) *types.Type {
	fields := make([]types.Field, len(list))
	for i, t := range list {
		fields[i] = types.Field{Name: names[i], Type: t}
	}
	if t := types.NewStruct("_Record", "_Record."+c.uniqueSuffix()); t.Complete(fields) {
		return t
	}
	return nil
}
