package isel

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// survey learns what selection needs to know before it goes backwards, and refuses
// what it could not select.
func (s *Selector) survey(order []*ir.Block) {
	arena := s.fn.Body().Arena()
	s.values, s.blocks = ir.Zeroed(s.values, arena.NumValues()), ir.Zeroed(s.blocks, arena.NumBlocks())
	s.sources, s.fields, s.toExpand = s.sources[:0], s.fields[:0], s.toExpand[:0]
	s.Func.Blocks, s.Func.Edges = slices.Grow(s.Func.Blocks, len(order)), slices.Grow(s.Func.Edges, 2*len(order))
	epoch, ops, arguments := uint32(0), 0, 0
	for _, b := range order {
		s.list = s.list[:0]
		for _, arg := range b.Args() {
			if s.surveyType(s.fn.Op, arg); arg.IsUsed() && !b.IsEntry() {
				s.list = append(s.list, s.Reg(arg))
			}
		}
		s.blocks[b.ID()] = s.Func.NewBlock(s.list...)
		for op := b.First(); op != nil; op = op.Next() {
			v := &s.values[op.ID()]
			if result := op.Result(); result != nil {
				v = s.surveyType(op, result)
			}
			if s.err != nil {
				return
			}
			if s.Frame.VectorBytes == 0 || !s.involvesVectors(op, v) || !s.surveyVector(op, v) {
				if s.surveyOp(op, v); v.form == computed && !v.isAtomic && !s.hasRule(op) {
					s.refuse(op, "cannot be compiled to machine code")
				}
			}
			if v.epoch = epoch; v.hasEffect {
				if epoch++; op.Def() == llvm.CallDef {
					arguments += len(op.Operands()) + 1
				}
			}
			ops++
		}
	}
	s.starts, s.Func.Values = slices.Grow(s.starts, len(order)), slices.Grow(s.Func.Values, ops)
	if s.room = len(s.selected); s.room < ops+arguments {
		s.makeRoom(max(ops+arguments, s.room*3/2))
	}
}

func (s *Selector) hasRule(op *ir.Op) bool {
	id := op.Def().ID()
	return id < len(s.rules) && s.rules[id] != nil || op.Def() == llvm.VaArgDef
}

func (s *Selector) surveyType(op *ir.Op, of *ir.Value) *value {
	v := &s.values[of.ID()]
	if v.kind = kindOf(of.Type()); v.kind == 0 && (of.Op() == nil || !s.surveyStruct(op, v)) {
		s.refuse(op, "has a value of type '%s'; machine code can hold only i1, i8, i16, i32, i64, f32, f64, pointers and whole registers of them", of.Type())
	} else if v.kind.IsVector() {
		s.meetVector(v.kind)
	}
	return v
}

func (s *Selector) surveyConstant(op *ir.Op, v *value) {
	bits, ok := numberAs(op.Result().Type(), op.AttrAt(0))
	if !ok {
		s.refuse(op, unsupported+"its value is not one of type '%s'", op.Result().Type())
		return
	}
	v.form, v.bits, v.maskable = literal, bits.Signed(), v.kind == I1
	if v.kind == F32 {
		v.bits = int64(bits.Unsigned())
	}
}

