package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/ir"
)

// isTensor reports whether v is a tensor that is to become a buffer.
func (f *function) isTensor(v *ir.Value) bool {
	return ir.IsTensor(v.Type()) && (v.ID() >= len(f.stays) || !f.stays[v.ID()])
}

func (f *function) touchesTensors(op *ir.Op) bool {
	return slices.ContainsFunc(op.Results(), f.isTensor) ||
		slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return f.isTensor(use.Value()) })
}

func makesBlank(op *ir.Op) bool {
	blank, ok := op.Typed().(bufferization.Blank)
	return ok && blank.IsBlank()
}

// prepare leaves the function with only what the analysis knows about.
func (f *function) prepare() error {
	if err := refuseExits(f.body); err != nil {
		return err
	}
	eraseUnreachable(f.body)
	f.simplify()
	removeIdleLanes(f.body, f.isTensor)
	f.confineBroadcasts()
	if f.settings.isOptimizing {
		eliminateEmpties(f.body)
	}
	if err := f.fenceOff(); err != nil {
		return err
	}
	f.ordered = orderOf(f.body)
	return nil
}

func (f *function) simplify() {
	var pending []*ir.Op
	note := func(op *ir.Op) {
		if f.touchesTensors(op) && f.settings.covers(op) {
			pending = append(pending, op)
		}
	}
	f.body.Walk(note)
	b := &ir.Builder{OnCreate: func(op *ir.Op) { pending = append(pending, op) }}
	for i := 0; i < len(pending); i++ {
		op := pending[i]
		if op.Block() == nil {
			continue
		}
		// What is done for one edge must not be done for the others.
		for e := len(op.Successors()) - 1; e >= 0; e-- {
			if edge := &op.Successors()[e]; len(op.Successors()) > 1 && slices.ContainsFunc(edge.Target().Args(), f.isTensor) {
				edge.Split(cf.BrDef)
			}
		}
		if result := op.Result(); result != nil && f.isTensor(result) {
			b.Before(op)
			if simpler := simplified(b, op); simpler != nil {
				result.ReplaceUses(simpler)
				op.Erase()
			}
		}
	}
}

// simplified builds the tensor that an op gives from ops that are easier to bufferize, or returns nil.
func simplified(b *ir.Builder, op *ir.Op) *ir.Value {
	switch typed := op.Typed().(type) {
	case tensor.Decomposable:
		return typed.Decompose(b)
	case arith.SelectOp:
		if typed.Condition().Type() == ir.I1 {
			yield := func(v *ir.Value) func() []*ir.Value { return func() []*ir.Value { return []*ir.Value{v} } }
			return scf.IfElse(b, typed.Condition(), yield(typed.TrueValue()), yield(typed.FalseValue()))[0]
		}
	case ub.PoisonOp:
		t := op.Result().Type().(ir.Shaped)
		shape, _ := t.Sizes()
		sizes := make([]memref.Extent, len(shape))
		for i, size := range shape {
			sizes[i] = memref.Known(max(size, 0))
		}
		return tensor.CastTo(b, t, tensor.EmptyOf(b, t.Element(), sizes))
	}
	return nil
}

// isKnown reports whether an op can be bufferized.
func (f *function) isKnown(op *ir.Op) bool {
	switch {
	case op.Has(ir.Returns) || op == f.op:
		return f.crossesBoundary() || !f.signatureMentionsTensors()
	case len(op.Successors()) > 0:
		return op.Has(ir.Pure)
	case op.Has(ir.Terminator):
		return passesOn(op) && f.isKnown(op.Parent())
	case op.Def().Dialect() == bufferization.Dialect:
		return true
	case !f.settings.covers(op):
		return false
	case op.Has(ir.ConstantLike):
		_, hasElements := op.AttrAt(0).(ir.ElementsAttr)
		return hasElements
	case isCall(op):
		return f.settings.crossesFunctions && (firstArgument(op) > 0 && ir.IsA[ir.FunctionType](op.Operand(0).Type()) || f.callee(op) != nil)
	}
	switch typed := op.Typed().(type) {
	case bufferization.Bufferizable:
		return true
	case tensor.Decomposable:
		return false
	case ir.DestinationStyle:
		writesMemRefs := !slices.ContainsFunc(ir.ValuesOf(typed.Destinations()), f.isTensor)
		return writesMemRefs && len(op.Results()) == 0 || ir.HaveSameTypes(typed.Destinations(), op.Results())
	}
	return flowsOf(op) != nil
}

func (f *function) signatureMentionsTensors() bool {
	return slices.ContainsFunc(f.inputs, mentions) || slices.ContainsFunc(f.outputs, mentions)
}

