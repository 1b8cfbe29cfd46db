package jit

import (
	"context"
	"unsafe"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit/internal/engine"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// To leave for Go costs more than the rest of printing a line. So a program that prints a lot is given a
// [hostabi.Write] in machine code, which fills a buffer and leaves only when that is full.

// A nativeBuffer has the newest bytes of an [output]. It takes no lock, as a runtime that buffers runs one call at a time.
type nativeBuffer struct {
	bytes       [4096]byte
	used, limit uint64
}

const (
	// writesBeforeNative is about how many take as long as compiling the code that fills it.
	writesBeforeNative = 2000
	writeInGo          = hostabi.Write + ".go"
)

// write returns the [hostabi.Write] that a runtime starts with.
func (r *Runtime) write() engine.HostFunc {
	write := engine.WriteTo(r.output)
	if r.output.mode != whenFull {
		return write
	}
	return func(ctx context.Context, args engine.Args) (engine.Value, error) {
		if buffer := r.output.nativeBufferIfDue(); buffer != nil {
			r.engine.Define(writeInGo, write)
			if object, err := r.compileGlue(buffer.filler()); err == nil {
				_ = r.engine.Load(object) // If the system refuses, printing is only slower.
			}
		}
		return write(ctx, args)
	}
}

func (t *nativeBuffer) filler() ir.ModuleOp {
	source := ir.NewSource(hostabi.Write, "")
	source.IsInternal = true
	module := ir.NewModule(ir.Loc{})
	b, params := ir.NewBuilder(module.Body()), []ir.Type{llvm.Ptr, ir.I64}
	b.Loc = source.At(1, 1)
	fn.Declare(b, writeInGo, params, nil)
	fn.Declare(b, llvm.LibmPrefix+"memcpy", []ir.Type{llvm.Ptr, llvm.Ptr, ir.I64}, nil)
	fn.Define(b, hostabi.Write, params, nil, func(args []*ir.Value) []*ir.Value {
		at := func(field unsafe.Pointer) *ir.Value {
			return llvm.IntToPtr(b, llvm.Ptr, llvm.IntConstant(b, ir.I64, int64(uintptr(field))))
		}
		size, used := args[1], llvm.Load(b, ir.I64, at(unsafe.Pointer(&t.used)))
		room := llvm.Sub(b, llvm.Load(b, ir.I64, at(unsafe.Pointer(&t.limit))), used)
		return scf.IfElse(b, llvm.ICmp(b, arith.IntULT, size, room), func() []*ir.Value {
			fn.Call(b, nil, llvm.LibmPrefix+"memcpy", llvm.GEP(b, ir.I8, []int64{llvm.DynamicIndex}, at(unsafe.Pointer(&t.bytes)), used), args[0], size)
			llvm.Store(b, llvm.Add(b, used, size), at(unsafe.Pointer(&t.used)))
			return nil
		}, func() []*ir.Value {
			fn.Call(b, nil, writeInGo, args...)
			return nil
		})
	})
	return module
}
