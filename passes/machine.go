package passes

import (
	"fmt"
	"strings"
)

// Machine is what the cost models of the loop passes know of a processor. Code is right whichever they are given.
type Machine struct {
	VectorBytes     int // The size of the largest register.
	VectorRegisters int
	HasMasks        bool // Masks have registers of their own, so that a masked access costs no more than a plain one.
	HasMaskedAccess bool // There are masked loads and stores, at least of 4 and 8 bytes a lane.
	HasFMA          bool
}

// The kinds of processor.
var (
	SSE4   = Machine{VectorBytes: 16, VectorRegisters: 16}
	AVX2   = Machine{VectorBytes: 32, VectorRegisters: 16, HasMaskedAccess: true, HasFMA: true}
	AVX512 = Machine{VectorBytes: 64, VectorRegisters: 32, HasMasks: true, HasMaskedAccess: true, HasFMA: true}
	NEON   = Machine{VectorBytes: 16, VectorRegisters: 32, HasFMA: true}
)

// ForAnyMachine returns a pass that a pipeline can name, whose option "cpu" chooses the machine.
func ForAnyMachine(passFor func(Machine, *Remarks) *Pass) *Pass {
	names := []string{"x86-64-v2", "x86-64-v3", "x86-64-v4", "arm64"}
	machines := map[string]Machine{names[0]: SSE4, names[1]: AVX2, names[2]: AVX512, names[3]: NEON}
	pass := *passFor(AVX2, nil)
	pass.Options = []Option{{Name: "cpu", Values: names, Summary: fmt.Sprintf("one of %s; by default %s", strings.Join(names, ", "), names[1])}}
	pass.Configure = func(values map[string]string) (func() Runner, error) {
		return passFor(machines[values["cpu"]], nil).New, nil
	}
	return &pass
}
