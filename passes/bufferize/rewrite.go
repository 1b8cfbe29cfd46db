package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// rewriter turns the tensors of a function into buffers, once every op can work in place.
type rewriter struct {
	*function
	buffers
	constants []pendingConstant
}

// pendingConstant is a memref.get_global that gets its global only if it is still used in the end.
type pendingConstant struct {
	op       memref.GetGlobalOp
	elements ir.ElementsAttr
}

func (f *function) own(buffer *ir.Value) { *ir.At(&f.owned, buffer.ID()) = true }

func (f *function) owns(buffer *ir.Value) bool {
	return buffer.ID() < len(f.owned) && f.owned[buffer.ID()]
}

func (f *function) rewrite() error {
	r := &rewriter{function: f, buffers: buffers{
		alignment: f.settings.alignment, onAllocate: f.own, splats: map[*ir.Value]ir.TypedAttr{}, copiesWithLoops: f.settings.isWhole,
	}}
	var lanes []bool // By value id: whether it was a tensor.
	retype := func(v *ir.Value) {
		if c := f.cells[v.ID()]; c != nil {
			v.SetType(c.buffer())
			*ir.At(&lanes, v.ID()) = true
		} else if f.settings.crossesFunctions && !ir.IsTensor(v.Type()) {
			v.SetType(f.openType(v.Type()))
		}
	}
	eachDefined(f.op, retype)
	f.body.Walk(func(op *ir.Op) {
		if !op.Has(ir.Isolated) {
			eachDefined(op, retype)
		}
	})
	for _, op := range f.work {
		r.before(anchorOf(op))
		r.rewriteOp(op)
	}
	eachJunction(f.body, func(_ *ir.Op, junctions []junction) {
		for _, j := range junctions {
			for _, s := range j.senders {
				r.before(s.op)
				r.conformAll(s.uses(), ir.TypesOf(j.lanes()))
			}
		}
	})
	removeIdleLanes(f.body, func(v *ir.Value) bool { return *ir.At(&lanes, v.ID()) })
	r.sweep()
	for _, c := range r.constants {
		if c.op.Block() != nil {
			c.op.SetAttr("name", ir.SymbolAttr(f.globals.nameOf(c.elements, f.settings.alignment)))
		}
	}
	f.cells, f.work = nil, nil
	return r.err
}

func (r *rewriter) conformAll(uses []ir.Use, types []ir.Type) {
	for i, t := range types {
		uses[i].Set(r.conform(uses[i].Value(), t))
	}
}

func (r *rewriter) rewriteOp(op *ir.Op) {
	if r.decided.idle[op] {
		r.Replace(op, op.Operand(1))
		return
	}
	switch typed := op.Typed().(type) {
	case bufferization.Bufferizable:
		typed.Bufferize(&r.buffers)
	case bufferization.ToTensorOp:
		if isInPlace(typed) {
			r.Replace(op, typed.Buffer())
		} else {
			r.Replace(op, r.clone(typed.Buffer(), op.Result().Type()))
		}
	case bufferization.ToBufferOp:
		r.toBuffer(typed)
	case bufferization.DeallocTensorOp:
		memref.Dealloc(&r.b, ranked(typed.Tensor()))
		op.Erase()
	case ir.DestinationStyle:
		bufferization.DropResults(op)
	default:
		switch {
		case isCall(op):
			r.call(op)
		case op.Has(ir.Returns):
			r.conformAll(op.Operands(), r.signatureTypes(r.outputs, r.results))
			op.RemoveOperands(r.droppedResults()...)
		default:
			r.constant(op)
		}
	}
}

func (r *rewriter) toBuffer(op bufferization.ToBufferOp) {
	buffer, result := op.Tensor(), op.Result()
	if r.decided.givenAway[op.Op] {
		r.onAllocate = nil
		buffer = r.clone(buffer, result.Type())
		r.onAllocate = r.own
	} else if use := result.OnlyUse(); use != nil && use.Op().Def() == bufferization.ToTensorDef && ir.IsTensor(use.Op().Result().Type()) {
		result.SetType(buffer.Type()) // It is on its way back to a tensor that stays, which any layout will do for.
	}
	r.Replace(op.Op, buffer)
}

