package arm64

import (
	bin "encoding/binary"
	"fmt"
	"math"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/internal/listing"
)

// Disassemble returns a symbol as text for people to read, with labels, the names
// of relocation targets and the values of constants.
func Disassemble(sym *asm.Symbol) string { return listing.Format(sym, describe) }

func describe(l *listing.Listing, at int) (text string, size int) {
	inst, err := arm64asm.Decode(l.Data[at:])
	if err != nil {
		return fmt.Sprintf(".word %#x", bin.LittleEndian.Uint32(l.Data[at:])), 4
	}
	text = strings.TrimSpace(strings.ReplaceAll(arm64asm.GNUSyntax(inst), ",#", ", #"))
	if inst.Op == arm64asm.FMOV && inst.Enc&^(double|0xFF<<13|31) == table[FMOVI].bits {
		before, number, _ := strings.Cut(text, "#")
		mantissa, exponent, _ := strings.Cut(number, "e")
		return before + "#" + strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + strings.TrimSuffix("e"+exponent, "e+00"), 4
	}
	// A distance or relocated field is always the last operand.
	before := text[:strings.LastIndexByte(text, ' ')+1]
	if r := l.NextReloc(at + 4); r != nil {
		name := listing.RelocName(r, 0)
		switch r.Kind {
		case asm.PageOffset12:
			name = ":lo12:" + name
		case asm.GOTPage21:
			name = ":got:" + name
		case asm.GOTPageOffset12:
			return strings.TrimSuffix(text, "]") + ", :got_lo12:" + name + "]", 4
		}
		return before + name, 4
	}
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			return before + targetName(l, inst.Enc, at+int(distance)), 4
		}
	}
	return text, 4
}

// targetName shows a label, or what inst reads from the pool: a float, or the first lane of a mask.
func targetName(l *listing.Listing, inst uint32, target int) string {
	size := 4 << (inst >> 30)
	switch {
	case !isLoad(inst) || target < 0 || target+size > len(l.Data):
		return l.Label(target)
	case size == 4:
		return fmt.Sprintf("=%v", math.Float32frombits(bin.LittleEndian.Uint32(l.Data[target:])))
	case size == 8:
		return fmt.Sprintf("=%v", math.Float64frombits(bin.LittleEndian.Uint64(l.Data[target:])))
	}
	return fmt.Sprintf("=%#x", bin.LittleEndian.Uint64(l.Data[target:]))
}
