package foreign

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/llvmdialect/abi"
)

func obstacleInEntries(e *entry, p prototype, t *Type) string {
	if !e.lineage().with(dwarf.AttrCalling).hasNormalConvention() {
		return "it does not use the calling convention of C"
	}
	// A definition in the old style lists its parameters, but takes them as if they were variadic.
	isPromoted := func(p Param) bool {
		return p.Type.Kind == Float && p.Type.Size < 8 || p.Type.Kind <= Unsigned && p.Type.Size < 4
	}
	if !p.source.isPrototyped() && (t.IsVariadic || slices.ContainsFunc(t.Params, isPromoted)) {
		return "it has no prototype"
	}
	return ""
}

// isVaList knows it by its typedef, or on amd64 by the pointer that it decays to.
func isVaList(t *entry) bool {
	for depth := 0; t != nil && depth < maxDepth; depth++ {
		switch name := t.name(); {
		case name == "va_list", strings.HasSuffix(name, "_va_list"), strings.HasSuffix(name, "__va_list_tag"):
			return true
		case t.isTagged(), t.Tag == dwarf.TagSubroutineType:
			return false
		}
		t = t.typ()
	}
	return false
}

// problem says why a value of the type cannot be passed, in words that can follow "which".
func (t *Type) problem() string {
	if t.Kind == Void || t.Kind == Array || t.Kind == Func {
		return cmp.Or(t.flaw, "is not a value")
	}
	return t.flaw
}

func (l *Library) obstacleInType(t *Type, params []*entry) string {
	if slices.ContainsFunc(params, func(param *entry) bool { return isVaList(param.parameterType()) }) {
		return "it takes a va_list, which only a variadic function of C can make"
	}
	for _, p := range t.Params {
		if problem := p.Type.problem(); problem != "" {
			return fmt.Sprintf("it takes a '%s', which %s", p.Type.Spelling, problem)
		}
	}
	if problem := t.Elem.problem(); problem != "" && t.Elem.Kind != Void {
		return fmt.Sprintf("it returns a '%s', which %s", t.Elem.Spelling, problem)
	}
	return l.obstacleInConvention(t)
}

func (l *Library) platform() abi.Platform {
	switch {
	case l.Arch == asm.AMD64:
		return abi.SystemV
	case l.IsMachO:
		return abi.AppleARM64
	}
	return abi.AAPCS64
}

func (l *Library) obstacleInConvention(t *Type) string {
	signature := t.IR().(ffi.SignatureType)
	if err := ffi.Check(signature); err != nil {
		return err.Error()
	}
	passing, err := l.platform().Classify(signature)
	if err != nil {
		return err.Error()
	}
	// An alignment of 16 moves an argument only if that follows others on the stack, or takes an even pair of registers.
	const sureRegisters = 5
	pieces, mayBeOddOnStack := 0, false
	for i, arg := range passing.Args {
		param := t.Params[i].Type
		takesPair := i > 0 && l.platform() == abi.AAPCS64 && slices.Contains(arg.Types, ir.Type(ir.IntegerType(128)))
		if param.class != nil && param.class.mayBePacked && arg.Mode != abi.Indirect && (mayBeOddOnStack || takesPair) {
			return fmt.Sprintf("it takes a '%s', whose place depends on whether it is packed, and DWARF does not say", param.Spelling)
		}
		pieces += max(len(arg.Pieces), 1)
		mayBeOddOnStack = mayBeOddOnStack || pieces > sureRegisters || arg.Mode == abi.ByValue && param.Size%scalarAlign != 0
	}
	return ""
}

// dangerOf knows the functions of the C library that no ordinary call can make safely.
func dangerOf(symbol string) string {
	switch strings.TrimLeft(symbol, "_") {
	case "setjmp", "sigsetjmp", "vfork", "getcontext", "savectx":
		return "it returns twice"
	case "longjmp", "siglongjmp", "longjmp_chk", "setcontext", "swapcontext":
		return "it leaves its callers without returning through them"
	}
	return ""
}
