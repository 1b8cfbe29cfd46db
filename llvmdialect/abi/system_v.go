package abi

import (
	"errors"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// systemV follows section 3.2.3 of the x86-64 psABI. It counts the registers that are left.
type systemV struct{ ints, floats int }

func (c *systemV) result(t ir.Type) (Passing, error) {
	if !isComposite(t) {
		return direct(t, true), nil
	}
	p, fits, err := inEightbytes(t, true)
	if !fits {
		c.ints--
		return hiddenResult(t), err
	}
	if len(p.Types) > 1 {
		p.Types = []ir.Type{llvm.StructOf(false, p.Types...)}
	}
	return p, nil
}

func (c *systemV) argument(t ir.Type, _ bool) (Passing, error) {
	switch {
	case !isTrivial(t):
		c.take(llvm.Ptr)
		return byAddress(), nil
	case !isComposite(t):
		c.take(t)
		return direct(t, true), nil
	}
	p, fits, err := inEightbytes(t, false)
	if !fits || !c.take(p.Types...) {
		return inMemory(ByValue, "llvm.byval", t, max(8, alignOf(t))), err
	}
	return p, nil
}

// take uses up the registers for some scalars, if there are enough for them all.
func (c *systemV) take(types ...ir.Type) bool {
	left := *c
	for _, t := range types {
		if natureOf(t) == integer {
			left.ints -= int(ir.SizeOf(t)+7) / 8
		} else {
			left.floats--
		}
	}
	if left.ints < 0 || left.floats < 0 {
		return false
	}
	*c = left
	return true
}

// inEightbytes gives each eight bytes of a record a register, unless its class is MEMORY.
func inEightbytes(t ir.Type, isResult bool) (p Passing, fits bool, err error) {
	size := ir.SizeOf(t)
	if !isTrivial(t) || size > 64 {
		return p, false, nil
	}
	c, err := contentsOf(t)
	if err != nil {
		return p, false, err
	}
	if fits, err = c.fitsEightbytes(size, alignOf(t), isResult); !fits {
		return p, false, err
	}
	for offset := int64(0); offset < size; {
		carrier, err := c.eightbyte(offset)
		if err != nil {
			return p, false, err
		}
		if carrier != nil {
			p.Types = append(p.Types, carrier)
			p.cut(carrier, offset, size)
		}
		offset += max(8, ir.SizeOf(carrier))
	}
	return p, true, nil
}

func (c *contents) fitsEightbytes(size, align int64, isResult bool) (bool, error) {
	has := func(test func(leaf) bool) bool { return slices.ContainsFunc(c.leaves, test) }
	switch {
	case size > 16 && c.isEmpty():
		return false, disputed("over 16 bytes and no data")
	case size > 16 && has(func(l leaf) bool {
		return l.size == size && (l.nature == vector || l.nature == unknown && align == size)
	}):
		return false, errors.New("may be a vector of over 16 bytes, whose place depends on whether the library was compiled for AVX")
	case size > 16, has(func(l leaf) bool { return l.isMisaligned() && !l.isRepeat }):
		return false, nil
	case c.hasMisaligned || has(leaf.isMisaligned):
		return false, disputed("a misaligned record in it")
	case c.hasFlexible:
		return false, errFlexible
	case c.has(unknown):
		return false, errUnknown
	case has(func(l leaf) bool { return l.inRecordArray && l.t == ir.F16 }):
		return false, disputed("an array of records with half floats")
	case !c.has(extended):
		return true, nil
	case has(func(l leaf) bool { return l.nature != extended }):
		return false, errors.New("has a long double in a union, whose class depends on the order of the members")
	case isResult:
		return false, errors.New("is a long double, which comes back in a register of the x87")
	}
	return false, nil
}

// eightbyte returns the type that carries the bytes from an offset on, or nil if they are padding.
// That is a whole vector register if the class of the next eight is SSEUP.
func (c *contents) eightbyte(offset int64) (ir.Type, error) {
	leaves := c.within(offset, offset+8)
	if len(leaves) == 0 {
		return nil, nil
	}
	var used int64
	hasInteger, hasGap, allSingle := false, false, true
	for _, l := range leaves {
		used = max(used, min(l.end()-offset, 8))
		hasInteger, hasGap, allSingle = hasInteger || l.nature == integer, hasGap || l.nature == gap, allSingle && l.t == ir.F32
	}
	upper := c.within(8, 16)
	switch {
	case c.isPointerAt(offset):
		return llvm.Ptr, nil
	case hasInteger:
		return ir.IntegerType(8 * ints.CeilPowerOfTwo(used)), nil
	case hasGap:
		return nil, disputed("room for an unnamed bit-field")
	case offset == 0 && len(upper) > 0 && !slices.ContainsFunc(upper, func(l leaf) bool { return l.size < 16 }):
		return wholeRegister(), nil
	case used <= 4:
		return ir.F32, nil
	case allSingle:
		return ir.VectorOf(ir.F32, 2), nil
	}
	return ir.F64, nil
}

func wholeRegister() ir.Type { return ir.VectorOf(ir.F64, 2) }
