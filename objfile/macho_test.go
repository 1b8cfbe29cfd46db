package objfile_test

import (
	"bytes"
	"crypto/sha256"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	mac "github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/objfile"
)

const macProgram = `extern printd(x);
extern sin(x);
def wave(x)
  var y = sin(x) in
    printd(y * 0.123456789);
wave(1);
`

func openMachO(t *testing.T, path string) *macho.File {
	t.Helper()
	f, err := macho.NewFile(bytes.NewReader(contentsOf(t, path)))
	require.NoError(t, err)
	return f
}

// machoCommands has LLVM read the load commands, and returns the fields of the last of each type.
func machoCommands(t *testing.T, path string) map[string]map[string]string {
	t.Helper()
	commands := map[string]map[string]string{}
	for _, text := range strings.Split(testenv.Run(t, "", "llvm-objdump-22", "--macho", "--private-headers", path), "Load command")[1:] {
		fields := map[string]string{}
		for line := range strings.Lines(text) {
			if words := strings.Fields(line); len(words) > 1 {
				fields[words[0]] = words[1]
			}
		}
		commands[fields["cmd"]] = fields
	}
	return commands
}

func decimal(t *testing.T, text string) uint64 {
	t.Helper()
	n, err := strconv.ParseUint(text, 10, 64)
	require.NoError(t, err)
	return n
}

func machoAddress(t *testing.T, f *macho.File, name string) uint64 {
	t.Helper()
	i := slices.IndexFunc(f.Symtab.Syms, func(s macho.Symbol) bool { return s.Name == name && s.Sect != 0 && s.Type < 0x20 })
	require.GreaterOrEqual(t, i, 0, name)
	return f.Symtab.Syms[i].Value
}

func requireFramesCover(t *testing.T, path string, functions ...string) {
	t.Helper()
	frames, f := testenv.Run(t, "", "llvm-dwarfdump-22", "--eh-frame", path), openMachO(t, path)
	for _, name := range functions {
		require.Contains(t, frames, fmt.Sprintf("pc=%08x...", machoAddress(t, f, name)), name)
	}
}

func verifyMachODWARF(t *testing.T, path string) {
	t.Helper()
	report := testenv.Run(t, "", "llvm-dwarfdump-22", "--verify", path)
	assert.Contains(t, report, "Verifying unit: 1 /")
	assert.Contains(t, report, "No errors.")
	assert.NotContains(t, report, "warning")
}

func lldbBreakpoint(t *testing.T, path, place string) string {
	t.Helper()
	return testenv.Run(t, "", "lldb-22", "--no-lldbinit", "--batch", "-o", "b "+place, "-o", "breakpoint list", path)
}

func TestMachOExecutableStructure(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		path := buildForMac(t, m, objfile.Executable, ksc.Options{Debug: true, Unoptimized: true}, "wave", macProgram)
		f, commands := openMachO(t, path), machoCommands(t, path)
		assert.Equal(t, macho.TypeExec, f.Type)
		assert.Equal(t, macho.FlagPIE|macho.FlagDyldLink|macho.FlagTwoLevel|macho.FlagNoUndefs, f.Flags)

		var segments []string
		var addr, offset uint64
		for _, load := range f.Loads {
			s, ok := load.(*macho.Segment)
			if !ok {
				continue
			}
			segments = append(segments, fmt.Sprintf("%s %d/%d %#x", s.Name, s.Prot, s.Maxprot, s.Flag))
			assert.Equal(t, addr, s.Addr, s.Name)
			assert.Equal(t, offset, s.Offset, s.Name)
			assert.Zero(t, (s.Addr|s.Offset|s.Memsz)%(16<<10), s.Name)
			addr, offset = addr+s.Memsz, offset+s.Filesz
		}
		require.Equal(t, []string{
			"__PAGEZERO 0/0 0x0", "__TEXT 5/5 0x0", "__DATA_CONST 3/3 0x10", "__DATA 3/3 0x0", "__DWARF 1/1 0x0", "__LINKEDIT 1/1 0x0",
		}, segments)
		assert.Len(t, contentsOf(t, path), int(offset))
		assert.EqualValues(t, 4<<30, f.Segment("__TEXT").Addr)
		assert.Zero(t, f.Segment("__TEXT").Offset)
		assert.Equal(t, f.Segment("__DWARF").Filesz, f.Segment("__DWARF").Memsz)

		assert.Equal(t, "macos", commands["LC_BUILD_VERSION"]["platform"])
		assert.Equal(t, "11.0", commands["LC_BUILD_VERSION"]["minos"])
		assert.Equal(t, "/usr/lib/dyld", commands["LC_LOAD_DYLINKER"]["name"])
		assert.Equal(t, "/usr/lib/libSystem.B.dylib", commands["LC_LOAD_DYLIB"]["name"])
		assert.EqualValues(t, 64<<20, decimal(t, commands["LC_MAIN"]["stacksize"]))
		assert.Equal(t, machoAddress(t, f, "_main"), 4<<30+decimal(t, commands["LC_MAIN"]["entryoff"]))
		assert.Equal(t, "0", commands["LC_DYLD_INFO_ONLY"]["lazy_bind_size"])
		assert.Equal(t, "0", commands["LC_DYLD_INFO_ONLY"]["weak_bind_size"])

		requireFramesCover(t, path, "_main", "_wave", "_printd")
		verifyMachODWARF(t, path)
		assert.Regexp(t, "where = wave`wave.* at wave.ks:5", lldbBreakpoint(t, path, "wave.ks:5"))
		assert.Contains(t, testenv.Run(t, "", "llvm-objdump-22", "--macho", "-d", path), "symbol stub for: _sin")
	})
}

