package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// module is the bufferization of the functions in one symbol table.
type module struct {
	settings  settings
	functions []*function
	byName    map[string]*function
	globals   globals
	fates     map[*ir.Value]fate // Of the memref parameters that have been asked about.
}

// function is a function on its way from tensors to buffers.
type function struct {
	*module
	op              *ir.Op
	body            *ir.Region
	inputs, outputs []ir.Type // As they were.
	// isValue says that it may be called indirectly.
	isValue bool
	// isOpen says that some callers or the body cannot be seen, so that its signature must follow from its type.
	isOpen           bool
	takesAddresses   bool
	callers, callees []*function

	stays    []bool // By value id: whether it is to remain a tensor.
	ordered  *order
	contract *contract
	decided  plan

	cells               []*cell // By value id.
	parameters, results []*cell // Nil where there is no tensor.
	work                []*ir.Op
	owned               []bool // By value id: whether it is a new buffer that is ours to free.
	// borrowed marks by value id the tensors that calls give without a buffer of their own. A result that
	// was a memref all along is in no tensor's buffer, as a bufferization.to_buffer that is returned is a copy.
	borrowed []bool
}

// eachModule visits the modules in op, and then op.
func eachModule(op *ir.Op, visit func(module *ir.Op) error) error {
	for inner := range op.Regions()[0].Entry().Ops() {
		if inner.Def() == ir.ModuleDef {
			if err := eachModule(inner, visit); err != nil {
				return err
			}
		}
	}
	return visit(op)
}

// survey lists the functions of a module and the calls between them.
func survey(op *ir.Op, s settings) *module {
	m := &module{settings: s, byName: map[string]*function{}, globals: globals{module: op}, fates: map[*ir.Value]fate{}}
	for inner := range op.Regions()[0].Entry().Ops() {
		if typed, ok := inner.Typed().(ir.Function); ok {
			f := &function{module: m, op: inner, body: inner.Regions()[0]}
			f.inputs, f.outputs = typed.Signature()
			m.functions, m.byName[inner.SymbolName()] = append(m.functions, f), f
		}
	}
	for _, f := range m.functions {
		f.body.Walk(func(user *ir.Op) {
			if callee := m.callee(user); callee == nil {
				user.SymbolUses(func(path []string) {
					if named := m.byName[path[0]]; named != nil {
						named.isValue = true
					}
				})
			} else if n := len(callee.callers); n == 0 || callee.callers[n-1] != f {
				callee.callers, f.callees = append(callee.callers, f), append(f.callees, callee)
			}
		})
	}
	for _, f := range m.functions {
		f.isOpen = f.isValue || f.body.Entry() == nil || s.isWhole && (!f.op.IsPrivate() || f.fixesLayouts())
	}
	return m
}

// callee returns the function that an op calls by name, or nil.
func (m *module) callee(op *ir.Op) *function {
	if call, ok := op.Typed().(ir.Call); ok {
		return m.byName[call.Callee()]
	}
	return nil
}

// run takes the module from tensors to buffers, and returns the functions with bodies that had any.
func (m *module) run() (changed []*function, err error) {
	for op := range m.globals.module.Regions()[0].Entry().Ops() {
		if !op.Has(ir.Isolated) && anyValue(op, ir.IsTensor) && !m.settings.allowsUnknown {
			return nil, op.Errorf("cannot be bufferized outside a function")
		}
	}
	for _, f := range m.calleesFirst() {
		if f.body.Entry() != nil && f.mentionsTensors() {
			if changed = append(changed, f); err == nil {
				err = f.prepare()
			}
		}
	}
	if err == nil {
		err = settle(changed)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range changed {
		f.applyPlan()
	}
	m.findLayouts(changed)
	for _, f := range changed {
		if err := f.rewrite(); err != nil {
			return nil, err
		}
	}
	for _, f := range m.functions {
		f.rewriteSignature()
	}
	return changed, nil
}

// calleesFirst returns the functions so that, outside a recursion, each comes after those that it calls.
func (m *module) calleesFirst() (sorted []*function) {
	type visit struct {
		f    *function
		next int
	}
	seen := map[*function]bool{}
	for _, root := range m.functions {
		if seen[root] {
			continue
		}
		seen[root] = true
		for path := []visit{{f: root}}; len(path) > 0; {
			top := &path[len(path)-1]
			if top.next == len(top.f.callees) {
				sorted, path = append(sorted, top.f), path[:len(path)-1]
				continue
			}
			callee := top.f.callees[top.next]
			if top.next++; !seen[callee] {
				seen[callee], path = true, append(path, visit{f: callee})
			}
		}
	}
	return sorted
}

// settle analyses some functions until each keeps the promises that the others rely on. A new promise
// goes all round a recursion before the function that made it is held to it.
func settle(functions []*function) error {
	var pending []*function
	isPending := map[*function]bool{}
	push := func(f *function) {
		if f.ordered != nil && !isPending[f] {
			isPending[f], pending = true, append(pending, f)
		}
	}
	for _, f := range slices.Backward(functions) {
		push(f)
	}
	for len(pending) > 0 {
		f := pending[len(pending)-1]
		pending, isPending[f] = pending[:len(pending)-1], false
		isBroken, err := f.analyze()
		if err != nil {
			return err
		}
		if isBroken {
			push(f)
			for _, caller := range f.callers {
				push(caller)
			}
		}
	}
	return nil
}

// mentions reports whether t is a tensor type, or a function type with one in it.
func mentions(t ir.Type) bool {
	if signature, ok := t.(ir.FunctionType); ok {
		return slices.ContainsFunc(signature.Inputs.Items(), mentions) || slices.ContainsFunc(signature.Results.Items(), mentions)
	}
	return ir.IsTensor(t)
}

// eachDefined visits the results of an op and the arguments of its blocks.
func eachDefined(op *ir.Op, visit func(*ir.Value)) {
	for _, v := range op.Results() {
		visit(v)
	}
	for _, r := range op.Regions() {
		for block := range r.Blocks() {
			for _, v := range block.Args() {
				visit(v)
			}
		}
	}
}

// anyValue reports whether the type of some result of an op, or argument of its blocks, passes a test.
func anyValue(op *ir.Op, test func(ir.Type) bool) (found bool) {
	eachDefined(op, func(v *ir.Value) { found = found || test(v.Type()) })
	return found
}

func (f *function) mentionsTensors() bool {
	found := anyValue(f.op, mentions) || slices.ContainsFunc(f.outputs, mentions)
	f.body.Walk(func(op *ir.Op) { found = found || anyValue(op, mentions) })
	return found
}

// isNeeded reports whether a module has a tensor anywhere, or an op of the bufferization dialect.
func isNeeded(module *ir.Op) bool {
	return module.Any(func(op *ir.Op) bool {
		if f, ok := op.Typed().(ir.Function); ok {
			if inputs, outputs := f.Signature(); slices.ContainsFunc(inputs, mentions) || slices.ContainsFunc(outputs, mentions) {
				return true
			}
		}
		return op.Def().Dialect() == bufferization.Dialect || anyValue(op, mentions)
	})
}
