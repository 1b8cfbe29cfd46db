package amd64

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/llvmmc"
)

// texts says, apart from the table, what each opcode means. A digit is an operand, or the
// memory in its place, and the letter before it gives its width: R and F for an integer or a
// float of the instruction's size, V for a vector of it, A for a mere address, and B, W, D, Q,
// S or L (a double) for their own. I is the immediate, C the condition and P the precision.
// What is in braces is there only under VEX.
var texts = [firstVector]string{
	MOV: "mov R0, R1", MOVI: "mov R0, I", STORE: "mov R1, R0", STOREI: "mov R0, I", LEA: "lea R0, A1",
	MOVZXB: "movzx R0, B1", MOVZXW: "movzx R0, W1", MOVSXB: "movsx R0, B1", MOVSXW: "movsx R0, W1", MOVSXD: "movsxd R0, D1",
	ADD: "add R0, R2", OR: "or R0, R2", AND: "and R0, R2", SUB: "sub R0, R2", XOR: "xor R0, R2", IMUL: "imul R0, R2", CMOV: "cmovC R0, R2",
	ADDI: "add R0, I", ORI: "or R0, I", ANDI: "and R0, I", SUBI: "sub R0, I", XORI: "xor R0, I", IMULI: "imul R0, R1, I",
	NEG: "neg R0", NOT: "not R0", SHLI: "shl R0, I", SHRI: "shr R0, I", SARI: "sar R0, I", SHL: "shl R0, cl", SHR: "shr R0, cl", SAR: "sar R0, cl",
	SHLX: "shlx R0, R1, R2", SHRX: "shrx R0, R1, R2", SARX: "sarx R0, R1, R2", DIV: "div R0", IDIV: "idiv R0", MULW: "mul R0", IMULW: "imul R0",
	RORI: "ror R0, I", ROR: "ror R0, cl", RORX: "rorx R0, R1, I", ANDN: "andn R0, R1, R2", BLSI: "blsi R0, R1", BLSR: "blsr R0, R1",
	ADDMI: "add R0, I", ADDM: "add R1, R0", ORM: "or R1, R0", ANDM: "and R1, R0", SUBM: "sub R1, R0", XORM: "xor R1, R0",
	CMP: "cmp R0, R1", CMPI: "cmp R0, I", TEST: "test R1, R0", TESTI: "test R0, I", SETCC: "setC B0", PUSH: "push Q0", POP: "pop Q0",
	CALL: "call 1b", CALLM: "call Q0", JMP: "jmp.d32 1b", JMPM: "jmp Q0", RET: "ret", RETI: "ret I", UD2: "ud2", INT3: "int3",
	BSF: "bsf R0, R1", BSR: "bsr R0, R1", TZCNT: "tzcnt R0, R1", LZCNT: "lzcnt R0, R1", POPCNT: "popcnt R0, R1", BSWAP: "bswap R0",
	XCHG: "xchg R2, R0", XADD: "lock xadd R2, R0", CMPXCHG: "lock cmpxchg R1, R0", MFENCE: "mfence",
	MOVS: "{v}movsP F0, F1", STORES: "{v}movsP F1, F0", MOVAPS: "{v}movaps V0, V1", MOVUPS: "{v}movups V0, V1", STOREUPS: "{v}movups V1, V0",
	MOVDTOX: "{v}movd F0, R1", MOVDTOR: "{v}movd R0, F1", MOVSLDUP: "{v}movsldup V0, V1", ZEROPS: "{v}xorps V0, {V0, }V0",
	ADDS: "{v}addsP F0, {F1, }F2", SUBS: "{v}subsP F0, {F1, }F2", MULS: "{v}mulsP F0, {F1, }F2", DIVS: "{v}divsP F0, {F1, }F2",
	MINS: "{v}minsP F0, {F1, }F2", MAXS: "{v}maxsP F0, {F1, }F2", CMPS: "{v}cmpsP F0, {F1, }F2, I", SQRTS: "{v}sqrtsP F0, {F1, }F2",
	ROUNDSS: "{v}roundss S0, {S1, }S2, I", ROUNDSD: "{v}roundsd L0, {L1, }L2, I",
	CVTSS2SD: "{v}cvtss2sd L0, {L1, }S2", CVTSD2SS: "{v}cvtsd2ss S0, {S1, }L2", CVTSI2SS: "{v}cvtsi2ss S0, {S1, }R2", CVTSI2SD: "{v}cvtsi2sd L0, {L1, }R2",
	CVTTSS2SI: "{v}cvttss2si R0, S1", CVTTSD2SI: "{v}cvttsd2si R0, L1", UCOMISS: "{v}ucomiss S0, S1", UCOMISD: "{v}ucomisd L0, L1",
	ANDPS: "{v}andps V0, {V1, }V2", ANDNPS: "{v}andnps V0, {V1, }V2", ORPS: "{v}orps V0, {V1, }V2", XORPS: "{v}xorps V0, {V1, }V2",
	BLENDVPD:  "vblendvpd V0, V1, V2, V3",
	FMADD213S: "vfmadd213sP F0, F2, F3", FMADD231S: "vfmadd231sP F0, F2, F3", FNMADD213S: "vfnmadd213sP F0, F2, F3",
	FNMADD231S: "vfnmadd231sP F0, F2, F3", FMSUB213S: "vfmsub213sP F0, F2, F3", FMSUB231S: "vfmsub231sP F0, F2, F3",
}

