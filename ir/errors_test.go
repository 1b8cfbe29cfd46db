package ir_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

// badInput is a text with "«" where its error is, and part of the message.
type badInput struct{ text, message string }

func checkRefusals(t *testing.T, before, after string, cases []badInput) {
	t.Helper()
	for _, c := range cases {
		head, tail, _ := strings.Cut(before+c.text+after, "«")
		_, err := load(head + tail)
		d, ok := errors.AsType[*ir.Diagnostic](err)
		if assert.True(t, ok, "accepted: %s", c.text) {
			assert.Contains(t, d.Message, c.message, c.text)
			want := [2]int{1 + strings.Count(head, "\n"), len(head) - strings.LastIndex(head, "\n")}
			assert.Equal(t, want, [2]int{d.Loc.Line(), d.Loc.Column()}, c.text)
		}
	}
}

const (
	functionStart = "func.func @f(%c: i1, %i: i32, %n: index, %x: f64, %m: memref<4xf64>) {\n"
	functionEnd   = "\nreturn }"
)

func TestSyntaxErrors(t *testing.T) {
	checkRefusals(t, "", "", []badInput{
		{"«\x1b", `unexpected character "\x1b"`},
		{"«% = x", "expected a name after '%'"},
		{"#a = «\"abc\n\"", "to end the string literal"},
		{`#a = "«\q"`, "unknown escape"},
		{"module {«", "expected '}'"},
		{"«}", "expected an operation"},
		{"#a = «#b", "undefined alias '#b'"},
		{"!a = i1 «!a = i1", "redefinition of alias '!a'"},
		{"«#a.b = 1", "reserved for dialects"},
		{"#a = 1 module {} loc(«#a)", "expected a location"},
		{"#a = {b, «b}", "duplicate key 'b'"},
		{"#a = «256 : i8", "out of range for type 'i8'"},
		{"#a = -«129 : i8", "out of range"},
		{"#a = «9223372036854775808 : index", "out of range"},
		{"#a = «18446744073709551616", "out of range"},
		{"#a = «1.0 : i8", "not valid for type 'i8'"},
		{"#a = «1 : f32", "add a trailing dot"},
		{"#a = «0x100000000 : f32", "out of range"},
		{"#a = «dense<1> : i8", "must be a shaped type"},
		{"#a = @a::«b", "a symbol name"},
		{"#a = «#arith.fastmat<fast>", "did you mean 'arith.fastmath'?"},
		{"#a = #arith.overflow<«nzw>", "expected one of: nsw, nuw"},
		{"!t = «i16777216", "limited to 16777215 bits"},
		{"!t = tensor<4x«none>", "invalid tensor element type"},
		{"#a = -«1 : ui8", "not valid for unsigned"},
		{"!t = memref<4«f32>", "expected 'x'"},
		{"!t = memref<4xf32, 1, «2>", "multiple memory spaces"},
		{"!t = «!kaleidoscope.val", "unknown type"},
		{"!t = «!kaleidoscop.var", "did you mean 'kaleidoscope'?"},
		{"func.func @f() «{}", "expected non-empty function body"},
		{"func.func @f(%a: i1, «i1)", "either all arguments have names"},
		{"func.func @f(%a: i1) { «^b: return }", "invalid block name"},
		{"«func.func private @f(...)", "cannot be variadic"},
		{`func.func private @f() attributes {«sym_name = "g"}`, "given twice"},
		{"%a = arith.constant 1 func.func @f() -> i64 { return «%a : i64 }", "undeclared SSA value name '%a'"},
	})
	checkRefusals(t, functionStart, functionEnd, []badInput{
		{"%0 = «arith.adf %x, %x : f64", "unknown op 'arith.adf'; did you mean 'arith.addf'?"},
		{"%0 = «arth.addf %x, %x : f64", "unknown dialect 'arth' in op 'arth.addf'; did you mean 'arith.addf'?"},
		{"scf.if %c { «call @f() : () -> () }", "did you mean 'func.call'?"},
		{"«test.generic", "has no custom form"},
		{"%0 = arith.addf %x, %x«", "expected ':'"},
		{"%0 = arith.addf %x, «%i : f64", "expects different type than prior uses: 'f64' vs 'i32'"},
		{"%0 = arith.negf «%x#1 : f64", "invalid result number"},
		{"%0 = arith.negf %1 : f64 «%1 = arith.constant 1", "has type 'i64'"},
		{"«%x = arith.constant 1", "redefinition of SSA value '%x'"},
		{"scf.if %c { %0 = arith.constant 1.0 } %1 = arith.negf «%0 : f64", "undeclared SSA value name '%0'"},
		{"«%0:2 = arith.constant 1", "defines 1 results but was provided 2"},
		{`%0 = «arith.constant "s"`, "needs a typed value"},
		{"%0 = «memref.load %x[] : f64", "cannot derive the type of 'result'"},
		{"«call @f(%x) : () -> ()", "got 1 operands and 0 types"},
		{"cf.br «^nowhere", "undefined block '^nowhere'"},
		{"cf.br ^a ^a: cf.br ^a «^a:", "redefinition of block '^a'"},
		{`«"func.return"() <{a}> : () -> ()`, "has no property 'a'"},
		{`«"scf.if"(%c) ({}) : (i1) -> ()`, "requires 2 regions"},
		{`«"cf.br"() : () -> ()`, "requires 1 successors"},
		{`«"cf.cond_br"(%c)[^a, ^a] : (i1) -> () ^a:`, "requires 'operandSegmentSizes'"},
		{`«"cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> () ^a:`, "does not match the total size"},
		{`«"cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 0, 1, 0>}> : (i1) -> () ^a:`, "in operand group 'condition'"},
	})
}

