package affine

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// roles finds what values may stand for. Every affine scope is isolated, so a value that is
// directly in any scope is in the one of its user, and there is no need to search outwards.
type roles struct{ known ir.AffineRoles }

// RoleOf returns what a value may stand for. It adds to known, which may be empty.
func RoleOf(v *ir.Value, known ir.AffineRoles) ir.AffineRole { return roles{known}.of(v) }

// Symbol is an op whose result is a symbol, though it must stay where it is and so is not free of effects.
type Symbol interface {
	// IsAffineSymbol only marks the op.
	IsAffineSymbol()
}

func isTopLevel(v *ir.Value) bool {
	holder := v.Block().Region().Op()
	return holder == nil || holder.Has(ir.AffineScope)
}

func isCounter(v *ir.Value) bool {
	if v.Op() != nil || isTopLevel(v) {
		return false
	}
	def := v.Block().Region().Op().Def()
	return def == ParallelDef || def == ForDef && v.Index() == 0
}

func (r roles) of(v *ir.Value) ir.AffineRole {
	switch {
	case v == nil || v.Type() != ir.Index || v.Block() == nil:
		return ir.NotAffine
	case isTopLevel(v) || v.Constant() != nil:
		return ir.AsSymbol
	case isCounter(v):
		return ir.AsDimension
	case v.Op() == nil:
		return ir.NotAffine
	}
	role, ok := r.known[v]
	if !ok {
		r.known[v] = ir.NotAffine // In unreachable code, a value may depend on itself.
		role = r.ofResult(v.Op())
		r.known[v] = role
	}
	return role
}

func (r roles) ofResult(op *ir.Op) ir.AffineRole {
	if op.Def() == memref.DimDef && len(op.Operands()) == 2 {
		return r.ofSize(op.Operand(0), op.Operand(1))
	}
	if _, ok := op.Typed().(Symbol); ok {
		return ir.AsSymbol
	}
	if !op.Has(ir.NoMemoryEffect) || mayDivideByZero(op) {
		return ir.NotAffine
	}
	role := ir.AsSymbol
	for i := range op.Operands() {
		role = min(role, r.of(op.Operand(i)))
	}
	if def := op.Def(); role == ir.AsSymbol || def == ApplyDef || def == LinearizeIndexDef || def == DelinearizeIndexDef {
		return role
	}
	return ir.NotAffine
}

func mayDivideByZero(op *ir.Op) bool {
	switch op.Def() {
	case arith.DivSIDef, arith.DivUIDef, arith.CeilDivSIDef, arith.CeilDivUIDef:
		return len(op.Operands()) != 2 || op.Operand(1).Constant() == nil
	}
	return false
}

// ofSize returns the role of the size of one dimension of a memref.
func (r roles) ofSize(source, dimension *ir.Value) ir.AffineRole {
	if isTopLevel(source) {
		return ir.AsSymbol
	}
	if cast, ok := ir.DefinedBy[memref.CastOp](source); ok && len(cast.Operands()) == 1 && !isTopLevel(cast.Source()) {
		source = cast.Source()
	}
	index, isConstant := dimension.IntConstant()
	t, _ := source.Type().(ir.MemRefType)
	shape, _ := t.Sizes()
	if !isConstant || source.Op() == nil || index.Unsigned() >= uint64(len(shape)) {
		return ir.NotAffine
	}
	var dynamic []ir.Use
	switch maker := source.Op().Typed().(type) {
	case memref.AllocOp:
		dynamic = maker.DynamicSizes()
	case memref.ViewOp:
		dynamic = maker.Sizes()
	case memref.SubViewOp:
		dynamic = maker.Sizes()
	default:
		return ir.NotAffine
	}
	position := ir.DynamicCount(shape[:index.Unsigned()])
	if shape[index.Unsigned()] != ir.Dynamic || position < len(dynamic) && r.of(dynamic[position].Value()) == ir.AsSymbol {
		return ir.AsSymbol
	}
	return ir.NotAffine
}

// check reports an operand that is no dimension, or that stands for a symbol and is none.
func (r roles) check(op *ir.Op, sites []site) error {
	for _, s := range sites {
		a := s.in(op)
		for i := range a.Operands {
			switch role := r.of(a.Operands[i].Value()); {
			case i < a.Map.Dims && role < ir.AsDimension:
				return op.Errorf("operand #%d cannot be used as a dimension id", s.first+i)
			case i >= a.Map.Dims && role < ir.AsSymbol:
				return op.Errorf("operand #%d cannot be used as a symbol", s.first+i)
			}
		}
	}
	return nil
}

// checkLoosely is check for the ops that let a dimension stand for a symbol.
func (r roles) checkLoosely(op *ir.Op, sites []site) error {
	for _, s := range sites {
		if slices.ContainsFunc(ir.ValuesOf(s.in(op).Operands), func(v *ir.Value) bool { return r.of(v) == ir.NotAffine }) {
			return op.Errorf("each index for '%s' must be a valid dimension or symbol identifier", s.attr)
		}
	}
	return nil
}

// VerifyRoles implements [ir.AffineUser]. The op may take values that have no role at all.
func (op ApplyOp) VerifyRoles(known ir.AffineRoles) error {
	for i := op.Map().Dims; i < len(op.Operands()); i++ {
		if (roles{known}).of(op.Operand(i)) == ir.AsDimension {
			return op.Errorf("dimensional operand cannot be used as a symbol")
		}
	}
	return nil
}

// VerifyRoles implements [ir.AffineUser].
func (op ForOp) VerifyRoles(known ir.AffineRoles) error { return roles{known}.check(op.Op, op.sites()) }

// VerifyRoles implements [ir.AffineUser].
func (op IfOp) VerifyRoles(known ir.AffineRoles) error { return roles{known}.check(op.Op, op.sites()) }

// VerifyRoles implements [ir.AffineUser].
func (op ParallelOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.check(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op LoadOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.check(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op StoreOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.check(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op VectorLoadOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.check(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op VectorStoreOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.check(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op PrefetchOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.checkLoosely(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op DmaStartOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.checkLoosely(op.Op, op.sites())
}

// VerifyRoles implements [ir.AffineUser].
func (op DmaWaitOp) VerifyRoles(known ir.AffineRoles) error {
	return roles{known}.checkLoosely(op.Op, op.sites())
}
