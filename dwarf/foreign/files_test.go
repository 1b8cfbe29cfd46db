package foreign_test

import (
	"bytes"
	"debug/elf"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

func refusal(t *testing.T, path string) string {
	t.Helper()
	_, err := foreign.Open(path)
	require.Error(t, err)
	assert.Contains(t, err.Error(), path)
	return err.Error()
}

func TestRefusals(t *testing.T) {
	assert.Contains(t, refusal(t, "missing.so"), "no such file")
	assert.Contains(t, refusal(t, t.TempDir()), "not a file")
	assert.Contains(t, refusal(t, testenv.TempFile(t, "empty.so", "")), "not a shared library")
	assert.Contains(t, refusal(t, testenv.TempFile(t, "libc.so", "/* GNU ld script */ GROUP ( libc.so.6 )")), "script for the linker")
	assert.Contains(t, refusal(t, testenv.TempFile(t, "lib.a", "!<arch>\n")), "static archive")
	assert.Contains(t, refusal(t, build(t, "gcc -g -c", "other.c")), "-shared")
	assert.Contains(t, refusal(t, build(t, "gcc -g -m32", "other.c")), "not for amd64 or arm64")
	assert.Regexp(t, `build it with -g .*-dbgsym.*looked for /usr/lib/debug/\.build-id/`, refusal(t, build(t, "gcc -Wl,--build-id", "other.c")))
	for _, version := range []string{"-gdwarf-4", "-gdwarf-5"} {
		assert.Contains(t, refusal(t, build(t, "gcc -gsplit-dwarf "+version, "other.c")), "without -gsplit-dwarf")
	}
}

func TestASeparateFile(t *testing.T) {
	forEach(t, []string{"gcc -g -Wl,--build-id", "gcc -g -Wl,--build-id=none"}, func(t *testing.T, command string) {
		library := build(t, command, "other.c")
		separate := library + ".debug"
		testenv.Run(t, "", "objcopy", "--only-keep-debug", "--compress-debug-sections=zlib-gnu", library, separate)
		testenv.Run(t, "", "objcopy", "--strip-all", "--add-gnu-debuglink="+separate, library)
		assert.Equal(t, "Point flip(Point p)", spelling(t, open(t, library), "flip"))

		link := filepath.Join(t.TempDir(), "link.so")
		require.NoError(t, os.Symlink(library, link))
		open(t, link)

		testenv.Run(t, "", "objcopy", "--only-keep-debug", build(t, command+" -O1", "other.c"), separate)
		assert.Contains(t, refusal(t, library), "libtest.so.debug (it is of another build)")
	})
}

func TestWhatDwzHasMoved(t *testing.T) {
	share := func(t *testing.T, library string) string {
		data, err := os.ReadFile(library)
		require.NoError(t, err)
		shared := filepath.Join(filepath.Dir(library), "shared.debug")
		testenv.Run(t, "", "dwz", "-m", shared, "-M", "shared.debug", library, testenv.TempFile(t, "twin.so", string(data)))
		return shared
	}
	library := build(t, "g++ -g -O2", "second.cpp", "classes.cpp")
	shared := share(t, library)
	checkClasses(t, open(t, library))
	require.NoError(t, os.Remove(shared))
	assert.Contains(t, refusal(t, library), "dwz has moved")

	library = build(t, "gcc -gdwarf-4 -O2", "plain.c", "other.c")
	share(t, library)
	l := open(t, library)
	checkPlainFunctions(t, l)
	checkPlainVariables(t, l)
}

func TestMachO(t *testing.T) {
	arm, intel := build(t, "clang-22 -g "+forMac, "other.c"), build(t, "clang-22 -g -target x86_64-apple-macos11", "other.c")
	const inBundle = ".dSYM/Contents/Resources/DWARF/libtest.so"
	fat := filepath.Join(t.TempDir(), "libtest.so")
	testenv.Run(t, "", "llvm-lipo-22", "-create", arm, intel, "-output", fat)
	assert.Regexp(t, `run dsymutil.*looked for .*\.dSYM`, refusal(t, fat))

	require.NoError(t, os.MkdirAll(filepath.Dir(fat+inBundle), 0o700))
	testenv.Run(t, "", "llvm-lipo-22", "-create", arm+inBundle, intel+inBundle, "-output", fat+inBundle)
	for _, arch := range []asm.Arch{asm.AMD64, asm.ARM64} {
		l, err := foreign.OpenFor(fat, arch)
		require.NoError(t, err)
		assert.Equal(t, arch, l.Arch)
		assert.Equal(t, "flip", only(t, l, "flip").Symbol)
		assert.Equal(t, "Point flip(Point p)", spelling(t, l, "flip"))
	}

	require.NoError(t, os.Rename(build(t, "clang-22 -g -O1 "+forMac, "other.c")+inBundle, arm+inBundle))
	assert.Contains(t, refusal(t, arm), "(it is of another build)")
}

var mutations = flag.Int("mutations", 150, "how many damaged copies of each library to read")

// A damaged library is refused, or else all that it offers can be asked for and makes sense.
func TestDamage(t *testing.T) {
	forEach(t, []string{"gcc -g -O2", "g++ -gdwarf-4 -fdebug-types-section", "clang++-22 -g", "clang++-22 -g -std=c++17 " + forMac}, func(t *testing.T, command string) {
		source := "plain.c"
		if strings.Contains(command, "++") {
			source = "classes.cpp"
		}
		library := build(t, command, source)
		victim := library
		if strings.Contains(command, "apple") {
			victim += ".dSYM/Contents/Resources/DWARF/libtest.so"
		}
		whole, err := os.ReadFile(victim)
		require.NoError(t, err)
		regions := [][2]int{{0, len(whole)}, {0, 1500}}
		if f, err := elf.NewFile(bytes.NewReader(whole)); err == nil {
			for _, name := range []string{"info", "info", "info", "types", "abbrev", "str", "str_offsets"} {
				if s := f.Section(".debug_" + name); s != nil {
					regions = append(regions, [2]int{int(s.Offset), int(s.Size)})
				}
			}
		}
		refused := 0
		for seed := range *mutations {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			require.NoError(t, os.WriteFile(victim, mutate(random, whole, regions[random.IntN(len(regions))]), 0o600))
			l, err := foreign.Open(library)
			if err != nil {
				refused++
				continue
			}
			require.NotPanics(t, func() {
				require.NoError(t, ir.Verify(l.Declarations().Op), "seed %d", seed)
				for _, name := range l.Names().Constants {
					l.Constant(name)
				}
			}, "seed %d", seed)
		}
		assert.Positive(t, refused)
		assert.Less(t, refused, *mutations)
	})
}

func mutate(random *rand.Rand, whole []byte, region [2]int) []byte {
	data := bytes.Clone(whole)
	part := data[region[0]:][:region[1]]
	for range 1 + random.IntN(4) {
		at := random.IntN(len(part))
		switch random.IntN(12) {
		case 0:
			return data[:region[0]+at]
		case 1:
			clear(part[at:])
		case 2:
			copy(part[at:], bytes.Repeat([]byte{0xff}, 1+random.IntN(8)))
		case 3, 4, 5: // This may well turn one reference into another.
			from := random.IntN(len(part))
			copy(part[at:], part[from:min(from+4, len(part))])
		case 6, 7, 8:
			part[at] += byte(random.IntN(9) - 4)
		default:
			part[at] = byte(random.Uint32())
		}
	}
	return data
}

// Each level would double the spelling of the type, and the work of a walk that visits a type twice.
func TestTypesThatDouble(t *testing.T) {
	source := "int (*f0)(void); union U0 { char c; };\n"
	for i := range 20 {
		source += fmt.Sprintf("void (*f%d)(typeof(f%d), typeof(f%[2]d)); union U%[1]d { union U%[2]d a, b; };\n", i+1, i)
	}
	l := open(t, build(t, "clang-22 -g", testenv.TempFile(t, "double.c", source+"void take(union U20 u) {}")))
	assert.Less(t, len(l.Variable("f20").Type.Spelling), 2000)
	assert.Less(t, len(checkDeclarations(t, l)), 10000)
}
