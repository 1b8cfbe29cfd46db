package contract_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// onViews returns a program that runs some ops on three matrices of type M. Each is a view, as reinterpret_cast spells it, of one buffer.
func onViews(ops string, views ...string) string {
	var casts string
	for i, v := range views {
		var offset, rows, columns, rowStride, columnStride int
		if _, err := fmt.Sscan(v, &offset, &rows, &columns, &rowStride, &columnStride); err != nil {
			panic(err)
		}
		exact := fmt.Sprintf("memref<%dx%dxf32, strided<[%d, %d], offset: %d>>", rows, columns, rowStride, columnStride, offset)
		casts += fmt.Sprintf("%%e%d = memref.reinterpret_cast %%all to offset: [%d], sizes: [%d, %d], strides: [%d, %d] : memref<?xf32> to %s\n%%v%[1]d = memref.cast %%e%[1]d : %[7]s to M\n",
			i, offset, rows, columns, rowStride, columnStride, exact)
	}
	return support() + strings.ReplaceAll(`
func.func private @kernel(%a: M, %b: M, %c: M) attributes {no_inline} {
  %half = arith.constant 0.5 : f32
  `+ops+`
  return
}
func.func @main() {
  %n = arith.constant 4000 : index
  %seed = arith.constant 1 : i64
  %scale = arith.constant 1.0e-9 : f32
  %all = call @noise_f32(%n, %seed) : (index, i64) -> memref<?xf32>
  linalg.map ins(%all : memref<?xf32>) outs(%all : memref<?xf32>) (%x: f32, %old: f32) {
    %small = arith.mulf %x, %scale : f32
    linalg.yield %small : f32
  }
  `+casts+`
  call @kernel(%v0, %v1, %v2) : (M, M, M) -> ()
  call @print_f32(%all) : (memref<?xf32>) -> ()
  return
}`, "M", "memref<?x?xf32, strided<[?, ?], offset: ?>>")
}

const (
	fill    = "linalg.fill ins(%half : f32) outs(%c : M)\n"
	product = "linalg.matmul ins(%a, %b : M, M) outs(%c : M)\n"
)

func TestWhatTheKernelCannotDoIsLeftToLoops(t *testing.T) {
	testenv.Native(t)
	const a, b, c = "0 20 20 20 1", "1000 20 20 20 1", "2000 20 20 20 1"
	for name, views := range map[string][]string{
		"apart":                    {a, b, c},
		"the result is an input":   {a, b, b},
		"one element in common":    {a, b, "399 20 20 20 1"},
		"side by side":             {a, b, "400 20 20 20 1"},
		"rows of the result meet":  {a, b, "2000 20 20 19 1"},
		"the result is one row":    {a, b, "2000 20 20 0 1"},
		"an input is by columns":   {a, "1000 20 20 1 20", c},
		"an input is upside down":  {"380 20 20 -20 1", b, c},
		"nothing to sum":           {"0 20 0 20 1", "1000 0 20 20 1", c},
		"nothing to sum it for":    {"0 0 20 20 1", b, "2000 0 20 20 1"},
		"the inputs are the same":  {a, a, c},
		"an input is a single row": {a, "1000 20 20 0 1", c},
	} {
		program := onViews(fill+product+"linalg.add ins(%c, %c : M, M) outs(%c : M)", views...)
		assert.Equal(t, runPlainLoops(t, program), run(t, jit.Options{}, program), name)
	}
}

