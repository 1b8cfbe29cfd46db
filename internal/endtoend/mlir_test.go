package endtoend_test

import (
	"encoding/csv"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// reprint returns what "ksc opt" makes of a file.
func reprint(t *testing.T, path string, flags ...string) string {
	t.Helper()
	command, err := ksc.ParseOpt(flags, io.Discard)
	require.NoError(t, err)
	var printed strings.Builder
	require.NoError(t, command.Run(&printed, ksc.Text("<stdin>", testenv.ReadFile(t, path))), path)
	return printed.String()
}

// Every op is in some sample, and each sample is printed as mlir-opt prints it.
func TestSamplesHaveEveryOp(t *testing.T) {
	isOwn := func(dialect string) bool { return slices.Contains([]string{"kaleidoscope", "threads", "ffi"}, dialect) } // MLIR does not have it.
	var generic string
	for _, pattern := range []string{"internal/endtoend/testdata", "ir/testdata", "llvmdialect/testdata", "dialects/*/testdata", "passes/lower/testdata"} {
		paths, err := filepath.Glob(filepath.Join("../..", pattern, "*.mlir"))
		require.NoError(t, err)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return isOwn(filepath.Base(filepath.Dir(filepath.Dir(path)))) }) {
			for _, form := range []string{"--mlir-print-op-generic=false", "--mlir-print-op-generic"} {
				got := reprint(t, path, form, "--allow-unregistered-dialect")
				generic += got
				want := testenv.Run(t, testenv.ReadFile(t, path), "mlir-opt-22", form, "--allow-unregistered-dialect")
				if strings.Contains(want, "linalg.memoized_indexing_maps") { // A cache, which only MLIR prints.
					got, want = testenv.Run(t, got, "mlir-opt-22"), testenv.Run(t, want, "mlir-opt-22")
				}
				assert.Equal(t, want, got, path)
			}
		}
	}
	var missing []string
	for _, dialect := range ksc.Dialects() {
		for _, def := range slices.Concat(dialect.Ops...) {
			// The ops of a family are rows of one table, which a test of their own goes through.
			if !isOwn(dialect.Name) && def.Family == "" && !strings.Contains(generic, `"`+def.FullName()+`"`) {
				missing = append(missing, def.FullName())
			}
		}
	}
	assert.Empty(t, missing)
}

var addresses = regexp.MustCompile(`base@ = 0x[0-9a-f]+`)

func normalized(output string) string {
	return strings.ReplaceAll(addresses.ReplaceAllString(output, "base@ = 0x0"), "-nan", "nan")
}

// runnerLibraries returns the files of MLIR's own runner libraries.
func runnerLibraries(t *testing.T) []string {
	t.Helper()
	dir := strings.TrimSpace(testenv.Run(t, "", "llvm-config-22", "--libdir"))
	return []string{filepath.Join(dir, "libmlir_runner_utils.so"), filepath.Join(dir, "libmlir_c_runner_utils.so")}
}

// driverFor returns a main, in LLVM IR, that calls a function and prints its result as mlir-runner does.
func driverFor(entry, result string) string {
	steps := map[string]string{
		"void": "call void @F()",
		"i32":  "%x = call i32 @F()\n%y = sext i32 %x to i64\ncall i32 (ptr, ...) @printf(ptr @integer, i64 %y)",
		"i64":  "%x = call i64 @F()\ncall i32 (ptr, ...) @printf(ptr @integer, i64 %x)",
		"f32":  "%x = call float @F()\n%y = fpext float %x to double\ncall i32 (ptr, ...) @printf(ptr @real, double %y)",
	}[result]
	return "@integer = private constant [6 x i8] c\"%lld\\0A\\00\"\n@real = private constant [4 x i8] c\"%e\\0A\\00\"\n" +
		"declare i32 @printf(ptr, ...)\ndeclare " + strings.Replace(result, "f32", "float", 1) + " @" + entry + "()\n" +
		"define i32 @driver() {\n" + strings.Replace(steps, "@F", "@"+entry, 1) + "\nret i32 0\n}\n"
}

// MLIR's runner and LLVM's interpreter get the right answers from what ksc writes.
func TestOthersRunOurLowering(t *testing.T) {
	testenv.Native(t)
	dir, libraries := testenv.Shared(t, "mlir", "run"), runnerLibraries(t)
	index := csv.NewReader(strings.NewReader(testenv.ReadFile(t, filepath.Join(dir, "index.tsv"))))
	index.Comma = '\t'
	rows, err := index.ReadAll()
	require.NoError(t, err)
	for i, row := range slices.DeleteFunc(rows, func(row []string) bool { return row[3] != "core" }) {
		name, entry, result := row[0], row[1], row[2]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := ir.NewSource(name+".mlir", testenv.ReadFile(t, filepath.Join(dir, name+".mlir")))
			want, options := testenv.ReadFile(t, filepath.Join(dir, name+".out")), ksc.Options{Unoptimized: i%2 == 0}
			var lowered, llvmIR, translated strings.Builder
			require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, options, source))
			require.NoError(t, ksc.Emit(&llvmIR, ksc.LLVMIR, options, source))
			require.NoError(t, ksc.Translate(&translated, ir.NewSource("lowered.mlir", lowered.String())))

			got := testenv.Run(t, lowered.String(), "mlir-runner-22", "-e", entry, "--entry-point-result="+result, "--shared-libs="+strings.Join(libraries, ","))
			assert.Equal(t, want, normalized(got))

			driver := testenv.TempFile(t, "driver.ll", driverFor(entry, result))
			for _, text := range []string{llvmIR.String(), translated.String()} {
				got = testenv.Run(t, text, "lli-22", "--extra-module="+driver, "--entry-function=driver", "--dlopen="+libraries[0], "--dlopen="+libraries[1])
				assert.Equal(t, want, normalized(got))
			}
		})
	}
}