var (
	onlyVEX     = regexp.MustCompile(`\{(.*?)\}`)
	placeholder = regexp.MustCompile(`[A-Z][0-3]?`)
	conditions  = strings.Fields("o no b ae e ne be a s ns p np l ge le g")
	widths      = strings.Fields("byte word dword qword xmmword ymmword zmmword")
	lowNames    = [...][]string{
		strings.Fields("al cl dl bl spl bpl sil dil b"), strings.Fields("ax cx dx bx sp bp si di w"),
		strings.Fields("eax ecx edx ebx esp ebp esi edi d"), append(strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi"), ""),
	}
)

func registerText(r asm.Reg, size uint8) string {
	switch {
	case r >= K0:
		return fmt.Sprint("k", r-K0)
	case r >= X0:
		return fmt.Sprint(string("xyz"[size/32]), "mm", r-X0)
	case r >= R8:
		return fmt.Sprint("r", r-RAX, lowNames[bits.TrailingZeros8(size)][8])
	}
	return lowNames[bits.TrailingZeros8(size)][r-RAX]
}

func addressText(m asm.Mem, indexSize uint8) string {
	if m.Kind == asm.MemLabel {
		return "[rip + here]"
	}
	text := "["
	if m.Base != asm.NoReg {
		text += registerText(m.Base, 8) + " + "
	}
	if m.Index != asm.NoReg {
		text += fmt.Sprintf("%d*%s + ", 1<<m.Shift, registerText(m.Index, indexSize))
	}
	return fmt.Sprintf("%s%d]", text, m.Disp)
}

func templateOf(op asm.Opcode, size uint8, vex bool) string {
	template := onlyVEX.ReplaceAllString(texts[op], map[bool]string{true: "$1"}[vex])
	if size == 8 {
		template = strings.Replace(template, "movd ", "movq ", 1)
	}
	if template[0] == 'v' {
		return "{vex3} " + template // Or LLVM would swap operands to save a byte.
	}
	return template
}

func textOf(in asm.Inst, template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(p string) string {
		switch p {
		case "I":
			return fmt.Sprint(in.Imm)
		case "C":
			return conditions[in.Cond]
		case "P":
			return string("sd"[in.Size/8])
		}
		size := in.Size
		if i := strings.IndexByte("BWDQSL", p[0]); i >= 0 {
			size = [...]uint8{1, 2, 4, 8, 4, 8}[i]
		}
		if in.Op == MOVI && in.Imm >= 0 && in.Imm <= math.MaxUint32 {
			size = 4 // That clears the upper half.
		}
		if r := in.Regs[p[1]-'0']; r != asm.NoReg {
			return registerText(r, size)
		} else if p[0] == 'A' {
			return addressText(in.Mem, 8)
		}
		return widths[bits.TrailingZeros8(size)] + " ptr " + addressText(in.Mem, 8)
	})
}

