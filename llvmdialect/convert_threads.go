package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Share names a function that the driver supplies:
//
//	(task: ptr, closure: ptr, count: i64, width: i64, grain: i64) -> i64
//
// It runs task(closure, start, end) for each chunk, as threads.share says. A task returns zero, or the address of the report
// of a failed assertion. Share returns that of the first chunk that has one, or zero, or else [Declined] without running any.
const Share = "ksc.threads.share"

// Declined is the result of [Share] that leaves the whole loop to its caller.
const Declined = -1

const taskPrefix = "ksc.loop."

// IsTask reports whether a function was the body of a threads.share.
func IsTask(function *ir.Op) bool { return strings.HasPrefix(function.SymbolName(), taskPrefix) }

// The passes that make a function of the body of each threads.share, once all else is in this dialect. With
// ConvertThreads the module stands alone: it has a weak [Share] that always declines.
var (
	ConvertThreads           = threadsConversion(true)
	ConvertThreadsForBackEnd = threadsConversion(false)
)

func threadsConversion(standsAlone bool) *passes.Pass {
	return &passes.Pass{
		Name: "convert-threads-to-llvm", Summary: "makes a function of each loop that threads share",
		Lowers: []*ir.Dialect{threads.Dialect}, Creates: []*ir.Dialect{Dialect},
		New: func() passes.Runner {
			return func(function *ir.Op) error {
				if !function.Regions()[0].Arena().MayHold(threads.Dialect) {
					return nil
				}
				return (&outliner{function: function, standsAlone: standsAlone}).run()
			}
		},
	}
}

// An outliner turns the body of a threads.share into a task. The closure is a struct in the caller's
// frame, which has a field for each result and then the values that the body uses.
type outliner struct {
	function    *ir.Op
	standsAlone bool
	cloner      ir.Cloner

	op       threads.ShareOp
	isSeen   map[*ir.Value]bool
	captured []*ir.Value
	remade   []*ir.Op // Those that the task repeats rather than be given, each after those that it uses.
	closure  StructType
}

func (o *outliner) run() (err error) {
	var all []*ir.Op
	o.function.Regions()[0].Walk(func(op *ir.Op) {
		if op.Def() != threads.ShareDef {
			return
		}
		all = append(all, op)
		if op.Parent() != o.function || o.function.Def() != FuncDef {
			err = op.Errorf("can be lowered only where it stands directly in an 'llvm.func'")
		}
	})
	for i, op := range slices.Backward(all) { // Splitting a block takes time for each op after the split.
		if err == nil {
			err = o.outline(threads.ShareOp{Op: op}, fmt.Sprint(taskPrefix, o.function.SymbolName(), ".", i))
		}
	}
	return err
}

func (o *outliner) outline(op threads.ShareOp, name string) error {
	o.op, o.isSeen, o.captured, o.remade = op, map[*ir.Value]bool{}, nil, nil
	op.Body().Walk(func(inner *ir.Op) {
		for _, use := range inner.Operands() {
			if v := use.Value(); v.Block().Region() == op.Block().Region() {
				const broadcastDepth = 2
				o.need(v, broadcastDepth)
			}
		}
	})
	fields := ir.TypesOf(slices.Concat(op.Results(), o.captured))
	if i := slices.IndexFunc(fields, func(t ir.Type) bool { return !isCompatible(t) }); i >= 0 {
		return op.Errorf("cannot be lowered while its body uses a value of type '%s'", fields[i])
	}
	o.closure = StructOf(false, fields...)
	body, mayFail := o.taskBody()
	loc := op.Loc()
	// A task is more of its function, both to a debugger and in the report of a fault.
	for caller, isInlined := loc.Caller(); isInlined; caller, isInlined = loc.Caller() {
		loc = caller
	}
	if loc.Source() == nil || loc.Scope() == nil && o.function.Loc().Scope() != nil {
		loc = o.function.Loc()
	}
	o.function.Request(name, func(b *ir.Builder) {
		b.Loc = loc
		task := Func(b, name, FuncOf(ir.I64, []ir.Type{Ptr, ir.I64, ir.I64}, false))
		task.SetLinkage(Internal)
		new(ir.Cloner).Region(task.Body(), body)
	})
	o.call(name, mayFail)
	return nil
}

// need notes a value from outside. Constants are made again, so that they can be folded, and so are
// vectors, which are mostly a scalar in every lane.
func (o *outliner) need(v *ir.Value, depth int) {
	if o.isSeen[v] {
		return
	}
	o.isSeen[v] = true
	op := v.Op()
	if op == nil || !op.Has(ir.Pure) || len(op.Results()) != 1 ||
		len(op.Operands()) > 0 && (depth == 0 || op.Def() != ShuffleVectorDef && op.Def() != InsertElementDef) {
		o.captured = append(o.captured, v)
		return
	}
	for _, use := range op.Operands() {
		o.need(use.Value(), depth-1)
	}
	o.remade = append(o.remade, op)
}

