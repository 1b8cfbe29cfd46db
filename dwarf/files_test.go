package dwarf_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/ksgen"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

var allTargets = append([]string{"darwin/amd64", "darwin/arm64"}, linux...)

// verify returns the dump of a file's .debug_info, which must be sound.
func verify(t *testing.T, path string) string {
	report := testenv.Run(t, "", "llvm-dwarfdump-22", "--verify", path)
	require.Contains(t, report, "No errors.")
	require.NotContains(t, report, "warning")
	return testenv.Run(t, "", "llvm-dwarfdump-22", "--debug-info", path)
}

func TestFilesVerify(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		for _, kind := range []objfile.Kind{objfile.Executable, objfile.Relocatable, objfile.Shared} {
			dump := verify(t, buildtest.File(t, kind, options, tour(t)))
			assert.Contains(t, dump, `("total")`)
			assert.Equal(t, !options.Unoptimized, strings.Contains(dump, "DW_TAG_inlined_subroutine"))
		}
		for seed := range testenv.Size[uint64](2, 5) {
			text, _ := ksgen.Program(seed)
			verify(t, buildtest.File(t, objfile.Relocatable, options, ir.NewSource("p.ks", strings.ReplaceAll(text, " ", "\n"))))
		}
	}, allTargets...)
}

var (
	firstSource  = ir.NewSource("first.ks", "extern twice(x);\ndef outer(a)\n  var b = twice(a) in\n    twice(b) + a;\nouter(3);\n")
	secondSource = ir.NewSource("second.ks", "extern cbrt(x);\n\ndef twice(c)\n  cbrt(c) + c;\n")
)

func TestTwoObjectsLink(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		objects := []string{buildtest.File(t, objfile.Relocatable, options, firstSource), buildtest.File(t, objfile.Relocatable, options, secondSource)}
		gnu := map[asm.Arch]string{asm.AMD64: "gcc", asm.ARM64: "aarch64-linux-gnu-gcc"}[options.Target.Arch]
		program := filepath.Join(t.TempDir(), "out")
		testenv.Run(t, "", gnu, append(objects, "-lm", "-o", program)...)
		verify(t, program)
		assert.Regexp(t, `(?s)#0 +twice \(c=3\) at second.ks:4\n#1 .* outer \(a=3\) at first.ks:3\n.* main `,
			debug(t, options, program, "break second.ks:4", "continue", "backtrace"))

		testenv.Run(t, "", "ld.lld-22", append(objects, "-shared", "-o", program)...)
		assert.Regexp(t, `(?s)"first.ks".*"outer".*"second.ks".*"twice"`, verify(t, program))
	}, linux...)
}

func TestMachOObjectsLink(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		arch := map[asm.Arch]string{asm.AMD64: "x86_64", asm.ARM64: "arm64"}[options.Target.Arch]
		library := filepath.Join(t.TempDir(), "out")
		testenv.Run(t, "", "ld64.lld-22", "-arch", arch, "-platform_version", "macos", "14", "14", "-dylib", "-undefined", "dynamic_lookup", "-o", library,
			buildtest.File(t, objfile.Relocatable, options, firstSource), buildtest.File(t, objfile.Relocatable, options, secondSource))
		testenv.Run(t, "", "dsymutil-22", library)
		assert.Regexp(t, `(?s)"first.ks".*"outer".*"second.ks".*"twice"`, verify(t, library+".dSYM"))
	}, "darwin/amd64", "darwin/arm64")
}

func TestOurOwnLibrariesCanBeImported(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		library, err := foreign.Open(buildtest.File(t, objfile.Shared, options, ir.NewSource("sum.ks", "def sum(a b) a + b;")))
		require.NoError(t, err)
		require.Len(t, library.Functions("sum"), 1)
		assert.Equal(t, "double sum(double a, double b)", library.Functions("sum")[0].Spelling)
		assert.Empty(t, library.Functions("sum")[0].Obstacle)
	}, allTargets...)
}

func TestAUnitForEachFile(t *testing.T) {
	dump := verify(t, buildtest.File(t, objfile.Shared, optionsFor(t, linux[0], false), firstSource, secondSource))
	assert.Equal(t, 2, strings.Count(dump, "DW_TAG_compile_unit"))
	assert.Regexp(t, `(?s)DW_TAG_inlined_subroutine.*"twice".*DW_AT_call_file\s+\("first.ks"\)`, dump)
}

func compile(t testing.TB, options ksc.Options, text string) []*asm.Symbol {
	return compileFor(t, ksc.File, options, text)
}

func compileFor(t testing.TB, destination ksc.Destination, options ksc.Options, text string) []*asm.Symbol {
	compiler, err := ksc.NewCompiler(options, destination)
	require.NoError(t, err)
	program, err := compiler.CompileProgram(t.Context(), ir.NewSource("p.ks", text))
	require.NoError(t, err)
	return program.Objects[0].Symbols
}

func TestDebugLeavesTheCodeAlone(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		for seed := range testenv.Size[uint64](40, 200) {
			text, _ := ksgen.Program(seed)
			requireSameCode(t, ksc.File, options, text)
		}
	}, linux...)
}

func requireSameCode(t *testing.T, destination ksc.Destination, options ksc.Options, text string) {
	described := compileFor(t, destination, options, text)
	for _, symbol := range described {
		if strings.HasPrefix(symbol.Name, "ksc.expr") && symbol.Kind == asm.Text {
			require.NotNil(t, symbol.Debug)
		}
		checkOrder(t, symbol)
		symbol.Debug, symbol.Variable = nil, nil
	}
	options.Debug = false
	require.Equal(t, compileFor(t, destination, options, text), described, text)
}

// checkOrder requires the lists of a function's description to be as asm.Debug says.
func checkOrder(t *testing.T, symbol *asm.Symbol) {
	if symbol.Debug == nil {
		return
	}
	for _, scope := range symbol.Debug.Scopes {
		for _, v := range scope.Variables {
			for _, piece := range v.Pieces {
				end := uint32(0)
				for _, l := range piece.Locations {
					require.True(t, end <= l.Start && l.Start < l.End && l.End <= symbol.CodeSize, "%s: %+v", symbol.Name, v)
					end = l.End
				}
			}
		}
	}
}

func TestManyVariablesKeepTheirSlots(t *testing.T) {
	const count = 500
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "var v%d = %d in ", i, i)
	}
	located := 0
	for _, symbol := range compile(t, optionsFor(t, linux[0], true), text.String()+"v0;") {
		for i := 0; symbol.Debug != nil && i < len(symbol.Debug.Scopes); i++ {
			for _, v := range symbol.Debug.Scopes[i].Variables {
				require.Len(t, v.Pieces[0].Locations, 1)
				assert.Equal(t, asm.Range{End: symbol.CodeSize}, v.Pieces[0].Locations[0].Range)
				located++
			}
		}
	}
	assert.Equal(t, count, located)
}

func BenchmarkFrames(b *testing.B) {
	text, _ := ksgen.Program(1)
	var functions []dwarf.Function
	for symbols := compile(b, optionsFor(b, linux[0], true), text); len(functions) < 2000; {
		for _, s := range symbols {
			functions = append(functions, dwarf.Function{Unwind: s.Unwind, CodeSize: s.CodeSize})
		}
	}
	for b.Loop() {
		dwarf.NewFrames(asm.AMD64, functions, dwarf.Relative)
	}
}
