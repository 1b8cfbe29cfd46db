package ksc

import (
	"sync"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/index"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// registry knows every dialect. It never changes, so all compilations share it.
var registry = sync.OnceValue(func() *ir.Registry { return ir.NewRegistry(Dialects()...) })

// Dialects returns every dialect that ksc has, besides builtin.
func Dialects() []*ir.Dialect {
	return []*ir.Dialect{
		affine.Dialect,
		arith.Dialect,
		bufferization.Dialect,
		cf.Dialect,
		complex.Dialect,
		ffi.Dialect,
		fn.Dialect,
		index.Dialect,
		kaleidoscope.Dialect,
		linalg.Dialect,
		llvm.Dialect,
		math.Dialect,
		memref.Dialect,
		scf.Dialect,
		tensor.Dialect,
		threads.Dialect,
		ub.Dialect,
		vector.Dialect,
	}
}
