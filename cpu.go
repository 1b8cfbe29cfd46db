package ksc

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
)

// CPU is the set of instructions that generated code may use. On arm64 there is one, ARMv8.0.
type CPU uint8

// The CPUs.
const (
	// DefaultCPU is Native for code that runs in memory, and the lowest level for files.
	DefaultCPU CPU = iota
	// Native is the highest level that this machine has.
	Native
	X86V2 // SSE4.2
	X86V3 // AVX2, BMI2, FMA and F16C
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

// HostCPU returns the level that [Native] stands for on this machine, or Native itself where there is only one.
func HostCPU() CPU {
	switch x := &cpu.X86; {
	case runtime.GOARCH != "amd64":
		return Native
	case !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasFMA || !x.HasF16C || !x.HasLZCNT:
		return X86V2
	case !x.HasAVX512F || !x.HasAVX512VL || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512CD:
		return X86V3
	}
	return X86V4
}

// Check returns an error unless the target has such a CPU.
func (c CPU) Check(target Target) error {
	if arch := target.orDefault().Arch; c > Native && arch != asm.AMD64 || c == Native && arch != DefaultTarget().Arch {
		return fmt.Errorf("%s is not a CPU of %s", c, target)
	}
	return nil
}

// level returns the back end's name for the CPU.
func (c CPU) level(target Target, destination Destination) (isel.Level, error) {
	if err := c.Check(target); err != nil || target.Arch != asm.AMD64 {
		return 0, err
	}
	switch {
	case c == Native || c == DefaultCPU && destination == Memory:
		c = HostCPU()
	case c == DefaultCPU:
		c = X86V2
	case destination == Memory && c > HostCPU():
		return 0, fmt.Errorf("this machine is %s, and cannot run code for %s", HostCPU(), c)
	}
	return [...]isel.Level{X86V2: amd64.V2, X86V3: amd64.V3, X86V4: amd64.V4}[c], nil
}
