package ir

// More constraints that many dialects use. Like those beside [AnyType], the ones for numbers
// hold only scalars; see [Constraint.OrShaped].
var (
	AnyInteger   = Constraint{Summary: "integer", Accepts: IsInteger}
	AnyComplex   = Constraint{Summary: "complex-type", Accepts: IsA[ComplexType]}
	AnyVector    = Constraint{Summary: "vector of any type values", Accepts: IsA[VectorType]}
	AnyShaped    = Constraint{Summary: "shaped of any type values", Accepts: IsA[Shaped]}
	AnyTensor    = Constraint{Summary: "tensor of any type values", Accepts: IsTensor}
	RankedTensor = Constraint{Summary: "ranked tensor of any type values", Accepts: IsA[TensorType]}

	AnyRankMemRef = Constraint{Summary: "ranked or unranked memref of any type values", Accepts: IsMemRef}
)

// IsTensor reports whether t is a ranked or unranked tensor type.
func IsTensor(t Type) bool { return IsA[TensorType](t) || IsA[UnrankedTensorType](t) }

// IsMemRef reports whether t is a ranked or unranked memref type.
func IsMemRef(t Type) bool { return IsA[MemRefType](t) || IsA[UnrankedMemRefType](t) }

// OrShaped returns a constraint that also holds vectors and tensors of what c holds.
// This is what MLIR means by "-like".
func (c Constraint) OrShaped() Constraint {
	return c.orInside(func(t Type) bool { return IsA[VectorType](t) || IsTensor(t) })
}

// OrVector returns a constraint that also holds vectors of what c holds.
func (c Constraint) OrVector() Constraint { return c.orInside(IsA[VectorType]) }

func (c Constraint) orInside(isContainer func(Type) bool) Constraint {
	summary, accepts := c.Summary, c.Accepts
	switch {
	case c.Only != nil:
		summary, accepts = c.Only.String()+"-like", func(t Type) bool { return t == c.Only }
	case accepts == nil:
		return c
	}
	return Constraint{Summary: summary, Accepts: func(t Type) bool { return accepts(t) || isContainer(t) && accepts(ElementOf(t)) }}
}
