package foreign

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
)

// part is a run of units that refer to one another by offset: those of the library, or those that dwz has moved away.
type part struct {
	data     *dwarf.Data
	reader   *dwarf.Reader
	sections sections
	units    []*unit
	shared   *part
	// signatures finds the type of each type unit.
	signatures map[uint64]entryRef
}

// unit is a compilation unit, a partial unit or a type unit.
type unit struct {
	part       *part
	start, end dwarf.Offset
	version    int
	root       *dwarf.Entry
	language   language
	// isByGCC says that gcc's habits hold, and isStrict that it left out what its version of DWARF lacks.
	isByGCC, isStrict bool
	// hasTypes is false for -g1 and for assembly, where every function seems to take and return nothing.
	hasTypes bool
	// isLevelStated says that gcc's options have settled that.
	isLevelStated bool
	// hasSimpleNames says that those of classes may lack their template arguments.
	hasSimpleNames bool

	scopes  []*scope // In order of their offsets.
	entries map[dwarf.Offset]*entry
}

type language uint8

const (
	languageUnstated language = iota
	languageC
	languageCxx
	languageAssembly
	languageOther
)

func languageOf(code int64) language {
	switch code {
	case 0:
		return languageUnstated
	case 0x01, 0x02, 0x0c, 0x10, 0x1d, 0x2c, 0x3e: // C89, C, C99, Objective-C, C11, C17, C23
		return languageC
	case 0x04, 0x11, 0x19, 0x1a, 0x21, 0x2a, 0x2b, 0x3a: // C++, Objective-C++, and C++03 to C++23
		return languageCxx
	case 0x31, 0x8001:
		return languageAssembly
	}
	return languageOther
}

// The types of unit in DWARF 5 whose headers are longer.
const (
	unitType     = 2
	unitSkeleton = 4
)

// attrGNUDwoName marks a skeleton before DWARF 5.
const attrGNUDwoName dwarf.Attr = 0x2130

var errTruncated = errors.New("a unit is cut short")

func newPart(s sections, shared *part) (p *part, err error) {
	defer recoverAsError(&err)
	p = &part{sections: s, shared: shared, signatures: map[uint64]entryRef{}}
	info := s["info"]
	if len(info) == 0 && shared == nil && len(s["str"]) > 0 {
		return p, nil // dwz found only strings to share.
	}
	// Only by following debug_info can the entries of debug_types be read with a dwarf.Reader.
	typesStart := len(info)
	if info = append(slices.Clip(info), s["types"]...); len(info) > math.MaxUint32 {
		return nil, errors.New("it is larger than 4 GB")
	}
	for at := 0; at < len(info); {
		if at, err = p.addUnit(info, at, at >= typesStart); err != nil {
			return nil, err
		}
	}
	if p.data, err = dwarf.New(s["abbrev"], nil, nil, info, nil, nil, s["ranges"], s["str"]); err != nil {
		return nil, err
	}
	// debug/dwarf first reads a unit's root as if its strings were listed from the very start. It would take a 64-bit header for offsets, and fail.
	if table := s["str_offsets"]; len(table) >= 16 && binary.LittleEndian.Uint32(table) == math.MaxUint32 {
		clear(table[:16])
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err := p.data.AddSection(".debug_"+name, s[name]); err != nil {
			return nil, err
		}
	}
	// The first visit to a unit changes the dwarf.Data. After this, readers may run side by side.
	p.reader = p.data.Reader()
	for _, u := range p.units {
		p.reader.Seek(u.start)
		if u.root, err = u.next(p.reader); err != nil {
			return nil, err
		}
		u.readRoot()
	}
	return p, nil
}

