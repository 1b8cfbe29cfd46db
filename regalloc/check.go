package regalloc

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/regalloc/internal/checker"
)

// Check proves that an allocation computes what the original function does on every
// path, or says where it does not. It shares nothing with the allocator.
func Check(machine *asm.Machine, original *asm.Func, allocated *Result) error {
	return checker.Check(machine, original, checker.Allocation(*allocated))
}
