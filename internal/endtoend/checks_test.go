package endtoend_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// jit/testdata/typed shows that the results are right. This shows that the passes come into play.
func TestTypedLoopsAreFreedOfChecksAndCounts(t *testing.T) {
	for _, c := range []struct{ name, source, remark, absent string }{
		{name: "global", remark: "vectorised, ", source: `global g: [float]; def grow(n: int): void g = zeros[float](n);
			def f(n: int): void for i in 1..n { g[i - 1] *= 2 };`},
		{name: "while", remark: "vectorised, ", source: `def f(size: int, n: int): int
			var xs = zeros[int](size), i: int = 0 in { while i <= n { xs[i] += 1; i += 1 }; xs[0] };`},
		{name: "rows", remark: "vectorised, ", source: `global m: [[float]]; def grow(n: int): void m = append(m, zeros[float](n));
			def f(n: int): void for i in 0..n { for j in 0..n { m[i][j] += 1 } };`},
		{name: "product", remark: "made a kernel", source: `global a: [double, 2]; global c: [double, 2];
			def grow(n: int): void { a = zeros(n, n); c = zeros(n, n) };
			def f(n: int): void for i in 0..n { for j in 0..n { for k in 0..n { c[i, j] += a[i, k] * a[k, j] } } };`},
		{name: "small array", source: `def f(x: double, y): double var v = [x, y, 1] in sum(v * v + v);`, absent: "ksc.heap."},
		{name: "closure", absent: "ksc.heap.", source: `def twice(x, g: func(double): double) g(g(x));
			def f(x: double, k): double twice(x, def(y) y * k);`},
		{name: "walk", absent: "ksc.heap.", source: `struct Node { next: *Node }; global list: *Node; def grow(n: int): void list = &Node{list};
			def f(unused: int): int { var n: int = 0, at = list; while at != nil { n += 1; at = at.next }; n };`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var text strings.Builder
			options := ksc.Options{Remarks: new(passes.Remarks)}
			require.NoError(t, ksc.Emit(&text, ksc.Assembly, options, ir.NewSource("test.ks", c.source)))
			if c.absent != "" {
				body := bodyOfF.FindString(text.String())
				require.NotEmpty(t, body)
				require.NotContains(t, body, c.absent)
			} else {
				require.Regexp(t, `test\.ks:[0-9:]+ remark: `+c.remark, fmt.Sprint(options.Remarks.Take()))
			}
		})
	}
}

func TestLoopsAreVectorisedWithBoundsChecks(t *testing.T) {
	const source = `func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
		affine.for %i = 0 to %n { affine.store %x, %a[%i] : memref<?xf32> }
		return
	}`
	var text strings.Builder
	options := ksc.Options{CheckBounds: true, Remarks: new(passes.Remarks)}
	require.NoError(t, ksc.Emit(&text, ksc.Assembly, options, ir.NewSource("test.mlir", source)))
	require.Contains(t, fmt.Sprint(options.Remarks.Take()), "remark: vectorised, ")
}

var bodyOfF = regexp.MustCompile(`(?ms)^f(\.body)?:$.*?\n\n`)