func TestMachOLinkEditAndSignature(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		objects, _ := pointerTour(t, m)
		for kind, identifier := range map[objfile.Kind]string{objfile.Executable: "a.out", objfile.Shared: "libtour.dylib"} {
			path := writeForMac(t, "tour", objfile.Options{Kind: kind, Name: "/opt/libtour.dylib"}, objects...)
			file, f, commands := contentsOf(t, path), openMachO(t, path), machoCommands(t, path)
			next := f.Segment("__LINKEDIT").Offset
			for _, table := range []struct {
				command, offset, count string
				size                   uint64
			}{
				{"LC_DYLD_INFO_ONLY", "rebase_off", "rebase_size", 1},
				{"LC_DYLD_INFO_ONLY", "bind_off", "bind_size", 1},
				{"LC_DYLD_INFO_ONLY", "export_off", "export_size", 1},
				{"LC_DATA_IN_CODE", "dataoff", "datasize", 1},
				{"LC_SYMTAB", "symoff", "nsyms", 16},
				{"LC_DYSYMTAB", "indirectsymoff", "nindirectsyms", 4},
				{"LC_SYMTAB", "stroff", "strsize", 1},
			} {
				if size := decimal(t, commands[table.command][table.count]) * table.size; size > 0 {
					assert.Equal(t, next, decimal(t, commands[table.command][table.offset]), table.offset)
					next = ints.AlignUp(next+size, 8)
				}
			}
			assert.Equal(t, next, decimal(t, commands["LC_CODE_SIGNATURE"]["dataoff"]))
			assert.Len(t, file, int(next+decimal(t, commands["LC_CODE_SIGNATURE"]["datasize"])))
			assert.Zero(t, next%16)
			checkSignature(t, file[:next], file[next:], identifier, f)
		}
	})
}

func checkSignature(t *testing.T, signed, signature []byte, identifier string, f *macho.File) {
	t.Helper()
	type blob struct {
		Magic, Length, Count, Slot, Offset                            uint32
		DirectoryMagic, DirectoryLength, Version, Flags               uint32
		HashOffset, IdentifierOffset, SpecialSlots, Slots, Limit      uint32
		HashSize, HashType, Platform, PageBits                        uint8
		Spare, Scatter, Team, Spare2                                  uint32
		Limit64, ExecutableBase, ExecutableLimit, ExecutableSegmentIs uint64
	}
	var got blob
	_, err := binary.Decode(signature, binary.BigEndian, &got)
	require.NoError(t, err)
	var hashes []byte
	for page := range slices.Chunk(signed, 4096) {
		sum := sha256.Sum256(page)
		hashes = append(hashes, sum[:]...)
	}
	want := blob{
		Magic: 0xfade0cc0, Length: uint32(len(signature)), Count: 1, Offset: 20,
		DirectoryMagic: 0xfade0c02, DirectoryLength: uint32(len(signature) - 20), Version: 0x20400, Flags: 0x20002,
		HashOffset: got.HashOffset, IdentifierOffset: 88, Slots: uint32(len(hashes) / 32), Limit: uint32(len(signed)),
		HashSize: 32, HashType: 2, PageBits: 12, ExecutableLimit: f.Segment("__TEXT").Filesz,
	}
	if f.Type == macho.TypeExec {
		want.ExecutableSegmentIs = 1
	}
	require.Equal(t, want, got)
	directory := signature[got.Offset:]
	assert.Equal(t, identifier+"\x00", string(directory[got.IdentifierOffset:got.HashOffset]))
	assert.Equal(t, hashes, directory[got.HashOffset:])
}