// An instruction may have several encodings, so both go through LLVM's disassembler.
func TestEveryFormMatchesLLVM(t *testing.T) {
	var ours []byte
	var lines []string
	eachForm(func(op asm.Opcode, size uint8, vex bool) {
		require.NotEmpty(t, texts[op], "opcode %d, %s, has no text", op, table[op].name)
		a, template := Assembler{VEX: vex}, templateOf(op, size, vex)
		for in := range instances(op, size, vex) {
			a.Bind(a.NewLabel())
			a.Emit(in)
			code, text := a.Finish("f").Data, textOf(in, template)
			if in.Mem.Kind == asm.MemLabel {
				// A negative distance from its own end checks the bytes that follow the field.
				text = strings.Replace("1: "+text, "+ here", fmt.Sprint(-len(code)), 1)
			}
			ours, lines = append(ours, code...), append(lines, text)
		}
	})
	got, want := llvmmc.AMD64.Disassemble(t, ours), llvmmc.AMD64.Disassemble(t, llvmmc.AMD64.Assemble(t, lines))
	byOne, wrong := regexp.MustCompile(`^((?:s[ah][lr]|ror) \w+), 1$`), 0
	for i := 0; i < min(len(got), len(want)) && wrong < 10; i++ {
		if got[i] != want[i] && byOne.ReplaceAllString(got[i], "$1") != want[i] {
			t.Errorf("%s\nours is %s\nLLVM's is %s", lines[i], got[i], want[i])
			wrong++
		}
	}
	require.Equal(t, []int{len(lines), len(lines)}, []int{len(got), len(want)})
}

// The allocator would not keep a value in a register that it takes for a pure result.
func TestResultsThatAreAlsoInputsAreTied(t *testing.T) {
	var ours []byte
	var tied []bool
	eachForm(func(op asm.Opcode, size uint8, vex bool) {
		role := Forms(vex)[op].Roles[0]
		if role&asm.Def == 0 || op == ZEROPS || op == BSF || op == BSR { // The old value of these does not matter.
			return
		}
		a, all := Assembler{VEX: vex}, slices.Collect(instances(op, size, vex))
		a.Emit(all[16*7+2]) // It has no register twice.
		ours, tied = append(ours, a.Code...), append(tied, role&asm.Tied != 0)
	})
	lines := llvmmc.AMD64.Disassemble(t, ours)
	for i, rereads := range llvmmc.AMD64.RereadsResult(t, lines) {
		assert.Equal(t, rereads, tied[i], lines[i])
	}
}

func TestBranchesMatchLLVM(t *testing.T) {
	var ours []byte
	var lines []string
	for cond := range Always + 1 {
		name := "jmp"
		if cond != Always {
			name = "j" + conditions[cond]
		}
		for _, gap := range []int{0, 125, 126, 127, 128, 129, 70000} {
			var a Assembler
			back, on := a.NewLabel(), a.NewLabel()
			a.Bind(back)
			a.Code = append(a.Code, make([]byte, gap)...)
			a.Branch(cond, back)
			a.Branch(cond, on)
			a.Code = append(a.Code, make([]byte, gap)...)
			a.Bind(on)
			ours = append(ours, a.Finish("f").Data...)
			lines = append(lines, fmt.Sprintf("b%[1]d: .zero %[2]d; %[3]s b%[1]d; %[3]s f%[1]d; .zero %[2]d; f%[1]d:", len(lines), gap, name))
		}
	}
	require.True(t, string(llvmmc.AMD64.Assemble(t, lines)) == string(ours))
}

func TestPaddingDoesNothing(t *testing.T) {
	var code []byte
	for size := 1; size < 32; size++ {
		code = append(code, make([]byte, size)...)
		layout{}.PutPadding(code[len(code)-size:])
		code = append(code, 0xC3)
	}
	require.Regexp(t, `^((nop[^;]*;)+ret;){31}$`, strings.Join(llvmmc.AMD64.Disassemble(t, code), ";")+";")
}
