package ir

// Folder is an op that can sometimes name its one result without making new ops.
type Folder interface {
	// Fold changes nothing. It is not asked when [OpDef.Eval] has the answer.
	Fold() Folded
}

// Folded is what an op folds to: a value that exists, a constant, or neither.
type Folded struct {
	Value    *Value
	Constant Attribute
}

// FoldIf folds to v if ok holds.
func FoldIf(ok bool, v *Value) Folded {
	if ok {
		return Folded{Value: v}
	}
	return Folded{}
}

// Fold returns what the op's result is known to be.
func Fold(op *Op) Folded {
	if op.def.Eval != nil {
		if constant := evaluate(op); constant != nil {
			return Folded{Constant: constant}
		}
	}
	if op.def.has(folds) {
		return op.Typed().(Folder).Fold()
	}
	return Folded{}
}

func evaluate(op *Op) Attribute {
	for i := range op.operands {
		if op.operands[i].value.Constant() == nil {
			return nil
		}
	}
	operands := make([]Attribute, len(op.operands))
	for i := range operands {
		operands[i] = op.operands[i].value.Constant()
	}
	return Evaluate(op, operands)
}
