// Package listing is the part of disassembly that every target shares: labels,
// the names of relocation targets, and data.
package listing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ksc/ksc/asm"
)

// Listing is a symbol that is being turned into text.
type Listing struct {
	*asm.Symbol
	lines    asm.Listing
	labels   map[int]string // By offset.
	relocs   []asm.Reloc    // Those not yet reached.
	mentions int            // Of labels, so far.
}

// Format returns sym as text. Describe decodes the instruction at an offset.
func Format(sym *asm.Symbol, describe func(l *Listing, at int) (text string, size int)) asm.Listing {
	l := &Listing{Symbol: sym, labels: map[int]string{}, relocs: sym.Relocs}
	l.addLabel(0, sym.Name)
	if sym.Kind != asm.Text {
		l.data()
		return l.lines
	}
	// The first pass finds the labels. The second describes again only what has named one.
	type draft struct {
		text     string
		size     int
		hasLabel bool
		relocs   []asm.Reloc
	}
	var drafts []draft
	for at := 0; at < int(sym.CodeSize); {
		relocs, mentions := l.relocs, l.mentions
		text, size := describe(l, at)
		drafts, at = append(drafts, draft{text, size, l.mentions > mentions, relocs}), at+size
	}
	pads := map[int]int{} // By where a call ends.
	if sym.Handlers != nil {
		for _, site := range sym.Handlers.Sites {
			pads[int(site.Return)] = int(site.Pad)
			l.Label(int(site.Pad))
		}
	}
	for i, offset := range slices.Sorted(maps.Keys(l.labels)) {
		l.labels[offset] = fmt.Sprintf(".L%d", i+1)
	}
	at := 0
	for _, d := range drafts {
		if label, ok := l.labels[at]; ok {
			l.addLabel(at, label)
		}
		if l.relocs = d.relocs; d.hasLabel {
			d.text, _ = describe(l, at)
		}
		if pad := pads[at+d.size]; pad != 0 {
			d.text += "  # throws to " + l.Label(pad)
		}
		l.add(at, d.text)
		at += d.size
	}
	return l.lines
}

func (l *Listing) add(at int, text string) {
	l.lines = append(l.lines, asm.ListedLine{Offset: uint32(at), Text: text})
}

func (l *Listing) addLabel(at int, name string) {
	l.lines = append(l.lines, asm.ListedLine{Offset: uint32(at), Text: name + ":", IsLabel: true})
}

// Label returns the name of an offset in the code.
func (l *Listing) Label(offset int) string {
	switch {
	case offset == 0:
		return l.Name
	case offset < 0 || offset >= int(l.CodeSize):
		return fmt.Sprintf("%s%+d", l.Name, offset)
	}
	l.mentions++
	if _, ok := l.labels[offset]; !ok {
		l.labels[offset] = ""
	}
	return l.labels[offset]
}

// NextReloc consumes the next relocation if it starts before end.
func (l *Listing) NextReloc(end int) *asm.Reloc {
	if len(l.relocs) == 0 || int(l.relocs[0].Offset) >= end {
		return nil
	}
	r := &l.relocs[0]
	l.relocs = l.relocs[1:]
	return r
}

// RelocName names what r refers to, with bias added to its addend.
func RelocName(r *asm.Reloc, bias int) string {
	name := r.Target.Name
	if r.Kind == asm.GOTRel32 {
		name += "@GOT"
	}
	if offset := int(r.Addend) + bias; offset != 0 {
		name += fmt.Sprintf("%+d", offset)
	}
	return name
}

func (l *Listing) data() {
	const bytesPerLine = 32
	for at, data := 0, l.Data; at < len(data); {
		if r := l.NextReloc(at + 1); r != nil {
			l.add(at, ".quad "+RelocName(r, 0))
			at += 8
			continue
		}
		end := len(data)
		if len(l.relocs) > 0 {
			end = int(l.relocs[0].Offset)
		}
		zeros := 0
		for at+zeros < end && data[at+zeros] == 0 {
			zeros++
		}
		if zeros >= bytesPerLine || at+zeros == end {
			l.add(at, fmt.Sprintf(".zero %d", zeros))
			at += zeros
			continue
		}
		end = min(end, at+bytesPerLine)
		l.add(at, fmt.Sprintf(".ascii %+q", data[at:end]))
		at = end
	}
}
