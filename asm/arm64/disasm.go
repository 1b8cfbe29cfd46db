package arm64

import (
	bin "encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/internal/listing"
)

// Disassemble returns a symbol as text for people to read, with labels, the names
// of relocation targets and the values of constants.
func Disassemble(sym *asm.Symbol) asm.Listing { return listing.Format(sym, describe) }

// RegisterName returns what a listing calls a register that can be allocated, at its usual size.
func RegisterName(r asm.Reg) string {
	if r >= V0 {
		return fmt.Sprint("v", r-V0)
	}
	return fmt.Sprint("x", r-X0)
}

func describe(l *listing.Listing, at int) (text string, size int) {
	inst, err := arm64asm.Decode(l.Data[at:])
	if err != nil {
		return fmt.Sprintf(".word %#x", bin.LittleEndian.Uint32(l.Data[at:])), 4
	}
	text = strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(arm64asm.GNUSyntax(inst), ", ", ","), ",", ", "))
	// A distance, a float or a relocated field is always the last operand.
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
		if _, ok := arg.(arm64asm.Imm_fp); ok {
			x, _ := strconv.ParseFloat(text[len(before)+1:], 64) // It is printed with 18 decimals.
			return fmt.Sprintf("%s#%v", before, x), 4
		}
		if distance, ok := arg.(arm64asm.PCRel); ok {
			return before + targetName(l, inst.Enc, at+int(distance)), 4
		}
	}
	return text, 4
}

// targetName shows a label, or what inst reads from the pool: a float, or the halves of a vector.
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
	return fmt.Sprintf("={%#x, %#x}", bin.LittleEndian.Uint64(l.Data[target:]), bin.LittleEndian.Uint64(l.Data[target+8:]))
}
