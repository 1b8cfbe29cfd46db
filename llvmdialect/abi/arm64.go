package abi

import (
	"errors"
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// arm64 follows the stages of parameter passing in AAPCS64, or Apple's variant. The back end keeps the elements of an array together,
// in registers or else on the stack. So the places of arguments are followed here only to tell whether an alignment matters.
type arm64 struct {
	isApple             bool
	ints, floats, stack int64 // What has been used.
}

const (
	argumentRegisters = 8
	maxMembers        = 4 // Of a homogeneous aggregate.
)

func (c *arm64) result(t ir.Type) (Passing, error) {
	if !isComposite(t) {
		return direct(t, c.isApple), nil
	}
	members, inside, err := homogeneous(t)
	switch {
	case err != nil || inside != nil && inside.isEmpty():
		return Passing{}, err
	case members != nil:
		return carriedBy(llvm.StructOf(false, members...), t), nil
	case !isTrivial(t) || ir.SizeOf(t) > 16:
		return hiddenResult(t), nil
	}
	return carriedBy(inside.words(ir.SizeOf(t)), t), nil
}

func (c *arm64) argument(t ir.Type, isNamed bool) (Passing, error) {
	if !isComposite(t) {
		if natureOf(t) == integer {
			c.take(&c.ints, (ir.SizeOf(t)+7)/8, ir.SizeOf(t), alignOf(t) == 16)
		} else {
			c.take(&c.floats, 1, ir.SizeOf(t), alignOf(t) == 16)
		}
		return direct(t, c.isApple), nil
	}
	members, inside, err := homogeneous(t)
	record, _ := t.(ffi.RecordType)
	switch size := ir.SizeOf(t); {
	case err == nil && inside != nil && inside.isEmpty() && c.isApple && size > 0 && len(record.Fields()) > 0:
		return Passing{}, errors.New("has only empty members, and takes a register unless they are marked no_unique_address")
	case err != nil || inside != nil && inside.isEmpty() && (c.isApple || size == 0):
		return Passing{}, err
	case members != nil:
		return c.inVectorRegisters(t, members, isNamed)
	case !isTrivial(t) || size > 16:
		c.take(&c.ints, 1, 8, false)
		return byAddress(), nil
	}
	isAligned, err := c.takeFor(t, &c.ints, (ir.SizeOf(t)+7)/8)
	if isAligned {
		return carriedBy(ir.IntegerType(128), t), err
	}
	return carriedBy(inside.words(ir.SizeOf(t)), t), err
}

func (c *arm64) inVectorRegisters(t ir.Type, members []ir.Type, isNamed bool) (Passing, error) {
	p := carriedBy(llvm.ArrayOf(int64(len(members)), members[0]), t)
	if c.isApple {
		if !isNamed && alignOf(t) > 8 {
			return p, errors.New("is aligned to over 8 bytes, which clang's callers and callees of '...' disagree on")
		}
		return p, nil
	}
	align := int64(8)
	isAligned, err := c.takeFor(t, &c.floats, int64(len(members)))
	if isAligned {
		align = 16
	}
	p.Attrs = p.Attrs.With("llvm.alignstack", ir.IntegerAttrOf(ir.I64, align))
	return p, err
}

// takeFor places a record, and says whether it counts as aligned to 16 bytes. Under AAPCS64 it does if one of
// its members is. That cannot be told from the record having been given the alignment as a whole.
// A member is taken to have its type's alignment, so one that is packed must be in a record of its own that says so.
func (c *arm64) takeFor(t ir.Type, used *int64, count int64) (isAligned bool, err error) {
	record, _ := t.(ffi.RecordType)
	isAligned = alignOf(t) >= 16
	if isAligned && !c.isApple && !slices.ContainsFunc(record.Fields(), func(f ffi.Field) bool { return alignOf(f.Type) >= 16 }) {
		isAligned = false
		if onStack := *used+count > argumentRegisters; onStack && c.stack%16 != 0 || !onStack && used == &c.ints && c.ints%2 == 1 {
			err = errors.New("is aligned to 16 bytes, and its place depends on whether that was asked of the record or of a member")
		}
	}
	c.take(used, count, ir.SizeOf(t), isAligned)
	return isAligned, err
}

// take uses up some registers of a class, or else all of them and some of the stack.
func (c *arm64) take(used *int64, count, size int64, isAligned bool) {
	if isAligned && used == &c.ints {
		*used += *used % 2
	}
	if *used += count; *used > argumentRegisters {
		if isAligned {
			c.stack += c.stack % 16
		}
		c.stack += (size + 7) &^ 7
	}
}

func carriedBy(carrier, t ir.Type) Passing {
	p := Passing{Types: []ir.Type{carrier}}
	p.cut(carrier, 0, ir.SizeOf(t))
	return p
}

// words returns the type that carries a record in general registers.
func (c *contents) words(size int64) ir.Type {
	word := ir.Type(ir.I64)
	if c.isPointerAt(0) && (size == 8 || c.isPointerAt(8)) {
		word = llvm.Ptr
	}
	if size <= 8 {
		return word
	}
	return llvm.ArrayOf(2, word)
}

// homogeneous returns a type for each member of a record that is up to four floats or short vectors of one size, with no padding.
// It also returns the contents, unless the record is too large or not trivial.
func homogeneous(t ir.Type) (members []ir.Type, c *contents, err error) {
	size := ir.SizeOf(t)
	if !isTrivial(t) || size > maxMembers*16 {
		return nil, nil, nil
	}
	switch c, err = contentsOf(t); {
	case err != nil:
		return nil, nil, err
	case len(c.leaves) == 0 && c.hasFlexible:
		return nil, c, errFlexible
	case c.isEmpty() && size > 8:
		return nil, c, disputed("over 8 bytes and no data")
	case c.isEmpty() || c.hasPadding:
		return nil, c, nil
	}
	known := slices.DeleteFunc(slices.Clone(c.leaves), func(l leaf) bool { return l.nature == unknown })
	if len(known) == 0 {
		return nil, c, errUnknown
	}
	base := known[0]
	differs := func(l leaf) bool { return l.nature != base.nature || l.size != base.size }
	if base.nature != float && base.nature != vector || base.size > 16 || size > maxMembers*base.size || slices.ContainsFunc(known, differs) {
		return nil, c, nil
	}
	for offset := int64(0); offset < size; offset += base.size {
		if !slices.ContainsFunc(c.within(offset, offset+base.size), func(l leaf) bool { return l.offset == offset || l.nature == unknown }) {
			return nil, c, nil
		}
	}
	switch {
	case c.has(unknown):
		return nil, c, errUnknown
	case c.hasFlexible:
		return nil, c, errFlexible
	case c.hasEmpty:
		return nil, c, disputed("an empty class among its floats")
	case base.size == 16:
		base.t = wholeRegister()
	case base.size == 8:
		base.t = ir.F64
	}
	return slices.Repeat([]ir.Type{base.t}, int(size/base.size)), c, nil
}
