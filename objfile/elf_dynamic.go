package objfile

import (
	"debug/elf"
	"slices"
	"strings"
)

// dynamicTables is what the dynamic loader reads to bind imports and find exports.
type dynamicTables struct {
	kind   Kind
	needed []neededLibrary
	// These are offsets in the string table, or zero for none.
	soname, runPath uint32

	symtab, strtab, hash, rela *elfSection
	versym, verneed            *elfSection // Nil if no import has a version.
}

type neededLibrary struct {
	name     string
	offset   uint32 // Of name, in the string table.
	versions []neededVersion
}

type neededVersion struct {
	name  string
	index uint16 // As symbols refer to it.
}

// systemLibraries is in the order of "cc -lm", which decides between equal names.
var systemLibraries = [...][]string{Glibc: {libm, libc}, Musl: {"libc.so"}}

// formerHome returns the library that had a function before glibc 2.34 moved it into libc, or "".
func formerHome(name string) string {
	switch name {
	case "pthread_create":
		return "libpthread.so.0"
	case "dlopen":
		return "libdl.so.2"
	}
	return ""
}

func (f *elfFile) addDynamicTables(opts *Options) *dynamicTables {
	im := f.im
	d := &dynamicTables{kind: opts.Kind}
	symbols := newSymbolTable(im)
	symbols.addImports(im)
	firstExport := len(symbols.entries)
	if opts.Kind == Shared {
		symbols.addDefinitions(im, (*symbol).public)
		if opts.Name != "" {
			d.soname = symbols.names.add(opts.Name)
		}
	}
	for _, library := range opts.Libraries {
		d.need(library.Name, &symbols.names)
	}
	if folders := searchPath("$ORIGIN", opts.Libraries); folders != nil {
		d.runPath = symbols.names.add(strings.Join(folders, ":"))
	}
	for _, name := range systemLibraries[opts.Libc] {
		d.need(name, &symbols.names)
	}
	for _, s := range symbols.entries[1:firstExport] {
		if name := formerHome(symbols.names.at(s.name)); name != "" && opts.Libc == Glibc {
			d.need(name, &symbols.names)
		}
	}
	versym := d.assignVersions(symbols, firstExport, im.arch, opts)
	verneed, libraries := d.encodeVersions(&symbols.names)

	d.symtab = f.addTable(".dynsym", elf.SHT_DYNSYM, elf.SHF_ALLOC, len(symbols.entries), elfSymSize)
	d.symtab.fill = func(b []byte) []byte { return f.appendSymbols(b, symbols) }
	d.strtab = f.addBytes(".dynstr", elf.SHT_STRTAB, elf.SHF_ALLOC, 1, symbols.names)
	d.symtab.Link, d.symtab.Info = d.strtab.index, symbols.locals

	// musl needs the table even if nothing is exported.
	d.hash = f.addBytes(".hash", elf.SHT_HASH, elf.SHF_ALLOC, 4, hashTable(symbols, firstExport))
	d.hash.Link, d.hash.Entsize = d.symtab.index, 4

	if libraries > 0 {
		d.versym = f.addBytes(".gnu.version", elf.SHT_GNU_VERSYM, elf.SHF_ALLOC, 2, versym)
		d.versym.Link, d.versym.Entsize = d.symtab.index, 2
		d.verneed = f.addBytes(".gnu.version_r", elf.SHT_GNU_VERNEED, elf.SHF_ALLOC, 4, verneed)
		d.verneed.Link, d.verneed.Info = d.strtab.index, libraries
	}

	d.rela = f.addTable(".rela.dyn", elf.SHT_RELA, elf.SHF_ALLOC, len(im.pointers), elfRelaSize)
	d.rela.Link = d.symtab.index
	d.rela.fill = func(b []byte) []byte {
		for _, p := range im.pointers {
			info := elf.R_INFO(symbols.index[p.target], im.arch.elfAbsolute)
			if im.symbols[p.target].def != nil {
				info = elf.R_INFO(0, im.arch.elfRelative)
			} else if p.place.section == gotSection {
				info = elf.R_INFO(symbols.index[p.target], im.arch.elfSlot)
			}
			b = appendRela(b, elf.Rela64{Off: im.addr(p.place), Info: info, Addend: int64(im.value(p))})
		}
		return b
	}
	return d
}

func (d *dynamicTables) library(name string) *neededLibrary {
	for i := range d.needed {
		if d.needed[i].name == name {
			return &d.needed[i]
		}
	}
	return nil
}

func (d *dynamicTables) need(name string, names *stringTable) {
	if d.library(name) == nil {
		d.needed = append(d.needed, neededLibrary{name: name, offset: names.add(name)})
	}
}

// versionOf returns the version that an import has to name, if any, and its library.
func versionOf(name string, a *arch, opts *Options) (library, version string) {
	if l := opts.provider(name); l != nil {
		return l.Name, l.exports[name].version
	}
	if opts.Libc == Glibc {
		for _, v := range slices.Concat(glibcVersions, a.versions) {
			if slices.Contains(v.names, name) {
				return v.library, v.version
			}
		}
	}
	return "", ""
}

