package interp_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	_ "github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

func load(t *testing.T, text string, maxSteps int64) *interp.Machine {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("p.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	options := new(ksc.Host).Options()
	options.MaxSteps = maxSteps
	return interp.New(options, module)
}

const prelude = `llvm.func @malloc(i64) -> !llvm.ptr  llvm.func @free(!llvm.ptr)  llvm.func @strlen(!llvm.ptr) -> i64
memref.global constant @table : memref<2xi32> = dense<[1, 2]>
func.func @local() -> memref<2xi32> { %m = memref.alloca() : memref<2xi32>  return %m : memref<2xi32> }
func.func @main() {
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32  %minus = arith.constant -1 : i32  %least = arith.constant -2147483648 : i32
  %eight = arith.constant 8 : i64  %m = memref.alloc() : memref<2xi32>  %p = llvm.call @malloc(%eight) : (i64) -> !llvm.ptr
`

// Each program faults on its last line.
func TestUndefinedBehaviourIsReportedAtItsOp(t *testing.T) {
	const printIt = "\nvector.print %x : i32"
	for body, want := range map[string]string{
		"memref.load %m[%c2] : memref<2xi32>":                                                                                                                         "'memref.load' op is out of bounds: index 0 is 2, but that dimension has size 2",
		"affine.store %zero, %m[%c0 - 1] : memref<2xi32>":                                                                                                             "'affine.store' op is out of bounds: index 0 is -1",
		"memref.dealloc %m : memref<2xi32>\nmemref.load %m[%c0] : memref<2xi32>":                                                                                      "reads memory that has been freed(?s).*8:1: note: it was freed here.*7:41: note: the memory comes from here",
		"memref.dealloc %m : memref<2xi32>\nmemref.dealloc %m : memref<2xi32>":                                                                                        "frees memory that has been freed",
		"%a = memref.alloca() : memref<2xi32>\nmemref.dealloc %a : memref<2xi32>":                                                                                     "frees memory that is not on the heap",
		"%n = memref.realloc %m : memref<2xi32> to memref<3xi32>\nmemref.load %m[%c0] : memref<2xi32>":                                                                "has been freed",
		"%a = call @local() : () -> memref<2xi32>\nmemref.store %zero, %a[%c0] : memref<2xi32>":                                                                       "writes memory that is gone",
		"%a = memref.alloca_scope -> memref<i32> { %b = memref.alloca() : memref<i32>  memref.alloca_scope.return %b : memref<i32> }\nmemref.load %a[] : memref<i32>": "reads memory that is gone",
		"%g = memref.get_global @table : memref<2xi32>\nmemref.store %zero, %g[%c0] : memref<2xi32>":                                                                  "writes memory that is constant",
		"%v = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [1] : memref<2xi32> to memref<3xi32>\nmemref.load %v[%c2] : memref<3xi32>":              "it reads 4 bytes at offset 8 of 8",
		"%d = memref.alloc(%c1) : memref<?xi32>\nmemref.copy %m, %d : memref<2xi32> to memref<?xi32>":                                                                 `copies an array of shape \[2\] to one of shape \[1\]`,
		"%d = memref.alloc(%c1) : memref<?xi32>  %s = memref.cast %d : memref<?xi32> to memref<2xi32>\nmemref.load %s[%c0] : memref<2xi32>":                           "'memref.cast' op gives poison: the array does not have the shape",
		"%n = arith.index_cast %minus : i32 to index\nmemref.alloc(%n) : memref<?xi32>":                                                                               "has a negative size",

		"%q = llvm.getelementptr %p[5] : (!llvm.ptr) -> !llvm.ptr, i8\nllvm.load %q : !llvm.ptr -> i32":                                                                                          "it reads 4 bytes at offset 5 of 8",
		"%q = llvm.getelementptr %p[-1] : (!llvm.ptr) -> !llvm.ptr, i8\nllvm.load %q : !llvm.ptr -> i8":                                                                                          "at offset -1 of 8",
		"%q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8\nllvm.call @free(%q) : (!llvm.ptr) -> ()":                                                                                  "not the start of its allocation",
		"%q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i8  %n = arith.constant 4 : i64\n\"llvm.intr.memcpy\"(%q, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()": "places that overlap",
		"%q = llvm.mlir.zero : !llvm.ptr\nllvm.store %zero, %q : i32, !llvm.ptr":                                                                                                                 "writes memory through a null pointer",
		"llvm.call %p() : !llvm.ptr, () -> ()":                                             "not that of a function",
		"llvm.call @strlen(%p) : (!llvm.ptr) -> i64":                                       "depends on memory that was never set",
		"%f = llvm.mlir.addressof @free : !llvm.ptr\nllvm.call %f() : !llvm.ptr, () -> ()": "passes too few arguments",

		"%x = memref.load %m[%c0] : memref<2xi32>" + printIt:           "depends on a value that was never set(?s).*8:6: note: the value comes from here",
		"%x = ub.poison : i32" + printIt:                               "depends on a poison value",
		"%x = arith.addi %least, %minus overflow<nsw> : i32" + printIt: "'arith.addi' op gives poison: its operands break the promise",
		"%x = llvm.or disjoint %least, %minus : i32" + printIt:         "'llvm.or' op gives poison",
		"%x = arith.shli %minus, %minus : i32" + printIt:               "'arith.shli' op gives poison: it has no result",
		"%far = arith.constant 1073741824 : i32  %q = llvm.getelementptr %p[%far] : (!llvm.ptr, i32) -> !llvm.ptr, i64  %n = memref.alloc() : memref<i64>\nllvm.load %q : !llvm.ptr -> i8": "where nothing was allocated",
		"%a = llvm.alloca %eight x i32 : (i64) -> !llvm.ptr  llvm.store %zero, %a : i32, !llvm.ptr  llvm.intr.lifetime.end %a : !llvm.ptr  %x = llvm.load %a : !llvm.ptr -> i32" + printIt: "never set",
		"%b = ub.poison : i1\nscf.if %b { }":   "'scf.if' op depends on a poison value",
		"arith.divui %least, %zero : i32":      "divides by zero",
		"arith.divsi %least, %minus : i32":     "divides the least integer by -1",
		"scf.for %i = %c0 to %c2 step %c0 { }": "has a step of 0",
		"%most = arith.constant 2147483647 : i32  %big = arith.constant 2000000000 : i32\nscf.for %i = %zero to %most step %big : i32 { }": "has a counter that overflows",
	} {
		_, err := load(t, prelude+body+"\nreturn }", 0).Call(t.Context(), "main")
		fault, ok := errors.AsType[*interp.Fault](err)
		if assert.True(t, ok, "%s: %v", body, err) {
			assert.Regexp(t, want, fault.Error())
			assert.Equal(t, strings.Count(prelude+body, "\n")+1, fault.Loc.Line(), body)
		}
	}
}

func TestAFaultListsItsCallers(t *testing.T) {
	_, err := load(t, `func.func @inner(%x: i32) -> i32 { %y = arith.remsi %x, %x : i32  return %y : i32 }
func.func @outer(%x: i32) -> i32 {
  %y = call @inner(%x) : (i32) -> i32
  return %x : i32
}`, 0).Call(t.Context(), "outer", ir.IntegerAttrOf(ir.I32, 0))
	assert.Regexp(t, `(?s)^p.mlir:1:41: error: 'arith.remsi' op divides by zero.*p.mlir:3:8: note: called from here`, err.Error())
}

func TestWhatIsUndefinedDoesNoHarmUntilItDecidesSomething(t *testing.T) {
	results, err := load(t, `llvm.func @f(%flag: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %five = llvm.mlir.constant(5 : i32) : i32
  %low = llvm.mlir.constant(7 : i32) : i32
  %high = llvm.mlir.constant(-8 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  // A bit-field is set and read, in a word whose other bits never are.
  %old = llvm.load %p : !llvm.ptr -> i32
  %cleared = llvm.and %old, %high : i32
  %set = arith.ori %cleared, %low : i32
  %two = llvm.xor %low, %five : i32
  %new = llvm.xor %set, %two : i32
  llvm.store %new, %p : i32, !llvm.ptr
  %word = llvm.load %p : !llvm.ptr -> i32
  %field = llvm.and %word, %low : i32
  %poison = llvm.shl %one, %high : i32
  %sum = llvm.add %poison, %old : i32
  %chosen = llvm.select %flag, %field, %sum : i1, i32
  llvm.return %chosen : i32
}`, 0).Call(t.Context(), "f", ir.BoolAttrOf(true))
	require.NoError(t, err)
	assert.Equal(t, []interp.Value{ir.IntegerAttrOf(ir.I32, 5)}, results)
}

const endless = `func.func @spin() { cf.br ^a  ^a: cf.br ^a }
func.func @deep(%x: i32) -> i32 { %y = call @deep(%x) : (i32) -> i32  return %x : i32 }
func.func @down(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %more = arith.cmpi sgt, %n, %one : i32
  %r = scf.if %more -> i32 {
    %m = arith.subi %n, %one : i32
    %x = func.call @down(%m) : (i32) -> i32
    scf.yield %x : i32
  } else { scf.yield %n : i32 }
  return %r : i32
}
func.func @wide() { scf.forall (%i, %j, %k, %l) in (1, 1, 1, 1) { func.call @wide() : () -> () }  return }
func.func @vast() {
  %a = llvm.mlir.undef : !llvm.array<100000000000 x i64>
  %b = builtin.unrealized_conversion_cast %a : !llvm.array<100000000000 x i64> to !llvm.array<100000000000 x f64>
  return
}
func.func @huge() { %m = memref.alloc() : memref<1000000000000xf32>  return }`

func TestLimitsEndACallAndLeaveTheMachineFit(t *testing.T) {
	_, err := load(t, endless, 1000).Call(t.Context(), "spin")
	require.ErrorIs(t, err, interp.ErrTooLong)

	m := load(t, endless, 0)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = m.Call(ctx, "spin")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = m.Call(t.Context(), "deep", ir.IntegerAttrOf(ir.I32, 0))
	require.ErrorIs(t, err, interp.ErrStackOverflow)
	_, err = m.Call(t.Context(), "wide")
	require.ErrorIs(t, err, interp.ErrStackOverflow)
	_, err = m.Call(t.Context(), "vast")
	require.ErrorContains(t, err, "a value of over")
	_, err = m.Call(t.Context(), "huge")
	require.ErrorContains(t, err, "p.mlir:19:26: error: 'memref.alloc' op cannot be interpreted: the program needs more than")
	_, err = m.Call(t.Context(), "down", ir.FloatAttrOf(ir.F32, 0))
	require.EqualError(t, err, "argument 0 of 'down' must be of type 'i32'")

	results, err := m.Call(t.Context(), "down", ir.IntegerAttrOf(ir.I32, interp.MaxDepth+1)) // Tail calls take no room.
	require.NoError(t, err)
	assert.Equal(t, []interp.Value{ir.IntegerAttrOf(ir.I32, 1)}, results)
}

// A new op must either be interpreted or be added here, among those that do not compile as they are.
func TestEveryOpThatCompilesIsInterpreted(t *testing.T) {
	exempt := []string{
		`\.dma_|arith\.scaling_|^vector\.(vscale|scalable)`,
		`^ffi\.[^y]`, // All but yield, as only native code can call native code with more than numbers.
		`llvm\.intr\.(coro|experimental|eh|threadlocal|vscale|(var\.|ptr\.)?annotation)`,
		`llvm\.(landingpad|resume|inline_asm|indirectbr|block(address|tag)|dso_local_equivalent)`,
		`llvm\.(mlir\.(none|alias|global_[cd]tors|ifunc)|comdat|linker_options|module_flags)`,                                 // The driver reads some of these.
		`^kaleidoscope\.(field|element|pointee|pointer_to|global|get_global|zero|pack|extract|new|new_array|slice|elements)$`, // It flattens these first.
	}
	for _, dialect := range ksc.Dialects() {
		for def := range dialect.All() {
			isExempt := slices.ContainsFunc(exempt, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(def.FullName()) })
			assert.NotEqual(t, isExempt, interp.CanRun(def), def.FullName())
		}
	}
}

func ExampleMachine_Call() {
	module, _ := ir.Parse(ir.NewSource("pick.mlir", `memref.global constant @primes : memref<3xi32> = dense<[2, 3, 5]>
func.func @pick(%i: index) -> i32 {
  %primes = memref.get_global @primes : memref<3xi32>
  %prime = memref.load %primes[%i] : memref<3xi32>
  return %prime : i32
}`), ir.NewRegistry(ksc.Dialects()...))
	machine := interp.New(interp.Options{}, module)

	results, _ := machine.Call(context.Background(), "pick", interp.Index(2))
	fmt.Println(ir.AttrString(results[0]))
	_, err := machine.Call(context.Background(), "pick", interp.Index(3))
	fmt.Println(err)
	// Output:
	// 5 : i32
	// pick.mlir:4:12: error: 'memref.load' op is out of bounds: index 0 is 3, but that dimension has size 3
	//   %prime = memref.load %primes[%i] : memref<3xi32>
	//            ^
}