func TestMachOUUIDFollowsContents(t *testing.T) {
	build := func(source string) string {
		return buildForMac(t, mac.AMD64, objfile.Executable, ksc.Options{}, "wave", source)
	}
	first, other := build(macProgram), build(strings.Replace(macProgram, "0.12", "0.13", 1))
	assert.Equal(t, contentsOf(t, first), contentsOf(t, build(macProgram)))
	assert.NotEqual(t, machoCommands(t, first)["LC_UUID"]["uuid"], machoCommands(t, other)["LC_UUID"]["uuid"])
}

func TestMachOMarksConstantsInCode(t *testing.T) {
	main := at.Returning("main", asm.Global, 0)
	main.Data = append(main.Data[:main.CodeSize], make([]byte, 70_000)...)
	for _, kind := range []objfile.Kind{objfile.Executable, objfile.Relocatable} {
		path := writeForMac(t, "file", objfile.Options{Kind: kind}, at.Object(at.Calling("first", asm.Global, "main"), main))
		start := uint32(machoAddress(t, openMachO(t, path), "_main")) + main.CodeSize
		listing := testenv.Run(t, "", "llvm-objdump-22", "--macho", "--data-in-code", path)
		assert.Regexp(t, fmt.Sprintf(`%#08x +65532 DATA\n%#08x +4468 DATA\n$`, start, start+65532), listing)
	}
}

func TestMachOObjectStructure(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		path := buildForMac(t, m, objfile.Relocatable, ksc.Options{Debug: true}, "wave", macProgram)
		f := openMachO(t, path)
		assert.Equal(t, macho.FlagSubsectionsViaSymbols, f.Flags)
		assert.Contains(t, machoCommands(t, path), "LC_BUILD_VERSION")
		assert.NotEmpty(t, f.Section("__text").Relocs)
		for _, s := range f.Sections {
			assert.True(t, slices.IsSortedFunc(s.Relocs, func(x, y macho.Reloc) int { return int(y.Addr) - int(x.Addr) }), s.Name)
		}
		listing := testenv.Run(t, "", "llvm-nm-22", "-m", path)
		for _, want := range []string{") external _wave", ") weak external _printd", ") weak private external _ksc.write", "(undefined) external _sin"} {
			assert.Regexp(t, regexp.QuoteMeta(want)+"\n", listing)
		}
	})
}

func TestMachOEmptyFiles(t *testing.T) {
	mac.Each(t, func(t *testing.T, m mac.Machine) {
		empty := &asm.Object{Arch: m.Arch}
		object := writeForMac(t, "empty.o", objfile.Options{Kind: objfile.Relocatable}, empty)
		library := writeForMac(t, "empty.dylib", objfile.Options{Kind: objfile.Shared, Name: "@rpath/empty.dylib"}, empty)
		program := m.Link(t, "program", object, library, "-rpath", strings.TrimSuffix(library, "/empty.dylib"), m.CompileC(t, "int main(void) {}"))
		assert.Empty(t, m.Loader(t).Run(t, program))
	})
}

func TestMachORefusals(t *testing.T) {
	adrp := func(kind asm.RelocKind, addend int32) *asm.Object {
		return &asm.Object{Arch: asm.ARM64, Symbols: []*asm.Symbol{{
			Name: "f", Align: 4, Data: []byte{0, 0, 0, 0x90}, Relocs: []asm.Reloc{{Kind: kind, Addend: addend, Target: asm.Ref{Name: "f"}}},
		}}}
	}
	for want, c := range map[string]struct {
		object  *asm.Object
		options objfile.Options
	}{
		"needs an install name":   {at.Object(), objfile.Options{Kind: objfile.Shared}},
		"more than 253 libraries": {at.Object(), objfile.Options{Kind: objfile.Shared, Name: "x", Libraries: slices.Repeat([]*objfile.Library{{}}, 253)}},
		"the offset 8388608 from": {adrp(asm.Page21, 1<<23), objfile.Options{Kind: objfile.Relocatable}},
	} {
		c.options.Platform = darwin
		_, _, err := objfile.Write([]*asm.Object{c.object}, c.options)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkMachOExecutable(b *testing.B) {
	objects := []*asm.Object{largeObject()}
	for b.Loop() {
		_, _, err := objfile.Write(objects, objfile.Options{Platform: darwin, Main: "f0"})
		require.NoError(b, err)
	}
}
