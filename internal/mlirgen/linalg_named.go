package mlirgen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ksc/ksc/ir/lists"
)

// A namedOp has a letter for each dimension of its two inputs and of its destination. In the first input,
// a capital stands for a window that slides along that dimension of the destination, and has the small letter's size.
type namedOp struct{ name, left, right, dest string }

var namedOps = []namedOp{
	{"dot", "k", "k", ""},
	{"matvec", "mk", "k", "m"},
	{"vecmat", "k", "kn", "n"},
	{"matmul", "mk", "kn", "mn"},
	{"matmul", "mk", "kn", "mn"},
	{"matmul indexing_maps = [" + projections(3, []int{2, 0}, []int{2, 1}, []int{0, 1}) + "]", "km", "kn", "mn"},
	{"matmul indexing_maps = [" + projections(3, []int{2}, []int{1, 2}, []int{0, 1}) + "]", "k", "nk", "mn"},
	{"contract indexing_maps = [" + projections(4, []int{3, 0, 2}, []int{2, 1, 3}, []int{1, 0}) + "]", "lmk", "knl", "nm"},
	{"batch_matvec", "bmk", "bk", "bm"},
	{"batch_vecmat", "bk", "bkn", "bn"},
	{"batch_reduce_matmul", "bmk", "bkn", "mn"},
	{"batch_matmul", "bmk", "bkn", "bmn"},
	{"mmt4d", "mkac", "nkbc", "mnab"},
	{"conv_1d", "W", "w", "W"},
	{"conv_2d", "HW", "hw", "HW"},
	{"conv_3d", "DHW", "dhw", "DHW"},
	{"conv_1d_nwc_wcf", "nWc", "wcf", "nWf"},
	{"conv_1d_ncw_fcw", "ncW", "fcw", "nfW"},
	{"conv_2d_nhwc_hwcf", "nHWc", "hwcf", "nHWf"},
	{"conv_2d_nchw_fchw", "ncHW", "fchw", "nfHW"},
	{"depthwise_conv_1d_nwc_wc", "nWc", "wc", "nWc"},
	{"depthwise_conv_2d_nhwc_hwc", "nHWc", "hwc", "nHWc"},
	{"pooling_nwc_sum", "nWc", "w", "nWc"},
	{"pooling_ncw_max", "ncW", "w", "ncW"},
	{"pooling_nhwc_max", "nHWc", "hw", "nHWc"},
	{"pooling_nhwc_min", "nHWc", "hw", "nHWc"},
	{"pooling_nchw_sum", "ncHW", "hw", "ncHW"},
}

// hasStrides reports whether the op can space its windows, and their elements.
func (op namedOp) hasStrides() bool {
	return op.left != strings.ToLower(op.left) && strings.Contains(op.left, "n")
}

// named writes a contraction, a convolution or a pooling.
func (g *generator) named(dest *value, depth int) *value {
	t := dest.t
	op := pick(g, filtered(namedOps, func(op namedOp) bool {
		return len(op.dest) == t.rank() && (isScalar(t.elem) || !strings.HasPrefix(op.name, "pooling"))
	})...)
	sizes := map[rune]int{}
	for i, letter := range op.dest {
		sizes[letter] = t.shape.sizes[i]
	}
	size := func(letter rune) int {
		if sizes[letter] == 0 {
			sizes[letter] = pick(g, 1, 2, g.someSize(), g.someSize())
		}
		return sizes[letter]
	}
	var strides, dilations []int
	left := denseShape(lists.Map([]rune(op.left), func(letter rune) int {
		if unicode.IsLower(letter) {
			return size(letter)
		}
		stride, dilation := 1, 1
		if op.hasStrides() {
			stride, dilation = pick(g, 1, 1, 2), pick(g, 1, 1, 2)
		}
		strides, dilations = append(strides, stride), append(dilations, dilation)
		return (size(letter)-1)*stride + (size(unicode.ToLower(letter))-1)*dilation + 1
	})...)
	right := denseShape(lists.Map([]rune(op.right), size)...)
	if !left.isModest() || !right.isModest() {
		return g.generic(dest, true, depth)
	}
	name := op.name
	if op.hasStrides() {
		name += fmt.Sprintf(" {strides = dense<[%s]> : tensor<%dxi64>, dilations = dense<[%s]> : tensor<%[2]dxi64>}", commas(strides), len(strides), commas(dilations))
	} else if name == "matmul" {
		name += g.someCast()
	}
	g.cost += t.shape.count() * right.count() * g.trips
	return g.simpleLinalg(name, dest, g.looseOperandFor(dest, g.castable(t.elem), left.sizes, depth), g.looseOperandFor(dest, g.castable(t.elem), right.sizes, depth))
}

