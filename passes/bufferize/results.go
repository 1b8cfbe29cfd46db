package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// setSignature gives a function other types, without the results at some rising positions.
func setSignature(function *ir.Op, inputs, outputs []ir.Type, dropped []int) {
	function.SetAttr("function_type", ir.TypeAttr{Value: ir.FunctionOf(inputs, without(outputs, dropped))})
	dropResultAttrs(function, dropped)
}

func dropCallResults(call *ir.Op, dropped []int) {
	if dropped != nil {
		call.RemoveResults(dropped...)
		dropResultAttrs(call, dropped)
	}
}

func dropResultAttrs(op *ir.Op, dropped []int) {
	if all, ok := op.Attr("res_attrs").(ir.ArrayAttr); ok && dropped != nil {
		setDictionaries(op, "res_attrs", without(all.Items(), dropped))
	}
}

// setDictionaries sets the attributes of the arguments or the results of op, or unsets them if there are none.
func setDictionaries(op *ir.Op, name string, all []ir.Attribute) {
	if op.SetAttr(name, nil); slices.ContainsFunc(all, func(a ir.Attribute) bool { return a != ir.DictAttr{} }) {
		op.SetAttr(name, ir.ArrayAttrOf(all...))
	}
}

// revision is a function whose signature a pass may change, with the ops that must change too.
type revision struct {
	*function
	returns, calls []*ir.Op
}

// revisions returns the functions of a module that are only called by name, callees first.
func revisions(op *ir.Op) (all []*revision) {
	m := survey(op, settings{crossesFunctions: true})
	of := map[*function]*revision{}
	for _, f := range m.calleesFirst() {
		if of[f] = (&revision{function: f}); !f.isValue && f.crossesBoundary() {
			all = append(all, of[f])
		}
	}
	for _, f := range m.functions {
		f.body.Walk(func(op *ir.Op) {
			if callee := m.callee(op); callee != nil {
				of[callee].calls = append(of[callee].calls, op)
			} else if op.Has(ir.Returns) {
				of[f].returns = append(of[f].returns, op)
			}
		})
	}
	return all
}

// dropEquivalentResults takes from each private function the memref results that are its arguments.
func dropEquivalentResults(module *ir.Op) error {
	var r buffers
	for _, f := range revisions(module) {
		var dropped []int
		for i := range f.outputs {
			index := f.argumentReturned(i)
			if index < 0 || !f.op.IsPrivate() {
				continue
			}
			dropped = append(dropped, i)
			for _, call := range f.calls {
				r.after(call)
				buffer := call.Operand(firstArgument(call) + index)
				if buffer.Type() != f.outputs[i] {
					buffer = memref.Cast(&r.b, f.outputs[i], buffer)
				}
				call.Results()[i].ReplaceUses(buffer)
			}
		}
		f.drop(f.inputs, dropped)
	}
	return nil
}

// argumentReturned returns the position of the memref argument that a result always is, or a cast of; or else -1.
func (f *revision) argumentReturned(result int) int {
	index := -1
	for _, op := range f.returns {
		v := op.Operand(result)
		if cast, ok := ir.DefinedBy[memref.CastOp](v); ok {
			v = cast.Source()
		}
		if !isMemRef(v) || v.Op() != nil || v.Block() != f.body.Entry() || index >= 0 && v.Index() != index {
			return -1
		}
		index = v.Index()
	}
	return index
}

// drop takes some results away from the function, its returns and its calls.
func (f *revision) drop(inputs []ir.Type, results []int) {
	if results == nil {
		return
	}
	setSignature(f.op, inputs, f.outputs, results)
	for _, op := range f.returns {
		op.RemoveOperands(results...)
	}
	for _, call := range f.calls {
		dropCallResults(call, results)
	}
}

// outParameters is the pass that has callers provide the buffers for results.
type outParameters struct {
	marksResults, hoistsAllocs, changesPublic bool
}

func (o outParameters) run(module *ir.Op) error {
	var r buffers
	for _, f := range revisions(module) {
		var moved []int
		inputs := slices.Clone(f.inputs)
		for i, t := range f.outputs {
			if !ir.IsMemRef(t) || !f.op.IsPrivate() && !o.changesPublic {
				continue
			}
			ranked, ok := t.(ir.MemRefType)
			if !ok || len(f.calls) > 0 && !ir.HasStaticShape(ranked) {
				return f.op.Errorf("has a result of type '%s', whose size its callers cannot know", t)
			}
			moved, inputs = append(moved, i), append(inputs, t)
			o.move(&r, f, i, ranked)
		}
		if moved == nil {
			continue
		}
		f.drop(inputs, moved)
		for _, op := range append(f.calls, f.op) {
			o.extendArgumentAttrs(op, op == f.op, len(f.inputs), len(moved))
		}
	}
	return r.err
}

// move gives a function one more argument, which takes the place of a result.
func (o outParameters) move(r *buffers, f *revision, result int, t ir.MemRefType) {
	if entry := f.body.Entry(); entry != nil {
		out := entry.AddArg(t)
		for _, op := range f.returns {
			v := op.Operand(result)
			if o.hoistsAllocs && v.Op() != nil && isAlloc(v) && v.Block() == entry && len(f.returns) == 1 && ir.HasStaticShape(t) {
				v.ReplaceUses(out)
				v.Op().Erase()
			} else {
				r.before(op)
				r.Copy(v, out)
			}
		}
	}
	for _, call := range f.calls {
		r.before(call)
		if buffer := r.allocateFitted(t, memref.Extents(t.Shape.Items(), nil)); buffer != nil {
			buffer = r.conform(buffer, t)
			call.AddOperands(buffer)
			call.Results()[result].ReplaceUses(buffer)
		}
	}
}

func (o outParameters) extendArgumentAttrs(op *ir.Op, isFunction bool, had, added int) {
	all := slices.Repeat([]ir.Attribute{ir.DictAttr{}}, had+added)
	if old, ok := op.Attr("arg_attrs").(ir.ArrayAttr); ok {
		copy(all, old.Items())
	}
	for i := had; i < len(all) && isFunction && o.marksResults; i++ {
		all[i] = ir.DictAttr{}.With("bufferize.result", ir.UnitAttr{})
	}
	setDictionaries(op, "arg_attrs", all)
}
