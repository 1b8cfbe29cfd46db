package unwinding_test

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/objfile"
)

func TestExecutablesDoAsClangsDo(t *testing.T) {
	want := expected(t) + "0\n" // ksc prints what main returns.
	eachMachine(t, func(t *testing.T, m machine) {
		for _, level := range []string{"-O0", "-O2"} {
			for _, isUnoptimized := range []bool{false, true} {
				options := m.options(t)
				options.Unoptimized = isUnoptimized
				assert.Equal(t, want, m.run(t, buildtest.File(t, objfile.Executable, options, m.imported(t, level))), "clang %s, unoptimized %v", level, isUnoptimized)
			}
		}
	})
}

func TestObjectsAndLibrariesLinkWithOtherTools(t *testing.T) {
	want := expected(t)
	eachMachine(t, func(t *testing.T, m machine) {
		options := m.options(t)
		options.Debug = true
		object := buildtest.File(t, objfile.Relocatable, options, m.imported(t, "-O2"))
		library := buildtest.File(t, objfile.Shared, options, m.imported(t, "-O2"))
		for _, c := range [][]string{{m.gxx(), object}, {m.gxx(), library}, {"clang++-22", "--target=" + m.triple(), "-fuse-ld=lld", object}} {
			program := filepath.Join(t.TempDir(), "program")
			testenv.Run(t, "", c[0], append(c[1:], "-o", program, m.thrower(t), "-Wl,-rpath-link,"+filepath.Dir(m.thrower(t)))...)
			assert.Equal(t, want, m.run(t, program), "%v", c)
		}
	})
}

func TestDebugInformationChangesNoCodeOrTable(t *testing.T) {
	eachMachine(t, func(t *testing.T, m machine) {
		contents := func(hasDebug bool) (sections [][]byte) {
			options := m.options(t)
			options.Debug = hasDebug
			f, err := elf.Open(buildtest.File(t, objfile.Relocatable, options, m.imported(t, "-O0")))
			require.NoError(t, err)
			defer f.Close()
			for _, name := range []string{".text", ".gcc_except_table", ".eh_frame"} {
				data, err := f.Section(name).Data()
				require.NoError(t, err)
				sections = append(sections, data)
			}
			return sections
		}
		assert.Equal(t, contents(false), contents(true))
	})
}

const uncaught = `llvm.func @risky(i64) -> i64
func.func @main() {
  %n = arith.constant 9 : i64
  llvm.call @risky(%n) : (i64) -> i64
  return
}`

func TestAnUncaughtExceptionTerminatesAnExecutable(t *testing.T) {
	eachMachine(t, func(t *testing.T, m machine) {
		output, err := m.try(t, buildtest.File(t, objfile.Executable, m.options(t), ksc.Text("uncaught.mlir", uncaught)))
		require.ErrorContains(t, err, "aborted")
		assert.Contains(t, output, "terminate called after throwing an instance of 'std::runtime_error'\n  what():  failed at 9")
	})
}

func TestGDBFindsTheCallersOfAPad(t *testing.T) {
	options := host.options(t)
	options.Debug = true
	command := exec.Command(testenv.Tool(t, "gdb"), "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex", "break __cxa_rethrow", "-ex", "run", "-ex", "bt",
		buildtest.File(t, objfile.Executable, options, host.imported(t, "-O2")))
	command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+filepath.Dir(host.thrower(t)))
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `#0 .*__cxa_rethrow.*\n#1 .*nested.* at catcher.mlir:\d+\n#2 .*call_back.*\n#3 .*main.* at catcher.mlir:\d+\n`, string(output))
}

// Between the call and the branch back there is only the loop's own work, as in clang's code.
func TestALoopRoundAnInvokeIsTight(t *testing.T) {
	eachMachine(t, func(t *testing.T, m machine) {
		var listing strings.Builder
		require.NoError(t, ksc.Emit(&listing, ksc.Assembly, ksc.Options{Target: m.options(t).Target}, ksc.Text("loop.mlir", prelude+`
func.func @total(%n: i64) -> i64 {
  %any = llvm.mlir.zero : !llvm.ptr
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = scf.for %i = %zero to %n step %one iter_args(%before = %zero) -> i64 : i64 {
    %x = scf.execute_region -> i64 {
      %result = llvm.invoke @risky(%i) to ^returned unwind ^pad : (i64) -> i64
    ^returned:
      scf.yield %result : i64
    ^pad:
      %exception = llvm.landingpad (catch %any : !llvm.ptr) : !exception
      %address = llvm.extractvalue %exception[0] : !exception
      llvm.call @__cxa_begin_catch(%address) : (!llvm.ptr) -> !llvm.ptr
      llvm.call @__cxa_end_catch() : () -> ()
      scf.yield %one : i64
    }
    %after = arith.addi %before, %x : i64
    scf.yield %after : i64
  }
  return %total : i64
}`)))
		assert.Regexp(t, `:\n\s+mov .*\n\s+(call|bl) risky +# throws to \.L4\n\.L3:\n\s+add .*\n\s+(add|lea) .*\n\s+cmp .*\n\s+(jl|b\.lt) (?s:.*)ret\n\.L4:\n`, listing.String())
	})
}

// machoFile reads the pointers of a linked file.
type machoFile struct {
	*macho.File
	binds map[uint64]string
}

func (f machoFile) bytesAt(t *testing.T, address uint64) []byte {
	t.Helper()
	for _, s := range f.Sections {
		if address-s.Addr < s.Size {
			data, err := s.Data()
			require.NoError(t, err)
			return data[address-s.Addr:]
		}
	}
	require.Failf(t, "a pointer leads nowhere", "%#x", address)
	return nil
}

