package mlirgen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/ksc/ksc/ir/lists"
)

// finishKernel puts the function round the ops that have been written. Of its tensors it returns those
// that nothing has read, and a few more. Some of its memrefs become temporaries.
func (k *kernel) finishKernel() {
	code := k.text
	k.text = nil
	var temporaries []*grid
	for _, g := range k.grids {
		switch {
		case g.isOwn && (len(regexp.MustCompile(g.name+`\b`).FindAll(code, 2)) < 2 || k.oneIn(8)):
			k.results = append(k.results, g)
		case !k.onTensors && !k.isDynamic && k.oneIn(8):
			g.isOwn, temporaries = true, append(temporaries, g)
			k.line("%s = memref.alloc() : %s", g.name, k.inKernel(g))
			k.fillGrid(g)
		}
	}
	k.text = append(k.text, code...)
	for _, g := range temporaries {
		k.line("memref.dealloc %s : %s", g.name, k.inKernel(g))
	}
	if len(k.results) == 0 {
		k.line("return")
	} else {
		k.line("return %s : %s", commas(lists.Map(k.results, func(g *grid) string { return g.name })), commas(lists.Map(k.results, k.inKernel)))
	}
	parameters := lists.Map(k.parameters(), func(g *grid) string { return g.name + ": " + k.inKernel(g) })
	for i := range k.bounds {
		parameters = append(parameters, fmt.Sprintf("%%n%d: index", i))
	}
	fmt.Fprintf(&k.module, "func.func %s@kernel(%s) -> (%s) %s{\n%s}\n", pick(k.generator, "", "private ", "private "),
		commas(parameters), commas(lists.Map(k.results, k.inKernel)), pick(k.generator, "", "attributes {no_inline} "), k.text)
}

func (k *kernel) parameters() []*grid {
	return filtered(k.grids, func(g *grid) bool { return !g.isOwn })
}

func (g *grid) size() int {
	size := 1
	for _, n := range g.shape {
		size *= n
	}
	return size
}

// writeMain fills the parameters, calls the kernel, and prints a digest of each array.
func (k *kernel) writeMain() {
	k.define("func.func @main()", func() {
		var arguments, buffers []string
		if k.onTensors {
			arguments = lists.Map(k.parameters(), k.tensorArgument)
		} else {
			arguments, buffers = k.memrefArguments()
		}
		types := lists.Map(k.parameters(), k.inKernel)
		for _, n := range k.bounds {
			arguments, types = append(arguments, k.number(n).name), append(types, "index")
		}
		results := k.ops(make([]*typ, len(k.results)), "func.call @kernel(%s) : (%s) -> (%s)", commas(arguments), commas(types), commas(lists.Map(k.results, k.inKernel)))
		for i, g := range k.results {
			k.printDigest(g.shape, func(indices []*value) *value {
				return k.op(nil, "tensor.extract %s[%s] : %s", results[i], commas(indices), k.inKernel(g))
			})
		}
		for i, buffer := range buffers {
			whole := k.view(buffer, 0, []int{k.bufferSizes[i]})
			k.printDigest([]int{k.bufferSizes[i]}, func(indices []*value) *value {
				return k.op(nil, "memref.load %s[%s] : %s", whole, indices[0], k.typeOf([]int{k.bufferSizes[i]}, false))
			})
			k.line("memref.dealloc %s : memref<?xi8>", buffer)
		}
		k.line("return")
	})
}

// noise returns an element that varies with an index. A float is small and inexact.
func (k *kernel) noise(index *value) *value {
	word := func(n int) *value { return k.op(nil, "arith.constant %d : i64", n) }
	x := k.op(nil, "arith.addi %s, %s : i64", k.op(nil, "arith.index_cast %s : index to i64", index), word(k.between(1000, 9999)))
	x = k.op(nil, "arith.shrsi %s, %s : i64", k.op(nil, "arith.muli %s, %s : i64", k.op(nil, "arith.muli %s, %s : i64", x, x), word(0x2545F4914F6CDD1D)), word(48))
	if k.isFloat() {
		return k.op(nil, "arith.mulf %s, %s : %s", k.op(nil, "arith.sitofp %s : i64 to %s", x, k.stored), k.op(nil, "arith.constant 4.1e-5 : %s", k.stored), k.stored)
	} else if k.stored == "i64" {
		return x
	}
	return k.op(nil, "arith.trunci %s : i64 to %s", x, k.stored)
}

