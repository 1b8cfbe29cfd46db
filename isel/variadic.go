package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// VaList is the layout of C's va_list. A variadic function saves the argument registers
// of each class in a row. The list has a cursor in each row, and a pointer to the
// arguments on the stack for when a row is used up.
type VaList struct {
	Size, Stack int32 // Its size, and the offset of that pointer.
	// Rows is empty if variadic arguments are never in registers.
	Rows []VaRow
}

// VaRow locates the cursor of a class: a 32-bit number to add to a pointer.
type VaRow struct {
	Cursor, Pointer int32 // Offsets in the list.
	End             int32 // The value of the cursor when no register is left.
}

// rowStride is the room for each saved register of a class.
var rowStride = [asm.NumClasses]int32{asm.Int: 8, asm.Vector: 16}

// variadics is where the unnamed arguments of the function are.
type variadics struct {
	started bool     // It has a vastart.
	named   assigner // After the last parameter.
	rowEnd  [asm.NumClasses]int32
}

func (s *Selector) surveyVaStart(op *ir.Op) {
	if !s.fn.IsVariadic() {
		s.refuse(op, "must be in a variadic function")
	}
	if s.variadics.started {
		return
	}
	s.variadics.started = true
	for class := range s.convention.VaList.Rows {
		s.Frame.Locals = ints.AlignUp(s.Frame.Locals, stackAlign) + int32(len(s.convention.Args[class]))*rowStride[class]
		s.variadics.rowEnd[class] = s.Frame.Locals
	}
}

// saveVariadics stores the argument registers that no parameter has.
func (s *Selector) saveVariadics() {
	s.list = s.list[:0]
	kinds := [...]Kind{asm.Int: I64, asm.Vector: V16}
	for class := range s.convention.VaList.Rows {
		for _, reg := range s.unnamed(class) {
			s.list = append(s.list, s.Temp(kinds[class]))
			s.Copy(s.list[len(s.list)-1], reg)
		}
	}
	values := s.list
	for class := range s.convention.VaList.Rows {
		for left := int32(len(s.unnamed(class))); left > 0; left, values = left-1, values[1:] {
			s.target.Store(kinds[class], values[0], asm.Mem{Kind: asm.MemLocal, Disp: s.variadics.rowEnd[class] - left*rowStride[class]})
		}
	}
}

func (s *Selector) unnamed(class int) []asm.Reg {
	return s.convention.Args[class][s.variadics.named.used[class]:]
}

func (s *Selector) selectVaStart(op *ir.Op) {
	layout, list := &s.convention.VaList, s.pointedAt(op.Operand(0))
	point := func(field int32, kind asm.MemKind, offset int32) {
		s.target.Store(I64, s.Fresh(I64, s.target.Address(asm.Mem{Kind: kind, Disp: offset})), past(list, field))
	}
	point(layout.Stack, asm.MemIncoming, ints.AlignUp(s.variadics.named.stack, stackWord))
	for class, row := range layout.Rows {
		point(row.Pointer, asm.MemLocal, s.variadics.rowEnd[class]-row.End)
		s.target.Store(I32, s.Const(I32, int64(row.End-int32(len(s.unnamed(class)))*rowStride[class])), past(list, row.Cursor))
	}
}

func (s *Selector) selectVaCopy(op *ir.Op) {
	s.copyInline(s.pointedAt(op.Operand(0)), s.pointedAt(op.Operand(1)), s.convention.VaList.Size)
}

// next makes the ops that take an argument of type t from a list.
func (l *VaList) next(b *ir.Builder, list *ir.Value, t ir.Type) *ir.Value {
	plus := func(p *ir.Value, offset int32) *ir.Value { return llvm.GEP(b, ir.I8, []int64{int64(offset)}, p) }
	address := llvm.Load(b, llvm.Ptr, plus(list, l.Stack))
	stack := plus(address, stackWord)
	if class := kindOf(t).Class(); len(l.Rows) > 0 {
		row := l.Rows[class]
		cursor := llvm.Load(b, ir.I32, plus(list, row.Cursor))
		saved := llvm.ElementAddress(b, ir.I8, llvm.Load(b, llvm.Ptr, plus(list, row.Pointer)), cursor)
		inRow := llvm.ICmp(b, arith.IntSLT, cursor, llvm.IntConstant(b, ir.I32, int64(row.End)))
		advanced := llvm.Add(b, cursor, llvm.IntConstant(b, ir.I32, int64(rowStride[class])))
		llvm.Store(b, llvm.Select(b, inRow, advanced, cursor), plus(list, row.Cursor))
		address, stack = llvm.Select(b, inRow, saved, address), llvm.Select(b, inRow, address, stack)
	}
	llvm.Store(b, stack, plus(list, l.Stack))
	return llvm.Load(b, t, address)
}
