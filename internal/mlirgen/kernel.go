package mlirgen

import (
	"fmt"
	"slices"
	"strings"
)

// NestProgram returns a program whose one kernel is a few loop nests or linalg ops, regular and large enough for
// the loop optimisers. Its arrays may overlap, and its floats are inexact, so that the order of a sum shows.
func NestProgram(seed uint64) string {
	k := &kernel{generator: newGenerator(seed, true)}
	k.chooseCharacter()
	k.body = body{indent: 1}
	for range k.between(1, 4) {
		switch {
		case k.onTensors, k.oneIn(6):
			k.linalgOp()
		case k.oneIn(5):
			k.contractionNest()
		case k.oneIn(8):
			k.loop(span{0, 2}, false, nil, func(counter, []*value) []*value { k.nest(nil); k.nest(nil); return nil })
		default:
			k.nest(nil)
		}
	}
	k.finishKernel()
	k.writeMain()
	return k.module.String()
}

// A kernel is the state of a [NestProgram].
type kernel struct {
	*generator
	stored, computed string // The types of elements. The second may be wider.
	extents          [3]int // Loops at one depth mostly share one, so that nests are alike.
	margin           int    // What they mostly leave out at each end, for stencils.
	onTensors        bool
	isDynamic        bool // Whether the kernel's types and bounds hide the sizes.
	overlaps         bool

	grids, results []*grid
	bounds         []int // The kernel's last parameters.
	bufferSizes    []int // Of the memory that its memrefs are in, in elements.
}

// A grid is an array of the kernel.
type grid struct {
	name  string
	shape []int
	isOwn bool // The kernel makes it; otherwise it is a parameter.
}

func (k *kernel) chooseCharacter() {
	types := pick(k.generator, "f32 f32", "f32 f32", "f32 f32", "f64 f64", "f64 f64", "f32 f64", "i32 i32", "i32 i32", "i64 i64", "i8 i32", "i16 i32", "i8 i8")
	k.stored, k.computed, _ = strings.Cut(types, " ")
	extent := func(most int) int {
		return min(most, pick(k.generator, k.between(1, most), k.between(most/2, most), 16, 32))
	}
	if k.extents = [3]int{extent(40), extent(70), k.between(1, 3)}; k.oneIn(2) {
		k.extents = [3]int{extent(12), extent(36), extent(18)}
	}
	if k.oneIn(2) {
		k.extents[0], k.extents[1] = k.extents[1], k.extents[0]
	}
	k.margin = pick(k.generator, 0, 0, 0, 1, 1, 2)
	k.onTensors, k.isDynamic = k.oneIn(4), k.oneIn(3)
	k.overlaps = !k.onTensors && k.oneIn(4)
}

func (k *kernel) isFloat() bool { return k.stored[0] == 'f' }

func (k *kernel) typeOf(shape []int, isDynamic bool) string {
	var sizes strings.Builder
	for _, size := range shape {
		if isDynamic {
			sizes.WriteString("?x")
		} else {
			fmt.Fprintf(&sizes, "%dx", size)
		}
	}
	if k.onTensors {
		return "tensor<" + sizes.String() + k.stored + ">"
	}
	return "memref<" + sizes.String() + k.stored + ">"
}

func (k *kernel) inKernel(g *grid) string { return k.typeOf(g.shape, k.isDynamic) }

func (k *kernel) number(n int) *value { return k.op(nil, "arith.constant %d : index", n) }

// bound returns a size as the kernel knows it.
func (k *kernel) bound(n int) string {
	if !k.isDynamic {
		return k.number(n).name
	}
	if !slices.Contains(k.bounds, n) {
		k.bounds = append(k.bounds, n)
	}
	return fmt.Sprint("%n", slices.Index(k.bounds, n))
}

// gridLike returns one of the latest grids that fit, or now and then a new parameter.
func (k *kernel) gridLike(shape []int, fits func(*grid) bool) *grid {
	if found := filtered(k.grids, fits); len(found) > 0 && (len(k.grids) > 7 || !k.oneIn(1+len(found))) {
		return found[max(k.IntN(len(found)), k.IntN(len(found)))]
	}
	return k.newGrid(shape)
}

func (k *kernel) newGrid(shape []int) *grid {
	k.grids = append(k.grids, &grid{name: fmt.Sprint("%a", len(k.grids)), shape: shape})
	return k.grids[len(k.grids)-1]
}

// widen and narrow convert between the two types of elements.
func (k *kernel) widen(v *value) *value {
	if k.stored == k.computed {
		return v
	} else if k.isFloat() {
		return k.op(nil, "arith.extf %s : %s to %s", v, k.stored, k.computed)
	}
	return k.op(nil, "arith.%s %s : %s to %s", pick(k.generator, "extsi", "extui"), v, k.stored, k.computed)
}

func (k *kernel) narrow(v *value) *value {
	if k.stored == k.computed {
		return v
	}
	return k.op(nil, "arith.trunc%c %s : %s to %s", k.stored[0], v, k.computed, k.stored)
}

func (k *kernel) literal() *value {
	if k.isFloat() {
		return k.op(nil, "arith.constant %.2f : %s", k.Float64()*3-1, k.computed)
	}
	return k.op(nil, "arith.constant %d : %s", k.between(-9, 99), k.computed)
}

func (k *kernel) arithmetic(floats, integers string, x, y *value) *value {
	if k.isFloat() {
		integers = floats
	}
	return k.op(nil, "arith.%s %s, %s : %s", pick(k.generator, strings.Fields(integers)...), x, y, k.computed)
}

func (k *kernel) isLess(x, y *value) *value {
	if k.isFloat() {
		return k.op(nil, "arith.cmpf %s, %s, %s : %s", pick(k.generator, "olt", "ule", "ogt"), x, y, k.computed)
	}
	return k.op(nil, "arith.cmpi %s, %s, %s : %s", pick(k.generator, "slt", "ule", "sgt"), x, y, k.computed)
}

// formula combines some values, of which there is at least one.
func (k *kernel) formula(terms []*value) *value {
	result := terms[0]
	if k.oneIn(4) {
		result = k.arithmetic("mulf addf", "muli xori", k.literal(), result)
	}
	for _, term := range terms[1:] {
		if k.oneIn(10) {
			result = k.op(nil, "arith.select %s, %s, %s : %s", k.isLess(result, term), pick(k.generator, result, k.literal()), term, k.computed)
		} else {
			result = k.arithmetic("addf addf subf mulf mulf mulf divf maximumf", "addi addi subi muli muli xori andi maxsi minui", result, term)
		}
	}
	return result
}

func (k *kernel) accumulate(sofar, term *value) *value {
	if k.oneIn(3) {
		sofar, term = term, sofar
	}
	return k.arithmetic("addf addf addf addf subf maximumf minimumf", "addi addi addi subi xori maxsi minui", sofar, term)
}

// fromIndex turns a counter into an element.
func (k *kernel) fromIndex(counter fmt.Stringer) *value {
	if k.isFloat() {
		return k.op(nil, "arith.sitofp %s : i32 to %s", k.op(nil, "arith.index_cast %s : index to i32", counter), k.computed)
	}
	return k.op(nil, "arith.index_cast %s : index to %s", counter, k.computed)
}
