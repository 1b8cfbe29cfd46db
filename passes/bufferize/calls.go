package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

// contract is what the callers of a function rely on. A function never frees an argument.
type contract struct {
	arguments []bufferization.Access
	results   []outcome

	// In a recursion: the arguments that each result is yet to be taken for, and how often it has given way.
	guesses  [][]int
	retreats int
}

// Each retreat has the recursion analysed again, so the last goes all the way.
const maxGuesses, maxRetreats = 8, 24

// outcome says where a result is.
type outcome struct {
	kind      outcomeKind
	arguments []int
}

type outcomeKind uint8

const (
	fresh outcomeKind = iota // In a buffer of its own, which the caller takes over.
	same                     // It is the buffer of the one argument.
	part                     // Somewhere in that.
	lent                     // In any of the arguments, or in a constant.
)

func (o outcome) equals(other outcome) bool {
	return o.kind == other.kind && slices.Equal(o.arguments, other.arguments)
}

func isCall(op *ir.Op) bool {
	_, ok := op.Typed().(ir.Call)
	return ok || op.Def() == fn.CallIndirectDef
}

// firstArgument returns the position among a call's operands of its first argument.
func firstArgument(call *ir.Op) int {
	if call.Def() == fn.CallIndirectDef {
		return 1
	}
	return len(call.Operands()) - len(call.Typed().(ir.Call).Arguments())
}

// outcomeOf returns the outcome of a call's result. The callee may be unknown.
func (f *function) outcomeOf(result int) outcome {
	if f == nil {
		return outcome{}
	}
	return f.promise().results[result]
}

// promise returns the function's contract. One that is asked for before the analysis is done, as
// in a recursion, starts from the best that could be, and gives way until the body bears it out.
func (f *function) promise() *contract {
	if f.contract != nil {
		return f.contract
	}
	f.contract = f.emptyContract()
	if f.body.Entry() == nil {
		for i := range f.inputs {
			if access, ok := bufferization.AccessNamed(f.argumentAttr(i, bufferization.AccessAttr)); ok {
				f.contract.arguments[i] = access
			} else {
				f.contract.arguments[i] = bufferization.Reads | bufferization.Writes
			}
		}
	}
	for i := range f.outputs {
		f.contract.guessAgain(i)
	}
	return f.contract
}

// emptyContract lists as guesses for the nth result of a type the nth argument of that type, and some later ones.
func (f *function) emptyContract() *contract {
	c := &contract{arguments: make([]bufferization.Access, len(f.inputs)), results: make([]outcome, len(f.outputs)), guesses: make([][]int, len(f.outputs))}
	ofType := map[ir.Type][]int{}
	for i, t := range f.inputs {
		if !f.isOpen && ir.IsTensor(t) {
			ofType[t] = append(ofType[t], i)
		}
	}
	for i, t := range f.outputs {
		if arguments := ofType[t]; len(arguments) > 0 {
			c.guesses[i], ofType[t] = arguments[:min(len(arguments), maxGuesses)], arguments[1:]
		}
	}
	return c
}

// guessAgain takes a result for the next argument that it could be, or else for a new buffer.
func (c *contract) guessAgain(result int) {
	if c.results[result] = (outcome{}); len(c.guesses[result]) > 0 {
		c.results[result], c.guesses[result] = outcome{same, c.guesses[result][:1]}, c.guesses[result][1:]
	}
}

// mayOverwriteArgument reports whether the function may write the buffer of an argument.
func (f *function) mayOverwriteArgument(i int) bool {
	if access, ok := bufferization.AccessNamed(f.argumentAttr(i, bufferization.AccessAttr)); f.isValue || ok && access&bufferization.Writes == 0 {
		return false
	}
	if writable := f.argumentAttr(i, bufferization.WritableAttr); writable != nil {
		return writable == ir.BoolAttrOf(true)
	}
	return !f.settings.isWhole || f.op.IsPrivate()
}

func (f *function) argumentAttr(i int, name string) ir.Attribute {
	all, _ := f.op.Attr("arg_attrs").(ir.ArrayAttr)
	return all.DictAt(i).Get(name)
}

