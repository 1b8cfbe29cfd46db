package mlirgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

// einsums gives the subscripts of the inputs and then of the result. The letter w is a short window, and i+w a sum.
var einsums = []string{
	"i,j i,j", "i,j i,j", "i,j i,j i,j", "i,j i,j i,j", "i,j i i,j", "i,j i i,j", "i,j j i,j", "j,i i,j", "i,j j,i i,j", "j i,j", "i,j", "i i", "i i i",
	"i,j i", "i,j i", "i,j j", "i,j j i", "i,j i j", "i,j i,j i", "i,j ", "i,j,k i,j,k i,j,k", "i,j,k k,j,i", "i,j,k k,i,j", "i,j,k i,j",
	"i,k k,j i,j", "i,k k,j i,j", "i,j j,k i,k", "i,k j,k i,j", "k,i k,j i,j", "i,k k,j j,i", "w,i,k w,k,j w,i,j",
	"i+w,j w,j i,j", "i,j+w w i,j", "i+w,k w,k,j i,j", "i*2+w,j w i,j",
}

// linalgOp writes a linalg.generic. On tensors, it mostly reads the results of earlier ones.
func (k *kernel) linalgOp() {
	for range pick(k.generator, 1, 1, 2, 3) {
		if k.generic(strings.Split(pick(k.generator, einsums...), " ")); !k.onTensors {
			return
		} else if last := k.grids[len(k.grids)-1]; !k.isDynamic && len(last.shape) == 2 && k.oneIn(6) {
			k.flattened(last)
		}
	}
}

func (k *kernel) generic(operands []string) {
	sizes := map[rune]int{'i': k.extents[0], 'j': k.extents[1], 'k': k.extents[2], 'w': k.between(1, 3)}
	loops := filtered([]rune("ijkw"), func(loop rune) bool { return strings.ContainsRune(strings.Join(operands, ""), loop) })
	if k.oneIn(4) {
		k.Shuffle(len(loops), func(i, j int) { loops[i], loops[j] = loops[j], loops[i] })
	}
	shapeOf := func(operand string) []int {
		return lists.Map(strings.FieldsFunc(operand, func(r rune) bool { return r == ',' }), func(subscript string) int {
			size := sizes[rune(subscript[0])]
			if strings.Contains(subscript, "*2") {
				size = 2*size - 1
			}
			if strings.Contains(subscript, "+w") {
				size += sizes['w'] - 1
			}
			return size
		})
	}
	last := len(operands) - 1
	isReduced := func(loop rune) bool { return !strings.ContainsRune(operands[last], loop) }
	reduces := slices.ContainsFunc(loops, isReduced)
	inputs := lists.Map(operands[:last], func(operand string) *grid { return k.gridOf(shapeOf(operand)) })
	destination, isSet := k.destination(shapeOf(operands[last]), reduces)

	names := commas(lists.Map(loops, func(loop rune) string { return string(loop) }))
	header := fmt.Sprintf("linalg.generic {indexing_maps = [%s], iterator_types = [%s]}",
		commas(lists.Map(operands, func(operand string) string { return fmt.Sprintf("affine_map<(%s) -> (%s)>", names, operand) })),
		commas(lists.Map(loops, func(loop rune) string {
			return map[bool]string{false: `"parallel"`, true: `"reduction"`}[isReduced(loop)]
		})))
	k.structured(header, inputs, destination, func(terms []*value, old *value) *value {
		if len(terms) == 0 || k.oneIn(12) {
			terms = append(terms, k.fromIndex(k.op(nil, "linalg.index %d : index", k.IntN(len(loops)))))
		}
		if reduces && len(terms) == 2 && !k.oneIn(4) {
			return k.arithmetic("addf", "addi", old, k.arithmetic("mulf", "muli", terms[0], terms[1]))
		} else if reduces || isSet && k.oneIn(2) {
			return k.accumulate(old, k.formula(terms))
		}
		return k.formula(terms)
	})
}

func (k *kernel) gridOf(shape []int) *grid {
	return k.gridLike(shape, func(g *grid) bool { return slices.Equal(g.shape, shape) })
}

// destination returns a grid to write to, and whether its elements may be read.
func (k *kernel) destination(shape []int, mustBeSet bool) (_ *grid, isSet bool) {
	if !k.onTensors || k.oneIn(4) {
		if g := k.gridOf(shape); k.onTensors || !k.oneIn(3) {
			return g, true
		}
		return k.fillGrid(k.newGrid(shape)), true
	}
	var sizes []string
	if k.isDynamic {
		sizes = lists.Map(shape, k.bound)
	}
	g := &grid{shape: shape, isOwn: true}
	if g.name = k.op(nil, "tensor.empty(%s) : %s", commas(sizes), k.inKernel(g)).name; mustBeSet || k.oneIn(8) {
		return k.fillGrid(g), true
	}
	return g, false
}

func (k *kernel) fillGrid(g *grid) *grid {
	fill := fmt.Sprintf("linalg.fill ins(%s : %s) outs(%s : %s)", k.narrow(k.literal()), k.stored, g.name, k.inKernel(g))
	if !k.onTensors {
		k.line("%s", fill)
		return g
	}
	return &grid{k.op(nil, "%s -> %s", fill, k.inKernel(g)).name, g.shape, true}
}

// structured writes the operands and the body of a linalg.generic.
func (k *kernel) structured(header string, inputs []*grid, destination *grid, compute func(terms []*value, old *value) *value) {
	if len(inputs) > 0 {
		header += fmt.Sprintf(" ins(%s : %s)", commas(lists.Map(inputs, func(g *grid) string { return g.name })), commas(lists.Map(inputs, k.inKernel)))
	}
	header, end := fmt.Sprintf("%s outs(%s : %s) {", header, destination.name, k.inKernel(destination)), "}"
	if k.onTensors {
		k.grids, end = append(k.grids, &grid{k.op(nil, "%s", header).name, destination.shape, true}), "} -> "+k.inKernel(destination)
	} else {
		k.line("%s", header)
	}
	elements := lists.Map(make([]*typ, len(inputs)+1), k.fresh)
	k.line("^bb0(%s):", commas(lists.Map(elements, func(v *value) string { return v.name + ": " + k.stored })))
	k.indent++
	terms := lists.Map(elements, k.widen)
	k.line("linalg.yield %s : %s", k.narrow(compute(slices.Clip(terms[:len(inputs)]), terms[len(inputs)])), k.stored)
	k.indent--
	k.line("%s", end)
}

// flattened computes on a matrix as one row, and makes a matrix of the result.
func (k *kernel) flattened(matrix *grid) {
	row := &grid{shape: []int{matrix.shape[0] * matrix.shape[1]}}
	row.name = k.op(nil, "tensor.collapse_shape %s [[0, 1]] : %s into %s", matrix.name, k.inKernel(matrix), k.inKernel(row)).name
	destination, _ := k.destination(row.shape, false)
	const header = `linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}`
	k.structured(header, []*grid{row}, destination, func(terms []*value, _ *value) *value { return k.formula(append(terms, k.literal())) })
	result := k.grids[len(k.grids)-1]
	result.name = k.op(nil, "tensor.expand_shape %s [[0, 1]] output_shape [%s] : %s into %s", result.name, commas(matrix.shape), k.inKernel(row), k.inKernel(matrix)).name
	result.shape = matrix.shape
}
