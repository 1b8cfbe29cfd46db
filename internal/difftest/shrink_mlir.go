package difftest

import (
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/mlirgen"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/symbols"
)

// A change returns the function that simplifies an op in one way, or nil. It need not keep the
// program valid or well defined, as the verifier and the interpreter judge that.
type change func(*ir.Op) func()

func shrinkMLIR(text string, fails func(string) bool) string {
	registry := ir.NewRegistry(ksc.Dialects()...)
	changes := []change{
		dropEffect, takeEdge(0), takeEdge(1), unwrap(0), unwrap(1), dropDeadLanes,
		toConstant(0), toOperand(0), toOperand(1), toOperand(2), toConstant(1), callDirectly, dropResult, dropParameter, mergeBlocks,
	}
	var edits []edit
	for _, c := range changes {
		edits = append(edits, func(text string, first, last int) (string, int) { return c.edit(registry, text, first, last) })
	}
	return shrinkWith(edits, text, fails)
}

func (c change) edit(registry *ir.Registry, text string, first, last int) (edited string, count int) {
	module, err := ir.Parse(ir.NewSource("case.mlir", text), registry)
	if err != nil {
		return "", 0
	}
	places := slices.DeleteFunc(opsOf(module), func(op *ir.Op) bool { return c(op) == nil })
	for _, op := range slices.Backward(places[min(first, len(places)):min(last, len(places))]) {
		if apply := c(op); apply != nil {
			apply()
		}
	}
	var printed strings.Builder
	if first == last || sweep(module) != nil || ir.Print(&printed, module.Op, ir.PrintOptions{}) != nil {
		return "", len(places)
	}
	return printed.String(), len(places)
}

// opsOf lists each op before those in its regions.
func opsOf(module ir.ModuleOp) (ops []*ir.Op) {
	var visit func(*ir.Op)
	visit = func(op *ir.Op) {
		for _, region := range op.Regions() {
			for block := range region.Blocks() {
				for inner := range block.Ops() {
					ops = append(ops, inner)
					visit(inner)
				}
			}
		}
	}
	visit(module.Op)
	return ops
}

// sweep removes what nothing uses or reaches, and verifies the rest.
func sweep(module ir.ModuleOp) error {
	for _, op := range slices.Backward(opsOf(module)) {
		for _, region := range op.Regions() {
			eraseUnreachable(region)
		}
	}
	for _, op := range slices.Backward(opsOf(module)) {
		if op.Has(ir.Symbol) && op.SymbolName() != "main" {
			op.SetAttr("sym_visibility", ir.StringAttr("private"))
		} else if !op.IsUsed() && !op.Has(ir.Terminator) && len(op.Regions()) == 0 && op.IsRemovable() {
			op.Erase()
		}
	}
	if err := ir.Verify(module.Op); err != nil {
		return err
	}
	return symbols.DeadSymbols.New()(module.Op)
}

func eraseUnreachable(region *ir.Region) {
	if region.Entry() == region.Last() {
		return
	}
	reached := map[*ir.Block]bool{}
	ir.WalkDominators(region, func(b *ir.Block) bool { reached[b] = true; return true }, func(bool) {})
	dead := slices.DeleteFunc(slices.Collect(region.Blocks()), func(b *ir.Block) bool { return reached[b] })
	for _, block := range dead {
		for block.Last() != nil {
			block.Last().Erase()
		}
	}
	for _, block := range dead {
		block.Erase()
	}
}

func isFixed(op *ir.Op) bool {
	return op.Has(ir.Terminator) || op.Has(ir.Symbol) || op.Has(ir.ConstantLike) || op.Attr(mlirgen.Guard) != nil
}

func dropEffect(op *ir.Op) func() {
	if isFixed(op) || op.IsUsed() {
		return nil
	}
	return op.Erase
}

// numberBefore makes a number, or an array that is full of it.
func numberBefore(op *ir.Op, t ir.Type, n int64) *ir.Value {
	b := ir.NewBuilder(op.Block())
	b.Before(op)
	if ir.IsA[ir.FloatType](ir.ElementOf(t)) {
		return arith.FloatConstant(b, t, float64(n))
	}
	return arith.IntConstant(b, t, n)
}

// isUsedNumber reports whether a constant could take the place of a value.
func isUsedNumber(v *ir.Value) bool {
	t := v.Type()
	if shaped, ok := t.(ir.Shaped); ok && ir.HasStaticShape(shaped) && !ir.IsA[*ir.MemRefType](t) {
		t = ir.ElementOf(t)
	}
	return v.IsUsed() && ir.IsNumber(t)
}

func toConstant(n int64) change {
	return func(op *ir.Op) func() {
		if isFixed(op) || !slices.ContainsFunc(op.Results(), isUsedNumber) {
			return nil
		}
		return func() {
			for _, result := range op.Results() {
				if isUsedNumber(result) {
					result.ReplaceUses(numberBefore(op, result.Type(), n))
				}
			}
		}
	}
}

// sources returns the values of a type that an op uses, or that its operands were made from.
func sources(op *ir.Op, t ir.Type, depth int) (values []*ir.Value) {
	for _, v := range ir.ValuesOf(op.Operands()) {
		if v.Type() == t {
			values = append(values, v)
		} else if depth > 0 && v.Op() != nil && !isFixed(v.Op()) {
			values = append(values, sources(v.Op(), t, depth-1)...)
		}
	}
	return values
}