// analyze finds the function's plan. It reports whether that broke a promise, which it has then replaced.
func (f *function) analyze() (isBroken bool, err error) {
	a, err := f.walk(nil)
	if err == nil && len(a.blamed) > 0 {
		a, err = f.walk(a.blamed)
	}
	if err != nil {
		return false, err
	}
	args := f.body.Entry().Args()
	found := f.emptyContract()
	for i, arg := range args {
		if f.isTensor(arg) && len(a.tenant(arg).reads) > 0 {
			found.arguments[i] |= bufferization.Reads
		}
		if f.isTensor(arg) && a.placeOf(arg).storage.isWritten {
			found.arguments[i] |= bufferization.Writes
		}
	}
	for i := range f.outputs {
		found.results[i] = a.outcome(i)
	}
	if f.contract == nil {
		f.contract = found
	} else {
		isBroken = f.contract.giveWay(found)
	}
	a.makeFresh()
	f.decided = a.plan
	return isBroken, a.err
}

// giveWay weakens the contract towards what was found, and reports whether it changed.
func (c *contract) giveWay(found *contract) (isChanged bool) {
	for i, access := range found.arguments {
		isChanged = isChanged || access&^c.arguments[i] != 0
		c.arguments[i] |= access
	}
	for i, promised := range c.results {
		if promised.kind != fresh && !promised.equals(found.results[i]) {
			c.guessAgain(i)
			isChanged = true
		}
	}
	if !isChanged {
		return false
	}
	if c.retreats++; c.retreats == maxRetreats {
		clear(c.results)
		for i := range c.arguments {
			c.arguments[i] = bufferization.Reads | bufferization.Writes
		}
	}
	return true
}

// outcome returns what all the returns have in common for one result.
func (a *analysis) outcome(result int) outcome {
	if a.isOpen || len(a.returns) == 0 || !a.isTensor(a.returns[0].Operand(result)) {
		return outcome{}
	}
	var places []*place
	for _, op := range a.returns {
		places = append(places, a.placeOf(op.Operand(result)))
	}
	all := borrow(places, position(len(a.ops)))
	if all == nil || all.mayBeLocal || slices.ContainsFunc(all.lenders, func(s *storage) bool { return s.origin != argument }) {
		return outcome{}
	}
	o := outcome{kind: lent}
	for _, s := range all.lenders {
		o.arguments = append(o.arguments, s.index)
	}
	if len(all.lenders) != 1 {
		return o
	}
	switch s := all.lenders[0]; {
	case slices.ContainsFunc(places, func(p *place) bool { return p.storage != s }):
	case slices.ContainsFunc(places, func(p *place) bool { return p != &s.whole }) || !ir.CompatibleShapes(a.inputs[s.index], a.outputs[result]):
		o.kind = part
	default:
		o.kind = same
	}
	return o
}

// makeFresh copies each returned tensor that should have a buffer of its own, and has none.
func (a *analysis) makeFresh() {
	for _, op := range a.returns {
		for i := range op.Operands() {
			if !a.isTensor(op.Operand(i)) || a.contract.results[i].kind != fresh {
				continue
			}
			if s := a.placeOf(op.Operand(i)).storage; s.origin == local && s.claimedBy != op {
				s.claimedBy = op
			} else {
				a.detach(&op.Operands()[i], false)
			}
		}
	}
}

func (a *analysis) call(op *ir.Op) {
	callee, first := a.callee(op), firstArgument(op)
	places := make([]*place, len(op.Operands())-first)
	for i := range places {
		if v := op.Operand(first + i); a.isTensor(v) {
			if places[i] = a.placeOf(v); a.access(op, first+i)&bufferization.Writes != 0 {
				places[i] = a.write(op, first+i, a.access(op, first+i))
			}
		}
	}
	for i, result := range op.Results() {
		if !a.isTensor(result) {
			continue
		}
		var sources []*place
		o := callee.outcomeOf(i)
		for _, index := range o.arguments {
			sources = append(sources, places[index])
		}
		placeFor(o.kind, sources, a.start(op)).house(a.tenant(result), false)
	}
}

// placeFor returns the place of a call's result, given those of the arguments that its outcome names.
func placeFor(kind outcomeKind, sources []*place, born position) *place {
	switch kind {
	case same:
		return sources[0]
	case part:
		p := sources[0].somePart(false)
		p.isSliced = true
		return p
	case lent:
		s := borrow(sources, born)
		if s == nil { // They are too many to keep track of.
			for _, p := range sources {
				p.storage.freeze()
			}
			s = newStorage(borrowed, born, false)
			s.mayBeLocal = true
		}
		return &s.whole
	}
	return newPlace(born)
}
