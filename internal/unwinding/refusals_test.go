package unwinding_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/objfile"
)

const plain = `func.func @f(%n: i64, %p: !llvm.ptr) -> i64 {
  %any = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.zero : !llvm.array<0 x ptr>
  %result = llvm.invoke @risky(%n) to ^returned unwind ^pad : (i64) -> i64
^returned:
  return %result : i64
^pad:
  %exception = llvm.landingpad (catch %any : !llvm.ptr) : !exception
  return %n : i64
}
`

func TestWhatHasNoMeaningIsRefused(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"return %n", "return %result", "9:3: error: 'llvm.return' op uses the result of an 'llvm.invoke' where that may not have returned"},
		{"return %n : i64", "cf.br ^returned", "uses the result of an 'llvm.invoke' where that may not have returned"},
		{"return %result : i64", "cf.br ^pad", "leads to an 'llvm.landingpad' with no exception"},
		{"(catch %any : !llvm.ptr)", "(filter %none : !llvm.array<0 x ptr>)", "8:16: error: 'llvm.landingpad' op cannot be compiled to machine code: it has a filter"},
		{": !exception", ": i64", "an exception must be an '!llvm.struct<(ptr, i32)>', not 'i64'"},
		{"return %n", "%id = llvm.intr.eh.typeid.for %p : (!llvm.ptr) -> i32\n return %n", "its type info is neither null nor the address of a global"},
		{"return %n", "%again = llvm.landingpad cleanup : !exception\n return %n", "it is not where the exception of an 'llvm.invoke' leads"},
	} {
		for _, isUnoptimized := range []bool{false, true} {
			text := "!exception = !llvm.struct<(ptr, i32)> llvm.func @risky(i64) -> i64 " + strings.Replace(plain, c.old, c.new, 1)
			_, err := ksc.Build(objfile.Relocatable, ksc.Options{Unoptimized: isUnoptimized}, ksc.Text("f.mlir", text))
			assert.ErrorContains(t, err, c.want, c.new)
		}
	}
}

func TestPadsAreInlinedOnlyAmongFunctionsOfTheDefaultPersonality(t *testing.T) {
	for _, c := range []struct {
		callee, caller string
		isInlined      bool
	}{{"", "", true}, {"personality = @other", "", false}, {"", "personality = @other", false}} {
		text := prelude + "llvm.func @other(...) -> i32\n" + strings.Replace(plain, "-> i64 {", "-> i64 attributes {"+c.callee+"} {", 1) + `
func.func @g(%n: i64, %p: !llvm.ptr) -> i64 attributes {` + c.caller + `} {
  %x = call @f(%n, %p) : (i64, !llvm.ptr) -> i64
  %y = arith.addi %x, %n : i64
  return %y : i64
}`
		var lowered strings.Builder
		require.NoError(t, ksc.Emit(&lowered, ksc.LLVMIR, ksc.Options{}, ksc.Text("f.mlir", text)))
		assert.Equal(t, c.isInlined, !strings.Contains(lowered.String(), "call i64 @f("), lowered.String())
		if c.isInlined {
			assert.Equal(t, 2, strings.Count(lowered.String(), "personality ptr @__gxx_personality_v0"))
			assert.Contains(t, lowered.String(), "declare i32 @__gxx_personality_v0(...)")
		}
	}
}

func TestAnExecutableWithPadsNeedsARunTime(t *testing.T) {
	text := "!exception = !llvm.struct<(ptr, i32)>\n" + strings.ReplaceAll(plain, "@risky", "@labs") + `llvm.func @labs(i64) -> i64
func.func @main() -> i64 {
  %n = arith.constant 1 : i64
  %p = llvm.mlir.zero : !llvm.ptr
  %x = call @f(%n, %p) : (i64, !llvm.ptr) -> i64
  return %x : i64
}`
	_, err := ksc.Build(objfile.Executable, ksc.Options{Unoptimized: true}, ksc.Text("f.mlir", text))
	require.ErrorContains(t, err, "f.mlir:2:1: error: a landing pad needs the run time of C++")
}
