package ksc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/runner"
)

func isScalar(t ir.Type) bool {
	return t == ir.F32 || t == ir.F64 || ir.IntegerWidth(t) > 0 && ir.IntegerWidth(t) <= 64
}

// This file makes an MLIR program runnable, as mlir-runner does.

// addEntry gives the module that defines the main function an [Entry], which calls that
// between the module's constructors and destructors and prints its result.
func (o Options) addEntry(modules []ir.ModuleOp) error {
	name := cmp.Or(o.Main, "main")
	var defined []string
	for _, module := range modules {
		symbols := definedFunctions(module)
		main := symbols[name]
		if main == nil {
			defined = slices.AppendSeq(defined, maps.Keys(symbols))
			continue
		}
		result, err := o.resultOf(main)
		if err != nil {
			return err
		}
		if len(modules) == 1 {
			// Nothing else can call them, so they may be inlined and dropped.
			for _, op := range symbols {
				op.SetAttr("sym_visibility", ir.StringAttr("private"))
			}
		}
		o.buildEntry(module, main, result)
		return nil
	}
	return fmt.Errorf("there is no function '%s' to run%s", name, cmp.Or(ir.Suggest(name, defined), "; name one with -e"))
}

// resultOf returns the type of what the main function gives, or nil.
func (o Options) resultOf(main *ir.Op) (result ir.Type, err error) {
	inputs, results := main.Typed().(ir.Function).Signature()
	actual := "void"
	if len(results) > 0 {
		result, actual = results[0], results[0].String()
	}
	switch {
	case len(inputs) > 0:
		return nil, main.Loc().Errorf("'%s' cannot be run, because it takes arguments", main.SymbolName())
	case len(results) > 1 || result != nil && !isScalar(result):
		return nil, main.Loc().Errorf("'%s' cannot be run: it must return nothing, or one integer, f32 or f64", main.SymbolName())
	case o.MainResult != "" && o.MainResult != actual:
		return nil, main.Loc().Errorf("'%s' returns %s, not %s", main.SymbolName(), actual, o.MainResult)
	}
	return result, nil
}

func (o Options) buildEntry(module ir.ModuleOp, main *ir.Op, result ir.Type) {
	b := ir.NewBuilder(module.Body())
	b.Loc = module.Loc()
	entry := llvm.Func(b, Entry, llvm.FuncOf(llvm.Void, nil, false))
	b.AtEnd(entry.AddEntry())
	symbols := ir.Symbols(module.Op)
	call := func(name string, result ir.Type, arguments ...*ir.Value) *ir.Value {
		if symbols[name] == nil {
			b.Within(module.Body(), func() {
				symbols[name] = llvm.Func(b, name, llvm.FuncOf(llvm.Void, ir.TypesOf(arguments), false)).Op
			})
		}
		var op *ir.Op
		if symbols[name].Def() == llvm.FuncDef {
			op = llvm.Call(b, result, arguments...).Op
		} else {
			op = b.Create(fn.CallDef, result, arguments...)
		}
		op.SetAttr("callee", ir.SymbolAttr(name))
		op.SetAttr("no_inline", ir.UnitAttr{})
		return op.Result()
	}
	for _, name := range takeStructors(module, llvm.GlobalCtorsDef) {
		call(name, nil)
	}
	if result == nil {
		call(main.SymbolName(), nil)
	} else {
		value := call(main.SymbolName(), result)
		if lowered := llvm.ConvertType(result); lowered != result {
			value = ir.UnrealizedCast(b, []ir.Type{lowered}, value).Result()
		}
		if o.MainResult == "" {
			call(runner.Flush, nil)
		}
		b.Loc = main.Loc()
		printer, wide := widenResult(b, value)
		call(printer, nil, wide)
	}
	for _, name := range slices.Backward(takeStructors(module, llvm.GlobalDtorsDef)) {
		call(name, nil)
	}
	llvm.Return(b, nil)
}

// widenResult returns the function that prints a result, and its argument.
func widenResult(b *ir.Builder, value *ir.Value) (printer string, wide *ir.Value) {
	switch value.Type() {
	case ir.F32:
		return "ksc.print_float_result", llvm.FPExt(b, ir.F64, value)
	case ir.F64:
		return "ksc.print_float_result", value
	case ir.I1:
		return "ksc.print_integer_result", llvm.ZExt(b, ir.I64, value)
	case ir.I64:
		return "ksc.print_integer_result", value
	default:
		return "ksc.print_integer_result", llvm.SExt(b, ir.I64, value)
	}
}

// takeStructors erases the module's lists of constructors, or of destructors, and
// returns their functions by rising priority.
func takeStructors(module ir.ModuleOp, list *ir.OpDef) (names []string) {
	byPriority := map[int64][]string{}
	for op := range module.Body().Ops() {
		if op.Def() != list {
			continue
		}
		functions, priorities := op.AttrAt(0).(ir.ArrayAttr), op.AttrAt(1).(ir.ArrayAttr)
		for i, function := range functions.Items() {
			priority := priorities.Items()[i].(ir.IntegerAttr).Int().Signed()
			byPriority[priority] = append(byPriority[priority], string(function.(ir.SymbolAttr)))
		}
		op.Erase()
	}
	for _, priority := range slices.Sorted(maps.Keys(byPriority)) {
		names = append(names, byPriority[priority]...)
	}
	return names
}
