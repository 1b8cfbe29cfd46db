package llvm

import (
	"reflect"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// Ordering says how an access to memory is ordered against those of other threads.
type Ordering uint32

// The orderings.
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	_
	Acquire
	Release
	AcquireRelease
	SeqCst
)

var orderings = &ir.Enum{
	Go: reflect.TypeFor[Ordering](), Storage: ir.I64,
	Cases: []string{"not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"},
}

// AtomicBinOp is what an [AtomicRMWOp] does to memory.
type AtomicBinOp uint32

// The atomic operations.
const (
	AtomicXchg AtomicBinOp = iota
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicNand
	AtomicOr
	AtomicXor
	AtomicMax
	AtomicMin
	AtomicUMax
	AtomicUMin
	AtomicFAdd
	AtomicFSub
	AtomicFMax
	AtomicFMin
	AtomicUIncWrap
	AtomicUDecWrap
	AtomicUSubCond
	AtomicUSubSat
	AtomicFMaximum
	AtomicFMinimum
)

var atomicBinOps = &ir.Enum{Go: reflect.TypeFor[AtomicBinOp](), Storage: ir.I64, Cases: []string{
	"xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
	"uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum",
}}

var (
	volatile  = ir.Flag("volatile_")
	syncScope = optional("syncscope", ir.StringKind)
)

const (
	volatileFormat = "(`volatile` $volatile_^)? "
	scopeFormat    = " (`syncscope` `(` $syncscope^ `)`)? "
)

var synchronizingOps = []*ir.OpDef{
	{
		Name: "atomicrmw", GoName: "AtomicRMW",
		Summary:  "changes memory in one step, and is what it held before",
		Attrs:    append(attrs(atomicBinOps.Required("bin_op"), orderings.Required("ordering"), syncScope, alignment, volatile), aliasAttrs...),
		Operands: operands(operand("ptr", pointer), operand("val", nonAggregate)),
		Results:  resultFrom("val", nil),
		Format:   volatileFormat + "$bin_op $ptr `,` $val" + scopeFormat + "$ordering attr-dict `:` type($ptr) `,` type($val)",
	},
	{
		Name: "cmpxchg", GoName: "CmpXchg",
		Summary: "writes memory if it holds a given value, and is a struct of what it held and whether it did",
		Attrs: append(attrs(orderings.Required("success_ordering"), orderings.Required("failure_ordering"),
			syncScope, alignment, ir.Flag("weak"), volatile), aliasAttrs...),
		Operands: operands(operand("ptr", pointer), ir.ValueDef{Name: "cmp", From: "val"}, operand("val", intsOrPointers)),
		Results:  resultFrom("val", func(t ir.Type) ir.Type { return StructOf(false, t, ir.I1) }),
		Format: "(`weak` $weak^)? " + volatileFormat + "$ptr `,` $cmp `,` $val" + scopeFormat +
			"$success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
	},
	{
		Name:    "fence",
		Summary: "orders the accesses before it against those after it",
		Attrs:   attrs(orderings.Required("ordering"), syncScope),
		Format:  scopeFormat + "$ordering attr-dict",
	},
}

// isAtomic reports whether t is a scalar whose size is a power of two bytes.
func isAtomic(t ir.Type) bool {
	width := ir.BitWidth(t)
	return isScalar(t) && (!ir.IsNumber(t) || width >= 8 && ints.IsPowerOfTwo(width))
}

// verifyAccess checks a load or store of a t, which cannot have the forbidden ordering.
func verifyAccess(op *ir.Op, t ir.Type, ordering, forbidden Ordering) error {
	switch {
	case ordering == NotAtomic && op.AttrAt(accessScope) != nil:
		return op.Errorf("expected syncscope to be null for non-atomic access")
	case ordering == NotAtomic:
	case !isAtomic(t):
		return op.Errorf("unsupported type '%s' for atomic access", t)
	case ordering == forbidden || ordering == AcquireRelease:
		return op.Errorf("unsupported ordering '%s'", orderings.Cases[ordering])
	case op.Attr(alignment.Name) == nil:
		return op.Errorf("expected alignment for atomic access")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op AtomicRMWOp) Verify() error {
	t := op.Val().Type()
	switch op.BinOp() {
	case AtomicFAdd, AtomicFSub, AtomicFMax, AtomicFMin, AtomicFMaximum, AtomicFMinimum:
		if v, _ := t.(ir.VectorType); !isFloat(laneOf(t)) || v.Scalable.Len() > 0 {
			return op.Errorf("expected LLVM IR floating point type")
		}
	case AtomicXchg:
		if !isAtomic(t) {
			return op.Errorf("unexpected LLVM IR type for 'xchg' bin_op")
		}
	default:
		if !ir.IsA[ir.IntegerType](t) || !isAtomic(t) || ir.IntegerWidth(t) > 64 {
			return op.Errorf("expected LLVM IR integer type")
		}
	}
	if op.Ordering() < Monotonic {
		return op.Errorf("expected at least 'monotonic' ordering")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op CmpXchgOp) Verify() error {
	switch failure := op.FailureOrdering(); {
	case !isAtomic(op.Val().Type()):
		return op.Errorf("unexpected LLVM IR type")
	case min(op.SuccessOrdering(), failure) < Monotonic:
		return op.Errorf("ordering must be at least 'monotonic'")
	case failure == Release || failure == AcquireRelease:
		return op.Errorf("failure ordering cannot be 'release' or 'acq_rel'")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op FenceOp) Verify() error {
	if op.Ordering() < Acquire {
		return op.Errorf("can be given only acquire, release, acq_rel, and seq_cst orderings")
	}
	return nil
}