func (r *rewriter) constant(op *ir.Op) {
	elements, t, splat := op.AttrAt(0).(ir.ElementsAttr), op.Result().Type().(ir.MemRefType), splatOf(op.Result())
	if t.Layout != nil { // It is a broadcast.
		elements = ir.DenseOf(ir.TensorOf(t.Elem), splat)
	}
	buffer := memref.GetGlobal(&r.b, bufferType(elements.Shaped(), nil), "")
	r.constants = append(r.constants, pendingConstant{memref.GetGlobalOp{Op: buffer.Op()}, elements})
	if t.Layout != nil {
		g, _ := memref.GeometryOf(t)
		buffer = memref.Reinterpret(&r.b, t, buffer, g)
	}
	r.splats[buffer] = splat
	r.Replace(op, buffer)
}

func (r *rewriter) call(op *ir.Op) {
	arguments, callee := op.Operands()[firstArgument(op):], r.callee(op)
	if callee == nil {
		r.conformAll(arguments, op.Operand(0).Type().(ir.FunctionType).Inputs.Items())
		for _, result := range op.Results() {
			if r.cells[result.ID()] != nil {
				r.own(result)
			}
		}
		return
	}
	given := ir.ValuesOf(arguments)
	r.conformAll(arguments, r.signatureTypes(callee.inputs, callee.parameters))
	r.after(op)
	for i, t := range r.signatureTypes(callee.outputs, callee.results) {
		switch o, result := callee.outcomeOf(i), op.Results()[i]; {
		case callee.results[i] == nil:
		case o.kind == fresh:
			r.own(result)
		case o.kind == same:
			index := o.arguments[0]
			if passed := arguments[index].Value(); r.needsCopy(given[index], passed.Type()) && callee.contract.arguments[index]&bufferization.Writes != 0 {
				r.Copy(passed, given[index])
			}
			result.ReplaceUses(r.conform(given[index], result.Type()))
			result.SetType(t)
		default:
			*ir.At(&r.borrowed, result.ID()) = true
		}
	}
	dropCallResults(op, callee.droppedResults())
}

// droppedResults returns the results that a function need not give, as they are its arguments.
func (f *function) droppedResults() (positions []int) {
	for i := range f.outputs {
		if f.settings.isWhole && f.outcomeOf(i).kind == same {
			positions = append(positions, i)
		}
	}
	return positions
}

// openType converts the tensors in a type as a function that anyone may call must have them.
func (m *module) openType(t ir.Type) ir.Type {
	switch signature, isFunction := t.(ir.FunctionType); {
	case !mentions(t):
		return t
	case isFunction:
		return ir.FunctionOf(m.signatureTypes(signature.Inputs.Items(), nil), m.signatureTypes(signature.Results.Items(), nil))
	}
	return bufferType(t, m.settings.boundary.of(t))
}

// signatureTypes converts the inputs or outputs of a function, which have cells unless it is only a type.
func (m *module) signatureTypes(types []ir.Type, cells []*cell) []ir.Type {
	converted := make([]ir.Type, len(types))
	for i, t := range types {
		if cells != nil && cells[i] != nil {
			converted[i] = cells[i].buffer()
		} else {
			converted[i] = m.openType(t)
		}
	}
	return converted
}

func (f *function) rewriteSignature() {
	if !f.crossesBoundary() || !f.signatureMentionsTensors() {
		return
	}
	setSignature(f.op, f.signatureTypes(f.inputs, f.parameters), f.signatureTypes(f.outputs, f.results), f.droppedResults())
	all, ok := f.op.Attr("arg_attrs").(ir.ArrayAttr)
	if !ok {
		return
	}
	rest := slices.Clone(all.Items())
	for i := range rest {
		for _, name := range [...]string{bufferization.WritableAttr, bufferization.AccessAttr, bufferization.LayoutAttr} {
			rest[i] = rest[i].(ir.DictAttr).With(name, nil)
		}
	}
	setDictionaries(f.op, "arg_attrs", rest)
}

// sweep erases the views and new buffers that nothing uses, such as those of blank tensors.
func (r *rewriter) sweep() {
	var ops []*ir.Op
	r.body.Walk(func(op *ir.Op) {
		if op.Result() != nil && len(op.Regions()) == 0 {
			ops = append(ops, op)
		}
	})
	for _, op := range slices.Backward(ops) {
		isOurs := op.Def() == memref.AllocDef && r.owns(op.Result())
		if !op.IsUsed() && (isOurs || op.Has(ir.NoMemoryEffect) && (isMemRef(op.Result()) || op.Def() == memref.DimDef)) {
			op.Erase()
		}
	}
}
