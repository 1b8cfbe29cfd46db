package ir

import (
	"fmt"
	"math/big"
)

// mostListedElements is how many numbers a dense attribute may have before it is printed in hexadecimal.
const mostListedElements = 100

// number prints the bits of a number of type t without that type.
func (p *Printer) number(t Type, bits Int) {
	switch float, isFloat := t.(FloatType); {
	case isFloat:
		p.text, _ = p.floats.append(p.text, FloatAttrOfEncoding(float, bits))
	case bits.width != 1:
		p.integer(bits, IsA[UnsignedType](t))
	case bits.IsZero():
		p.Text("false")
	default:
		p.Text("true")
	}
}

func (p *Printer) integer(x Int, isUnsigned bool) {
	switch {
	case isUnsigned:
		p.bigInteger(x.BigUnsigned())
	case x.isWide():
		p.bigInteger(x.BigSigned())
	default:
		p.Integer(x.Signed())
	}
}

func (p *Printer) bigInteger(x *big.Int) {
	const bitsPerDigit = 3 // At least.
	if x.BitLen() > bitsPerDigit*maxDecimalDigits {
		p.text = fmt.Appendf(p.text, "%#x", x)
	} else {
		p.text = x.Append(p.text, 10)
	}
}

func (p *Printer) denseArray(a DenseArrayAttr) {
	width := BitWidth(a.Elem)
	words := (width + 63) / 64
	p.Text("array<")
	if p.Type(a.Elem); a.Len() > 0 {
		p.list(": ", a.Len()/words, func(i int) {
			var buffer [8]byte
			data := buffer[:0]
			for _, word := range a.Items()[i*words:][:words] {
				data = IntOf(64, word).AppendBytes(data)
			}
			p.number(a.Elem, IntOfBytes(width, string(data)))
		}, "")
	}
	p.Text(">")
}

func (p *Printer) elementsAttr(elements ElementsAttr) {
	switch a := elements.(type) {
	case ResourceAttr:
		p.Text("dense_resource<")
		p.addHole(hole{resource: a.Resource})
	case SparseAttr:
		if p.Text("sparse<"); a.Indices.Len() > 0 {
			p.elementsBody(a.Indices, false)
			p.Text(", ")
			p.elementsBody(a.Values, true)
		}
	default:
		p.Text("dense<")
		p.elementsBody(a, true)
	}
	p.Text(">")
}

// elementsBody prints a [DenseAttr] or a [DenseStringsAttr], with no keyword or type.
func (p *Printer) elementsBody(elements ElementsAttr, allowHex bool) {
	if a, ok := elements.(DenseStringsAttr); ok {
		p.nestedLists(a.elementsType, a.strings.Len() == 1, func(i int) { p.Quoted(a.Strings()[i]) })
		return
	}
	a := elements.(DenseAttr)
	scalar, parts := scalarsOf(a.typ.Element())
	switch isListed := !allowHex || a.IsSplat() || a.Len() <= mostListedElements; {
	case isListed && parts == 1:
		p.nestedLists(a.elementsType, a.IsSplat(), func(i int) { p.number(scalar, a.scalarAt(scalar, i)) })
	case isListed:
		p.nestedLists(a.elementsType, a.IsSplat(), func(i int) {
			p.Text("(")
			p.number(scalar, a.scalarAt(scalar, 2*i))
			p.Text(",")
			p.number(scalar, a.scalarAt(scalar, 2*i+1))
			p.Text(")")
		})
	case BitWidth(a.typ.Element()) == 1:
		packed := make([]byte, (len(a.data)+7)/8)
		for i := range len(a.data) {
			packed[i/8] |= a.data[i] << (i % 8)
		}
		p.text = appendHexString(p.text, string(packed))
	default:
		p.text = appendHexString(p.text, a.data)
	}
}

func appendHexString(text []byte, parts ...string) []byte {
	text = append(text, `"0x`...)
	for _, data := range parts {
		for i := range len(data) {
			text = append(text, hexDigits[data[i]>>4], hexDigits[data[i]&15])
		}
	}
	return append(text, '"')
}

func (p *Printer) nestedLists(t elementsType, isSplat bool, element func(i int)) {
	if isSplat {
		element(0)
		return
	}
	next := 0
	var rows func(shape []int64)
	rows = func(shape []int64) {
		if len(shape) > 0 {
			p.list("[", int(shape[0]), func(int) { rows(shape[1:]) }, "]")
			return
		}
		element(next)
		next++
	}
	if shape, _ := t.typ.Sizes(); t.Len() > 0 {
		rows(shape)
	}
}
