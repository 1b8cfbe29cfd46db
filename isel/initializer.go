package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// initialize fills the image with what the region of a global returns. Scalars are worked
// out in order. An aggregate is never held, but put straight in its place.
func (im *image) initialize(body *ir.Region) {
	last := body.Entry().Last()
	if last.Def() != llvm.ReturnDef || len(last.Operands()) != 1 || last.Operand(0).Type() != (llvm.GlobalOp{Op: body.Op()}).GlobalType() {
		im.refuse(body.Op(), "its initializer must be one block that returns a value of its type")
		return
	}
	im.terms = make([]term, body.Arena().NumValues())
	for op := body.Entry().First(); op != last && im.err == nil; op = op.Next() {
		if result := op.Result(); result != nil && widthOf(result.Type()) > 0 {
			x, ok := im.evaluate(op, widthOf(result.Type()))
			if im.terms[result.ID()] = x; !ok {
				im.refuse(op, notConstant)
			}
		}
	}
	if im.err == nil {
		im.putValue(0, last.Operand(0))
	}
}

const notConstant = "its value in a global is not a number, or an address plus a number"

func (im *image) evaluate(op *ir.Op, width int) (term, bool) {
	var in []term
	for i := range op.Operands() {
		if widthOf(op.Operand(i).Type()) == 0 {
			return term{}, false
		}
		in = append(in, im.terms[op.Operand(i).ID()])
	}
	switch op.Def() {
	case llvm.ConstantDef:
		bits, ok := numberAs(op.Result().Type(), op.AttrAt(0))
		return term{bits: bits}, ok
	case llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef:
		return term{bits: ir.IntOf(width, 0)}, true
	case llvm.AddressOfDef:
		return term{ir.IntOf(width, 0), llvm.AddressOfOp{Op: op}.GlobalName()}, true
	case llvm.BitcastDef, llvm.AddrSpaceCastDef, llvm.PtrToIntDef, llvm.IntToPtrDef, llvm.FreezeDef:
		return term{in[0].bits.ResizeUnsigned(width), in[0].symbol}, in[0].symbol == "" || width == 64
	case llvm.GEPDef:
		gep, scaled := llvm.GEPOp{Op: op}, int64(0)
		if !hasLayout(gep.ElemType()) || slices.ContainsFunc(in[1:], term.isAddress) {
			return term{}, false
		}
		offset := gep.Offset(func(index *ir.Value, stride int64) { scaled += im.terms[index.ID()].bits.Signed() * stride })
		return term{in[0].bits.Add(ir.IntOf(width, offset+scaled)), in[0].symbol}, true
	case llvm.AddDef:
		return term{in[0].bits.Add(in[1].bits), in[0].symbol + in[1].symbol}, !in[0].isAddress() || !in[1].isAddress()
	case llvm.SubDef:
		if in[0].symbol == in[1].symbol {
			return term{bits: in[0].bits.Sub(in[1].bits)}, true
		}
		return term{in[0].bits.Sub(in[1].bits), in[0].symbol}, !in[1].isAddress()
	case llvm.SelectDef:
		return in[2-in[0].bits.Unsigned()], true
	}
	operands := make([]ir.Attribute, len(in))
	for i, x := range in {
		if t := op.Operand(i).Type(); ir.IsNumber(t) && !x.isAddress() {
			operands[i] = ir.NumberOf(t, x.bits)
		}
	}
	if op.Def().Eval == nil {
		return term{}, false
	}
	bits, ok := numberAs(op.Result().Type(), ir.Evaluate(op, operands))
	return term{bits: bits}, ok
}

func (x term) isAddress() bool { return x.symbol != "" }

func (im *image) putValue(offset int64, v *ir.Value) {
	if widthOf(v.Type()) > 0 {
		im.putTerm(v.Op(), offset, im.terms[v.ID()])
		return
	}
	var insertions []*ir.Op
	base := v.Op()
	for ; base.Def() == llvm.InsertValueDef || base.Def() == llvm.InsertElementDef; base = base.Operand(0).Op() {
		insertions = append(insertions, base)
	}
	switch base.Def() {
	case llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef:
	case llvm.ConstantDef:
		im.putAttr(base, offset, v.Type(), base.AttrAt(0))
	default:
		im.refuse(base, notConstant)
	}
	for _, op := range slices.Backward(insertions) {
		t, at := v.Type(), offset
		for _, i := range im.position(op) {
			if count, ok := members(t); !ok || uint64(i) >= uint64(count) {
				im.refuse(op, notConstant)
				return
			}
			inner, within := member(t, i)
			t, at = inner, at+within
		}
		im.erase(at, ir.SizeOf(t))
		im.putValue(at, op.Operand(1))
	}
}

func (im *image) position(op *ir.Op) []int64 {
	if insert, ok := ir.Is[llvm.InsertValueOp](op); ok {
		return insert.Position()
	}
	return []int64{int64(im.terms[op.Operand(2).ID()].bits.Unsigned())}
}

func hasLayout(t ir.Type) bool {
	_, ok := ir.LayoutOf(t)
	return ok
}
