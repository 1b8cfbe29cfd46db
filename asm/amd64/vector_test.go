package amd64

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/llvmmc"
)

// classesOf states, apart from the table, what each operand is: v is a vector of the instruction's size,
// h one of half that, x one of 16 bytes, k a mask, r an integer of the instruction's size, and d and q of their own.
func classesOf(op asm.Opcode) string {
	within := func(first, last asm.Opcode) bool { return first <= op && op <= last }
	switch {
	case op < firstVector && rowOf(op).flags&packed == 0:
		return operandKinds(op)
	case within(PSLLW, PSRAQ), op == INSERTF128:
		return "vvx"
	case op == INSERTF32X8:
		return "vvh"
	case op == PMOVSXBD, op == PMOVSXBQ, op == PMOVSXWQ, op == PMOVZXBD, op == PMOVZXBQ, op == PMOVZXWQ, within(PBROADCASTB, MOVDDUP):
		return "vx"
	case within(PMOVSXBW, CVTPH2PS):
		return "vh"
	case within(CVTPD2PS, PMOVQD), op == EXTRACTF32X8:
		return "hv"
	case op == EXTRACTF128, op == PMOVDB, op == PMOVQW:
		return "xv"
	case within(PCMPBK, CMPSK):
		return "kvv"
	case within(PBLENDMB, BLENDMPD):
		return "vvvk"
	case within(PBROADCASTBR, PBROADCASTDR):
		return "vd"
	case op == PBROADCASTQR:
		return "vq"
	case within(PINSRB, PINSRD):
		return "xxr"
	case within(PEXTRB, PEXTRD):
		return "rx"
	case within(PMOVMSKB, MOVMSKPD):
		return "dv"
	case within(MOVZB, EXPANDPD):
		return "vvk"
	case op == KMOVTOK:
		return "kq"
	case op == KMOVTOR:
		return "qk"
	case within(KMOV, KONES):
		return "kkk"
	case op == GATHERQPS:
		return "hh"
	case op == GATHERQPSK, op == SCATTERQPS:
		return "hk"
	case within(PMOVM2B, PMOVM2Q), within(STOREKB, COMPRESSPD), within(GATHERDPSK, SCATTERQPD):
		return "vk"
	}
	return "vvvv"
}

func vectorSizesOf(op asm.Opcode, vex bool) []uint8 {
	f := rowOf(op).flags
	switch op {
	case PINSRB, PEXTRB, STORELANEB:
		return []uint8{1}
	case PINSRW, PEXTRW, STORELANEW:
		return []uint8{2}
	case INSERTPS, MOVELANEPS:
		return []uint8{4}
	case PERM2F128:
		return []uint8{32}
	case INSERTF32X8, EXTRACTF32X8, STOREF32X8:
		return []uint8{64}
	case PERMQI, PERMD, SHUFF32X4, INSERTF128, EXTRACTF128, STOREF128, BROADCASTSD, BROADCASTF128:
		return []uint8{32, 64}
	}
	switch {
	case f&(wide|scalar) != 0:
		return []uint8{4, 8}
	case f&packed == 0:
		return []uint8{8}
	case !vex:
		return []uint8{16}
	case f&noEVEX != 0:
		return []uint8{16, 32}
	}
	return []uint8{16, 32, 64}
}

// A sample is an instruction, its bytes, and what it is meant to be in Intel's syntax.
type sample struct {
	asm.Inst
	vex      bool
	code     []byte
	name     string
	operands []string
}

func (s sample) String() string { return s.name + " " + strings.Join(s.operands, ", ") }

func isTied(op asm.Opcode, vex bool) bool {
	r := rowOf(op)
	return shapes[r.shape].roles[0]&asm.Tied != 0 && (!r.usesVEX(vex) || r.shape == fused)
}

func hasVectorIndex(op asm.Opcode) bool { return GATHERDPS <= op && op <= SCATTERQPD }

