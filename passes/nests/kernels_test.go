package nests_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/nests"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
	"github.com/ksc/ksc/passes/vectorize"
)

// harness calls a kernel on arrays that are apart, and then on some that overlap. It prints a digest of their bits after each call.
const harness = `!grid = memref<37x37xf32>
!row = memref<37xf32>
!all = memref<4200xf32>
func.func @kernel(%a: !grid, %b: !grid, %c: !grid, %x: !row, %y: !row) {
  %half = arith.constant 0.5 : f32
  KERNEL
  return
}
func.func @run(%gap: index) {
  %bytes = memref.alloc() : memref<16800xi8>
  %zero = arith.constant 0 : index
  %all = memref.view %bytes[%zero][] : memref<16800xi8> to !all
  affine.for %i = 0 to 4200 {
    %n = affine.apply affine_map<(i) -> (i * 7919 mod 101 - 50)>(%i)
    %word = arith.index_cast %n : index to i32
    %whole = arith.sitofp %word : i32 to f32
    %scale = arith.constant 0.0037 : f32
    %v = arith.mulf %whole, %scale : f32
    affine.store %v, %all[%i] : !all
  }
  %twice = arith.addi %gap, %gap : index
  %xAt = arith.constant 16500 : index
  %yAt = arith.constant 16648 : index
  %a = memref.view %bytes[%zero][] : memref<16800xi8> to !grid
  %b = memref.view %bytes[%gap][] : memref<16800xi8> to !grid
  %c = memref.view %bytes[%twice][] : memref<16800xi8> to !grid
  %x = memref.view %bytes[%xAt][] : memref<16800xi8> to !row
  %y = memref.view %bytes[%yAt][] : memref<16800xi8> to !row
  func.call @kernel(%a, %b, %c, %x, %y) : (!grid, !grid, !grid, !row, !row) -> ()
  %factor = arith.constant 1000003 : i32
  %digest = affine.for %i = 0 to 4200 iter_args(%sofar = %factor) -> i32 {
    %v = affine.load %all[%i] : !all
    %bits = arith.bitcast %v : f32 to i32
    %shifted = arith.muli %sofar, %factor : i32
    %next = arith.addi %shifted, %bits : i32
    affine.yield %next : i32
  }
  vector.print %digest : i32
  memref.dealloc %bytes : memref<16800xi8>
  return
}
func.func @main() {
  %apart = arith.constant 5476 : index
  %overlapping = arith.constant 152 : index
  func.call @run(%apart) : (index) -> ()
  func.call @run(%overlapping) : (index) -> ()
  return
}`

func TestKernels(t *testing.T) {
	testenv.Native(t)
	archive, err := txtar.ParseFile("testdata/kernels.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			wanted, kernel, _ := strings.Cut(strings.TrimPrefix(string(file.Data), "// "), "\n")
			text := strings.Replace(harness, "KERNEL", kernel, 1)
			var remarks passes.Remarks
			after := transform(t, text, passes.Throughout{
				lower.Affine, nests.Raise(&remarks), structured.ToLoops, scalar.Canonicalize(), loops.Hoist, scalar.CSE,
				nests.ReshapeForCaches(2048, 8192, &remarks),
			})
			said := fmt.Sprint(remarks.Take())
			for remark := range strings.SplitSeq(wanted, "; ") {
				remark, isUnwanted := strings.CutPrefix(remark, "not ")
				require.Equal(t, !isUnwanted, strings.Contains(said, remark), "%q in %s", remark, said)
			}
			require.Equal(t, output(t, text), output(t, after), after)
		})
	}
}

