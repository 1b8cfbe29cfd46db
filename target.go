package ksc

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
)

// Target is an operating system and instruction set.
type Target uint8

// LinuxAMD64 is Linux on x86-64.
const LinuxAMD64 Target = iota

// ParseTarget reads an architecture, OS/ARCH as Go writes it, or an LLVM triple.
func ParseTarget(text string) (Target, error) {
	parts := strings.Split(text, "-")
	if text == "amd64" || text == "linux/amd64" || parts[0] == "x86_64" && (len(parts) == 1 || slices.Contains(parts, "linux")) {
		return LinuxAMD64, nil
	}
	return 0, fmt.Errorf("unknown target %q: ksc generates code for linux/amd64", text)
}

// CPU is the set of instructions that generated code may use.
type CPU uint8

// The CPUs.
const (
	// DefaultCPU is Native for code that runs in memory, and X86V2 for files.
	DefaultCPU CPU = iota
	// Native is the highest level that this machine has.
	Native
	X86V2 // SSE4.2
	X86V3 // AVX2 and BMI2
	X86V4 // AVX-512
)

var cpuNames = [...]string{DefaultCPU: "default", Native: "native", X86V2: "x86-64-v2", X86V3: "x86-64-v3", X86V4: "x86-64-v4"}

// ParseCPU reads the name of a CPU.
func ParseCPU(text string) (CPU, error) {
	if i := slices.Index(cpuNames[:], text); i >= 0 {
		return CPU(i), nil
	}
	return 0, fmt.Errorf("unknown CPU %q: choose from %s", text, strings.Join(cpuNames[Native:], ", "))
}

func (c CPU) String() string { return cpuNames[c] }

func hostCPU() CPU {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA:
		return X86V2
	case !x.HasAVX512F || !x.HasAVX512VL || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512CD:
		return X86V3
	}
	return X86V4
}

// level returns the back end's name for the CPU, for code that will run in this process or not.
func (c CPU) level(inProcess bool) (isel.Level, error) {
	switch {
	case c == Native || c == DefaultCPU && inProcess:
		c = hostCPU()
	case c == DefaultCPU:
		c = X86V2
	case inProcess && c > hostCPU():
		return 0, fmt.Errorf("this machine is %s, and cannot run code for %s", hostCPU(), c)
	}
	return [...]isel.Level{X86V2: amd64.V2, X86V3: amd64.V3, X86V4: amd64.V4}[c], nil
}
