package jit_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// assertInterpreterAgrees compares the interpreter with machine code, and returns what they print.
func assertInterpreterAgrees(t *testing.T, name, text string) string {
	t.Helper()
	testenv.Native(t)
	var outputs [2]strings.Builder
	for i := range outputs {
		options := jit.Options{Output: &outputs[i], Interpret: i == 1, Allow: func(string) bool { return true }}
		options.CheckPasses = !options.Interpret
		require.NoError(t, jit.Run(t.Context(), options, ir.NewSource(name, text)))
	}
	assert.Equal(t, outputs[0].String(), outputs[1].String())
	return outputs[1].String()
}

func TestInterpreterHasTheBitsOfLibm(t *testing.T) {
	output := assertInterpreterAgrees(t, "p.ks", `extern sin(x); extern exp(x); extern pow(x y); extern tgamma(x); extern printd(x);
for i = 1, i < 200 in printd((sin(i*i) + exp(i*0.01) + pow(i, 0.37) + tgamma(i*0.02)) * pow(10, 20))`)
	assert.Equal(t, 199, strings.Count(output, "\n"))
}

func TestInterpreterFormatsAsCDoes(t *testing.T) {
	var globals, body strings.Builder
	count := 0
	add := func(format, t, value string) {
		count++
		fmt.Fprintf(&globals, "llvm.mlir.global constant @f%d(\"[%s]\\0A\\00\")\n", count, format)
		fmt.Fprintf(&body, `%%f%[1]d = llvm.mlir.addressof @f%[1]d : !llvm.ptr
%%v%[1]d = %[3]s : %[2]s
llvm.call @snprintf(%%text, %%size, %%f%[1]d, %%v%[1]d) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!llvm.ptr, i64, !llvm.ptr, %[2]s) -> i32
llvm.call @printString(%%text) : (!llvm.ptr) -> ()
`, count, t, value)
	}
	for _, style := range []string{"", "8", "-8", "08", "+", " ", "#", ".0", "12.3", "#012.5"} {
		for _, kind := range []string{"d", "hhd", "hu", "ld", "llu", "x", "lX", "o"} {
			for _, n := range []int64{0, 42, -200, math.MinInt64} {
				add("%"+style+kind, "i64", fmt.Sprint("arith.constant ", n))
			}
		}
		for _, kind := range []string{"f", "e", "g", "G"} {
			for _, x := range []float64{0, math.Copysign(0, -1), 0.5, 2.5, 1e-5, 123456, 1234567, -1e21, math.Inf(1), math.NaN()} {
				add("%"+style+kind, "f64", fmt.Sprintf("arith.constant 0x%016X", math.Float64bits(x)))
			}
		}
	}
	for _, format := range []string{"%s", "%9s", "%-9.2s", "100%%%s"} {
		add(format, "!llvm.ptr", "llvm.mlir.addressof @f1")
	}
	add("%3c", "i32", "arith.constant 65")
	output := assertInterpreterAgrees(t, "p.mlir", globals.String()+`llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
llvm.func @printString(!llvm.ptr)
func.func @main() {
%size = arith.constant 64 : i64
%text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
`+body.String()+"return }")
	assert.Contains(t, output, "[1.23457e+06]\n")
}

// C uses what the other programs do not: variadic functions, bit-fields, unions, and tables of addresses.
func TestInterpreterRunsC(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("C reads a va_list directly, and the interpreter's is that of amd64")
	}
	dir := t.TempDir()
	source, listing := filepath.Join(dir, "p.c"), filepath.Join(dir, "p.ll")
	require.NoError(t, os.WriteFile(source, []byte(`
void printI64(long); void printF64(double); void printNewline(void);
void *calloc(unsigned long, unsigned long); void *realloc(void *, unsigned long); void free(void *);
static double sum(int n, ...) {
  __builtin_va_list list; __builtin_va_start(list, n);
  double total = 0;
  while (n--) total += __builtin_va_arg(list, int) * __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return total;
}
static long twice(long x) { return 2 * x; }
static const struct { const char *name; long (*f)(long); } table[] = {{"twice", twice}};
int main(void) {
  struct { unsigned a : 3; int b : 5; } bits; bits.a = 5; bits.b = -7;
  union { float f; unsigned u; } pun = {1.5f};
  long *v = calloc(2, sizeof *v); v[1] = 21; v = realloc(v, 4 * sizeof *v);
  printI64(bits.a * bits.b + (pun.u >> 22) + table[0].f(v[1] + v[0]) + table[0].name[1]); printNewline();
  printF64(sum(2, 3, 0.5, 4, 0.25)); printNewline();
  free(v);
  return 0;
}`), 0o600))
	testenv.Run(t, "", "clang-22", "-S", "-emit-llvm", "-o", listing, source)
	text := testenv.Run(t, "", "mlir-translate-22", "--import-llvm", listing)
	assert.Equal(t, "381\n2.5\n0\n", assertInterpreterAgrees(t, "p.mlir", text))
}
