package index

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// The folds of arith read only an op's operands, so they serve these ops too.

// Fold implements [ir.Folder].
func (op CmpOp) Fold() ir.Folded { return arith.FoldCompare(op.Op, op.Pred()) }

// Fold implements [ir.Folder].
func (op AddOp) Fold() ir.Folded { return arith.AddIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op SubOp) Fold() ir.Folded { return arith.SubIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op MulOp) Fold() ir.Folded { return arith.MulIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op DivSOp) Fold() ir.Folded { return arith.DivSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op DivUOp) Fold() ir.Folded { return arith.DivUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op CeilDivSOp) Fold() ir.Folded { return arith.CeilDivSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op CeilDivUOp) Fold() ir.Folded { return arith.CeilDivUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op FloorDivSOp) Fold() ir.Folded { return arith.FloorDivSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op RemSOp) Fold() ir.Folded { return arith.RemSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op RemUOp) Fold() ir.Folded { return arith.RemUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op MaxSOp) Fold() ir.Folded { return arith.MaxSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op MaxUOp) Fold() ir.Folded { return arith.MaxUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op MinSOp) Fold() ir.Folded { return arith.MinSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op MinUOp) Fold() ir.Folded { return arith.MinUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op ShlOp) Fold() ir.Folded { return arith.ShLIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op ShrSOp) Fold() ir.Folded { return arith.ShRSIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op ShrUOp) Fold() ir.Folded { return arith.ShRUIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op AndOp) Fold() ir.Folded { return arith.AndIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op OrOp) Fold() ir.Folded { return arith.OrIOp(op).Fold() }

// Fold implements [ir.Folder].
func (op XOrOp) Fold() ir.Folded { return arith.XOrIOp(op).Fold() }

func associative[T ir.Wrapper]() []rewrite.Pattern {
	return []rewrite.Pattern{arith.GatherConstants[T]()}
}

// Patterns implements [rewrite.Canonicalizer].
func (AddOp) Patterns() []rewrite.Pattern { return associative[AddOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MulOp) Patterns() []rewrite.Pattern { return associative[MulOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MaxSOp) Patterns() []rewrite.Pattern { return associative[MaxSOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MaxUOp) Patterns() []rewrite.Pattern { return associative[MaxUOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MinSOp) Patterns() []rewrite.Pattern { return associative[MinSOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (MinUOp) Patterns() []rewrite.Pattern { return associative[MinUOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (AndOp) Patterns() []rewrite.Pattern { return associative[AndOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (OrOp) Patterns() []rewrite.Pattern { return associative[OrOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (XOrOp) Patterns() []rewrite.Pattern { return associative[XOrOp]() }