func TestStagesDoNotPassWhatTheyDependOn(t *testing.T) {
	testenv.Native(t)
	const transposed = `linalg.transpose ins(%c : M) outs(%c : M) permutation = [1, 0]` + "\n"
	for _, ops := range []string{
		fill + "linalg.copy ins(%c : M) outs(%a : M)\n" + product,
		"linalg.copy ins(%a : M) outs(%c : M)\nlinalg.fill ins(%half : f32) outs(%a : M)\n" + product,
		fill + "%i = arith.constant 3 : index\nmemref.store %half, %c[%i, %i] : M\n" + product + product,
		transposed + product + transposed,
		product + "%late = arith.addf %half, %half : f32\nlinalg.fill ins(%late : f32) outs(%c : M)",
		product + "linalg.mul ins(%c, %a : M, M) outs(%c : M)\n" + product + "linalg.sub ins(%b, %c : M, M) outs(%c : M)",
	} {
		program := onViews(ops, "0 20 20 20 1", "1000 20 20 20 1", "2000 20 20 20 1")
		assert.Equal(t, runPlainLoops(t, program), run(t, jit.Options{}, program), ops)
	}
}

func TestBoundsAreStillChecked(t *testing.T) {
	testenv.Native(t)
	options := jit.Options{Options: ksc.Options{CheckBounds: true, Remarks: &passes.Remarks{}}}
	fitting := onViews(fill+product, "0 20 21 21 1", "1000 21 22 22 1", "2000 20 22 22 1")
	assert.Equal(t, runPlainLoops(t, fitting), run(t, options, fitting))
	assert.Equal(t, 1, countKernels(options.Remarks))
	for _, views := range [][]string{
		{"0 20 21 21 1", "1000 20 22 22 1", "2000 20 22 22 1"},
		{"0 20 21 21 1", "1000 21 22 22 1", "2000 19 22 22 1"},
		{"0 20 21 21 1", "1000 21 22 22 1", "2000 20 21 22 1"},
	} {
		require.ErrorContains(t, jit.Run(t.Context(), options, ksc.Text("in.mlir", onViews(fill+product, views...))), "out of bounds")
	}
}

func TestObstacles(t *testing.T) {
	const multiply = "%p = arith.muli %a, %b : T\n%r = arith.addi %c, %p : T"
	for _, c := range []struct{ want, element, iterator, body string }{
		{"its body has arith.divsi", "i32", "parallel", "%p = arith.divsi %a, %b : T\n%r = arith.addi %c, %p : T"},
		{"its body has linalg.index", "index", "parallel", "%p = linalg.index 0 : T\n%r = arith.addi %a, %p : T"},
		{"vectors cannot hold its elements", "i24", "parallel", multiply},
		{"vectors cannot hold a value of type i7", "i32", "parallel", "%p = arith.trunci %a : T to i7\n%r = arith.extsi %p : i7 to T"},
		{"its parallel loops are not those of its result", "i32", "reduction", multiply},
	} {
		remarks := &passes.Remarks{}
		after := withKernels(t, passes.AVX2, remarks, strings.ReplaceAll(`func.func @f(%x: memref<9x9xT>, %z: memref<9x9xT>) {
			linalg.generic {iterator_types = ["`+c.iterator+`", "parallel", "reduction"],
				indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
				ins(%x, %x : memref<9x9xT>, memref<9x9xT>) outs(%z : memref<9x9xT>) {
			^bb0(%a: T, %b: T, %c: T):
				`+c.body+`
				linalg.yield %r : T
			}
			return
		}`, "T", c.element))
		assert.NotContains(t, after, "vector.")
		assert.Contains(t, fmt.Sprint(remarks.Take()), "no kernel for this contraction: "+c.want)
	}
}

