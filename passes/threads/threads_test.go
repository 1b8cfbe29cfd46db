package threads_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	dialect "github.com/ksc/ksc/dialects/threads"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/threads"
)

func parse(t *testing.T, text string) ir.ModuleOp {
	t.Helper()
	registry := ir.NewRegistry(arith.Dialect, cf.Dialect, fn.Dialect, memref.Dialect, scf.Dialect, vector.Dialect, dialect.Dialect)
	module, err := ir.Parse(ir.NewSource("t.mlir", text), registry)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return module
}

func TestWhichLoopsGetThreads(t *testing.T) {
	const (
		always, ifLong = "shared among threads", "shared among threads, if it proves long enough"
		store          = " memref.store %x, %a[%i] : T "
		parallel       = "scf.parallel (%i) = (%c0) to (%big) step (%c1) {"
	)
	reduce := func(op, t string) string {
		return "scf.reduce(%v : " + t + ") { ^bb0(%p: " + t + ", %q: " + t + "): %s = " + op + " %p, %q : " + t + "  scf.reduce.return %s : " + t + " } }"
	}
	for _, c := range []struct {
		body string
		want []string
	}{
		{"scf.for %i = %c0 to %big step %c1 {" + store + "}", []string{always}},
		{"scf.for %i = %c0 to %n step %c1 {" + store + "}", []string{ifLong}},
		{"scf.for %i = %c0 to %c9 step %c1 {" + store + "}", nil},
		{"scf.for %i = %c0 to %n step %c1 { %v = memref.load %b[%i] : T  memref.store %v, %a[%i] : T }", []string{ifLong + " and its arrays do not overlap"}},
		{"scf.for %i = %c1 to %big step %c1 { %h = arith.subi %i, %c1 : index  %v = memref.load %a[%h] : T  memref.store %v, %a[%i] : T }", nil},
		{"%s = memref.alloc() : memref<99xf32>  scf.for %i = %c0 to %n step %c1 { memref.store %x, %s[%i] : memref<99xf32> }", nil},
		// Another core would have to fetch what the first loop leaves in this one's cache.
		{"scf.for %i = %c0 to %mid step %c1 {" + store + "}", []string{always}},
		{"scf.for %i = %c0 to %mid step %c1 {" + store + "vector.print %x : f32 }  scf.for %i = %c0 to %mid step %c1 {" + store + "}", nil},
		// Each step of a simulation may have them, but not each row of a triangle.
		{"scf.for %t = %c0 to %n step %c1 { scf.for %i = %c0 to %n step %c1 {" + store + "} }", []string{ifLong}},
		{"scf.for %t = %c0 to %n step %c1 { scf.for %i = %t to %n step %c1 {" + store + "} }", nil},
		{"scf.forall (%i) in (%n) {" + store + "}", []string{ifLong}},
		{"scf.parallel (%t, %i) = (%c0, %c0) to (%c1, %big) step (%c1, %c1) {" + store + "}", []string{always}},
		{"scf.parallel (%i) = (%c0) to (%c9) step (%c1) {" + store + "}", []string{"no threads: the loop has too little work"}},
		{parallel + "\nscf.forall (%j) in (%n) {" + store + "} }", []string{ifLong, "no threads: a loop around this one has them"}},
		{parallel + store + "vector.print %x : f32 }", []string{"no threads: the loop prints"}},
		{parallel + store + "func.call @outside() : () -> () }", []string{"no threads: the loop calls a function that may have effects"}},
		{parallel + "func.call @far() : () -> () }", []string{"no threads: the loop calls a function that may have effects"}},
		{"scf.forall (%i) in (64) { func.call @even() : () -> () }", []string{always}},
		{"scf.forall (%i) in (64) { func.call @tiny() : () -> () }", []string{"no threads: the loop has too little work"}},
		{parallel + "%v = memref.atomic_rmw addf %x, %a[%c0] : (f32, T) -> f32 }", []string{"no threads: the loop has an atomic op, whose result may depend on the order"}},
		{
			"%s = memref.alloca() : memref<f32>  " + parallel + "memref.store %x, %s[] : memref<f32> }",
			[]string{"no threads: the loop writes an array on the stack, which its iterations may share"},
		},
		{
			"%r = scf.parallel (%i) = (%c0) to (%big) step (%c1) init(%x) -> f32 { %v = memref.load %a[%i] : T " + reduce("arith.addf", "f32"),
			[]string{"no threads: the loop combines floats, whose order must be kept"},
		},
		{"%r = scf.parallel (%v) = (%c0) to (%big) step (%c1) init(%n) -> index { %u = memref.load %a[%v] : T " + reduce("arith.maxui", "index"), []string{always}},
		{
			"%r = scf.parallel (%v) = (%c0) to (%big) step (%c1) init(%n) -> index { %u = memref.load %a[%v] : T " + reduce("arith.subi", "index"),
			[]string{"no threads: the loop carries a value from one iteration to the next"},
		},
	} {
		module := parse(t, strings.ReplaceAll(`func.func private @outside()
			func.func @tiny() { return }
			func.func @even() { call @odd() : () -> ()  return }
			func.func @odd() { call @even() : () -> ()  call @tiny() : () -> ()  return }
			func.func @far() { call @near() : () -> ()  return }
			func.func @near() { call @far() : () -> ()  call @outside() : () -> ()  return }
			func.func @f(%a: T, %b: T, %n: index, %x: f32) {
				%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c9 = arith.constant 9 : index
				%mid = arith.constant 1000000 : index  %big = arith.constant 10000000 : index
				`+c.body+"\nreturn }", " T", " memref<?xf32>"))
		before := module.String()
		var remarks passes.Remarks
		var callees threads.Callees
		unit := passes.UnitOf(module)
		callees.Survey(unit)
		steps := []passes.Step{callees.Loops(passes.AVX2, &remarks)}
		require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, passes.Nested{Steps: steps}).Run(unit), c.body)
		var got []string
		for _, remark := range remarks.Take() {
			got = append(got, remark.Text)
		}
		after := module.String()
		assert.Equal(t, c.want, got, c.body)
		assert.Equal(t, after, parse(t, after).String())
		assert.NotRegexp(t, "scf.parallel|scf.forall", after)
		if c.want == nil {
			assert.Equal(t, before, after)
		} else {
			assert.Equal(t, strings.HasPrefix(c.want[0], always), strings.Contains(after, "threads.share"), c.body)
		}
	}
}
