package thunks

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Leaving a scope in the ordinary way calls each destructor directly, in a chain of blocks that all exits share.
// A landing pad cannot share code with those in other regions, so the objects are also linked in a list on the
// stack, and a pad only hands that to ksc.ffi.destroy. Thus the code grows with calls plus objects, not their product.

// The words of an entry of the list.
const (
	olderWord = iota * wordSize
	objectWord
	destructorWord
	entrySize
)

// A stage is the state of a scope between two registrations.
type stage struct {
	alive *ir.Value // The newest entry of the list, or nil.
	exit  *ir.Block // It takes the scope's results.
}

// lowerScopes lowers those in a region, during which some objects may be alive, and makes its calls ready to destroy them.
func (l *lowering) lowerScopes(r *ir.Region, alive *ir.Value) error {
	for block := range r.Blocks() {
		for op := range block.Ops() {
			if err := l.protect(op, alive); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lowering) protect(op *ir.Op, alive *ir.Value) error {
	switch typed := op.Typed().(type) {
	case ffi.ScopeOp:
		return l.lowerScope(typed, alive)
	case ffi.CallOp:
		l.alive[op] = alive
	case llvm.InvokeOp:
		if alive != nil {
			return op.Errorf("cannot be lowered inside an 'ffi.scope' that has objects to destroy; use 'ffi.try_call'")
		}
	case ir.Call:
		if alive != nil && l.mayThrow(typed.Callee()) {
			return l.protectOwnCall(op, alive)
		}
	}
	for _, r := range op.Regions() {
		if err := l.lowerScopes(r, alive); err != nil {
			return err
		}
	}
	return nil
}

func (l *lowering) lowerScope(op ffi.ScopeOp, alive *ir.Value) error {
	b, body, types := &l.Builder, op.Body(), ir.TypesOf(op.Results())
	order, _ := op.Order()
	addExit := func(build func(results []*ir.Value)) *ir.Block {
		exit := body.AddBlock(types...)
		l.Within(exit, func() { build(exit.Args()) })
		return exit
	}
	l.Loc = op.Loc()
	stages := map[*ir.Op]stage{nil: {alive, addExit(func(results []*ir.Value) { scf.Yield(b, results...) })}}
	for _, entered := range order {
		now := stages[entered.Newest]
		for inner := range entered.Block.Ops() {
			switch l.Before(inner); {
			case inner.Def() == ffi.YieldDef:
				cf.Br(b, now.exit, ir.ValuesOf(inner.Operands())...)
				inner.Erase()
			case ffi.IsRegistration(inner):
				destructor := ffi.FuncOp{Op: l.declarations[string(inner.Attr("destructor").(ir.SymbolAttr))]}
				older := now
				now.alive = l.register(inner, destructor, older.alive)
				now.exit = addExit(func(results []*ir.Value) {
					l.alive[ffi.CallFunc(b, destructor, nil, inner.Operand(0))] = older.alive
					cf.Br(b, older.exit, results...)
				})
				stages[inner] = now
				inner.Erase()
			default:
				if err := l.protect(inner, now.alive); err != nil {
					return err
				}
			}
		}
	}
	op.Become(scf.ExecuteRegionDef)
	return nil
}

// register constructs an object, if op says to, and returns the list with that in front.
func (l *lowering) register(op *ir.Op, destructor ffi.FuncOp, older *ir.Value) *ir.Value {
	b := &l.Builder
	if construct, ok := ir.Is[ffi.ConstructOp](op); ok {
		l.alive[ffi.CallFunc(b, ffi.FuncOp{Op: l.declarations[construct.Constructor()]}, nil, ir.ValuesOf(op.Operands())...)] = older
	}
	if older == nil {
		older = zero(b, llvm.Ptr)
	}
	entry := l.at(l.frame().transient(ir.Layout{Size: entrySize, Align: wordSize}))
	entry.put(older, olderWord)
	entry.put(op.Operand(0), objectWord)
	entry.put(ffi.Address(b, llvm.Ptr, destructor.SymName()), destructorWord)
	return entry.address
}

// protectOwnCall moves a call into a function that has only the llvm dialect's types, and so can be invoked.
func (l *lowering) protectOwnCall(op *ir.Op, alive *ir.Value) error {
	operands := ir.ValuesOf(op.Operands())
	var types []ir.Type
	for i, v := range slices.Concat(operands, op.Results()) {
		t := llvm.ConvertType(l.convertType(v.Type()))
		if t == nil || i >= len(operands) && ir.IsA[ir.UnrankedMemRefType](v.Type()) {
			return op.Errorf("cannot pass '%s' inside an 'ffi.scope', since it may throw", v.Type())
		}
		types = append(types, t)
	}
	result := llvm.Void
	if len(op.Results()) > 0 {
		result = llvm.StructOf(false, types[len(operands):]...)
	}
	l.Before(op)
	l.wrappers++
	wrapper := llvm.FuncOp{Op: l.define(func(b *ir.Builder) *ir.Op {
		return llvm.Func(b, fmt.Sprint(ownPrefix, "call.", l.wrappers), llvm.FuncOf(result, types[:len(operands)], false)).Op
	})}
	makePrivate(wrapper)
	fillWrapper(wrapper, op)
	l.pending = append(l.pending, function{op: wrapper.Op})

	for i, v := range operands {
		operands[i] = l.Cast(v, types[i])
	}
	returned := l.passing(siteOf(wrapper, operands...), alive)
	results := make([]*ir.Value, len(op.Results()))
	for i := range results {
		results[i] = llvm.Extract(&l.Builder, returned[0], int64(i))
	}
	return l.Replace(op, results...)
}

func fillWrapper(wrapper llvm.FuncOp, call *ir.Op) {
	b := ir.NewBuilder(wrapper.AddEntry())
	b.Loc = wrapper.Loc()
	cast := func(v *ir.Value, t ir.Type) *ir.Value {
		if v.Type() == t {
			return v
		}
		return ir.UnrealizedCast(b, []ir.Type{t}, v).Result()
	}
	var arguments []*ir.Value
	for i, param := range b.Block().Args() {
		arguments = append(arguments, cast(param, call.Operand(i).Type()))
	}
	inner := b.Create(call.Def(), nil, arguments...)
	inner.CopyAttrsFrom(call)
	var whole *ir.Value
	if t, ok := wrapper.Type().Result().(llvm.StructType); ok {
		whole = llvm.Poison(b, t)
		for i, result := range call.Results() {
			whole = llvm.InsertValue(b, []int64{int64(i)}, whole, cast(inner.AddResult(result.Type()), t.Fields()[i]))
		}
	}
	llvm.Return(b, whole)
}

// mayThrow reports whether a call of a function, or of a pointer if name is "", can lead out of the module.
func (l *lowering) mayThrow(name string) bool {
	if l.throwers == nil {
		l.findThrowers()
	}
	return l.throwers[name]
}

func (l *lowering) findThrowers() {
	callers, found := map[string][]string{}, []string{""}
	for symbol := range l.module.Body().Ops() {
		name := symbol.SymbolName()
		if function, ok := symbol.Typed().(ir.Function); !ok || function.IsOpaque() || symbol.Regions()[0].Entry() == nil {
			found = append(found, name)
		}
		symbol.WalkAll(func(op *ir.Op) {
			switch typed := op.Typed().(type) {
			case ffi.CallOp, ffi.ScopeOp, llvm.InvokeOp:
				found = append(found, name)
			case ir.Call:
				callers[typed.Callee()] = append(callers[typed.Callee()], name)
			}
		})
	}
	l.throwers = map[string]bool{}
	for i := 0; i < len(found); i++ {
		if name := found[i]; !l.throwers[name] {
			l.throwers[name], found = true, append(found, callers[name]...)
		}
	}
}
