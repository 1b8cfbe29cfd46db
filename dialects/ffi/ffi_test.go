package ffi_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/dialecttest"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

//go:embed testdata/ops.mlir
var everyOp string

var dialects = dialecttest.Dialects(ksc.Dialects())

func TestEveryOpReadsBack(t *testing.T) {
	for def := range ffi.Dialect.All() {
		assert.Contains(t, everyOp, def.FullName()+" ")
	}
	dialects.CheckRoundTrip(t, everyOp)
}

func TestEveryOpCompiles(t *testing.T) {
	for i, name := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"} {
		target, err := ksc.ParseTarget(name)
		require.NoError(t, err)
		options := ksc.Options{Target: target, Unoptimized: i == 1, Debug: i%2 == 0, Passes: passes.Options{VerifyEach: true}}
		_, err = ksc.Build(objfile.Relocatable, options, ksc.Text("test.mlir", everyOp))
		assert.NoError(t, err, name)
	}
}

func TestWrongTypesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`record<size 8 align 3>`:                             "a power of two",
		`record<size -1 align 1>`:                            "a size cannot be -1",
		`record<size 8 align 8 {"x": f64 at 1}>`:             `field "x" ends at byte 9`,
		`record<size 1 align 1 {si32 at 0 shift 1 width 8}>`: "ends at byte 2",
		`record<size 8 align 8 {f64 at -8}>`:                 "an offset cannot be -8",
		`record<size 8 align 8 {index at 0}>`:                "'index' is not a type of C",
		`record<size 8 align 8 {i24 at 0}>`:                  "'i24' is not a type of C",
		`record<size 8 align 8 {!llvm.ptr<1> at 0}>`:         "is not a type of C",
		`record<size 8 align 8 {f32 at 0 width 3}>`:          "must be an integer",
		`record<size 8 align 8 {si8 at 0 width 9}>`:          "cannot be 9 bits wide",
		`record<size 8 align 8 {si8 at 0 width 0}>`:          "cannot be 0 bits wide",
		`record<size 8 align 8 {si8 at 0 shift 8 width 1}>`:  "from 0 to 7",
		`record<size 8 align 8 {!ffi.signature<()> at 0}>`:   "a function is not data",
		`array<2 x 2 x f32>`:                                 "exactly one length",
		`array<4611686018427387904 x f32>`:                   "cannot have 4611686018427387904 elements",
		`array<2 x vector<2x2xf32>>`:                         "is not a type of C",
		`opaque<size 8 align 0>`:                             "a power of two",
		`signature<(!ffi.array<2 x f32>)>`:                   "parameter #0: an array cannot be passed",
		`signature<() -> memref<f32>>`:                       "the result: 'memref<f32>' is not",
		`signature<(..., si32)>`:                             "no parameter after",
	} {
		_, err := dialects.Load("func.func private @f(!ffi." + text + ")")
		assert.ErrorContains(t, err, want, text)
		assert.Regexp(t, `:1:\d+: error: `, err, text)
	}
}

const prelude = `
!ptr = !llvm.ptr
!P = !ffi.record<"P" size 16 align 4 {"x": f32 at 0, "bits": ui32 at 4 width 3, "a": !ffi.array<1 x si8> at 5, "odd": si16 at 7, "rest": !ffi.array<0 x f32> at 16}>
!S = !ffi.record<size 8 align 8 nontrivial>
ffi.func @f(si32) -> f32
ffi.func @many(...)
ffi.func @make(!P) -> !S
ffi.func @end(!ptr)
ffi.global @g : si32
func.func private @own(i32)
func.func @test(%p: !ptr, %r: !P, %i: i32, %b: i8, %x: f32, %c: i1, %n: index, %s: !S, %m: memref<2xf32, 1>) {
`