// addUnit reads what debug/dwarf does not tell of a header, and returns where the next one is.
func (p *part) addUnit(info []byte, at int, isOldTypeUnit bool) (int, error) {
	rest, isShort := info[at:], false
	take := func(size int) uint64 {
		var word [8]byte
		isShort = isShort || len(rest) < size
		rest = rest[copy(word[:size], rest):]
		return binary.LittleEndian.Uint64(word[:])
	}
	offsetSize, length := 4, take(4)
	if length == math.MaxUint32 {
		offsetSize, length = 8, take(8)
	}
	if isShort || length > uint64(len(rest)) {
		return 0, errTruncated
	}
	end := len(info) - len(rest) + int(length)
	if rest = rest[:length]; length == 0 {
		return end, nil
	}
	u := &unit{part: p, version: int(take(2)), end: dwarf.Offset(end)}
	kind := uint64(0)
	if u.version >= 5 {
		kind = take(1)
	}
	take(1)
	take(offsetSize)
	switch {
	case kind == unitType || isOldTypeUnit:
		signature := take(8)
		p.signatures[signature] = entryRef{u, dwarf.Offset(at) + dwarf.Offset(take(offsetSize))}
	case kind == unitSkeleton:
		take(8)
	}
	if isShort || len(rest) == 0 {
		return 0, errTruncated
	}
	u.start = dwarf.Offset(end - len(rest))
	p.units = append(p.units, u)
	return end, nil
}

func (u *unit) readRoot() {
	root := entry{Entry: u.root, unit: u}
	u.language = languageOf(root.number(dwarf.AttrLanguage))
	producer := root.text(dwarf.AttrProducer)
	u.isByGCC = strings.HasPrefix(producer, "GNU ")
	if !u.isByGCC {
		return
	}
	// A unit whose functions all take and return nothing has no types either, so only gcc's options tell it from -g1.
	level := ""
	for option := range strings.FieldsSeq(producer) {
		switch option {
		case "-g", "-ggdb", "-gdwarf", "-gdwarf-4", "-gdwarf-5":
			if level == "" {
				level = "2"
			}
		case "-g1", "-g2", "-g3", "-ggdb1", "-ggdb2", "-ggdb3":
			level = option[len(option)-1:]
		case "-gstrict-dwarf":
			u.isStrict = u.version < 5
		}
	}
	u.hasTypes, u.isLevelStated = level >= "2", level != ""
}

func (u *unit) noteTypes() {
	u.hasTypes = u.hasTypes || !u.isLevelStated && u.language != languageAssembly
}

func (u *unit) isSkeleton() bool {
	return u.root.Tag == dwarf.TagSkeletonUnit || u.root.AttrField(attrGNUDwoName) != nil
}

// next reads an entry of the unit. One that ends a list has no tag.
func (u *unit) next(r *dwarf.Reader) (e *dwarf.Entry, err error) {
	defer recoverAsError(&err)
	if e, err = r.Next(); err == nil && (e == nil || e.Offset >= u.end) {
		return nil, errTruncated
	}
	return e, err
}

// skipChildren follows the reading of e. Unlike the method of dwarf.Reader, it does not recur.
func (u *unit) skipChildren(r *dwarf.Reader, e *dwarf.Entry) (err error) {
	for depth := 0; ; {
		if e.Tag == 0 {
			depth--
		} else if e.Children {
			if sibling, _ := e.Val(dwarf.AttrSibling).(dwarf.Offset); sibling > e.Offset && sibling < u.end {
				r.Seek(sibling)
			} else {
				depth++
			}
		}
		if depth <= 0 {
			return nil
		}
		if e, err = u.next(r); err != nil {
			return err
		}
	}
}

// refAt returns the zero entryRef for an offset that is in no unit.
func (p *part) refAt(offset dwarf.Offset) entryRef {
	i := sort.Search(len(p.units), func(i int) bool { return p.units[i].end > offset })
	if i == len(p.units) || offset < p.units[i].start {
		return entryRef{}
	}
	return entryRef{p.units[i], offset}
}

func (p *part) stringAt(offset int64) string {
	table := p.sections["str"]
	if offset < 0 || offset >= int64(len(table)) {
		return ""
	}
	text, _, _ := bytes.Cut(table[offset:], []byte{0})
	return string(text)
}

// indexedAddress reads the unit's table of addresses.
func (u *unit) indexedAddress(index uint64) (uint64, bool) {
	table := u.part.sections["addr"]
	base, _ := u.root.Val(dwarf.AttrAddrBase).(int64)
	if base < 0 || base > int64(len(table)) || index >= uint64(len(table[base:])/pointerSize) {
		return 0, false
	}
	return binary.LittleEndian.Uint64(table[base:][index*pointerSize:]), true
}

func (u *unit) String() string {
	return fmt.Sprintf("%q", (&entry{Entry: u.root, unit: u}).text(dwarf.AttrName))
}
