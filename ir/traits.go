package ir

import "slices"

// Trait is a set of facts about a kind of op, which the verifier and generic passes rely on.
type Trait uint64

// The traits. An op with none of those about effects may do anything.
const (
	// NoMemoryEffect says that the op only computes its results, though it may fault.
	NoMemoryEffect Trait = 1 << iota
	// Speculatable says that the op cannot fault, so it may run where it was not going to.
	Speculatable
	// OnlyReads says that the op's one effect is to read memory.
	OnlyReads
	// OnlyTouchesOperands says that the op's only effects, besides those of any ops inside it, are on the memrefs among its operands.
	// So given none, as when it works on tensors, it is as if it had [NoMemoryEffect].
	OnlyTouchesOperands
	// OnlyAllocates says that the op's one effect is to make the memory that it returns.
	OnlyAllocates
	// StackAllocates says that this memory lasts until the function returns.
	StackAllocates
	// RecursiveEffects says that the op has the effects of the ops inside it, and ends if they do.
	RecursiveEffects
	// Costly says that the op takes far longer than a branch, so speculating it does not pay.
	Costly
	// Divides says that the op can fault, and is costly, only if its last operand is 0, or -1, or not a constant.
	Divides
	// Commutative says that the op's two operands may be swapped.
	Commutative
	// ConstantLike says that the op's one result is the value of its first attribute.
	ConstantLike
	// SameTypes says that all operands and results have one type.
	SameTypes
	// SameOperandTypes says that all operands have one type.
	SameOperandTypes
	// Terminator says that the op ends a block.
	Terminator
	// Returns says that the terminator leaves its function, with its operands as results.
	Returns
	// Jump says that the terminator goes to its one successor and does nothing else.
	Jump
	// Exits says that the op passes control, from any depth, to another region of the op that gave it its first
	// operand: a label. It is no terminator, but what follows it in its block never runs.
	Exits
	// Loop says that the op runs its regions any number of times.
	Loop
	// Isolated says that the op's one region uses no value from outside.
	Isolated
	// SingleBlock says that no region of the op has more than one block.
	SingleBlock
	// NoTerminator says that the op's blocks need no terminator.
	NoTerminator
	// Symbol says that the op is known by its attribute sym_name.
	Symbol
	// HoldsSymbols says that the op is the scope of the symbols directly inside it.
	HoldsSymbols
	// GraphRegions says that in a region of one block an op may use a value that is defined after it.
	GraphRegions
	// VariadicRegions says that the last of [OpDef.Regions] stands for any number, which [Op.AddRegion] adds.
	VariadicRegions
	// AffineScope says that any value defined directly in the op is a symbol to the affine ops inside it.
	AffineScope
	// NeedsAffineScope says that the op's operands must be dimensions or symbols of the nearest [AffineScope].
	NeedsAffineScope
	// AutomaticAllocationScope says that stack memory made inside the op is freed when control leaves it.
	AutomaticAllocationScope
	// Elementwise says that the op applies to each element of its vectors or tensors, which
	// have one shape. If any operand is one then all results are, and the other way round.
	Elementwise
	// SameShapes says that all operands and results are scalars, or all have one shape.
	SameShapes
	// NoDuplicate says that the op cannot be copied, because others name it by way of its function, as they do a block whose address is taken.
	NoDuplicate
	// WrapsOp says that the op changes the meaning of the one op in its region, as vector.mask does.
	// That op must be neither moved nor simplified on its own.
	WrapsOp
	// StartsBlock says that the op must be the first of its block, as a landing pad must, and that no edge to that block may be split.
	StartsBlock
	// Unregistered marks an [UnregisteredOp].
	Unregistered

	// Pure says that the op may be removed, repeated or moved at will.
	Pure = NoMemoryEffect | Speculatable
)

// IsRemovable reports whether the op, leaving aside any ops inside it, does nothing
// that matters once its results are unused.
func (op *Op) IsRemovable() bool {
	traits := op.def.Traits
	if traits&OnlyReads != 0 {
		read, varies := op.Typed().(OrderedRead)
		return !varies || !read.IsOrdered()
	}
	return traits&Terminator == 0 && (traits&(OnlyAllocates|RecursiveEffects) != 0 || op.IsMemoryEffectFree())
}

// IsMemoryEffectFree reports whether the op, leaving aside any ops inside it, neither reads nor writes memory.
func (op *Op) IsMemoryEffectFree() bool {
	return op.Has(NoMemoryEffect) ||
		op.Has(OnlyTouchesOperands) && !slices.ContainsFunc(op.operands, func(use Use) bool { return IsMemRef(use.value.typ) })
}

// CanSpeculate reports whether the op may run where it was not going to. Even a [Pure] op
// reads an unranked memref's descriptor, which only a test before it may have shown to be fit.
func (op *Op) CanSpeculate() bool {
	return op.hasPlainDivisor() ||
		op.Has(Pure) && !slices.ContainsFunc(op.Operands(), func(use Use) bool { return IsA[UnrankedMemRefType](use.Value().Type()) })
}

// IsCostly reports whether the op takes far longer than a branch.
func (op *Op) IsCostly() bool { return op.Has(Costly) && !op.hasPlainDivisor() }

func (op *Op) hasPlainDivisor() bool {
	if !op.Has(Divides) {
		return false
	}
	n, ok := op.Operand(len(op.operands) - 1).IntConstant()
	return ok && n.Width() <= 64 && !n.IsZero() && !n.IsAllOnes()
}

// OrderedRead is an op with the [OnlyReads] trait of which some instances have an effect all the same.
type OrderedRead interface {
	// IsOrdered reports whether this read is volatile or atomic, and so must stay where it is.
	IsOrdered() bool
}
