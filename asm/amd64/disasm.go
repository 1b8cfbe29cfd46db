package amd64

import (
	bin "encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ksc/ksc/asm"
)

// Disassemble returns a symbol as Intel-syntax text for people to read, with
// labels, the names of relocation targets and the values of constants.
func Disassemble(sym *asm.Symbol) string {
	l := listing{sym: sym, labels: map[int]string{}, relocs: sym.Relocs}
	fmt.Fprintf(&l.text, "%s:\n", sym.Name)
	if sym.Kind == asm.Text {
		l.code()
	} else {
		l.data()
	}
	return l.text.String()
}

type listing struct {
	sym    *asm.Symbol
	text   strings.Builder
	labels map[int]string // By offset.
	relocs []asm.Reloc    // Those not yet reached.
}

// A line is a decoded instruction. Its Op is zero for a byte that starts none.
type line struct {
	x86asm.Inst
	end    int
	target int // The offset that a relative operand names, if it has no relocation.
	reloc  *asm.Reloc
}

// decode corrects x86asm, which drops the rip from an address after a VEX prefix.
func decode(code []byte) (x86asm.Inst, error) {
	inst, err := x86asm.Decode(code, 64)
	for i, arg := range inst.Args {
		if m, ok := arg.(x86asm.Mem); ok {
			if m.Base == 0 && m.Index == 0 && m.Scale == 0 {
				m.Base = x86asm.RIP
			}
			m.Disp = int64(int32(m.Disp))
			inst.Args[i] = m
		}
	}
	return inst, err
}

// displacement returns the distance from the end of an instruction that arg names.
func displacement(arg x86asm.Arg) (int, bool) {
	switch arg := arg.(type) {
	case x86asm.Rel:
		return int(arg), true
	case x86asm.Mem:
		return int(arg.Disp), arg.Base == x86asm.RIP
	}
	return 0, false
}

// nextReloc consumes the next relocation if it starts before end.
func (l *listing) nextReloc(end int) *asm.Reloc {
	if len(l.relocs) == 0 || int(l.relocs[0].Offset) >= end {
		return nil
	}
	r := &l.relocs[0]
	l.relocs = l.relocs[1:]
	return r
}

func (l *listing) code() {
	var lines []line
	code := l.sym.Data[:l.sym.CodeSize]
	for at := 0; at < len(code); {
		inst, err := decode(code[at:])
		if err != nil {
			inst = x86asm.Inst{Len: 1}
		}
		at += inst.Len
		ln := line{Inst: inst, end: at, reloc: l.nextReloc(at)}
		for _, arg := range inst.Args {
			if d, ok := displacement(arg); ok && ln.reloc == nil {
				if ln.target = at + d; ln.target > 0 && ln.target < len(code) {
					l.labels[ln.target] = ""
				}
			}
		}
		lines = append(lines, ln)
	}
	for i, offset := range slices.Sorted(maps.Keys(l.labels)) {
		l.labels[offset] = fmt.Sprintf(".L%d", i+1)
	}
	for _, ln := range lines {
		if label, ok := l.labels[ln.end-ln.Len]; ok {
			fmt.Fprintf(&l.text, "%s:\n", label)
		}
		fmt.Fprintf(&l.text, "    %s\n", l.format(ln))
	}
}

func (l *listing) format(ln line) string {
	switch ln.Op {
	case 0:
		return fmt.Sprintf(".byte %#x", l.sym.Data[ln.end-1])
	case x86asm.NOP:
		return "nop"
	}
	text := strings.Replace(x86asm.IntelSyntax(ln.Inst, 0, nil), "_xmm ", " ", 1)
	if ln.Op == x86asm.LEA {
		text = strings.Replace(text, "ptr ", "", 1)
	}
	for _, arg := range ln.Args {
		if _, ok := displacement(arg); !ok {
			continue
		}
		if _, ok := arg.(x86asm.Rel); ok {
			mnemonic, _, _ := strings.Cut(text, " ")
			return mnemonic + " " + l.targetName(ln)
		}
		before, _, _ := strings.Cut(text, "[")
		_, after, _ := strings.Cut(text, "]")
		return before + "[" + l.targetName(ln) + "]" + after
	}
	return text
}

func (l *listing) targetName(ln line) string {
	switch {
	case ln.reloc != nil:
		return relocName(ln.reloc, ln.end-int(ln.reloc.Offset))
	case ln.target == 0:
		return l.sym.Name
	case ln.target >= int(l.sym.CodeSize) && ln.target+4 <= len(l.sym.Data):
		return constant(l.sym.Data[ln.target:], ln.Inst)
	case l.labels[ln.target] != "":
		return l.labels[ln.target]
	}
	return fmt.Sprintf("%s%+d", l.sym.Name, ln.target)
}

func relocName(r *asm.Reloc, bias int) string {
	name := r.Target.Name
	if r.Kind == asm.GOTRel32 {
		name += "@GOT"
	}
	if offset := int(r.Addend) + bias; offset != 0 {
		name += fmt.Sprintf("%+d", offset)
	}
	return name
}

// constant shows what inst reads from the pool: a float, or the first lane of a mask.
func constant(data []byte, inst x86asm.Inst) string {
	mnemonic := strings.TrimSuffix(inst.Op.String(), "_XMM")
	if from, _, converts := strings.Cut(mnemonic, "2"); converts {
		mnemonic = from
	}
	switch {
	case strings.HasSuffix(mnemonic, "SS") || len(data) < 8:
		return fmt.Sprintf("=%v", math.Float32frombits(bin.LittleEndian.Uint32(data)))
	case strings.HasSuffix(mnemonic, "SD"):
		return fmt.Sprintf("=%v", math.Float64frombits(bin.LittleEndian.Uint64(data)))
	}
	return fmt.Sprintf("=%#x", bin.LittleEndian.Uint64(data))
}

func (l *listing) data() {
	const bytesPerLine = 32
	for at, data := 0, l.sym.Data; at < len(data); {
		if r := l.nextReloc(at + 1); r != nil {
			fmt.Fprintf(&l.text, "    .quad %s\n", relocName(r, 0))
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
			fmt.Fprintf(&l.text, "    .zero %d\n", zeros)
			at += zeros
			continue
		}
		end = min(end, at+bytesPerLine)
		fmt.Fprintf(&l.text, "    .ascii %+q\n", data[at:end])
		at = end
	}
}
