// Package llvmmc has LLVM's assembler judge ours, in tests.
package llvmmc

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// Target is the flags that select an instruction set and its syntax.
type Target string

// The targets.
const (
	AMD64 Target = "-triple=x86_64-linux -x86-asm-syntax=intel -output-asm-variant=1"
	ARM64 Target = "-triple=aarch64-linux"
)

func (target Target) run(t *testing.T, input string, flags ...string) string {
	t.Helper()
	return testenv.Run(t, input, "llvm-mc-22", append(strings.Fields(string(target)), flags...)...)
}

// Object returns the object file for a text.
func (target Target) Object(t *testing.T, text string) *elf.File {
	t.Helper()
	file, err := elf.NewFile(strings.NewReader(target.run(t, text, "-filetype=obj", "-o=-")))
	require.NoError(t, err)
	return file
}

// Assemble returns the code for some lines.
func (target Target) Assemble(t *testing.T, lines []string) []byte {
	t.Helper()
	code, err := target.Object(t, strings.Join(lines, "\n")).Section(".text").Data()
	require.NoError(t, err)
	return code
}

// Disassemble returns the instructions of some code, without comments, and with single spaces.
func (target Target) Disassemble(t *testing.T, code []byte) (lines []string) {
	t.Helper()
	listing := target.run(t, fmt.Sprintf("% #x", code), "--disassemble")
	for line := range strings.Lines(strings.ReplaceAll(listing, "lock\n", "lock")) {
		line, _, _ = strings.Cut(line, map[Target]string{AMD64: "#", ARM64: "//"}[target])
		if line = strings.Join(strings.Fields(line), " "); line != "" && line[0] != '.' {
			lines = append(lines, line)
		}
	}
	return lines
}

// RereadsResult reports, for instructions that name no register twice, whether the first
// operand is read as well as written. LLVM's own form of such an instruction has it twice.
func (target Target) RereadsResult(t *testing.T, lines []string) (rereads []bool) {
	t.Helper()
	listing, register := target.run(t, fmt.Sprintf("% #x", target.Assemble(t, lines)), "--disassemble", "--show-inst"), regexp.MustCompile(`Reg:\w+`)
	for _, inst := range strings.Split(listing, "<MCInst")[1:] {
		if strings.Contains(inst, "LOCK_PREFIX") {
			continue
		}
		regs := register.FindAllString(inst, -1)
		rereads = append(rereads, len(regs) > 1 && slices.Contains(regs[1:], regs[0]))
	}
	require.Len(t, rereads, len(lines))
	return rereads
}
