package abi

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// A nature is what the conventions tell apart among the things that a record is made of.
type nature uint8

const (
	integer nature = iota // With pointers and bit-fields.
	float
	vector
	extended // x87's long double.
	// gap is bytes that no field has and no alignment explains. Debug information leaves out unnamed bit-fields.
	gap
	unknown
)

func natureOf(t ir.Type) nature {
	switch t := t.(type) {
	case ffi.OpaqueType:
		return unknown
	case ir.VectorType:
		if ir.SizeOf(t) < 8 || t.Shape.Items()[0] == 1 { // Each compiler has its own ways with these.
			return unknown
		}
		return vector
	case ir.FloatType:
		switch t {
		case ir.F80:
			return extended
		case ir.BF16:
			return unknown
		}
		return float
	}
	return integer
}

// A leaf is a scalar somewhere in a record, or a gap. Only a scalar has a type.
type leaf struct {
	nature       nature
	t            ir.Type
	offset, size int64
	// inRecordArray says that it is in one of several records in a row, and isRepeat that it is not in the first.
	inRecordArray, isRepeat bool
}

func (l leaf) end() int64 { return l.offset + l.size }

func (l leaf) isMisaligned() bool {
	return l.t != nil && l.nature != unknown && l.offset%alignOf(l.t) != 0
}

// contents is what a small record holds, at every depth.
type contents struct {
	leaves []leaf
	// hasPadding says that the fields of it, or of a record in it, do not cover all their record.
	hasPadding bool
	// These are about the arrays and records in it.
	hasFlexible, hasEmpty, hasMisaligned bool
	visits                               int
}

// maxVisits bounds the walk, as unions of unions can have very many fields in a few bytes.
const maxVisits = 1 << 14

func contentsOf(t ir.Type) (*contents, error) {
	c := new(contents)
	if c.add(t, leaf{}); c.visits > maxVisits {
		return nil, errors.New("has too many fields in unions")
	}
	return c, nil
}

func (c *contents) has(n nature) bool {
	return slices.ContainsFunc(c.leaves, func(l leaf) bool { return l.nature == n })
}

// isEmpty reports whether there is no data at all.
func (c *contents) isEmpty() bool { return len(c.leaves) == 0 && !c.hasFlexible }

// add walks a value of type t, which is where at says.
func (c *contents) add(t ir.Type, at leaf) {
	if c.visits++; c.visits > maxVisits {
		return
	}
	switch t := t.(type) {
	case ffi.RecordType:
		c.addRecord(t, at)
	case ffi.ArrayType:
		c.hasFlexible = c.hasFlexible || t.Count == 0
		at.inRecordArray = at.inRecordArray || t.Count > 1 && !ffi.IsScalar(t.Elem)
		c.addRow(t.Elem, t.Count, at)
	case ir.ComplexType:
		c.addRow(t.Elem, 2, at)
	default:
		if at.nature, at.t, at.size = natureOf(t), t, ir.SizeOf(t); at.size > 0 {
			c.leaves = append(c.leaves, at)
		}
	}
}

func (c *contents) addRow(elem ir.Type, count int64, at leaf) {
	size := ir.SizeOf(elem)
	if size == 0 {
		count = min(count, 1)
	}
	for range count {
		c.add(elem, at)
		at.offset, at.isRepeat = at.offset+size, at.inRecordArray
	}
}

func (c *contents) addRecord(t ffi.RecordType, at leaf) {
	first, covered := len(c.leaves), int64(0)
	skipTo := func(offset, align int64) {
		if offset <= covered {
			return
		}
		// A member can have any alignment up to the record's.
		if align = min(align, 1<<bits.TrailingZeros64(uint64(offset))); offset-covered >= align {
			c.leaves = append(c.leaves, leaf{nature: gap, offset: at.offset + covered, size: offset - covered})
		}
		c.hasPadding = true
	}
	byOffset := func(a, b ffi.Field) int { return cmp.Compare(a.Offset, b.Offset) }
	fields := slices.SortedStableFunc(slices.Values(t.Fields()), byOffset)
	for i, field := range fields {
		skipTo(field.Offset, t.Align())
		covered = max(covered, field.Offset+field.Size())
		inner := at
		if inner.offset += field.Offset; field.Width > 0 {
			c.leaves = append(c.leaves, leaf{offset: inner.offset, size: field.Size()})
			// To gcc, one in a union is an integer that can be misaligned.
			sharesStart := func(j int) bool {
				return j >= 0 && j < len(fields) && fields[j].Offset == field.Offset && fields[j].Shift == 0
			}
			mayBeInUnion := field.Shift == 0 && (field.Offset == 0 || sharesStart(i-1) || sharesStart(i+1))
			c.hasMisaligned = c.hasMisaligned || mayBeInUnion && inner.offset%ints.CeilPowerOfTwo(field.Size()) != 0
		} else {
			c.add(field.Type, inner)
		}
	}
	if covered == 0 && t.Size() == t.Align() { // C++ gives an empty class a byte.
		covered = t.Size()
	}
	skipTo(t.Size(), t.Align())
	c.hasEmpty = c.hasEmpty || len(c.leaves) == first && t.Size() > 0
	c.hasMisaligned = c.hasMisaligned || at.offset%t.Align() != 0
}

// isPointerAt reports whether a word of the record holds a pointer and nothing else.
func (c *contents) isPointerAt(offset int64) bool {
	leaves := c.within(offset, offset+8)
	return len(leaves) > 0 && !slices.ContainsFunc(leaves, func(l leaf) bool { return l.offset != offset || !ffi.IsPointer(l.t) })
}

// within returns the leaves that have any of some bytes.
func (c *contents) within(start, end int64) []leaf {
	return slices.DeleteFunc(slices.Clone(c.leaves), func(l leaf) bool { return l.offset >= end || l.end() <= start })
}

// The reasons for refusing a record on any platform.
var (
	errUnknown  = errors.New("has a field of a type that is not understood, on which its registers depend")
	errFlexible = disputed("an array of no length")
)

// disputed says that the compilers pass a record in different ways.
func disputed(what string) error {
	return errors.New("has " + what + ", on which gcc and clang disagree")
}
