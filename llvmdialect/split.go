package llvm

import (
	"sort"

	"github.com/ksc/ksc/ir"
)

// memberAccess is a load or store that stays inside one member of an aggregate.
type memberAccess struct {
	address        *ir.Use
	member, offset int64 // The offset is from the start of the member.
	align          int64
}

// Split implements [ir.Aggregate]. It goes by offsets, so the types that addresses were computed with do not matter.
func (op AllocaOp) Split(b *ir.Builder) {
	t := op.ElemType()
	whole, isSized := op.StaticLayout()
	if count, _ := op.ArraySize().IntConstant(); !isSized || !count.IsOne() || !isAggregate(t) || op.Result().Type() != Ptr {
		return
	}
	accesses, derived, ok := memberAccesses(op.Result(), t)
	if !ok {
		return
	}
	slots := map[int64]*ir.Value{}
	for _, a := range accesses {
		if slots[a.member] == nil {
			member, _ := MemberType(t, []int64{a.member})
			slots[a.member] = Alloca(b, member, op.ArraySize())
			AllocaOp{slots[a.member].Op()}.SetAlignment(whole.Align)
		}
		address := slots[a.member]
		if a.offset != 0 {
			address = GEP(b, ir.I8, []int64{a.offset}, address)
		}
		if a.address.Set(address); a.offset%a.align != 0 {
			a.address.Op().SetAttr(alignment.Name, ir.IntegerAttrOf(ir.I64, 1))
		}
	}
	for i := len(derived) - 1; i >= 0; i-- {
		derived[i].Erase()
	}
	op.Erase()
}

// memberAccesses returns every access to the t at base, and the other ops that use its
// address, each after the one that it uses. It fails if an access is to no one known member.
func memberAccesses(base *ir.Value, t ir.Type) (accesses []memberAccess, derived []*ir.Op, ok bool) {
	type place struct {
		address *ir.Value
		offset  int64
	}
	for pending := []place{{base, 0}}; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		for use := range at.address.Uses() {
			var accessed *ir.Value
			var align int64
			switch user := use.Op().Typed().(type) {
			case LifetimeStartOp, LifetimeEndOp:
				derived = append(derived, use.Op())
				continue
			case GEPOp:
				_, isKnown := layoutOf(user.ElemType())
				if !isKnown || user.Result().Type() != Ptr {
					return nil, nil, false
				}
				step := user.Offset(func(*ir.Value, int64) { isKnown = false })
				if !isKnown {
					return nil, nil, false
				}
				derived, pending = append(derived, user.Op), append(pending, place{user.Result(), at.offset + step})
				continue
			case LoadOp:
				if !user.IsOrdered() {
					accessed, align = user.Result(), user.Alignment()
				}
			case StoreOp:
				if !user.Volatile() && user.Ordering() == NotAtomic && user.Value() != at.address {
					accessed, align = user.Value(), user.Alignment()
				}
			}
			if accessed == nil {
				return nil, nil, false
			}
			layout, _ := layoutOf(accessed.Type())
			member, offset, ok := memberAt(t, at.offset, layout.Size)
			if !ok {
				return nil, nil, false
			}
			accesses = append(accesses, memberAccess{use, member, offset, max(align, layout.Align)})
		}
	}
	return accesses, derived, true
}

// memberAt returns the member of an aggregate that holds all of some bytes, and where in it they start.
func memberAt(t ir.Type, offset, size int64) (member, inner int64, ok bool) {
	if whole, _ := layoutOf(t); size == 0 || offset < 0 || offset > whole.Size-size {
		return 0, 0, false
	}
	var layout ir.Layout
	switch t := t.(type) {
	case ArrayType:
		layout, _ = layoutOf(t.elem)
		member, inner = offset/layout.Size, offset%layout.Size
	case StructType:
		i := sort.Search(len(t.Fields()), func(i int) bool { return t.Offset(i) > offset }) - 1
		layout, _ = layoutOf(t.Fields()[i])
		member, inner = int64(i), offset-t.Offset(i)
	}
	return member, inner, inner+size <= layout.Size && inner < -DynamicIndex
}