// randomInst names no register twice. With few registers, it needs EVEX only for its size or its opcode.
func randomInst(rng *rand.Rand, op asm.Opcode, size uint8, vex, few, inMemory bool) asm.Inst {
	r, in := rowOf(op), I(op, size)
	sh, count := shapes[r.shape], 32
	if few = few || !vex || r.flags&noEVEX != 0; few {
		count = 16
	}
	vectors, masks := rng.Perm(count), rng.Perm(7)
	if r.reads == xmm0 {
		vectors = slices.DeleteFunc(vectors, func(n int) bool { return n == 0 })
	}
	for i, role := range sh.roles {
		switch {
		case role == 0 || inMemory && i == int(sh.rm):
		case classesOf(op)[i] == 'k':
			in.Regs[i] = K1 + asm.Reg(masks[i])
		case strings.ContainsRune("rdq", rune(classesOf(op)[i])):
			in.Regs[i] = RAX + asm.Reg(rng.IntN(16))
		default:
			in.Regs[i] = X0 + asm.Reg(vectors[i])
		}
	}
	if isTied(op, vex) {
		in.Regs[1] = in.Regs[0]
	}
	if r.flags&imm8 != 0 {
		in.Imm = 32 + rng.Int64N(224) // The predicates below that have names of their own.
	}
	if inMemory {
		disps := []int32{0, 1, 2, 4, 8, 16, 32, 64, -64, 127, 128, 127 * 4, 127 * 16, 128 * 16, -128 * 32, 127 * 64, 128 * 64, -129 * 64}
		in.Mem = asm.At(RAX+asm.Reg(rng.IntN(16)), disps[rng.IntN(len(disps))])
		if index := RAX + asm.Reg(rng.IntN(16)); hasVectorIndex(op) {
			in.Mem.Index, in.Mem.Shift = X0+asm.Reg(vectors[4]), uint8(rng.IntN(4))
		} else if index != RSP && rng.IntN(2) == 0 {
			in.Mem.Index, in.Mem.Shift = index, uint8(rng.IntN(4))
		}
		if !few && BroadcastSize(op) != 0 && rng.IntN(3) == 0 {
			in.Cond = Broadcast
		}
	}
	return in
}

var evexNames = map[string]string{
	"vpand": "vpandd", "vpandn": "vpandnd", "vpor": "vpord", "vpxor": "vpxord",
	"vroundps": "vrndscaleps", "vroundpd": "vrndscalepd", "vroundss": "vrndscaless", "vroundsd": "vrndscalesd",
	"vinsertf128": "vinsertf32x4", "vextractf128": "vextractf32x4", "vbroadcastf128": "vbroadcastf32x4",
}

func memoryText(in asm.Inst) string {
	size, indexSize, whole := MemSize(&in), uint8(8), in.WithCond(0)
	switch {
	case hasVectorIndex(in.Op):
		indexSize = in.Size
	case in.Op == EXPANDPS, in.Op == EXPANDPD, in.Op == COMPRESSPS, in.Op == COMPRESSPD:
		size = in.Size
	}
	text := widths[bits.TrailingZeros8(size)] + " ptr " + addressText(in.Mem, indexSize)
	if in.Cond == Broadcast {
		text += fmt.Sprintf("{1to%d}", MemSize(&whole)/size)
	}
	return text
}

func sampleOf(in asm.Inst, vex bool) sample {
	a, r := Assembler{VEX: vex}, rowOf(in.Op)
	a.Emit(in)
	s := sample{Inst: in, vex: vex, code: a.Code, name: strings.ToLower(mnemonic(in, vex))}
	if name, ok := evexNames[s.name]; ok && s.code[0] == 0x62 {
		s.name = name
	}
	s.name = strings.Replace(s.name, "vk", "k", 1)
	sh, mask := shapes[r.shape], ""
	for i, reg := range in.Regs {
		switch {
		case i == 1 && isTied(in.Op, vex):
		case i == int(sh.mask):
			mask = " {" + registerText(reg, 8) + "}"
		case reg != asm.NoReg:
			sizes := map[byte]uint8{'v': in.Size, 'h': in.Size / 2, 'r': max(in.Size, 4), 'd': 4, 'q': 8}
			s.operands = append(s.operands, registerText(reg, sizes[classesOf(in.Op)[i]]))
		case i == int(sh.rm):
			s.operands = append(s.operands, memoryText(in))
		}
	}
	switch {
	case GATHERDPS <= in.Op && in.Op <= GATHERQPD:
		slices.Reverse(s.operands[1:])
	case GATHERDPSK <= in.Op && in.Op <= GATHERQPDK:
	case r.shape == store, r.shape == storeBySigns, r.shape == storeMasked:
		slices.Reverse(s.operands)
	case r.shape == zeroing && vex:
		s.operands = slices.Repeat(s.operands, 3)
	case r.shape == zeroing:
		s.operands = slices.Repeat(s.operands, 2)
	case r.shape == moveMasked:
		mask += " {z}"
	}
	if mask != "" {
		s.operands[0] += mask
	}
	if r.flags&imm8 != 0 {
		s.operands = append(s.operands, fmt.Sprint(in.Imm))
	}
	return s
}