func TestVerifierErrors(t *testing.T) {
	checkRefusals(t, functionStart, functionEnd, []badInput{
		{`«"arith.addf"(%x) : (f64) -> f64`, "requires 2 operands, but found 1"},
		{`«"arith.negf"(%x) : (f64) -> ()`, "requires 1 results"},
		{`«"memref.load"() : () -> f64`, "requires at least 1 operands"},
		{"«arith.addf %i, %i : i32", "operand #0 must be floating-point-like, but got 'i32'"},
		{`«"arith.addi"(%i, %n) : (i32, index) -> i32`, "all operands to have the same type"},
		{`«"arith.addi"(%i, %i) : (i32, i32) -> i8`, "same type for all operands and results"},
		{`«"arith.cmpi"(%i, %i) <{predicate = 0}> : (i32, i32) -> i8`, "result #0 must be bool-like"},
		{`«"arith.cmpi"(%i, %i) : (i32, i32) -> i1`, "requires attribute 'predicate'"},
		{`«"arith.cmpi"(%i, %i) <{predicate = 10}> : (i32, i32) -> i1`, "attribute 'predicate' must be an i64 that stands for"},
		{"«\"arith.negf\"(%x) <{fastmath = #arith.overflow<nsw>}> : (f64) -> f64", "must be a #arith.fastmath"},
		{"memref.alloca() «{alignment = 8 : i32} : memref<f64>", "must be a 64-bit signless integer"},
		{`«"arith.constant"() <{value = 1}> : () -> i8`, "result #0 must be 'i64' to match 'value'"},
		{`«"memref.store"(%i, %m, %n) : (i32, memref<4xf64>, index) -> ()`, "operand #0 must be 'f64' to match 'memref'"},
		{"«memref.load %m[] : memref<4xf64>", "has 0 indices"},
		{"memref.load %m[%n] «{alignment = 3} : memref<4xf64>", "power of two"},
		{`«"builtin.unrealized_conversion_cast"() : () -> ()`, "at least one result"},
		{"«return", "must be the last operation"},
		{"«scf.yield ^a:", "expects parent op 'scf.if' or"},
		{"«arith.constant 1 ^a:", "no terminator"},
		{"«cf.br ^a ^a(%0: i1):", "branch has 0 operands for successor #0, but target block has 1"},
		{"«cf.br ^a(%i : i32) ^a(%0: i1):", "type mismatch for bb argument #0"},
		{"«return %x : f64 ^a:", "has 1 operands, but enclosing function (@f) returns 0"},
		{"«scf.if %c { cf.br ^a ^a: }", "to have 0 or 1 blocks"},
		{"scf.if %c { «func.return }", "expects parent op"},
		{"«scf.if %c { scf.yield %x : f64 }", "expects 0 values for its 'results', but 'scf.yield' passes 1"},
		{"«scf.for %j = %n to %n step %n iter_args(%a = %x) -> f64 { scf.yield %j : index }", "expects 'f64' as value #0"},
		{"«scf.while : () -> () { scf.condition(%c) } do { ^a(%0: i1): scf.yield }", "expects 1 values for its 'after'"},
		{"%0 = «arith.negf %0 : f64", "operand #0 does not dominate this use"},
		{"%0 = scf.if %c -> f64 { «scf.yield %0 : f64 } else { scf.yield %x : f64 }", "does not dominate"},
		{"«arith.negf %0 : f64 scf.if %c { %0 = arith.constant 1.0 }", "does not dominate"},
		{"cf.cond_br %c, ^a, ^b ^a: %0 = arith.constant 1.0 cf.br ^b ^b: «arith.negf %0 : f64", "does not dominate"},
		{"«arith.negf %0 : f64 return ^dead: %0 = arith.constant 1.0", "does not dominate"},
		{"return ^dead: scf.if %c { «arith.negf %0 : f64 } %0 = arith.constant 1.0", "does not dominate"},
		{"«func.func private @g()", "is not a symbol table"},
	})
	checkRefusals(t, "func.func private @sine(f64) -> f64\n"+functionStart, functionEnd, []badInput{
		{"«call @sin(%x) : (f64) -> f64", "'sin' does not reference a valid function; did you mean 'sine'?"},
		{"«call @sine() : () -> f64", "incorrect number of operands"},
		{"«call @sine(%x, %x) : (f64, f64) -> f64", "incorrect number of operands"},
		{"«call @sine(%i) : (i32) -> f64", "operand type mismatch"},
		{"«call @sine(%x) : (f64) -> ()", "incorrect number of results"},
		{"«call @sine(%x) : (f64) -> i1", "result type mismatch"},
	})
	checkRefusals(t, "", "", []badInput{
		{"func.func private @f() «func.func private @f()", "redefinition of symbol named 'f'"},
		{"«func.func @f()", "declaration cannot have public visibility"},
		{`«module attributes {sym_visibility = "secret"} {}`, "visibility must be"},
		{"«func.func private @f(i1 {plain})", "must have a dialect's prefix"},
		{"«func.func private @f(i1) attributes {arg_attrs = []}", "must have 1 elements"},
		{"«func.func @f(i1) { return }", "entry block must have 1 arguments"},
		{"«func.func @f(i1) { ^a(%0: i8): return }", "must match the function signature"},
		{"«func.func @f() { ^a: cf.br ^a }", "may not have predecessors"},
		{"«func.func @f() { ^a: }", "has an empty block"},
		{"func.func @f(%0: i1) -> i8 { «return %0 : i1 }", "doesn't match function result type"},
		{"module @m {} func.func @f() { «call @m() : () -> () return }", "does not reference a valid function"},
		{"func.func private @g() module { func.func @f() { «call @g() : () -> () return } }", "does not reference"},
	})
}