func toOperand(i int) change {
	return func(op *ir.Op) func() {
		used := slices.IndexFunc(op.Results(), (*ir.Value).IsUsed)
		if isFixed(op) || used < 0 {
			return nil
		}
		result := op.Results()[used]
		if values := sources(op, result.Type(), 3); i < len(values) {
			return func() { result.ReplaceUses(values[i]) }
		}
		return nil
	}
}

func takeEdge(i int) change {
	return func(op *ir.Op) func() {
		if len(op.Successors()) < 2 {
			return nil
		}
		return func() {
			edge, b := &op.Successors()[i*(len(op.Successors())-1)], ir.NewBuilder(op.Block())
			b.Jump(cf.BrDef, edge.Target(), ir.ValuesOf(edge.Args())...)
			op.Erase()
		}
	}
}

// unwrap puts one run of a region in the place of its op.
func unwrap(i int) change {
	return func(op *ir.Op) func() {
		if isFixed(op) || i >= len(op.Regions()) || !op.Regions()[i].HasOneBlock() {
			return nil
		}
		block := op.Regions()[i].Entry()
		end := block.Last()
		skipped := len(end.Operands()) - len(op.Results())
		if skipped < 0 || !ir.HaveSameTypes(end.Operands()[skipped:], op.Results()) {
			return nil
		}
		// A loop's carried values are its last operands, and its counter starts at the first.
		args := slices.Clone(block.Args())
		for j, arg := range args {
			position := len(op.Operands()) - len(args) + j
			if j == 0 || position < 0 {
				position = 0
			}
			if position >= len(op.Operands()) || op.Operand(position).Type() != arg.Type() {
				return nil
			}
			args[j] = op.Operand(position)
		}
		return func() {
			block.MergeBefore(op, args...)
			for j, result := range op.Results() {
				result.ReplaceUses(end.Operand(skipped + j))
			}
			end.Erase()
			op.Erase()
		}
	}
}

// dropDeadLanes removes what loops and blocks carry in vain. That pass changes no op, so it spares the guards.
func dropDeadLanes(op *ir.Op) func() {
	if _, ok := op.Typed().(ir.Function); !ok {
		return nil
	}
	return func() { _ = scalar.DeadCode.New()(op) } // The verifier finds any harm.
}

// mergeBlocks replaces the only jump to a block with its ops.
func mergeBlocks(op *ir.Op) func() {
	if !op.Has(ir.Jump) || op.Successors()[0].Target().OnlyPredecessor() == nil {
		return nil
	}
	return func() {
		edge := &op.Successors()[0]
		target, args := edge.Target(), ir.ValuesOf(edge.Args())
		edge.Redirect(op.Block())
		target.MergeBefore(op, args...)
		op.Erase()
	}
}

// callDirectly lets the callee's parameters and results be dropped.
func callDirectly(op *ir.Op) func() {
	call, ok := ir.Is[fn.CallIndirectOp](op)
	if !ok {
		return nil
	}
	callee, ok := ir.DefinedBy[fn.ConstantOp](call.Callee())
	if !ok {
		return nil
	}
	return func() {
		b := ir.NewBuilder(op.Block())
		b.Before(op)
		for i, result := range fn.Call(b, ir.TypesOf(op.Results()), callee.Value(), ir.ValuesOf(call.CalleeOperands())...).Results() {
			op.Results()[i].ReplaceUses(result)
		}
		op.Erase()
	}
}

// callsOf returns the direct calls of a func.func.
func callsOf(function *ir.Op) (calls []*ir.Op) {
	return slices.DeleteFunc(opsOf(ir.ModuleOp{Op: function.Parent()}), func(op *ir.Op) bool {
		call, ok := ir.Is[fn.CallOp](op)
		return !ok || call.Callee() != function.SymbolName()
	})
}

func retype(function *ir.Op, inputs, results []ir.Type) {
	function.SetAttr("function_type", ir.TypeAttr{Value: ir.FunctionOf(inputs, results)})
}

func dropParameter(op *ir.Op) func() {
	function, ok := ir.Is[fn.FuncOp](op)
	if !ok {
		return nil
	}
	entry := op.Regions()[0].Entry()
	i := slices.IndexFunc(entry.Args(), func(v *ir.Value) bool { return !v.IsUsed() })
	if i < 0 {
		return nil
	}
	return func() {
		for _, call := range callsOf(op) {
			call.RemoveOperands(i)
		}
		entry.RemoveArgs(i)
		_, results := function.Signature()
		retype(op, ir.TypesOf(entry.Args()), results)
	}
}

func dropResult(op *ir.Op) func() {
	function, ok := ir.Is[fn.FuncOp](op)
	if !ok {
		return nil
	}
	inputs, results := function.Signature()
	calls := callsOf(op)
	for i := range results {
		if slices.ContainsFunc(calls, func(call *ir.Op) bool { return call.Results()[i].IsUsed() }) {
			continue
		}
		return func() {
			for _, call := range calls {
				call.RemoveResults(i)
			}
			for block := range op.Regions()[0].Blocks() {
				if block.Last().Def() == fn.ReturnDef {
					block.Last().RemoveOperands(i)
				}
			}
			retype(op, inputs, slices.Delete(slices.Clone(results), i, i+1))
		}
	}
	return nil
}