func TestWrongOpsAreRefused(t *testing.T) {
	for op, want := range map[string]string{
		`ffi.symbol "" : !ptr`:        `cannot name the symbol ""`,
		`ffi.symbol "a\00" : !ptr`:    "cannot name the symbol",
		`ffi.symbol "ksc.x" : !ptr`:   "the compiler's own",
		`ffi.symbol "x" : i64`:        "must be a pointer",
		`ffi.address @own : !ptr`:     "neither an 'ffi.func' nor",
		`ffi.address @nothing : !ptr`: "neither an 'ffi.func' nor",

		`ffi.call @g() : () -> ()`:                            `"g" is not an 'ffi.func'`,
		`ffi.call @f() : () -> f32`:                           "has 0 arguments for a function of 1",
		`ffi.call @f(%i, %i) : (i32, i32) -> f32`:             "has 2 arguments for a function of 1",
		`ffi.call @f(%x) : (f32) -> f32`:                      "argument #0 must be 'i32'",
		`ffi.call @f(%i) : (i32) -> ()`:                       "must have the result of its callee",
		`ffi.call @f(%i) into %p : (i32, !ptr) -> ()`:         "only a record 'into'",
		`ffi.call @many(%b) : (i8) -> ()`:                     "must be extended",
		`ffi.call @many(%s) : (!S) -> ()`:                     "trivial record",
		`ffi.call @many() : () -> i32`:                        "gives no value",
		`ffi.call @make(%i) into %p : (i32, !ptr) -> ()`:      "or a pointer to one",
		`ffi.call @make(%r) : (!P) -> ()`:                     "must build its result 'into'",
		`ffi.call %p(%i) as (index) : (!ptr, i32) -> ()`:      "has an invalid type",
		`ffi.call %p(%i) as (f32) : (!ptr, i32) -> ()`:        "argument #0 must be 'f32'",
		`ffi.call %i() as () : (i32) -> ()`:                   "must be a pointer",
		`ffi.try_call @f(%i) : (i32) -> f32`:                  "a pointer as its last result",
		`ffi.callback @f as () : !ptr`:                        "not a function of this module",
		`ffi.callback @own as (f32) : !ptr`:                   "needs a function of type '(f32) -> ()'",
		`ffi.callback @own as (si32, ...) : !ptr`:             "cannot be variadic",
		`ffi.callback @own as (index) : !ptr`:                 "has an invalid type",
		`"ffi.call"() <{SEGMENTS 0, 0, 0>}> : () -> ()`:       "either the name of a function or a pointer",
		`"ffi.call"(%p) <{SEGMENTS 1, 0, 0>}> : (!ptr) -> ()`: "needs a signature",

		`ffi.pack %x at [] : (f32) -> !P`:            "has 0 offsets for 1 scalars",
		`ffi.pack %x at [13] : (f32) -> !P`:          "outside a record of 16 bytes",
		`ffi.pack [] : () -> !S`:                     "trivial record",
		`ffi.unpack %r at [-1] : (!P) -> i8`:         "outside a record",
		`ffi.unpack %r at [0] : (!P) -> si8`:         "signless",
		`ffi.get %r["y"] : !P -> f32`:                `record "P" has no field "y"`,
		`ffi.get %r["x", "y"] : !P -> f32`:           "is not a record",
		`ffi.get %r[0] : !P -> f32`:                  "is not an array",
		`ffi.get %r["a", 1] : !P -> i8`:              "has no element 1",
		`ffi.get %r["a", -1] : !P -> i8`:             "has no element -1",
		`ffi.get %r["a"] : !P -> i8`:                 "as a value",
		`ffi.get %r["rest", 0] : !P -> f32`:          "outside a record",
		`ffi.set %i, %r["x"] : i32, !P`:              "needs a value of type 'f32'",
		`ffi.load %p of !S : !ptr -> i64`:            "as a value",
		`ffi.store %x, %p["bits"] of !P : f32, !ptr`: "needs a value of type 'i32'",
		`ffi.member %p["bits"] of !P : !ptr`:         "address of a bit-field",
		`ffi.alloca index : !ptr`:                    "has an invalid type",
		`ffi.data %m : memref<2xf32, 1> -> !ptr`:     "in the default space",

		`ffi.view %p of f32 sizes [2] : !ptr -> memref<2xf64>`:                          "views elements of type 'f32'",
		`ffi.view %p["odd"] of !P sizes [2] : !ptr -> memref<2xi16, strided<[?]>>`:      "strides are whole",
		`ffi.view %p of f32 sizes [2] strides [] : !ptr -> memref<2xf32>`:               "has 0 strides for 1 sizes",
		`ffi.view %p of f32 sizes [%n] : !ptr -> memref<2xf32>`:                         "with its sizes",
		`ffi.view %p of f32 sizes [-2] : !ptr -> memref<2xf32>`:                         "with its sizes",
		`ffi.view %p of f32 sizes [2] : !ptr -> memref<2xf32, strided<[1], offset: 1>>`: "an offset of 0",
		`ffi.view %p["x"] of !P sizes [2] : !ptr -> memref<2xf32>`:                      "stride #0",
		`ffi.view %p of f32 sizes [2, %n] strides [%n, 1] : !ptr -> memref<2x?xf32>`:    "stride #0",
		`ffi.view %p of f32 sizes [-9223372036854775808] : !ptr -> memref<?xf32>`:       "an operand for each",

		`ffi.virtual %p[-1] : !ptr`:          "cannot use slot -1",
		`ffi.upcast %p by -8 : !ptr`:         "a base at offset -8",
		`ffi.upcast virtual %p by 24 : !ptr`: "a negative multiple of 8",

		`ffi.scope {}`:                                                                     "must have a first block",
		`ffi.scope { llvm.unreachable }`:                                                   "cannot leave an 'ffi.scope'",
		`ffi.scope -> i32 { ffi.yield }`:                                                   "the types of its scope's results",
		`ffi.defer @end(%p) : !ptr`:                                                        "ffi.scope",
		`ffi.scope { ffi.defer @f(%p) : !ptr END`:                                          "needs a destructor that takes one pointer",
		`ffi.scope { ffi.defer @own(%p) : !ptr END`:                                        "is not an 'ffi.func'",
		`ffi.scope { ffi.construct @f(%p) destructor @end : !ptr END`:                      "needs a constructor that takes a pointer first",
		`ffi.scope { ffi.construct @end(%p, %i) destructor @end : !ptr, i32 END`:           "has 2 arguments",
		`ffi.scope { ffi.construct @end(%p) destructor @many : !ptr END`:                   "needs a destructor",
		`ffi.scope { cf.br ^a ^a: ffi.defer @end(%p) : !ptr cf.cond_br %c, ^a, ^b ^b: END`: "reached with other objects alive",
	} {
		text := strings.NewReplacer("SEGMENTS", "operandSegmentSizes = array<i32:", "END", "\nffi.yield }").Replace(op)
		_, err := dialects.Load(prelude + text + "\nreturn\n}")
		assert.ErrorContains(t, err, want, op)
		assert.Regexp(t, fmt.Sprintf(`:%d:\d+: error: `, 1+strings.Count(prelude, "\n")), err, op)
	}
	for text, want := range map[string]string{
		`ffi.func @f(index)`:                 "has an invalid type",
		`ffi.func @f() symbol "llvm.trap"`:   "the compiler's own",
		`ffi.global @g : !ffi.signature<()>`: "must be a type",
		`ffi.global @g : tensor<2xf32>`:      "has an invalid type",
	} {
		_, err := dialects.Load(text)
		assert.ErrorContains(t, err, want, text)
	}
}