// TestVerifierFindsBrokenRewrites makes the faults that no text can have.
func TestVerifierFindsBrokenRewrites(t *testing.T) {
	const text = `func.func @f(%x: f64) -> f64 { %0 = arith.negf %x : f64 cf.br ^a(%0 : f64) ^a(%1: f64): return %1 : f64 }
		func.func @g(%x: f64) { cf.br ^a ^a: return }`
	for message, damage := range map[string]func(f, g *ir.Region){
		"operand #0 is null":                      func(f, _ *ir.Region) { f.Entry().First().SetOperand(0, nil) },
		"a value that has been erased":            func(f, _ *ir.Region) { f.Entry().First().Erase() },
		"using value defined outside the region":  func(f, g *ir.Region) { f.Entry().First().SetOperand(0, g.Entry().Args()[0]) },
		"successor #0 is not a block of the same": func(f, g *ir.Region) { f.Entry().Successors()[0].Redirect(g.Last()) },
		"is not a block of the same region":       func(f, _ *ir.Region) { f.Last().Erase() },
		"requires 1 results, but found 2":         func(f, _ *ir.Region) { f.Entry().First().AddResult(ir.I1) },
		"must be the last operation":              func(f, _ *ir.Region) { cf.Br(ir.NewBuilder(f.Entry()), f.Last(), f.Entry().Args()...) },
	} {
		module := mustLoad(t, text)
		f, g := module.Body().First(), module.Body().Last()
		damage(f.Regions()[0], g.Regions()[0])
		assert.ErrorContains(t, ir.Verify(f), message)
		assert.Contains(t, f.String(), `"func.func"`, "an invalid op prints in generic form")
	}
}