func hexes(t *testing.T, pattern, text string) (numbers []uint64) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		n, err := strconv.ParseUint(match[1], 16, 64)
		require.NoError(t, err)
		numbers = append(numbers, n)
	}
	return numbers
}

const stubOfLibrary = `--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: %s
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ %s ]
...
`

// Nothing here runs. It follows each pointer that an unwinder would, in ksc's file and in the one that lld makes of ksc's object.
func TestMachOLeadsToThePersonalityAndTheTypes(t *testing.T) {
	program := ksc.Text("catch.mlir", prelude+`func.func @guarded(%n: i64) -> i64 {
`+clauseValues+`
  %result = llvm.invoke @risky(%n) to ^returned unwind ^pad : (i64) -> i64
^returned:
  return %result : i64
^pad:
  %exception = llvm.landingpad (catch %std : !llvm.ptr) : !exception
  llvm.resume %exception : !exception
}`)
	for arch, name := range map[string]string{"amd64": "x86_64", "arm64": "arm64"} {
		target, err := ksc.ParseTarget("darwin/" + arch)
		require.NoError(t, err)
		system := testenv.TempFile(t, "libSystem.tbd", fmt.Appendf(nil, stubOfLibrary, "/usr/lib/libSystem.B.dylib", "dyld_stub_binder, __Unwind_Resume"))
		standard := testenv.TempFile(t, "libc++.tbd", fmt.Appendf(nil, stubOfLibrary, "/usr/lib/libc++.1.dylib", "___gxx_personality_v0, __ZTISt9exception"))
		link := func(file, object string, more ...string) string {
			path := filepath.Join(t.TempDir(), file)
			testenv.Run(t, "", "ld64.lld-22", append(more, "-arch", name, "-platform_version", "macos", "11.0", "11.0", "-dylib", "-dead_strip", "-o", path, object, standard, system)...)
			return path
		}
		options := ksc.Options{Target: target, LibraryName: "libcatch.dylib"}
		thrower := link("libthrower.dylib", buildtest.File(t, objfile.Relocatable, options, ksc.Text("risky.mlir", "func.func @risky(%n: i64) -> i64 { return %n : i64 }")))
		options.Libraries = []string{":" + thrower}
		for _, path := range []string{buildtest.File(t, objfile.Shared, options, program), link("libcatch.dylib", buildtest.File(t, objfile.Relocatable, options, program), thrower)} {
			checkMachO(t, path)
		}

		library, err := objfile.OpenLibrary(thrower, objfile.Darwin, target.Arch)
		require.NoError(t, err)
		require.NoError(t, library.FindAtRunTime())
		empty := &asm.Object{Arch: target.Arch}
		file, _, err := objfile.Write([]*asm.Object{empty}, objfile.Options{Platform: target.Platform, Kind: objfile.Shared, Name: "a", Libraries: []*objfile.Library{library}})
		require.NoError(t, err)
		assert.Regexp(t, `(?s)name @rpath/libthrower.dylib .*path @loader_path .*path `+regexp.QuoteMeta(filepath.Dir(thrower)),
			testenv.Run(t, "", "llvm-objdump-22", "--macho", "--private-headers", testenv.TempFile(t, "a", file)))
	}
}

func checkMachO(t *testing.T, path string) {
	t.Helper()
	opened, err := macho.Open(path)
	require.NoError(t, err)
	defer opened.Close()
	f, binds := machoFile{opened, map[uint64]string{}}, testenv.Run(t, "", "llvm-objdump-22", "--macho", "--bind", "--lazy-bind", path)
	for _, match := range regexp.MustCompile(`0x([0-9A-F]+) .* (\S+) +(\S+)\n`).FindAllStringSubmatch(binds, -1) {
		f.binds[hexes(t, "(.+)", match[1])[0]] = match[2] + " " + match[3]
	}
	assert.Regexp(t, `libSystem +__Unwind_Resume`, binds)

	frames := testenv.Run(t, "", "llvm-dwarfdump-22", "--eh-frame", path)
	personalities, tables := hexes(t, `Personality Address: (\w+)`, frames), hexes(t, `LSDA Address: (\w+)`, frames)
	require.Len(t, personalities, 1, frames)
	require.Len(t, tables, 1, frames)
	assert.Equal(t, "libc++ ___gxx_personality_v0", f.binds[personalities[0]])
	require.Equal(t, f.Section("__gcc_except_tab").Addr, tables[0])

	const beforeDistance = 2
	distance, size := binary.Uvarint(f.bytesAt(t, tables[0]+beforeDistance))
	field := tables[0] + beforeDistance + uint64(size) + distance - 4
	assert.Equal(t, "libc++ __ZTISt9exception", f.binds[field+uint64(int32(binary.LittleEndian.Uint32(f.bytesAt(t, field))))])
}

// Such a library has only the parts of the run time that it uses, which leaves out the type infos of built-in types.
func TestCatchingFromALibraryThatHasItsRunTimeLinkedIn(t *testing.T) {
	library := host.once(t, "libwhole.so", func(path string) {
		testenv.Run(t, `struct Problem {}; extern "C" void fail() { throw Problem(); }`, host.gxx(), "-shared", "-fPIC", "-static-libstdc++", "-o", path, "-xc++", "-")
	})
	program := ksc.Text("whole.mlir", `ffi.func @fail()
ffi.func @puts(!llvm.ptr) -> i32
func.func @main() {
  %message = ffi.try_call @fail() : () -> !llvm.ptr
  ffi.call @puts(%message) : (!llvm.ptr) -> i32
  return
}`)
	assert.Equal(t, "an exception of type Problem\n", host.run(t, buildtest.File(t, objfile.Executable, ksc.Options{Libraries: []string{":" + library}}, program)))
}
