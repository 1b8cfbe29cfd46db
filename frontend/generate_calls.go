package frontend

import (
	"slices"
	"strconv"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// target is how a function is called.
type target struct {
	op     *ir.OpDef    // The op that stands for the call, if any. Otherwise:
	symbol ir.Attribute // An [ir.SymbolAttr], allocated once for many calls. It is nil for an indirect call.
	// entry names the code whose address a closure holds.
	entry  string
	result *types.Type
	effects
	tailcc, noInline bool
}

func (t *target) symbolName() string { return string(t.symbol.(ir.SymbolAttr)) }

// results returns the types of the function's value, if it has one, and then of its error, if it may throw.
func (t *target) results() []ir.Type {
	if t.throws {
		return append(slices.Clip(typeList(t.result)), ir.Index)
	}
	return typeList(t.result)
}

// call builds one. If it is indirect, the first argument is the address of the code.
func (t *target) call(b *ir.Builder, arguments ...*ir.Value) (op *ir.Op) {
	switch {
	case t.op != nil:
		if op = b.Create(t.op, ir.F64, arguments...); t.op.Eval == nil { // IEEE 754 does not fix its result.
			math.RequireLibm(op)
		}
		return op
	case t.symbol == nil:
		op = b.Create(kaleidoscope.InvokeDef, t.result.IR(), arguments...)
	default:
		op = b.Create(fn.CallDef, t.result.IR(), arguments...)
		if op.SetAttrAt(0, t.symbol); t.noInline {
			fn.CallOp{Op: op}.SetNoInline(true)
		}
	}
	if t.throws {
		op.AddResult(ir.Index)
	}
	if t.tailcc {
		llvm.RequestTailCC(op)
	}
	return op
}

// callRarely builds a call, of a function that does not throw, which is not worth inlining.
func (t *target) callRarely(b *ir.Builder, arguments ...*ir.Value) *ir.Value {
	op := t.call(b, arguments...)
	fn.CallOp{Op: op}.SetNoInline(true)
	return op.Result()
}

// makeError builds a call of a function that only makes an error, or adds to one.
func (t *target) makeError(b *ir.Builder, arguments ...*ir.Value) *ir.Value {
	err := t.callRarely(b, arguments...)
	err.Op().SetDiscardableAttrs(makesError())
	return err
}

var makesError = sync.OnceValue(func() ir.DictAttr { return ir.DictAttr{}.With(kaleidoscope.MakesErrorAttr, ir.UnitAttr{}) })

// closureTarget returns how any function of some type is called as a value. Each takes the owner of its captures last.
func closureTarget(t *types.Type) *target {
	all := effects{throws: true, overwrites: true, overwritesUserMemory: true, hasTailCallChain: true, ownsParams: true}
	return &target{result: t.Elem, effects: all, tailcc: outgrowsRegisters(t.Args, 1)}
}

func (g *generator) call(e *callExpr) *ir.Value {
	base, mark := len(g.arguments), len(g.cleanups)
	if e.function != nil {
		g.indirectArguments(e)
		return g.finishCall(e.loc, closureTarget(typeOf(e.function)), e.isTail, base, mark)
	}
	t := g.target(e.callee)
	if t.ownsParams {
		g.ownAll(e.args)
		return g.finishCall(e.loc, t, e.isTail, base, mark)
	}
	isTail := e.isTail
	for _, arg := range e.args {
		v := g.borrow(arg).Value
		g.arguments = append(g.arguments, v)
		g.shareCleanupsBeyond(maxRepeatedTemporaries)
		// A function that lends is left only those of its own tail calls that pass what it was lent.
		isTail = isTail && (!typeOf(arg).HasOwners() || t.symbol == g.self.symbol)
	}
	return g.finishCall(e.loc, t, isTail, base, mark)
}

func (g *generator) indirectArguments(e *callExpr) {
	mark, closure := len(g.cleanups), g.own(e.function)
	g.keep(closure)
	code := kaleidoscope.Get(g.at(e.loc), closure, kaleidoscope.Address)
	g.guard(e.loc, e.callee, compared(arith.IntNE, code, g.index(0)))
	g.arguments = append(g.arguments, code)
	g.ownAll(e.args)
	g.arguments, g.cleanups = append(g.arguments, kaleidoscope.Get(g.at(e.loc), closure, kaleidoscope.Owner)), g.cleanups[:mark]
}

// finishCall builds a call on the arguments above base, which the cleanups above a mark keep alive.
func (g *generator) finishCall(loc ir.Loc, t *target, isTail bool, base, mark int) *ir.Value {
	b := g.at(loc)
	// Only a series of tail calls that need not end has to give up its frames, and so its places in a call stack.
	leaves := isTail && t.hasTailCallChain && t.throws == g.self.throws && len(g.cleanups) > 0
	if leaves {
		g.releaseAbove(0)
	}
	op := t.call(b, g.arguments[base:]...)
	if g.arguments = g.arguments[:base]; t.overwrites && g.function.mayLoseBorrowsTo(t.effects) {
		g.overwrites++
	}
	var result *ir.Value
	if t.result.IR() != nil {
		result = op.Results()[0]
	}
	if leaves {
		kaleidoscope.Exit(b, g.end, op.Results()...)
		result = g.zero(t.result.IR()) // Even a use that nothing reaches would stand between the call and the return.
	} else if t.throws {
		err := op.Results()[len(op.Results())-1]
		g.guardWith(arith.CmpI(b, arith.IntEQ, err, g.index(0)), func() { g.raise(loc, err) })
	}
	return g.unwind(mark, result)
}

// capturesOf returns the type of what a function with no name has captured.
func capturesOf(f *function) kaleidoscope.StructType {
	members := make([]kaleidoscope.Member, len(f.captures))
	for i, v := range f.captures {
		if members[i] = (kaleidoscope.Member{Name: v.name.text + "." + strconv.Itoa(i), Type: v.typ.IR()}); v.isBoxed() {
			members[i].Type = kaleidoscope.PointerType{Elem: kaleidoscope.ByName(v.typ.IR())}
		}
	}
	t, _ := kaleidoscope.StructOf(f.symbol.link, members...) // The checker has weighed them.
	return t
}

func (g *generator) closure(e *lambdaExpr) *ir.Value {
	b := g.at(e.loc)
	owner := g.index(0)
	if captures := e.function.captures; len(captures) > 0 {
		values := make([]*ir.Value, len(captures))
		for i, v := range captures {
			if values[i] = g.locals[v.outer.slot].box; values[i] == nil {
				values[i] = g.read(g.locals[v.outer.slot].place)
			}
		}
		all := kaleidoscope.Pack(b, capturesOf(e.function), values...)
		kaleidoscope.Retain(b, all)
		owner = kaleidoscope.Get(b, g.box(all), kaleidoscope.Owner)
	}
	return kaleidoscope.Pack(b, e.typ.IR(), owner, kaleidoscope.Code(b, g.target(e.callee).entry))
}

// openClosure declares what the function has captured, which lasts for as long as it keeps their owner.
func (g *generator) openClosure(owner *ir.Value) {
	if len(g.function.captures) == 0 {
		return
	}
	t := capturesOf(g.function)
	g.keep(owner)
	all := g.read(kaleidoscope.Pointee(g.b, t, g.boxAt(kaleidoscope.PointerType{Elem: kaleidoscope.ByName(t)}, owner)))
	for i, v := range g.function.captures {
		l, captured := &g.locals[v.slot], kaleidoscope.Get(g.b, all, t.Members()[i].Name)
		if v.isBoxed() {
			l.box, l.place = captured, kaleidoscope.Pointee(g.b, v.typ.IR(), captured)
			g.nameVariable(v, 0, captured)
		} else {
			l.place = g.nameVariable(v, 0, captured)
		}
	}
}