func TestFunctionIsCheckedAndPrintedApartFromItsNeighbours(t *testing.T) {
	module := mustLoad(t, "func.func private @g() func.func @f() { call @g() : () -> () return }")
	f, done := module.Body().Last(), make(chan struct{})
	go func() { // For the race detector.
		defer close(done)
		module.Body().First().Erase()
		b := ir.NewBuilder(module.Body())
		arith.IntConstant(b, ir.I8, 1)
		fn.Func(b, "h", ir.FunctionOf(nil, nil)).SetSymVisibility("private")
	}()
	require.NoError(t, ir.Verify(f))
	assert.Equal(t, "func.func @f() {\n  call @g() : () -> ()\n  return\n}", f.String())
	<-done
	assert.ErrorContains(t, ir.Verify(module.Op), "'g' does not reference a valid function")
}

func TestDiagnosticText(t *testing.T) {
	source := ir.NewSource("a.ks", "one\r\n\té\x1b two\r\n"+strings.Repeat("x", 300))
	err := source.At(2, 6).Errorf("bad %d", 2).Notef(source.At(1, 1), "see").Notef(ir.Loc{}, "nowhere")
	assert.Equal(t, "a.ks:2:6: error: bad 2\n\té\uFFFD two\n\t   ^\na.ks:1:1: note: see\none\n^\nnote: nowhere", err.Error())
	assert.Equal(t, "a.ks:9:1: warning: past the end", source.At(9, 1).Warningf("past the end").Error())
	clipped := "a.ks:3:151: error: long\n..." + strings.Repeat("x", 200) + "...\n" + strings.Repeat(" ", 103) + "^"
	assert.Equal(t, clipped, source.At(3, 151).Errorf("long").Error())

	source.SkippedLines = 10
	assert.Equal(t, "a.ks:11:4: error: end\none\n   ^", source.At(1, 4).Errorf("end").Error())
}

func TestSuggest(t *testing.T) {
	names := []string{"sinh", "sin", "cos", "printd", "y"}
	for name, want := range map[string]string{"prntd": "printd", "SIN": "sin", "sinn": "sin"} {
		assert.Equal(t, "; did you mean '"+want+"'?", ir.Suggest(name, names))
	}
	assert.Empty(t, ir.Suggest("x", names))
	assert.Empty(t, ir.Suggest("mandelbrot", names))
}