func (s *Selector) surveyOp(op *ir.Op, v *value) {
	switch op.Def() {
	case llvm.ConstantDef:
		s.surveyConstant(op, v)
	case llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef:
		v.form = literal
	case llvm.AddressOfDef:
		v.form = symbol
		s.surveyUse(op, llvm.AddressOfOp{Op: op}.GlobalName())
	case llvm.AllocaDef:
		s.surveyAlloca(llvm.AllocaOp{Op: op}, v)
	case llvm.LoadDef:
		load := llvm.LoadOp{Op: op}
		if v.hasEffect = load.Volatile(); load.Ordering() != llvm.NotAtomic {
			s.surveyAtomic(op, v, v.kind)
		}
		v.isPlainLoad = !v.hasEffect
	case llvm.StoreDef:
		if v.hasEffect = true; (llvm.StoreOp{Op: op}).Ordering() != llvm.NotAtomic {
			s.surveyAtomic(op, v, s.Kind(op.Operand(0)))
		}
	case llvm.CallDef:
		v.hasEffect = true
		s.surveyCall(llvm.CallOp{Op: op})
	case llvm.TruncDef, llvm.PtrToIntDef, llvm.IntToPtrDef, llvm.BitcastDef, llvm.AddrSpaceCastDef:
		if from := s.Kind(op.Operand(0)); from.Class() == v.kind.Class() && from >= v.kind {
			s.makeAlias(v, op.Operand(0))
		}
	case llvm.ZExtDef, llvm.SExtDef:
		v.mayBeAlias = true
		if from := &s.values[op.Operand(0).ID()]; op.Def() == llvm.SExtDef && from.isPlainLoad && from.kind == I32 && !from.isAtomic && op.Operand(0).OnlyUse() == nil {
			from.loadsSigned = true
		}
	case llvm.FCmpDef:
		v.maskable = true
	case llvm.AndDef, llvm.OrDef, llvm.XOrDef, llvm.SelectDef:
		v.maskable, v.mayBeAlias = v.kind == I1, v.kind != I1 && op.Def() == llvm.AndDef
		for i := range op.Operands() {
			v.maskable = v.maskable && s.Maskable(op.Operand(i))
		}
	case llvm.AddDef, llvm.FAddDef, llvm.FSubDef, llvm.FMulDef: // The commonest need look no further.
	default:
		v.hasEffect = !op.IsRemovable()
		s.surveyRareOp(op, v)
	}
}

func (s *Selector) surveyRareOp(op *ir.Op, v *value) {
	switch op.Def() {
	case llvm.GEPDef:
		s.requireLayout(op, llvm.GEPOp{Op: op}.ElemType())
	case llvm.ExtractValueDef:
		s.surveyExtract(llvm.ExtractValueOp{Op: op}, v)
	case llvm.AtomicRMWDef, llvm.CmpXchgDef:
		s.surveyAtomic(op, v, s.Kind(op.Operand(1)))
	case llvm.EHTypeIDForDef:
		s.surveyTypeID(llvm.EHTypeIDForOp{Op: op}, v)
	case llvm.VaStartDef:
		s.surveyVaStart(op)
	case llvm.VaArgDef:
		s.toExpand = append(s.toExpand, op)
	case llvm.CtlzDef, llvm.CttzDef, llvm.CtPopDef, llvm.ByteSwapDef:
		if v.kind < I32 {
			s.refuse(op, unsupported+"it needs an i32 or an i64")
		}
	case llvm.CallIntrinsicDef:
		if _, ok := s.highProduct(op); !ok {
			s.refuse(op, unsupported+"the intrinsic '%s' is unknown", llvm.CallIntrinsicOp{Op: op}.Intrin())
		}
		v.hasEffect = false
	}
}

func (s *Selector) requireLayout(op *ir.Op, t ir.Type) {
	if !hasLayout(t) {
		s.refuse(op, unsupported+"'%s' has no size, or one of over 2^47 bytes", t)
	}
}

// surveyAlloca gives a fixed place in the frame to a variable that is made only once.
func (s *Selector) surveyAlloca(op llvm.AllocaOp, v *value) {
	s.requireLayout(op.Op, op.ElemType())
	layout, static := op.StaticLayout()
	if !static || !op.Block().IsEntry() || layout.Align > stackAlign || !op.IsUsed() {
		return
	}
	v.form, v.bits = local, ints.AlignUp(int64(s.Frame.Locals), layout.Align)
	if v.bits+layout.Size > maxFrameSize {
		s.refuse(op.Op, "takes the function's stack frame over the limit of %d bytes", maxFrameSize)
		return
	}
	s.Frame.Locals = int32(v.bits + layout.Size)
}
