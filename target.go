package ksc

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	amd64asm "github.com/ksc/ksc/asm/amd64"
	arm64asm "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/arm64"
	"github.com/ksc/ksc/isel/legalize"
	"github.com/ksc/ksc/isel/simd"
	"github.com/ksc/ksc/llvmdialect/abi"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Target is an instruction set and a system. The zero Target stands for [DefaultTarget].
type Target struct {
	Arch asm.Arch
	objfile.Platform
}

// backEnd is what the driver needs of an instruction set.
type backEnd struct {
	names        []string // Go's first.
	newCompiler  func(isel.Options) *isel.Compiler
	vectors      func(isel.Level) simd.Machine
	machines     []passes.Machine // By level.
	disassemble  func(*asm.Symbol) asm.Listing
	registerName func(asm.Reg) string
}

var backEnds = [...]backEnd{
	asm.AMD64: {[]string{"amd64", "x86_64"}, amd64.New, amd64.Vectors, []passes.Machine{amd64.V2: passes.SSE4, amd64.V3: passes.AVX2, amd64.V4: passes.AVX512}, amd64asm.Disassemble, amd64asm.RegisterName},
	asm.ARM64: {[]string{"arm64", "aarch64"}, arm64.New, arm64.Vectors, []passes.Machine{passes.NEON}, arm64asm.Disassemble, arm64asm.RegisterName},
}

var systemNames = [...]string{objfile.Linux: "linux", objfile.Darwin: "darwin"}

func archNamed(name string) asm.Arch {
	return asm.Arch(max(0, slices.IndexFunc(backEnds[:], func(b backEnd) bool { return slices.Contains(b.names, name) })))
}

// DefaultTarget returns this machine, with Linux in place of a system that ksc has no
// target for, and amd64 in place of such an instruction set.
func DefaultTarget() Target {
	t := Target{Arch: max(archNamed(runtime.GOARCH), asm.AMD64)}
	if runtime.GOOS == "darwin" {
		t.OS = objfile.Darwin
	}
	return t
}

// Targets returns every target.
func Targets() (all []Target) {
	for _, platform := range []objfile.Platform{{OS: objfile.Linux}, {OS: objfile.Linux, Libc: objfile.Musl}, {OS: objfile.Darwin}} {
		for arch := asm.AMD64; int(arch) < len(backEnds); arch++ {
			all = append(all, Target{arch, platform})
		}
	}
	return all
}

func (t Target) orDefault() Target {
	if t.Arch == 0 {
		return DefaultTarget()
	}
	return t
}

// IsHost reports whether the target is this machine.
func (t Target) IsHost() bool { return t.String() == runtime.GOOS+"/"+runtime.GOARCH }

// String returns OS/ARCH as Go writes it, and "/musl" after that if it applies.
func (t Target) String() string {
	t = t.orDefault()
	text := systemNames[t.OS] + "/" + backEnds[t.Arch].names[0]
	if t.Libc == objfile.Musl {
		text += "/musl"
	}
	return text
}

// Disassemble returns a listing of a symbol that was compiled for the target.
func (t Target) Disassemble(symbol *asm.Symbol) asm.Listing {
	return backEnds[t.orDefault().Arch].disassemble(symbol)
}

// RegisterName returns what such a listing calls a register.
func (t Target) RegisterName(r asm.Reg) string { return backEnds[t.orDefault().Arch].registerName(r) }

// ParseTarget reads an instruction set, which keeps the default system; or what
// [Target.String] writes; or an LLVM triple.
func ParseTarget(text string) (Target, error) {
	t := Target{Platform: DefaultTarget().Platform}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '-' })
	known, systems := true, 0
	for _, word := range words {
		switch name := strings.TrimRight(word, "0123456789."); { // A system may have a version.
		case archNamed(word) != 0 && t.Arch == 0:
			t.Arch = archNamed(word)
		case name == "linux":
			t.OS, systems = objfile.Linux, systems+1
		case name == "darwin" || name == "macos" || name == "macosx":
			t.OS, systems = objfile.Darwin, systems+1
		case word == "musl":
			t.Libc = objfile.Musl
		default:
			known = known && slices.Contains([]string{"unknown", "pc", "apple", "alpine", "redhat", "suse", "gnu"}, word)
		}
	}
	if !known || t.Arch == 0 || systems != min(len(words)-1, 1) || t.Libc == objfile.Musl && t.OS != objfile.Linux {
		return Target{}, fmt.Errorf("unknown target %q: choose from amd64, arm64, linux/ARCH, linux/ARCH/musl, darwin/ARCH, or the LLVM triple of one", text)
	}
	return t, nil
}

// abi and convention name the target's calling convention, for the legaliser and for foreign calls.
func (t Target) abi() legalize.ABI {
	switch {
	case t.Arch == asm.AMD64:
		return legalize.SystemV
	case t.OS == objfile.Darwin:
		return legalize.AppleARM64
	}
	return legalize.AAPCS
}

func (t Target) convention() abi.Platform {
	switch t.abi() {
	case legalize.SystemV:
		return abi.SystemV
	case legalize.AppleARM64:
		return abi.AppleARM64
	}
	return abi.AAPCS64
}
