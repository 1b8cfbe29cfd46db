package thunks

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// A shape is how the value of a record is held: as pieces that cover each of its bytes once. A plain field
// is a piece, so that it can stay in its register. Padding, bit-fields and the like lie in integers.
type shape struct {
	fields  []abi.Piece // Those of the pieces that are fields.
	pieces  []abi.Piece
	lowered llvm.StructType
}

// An array of more elements than this is held in words.
const mostElements = 16

const wordSize = 8

// sizeOf returns how many bytes the bits of a number, a vector or a pointer fill.
func sizeOf(t ir.Type) int64 {
	if vector, ok := t.(ir.VectorType); ok {
		return vector.Shape.Items()[0] * sizeOf(vector.Elem)
	} else if t == llvm.Ptr {
		return wordSize
	}
	return int64(ir.BitWidth(t)+7) / 8
}

func layoutOf(t ir.Type) ir.Layout {
	layout, _ := ir.LayoutOf(t)
	return layout
}

func end(piece abi.Piece) int64 { return piece.Offset + sizeOf(piece.Type) }

func (l *lowering) shapeOf(t ffi.RecordType) *shape {
	if known := l.shapes[t]; known != nil {
		return known
	}
	var candidates []abi.Piece
	for _, field := range t.Fields() {
		if field.Width == 0 {
			candidates = l.appendPlain(candidates, field.Type, field.Offset)
		}
	}
	slices.SortStableFunc(candidates, func(a, b abi.Piece) int { return cmp.Compare(a.Offset, b.Offset) })
	s, covered := &shape{}, int64(0)
	for _, piece := range candidates {
		if piece.Offset >= covered { // Of a union's members, the first wins.
			s.pieces = append(appendWords(s.pieces, covered, piece.Offset), piece)
			s.fields, covered = append(s.fields, piece), end(piece)
		}
	}
	s.pieces = appendWords(s.pieces, covered, t.Size())
	types := make([]ir.Type, len(s.pieces))
	for i, piece := range s.pieces {
		types[i] = piece.Type
	}
	s.lowered, l.shapes[t] = llvm.StructOf(true, types...), s
	return s
}

// appendPlain appends the parts of a field that suit a register.
func (l *lowering) appendPlain(pieces []abi.Piece, t ir.Type, offset int64) []abi.Piece {
	size := layoutOf(t).Size
	switch t := t.(type) {
	case ffi.RecordType:
		for _, field := range l.shapeOf(t).fields {
			pieces = append(pieces, abi.Piece{Type: field.Type, Offset: offset + field.Offset})
		}
	case ir.ComplexType:
		return l.appendPlain(pieces, ffi.ArrayType{Elem: t.Elem, Count: 2}, offset)
	case ffi.ArrayType:
		for i := int64(0); i < t.Count && t.Count <= mostElements && size > 0; i++ {
			pieces = l.appendPlain(pieces, t.Elem, offset+i*size/t.Count)
		}
	case ir.VectorType:
		if size == sizeOf(t) && len(l.appendPlain(nil, t.Elem, 0)) > 0 {
			pieces = append(pieces, abi.Piece{Type: t, Offset: offset})
		}
	default:
		if ir.IsInteger(t) && size <= wordSize {
			pieces = append(pieces, abi.Piece{Type: integerOf(size), Offset: offset})
		} else if t == ir.F32 || t == ir.F64 || t == llvm.Ptr {
			pieces = append(pieces, abi.Piece{Type: t, Offset: offset})
		}
	}
	return pieces
}

func integerOf(size int64) ir.IntegerType { return ir.IntegerType(8 * size) }

// appendWords covers some bytes with aligned integers.
func appendWords(pieces []abi.Piece, from, to int64) []abi.Piece {
	for from < to {
		size := int64(wordSize)
		for from%size != 0 || from+size > to {
			size /= 2
		}
		pieces, from = append(pieces, abi.Piece{Type: integerOf(size), Offset: from}), from+size
	}
	return pieces
}

// overlapping returns the range of the pieces that hold some bytes.
func (s *shape) overlapping(offset, size int64) (first, limit int) {
	first, _ = slices.BinarySearchFunc(s.pieces, offset+1, func(p abi.Piece, at int64) int { return cmp.Compare(end(p), at) })
	for limit = first; limit < len(s.pieces) && s.pieces[limit].Offset < offset+size; {
		limit++
	}
	return first, limit
}
