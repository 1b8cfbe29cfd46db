package bufferize_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/structured"
)

var update = flag.Bool("update", false, "rewrite the expected output of each pass")

func TestCountsOfBuffersAndCopies(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/counts.txtar")
	require.NoError(t, err)
	pipelines := everyPipeline(t)
	for _, file := range archive.Files[1:] {
		t.Run(file.Name, func(t *testing.T) {
			want, _, _ := strings.Cut(string(file.Data), "\n")
			want, _, isForDriver := strings.Cut(want, ",")
			ways := pipelines
			if isForDriver {
				ways = [][]passes.Step{bufferize.Steps(false)}
			}
			seen := check(t, string(archive.Files[0].Data)+string(file.Data), ways...)
			assert.NotEmpty(t, seen.output)
			assert.Equal(t, want, fmt.Sprint("// ", seen.allocs, seen.peak, seen.copies))
		})
	}
}

func TestText(t *testing.T) {
	const path = "testdata/text.txtar"
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	for i := 0; i < len(archive.Files); i += 2 {
		input, output := archive.Files[i], &archive.Files[i+1]
		steps := bufferize.Steps(true)
		if input.Name != "driver" {
			steps = named(t, input.Name)
		}
		module := parse(t, string(input.Data))
		var got string
		if err := apply(module, steps); err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		} else {
			got = strings.TrimSpace(module.String())
		}
		if *update {
			output.Data = []byte(got + "\n")
			require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o666))
		}
		assert.Equal(t, string(output.Data), got+"\n", input.Name)
	}
}

// A slice with a stride that may be zero, or that is in the way of a write, is otherwise copied.
func TestASliceThatIsMaterializedInIsNotCopied(t *testing.T) {
	for _, stride := range []string{"2", "%stride"} {
		seen, err := observe(t, after(t, `!t = tensor<4xi32>
			!h = tensor<2xi32>
			func.func private @show(i32)
			func.func @main() {
			  %c1 = arith.constant 1 : index
			  %stride = arith.addi %c1, %c1 : index
			  %seven = arith.constant 7 : i32
			  %m = memref.alloca() : memref<4xi32>
			  linalg.fill ins(%seven : i32) outs(%m : memref<4xi32>)
			  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to !t
			  %s = tensor.extract_slice %t[0] [2] [`+stride+`] : !t to !h
			  %other = tensor.insert %seven into %t[%c1] : !t
			  %sum = linalg.add ins(%s, %s : !h, !h) outs(%s : !h) -> !h
			  %r = bufferization.materialize_in_destination %sum in %s : (!h, !h) -> !h
			  %x = memref.load %m[%stride] : memref<4xi32>
			  call @show(%x) : (i32) -> ()
			  return
			}`, bufferize.Steps(false)), "main")
		require.NoError(t, err)
		assert.Equal(t, "14 : i32\n", seen.output, stride)
	}
}

// The interpreter knows bufferization.dealloc by itself. Each memref here is one of two buffers.
func TestLoweredDeallocFreesTheSame(t *testing.T) {
	for bits := range 1 << 7 {
		bit := func(i int) int { return bits >> i & 1 }
		text := fmt.Sprintf(`!m = memref<2xi32>
			func.func private @show(i32)
			func.func @main() {
			  %%0 = memref.alloc() : !m
			  %%1 = bufferization.clone %%0 : !m to !m
			  %%is0 = arith.constant false
			  %%is1 = arith.constant true
			  %%kept = bufferization.dealloc (%%0, %%%d, %%%d : !m, !m, !m) if (%%is%d, %%is%d, %%is%d) retain (%%%d : !m)
			  %%x = arith.extui %%kept : i1 to i32
			  call @show(%%x) : (i32) -> ()
			  memref.dealloc %%%d : !m
			  return
			}`, bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6))
		want, wantErr := observe(t, parse(t, text), "main")
		got, err := observe(t, after(t, text, named(t, "buffer-deallocation-simplification", "convert-bufferization-to-memref")), "main")
		assert.Equal(t, want.output, got.output, text)
		assert.Equal(t, wantErr != nil, err != nil, text) // The last free is a second one, or it is not.
	}
}

func TestOutsideProgramsLeakNothing(t *testing.T) {
	index, err := os.ReadFile(testenv.Shared(t, "mlir", "run", "index.tsv"))
	require.NoError(t, err)
	address := regexp.MustCompile(`base@ = 0x[0-9a-f]+`)
	for row := range strings.Lines(string(index)) {
		name, entry, result := strings.Fields(row)[0], strings.Fields(row)[1], strings.Fields(row)[2]
		text, _ := os.ReadFile(testenv.Shared(t, "mlir", "run") + "/" + name + ".mlir")
		if !strings.Contains(string(text), "tensor<") || result != "void" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			// Only the buffers that bufferization makes are counted.
			module := parse(t, string(text))
			module.WalkAll(func(op *ir.Op) {
				if op.Def() == memref.AllocDef || op.Def() == memref.DeallocDef {
					op.SetAttr(uncounted, ir.UnitAttr{})
				}
			})
			require.NoError(t, apply(module, append([]passes.Step{passes.Throughout{structured.FromElementwise}}, bufferize.Steps(false)...)))
			requireNoTensors(t, module)
			seen, err := observe(t, module, entry)
			if errors.Is(err, interp.ErrTooLong) {
				t.Skip("it is too long to interpret")
			}
			require.NoError(t, err)
			assert.Equal(t, seen.allocs, seen.frees)
			want, err := os.ReadFile(testenv.Shared(t, "mlir", "run", name+".out"))
			require.NoError(t, err)
			assert.Equal(t, string(want), strings.ReplaceAll(address.ReplaceAllString(seen.output, "base@ = 0x0"), "-nan", "nan"))
		})
	}
}

// Other people's tests of other passes make a wide sample of ops.
func TestOutsideTextsBecomeValid(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "mlir", "text"), "*.mlir"))
	require.NoError(t, err)
	refusal := regexp.MustCompile("cannot be bufferized outside a function")
	fromElementwise := passes.Throughout{structured.FromElementwise}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for i, chunk := range strings.Split(string(text), "// -----\n") {
			if !strings.Contains(chunk, "tensor<") && !strings.Contains(chunk, "bufferization.") {
				continue
			}
			for _, steps := range [][]passes.Step{
				append([]passes.Step{fromElementwise}, bufferize.Steps(true)...),
				named(t, "one-shot-bufferize allow-unknown-ops", "buffer-deallocation-pipeline", "convert-bufferization-to-memref"),
			} {
				if err := apply(parse(t, chunk), steps); err != nil {
					assert.Regexp(t, refusal, err.Error(), "%s, chunk %d", path, i)
				}
			}
		}
	}
}