// crossesBoundary reports whether the function's signature is to have buffers.
func (f *function) crossesBoundary() bool {
	signature, _ := f.op.Attr("function_type").(ir.TypeAttr)
	return f.settings.crossesFunctions && f.settings.covers(f.op) && ir.IsA[ir.FunctionType](signature.Value)
}

// fenceOff keeps the tensors of the ops that cannot be bufferized apart from the rest, with a
// to_buffer and a to_tensor between the two. Of each pair, the one on the far side will remain.
func (f *function) fenceOff() (err error) {
	var unknown []*ir.Op
	var kept []*ir.Value
	consider := func(op *ir.Op) {
		if !f.touchesTensors(op) && !anyValue(op, ir.IsTensor) {
			return
		}
		isKnown := f.isKnown(op)
		eachDefined(op, func(v *ir.Value) {
			switch {
			case !ir.IsTensor(v.Type()):
			case !ir.IsMemRefElement(ir.ElementOf(v.Type())) && err == nil:
				err = op.Errorf("cannot be bufferized, as no memref holds '%s'", ir.ElementOf(v.Type()))
			case !isKnown && (v.Op() != nil || v.Block().IsEntry()):
				*ir.At(&f.stays, v.ID()), kept = true, append(kept, v)
			}
		})
		if !isKnown {
			if unknown = append(unknown, op); err == nil {
				err = f.checkMayStay(op)
			}
		}
	}
	consider(f.op)
	if f.body.Walk(consider); err != nil {
		return err
	}
	var b ir.Builder
	for _, v := range kept {
		f.letIn(&b, v)
	}
	for _, op := range unknown {
		for i := range op.Operands() {
			if v := op.Operand(i); f.isTensor(v) {
				b.Before(anchorOf(op))
				op.SetOperand(i, f.roundTrip(&b, v))
				*ir.At(&f.stays, op.Operand(i).ID()) = true
			}
		}
	}
	return nil
}

func (f *function) checkMayStay(op *ir.Op) error {
	switch {
	case f.settings.allowsUnknown || !f.settings.covers(op):
	case !f.settings.crossesFunctions && (isCall(op) || op == f.op || op.Has(ir.Returns)):
	case op.Has(ir.Elementwise) && ir.IsA[ir.TensorType](op.Result().Type()):
		return op.Errorf("cannot be bufferized; 'convert-elementwise-to-linalg' makes it an op that can")
	default:
		return op.Errorf("cannot be bufferized")
	}
	return nil
}

// letIn gives the ops that will be bufferized a tensor of their own for one that stays.
func (f *function) letIn(b *ir.Builder, v *ir.Value) {
	var uses []*ir.Use
	for use := range v.Uses() {
		if f.isKnown(use.Op()) {
			uses = append(uses, use)
		}
	}
	if uses == nil {
		return
	}
	if v.Op() != nil {
		b.After(anchorOf(v.Op()))
	} else {
		b.Before(v.Block().First())
	}
	inner := f.roundTrip(b, v)
	for _, use := range uses {
		use.Set(inner)
	}
}

func (f *function) roundTrip(b *ir.Builder, v *ir.Value) *ir.Value {
	buffer := bufferization.ToBuffer(b, bufferType(v.Type(), f.settings.unknown.of(v.Type())), v)
	bufferization.ToBufferOp{Op: buffer.Op()}.SetReadOnly(true)
	result := bufferization.ToTensor(b, v.Type(), buffer)
	bufferization.ToTensorOp{Op: result.Op()}.SetRestrict(true)
	return result
}

// applyPlan makes the copies that the analysis has asked for, as tensors with buffers of their own.
func (f *function) applyPlan() {
	var b ir.Builder
	for _, op := range f.ordered.ops {
		for i := range op.Operands() {
			use := &op.Operands()[i]
			if !f.isTensor(use.Value()) {
				continue
			}
			e, isEdited := f.decided.edits[use]
			if !isEdited {
				continue
			}
			switch b.Before(anchorOf(op)); {
			case e.reuse != nil:
				use.Set(e.reuse)
			case e.isBlank && ir.IsA[ir.TensorType](use.Value().Type()):
				use.Set(bufferization.AllocTensor(&b, use.Value().Type(), memref.Dynamics(tensor.Sizes(&b, use.Value())), nil, nil))
			default:
				use.Set(bufferization.AllocTensor(&b, use.Value().Type(), nil, use.Value(), nil))
			}
		}
	}
	for _, op := range f.ordered.ops {
		if f.decided.copiedSlices[op] {
			copySlice(&b, op.Result())
		}
	}
	for _, op := range f.decided.dropped {
		op.Erase()
	}
	f.ordered = nil
}