// samples has each instruction on vector registers in each of its encodings and sizes.
func samples() (all []sample) {
	rng := rand.New(rand.NewPCG(1, 1))
	for op := MOVS; op < NumOpcodes; op++ {
		r := rowOf(op)
		sh := shapes[r.shape]
		for _, vex := range []bool{false, true} {
			if r.usesVEX(vex) != vex {
				continue
			}
			for _, size := range vectorSizesOf(op, vex) {
				for n := range 24 {
					inMemory := sh.rm != absent && (sh.roles[sh.rm] == 0 || sh.roles[sh.rm]&asm.MayBeMemory != 0 && n >= 8)
					all = append(all, sampleOf(randomInst(rng, op, size, vex, n%4 == 0, inMemory), vex))
				}
			}
		}
	}
	return all
}

func TestVectorFormsDecode(t *testing.T) {
	register := regexp.MustCompile(`\b([xyz]mm\d+|k\d)\b`)
	wrong := map[asm.Opcode]bool{}
	for _, s := range samples() {
		inst, err := decode(append(s.code, 0xC3))
		text := x86asm.IntelSyntax(inst, 0, nil)
		ok := err == nil && inst.Len == len(s.code) && strings.EqualFold(strings.TrimSuffix(inst.Op.String(), "_XMM"), s.name) &&
			slices.Equal(register.FindAllString(text, -1), register.FindAllString(s.String(), -1))
		for _, arg := range inst.Args {
			if m, isMem := arg.(x86asm.Mem); isMem {
				ok = ok && m.Disp == int64(s.Mem.Disp) && m.Base == decodedReg(s.Mem.Base, 'q', 8)
			}
		}
		if !ok && !wrong[s.Op] {
			wrong[s.Op] = true
			t.Errorf("% x is %s (%v); meant %s", s.code, text, err, s)
		}
	}
}

func TestVectorFormsMatchLLVM(t *testing.T) {
	var ours []byte
	var lines []string
	all := samples()
	for _, s := range all {
		prefix := map[byte]string{0xC4: "{vex3} ", 0xC5: "{vex3} "}[s.code[0]] // Or LLVM would swap operands to save a byte.
		ours, lines = append(ours, s.code...), append(lines, prefix+s.String())
	}
	got, want := llvmmc.AMD64.Disassemble(t, ours), llvmmc.AMD64.Disassemble(t, llvmmc.AMD64.Assemble(t, lines))
	require.Equal(t, []int{len(all), len(all)}, []int{len(got), len(want)})
	wrong := map[asm.Opcode]bool{}
	for i, s := range all {
		if got[i] != want[i] && !wrong[s.Op] {
			wrong[s.Op] = true
			t.Errorf("%s\nours is %s\nLLVM's is %s", s, got[i], want[i])
		}
	}
}

func TestVectorResultsThatAreAlsoInputsAreTied(t *testing.T) {
	var lines []string
	var tied []bool
	forms := map[bool][]asm.Form{false: Forms(false), true: Forms(true)}
	for _, s := range slices.CompactFunc(samples(), func(x, y sample) bool { return x.Op == y.Op && x.vex == y.vex }) {
		if role := forms[s.vex][s.Op].Roles[0]; role&asm.Def != 0 && s.Op >= firstVector && rowOf(s.Op).shape != zeroing {
			lines, tied = append(lines, s.String()), append(tied, role&asm.Tied != 0)
		}
	}
	for i, rereads := range llvmmc.AMD64.RereadsResult(t, lines) {
		assert.Equal(t, rereads, tied[i], lines[i])
	}
}
