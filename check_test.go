package ksc_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

const checkedProgram = `func.func @idle(%x: i32) -> i32 { %y = arith.addi %x, %x : i32  return %y : i32 }
func.func @triangle(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %cell = memref.alloc() : memref<i32>
  memref.store %zero, %cell[] : memref<i32>
  scf.while (%i = %n) : (i32) -> i32 {
    %more = arith.cmpi ne, %i, %zero : i32
    scf.condition(%more) %i : i32
  } do {
  ^next(%i: i32):
    %old = memref.load %cell[] : memref<i32>
    %new = arith.addi %old, %i : i32
    memref.store %new, %cell[] : memref<i32>
    %less = arith.subi %i, %one : i32
    scf.yield %less : i32
  }
  %sum = memref.load %cell[] : memref<i32>
  return %sum : i32
}
func.func @main() {
  %four = arith.constant 4 : i32
  vector.print %four : i32
  %sum = call @triangle(%four) : (i32) -> i32
  vector.print %sum : i32
  return
}`

// runWithPass runs "ksc opt" with one more pass, "suspect", which does something to each op.
func runWithPass(t *testing.T, text string, change func(op *ir.Op), args ...string) error {
	t.Helper()
	suspect := passes.BodyPass("suspect", "", func(_ *struct{}, body *ir.Region) { body.Walk(change) })
	command, err := ksc.ParseOpt(args, io.Discard, ksc.Extension{Passes: []*passes.Pass{suspect}})
	require.NoError(t, err)
	return command.Run(io.Discard, ir.NewSource("p.mlir", text))
}

func turning(from, to *ir.OpDef) func(*ir.Op) {
	return func(op *ir.Op) {
		if op.Def() == from {
			op.Become(to)
		}
	}
}

func TestCheckPassesNamesTheFirstPassThatChangesTheResult(t *testing.T) {
	pipeline := strings.Fields(`--check-passes --canonicalize --convert-scf-to-cf --suspect --cse --finalize-memref-to-llvm
		--convert-func-to-llvm --convert-vector-to-llvm --convert-arith-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts`)
	require.NoError(t, runWithPass(t, checkedProgram, func(*ir.Op) {}, pipeline...))

	for want, change := range map[string]func(*ir.Op){
		"  line 2 of its output\n  before: \"10\\n\"\n  after:  \"4\\n\"": turning(arith.AddIDef, arith.XOrIDef),
		"after:  the program runs for too long":                           turning(arith.SubIDef, arith.MulIDef),
		"depends on a value that was never set": func(op *ir.Op) {
			if op.Def() == memref.StoreDef && op.Block().IsEntry() {
				op.Erase()
			}
		},
	} {
		err := runWithPass(t, checkedProgram, change, pipeline...)
		changed, ok := errors.AsType[*ksc.PassError](err)
		require.True(t, ok, "%v", err)
		assert.Equal(t, []string{"suspect", "triangle"}, []string{changed.Pass, changed.Function})
		assert.Contains(t, changed.Difference, want)
	}
}

func TestCheckPassesNeedsAProgramThatIsDefined(t *testing.T) {
	err := runWithPass(t, strings.Replace(checkedProgram, "memref.store %zero", "//", 1), nil, "--check-passes", "--cse")
	assert.Regexp(t, "(?s)never set.*the passes cannot be checked", err.Error())
}

func TestAPanicInAPassIsAnError(t *testing.T) {
	// There are enough functions for several goroutines.
	text := checkedProgram
	for _, name := range strings.Fields("a b c d e f g h i j k l m n o p") {
		text += "func.func @" + name + "() { return }"
	}
	err := runWithPass(t, text, func(op *ir.Op) {
		if op.Def() == arith.SubIDef {
			op.Operand(2)
		}
	}, "--suspect")
	crash, ok := errors.AsType[*ir.InternalError](err)
	require.True(t, ok, "%v", err)
	assert.Equal(t, "internal compiler error in 'suspect', on function 'triangle': runtime error: index out of range [2] with length 2", crash.Error())
	assert.Contains(t, crash.Stack, "check_test.go")
}

func TestCheckPassesTellsOneFailedAssertionFromAnother(t *testing.T) {
	const text = `func.func @main() { %no = arith.constant false  cf.assert %no, "first"  cf.assert %no, "second"  return }`
	require.NoError(t, runWithPass(t, text, func(*ir.Op) {}, "--check-passes", "--suspect", "--convert-to-llvm"))
	err := runWithPass(t, text, func(op *ir.Op) {
		if op.Attr("msg") == ir.StringAttr("first") {
			op.Erase()
		}
	}, "--check-passes", "--suspect")
	assert.Regexp(t, "(?s)pass 'suspect'.*first.*second", err.Error())
}

func TestCheckPassesFindsALeakOfKaleidoscope(t *testing.T) {
	const program = `func.func @main() {
	  %x = arith.constant 1 : i64
	  %p = kaleidoscope.new %x : i64 to !kaleidoscope.pointer<i64>
	  kaleidoscope.release %p : !kaleidoscope.pointer<i64>
	  return
	}`
	require.NoError(t, runWithPass(t, program, func(*ir.Op) {}, "--check-passes", "--suspect"))
	err := runWithPass(t, program, turning(kaleidoscope.ReleaseDef, kaleidoscope.RetainDef), "--check-passes", "--suspect")
	assert.ErrorContains(t, err, "pass 'suspect' changed")
	assert.ErrorContains(t, err, "never freed")
}
