package ksc_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

func requireRefusal(t *testing.T, err error, want string) {
	t.Helper()
	var d *ir.Diagnostic
	require.ErrorAs(t, err, &d)
	assert.Contains(t, d.Message, want)
	assert.Positive(t, d.Loc.Line())
}

func attribute(value string) string { return "func.func private @f() attributes {a.b = " + value + "}" }

// Each limit in docs/limits.md lets its own figure through, and refuses the next.
func TestLimitsOnBothSides(t *testing.T) {
	const keep = "llvm.func @g(!llvm.ptr)\nllvm.func @f() {\n%n = llvm.mlir.constant($n : i64) : i64\n" +
		"%p = llvm.alloca %n x i8 : (i64) -> !llvm.ptr\nllvm.call @g(%p) : (!llvm.ptr) -> ()\nllvm.return\n}"
	for _, limit := range []struct {
		name, template string
		most           int
		refusal        string
	}{
		{"nesting.ks", "«(»1«)»", 99_999, "nested more than 100000"},
		{"nesting.mlir", attribute("«[»«]»"), 32_768, "deeper than 32768"},
		{"regions.mlir", "«module {»«}»", 32_768, "deeper than 32768"},
		{"affine.mlir", attribute("affine_map<(d) -> (d« + 1»)>"), 4096, "more than 4096 operators"},
		{"callers.mlir", `module {} loc(«callsite("a":1:1 at »"b":1:1«)»)`, 1024, "more than 1024 callers"},
		{"digits.mlir", attribute("«9» : i300000"), 65_536, "must be in hexadecimal"},
		{"width.mlir", attribute("i$n"), 1<<24 - 1, "limited to 16777215 bits"},
		{"wide-literals.mlir", attribute("[«1 : i8388608|, »]"), 32, "bits in all"},
		{"integer.mlir", "func.func @f(%x: i$n) -> i$n {\n%y = arith.addi %x, %x : i$n\nreturn %y : i$n\n}", 1024, "1 to 1024 bits"},
		{"scalars.mlir", "llvm.func @f(%p: !llvm.ptr) {\n%v = llvm.load %p : !llvm.ptr -> !llvm.array<$n x i8>\n" +
			"llvm.store %v, %p : !llvm.array<$n x i8>, !llvm.ptr\nllvm.return\n}", 4096, "limit of 4096 scalars"},
		{"vector.mlir", "func.func @f(%x: vector<$nxf32>) -> vector<$nxf32> {\n%y = arith.addf %x, %x : vector<$nxf32>\nreturn %y : vector<$nxf32>\n}", 16_384, "limit of 4096 scalars"},
		{"frame.mlir", keep, 1 << 30, "stack frame over the limit"},
		{"globals.mlir", "memref.global @a : memref<$nxi8> = dense<0>\nmemref.global @b : memref<$nxi8> = dense<0>", 1 << 29, "globals over the limit"},
	} {
		t.Run(limit.name, func(t *testing.T) {
			try := func(n int) error {
				source := ir.NewSource(limit.name, scale.Expand(limit.template, n))
				if limit.name == "regions.mlir" {
					return (&ksc.Opt{Registry: ir.NewRegistry()}).Run(io.Discard, source)
				}
				_, err := ksc.Build(objfile.Relocatable, ksc.Options{}, source)
				return err
			}
			require.NoError(t, try(limit.most))
			requireRefusal(t, try(limit.most+1), limit.refusal)
		})
	}
}

// Nothing that recurs can exhaust Go's stack, and no short text can demand much memory.
func TestHostileText(t *testing.T) {
	const deep, tooDeep = 200_000, "nested more than|deeper than"
	doubling := scale.Expand("#a0 = 1\n«#a$j = [#a$i, #a$i]\n»", 19)
	for name, c := range map[string]struct{ template, refusal string }{
		"call.ks":        {"extern sin(x); «sin(»", tooDeep},
		"if.ks":          {"«if 1 then »", tooDeep},
		"for.ks":         {"«for i = 0, 1 in »", tooDeep},
		"var.ks":         {"«var x in »", tooDeep},
		"generic.mlir":   {`«"builtin.module"() ({»`, tooDeep},
		"functions.mlir": {"«func.func @f() {»", tooDeep},
		"function.mlir":  {attribute("«(»"), tooDeep},
		"tuple.mlir":     {attribute("«tuple<»"), tooDeep},
		"memref.mlir":    {attribute("«memref<1x»"), tooDeep},
		"struct.mlir":    {attribute(`!llvm.«struct<"s$i", (»`), tooDeep},
		"dict.mlir":      {attribute("«{a = »"), tooDeep},
		"dense.mlir":     {attribute("dense<«[»"), tooDeep},
		"distinct.mlir":  {attribute("«distinct[$i]<»"), tooDeep},
		"callsite.mlir":  {"module {} loc(«callsite(»", tooDeep},
		"fused.mlir":     {"module {} loc(«fused[»", tooDeep},
		"aliases.mlir":   {"#a0 = 1\n«#a$j = [#a$i]\n»", tooDeep},
		"affine.mlir":    {attribute("affine_map<(d) -> («-(»"), "4096 operators"},
		"doubling.mlir":  {"#a0 = 1\n«#a$j = [#a$i, #a$i]\n»", "expands to more than"},
		"uses.mlir":      {doubling + attribute("[«#a19|, »]"), "aliases expand to more than"},
		"elements.mlir":  {attribute("dense<0> : tensor<4611686018427387904x2xi8>"), "too many elements"},
		"splat.mlir":     {"memref.global @g : memref<268435457xi8> = dense<1>", "initial data over the limit"},
		"sparse.mlir":    {"memref.global @g : memref<268435457xi8> = sparse<[[268435456]], [1]>", "initial data over the limit"},
		"aligned.mlir":   {"memref.global @g : memref<1xi8> = dense<1> {alignment = 8192}", "alignment over the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ksc.Build(objfile.Relocatable, ksc.Options{}, ir.NewSource(name, scale.Expand(c.template, deep)))
			requireRefusal(t, err, "")
			assert.Regexp(t, c.refusal, err.Error())
		})
	}
}

func TestInputSizeIsLimited(t *testing.T) {
	text := strings.Repeat(" ", ir.MaxSourceSize+1)
	for _, name := range []string{"long.ks", "long.mlir"} {
		_, err := ksc.Build(objfile.Relocatable, ksc.Options{}, ir.NewSource(name, text))
		requireRefusal(t, err, "the input is over the limit")
	}
}
