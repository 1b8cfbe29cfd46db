package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A stage is an op next to a contraction that sets each element of its result, such as a fill or a bias.
// The kernel does its work on a tile that is in registers anyway.
type stage struct {
	op      linalg.StructuredOp
	formula formula
}

const (
	// farthest is how many ops away a stage may be.
	farthest = 16
	// mostStageOps is how many a tile repeats at either end. A longer stage gains little from a pass less over memory.
	mostStageOps = 6
)

// findStages gives a contraction the stage before it and those after it, as far as they can move next to it.
func (c *contraction) findStages() {
	c.findOpening()
	var passed []*ir.Op
	for op, ops := c.op.Next(), 0; op != nil && len(passed) < farthest; op = op.Next() {
		if op.IsMemoryEffectFree() || op.Has(ir.OnlyAllocates) || op.Def() == memref.DeallocDef {
			passed = append(passed, op)
			continue
		}
		structured, ok := linalg.AsStructured(op)
		if !ok || op.UsesResultOf(passed) {
			return
		}
		s, ok := c.addStage(structured, mostStageOps-ops)
		if !ok {
			return
		}
		c.closing, ops = append(c.closing, s), ops+max(s.formula.operations(), 1)
	}
}

func (c *contraction) findOpening() {
	var touched []*ir.Value // By the ops that the stage would have to pass.
	isTouched := func(use ir.Use) bool {
		return ir.IsMemRef(use.Value().Type()) && slices.ContainsFunc(touched, func(v *ir.Value) bool { return memref.MayAlias(v, use.Value()) })
	}
	for op, steps := c.op.Prev(), 0; op != nil && steps < farthest; op, steps = op.Prev(), steps+1 {
		structured, ok := linalg.AsStructured(op)
		if !ok {
			if op.IsMemoryEffectFree() || op.Has(ir.OnlyAllocates) {
				continue
			}
			return
		}
		if op.Operand(len(op.Operands())-1) == c.arrays[result].value {
			if slices.ContainsFunc(op.Operands(), isTouched) {
				return
			} else if s, ok := c.addStage(structured, mostStageOps); ok {
				c.opening = []stage{s}
			}
			return
		}
		if reads, writes := structured.BodyEffects(); reads || writes {
			return
		}
		touched = append(touched, slices.DeleteFunc(ir.ValuesOf(op.Operands()), func(v *ir.Value) bool { return !ir.IsMemRef(v.Type()) })...)
	}
}

// addStage adds the arrays of an op to the contraction's, if it is a stage with no more than so many ops.
func (c *contraction) addStage(op linalg.StructuredOp, mostOps int) (s stage, ok bool) {
	last, whole := len(op.Operands())-1, c.arrays[result]
	if len(op.Destinations()) != 1 || op.Operand(last) != whole.value || mostOps <= 0 {
		return s, false
	}
	maps := op.IndexingMaps()
	if !maps[last].IsPermutation() {
		return s, false
	}
	// Each of the op's counters is one of the contraction's.
	counters := make([]ir.AffineExpr, maps[last].Dims)
	for d, e := range maps[last].Results.Items() {
		counters[e.Position()] = c.resultMap.Results.Items()[d]
	}
	arrays, positions := slices.Clip(c.arrays), make([]int, len(maps))
	for i, m := range maps {
		switch v := op.Operand(i); {
		case !ir.IsMemRef(v.Type()) || !op.Reads(i):
			positions[i] = none
		case v == whole.value && m == maps[last]:
			positions[i] = result
		default:
			a, isLinear := arrayOf(v, m.Replace(counters, nil, len(c.sizes), 0))
			if !isLinear || v == whole.value || a.obstacle() != "" || len(arrays) == mostArrays {
				return s, false
			}
			arrays, positions[i] = append(arrays, a), len(arrays)
		}
	}
	f, obstacle := formulaOf(op, positions)
	isDear := func(t term) bool {
		return t.kind == operation && (t.value.Op().IsCostly() || t.value.Op().Def().Dialect() != arith.Dialect)
	}
	if obstacle != "" || f.operations() > mostOps || f.widestLane() > c.formula.widestLane() || slices.ContainsFunc(f, isDear) {
		return s, false
	}
	c.arrays = arrays
	return stage{op, f}, true
}

// originals returns the ops that a kernel stands for, in order.
func (c *contraction) originals() (ops []*ir.Op) {
	for _, s := range slices.Concat(c.opening, []stage{{op: c.op}}, c.closing) {
		ops = append(ops, s.op.Op)
	}
	return ops
}

// startsAfresh reports whether what the result held before plays no part.
func (c *contraction) startsAfresh() bool {
	return c.opening != nil && !c.opening[0].formula.reads().has(result)
}
