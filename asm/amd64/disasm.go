package amd64

import (
	"bytes"
	bin "encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/internal/listing"
)

// Disassemble returns a symbol as Intel-syntax text for people to read, with
// labels, the names of relocation targets and the values of constants.
func Disassemble(sym *asm.Symbol) asm.Listing { return listing.Format(sym, describe) }

// RegisterName returns what a listing calls a register that can be allocated, at its usual size.
func RegisterName(r asm.Reg) string {
	switch {
	case r >= K0:
		return fmt.Sprint("k", r-K0)
	case r >= X0:
		return fmt.Sprint("xmm", r-X0)
	}
	return strings.ToLower((x86asm.RAX + x86asm.Reg(r-RAX)).String())
}

// A line is a decoded instruction.
type line struct {
	x86asm.Inst
	end   int
	reloc *asm.Reloc
}

// decode corrects x86asm, which drops the rip from an address after a VEX prefix, reads on past
// a vzeroupper, and under EVEX gives some conversions a ymm register for half of an xmm one.
func decode(code []byte) (x86asm.Inst, error) {
	if zeroUpper := []byte{0xC5, 0xF8, 0x77}; bytes.HasPrefix(code, zeroUpper) {
		code = zeroUpper
	}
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
	switch inst.Op {
	case x86asm.VCVTPS2PD, x86asm.VCVTDQ2PD, x86asm.VCVTPH2PS:
		correctHalf(&inst.Args[1], inst.Args[0])
	case x86asm.VCVTPD2PS, x86asm.VCVTTPD2DQ, x86asm.VCVTPS2PH:
		correctHalf(&inst.Args[0], inst.Args[1])
	}
	return inst, err
}

func correctHalf(half *x86asm.Arg, whole x86asm.Arg) {
	h, _ := (*half).(x86asm.Reg)
	if w, _ := whole.(x86asm.Reg); x86asm.X0 <= w && w <= x86asm.X31 && x86asm.Y0 <= h && h <= x86asm.Y31 {
		*half = h - x86asm.Y0 + x86asm.X0
	}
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

func describe(l *listing.Listing, at int) (text string, size int) {
	inst, err := decode(l.Data[at:l.CodeSize])
	if err != nil || inst.Op == 0 {
		return fmt.Sprintf(".byte %#x", l.Data[at]), 1
	}
	end := at + inst.Len
	return format(l, line{inst, end, l.NextReloc(end)}), inst.Len
}

func format(l *listing.Listing, ln line) string {
	if ln.Op == x86asm.NOP {
		return "nop"
	}
	text := strings.Replace(x86asm.IntelSyntax(ln.Inst, 0, nil), "_xmm ", " ", 1)
	if ln.Op == x86asm.LEA {
		text = strings.Replace(text, "ptr ", "", 1)
	}
	for _, arg := range ln.Args {
		distance, ok := displacement(arg)
		if !ok {
			continue
		}
		if _, ok := arg.(x86asm.Rel); ok {
			mnemonic, _, _ := strings.Cut(text, " ")
			return mnemonic + " " + targetName(l, ln, ln.end+distance)
		}
		before, _, _ := strings.Cut(text, "[")
		_, after, _ := strings.Cut(text, "]")
		return before + "[" + targetName(l, ln, ln.end+distance) + "]" + after
	}
	return text
}

func targetName(l *listing.Listing, ln line, target int) string {
	switch {
	case ln.reloc != nil:
		return listing.RelocName(ln.reloc, ln.end-int(ln.reloc.Offset))
	case target >= int(l.CodeSize) && target+4 <= len(l.Data):
		return constant(l.Data[target:], ln.Inst)
	}
	return l.Label(target)
}

// constant shows what inst reads from the pool: a float, or else words from the lowest up, until they repeat.
func constant(data []byte, inst x86asm.Inst) string {
	mnemonic := strings.TrimSuffix(inst.Op.String(), "_XMM")
	if from, _, converts := strings.Cut(mnemonic, "2"); converts {
		mnemonic = from
	}
	switch broadcast := strings.HasPrefix(mnemonic, "VBROADCAST"); {
	case broadcast && strings.HasSuffix(mnemonic, "SS"): // It may be of integers.
		return fmt.Sprintf("=%#x", bin.LittleEndian.Uint32(data))
	case strings.HasSuffix(mnemonic, "SS") || len(data) < 8:
		return fmt.Sprintf("=%v", math.Float32frombits(bin.LittleEndian.Uint32(data)))
	case !broadcast && inst.MemBytes <= 8 && strings.HasSuffix(mnemonic, "SD"):
		return fmt.Sprintf("=%v", math.Float64frombits(bin.LittleEndian.Uint64(data)))
	}
	data = data[:min(max(inst.MemBytes, 8), len(data)&^7)]
	for len(data)%16 == 0 && bytes.Equal(data[:len(data)/2], data[len(data)/2:]) {
		data = data[:len(data)/2]
	}
	var words []string
	for word := range slices.Chunk(data, 8) {
		words = append(words, fmt.Sprintf("%#x", bin.LittleEndian.Uint64(word)))
	}
	return "=" + strings.Join(words, " ")
}
