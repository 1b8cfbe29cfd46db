package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/lower"
)

// These passes turn each linalg op on memrefs into loops, which visit its points in the same order. Ops on tensors stay.
var (
	ToLoops         = loopsPass("convert-linalg-to-loops", "lower linalg ops on memrefs to scf.for", plainLoops)
	ToParallelLoops = loopsPass("convert-linalg-to-parallel-loops", "lower linalg ops on memrefs to scf.parallel, and reductions to scf.for", parallelLoops)
	ToAffineLoops   = loopsPass("convert-linalg-to-affine-loops", "lower linalg ops on memrefs to affine.for", affineLoops)
)

type loopStyle uint8

const (
	plainLoops loopStyle = iota
	parallelLoops
	affineLoops
)

func loopsPass(name, summary string, style loopStyle) *passes.Pass {
	creates := []*ir.Dialect{scf.Dialect, memref.Dialect, arith.Dialect, math.Dialect}
	if style == affineLoops {
		creates = append(creates, affine.Dialect)
	}
	return &passes.Pass{Name: name, Summary: summary, Lowers: []*ir.Dialect{linalg.Dialect}, Creates: creates, New: func() passes.Runner {
		return func(root *ir.Op) error { return lowerToLoops(root, style) }
	}}
}

func lowerToLoops(root *ir.Op, style loopStyle) error {
	body := root.Regions()[0]
	ops := linalgOps(body)
	if slices.ContainsFunc(ops, isSoftmaxInMemory) {
		for _, op := range ops {
			if isSoftmaxInMemory(op) {
				decompose(op)
			}
		}
		ops = linalgOps(body)
	}
	f, hadIndices := function{entry: body.Entry()}, slices.ContainsFunc(ops, func(op *ir.Op) bool { return op.Def() == linalg.IndexDef })
	f.findRows(ops)
	// Inner ops go first, as an outer one may be erased with all that it holds.
	for _, op := range slices.Backward(ops) {
		if structured, ok := linalg.AsStructured(op); ok && !structured.OnTensors() {
			if err := f.lower(structured, style); err != nil {
				return err
			}
		}
	}
	// A linalg.index is a symbol, which the counter that takes its place is not.
	if hadIndices && !keepsAffineRules(body) {
		return lower.Affine.New()(root)
	}
	return nil
}

func keepsAffineRules(body *ir.Region) bool {
	keeps, roles := true, ir.AffineRoles{}
	body.Walk(func(op *ir.Op) {
		if user, ok := op.Typed().(ir.AffineUser); ok && keeps {
			keeps = user.VerifyRoles(roles) == nil
		}
	})
	return keeps
}

func linalgOps(body *ir.Region) (ops []*ir.Op) {
	body.Walk(func(op *ir.Op) {
		if op.Def().Dialect() == linalg.Dialect {
			ops = append(ops, op)
		}
	})
	return ops
}

func isSoftmaxInMemory(op *ir.Op) bool { return op.Def() == linalg.SoftmaxDef && op.Result() == nil }

// function is what the nests of one function share.
type function struct {
	entry     *ir.Block
	constants map[int64]*ir.Value
	roles     ir.AffineRoles
	hasRows   map[*ir.Value]bool // The arrays that some op reduces along their last dimension.
}

func (f *function) findRows(ops []*ir.Op) {
	for _, op := range ops {
		structured, ok := linalg.AsStructured(op)
		if !ok {
			continue
		}
		if loops := structured.Iterators(); len(loops) > 1 && loops[0] == linalg.Parallel && loops[len(loops)-1] != linalg.Parallel {
			if f.hasRows == nil {
				f.hasRows = map[*ir.Value]bool{}
			}
			for _, input := range ir.ValuesOf(structured.Inputs()) {
				f.hasRows[input] = true
			}
		}
	}
}

func (f *function) constant(n int64) *ir.Value {
	if f.constants == nil {
		f.constants = map[int64]*ir.Value{}
	}
	if f.constants[n] == nil {
		b := ir.BuilderBefore(f.entry.First())
		f.constants[n] = arith.IntConstant(b, ir.Index, n)
	}
	return f.constants[n]
}

func (f *function) isSymbol(v *ir.Value) bool {
	if f.roles == nil {
		f.roles = ir.AffineRoles{}
	}
	return affine.RoleOf(v, f.roles) == ir.AsSymbol
}

func (f *function) lower(op linalg.StructuredOp, style loopStyle) error {
	if !slices.Contains(op.LoopSizes(), 0) {
		n := nest{function: f, op: op, style: style}
		n.b.Before(op.Op)
		if err := n.plan(); err != nil {
			return err
		}
		n.build(0)
	}
	op.Erase()
	return nil
}
