package bufferization

import (
	"github.com/ksc/ksc/ir"
)

// Bufferizable is an op on tensors that can work on their buffers instead. It only says what it does
// to each: where that would spoil a tensor that is still needed, it is given a copy.
//
// An [ir.DestinationStyle] op that also takes memrefs need not implement it, nor need one whose
// tensors only pass through its [ir.Flow]s or to its successors.
type Bufferizable interface {
	// Access is asked about each operand that is a tensor. Any result that lives in no operand's buffer has
	// a new one, with the identity layout.
	Access(operand int) Access
	// Bufferize is called once the op's operands, results and block arguments have the types of their buffers,
	// and the ops inside it are done. It makes the op valid again, or replaces it.
	Bufferize(r Rewriter)
}

// Access is what an op does to the buffer of an operand. With none, it looks only at the shape.
type Access uint8

// The parts of an [Access].
const (
	// Reads says that the elements matter, if only because the op keeps some of them.
	Reads Access = 1 << iota
	// Writes says that the op changes elements. If the operand is a destination, its result is in the same
	// buffer. An op that is [memref.Sliced] copies its first operand to that slice and does nothing else.
	Writes
	// Views says that the op's one result is in the same buffer, which the op does not touch. It is a slice
	// if the op is [memref.Sliced], some other arrangement if it is any other [View], and otherwise the same array.
	Views
)

// View is an op that [Views] a ranked operand with another geometry.
type View interface {
	// Layout returns the layout of the result's buffer, given that of the operand. Bufferize must keep to it,
	// and unless the op is a slice, may make a copy to do so.
	Layout(source ir.MemRefType) ir.Attribute
}

// Pointwise is an [ir.DestinationStyle] op that may be able to overwrite what it reads.
type Pointwise interface {
	// InStep reports whether an operand and a destination, by their positions among the operands,
	// may be the same array: the op is done with each element of one when it writes that of the other.
	InStep(operand, destination int) bool
}

// Blank is a [Bufferizable] op whose result may have no elements set, and so is never worth copying.
type Blank interface {
	IsBlank() bool
}

// Carrier is an op through whose regions values pass, in a way that its declaration has no [ir.OpDef.Flows] for.
// As a source, a region stands for every terminator that leaves it. Unless the op is an [ir.Loop], one region runs, once.
type Carrier interface {
	Carries() []ir.Flow
}

// Alternatives returns the flows of a [Carrier] whose results are what one of its regions yields.
func Alternatives(op *ir.Op) []ir.Flow {
	flow := ir.Flow{To: []ir.Port{{Region: ir.Outside}}}
	for i := range op.Regions() {
		flow.From = append(flow.From, ir.Port{Region: i})
	}
	return []ir.Flow{flow}
}

// SharedLoop is an [ir.DestinationStyle] loop whose runs each write part of its destinations, with ops
// that have no results and stand in its terminator.
type SharedLoop interface {
	// Shared returns the block argument that stands for each destination.
	Shared() []*ir.Value
}

// Rewriter is what a [Bufferizable] op is rewritten with.
type Rewriter interface {
	// Builder returns a builder that starts in front of the op.
	Builder() *ir.Builder
	// Replace erases op, with values in place of its results. It casts buffers whose types say more or less.
	Replace(op *ir.Op, values ...*ir.Value)
	// Allocate makes a buffer with the identity layout. Freeing it is not the op's concern.
	Allocate(t ir.Type, dynamicSizes ...*ir.Value) *ir.Value
	// AllocateLike makes a buffer with the shape of another, ranked or not.
	AllocateLike(buffer *ir.Value, elem ir.Type) *ir.Value
	// Dense returns a buffer if it is known to have the identity layout, and otherwise a copy that has.
	Dense(buffer *ir.Value) *ir.Value
	// Flat returns a view in one dimension of a dense buffer, ranked or not.
	Flat(buffer *ir.Value) *ir.Value
	// Copy copies every element to a buffer that does not overlap.
	Copy(from, to *ir.Value)
	// Fill sets every element of a ranked buffer.
	Fill(buffer, value *ir.Value)
	// ForEach makes loops over the elements of a ranked buffer, and calls body with the builder inside them.
	ForEach(buffer *ir.Value, body func(indices []*ir.Value))
}

// DropResults is the Bufferize of an [ir.DestinationStyle] op that stays as it is, but for having no results.
func DropResults(op *ir.Op) {
	destinations := op.Typed().(ir.DestinationStyle).Destinations()
	positions := make([]int, len(op.Results()))
	for i, result := range op.Results() {
		result.ReplaceUses(destinations[i].Value())
		positions[i] = i
	}
	op.RemoveResults(positions...)
}

// IsDestination reports whether an operand of an [ir.DestinationStyle] op, by its position, is one
// of its destinations, and if so which.
func IsDestination(op *ir.Op, operand int) (index int, ok bool) {
	style, ok := op.Typed().(ir.DestinationStyle)
	if !ok {
		return 0, false
	}
	destinations := style.Destinations()
	for first := operand; first >= 0 && operand-first < len(destinations); first-- {
		if &op.Operands()[first] == &destinations[0] {
			return operand - first, true
		}
	}
	return 0, false
}

// Updating is the [Bufferizable.Access] of an [ir.DestinationStyle] op that reads all its operands and changes its destinations.
func Updating(op *ir.Op, operand int) Access {
	if _, ok := IsDestination(op, operand); ok {
		return Reads | Writes
	}
	return Reads
}
