package ir

import (
	"slices"
	"strconv"
)

// Dimensions reads any number of sizes, each followed by 'x'. A '?' is [Dynamic].
func (p *Parser) Dimensions() []int64 {
	var shape []int64
	for p.token.kind == integerToken || p.At("?") {
		shape = append(shape, p.dimension())
	}
	return shape
}

func (p *Parser) dimension() int64 {
	size, end := int64(Dynamic), p.end
	if p.token.kind == integerToken {
		end = p.skip(p.start(), digit) // The token may be "0xf32".
		var err error
		if size, err = strconv.ParseInt(p.text[p.start():end], 10, 64); err != nil {
			p.Failf(p.Loc(), "invalid dimension")
		}
	}
	p.times(end)
	return size
}

// times moves past the 'x' that must follow an offset.
func (p *Parser) times(offset int) {
	if offset = p.skipBlanks(offset); p.byteAt(offset) != 'x' {
		p.failAtOffset(offset, "expected 'x' in dimension list")
	}
	p.resumeAt(offset + 1)
}

// rank reads "*x" or dimensions.
func (p *Parser) rank() (shape []int64, isRanked bool) {
	if p.At("*") {
		p.times(p.end)
		return nil, false
	}
	return p.Dimensions(), true
}

func (p *Parser) elementType(isValid func(Type) bool, complaint string) Type {
	loc, elem := p.Loc(), p.Type()
	if !isValid(elem) {
		p.Failf(loc, "%s", complaint)
	}
	return elem
}

func (p *Parser) vectorType() Type {
	var shape []int64
	var scalable []bool
	for loc := p.Loc(); p.token.kind == integerToken || p.At("["); {
		var size int64
		if scalable = append(scalable, p.Accept("[")); scalable[len(shape)] {
			if size = p.Integer(I64); !p.At("]") {
				p.Expected("']' closing scalable dimension")
			}
			p.times(p.end)
		} else {
			size = p.dimension()
		}
		if shape = append(shape, size); size <= 0 {
			p.Failf(loc, "vector types must have positive constant sizes but got %d", size)
		}
	}
	if !slices.Contains(scalable, true) {
		scalable = nil
	}
	isValid := func(t Type) bool { return IsNumber(t) || IsA[VectorElement](t) }
	return VectorType{ListOf(shape...), p.elementType(isValid, "vector elements must be int/index/float type"), ListOf(scalable...)}
}

func (p *Parser) tensorType() Type {
	shape, isRanked := p.rank()
	t := TensorOf(p.elementType(func(t Type) bool {
		return IsNumber(t) || IsA[ComplexType](t) || IsA[VectorType](t) || IsA[OpaqueType](t) || !isBuiltinType(t)
	}, "invalid tensor element type"), shape...)
	if p.Accept(",") && !p.At(">") {
		t.Encoding = p.Attribute()
	}
	if isRanked {
		return t
	}
	if t.Encoding != nil {
		p.Failf(p.Loc(), "cannot apply encoding to unranked tensor")
	}
	return UnrankedTensorType{t.Elem}
}

func (p *Parser) memRefType(start Loc) Type {
	shape, isRanked := p.rank()
	t := MemRefOf(p.elementType(IsMemRefElement, "invalid memref element type"), shape...)
	for p.Accept(",") {
		switch loc, a := p.Loc(), p.Attribute(); {
		case layoutRank(a) < 0 && t.Space != nil:
			p.Failf(loc, "multiple memory spaces specified in memref type")
		case layoutRank(a) < 0:
			t.Space = a
		case !isRanked:
			p.Failf(loc, "cannot have affine map for unranked memref type")
		case t.Space != nil:
			p.Failf(loc, "expected memory space to be last in memref type")
		default:
			t.Layout = a
		}
	}
	if rank := layoutRank(t.Layout); rank >= 0 && rank != len(shape) {
		p.Failf(start, "memref layout mismatch between rank and layout: %d != %d", len(shape), rank)
	}
	switch space := t.Space.(type) {
	case IntegerAttr:
		if space.value.IsZero() {
			t.Space = nil
		}
	case nil, StringAttr, TypedStringAttr, DictAttr, EnumAttr, CustomAttr:
	default:
		p.Failf(start, "unsupported memory space Attribute")
	}
	if !isRanked {
		return UnrankedMemRefType{t.Elem, t.Space}
	}
	return t.WithLayout(t.Layout)
}

// layoutRank returns the rank of the memrefs that may have a layout, or -1 for any other attribute.
func layoutRank(a Attribute) int {
	switch a := a.(type) {
	case AffineMap:
		return a.Dims
	case StridedLayout:
		return a.Strides.Len()
	}
	return -1
}

func (p *Parser) stridedLayout() StridedLayout {
	size := func() int64 {
		if p.Accept("?") {
			return Dynamic
		}
		loc, value := p.Loc(), p.integerOf(p.number(), SignedType(64)).Signed()
		if value == Dynamic {
			p.Failf(loc, "expected a 64-bit signed integer or '?'")
		}
		return value
	}
	p.next()
	p.Expect("<")
	var strides []int64
	var offset int64
	if p.List("[", "]", func() { strides = append(strides, size()) }); p.Accept(",") {
		p.Expect("offset")
		p.Expect(":")
		offset = size()
	}
	p.Expect(">")
	return StridedOf(strides, offset)
}
