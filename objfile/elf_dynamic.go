package objfile

import (
	"debug/elf"
	"slices"
)

// dynamicTables is what the dynamic loader reads to bind an executable's imports.
type dynamicTables struct {
	imports []Import // In the order of the symbol table, without its null entry.
	needed  []uint32 // The names of the libraries.

	symtab, strtab, hash, rela *elfSection
	versym, verneed            *elfSection // Nil if no import has a version.
}

// neededLibraries is in the order of "cc -lm", which decides between equal names.
var neededLibraries = [...]string{libm, libc}

func (f *elfFile) addDynamicTables() *dynamicTables {
	im := f.im
	symbols := newSymbolTable(im)
	symbols.addImports(im)
	d := &dynamicTables{imports: make([]Import, len(symbols.entries)-1)}
	for i := range im.symbols {
		if s := &im.symbols[i]; s.def == nil {
			imported := &d.imports[symbols.index[i]-1]
			*imported = Import{Name: s.Name}
		}
	}
	for _, library := range neededLibraries {
		d.needed = append(d.needed, symbols.names.add(library))
	}
	versym, verneed, libraries := d.versions(im.arch.versions, &symbols.names)

	d.symtab = f.addTable(".dynsym", elf.SHT_DYNSYM, elf.SHF_ALLOC, len(symbols.entries), elfSymSize)
	d.symtab.fill = func(b []byte) []byte { return f.appendSymbols(b, symbols) }
	d.strtab = f.addBytes(".dynstr", elf.SHT_STRTAB, elf.SHF_ALLOC, 1, symbols.names)
	d.symtab.Link, d.symtab.Info = d.strtab.index, symbols.locals

	// Nothing is exported, so the hash table is its two counts, one empty bucket and
	// empty chains. musl needs it all the same.
	d.hash = f.addTable(".hash", elf.SHT_HASH, elf.SHF_ALLOC, 3+len(symbols.entries), 4)
	d.hash.Link = d.symtab.index
	d.hash.fill = func(b []byte) []byte { return le.AppendUint32(le.AppendUint32(b, 1), uint32(len(symbols.entries))) }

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
			typ := im.arch.elfAbsolute
			if im.symbols[p.target].def != nil {
				typ = im.arch.elfRelative
			} else if p.place.section == gotSection {
				typ = im.arch.elfSlot
			}
			b = appendRela(b, elf.Rela64{Off: im.addr(p.place), Info: elf.R_INFO(symbols.index[p.target], typ), Addend: int64(im.value(p))})
		}
		return b
	}
	return d
}

// versions encodes the version index of each symbol, and the Verneed and Vernaux
// records that say what the indices mean. It also counts the Verneed records.
func (d *dynamicTables) versions(known []symbolVersion, names *stringTable) (versym, verneed []byte, libraries uint32) {
	const (
		unversioned = 1
		recordSize  = 16 // Of both kinds. Each ends with the distance to the next of its list.
	)
	versym = make([]byte, 2, 2+2*len(d.imports))
	for range d.imports {
		versym = le.AppendUint16(versym, unversioned)
	}
	index, lastNeed := uint16(unversioned), 0
	for l, library := range neededLibraries {
		var aux []byte
		for _, v := range known {
			used := false
			for i, imported := range d.imports {
				if v.library == library && slices.Contains(v.names, imported.Name) {
					le.PutUint16(versym[2+2*i:], index+1)
					used = true
				}
			}
			if used {
				index++
				aux = le.AppendUint32(aux, elfHash(v.version))
				aux = le.AppendUint16(le.AppendUint16(aux, 0), index)
				aux = le.AppendUint32(le.AppendUint32(aux, names.add(v.version)), recordSize)
			}
		}
		if aux == nil {
			continue
		}
		clear(aux[len(aux)-4:])
		libraries++
		lastNeed = len(verneed)
		verneed = le.AppendUint16(le.AppendUint16(verneed, 1), uint16(len(aux)/recordSize))
		verneed = le.AppendUint32(le.AppendUint32(verneed, d.needed[l]), recordSize)
		verneed = append(le.AppendUint32(verneed, uint32(recordSize+len(aux))), aux...)
	}
	if libraries > 0 {
		le.PutUint32(verneed[lastNeed+recordSize-4:], 0)
	}
	return versym, verneed, libraries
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

func (f *elfFile) addDynamicSection(d *dynamicTables) {
	size := len(d.appendEntries(nil))
	s := f.addTable(".dynamic", elf.SHT_DYNAMIC, elf.SHF_ALLOC|elf.SHF_WRITE, size/elfDynSize, elfDynSize)
	s.Link, s.fill = d.strtab.index, d.appendEntries
}

func (d *dynamicTables) appendEntries(b []byte) []byte {
	entry := func(tag elf.DynTag, value uint64) { b = le.AppendUint64(le.AppendUint64(b, uint64(tag)), value) }
	for _, name := range d.needed {
		entry(elf.DT_NEEDED, uint64(name))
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
	entry(elf.DT_FLAGS_1, uint64(elf.DF_1_NOW|elf.DF_1_PIE))
	entry(elf.DT_DEBUG, 0) // The loader tells debuggers here where the libraries are.
	entry(elf.DT_NULL, 0)
	return b
}