// Rows of 35 leave a tail after the whole vectors, and the second loop reads what it writes.
func TestOverlappingLoadsAreShared(t *testing.T) {
	testenv.Native(t)
	text := strings.Replace(harness, "KERNEL", `affine.for %i = 0 to 37 {
		affine.for %j = 2 to 35 {
			%p = affine.load %a[%i, %j + 1] : !grid
			%q = affine.load %a[%i, %j - 2] : !grid
			%r = affine.load %a[%i, %j] : !grid
			%s = arith.subf %p, %q : f32
			%t = arith.divf %s, %r : f32
			%u = arith.minnumf %t, %half : f32
			affine.store %u, %b[%i, %j] : !grid
		}
	}
	affine.for %i = 0 to 37 {
		affine.for %j = 0 to 35 {
			%p = affine.load %c[%i, %j + 1] : !grid
			%q = affine.load %c[%i, %j + 2] : !grid
			%s = arith.subf %p, %q : f32
			affine.store %s, %c[%i, %j] : !grid
		}
	}`, 1)
	text = strings.Replace(text, "%half = ", "%a, %b, %c = memref.distinct_objects %d, %e, %f : !grid, !grid, !grid\n%half = ", 1)
	text = strings.NewReplacer("(%a: !grid, %b: !grid, %c: !grid", "(%d: !grid, %e: !grid, %f: !grid", "constant 152", "constant 5480").Replace(text)
	var remarks passes.Remarks
	after := transform(t, text, passes.Throughout{
		lower.Affine, scalar.Canonicalize(), loops.Hoist, scalar.CSE, vectorize.Loops(passes.AVX512, nil), nests.Slide(passes.AVX512, &remarks),
	})
	require.Len(t, remarks.Take(), 1, after)
	require.Equal(t, output(t, text), output(t, after), after)
}

// The scratch row may become a matrix only if the program has one of that size.
func TestTemporariesStayInProportion(t *testing.T) {
	const program = `!m = memref<?x?xf32>
	func.func @f(%a: !m, %b: !m, %c: !m, %n: index) {
		%zero = arith.constant 0.0 : f32
		%row = memref.alloc(%n) : memref<?xf32>
		affine.for %i = 0 to %n {
			affine.for %j = 0 to %n {
				affine.store %zero, %row[%j] : memref<?xf32>
				affine.for %k = 0 to 4 {
					%p = affine.load %a[%i, %k] : !m
					%q = affine.load %b[%k, %j] : !m
					%r = arith.mulf %p, %q : f32
					%old = affine.load %row[%j] : memref<?xf32>
					%new = arith.addf %old, %r : f32
					affine.store %new, %row[%j] : memref<?xf32>
				}
			}
			affine.for %j = 0 to %n {
				%sum = affine.load %row[%j] : memref<?xf32>
				%best = affine.load %c[PLACE] : !m
				%better = arith.maximumf %best, %sum : f32
				affine.store %better, %c[PLACE] : !m
			}
		}
		return
	}`
	for place, hasMatrix := range map[string]bool{"%i, %j": true, "%i, 0": false, "0, %i + %j": false} {
		after := transform(t, strings.ReplaceAll(program, "PLACE", place), passes.Throughout{lower.Affine, nests.Raise(nil)})
		require.Equal(t, hasMatrix, regexp.MustCompile(`memref.alloc.*: memref<\?x\?xf32>`).MatchString(after), "%s\n%s", place, after)
	}
}

// A copy that is thrown away still takes room in the arena.
func TestALongNestIsNotCopiedForEachOfItsLoops(t *testing.T) {
	const column = `affine.for %j = 0 to 37 {
		%v = affine.load %a[%j, %i] : !grid
		affine.store %v, %a[%j, %i] : !grid
	}
	`
	var values []int
	count := passes.BodyPass("count", "", func(_ *struct{}, body *ir.Region) { values = append(values, body.Arena().NumValues()) })
	text := "!grid = memref<37x37xf32>\nfunc.func @f(%a: !grid) { affine.for %i = 0 to 37 {" + strings.Repeat(column, 200) + "} return }"
	transform(t, text, passes.Nested{Steps: []passes.Step{lower.Affine, scalar.Canonicalize(), count, nests.Reshape(passes.AVX512, nil), count}})
	require.Less(t, values[1], 2*values[0])
}