func (k *kernel) tensorArgument(g *grid) string {
	static := k.typeOf(g.shape, false)
	made := k.op(nil, "tensor.generate {")
	indices := lists.Map(g.shape, func(int) *value { return k.fresh(nil) })
	k.line("^bb0(%s):", commas(lists.Map(indices, func(v *value) string { return v.name + ": index" })))
	position := k.number(0)
	for _, index := range indices {
		position = k.op(nil, "arith.addi %s, %s : index", k.op(nil, "arith.muli %s, %s : index", position, k.number(97)), index)
	}
	k.line("tensor.yield %s : %s", k.noise(position), k.stored)
	k.line("} : %s", static)
	return k.op(nil, "tensor.cast %s : %s to %s", made, static, k.inKernel(g)).name
}

// memrefArguments gives each parameter a buffer, or if they may overlap, now and then a place in that of the one before.
func (k *kernel) memrefArguments() (arguments, buffers []string) {
	type placement struct{ buffer, offset int }
	var places []placement
	for i, g := range k.parameters() {
		place := placement{len(k.bufferSizes), 0}
		if i > 0 && k.overlaps && k.oneIn(2) {
			before := k.parameters()[i-1].size()
			place = placement{place.buffer - 1, places[i-1].offset + pick(k.generator, 0, 0, 1, k.IntN(20), k.IntN(before), before-1, before)}
		} else {
			k.bufferSizes = append(k.bufferSizes, 0)
		}
		places, k.bufferSizes[place.buffer] = append(places, place), max(k.bufferSizes[place.buffer], place.offset+g.size())
	}
	for _, size := range k.bufferSizes {
		buffer := k.op(nil, "memref.alloc(%s) : memref<?xi8>", k.number(size*k.storedBits()/8)).name
		whole := k.view(buffer, 0, []int{size})
		i := k.fresh(nil)
		k.line("scf.for %s = %s to %s step %s {", i, k.number(0), k.number(size), k.number(1))
		k.line("memref.store %s, %s[%s] : %s", k.noise(i), whole, i, k.typeOf([]int{size}, false))
		k.line("}")
		buffers = append(buffers, buffer)
	}
	for i, g := range k.parameters() {
		view := k.view(buffers[places[i].buffer], places[i].offset, g.shape)
		arguments = append(arguments, k.op(nil, "memref.cast %s : %s to %s", view, k.typeOf(g.shape, false), k.inKernel(g)).name)
	}
	return arguments, buffers
}

func (k *kernel) storedBits() int {
	bits, _ := strconv.Atoi(k.stored[1:])
	return bits
}

func (k *kernel) view(buffer string, offset int, shape []int) *value {
	return k.op(nil, "memref.view %s[%s][] : memref<?xi8> to %s", buffer, k.number(offset*k.storedBits()/8), k.typeOf(shape, false))
}

// printDigest prints a number that depends on every element of an array, but not on which NaN one is.
func (k *kernel) printDigest(shape []int, element func(indices []*value) *value) {
	factor, bits := k.op(nil, "arith.constant 1000003 : i64"), fmt.Sprint("i", k.storedBits())
	var digest func(sum *value, indices []*value) *value
	digest = func(sum *value, indices []*value) *value {
		if len(indices) < len(shape) {
			i, sofar := k.fresh(nil), k.fresh(nil)
			result := k.op(nil, "scf.for %s = %s to %s step %s iter_args(%s = %s) -> i64 {", i, k.number(0), k.number(shape[len(indices)]), k.number(1), sofar, sum)
			k.line("scf.yield %s : i64", digest(sofar, append(slices.Clip(indices), i)))
			k.line("}")
			return result
		}
		x := element(indices)
		if k.isFloat() {
			isNaN := k.op(nil, "arith.cmpf uno, %s, %s : %s", x, x, k.stored)
			x = k.op(nil, "arith.select %s, %s, %s {%s} : %s", isNaN, k.op(nil, "arith.constant 7.0 : %s", k.stored), x, Guard, k.stored)
			x = k.op(nil, "arith.bitcast %s : %s to %s", x, k.stored, bits)
		}
		if bits != "i64" {
			x = k.op(nil, "arith.extui %s : %s to i64", x, bits)
		}
		return k.op(nil, "arith.addi %s, %s : i64", k.op(nil, "arith.muli %s, %s : i64", sum, factor), x)
	}
	k.line("vector.print %s : i64", digest(factor, nil))
}