// castable returns a type of which a named op can convert every value to t.
func (g *generator) castable(t *typ) *typ {
	from := pick(g, t, t, pick(g, g.scalars...))
	if hasArithmetic(t) && isScalar(t) && (isInteger(from) && (!g.portable || t != bf16) || isFloat(from) && isFloat(t) && from.bits != t.bits) {
		return from
	}
	return t
}

func (g *generator) someCast() string {
	return pick(g, "", "", " {cast = #linalg.type_fn<cast_unsigned>}")
}

func (g *generator) namedElementwise(dest *value, depth int) *value {
	t, rank := dest.t, dest.t.rank()
	name, count := pick(g, "add", "sub", "mul"), 2
	switch roll := g.IntN(6); {
	case roll == 0 && isScalar(t.elem):
		name = pick(g, "max", "min")
	case roll == 1 && isFloat(t.elem):
		name = "div"
	case roll == 2 && isFloat(t.elem):
		name, count = pick(g, "abs", "ceil", "floor", "negf", "round", "sqrt", "square", "reciprocal"), 1
	case roll == 3:
		like := func(elem *typ) *value { return g.looseOperandFor(dest, elem, t.shape.sizes, depth) }
		return g.simpleLinalg("select", dest, like(i1), like(t.elem), like(t.elem))
	}
	groups := slices.Repeat([][]int{upTo(rank)}, count+1)
	if name != "max" && name != "min" && g.oneIn(2) {
		for i := range count {
			groups[i] = g.Perm(rank)[:pick(g, rank, g.IntN(rank+1))]
		}
		name = fmt.Sprintf("elementwise kind=#linalg.elementwise_kind<%s> indexing_maps = [%s]", name, projections(rank, groups...))
	}
	return g.simpleLinalg(name, dest, lists.Map(groups[:count], func(dims []int) *value {
		return g.looseOperandFor(dest, t.elem, at(t.shape.sizes, dims), depth)
	})...)
}

func isPackable(t *typ) bool { return t.rank() >= 1 && t.rank() <= 3 && t.shape.count() <= 40 }

// tiling returns the text for one way to pack a tensor, the type that comes of it, and whether there are places left over.
func (g *generator) tiling(t *typ) (text string, packed *typ, hasGaps bool) {
	dims, order := g.Perm(t.rank())[:g.between(1, min(t.rank(), maxRank-t.rank()))], pick(g, upTo(t.rank()), g.Perm(t.rank()))
	outer, inner := t.shape, shape{}
	var tiles []string
	for _, dim := range dims {
		size := t.shape.sizes[dim]
		tile := pick(g, g.factor(size), g.between(1, min(3, size+1)))
		tileText, static := g.extent(tile)
		tiles, inner.sizes, inner.static = append(tiles, tileText), append(inner.sizes, tile), append(inner.static, static)
		if outer = outer.resized(dim, (size+tile-1)/tile); static == dynamic {
			outer.static[dim] = dynamic
		}
		hasGaps = hasGaps || size%tile != 0
	}
	text = fmt.Sprintf("outer_dims_perm = [%s] inner_dims_pos = [%s] inner_tiles = [%s]", commas(order), commas(dims), commas(tiles))
	return text, g.withShape(t, outer.along(order).replacing(t.rank(), t.rank(), inner)), hasGaps
}

func (g *generator) pack(v *value) {
	if !isPackable(v.t) || g.portable { // No pass of MLIR's lowers it.
		return
	}
	tiling, t, hasGaps := g.tiling(v.t)
	padding := ""
	if hasGaps || g.oneIn(4) {
		padding = fmt.Sprintf(" padding_value(%s)", typed([]*value{g.value(t.elem, 0)}))
	}
	packed := g.op(t, "linalg.pack %s%s %s into %s : %s -> %s", v, padding, tiling, g.empty(t), v.t, t)
	if g.keep(packed); g.oneIn(3) {
		g.keep(g.unpackInto(g.value(v.t, 0), packed, tiling))
	}
}

func (g *generator) unpack(t *typ, depth int) *value {
	if g.portable {
		return nil
	}
	tiling, packed, _ := g.tiling(t)
	return g.unpackInto(g.empty(t), g.value(packed, depth), tiling)
}

func (g *generator) unpackInto(dest, packed *value, tiling string) *value {
	return g.op(dest.t, "linalg.unpack %s %s into %s : %s -> %s", packed, tiling, dest, packed.t, dest.t)
}
