package llvm

import (
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// A function with the attribute llvm.emit_c_interface has a twin that suits C. The twin takes
// each memref as the address of its descriptor, and leaves a result that is a struct at an
// address that it takes first. Whichever of the two has no body of its own calls the other.

// RequestCWrappers asks for a C interface for every func.func.
var RequestCWrappers = &passes.Pass{Name: "llvm-request-c-wrappers", Summary: "mark each function " + fn.EmitCInterface, New: func() passes.Runner {
	return func(op *ir.Op) error {
		if op.Def() == fn.FuncDef {
			op.SetAttr(fn.EmitCInterface, ir.UnitAttr{})
		}
		return nil
	}
}}

// addCInterface joins a lowered function, which had the source type, with its twin if it has one.
func addCInterface(function FuncOp, source ir.FunctionType) error {
	switch {
	case function.DiscardableAttrs().Get(fn.EmitCInterface) == nil:
	case function.IsVariadic():
		return function.Errorf("cannot be lowered: a variadic function has no C interface")
	case function.Body().Entry() == nil:
		callCInterface(function, source.Inputs.Items())
	default:
		offerCInterface(function, source.Inputs.Items())
	}
	return nil
}

// resultOf returns the type of the result, or nil.
func resultOf(t FuncType) ir.Type {
	if t.Results.Len() == 0 {
		return nil
	}
	return t.Result()
}

// callCInterface gives a declaration a body that calls its twin.
func callCInterface(function FuncOp, inputs []ir.Type) {
	b := ir.NewBuilder(function.AddEntry())
	b.Loc = function.Loc()
	function.SetLinkage(Private)
	params, result := b.Block().Args(), resultOf(function.Type())
	var arguments []*ir.Value
	for _, input := range inputs {
		count, argument := len(passedTypes(input)), params[0]
		if ir.IsMemRef(input) {
			argument = spill(b, structOf(b, input, params[:count]), false)
		}
		arguments, params = append(arguments, argument), params[count:]
	}
	twin := fn.CInterfacePrefix + function.SymName()
	if !ir.IsA[StructType](result) {
		Return(b, callExternal(b, function.Op, twin, result, arguments...))
		return
	}
	slot := Alloca(b, result, word(b, 1))
	callExternal(b, function.Op, twin, nil, append([]*ir.Value{slot}, arguments...)...)
	Return(b, Load(b, result, slot))
}

// offerCInterface requests a twin that calls the function.
func offerCInterface(function FuncOp, inputs []ir.Type) {
	name, result, convention, loc := function.SymName(), resultOf(function.Type()), function.CConv(), function.Loc()
	function.Request(fn.CInterfacePrefix+name, func(b *ir.Builder) {
		var params []ir.Type
		returned := orVoid(result)
		if ir.IsA[StructType](result) {
			params, returned = append(params, Ptr), Void
		}
		for _, input := range inputs {
			if ir.IsMemRef(input) {
				input = Ptr
			}
			params = append(params, ConvertType(input))
		}
		entry := Func(b, fn.CInterfacePrefix+name, FuncOf(returned, params, false)).AddEntry()
		b = ir.NewBuilder(entry)
		b.Loc = loc
		var arguments []*ir.Value
		for i, param := range entry.Args()[len(params)-len(inputs):] {
			if ir.IsMemRef(inputs[i]) {
				arguments = append(arguments, fieldsOf(b, inputs[i], Load(b, ConvertType(inputs[i]), param))...)
			} else {
				arguments = append(arguments, param)
			}
		}
		call := Call(b, result, arguments...)
		call.SetCallee(name)
		call.SetCConv(convention)
		if ir.IsA[StructType](result) {
			Store(b, call.Result(), entry.Args()[0])
			Return(b, nil)
		} else {
			Return(b, call.Result())
		}
	})
}