// assignVersions notes the versions that the imports need, and encodes each symbol's.
func (d *dynamicTables) assignVersions(symbols *symbolTable, firstExport int, a *arch, opts *Options) []byte {
	const unversioned = 1
	versym := make([]byte, 2, 2*len(symbols.entries))
	last := uint16(unversioned)
	for _, s := range symbols.entries[1:firstExport] {
		index := uint16(unversioned)
		if library, version := versionOf(symbols.names.at(s.name), a, opts); version != "" {
			l := d.library(library)
			i := slices.IndexFunc(l.versions, func(v neededVersion) bool { return v.name == version })
			if i < 0 {
				last++
				i, l.versions = len(l.versions), append(l.versions, neededVersion{version, last})
			}
			index = l.versions[i].index
		}
		versym = le.AppendUint16(versym, index)
	}
	for range symbols.entries[firstExport:] {
		versym = le.AppendUint16(versym, unversioned)
	}
	return versym
}

// encodeVersions returns the Verneed and Vernaux records, and counts the former.
func (d *dynamicTables) encodeVersions(names *stringTable) (b []byte, libraries uint32) {
	const recordSize = 16 // Of both kinds. Each ends with the distance to the next of its list.
	endOfLastNeed := 0
	for _, l := range d.needed {
		if len(l.versions) == 0 {
			continue
		}
		libraries++
		b = le.AppendUint16(le.AppendUint16(b, 1), uint16(len(l.versions)))
		b = le.AppendUint32(le.AppendUint32(b, l.offset), recordSize)
		b = le.AppendUint32(b, uint32(recordSize*(1+len(l.versions))))
		endOfLastNeed = len(b)
		for _, v := range l.versions {
			b = le.AppendUint32(b, elfHash(v.name))
			b = le.AppendUint16(le.AppendUint16(b, 0), v.index)
			b = le.AppendUint32(le.AppendUint32(b, names.add(v.name)), recordSize)
		}
		clear(b[len(b)-4:])
	}
	if libraries > 0 {
		clear(b[endOfLastNeed-4 : endOfLastNeed])
	}
	return b, libraries
}

// hashTable returns two counts, the first symbol of each bucket, and the next of each symbol.
func hashTable(symbols *symbolTable, firstExport int) []byte {
	count := len(symbols.entries)
	bucketCount := (count - firstExport) | 1
	table := make([]byte, 4*(2+bucketCount+count))
	le.PutUint32(table, uint32(bucketCount))
	le.PutUint32(table[4:], uint32(count))
	buckets, chains := table[8:], table[8+4*bucketCount:]
	for i := firstExport; i < count; i++ {
		bucket := buckets[4*(elfHash(symbols.names.at(symbols.entries[i].name))%uint32(bucketCount)):]
		le.PutUint32(chains[4*i:], le.Uint32(bucket))
		le.PutUint32(bucket, uint32(i))
	}
	return table
}

// elfHash is the hash function of the System V ABI.
func elfHash(name string) uint32 {
	var h uint32
	for _, c := range []byte(name) {
		h = h<<4 + uint32(c)
		h = (h ^ h>>24&0xf0) & 0x0fffffff
	}
	return h
}

func (f *elfFile) addDynamicSection(d *dynamicTables) *elfSection {
	size := len(d.appendEntries(nil))
	s := f.addTable(".dynamic", elf.SHT_DYNAMIC, elf.SHF_ALLOC|elf.SHF_WRITE, size/elfDynSize, elfDynSize)
	s.Link, s.fill = d.strtab.index, d.appendEntries
	return s
}

func (d *dynamicTables) appendEntries(b []byte) []byte {
	entry := func(tag elf.DynTag, value uint64) { b = le.AppendUint64(le.AppendUint64(b, uint64(tag)), value) }
	for _, library := range d.needed {
		entry(elf.DT_NEEDED, uint64(library.offset))
	}
	if d.soname != 0 {
		entry(elf.DT_SONAME, uint64(d.soname))
	}
	if d.runPath != 0 {
		entry(elf.DT_RUNPATH, uint64(d.runPath))
	}
	entry(elf.DT_SYMTAB, d.symtab.Addr)
	entry(elf.DT_SYMENT, elfSymSize)
	entry(elf.DT_STRTAB, d.strtab.Addr)
	entry(elf.DT_STRSZ, d.strtab.Size)
	entry(elf.DT_HASH, d.hash.Addr)
	entry(elf.DT_RELA, d.rela.Addr)
	entry(elf.DT_RELASZ, d.rela.Size)
	entry(elf.DT_RELAENT, elfRelaSize)
	if d.verneed != nil {
		entry(elf.DT_VERSYM, d.versym.Addr)
		entry(elf.DT_VERNEED, d.verneed.Addr)
		entry(elf.DT_VERNEEDNUM, uint64(d.verneed.Info))
	}
	entry(elf.DT_FLAGS, uint64(elf.DF_BIND_NOW))
	if d.kind == Executable {
		entry(elf.DT_FLAGS_1, uint64(elf.DF_1_NOW|elf.DF_1_PIE))
		entry(elf.DT_DEBUG, 0) // The loader tells debuggers here where the libraries are.
	}
	entry(elf.DT_NULL, 0)
	return b
}
