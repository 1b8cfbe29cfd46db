package objfile

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/ir/ints"
)

// What debug/macho lacks of <mach-o/loader.h>.
const (
	machoHeaderSize = 32
	// The sizes of commands, without the string that follows.
	pathCommandSize, dylibCommandSize = 12, 24

	loadCmdIDDylib       macho.LoadCmd = 0xd
	loadCmdLoadDylinker  macho.LoadCmd = 0xe
	loadCmdUUID          macho.LoadCmd = 0x1b
	loadCmdCodeSignature macho.LoadCmd = 0x1d
	loadCmdDataInCode    macho.LoadCmd = 0x29
	loadCmdBuildVersion  macho.LoadCmd = 0x32
	loadCmdDyldInfoOnly  macho.LoadCmd = 0x80000022
	loadCmdMain          macho.LoadCmd = 0x80000028

	protRead, protWrite, protExecute = 1, 2, 4

	sectZeroFill       = 0x1
	sectSymbolPointers = 0x6
	sectStubs          = 0x8
	sectCode           = 0x80000400 // Some instructions, and nothing else.
	sectDebug          = 0x02000000
	sectUnwind         = 0x6800000b // Coalesced, not in a table of contents, strippable, live with its code.
)

// minimumMacOS is 11.0, the first release to run on arm64.
const minimumMacOS = 11 << 16

var machoCPUs = [...]struct {
	cpu     macho.Cpu
	subtype uint32 // The one that stands for every model.
}{
	asm.AMD64: {macho.CpuAmd64, 3},
	asm.ARM64: {macho.CpuArm64, 0},
}

// machoFile builds a file in three steps: add the sections, each with its size; give
// them offsets and addresses, and make the tables that follow them; then fill them.
type machoFile struct {
	im       *Image
	segments []*machoSegment
	sections []*machoSection            // Those of all segments, in order.
	byID     [numSections]*machoSection // Those that come from the image.
	size     uint64                     // Of the file so far.
	tables   []machoTable

	functions     functionList
	described     functionList // What debug refers to.
	frames        *dwarf.Frames
	frameSection  *machoSection
	debug         []dwarf.Section
	debugSections []*machoSection

	symbols                               machoSymbols
	dataInCode, nlists, indirect, strings machoTable
}

type machoSegment struct {
	macho.Segment64
	sections []*machoSection
}

type machoSection struct {
	macho.Section64
	ordinal uint8  // From 1.
	data    []byte // Unless it comes from the image.
}

// machoTable is a part of the file that is in no section.
type machoTable struct {
	offset uint32
	data   []byte
}

// span returns the offset and size of t, as load commands have them.
func (t machoTable) span() [2]uint32 { return [2]uint32{t.offset, uint32(len(t.data))} }

func writeMachO(im *Image, opts *Options) ([]byte, error) {
	f := &machoFile{im: im, functions: im.functions()}
	f.described = f.functions.withVariables()
	f.frames, f.debug = f.functions.frames(), dwarf.Sections(f.described.defs)
	if opts.Kind == Relocatable {
		return f.writeObject()
	}
	return (&machoLinked{machoFile: f, opts: opts}).write()
}

func machoName(name string) (field [16]byte) {
	copy(field[:], name)
	return field
}

func (f *machoFile) addSegment(name string, protection uint32) *machoSegment {
	s := &machoSegment{Segment64: macho.Segment64{Name: machoName(name), Maxprot: protection, Prot: protection}}
	f.segments = append(f.segments, s)
	return s
}

// add adds a section to the last segment. In an object file that one has no name,
// and segment says where the linker is to put the section.
func (f *machoFile) add(segment, name string, flags uint32, extent Extent) *machoSection {
	s := &machoSection{ordinal: uint8(len(f.sections) + 1), Section64: macho.Section64{
		Seg: machoName(segment), Name: machoName(name), Flags: flags, Size: extent.Size, Align: uint32(bits.TrailingZeros64(extent.Align)),
	}}
	last := f.segments[len(f.segments)-1]
	f.sections, last.sections = append(f.sections, s), append(last.sections, s)
	return s
}

var machoSections = [numSections]struct {
	name  string
	flags uint32
}{
	textSection:     {"__text", sectCode},
	stubSection:     {"__stubs", sectCode | sectStubs},
	readOnlySection: {"__const", 0},
	exceptSection:   {"__gcc_except_tab", 0},
	relROSection:    {"__const", 0},
	gotSection:      {"__got", sectSymbolPointers},
	dataSection:     {"__data", 0},
	zeroSection:     {"__bss", sectZeroFill},
}

// addImage adds those of the given sections of the image that hold anything.
func (f *machoFile) addImage(segment string, ids ...sectionID) {
	for _, id := range ids {
		if extent, kind := f.im.sections[id].Extent, machoSections[id]; extent.Align != 0 {
			f.byID[id] = f.add(segment, kind.name, kind.flags, extent)
		}
	}
}

func (f *machoFile) addFrames() {
	f.frameSection = f.add("__TEXT", "__eh_frame", sectUnwind, Extent{uint64(len(f.frames.Data)), wordSize})
	f.frameSection.data = f.frames.Data
}

func (f *machoFile) addDebug() {
	for _, debug := range f.debug {
		s := f.add("__DWARF", "__"+debug.Name, sectDebug, Extent{uint64(len(debug.Data)), 1})
		s.data = debug.Data
		f.debugSections = append(f.debugSections, s)
	}
}

