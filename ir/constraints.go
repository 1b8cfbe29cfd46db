package ir

// More constraints that many dialects use. Like those beside [AnyType], the ones for numbers
// hold only scalars; see [Constraint.OrShaped].
var (
	AnyInteger   = Constraint{Summary: "integer", Accepts: IsInteger}
	RankedTensor = Constraint{Summary: "ranked tensor of any type values", Accepts: IsA[TensorType]}

	AnyRankTensor = Constraint{Summary: "tensor of any type values", Accepts: IsTensor}
	AnyRankMemRef = Constraint{Summary: "ranked or unranked memref of any type values", Accepts: IsMemRef}
)

// IsTensor reports whether t is a ranked or unranked tensor type.
func IsTensor(t Type) bool { return IsA[TensorType](t) || IsA[UnrankedTensorType](t) }

// IsMemRef reports whether t is a ranked or unranked memref type.
func IsMemRef(t Type) bool { return IsA[MemRefType](t) || IsA[UnrankedMemRefType](t) }

// OrShaped returns a constraint that also holds vectors and tensors of what c holds.
// This is what MLIR means by "-like".
func (c Constraint) OrShaped() Constraint {
	isContainer := func(t Type) bool { return IsA[VectorType](t) || IsTensor(t) }
	summary, accepts := c.Summary, c.Accepts
	switch {
	case c.Only != nil:
		summary, accepts = c.Only.String()+"-like", func(t Type) bool { return t == c.Only }
	case accepts == nil:
		return c
	}
	return Constraint{Summary: summary, Accepts: func(t Type) bool { return accepts(t) || isContainer(t) && accepts(ElementOf(t)) }}
}

// TypeWhere returns the constraint that holds the types of kind T, such as [MemRefType], that pass a test.
func TypeWhere[T Type](summary string, accepts func(T) bool) Constraint {
	return Constraint{Summary: summary, Accepts: func(t Type) bool {
		typed, ok := t.(T)
		return ok && accepts(typed)
	}}
}