// The parser refuses such types before any op has them.
func TestBuiltTypesAreVerified(t *testing.T) {
	inner := ffi.RecordOf("inner", 4, 4, true, ffi.Field{Name: "x", Type: ir.F64})
	for want, build := range map[string]func(b *ir.Builder, address *ir.Value){
		`field "x" ends at byte 8`: func(b *ir.Builder, _ *ir.Value) {
			ffi.Alloca(b, llvm.Ptr, ffi.RecordOf("outer", 8, 8, true, ffi.Field{Type: inner}))
		},
		"cannot be 40 bits wide":   func(b *ir.Builder, address *ir.Value) { ffi.LoadField(b, address, ffi.Field{Type: ir.I32, Width: 40}) },
		"must be a trivial record": func(b *ir.Builder, _ *ir.Value) { ffi.Pack(b, inner, nil) },
		"'<nil>' is not a type of C": func(b *ir.Builder, address *ir.Value) {
			ffi.CallPointer(b, ffi.SignatureOf([]ir.Type{nil}, nil, false), address, nil, address)
		},
	} {
		module := ir.NewModule(ir.Loc{})
		function := fn.Func(ir.NewBuilder(module.Body()), "f", ir.FunctionOf([]ir.Type{llvm.Ptr}, nil))
		b := ir.NewBuilder(function.Body().AddBlock(llvm.Ptr))
		build(b, b.Block().Args()[0])
		fn.Return(b)
		assert.ErrorContains(t, ir.Verify(module.Op), want)
	}
}

// Each of these records holds the one before twice, so only aliases keep the text short.
func TestSharedRecordsCostLittle(t *testing.T) {
	text := "!r0 = !ffi.record<size 64 align 8 {f64 at 0}>\n"
	for i := range 14 {
		text += fmt.Sprintf("!r%d = !ffi.record<size 64 align 8 {!r%d at 0, !r%[2]d at 0}>\n", i+1, i)
	}
	text += `func.func @f(%p: !llvm.ptr) -> !r14 {
		%r = ffi.load %p of !r14 : !llvm.ptr -> !r14
		return %r : !r14
	}`
	module, err := dialects.Load(text)
	require.NoError(t, err)
	assert.Less(t, len(module.String()), 2*len(text))
	_, err = ksc.Build(objfile.Relocatable, ksc.Options{}, module)
	assert.NoError(t, err)
}