// Each of these is large enough for a part of the plan that small random ones seldom reach.
func TestPlans(t *testing.T) {
	testenv.Native(t)
	const (
		transposedRight = "linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]"
		byTwos          = " {strides = dense<2> : tensor<2xi64>}"
	)
	for _, c := range []struct{ op, a, b, c, want string }{
		{"linalg.matmul", "25x1501", "1501x403", "25x403", "in blocks for the cache, with packing"},
		{"linalg.matmul", "25x701", "701x203", "25x203", "in blocks for the cache\n"},
		{"linalg.matmul", "515x10", "10x1024", "515x1024", "with packing"},
		{"linalg.matmul", "5x701", "701x403", "5x403", "in blocks for the cache"},
		{transposedRight, "200x701", "205x701", "200x205", "in blocks for the cache, with packing"},
		{transposedRight, "40x7", "45x7", "40x45", "made a kernel"},
		{"linalg.conv_2d_nchw_fchw", "2x90x7x7", "70x90x3x3", "2x70x5x5", "with packing, on a transposed copy"},
		{"linalg.conv_2d", "41x79", "5x3", "37x77", "whose rows share loads"},
		{"linalg.depthwise_conv_2d_nchw_chw" + byTwos, "1x3x41x79", "3x5x3", "1x3x19x39", "whose rows share loads"},
		{"linalg.pooling_nchw_max" + byTwos, "1x3x20x70", "2x2", "1x3x10x35", "made a kernel"},
		{"linalg.matvec", "40x50", "50", "40", ""},
		{"linalg.matmul", "2x3", "3x2", "2x2", "no kernel for this contraction: it is too small"},
	} {
		program := onShapes(c.op, false, c.a, c.b, c.c)
		remarks, said := &passes.Remarks{}, ""
		withKernels(t, passes.AVX512, remarks, program)
		for _, remark := range remarks.Take() {
			said += remark.Text + "\n"
		}
		assert.Contains(t, said, c.want, c.op)
		assert.Equal(t, c.want == "", said == "", c.op)
		want := run(t, jit.Options{Options: ksc.Options{Small: true}}, program)
		for _, level := range nativeCPUs() {
			for _, text := range []string{program, onShapes(c.op, true, c.a, c.b, c.c)} {
				assert.Equal(t, want, run(t, jit.Options{Options: ksc.Options{CPU: level}}, text), "%s on %s at %s", c.op, c.c, level)
			}
		}
	}
}

// onShapes returns a program that runs a named op between two stages, on noise. It may hide the sizes from 10 up.
func onShapes(op string, isDynamic bool, shapes ...string) string {
	var setUp string
	var types []string
	for i, shape := range shapes {
		sizes := strings.Split(shape, "x")
		exact, list := "memref<"+shape+"xf32>", strings.Join(sizes, ", ")
		for d, size := range sizes {
			if isDynamic && len(size) > 1 {
				sizes[d] = "?"
			}
		}
		types = append(types, "memref<"+strings.Join(sizes, "x")+"xf32>")
		setUp += fmt.Sprintf(`%%n%d = affine.apply affine_map<() -> (%s)>()
			%%seed%[1]d = arith.constant %[1]d : i64
			%%all%[1]d = call @noise_f32(%%n%[1]d, %%seed%[1]d) : (index, i64) -> memref<?xf32>
			%%e%[1]d = memref.reinterpret_cast %%all%[1]d to offset: [0], sizes: [%[3]s], strides: [%[4]s] : memref<?xf32> to %[5]s
			%%v%[1]d = memref.cast %%e%[1]d : %[5]s to %[6]s
			`, i, strings.ReplaceAll(shape, "x", " * "), list, denseStrides(shape), exact, types[i])
	}
	return support() + strings.NewReplacer("TA", types[0], "TB", types[1], "TC", types[2]).Replace(`
func.func private @kernel(%a: TA, %b: TB, %c: TC) attributes {no_inline} {
  %half = arith.constant 0.5 : f32
  linalg.fill ins(%half : f32) outs(%c : TC)
  `+op+` ins(%a, %b : TA, TB) outs(%c : TC)
  linalg.add ins(%c, %c : TC, TC) outs(%c : TC)
  return
}
func.func @main() {
  `+setUp+`
  call @kernel(%v0, %v1, %v2) : (TA, TB, TC) -> ()
  call @print_f32(%all2) : (memref<?xf32>) -> ()
  return
}`)
}

func denseStrides(shape string) string {
	strides, stride := "1", 1
	for _, text := range slices.Backward(strings.Split(shape, "x")[1:]) {
		size, _ := strconv.Atoi(text)
		stride *= size
		strides = fmt.Sprint(stride, ", ", strides)
	}
	return strides
}