// position puts a segment at addr and at the end of the file, with its sections after
// the first skip bytes. Those that are filled with zeros must come last.
func (f *machoFile) position(segment *machoSegment, addr, skip uint64) {
	segment.Addr, segment.Offset = addr, f.size
	used := Extent{Size: skip}
	for _, s := range segment.sections {
		offset := used.reserve(Extent{s.Size, 1 << s.Align})
		s.Addr = addr + offset
		if s.Flags != sectZeroFill {
			s.Offset, segment.Filesz = uint32(f.size+offset), used.Size
		}
	}
	segment.Memsz = used.Size
	f.size += segment.Filesz
	for id, s := range f.byID {
		if s != nil {
			f.im.sections[id].Addr = s.Addr
		}
	}
}

// addTable puts a table at the end of the file.
func (f *machoFile) addTable(data []byte) machoTable {
	f.size = ints.AlignUp(f.size, wordSize)
	t := machoTable{uint32(f.size), data}
	f.size += uint64(len(data))
	f.tables = append(f.tables, t)
	return t
}

// padded returns b with zeros after it, up to a multiple of align bytes.
func padded(b []byte, align uint64) []byte {
	return append(b, make([]byte, -uint64(len(b))%align)...)
}

// addDataInCode lists the constants that follow functions, so that tools do not take them
// for instructions. Its offsets are from the given address.
func (f *machoFile) addDataInCode(base uint64) {
	const kindData, longest = 1, math.MaxUint16 &^ 3
	var b []byte
	for i, def := range f.functions.defs {
		for at := int(def.CodeSize); at < len(def.Data); at += longest {
			b = le.AppendUint32(b, uint32(f.functions.address(i)-base)+uint32(at))
			b = le.AppendUint16(le.AppendUint16(b, uint16(min(len(def.Data)-at, longest))), kindData)
		}
	}
	f.dataInCode = f.addTable(b)
}

// loadCommands collects load commands.
type loadCommands struct {
	data  []byte
	count uint32
	err   error
}

// add appends a command made of values of fixed size, and slices of them. The first
// starts with room for the command's type and length, as debug/macho's types do.
func (c *loadCommands) add(cmd macho.LoadCmd, parts ...any) {
	start := len(c.data)
	for _, part := range parts {
		data, err := binary.Append(c.data, le, part)
		if err != nil {
			c.err = err
			return
		}
		c.data = data
	}
	c.data = padded(c.data, wordSize)
	le.PutUint32(c.data[start:], uint32(cmd))
	le.PutUint32(c.data[start+4:], uint32(len(c.data)-start))
	c.count++
}

// commandHead starts a command for which debug/macho has no type.
type commandHead struct{ Cmd, Len uint32 }

// end returns the offset in the file of what follows the commands.
func (c *loadCommands) end() uint64 { return machoHeaderSize + uint64(len(c.data)) }

// commands returns the load commands that every kind of file has. Their size is known
// as soon as the sections are.
func (f *machoFile) commands() *loadCommands {
	c := &loadCommands{}
	for _, segment := range f.segments {
		headers := make([]macho.Section64, len(segment.sections))
		for i, s := range segment.sections {
			headers[i] = s.Section64
		}
		segment.Nsect = uint32(len(headers))
		c.add(macho.LoadCmdSegment64, segment.Segment64, headers)
	}
	const platformMacOS, sdk, tools = 1, minimumMacOS, 0
	c.add(loadCmdBuildVersion, commandHead{}, []uint32{platformMacOS, minimumMacOS, sdk, tools})
	c.add(loadCmdDataInCode, commandHead{}, f.dataInCode.span())
	t := &f.symbols
	c.add(macho.LoadCmdSymtab, macho.SymtabCmd{
		Symoff: f.nlists.offset, Nsyms: t.locals + t.exports + t.imports, Stroff: f.strings.offset, Strsize: uint32(len(f.strings.data)),
	})
	c.add(macho.LoadCmdDysymtab, macho.DysymtabCmd{
		Nlocalsym: t.locals, Iextdefsym: t.locals, Nextdefsym: t.exports, Iundefsym: t.locals + t.exports, Nundefsym: t.imports,
		Indirectsymoff: f.indirect.offset, Nindirectsyms: uint32(len(f.indirect.data) / 4),
	})
	return c
}

// finish returns the file, in which the sections of the image have memory but are still to be written.
func (f *machoFile) finish(typ macho.Type, flags uint32, c *loadCommands) ([]byte, error) {
	if f.size > math.MaxUint32 {
		return nil, errors.New("the file exceeds Mach-O's limit of 4 GiB")
	}
	for i := range f.debug {
		f.debug[i].Resolve(f.described.address)
	}
	out := make([]byte, f.size)
	copy(out[machoHeaderSize:], c.data)
	for _, s := range f.sections {
		copy(out[s.Offset:], s.data)
	}
	for _, t := range f.tables {
		copy(out[t.offset:], t.data)
	}
	for id, s := range f.byID {
		if s != nil && s.Flags != sectZeroFill {
			f.im.sections[id].Bytes = out[s.Offset:][:s.Size]
		}
	}
	_, err := binary.Encode(out, le, macho.FileHeader{
		Magic: macho.Magic64, Cpu: machoCPUs[f.im.target].cpu, SubCpu: machoCPUs[f.im.target].subtype,
		Type: typ, Ncmd: c.count, Cmdsz: uint32(len(c.data)), Flags: flags,
	})
	return out, errors.Join(c.err, err)
}

// flagIf returns flag if set is true, and otherwise zero.
func flagIf[T uint8 | uint16 | uint32 | uint64](set bool, flag T) T {
	if set {
		return flag
	}
	return 0
}
