package bufferization

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Fold implements [ir.Folder]. Any op between the two might have written the buffer.
func (op ToTensorOp) Fold() ir.Folded {
	if buffer, ok := ir.DefinedBy[ToBufferOp](op.Buffer()); ok && (buffer.Op == op.Prev() || buffer.ReadOnly()) {
		return ir.FoldIf(buffer.Tensor().Type() == op.Result().Type(), buffer.Tensor())
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder].
func (op ToBufferOp) Fold() ir.Folded {
	if tensor, ok := ir.DefinedBy[ToTensorOp](op.Tensor()); ok {
		return ir.FoldIf(tensor.Buffer().Type() == op.Result().Type(), tensor.Buffer())
	}
	return ir.Folded{}
}

// ResultSize implements [memref.Sizer].
func (op AllocTensorOp) ResultSize(i int) memref.Extent {
	if !op.IsBlank() {
		return memref.Known(ir.Dynamic)
	}
	sizes, _ := op.Result().Type().(ir.Shaped).Sizes()
	return memref.ExtentAt(sizes, op.DynamicSizes(), i)
}

// Patterns implements [rewrite.Canonicalizer].
func (CloneOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("needless-clone", needlessClone)}
}

// A clone that is not used, or whose input is freed straight after it, need not be made.
func needlessClone(r *rewrite.Rewriter, op CloneOp) rewrite.Result {
	if !op.IsUsed() {
		return r.Erase(op.Op)
	}
	free, ok := ir.Is[memref.DeallocOp](op.Next())
	if !ok || free.Memref() != op.Input() || op.Input().Type() != op.Result().Type() {
		return rewrite.Decline("the input lives on")
	}
	r.Erase(free.Op)
	return r.Replace(op.Op, op.Input())
}

// Patterns implements [rewrite.Canonicalizer].
func (DeallocOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("simplify-dealloc", simplifyDealloc)}
}

// simplifyDealloc leaves out memrefs whose condition is false, and lists no memref twice.
func simplifyDealloc(r *rewrite.Rewriter, op DeallocOp) rewrite.Result {
	isFalse := func(use ir.Use) bool { return use.Value().Constant() == ir.BoolAttrOf(false) }
	all, allRetained := ir.ValuesOf(op.Memrefs()), ir.ValuesOf(op.Retained())
	retained, retainedAt := distinct(allRetained)
	if unique, _ := distinct(all); len(all) > 0 && len(unique) == len(all) && len(retained) == len(allRetained) &&
		!slices.ContainsFunc(op.Conditions(), isFalse) {
		return rewrite.Decline("every operand matters")
	}
	var memrefs, conditions []*ir.Value
	position := map[*ir.Value]int{}
	for i, v := range all {
		condition := op.Conditions()[i]
		if at, isRepeat := position[v]; isRepeat {
			conditions[at] = arith.OrI(&r.Builder, conditions[at], condition.Value())
		} else if !isFalse(condition) {
			position[v], memrefs, conditions = len(memrefs), append(memrefs, v), append(conditions, condition.Value())
		}
	}
	results := make([]*ir.Value, len(allRetained))
	if len(memrefs) == 0 {
		for i := range results {
			results[i] = arith.Constant(&r.Builder, ir.BoolAttrOf(false))
		}
		return r.Replace(op.Op, results...)
	}
	simpler := Dealloc(&r.Builder, slices.Repeat([]ir.Type{ir.I1}, len(retained)), memrefs, conditions, retained...)
	for i, v := range allRetained {
		results[i] = simpler.Results()[retainedAt[v]]
	}
	return r.Replace(op.Op, results...)
}

// distinct returns some values without repeats, and where each is among those.
func distinct(values []*ir.Value) (unique []*ir.Value, position map[*ir.Value]int) {
	position = map[*ir.Value]int{}
	for _, v := range values {
		if _, isRepeat := position[v]; !isRepeat {
			position[v], unique = len(unique), append(unique, v)
		}
	}
	return unique, position
}