func (o *outliner) field(b *ir.Builder, closure *ir.Value, i int) *ir.Value {
	return GEP(b, o.closure, []int64{0, int64(i)}, closure)
}

// taskBody returns a copy of the body that uses nothing outside itself.
func (o *outliner) taskBody() (body *ir.Region, mayFail bool) {
	body = ir.NewRegion()
	entry := body.AddBlock(Ptr, ir.I64, ir.I64)
	b, closure := ir.NewBuilder(entry), entry.Args()[0]
	b.Loc = o.op.Loc()
	o.cloner.Reset()
	for i, v := range o.captured {
		o.cloner.Map(v, Load(b, v.Type(), o.field(b, closure, len(o.op.Results())+i)))
	}
	for _, op := range o.remade {
		copied := b.Create(op.Def(), op.Result().Type())
		for _, use := range op.Operands() {
			copied.AddOperands(o.cloner.Lookup(use.Value()))
		}
		copied.CopyAttrsFrom(op)
		o.cloner.Map(op.Result(), copied.Result())
	}
	end := Unreachable(b)
	o.cloner.Region(body, o.op.Body())
	entry.Next().MergeBefore(end.Op, entry.Args()[1:]...)
	end.Erase()

	for block := range body.Blocks() {
		last := block.Last()
		b.Before(last)
		if call, ok := ir.Is[CallOp](last.Prev()); ok && last.Def() == UnreachableDef && call.Callee() == Fail {
			Return(b, PtrToInt(b, ir.I64, call.Operand(0))) // Only the first failure in the order of the loop is to be reported.
			call.Erase()
			last.Erase()
			mayFail = true
		} else if last.Def() == threads.YieldDef {
			for i, part := range last.Operands() {
				kind, _ := o.op.Combiner(i)
				AtomicRMW(b, atomicOfKind[kind], AcquireRelease, o.field(b, closure, i), part.Value())
			}
			Return(b, word(b, 0))
			last.Erase()
		}
	}
	return body, mayFail
}

// call replaces the op with code that offers the task to the pool, or else runs it.
func (o *outliner) call(task string, mayFail bool) {
	op, b := o.op, new(ir.Builder)
	b.AtStart(o.function.Regions()[0].Entry())
	b.Loc = o.function.Loc()
	closure := Alloca(b, o.closure, word(b, 1))
	rest := op.SplitAfter()
	newBlock := func(types ...ir.Type) *ir.Block {
		block := rest.Region().AddBlock(types...)
		block.MoveBefore(rest)
		return block
	}
	offer, alone, done := newBlock(), newBlock(), newBlock(ir.I64)

	b.Before(op.Op)
	for i, v := range slices.Concat(ir.ValuesOf(op.Initial()), o.captured) {
		Store(b, v, o.field(b, closure, i))
	}
	CondBr(b, ICmp(b, arith.IntUGT, op.Width(), word(b, 1)), offer, nil, alone)

	b.AtEnd(offer)
	if o.standsAlone {
		o.function.Request(Share, defineDecliningShare)
	}
	outcome := callExternal(b, o.function, Share, ir.I64, ownAddressOf(b, task), closure, op.Count(), op.Width(), word(b, op.Grain()))
	CondBr(b, ICmp(b, arith.IntEQ, outcome, word(b, Declined)), alone, nil, done, outcome)

	b.AtEnd(alone)
	whole := Call(b, ir.I64, closure, word(b, 0), op.Count())
	whole.SetCallee(task)
	Br(b, done, whole.Result())

	b.AtEnd(done)
	for i, result := range op.Results() {
		result.ReplaceUses(Load(b, result.Type(), o.field(b, closure, i)))
	}
	if op.Erase(); !mayFail {
		Br(b, rest)
		return
	}
	report, failed := done.Args()[0], rest.Region().AddBlock()
	CondBr(b, ICmp(b, arith.IntEQ, report, word(b, 0)), rest, nil, failed)
	b.AtEnd(failed)
	callExternal(b, o.function, Fail, nil, IntToPtr(b, Ptr, report))
	Unreachable(b)
}

func defineDecliningShare(b *ir.Builder) {
	share := Func(b, Share, FuncOf(ir.I64, []ir.Type{Ptr, Ptr, ir.I64, ir.I64, ir.I64}, false))
	share.SetLinkage(Weak)
	b.AtEnd(share.AddEntry())
	Return(b, word(b, Declined))
}
