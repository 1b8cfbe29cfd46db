package bufferize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/scale"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
)

// shape is a family of functions that need no copy, as a template for [scale.Expand] that starts from %t0.
type shape struct {
	name, body string
	n          int // The larger size that is measured.
}

const (
	insertion = "tensor.insert %x into %t$i[%i] : !t\n"
	returning = "return %t$n : !t\n"
	deepest   = 4000
)

var shapes = []shape{
	{"updates", "«%t$j = " + insertion + "»" + returning, 100000},
	{"one-empty", "%e = tensor.empty() : !t\n«%f$i = linalg.fill ins(%x : f32) outs(%e : !t) -> !t\n" +
		"%t$j = linalg.add ins(%t$i, %f$i : !t, !t) outs(%e : !t) -> !t\n»" + returning, 50000},
	{"tiles", "«%s$i = tensor.extract_slice %t$i[%i] [4] [1] : !t to !h\n%u$i = tensor.insert %x into %s$i[%i] : !h\n" +
		"%t$j = tensor.insert_slice %u$i into %t$i[%i] [4] [1] : !h into !t\n»" + returning, 33000},
	{"views-of-views", "«%s$i = tensor.extract_slice %t$i[0] [8] [1] : !t to !t\n%t$j = tensor.insert %x into %s$i[%i] : !t\n»" + returning, 50000},
	{"readers", "«%s$i = tensor.extract_slice %t0[%i] [4] [1] : !t to !h\n» «%y$i = tensor.extract %s$i[%i] : !h\n» return %t0 : !t\n", 50000},
	{"all-alive", "«%a$i = tensor.splat %x : !t\n» «%t$j = linalg.add ins(%t$i, %a$r : !t, !t) outs(%t$i : !t) -> !t\n»" + returning, 50000},
	{"ifs", "«%t$j = scf.if %c -> !t {\n%u = " + insertion + "scf.yield %u : !t\n} else {\nscf.yield %t$i : !t\n}\n»" + returning, 25000},
	{"selects", "«%a$i = tensor.splat %x : !t\n%t$j = arith.select %c, %a$i, %t$i : !t\n»" + returning, 50000},
	{"loops", "«%t$j = scf.for %k = %i to %i step %i iter_args(%a = %t$i) -> !t {\n%u = tensor.insert %x into %a[%k] : !t\nscf.yield %u : !t\n}\n»" + returning, 33000},
	{"nested-loops", "«%r$i = scf.for %k$i = %i to %i step %i iter_args(%t$j = %t$i) -> !t {\n» %r$n = tensor.splat %x : !t\n" +
		"«scf.yield %r$n : !t\n}\n» return %r0 : !t\n", deepest},
	{"nested-ifs", "«%r$i = scf.if %c -> !t {\nscf.yield %t0 : !t\n} else {\n» %r$n = tensor.splat %x : !t\n" +
		"«scf.yield %r$n : !t\n}\n» return %r0 : !t\n", deepest},
	{"lanes", "«%a$i = tensor.splat %x : !t\n» %r:$n = scf.for %k = %i to %i step %i iter_args(«%b$i = %a$i|, ») -> («!t|, ») {\n" +
		"scf.yield «%b$r|, » : «!t|, »\n}\nreturn %r#1 : !t\n", 50000},
	{"blocks", "«%t$j = " + insertion + "cf.br ^b$i\n^b$i:\n»" + returning, 50000},
	{"diamonds", "«cf.cond_br %c, ^a$i, ^b$i(%t$i : !t)\n^a$i:\n%u$i = tensor.splat %x : !t\ncf.br ^b$i(%u$i : !t)\n^b$i(%t$j: !t):\n»" + returning, 33000},
	{"recursion", "%r = call @f0(%t0, %x, %i) : (!t, f32, index) -> !t\nreturn %r : !t\n}\n" +
		"«func.func private @f$i(%t$i: !t, %x: f32, %i: index) -> !t {\n%u = " + insertion + "%r = call @f$j(%u, %x, %i) : (!t, f32, index) -> !t\nreturn %r : !t\n}\n»" +
		"func.func private @f$n(%t: !t, %x: f32, %i: index) -> !t {\n%r = call @f0(%t, %x, %i) : (!t, f32, index) -> !t\nreturn %r : !t\n", 33000},
}

func (s shape) text(n int) string {
	text := scale.Expand("!t = tensor<8xf32>\n!h = tensor<4xf32>\nfunc.func @f(%x: f32, %i: index, %c: i1) -> !t {\n%t0 = tensor.splat %x : !t\n"+s.body+"}", n)
	// A template cannot count down from n, so each yield on the way out of a nest says %r and n.
	parts := strings.Split(text, fmt.Sprintf("yield %%r%d ", n))
	for i := 1; i < len(parts); i++ {
		parts[i] = fmt.Sprintf("yield %%r%d %s", n+1-i, parts[i])
	}
	return strings.Join(parts, "")
}

func TestLargeFunctionsNeedNoCopiesOrFlags(t *testing.T) {
	for _, s := range shapes {
		got := after(t, s.text(600), bufferize.Steps(false)).String()
		for _, unwanted := range []string{".copy", "arith.constant true", "arith.constant false"} {
			assert.Zero(t, strings.Count(got, unwanted), "%s has %s", s.name, unwanted)
		}
	}
}

func TestTooManyLiveTensorsAreRefused(t *testing.T) {
	s := shape{body: "«%a$i = tensor.splat %x : !t\n» «cf.br ^b$i\n^b$i:\n» «%y$i = tensor.extract %a$i[%i] : !t\n» return %t0 : !t\n"}
	assert.ErrorContains(t, apply(parse(t, s.text(1600)), bufferize.Steps(false)), "test.mlir:3:1: error: 'func.func' op has too many tensors")
}

// Each round of the analysis finds one more argument to be written, and one more result not to be its argument.
func TestARecursionThatSettlesSlowlyKeepsItsMeaning(t *testing.T) {
	text := scale.Expand(`!t = tensor<1xi32>
		func.func private @show(i32)
		func.func private @f(%depth: i32, «%a$i: !t|, ») -> («!t|, ») {
		  %c0 = arith.constant 0 : index
		  %one = arith.constant 1 : i32
		  %less = arith.subi %depth, %one : i32
		  %goes = arith.cmpi sgt, %depth, %one : i32
		  %a$n = tensor.insert %depth into %a0[%c0] : !t
		  cf.cond_br %goes, ^more, ^done
		^more:
		  %r:$n = call @f(%less, «%a$j|, ») : (i32, «!t|, ») -> («!t|, »)
		  return «%r#$i|, » : «!t|, »
		^done:
		  return «%a$j|, » : «!t|, »
		}
		func.func @main() {
		  %c0 = arith.constant 0 : index
		  %depth = arith.constant $n : i32
		  %t = tensor.splat %depth : !t
		  %r:$n = call @f(%depth, «%t|, ») : (i32, «!t|, ») -> («!t|, »)
		  «%x$i = tensor.extract %r#$i[%c0] : !t
		  call @show(%x$i) : (i32) -> ()
		  » return
		}`, 40)
	assert.Contains(t, check(t, text, everyPipeline(t)...).output, "2 : i32")
}

func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		for _, n := range []int{s.n / 4, s.n} {
			b.Run(fmt.Sprint(s.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					unit := passes.UnitOf(parse(b, s.text(n)))
					b.StartTimer()
					require.NoError(b, passes.NewManager(passes.Options{}, bufferize.Steps(true)...).Run(unit))
				}
			})
		}
	}
}
