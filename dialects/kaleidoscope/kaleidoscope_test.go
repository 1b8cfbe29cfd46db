package kaleidoscope_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/internal/dialecttest"
	"github.com/ksc/ksc/internal/typedgen"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

//go:embed testdata/ops.mlir
var everyOp string

var dialects = dialecttest.Dialects(ksc.Dialects())

func TestEveryOpReadsBack(t *testing.T) {
	for def := range kaleidoscope.Dialect.All() {
		assert.Regexp(t, def.FullName()+`[ (\n]`, everyOp)
	}
	dialects.CheckRoundTrip(t, everyOp)
}

func TestProgramsReadBack(t *testing.T) {
	for seed := range uint64(3) {
		var text strings.Builder
		require.NoError(t, ksc.Emit(&text, ksc.MLIR, ksc.Options{Debug: seed == 0}, ksc.Text("case.ks", typedgen.Program(seed))))
		dialects.CheckRoundTrip(t, text.String())
	}
}

func compile(text string, isUnoptimized bool) error {
	options := ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: true}}
	_, err := ksc.Build(objfile.Relocatable, options, ksc.Text("test.mlir", text))
	return err
}

func TestEveryOpCompiles(t *testing.T) {
	assert.NoError(t, compile(everyOp, false))
	assert.NoError(t, compile(everyOp, true))
}

// spelled writes out the dialect's name, and some types.
var spelled = strings.NewReplacer(
	"k.", "kaleidoscope.", "STRING", "!kaleidoscope.string", "INTS", "!kaleidoscope.array<i64>", "TO_INT", "!kaleidoscope.pointer<i64>",
	"PAIR", `!kaleidoscope.struct<"Pair", ("a": i64, "b": f64)>`, "VAR", `%v = kaleidoscope.var "v" = %x {argumentNumber = 0} : i64`+"\n",
	"SCOPE", "kaleidoscope.scope { ^body(%l: !kaleidoscope.label):", "HANDLER", "\nkaleidoscope.yield } handler { kaleidoscope.yield }",
).Replace

func TestWrongOpsAreRefused(t *testing.T) {
	wanted := map[string]string{}
	for op, message := range map[string]string{
		`k.zero : !k.struct<"Pair">`:                           "needs the members",
		`k.zero : !k.struct<"S", ("a": i64, "a": i64)>`:        "already a member",
		`k.zero : !k.struct<"S", ("a": !k.struct<"S">)>`:       "a member must be",
		`k.zero : !k.array<i64, 9>`:                            "a rank must be",
		`k.zero : !k.pointer<i7>`:                              "an element must be",
		`k.pack(%x) : (i64) -> PAIR`:                           "each member",
		`k.extract %p["b"] : PAIR to i64`:                      "needs a member 'b'",
		`k.new %n : index to TO_INT`:                           "takes an element",
		`k.new_array [%n, %n] of i64 : INTS`:                   "must have 1 sizes",
		`k.slice %a[%n] [%n] of i64 : INTS to !k.array<f64>`:   "the same elements",
		`k.elements %a : INTS to memref<4xi64>`:                "must give a 'memref<?xi64>'",
		`k.element %a[] : INTS to i64`:                         "must have 1 indices",
		`k.element %a[%n] : INTS to f64`:                       "takes an element",
		`k.get_global @f : i64`:                                "is not a 'kaleidoscope.global'",
		`VAR k.read %v : f64`:                                  "a place that holds 'i64'",
		`VAR k.field %v["a"] : i64`:                            "needs a member 'a'",
		`VAR k.pointer_to %v : TO_INT`:                         "cannot point into a variable",
		`VAR k.invoke %n(%v) : (!k.var) -> ()`:                 "cannot use a variable",
		`k.allocate %n stride 8 owners [8]`:                    "whole number of words",
		`k.allocate zeroed %n stride 8 owners []`:              "only if it is an array",
		`k.retain %x : i64`:                                    "a composite or an owner",
		`k.view %n[] : memref<?xi64>`:                          "must be given 1 sizes",
		`k.view %n[] : memref<2xi64, strided<[1], offset: 1>>`: "with no offset",
		`k.code @g`: "is not a function",
		`k.scope { k.yield } handler { k.yield }`:             "must take only",
		`k.guard %c else { k.yield }`:                         "must exit",
		`k.exit %label`:                                       "must name the label",
		`SCOPE k.exit %l(%x : i64) HANDLER`:                   "expects 0 values",
		`SCOPE k.invoke %n(%l) : (!k.label) -> () HANDLER`:    "cannot use a label",
		`SCOPE memref.alloca_scope { k.exit %l } HANDLER`:     "cannot leave a 'memref.alloca_scope'",
		`SCOPE scf.forall (%i) in (%n) { k.exit %l } HANDLER`: "cannot leave a 'scf.forall'",
	} {
		wanted[spelled(op)] = message
	}
	dialects.CheckRefusals(t, spelled("%x: i64, %n: index, %c: i1, %p: PAIR, %a: INTS, %label: !k.label"), wanted)
}

func TestWhatCannotBeLoweredIsRefusedByName(t *testing.T) {
	for op, message := range map[string]string{
		"%r = arith.select %c, %s, %s : STRING":                "'arith.select' op cannot be lowered",
		"k.assign %s to %v : STRING":                           "'kaleidoscope.assign' op cannot be lowered",
		"k.invoke %n(%t) : (tensor<2xf32>) -> ()":              "'kaleidoscope.invoke' op cannot be bufferized",
		"SCOPE k.guard %c else { k.exit %l\nk.yield } HANDLER": "'kaleidoscope.exit' op cannot stand in a function whose buffers",
	} {
		text := "func.func @f(%n: index, %c: i1, %s: STRING, %v: !k.var, %t: tensor<2xf32>) {\n" + op + "\nreturn\n}"
		assert.ErrorContains(t, compile(spelled(text), true), message)
	}
}

func TestTheInterpreterWatchesTheHeap(t *testing.T) {
	for ops, message := range map[string]string{
		"memref.store %n, %m[%one] : memref<?xindex>\nk.release %block : index":  "",
		"k.retain %block : index\nk.release %block : index":                      "never freed",
		"k.release %block : index\nk.release %block : index":                     "memory that has been freed",
		"k.release %block : index\nmemref.store %n, %m[%one] : memref<?xindex>":  "memory that has been freed",
		"memref.store %n, %m[%four] : memref<?xindex>\nk.release %block : index": "out of bounds",
	} {
		text := `func.func @main() {
			%one = arith.constant 1 : index
			%four = arith.constant 4 : index
			%n = arith.constant 16 : index
			%block = k.allocate %n stride 16 owners []
			%contents = arith.addi %block, %n : index
			%m = k.view %contents[%n] : memref<?xindex>
			` + ops + "\nreturn\n}"
		if err := ksc.Interpret(t.Context(), ksc.Options{}, ksc.Host{}, ksc.Text("test.mlir", spelled(text))); message == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, message)
		}
	}
}
