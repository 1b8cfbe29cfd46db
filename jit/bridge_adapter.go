package jit

import (
	"fmt"
	"unsafe"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
)

// An adapter is the compiled half of a bridge. It is IR, so only the compiler knows a calling convention.

// adapterFor returns the address of the adapter through which Go calls any function of a bridge's type.
func (r *Runtime) adapterFor(b *bridge) (uint64, error) {
	r.adaptersMu.Lock()
	defer r.adaptersMu.Unlock()
	key := b.String()
	if r.adapters[key] == 0 {
		name := fmt.Sprint(objfile.PrivatePrefix, "adapter.", len(r.adapters))
		object, err := r.compileGlue(callAdapter(b, name))
		if err != nil {
			return 0, err
		}
		address, err := r.engine.LinkPermanently(object, name)
		if err != nil {
			return 0, err
		}
		r.adapters[key] = address
	}
	return r.adapters[key], nil
}

func (r *Runtime) compileGlue(module ir.ModuleOp) (object *asm.Object, err error) {
	err = r.withCompiler(func(compiler *ksc.Compiler) error {
		object, err = compiler.CompileSupport(module)
		return err
	})
	return object, err
}

func typesOf(slots []slot) (types []ir.Type) {
	for _, p := range slots {
		types = append(types, p.irType)
	}
	return types
}

// startAdapter returns a module with one function, and a builder in that.
func startAdapter(name string, inputs, results []ir.Type) (ir.ModuleOp, *ir.Builder) {
	module := ir.NewModule(ir.Loc{})
	b := ir.NewBuilder(module.Body())
	b.AtEnd(fn.Func(b, name, ir.FunctionOf(inputs, results)).AddEntry())
	return module, b
}

// callAdapter returns a function of an [engine.Call], which the block follows.
func callAdapter(bridge *bridge, name string) ir.ModuleOp {
	const header = int64(unsafe.Sizeof(engine.Call{}))
	module, b := startAdapter(name, []ir.Type{llvm.Ptr}, nil)
	call, t := b.Block().Args()[0], ir.FunctionOf(typesOf(bridge.in), typesOf(bridge.out))
	frame, callee := llvm.Load(b, llvm.Ptr, call), llvm.Load(b, llvm.Ptr, offsetBy(b, call, engine.CalleeOffset))
	var results []*ir.Value
	if block := offsetBy(b, call, header); bridge.frame != nil {
		results = callWithFrame(b, bridge, callee, block)
	} else {
		results = fn.CallIndirect(b, typesOf(bridge.out), cast(b, t, callee), loadAll(b, bridge.in, block)...).Results()
	}
	storeAll(b, bridge.out, offsetBy(b, llvm.Load(b, llvm.Ptr, offsetBy(b, frame, engine.BlockOffset)), header), results)
	fn.Return(b)
	return module
}

func callWithFrame(b *ir.Builder, bridge *bridge, callee, block *ir.Value) (results []*ir.Value) {
	fields := bridge.frame.Fields
	frame := llvm.Alloca(b, ir.I64, llvm.IntConstant(b, ir.I64, bridge.frame.Layout().Size/wordSize+1))
	for i, p := range bridge.in {
		from := offsetBy(b, block, wordSize*int64(p.word))
		words := []*ir.Value{llvm.Load(b, p.irType, from)}
		if p.form != asScalar {
			words = []*ir.Value{llvm.IntConstant(b, ir.I64, 0), words[0], llvm.Load(b, ir.I64, offsetBy(b, from, wordSize))}
		}
		for j, word := range words {
			llvm.Store(b, word, offsetBy(b, frame, fields[i].Offset+wordSize*int64(j)))
		}
	}
	fn.CallIndirect(b, nil, cast(b, ir.FunctionOf([]ir.Type{llvm.Ptr}, nil), callee), frame)
	for _, p := range bridge.out {
		results = append(results, llvm.Load(b, p.irType, offsetBy(b, frame, fields[len(bridge.in)].Offset)))
	}
	return results
}

// hostAdapter returns a function of the bridge's type that hands a block to a thunk.
func hostAdapter(bridge *bridge, name, thunk string) ir.ModuleOp {
	module, b := startAdapter(name, typesOf(bridge.in), typesOf(bridge.out))
	fn.Func(ir.NewBuilder(module.Body()), thunk, ir.FunctionOf([]ir.Type{llvm.Ptr}, nil)).SetSymVisibility("private")
	block := llvm.Alloca(b, ir.I64, llvm.IntConstant(b, ir.I64, int64(bridge.words)+1)) // Go pads a struct whose last field is empty.
	storeAll(b, bridge.in, block, b.Block().Args())
	fn.Call(b, nil, thunk, block)
	fn.Return(b, loadAll(b, bridge.out, block)...)
	return module
}

func offsetBy(b *ir.Builder, address *ir.Value, bytes int64) *ir.Value {
	return llvm.GEP(b, ir.I8, []int64{bytes}, address)
}

// cast changes between a type and the one that it is lowered to.
func cast(b *ir.Builder, t ir.Type, v *ir.Value) *ir.Value {
	if v.Type() == t {
		return v
	}
	return ir.UnrealizedCast(b, []ir.Type{t}, v).Result()
}

func loadAll(b *ir.Builder, slots []slot, block *ir.Value) (values []*ir.Value) {
	for _, p := range slots {
		at, lowered := offsetBy(b, block, wordSize*int64(p.word)), llvm.ConvertType(p.irType)
		if p.form != asSlice {
			values = append(values, cast(b, p.irType, llvm.Load(b, lowered, at)))
			continue
		}
		descriptor := llvm.Zero(b, lowered) // Its allocated address is null, so that code cannot free Go's memory.
		descriptor = llvm.InsertValue(b, []int64{alignedWord}, descriptor, llvm.Load(b, llvm.Ptr, at))
		descriptor = llvm.InsertValue(b, []int64{sizesWord, 0}, descriptor, llvm.Load(b, ir.I64, offsetBy(b, at, wordSize)))
		descriptor = llvm.InsertValue(b, []int64{sizesWord + 1, 0}, descriptor, llvm.IntConstant(b, ir.I64, 1))
		values = append(values, cast(b, p.irType, descriptor))
	}
	return values
}

func storeAll(b *ir.Builder, slots []slot, block *ir.Value, values []*ir.Value) {
	for i, p := range slots {
		at, v := offsetBy(b, block, wordSize*int64(p.word)), cast(b, llvm.ConvertType(p.irType), values[i])
		if p.form != asSlice {
			llvm.Store(b, v, at)
			continue
		}
		// An empty memref may have any address, which the collector would follow.
		length := llvm.Extract(b, v, sizesWord, 0)
		isEmpty := llvm.ICmp(b, arith.IntEQ, length, llvm.IntConstant(b, ir.I64, 0))
		for i, word := range []*ir.Value{llvm.Select(b, isEmpty, llvm.Zero(b, llvm.Ptr), llvm.Extract(b, v, alignedWord)), length, length} {
			llvm.Store(b, word, offsetBy(b, at, wordSize*int64(i)))
		}
	}
}
