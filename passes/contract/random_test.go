package contract_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A body takes elements %a, %b and %c and a scalar %s, and gives %r. In it I and O are the types of the inputs and the result.
type body struct {
	in, out string
	text    string
}

var bodies = []body{
	{"f32", "f32", "%p = arith.mulf %a, %b : O\n%r = arith.addf %c, %p : O"},
	{"f32", "f32", "%p = arith.mulf %a, %b : O\n%r = arith.addf %c, %p : O"},
	{"f64", "f64", "%p = arith.mulf %a, %b : O\n%r = arith.addf %c, %p : O"},
	{"f64", "f64", "%q = arith.mulf %s, %a : O\n%p = arith.mulf %q, %b : O\n%r = arith.subf %c, %p : O"},
	{"f32", "f32", "%p = arith.addf %a, %b : O\n%r = arith.minimumf %c, %p : O"},
	{"f32", "f32", "%d = arith.subf %a, %b : O\n%p = arith.mulf %d, %d : O\n%r = arith.addf %p, %c : O"},
	{"f32", "f64", "%x = arith.extf %a : I to O\n%y = arith.extf %b : I to O\n%p = arith.mulf %x, %y : O\n%r = arith.addf %c, %p : O"},
	{"f32", "f32", "%h = arith.constant 0.75 : O\n%l = arith.cmpf olt, %a, %b : O\n%k = arith.mulf %c, %h : O\n%p = arith.select %l, %a, %s : O\n%r = arith.addf %k, %p : O"},
	{"f32", "f32", "%r = arith.addf %c, %a : O"},
	{"f64", "f64", "%r = arith.maximumf %c, %a : O"},
	{"i8", "i32", "%x = arith.extsi %a : I to O\n%y = arith.extui %b : I to O\n%p = arith.muli %x, %y : O\n%r = arith.addi %c, %p : O"},
	{"i16", "i32", "%x = arith.extsi %a : I to O\n%y = arith.extsi %b : I to O\n%p = arith.muli %x, %y : O\n%r = arith.addi %c, %p : O"},
	{"i32", "i32", "%p = arith.muli %a, %b : O\n%r = arith.addi %c, %p : O"},
	{"i64", "i64", "%p = arith.muli %a, %b : O\n%r = arith.addi %c, %p : O"},
	{"i8", "i8", "%r = arith.addi %c, %a : O"},
}

// support defines, for each type, functions that make an array of noise and that print a hash of one.
func support() string {
	var text strings.Builder
	for _, t := range []string{"f32", "f64", "i8", "i16", "i32", "i64"} {
		from, bits := "arith.trunci %h : i64 to T", "%u = arith.extui %x : T to i64"
		switch t {
		case "i64":
			from, bits = "arith.ori %h, %h : T", "%u = arith.ori %x, %x : T"
		case "f32":
			from, bits = "arith.sitofp %h : i64 to T", "%w = arith.bitcast %x : T to i32\n%u = arith.extui %w : i32 to i64"
		case "f64":
			from, bits = "arith.sitofp %h : i64 to T", "%u = arith.bitcast %x : T to i64"
		}
		text.WriteString(strings.ReplaceAll(`
func.func private @noise_T(%n: index, %seed: i64) -> memref<?xT> attributes {no_inline} {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %times = arith.constant 6364136223846793005 : i64
  %shift = arith.constant 37 : i64
  %m = memref.alloc(%n) : memref<?xT>
  scf.for %i = %0 to %n step %1 iter_args(%state = %seed) -> i64 {
    %p = arith.muli %state, %times : i64
    %next = arith.addi %p, %shift : i64
    %h = arith.shrsi %next, %shift : i64
    %x = `+from+`
    memref.store %x, %m[%i] : memref<?xT>
    scf.yield %next : i64
  }
  return %m : memref<?xT>
}
func.func private @print_T(%m: memref<?xT>) attributes {no_inline} {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %times = arith.constant 1099511628211 : i64
  %n = memref.dim %m, %0 : memref<?xT>
  %hash = scf.for %i = %0 to %n step %1 iter_args(%sofar = %times) -> i64 {
    %x = memref.load %m[%i] : memref<?xT>
    `+bits+`
    %p = arith.muli %sofar, %times : i64
    %next = arith.addi %p, %u : i64
    scf.yield %next : i64
  }
  vector.print %hash : i64
  return
}`, "T", t))
	}
	return text.String()
}

// A dimension is one of an operand.
type dimension struct {
	subscript string
	size      int
	isDynamic bool
}

// A shape is the loops of an op, and the dimensions of its two inputs, its result, and an array that the ops next to it read.
type shape struct {
	iterators []string
	operands  [4][]dimension
}

// randomShape returns one with about so many points at most.
func randomShape(r *rand.Rand, points int) (s shape) {
	const left, right, batch, sum, window = 0, 1, 2, 3, 4
	roles := [][]int{{left, right, sum}, {left, right, sum}, {left, right, sum, window}, {left, batch, window}, {left, left, window, window}, {left, left, window, window}}[r.IntN(6)]
	for range r.IntN(3) {
		roles = append(roles, r.IntN(5))
	}
	sizes, product := make([]int, len(roles)), 1
	for _, i := range r.Perm(len(roles)) {
		limit := []int{3, 9, 40, 70, 150, 700}[r.IntN(6)]
		if roles[i] == window {
			limit = 3
		}
		if sizes[i] = 2 + r.IntN(max(min(limit, points/product/2), 1)); r.IntN(4) == 0 && sizes[i] > 16 {
			sizes[i] &^= 15
		} else if r.IntN(20) == 0 {
			sizes[i] = 1
		}
		product *= sizes[i]
	}
	s.iterators = make([]string, len(roles))
	dynamicPercent := []int{0, 0, 40, 100}[r.IntN(4)]
	for i, loop := range r.Perm(len(roles)) {
		d := dimension{fmt.Sprint("d", loop), sizes[i], r.IntN(100) < dynamicPercent}
		if s.iterators[loop] = `"parallel"`; roles[i] >= sum {
			s.iterators[loop] = `"reduction"`
		}
		for _, operand := range [][]int{left: {0, 2}, right: {1, 2}, batch: {0, 1, 2}, sum: {0, 1}, window: {1}}[roles[i]] {
			s.operands[operand] = append(s.operands[operand], d)
		}
		if roles[i] == window {
			over := &s.operands[0][r.IntN(len(s.operands[0]))]
			stride, dilation := []int{1, 1, 2, 2, 3}[r.IntN(5)], 1+r.IntN(2)
			reach, step := (d.size-1)*dilation, fmt.Sprintf("+ %s * %d", d.subscript, dilation)
			if r.IntN(4) == 0 {
				step = fmt.Sprintf("- %s * %d + %d", d.subscript, dilation, reach)
			}
			*over = dimension{fmt.Sprintf("(%s) * %d %s", over.subscript, stride, step), (over.size-1)*stride + reach + 1, over.isDynamic || d.isDynamic}
		}
	}
	for _, dimensions := range s.operands {
		if r.IntN(2) == 0 {
			r.Shuffle(len(dimensions), func(i, j int) { dimensions[i], dimensions[j] = dimensions[j], dimensions[i] })
		}
	}
	for _, i := range r.Perm(len(s.operands[2]))[r.IntN(len(s.operands[2])):] {
		d := s.operands[2][i]
		s.operands[3] = append(s.operands[3], dimension{fmt.Sprint("d", i), d.size, d.isDynamic})
	}
	return s
}

func subscriptsOf(dimensions []dimension) string {
	var subscripts []string
	for _, d := range dimensions {
		subscripts = append(subscripts, d.subscript)
	}
	return strings.Join(subscripts, ", ")
}

// A view is an operand in a buffer that ends with its last element.
type view struct {
	memRefType, cast string
	length           int
}

func randomView(r *rand.Rand, dimensions []dimension, element string) view {
	isStrided, hidesStrides := r.IntN(3) == 0, r.IntN(2) == 0
	stride, offset := 1, 0
	if isStrided {
		stride, offset = 1+r.IntN(6)/5, r.IntN(4)
	}
	var shape, exactShape string
	var sizes, strides, shownStrides []string
	length := offset + 1
	for _, d := range slices.Backward(dimensions) {
		size, shown, shownStride := strconv.Itoa(d.size), strconv.Itoa(d.size), strconv.Itoa(stride)
		if d.isDynamic {
			shown = "?"
		}
		if hidesStrides {
			shownStride = "?"
		}
		shape, exactShape = shown+"x"+shape, size+"x"+exactShape
		sizes, strides, shownStrides = slices.Insert(sizes, 0, size), slices.Insert(strides, 0, strconv.Itoa(stride)), slices.Insert(shownStrides, 0, shownStride)
		length, stride = length+(d.size-1)*stride, stride*d.size
		if isStrided {
			stride += r.IntN(3)
		}
	}
	t := "memref<" + shape + element + ">"
	if isStrided {
		t = fmt.Sprintf("memref<%s%s, strided<[%s], offset: ?>>", shape, element, strings.Join(shownStrides, ", "))
	}
	exact := fmt.Sprintf("memref<%s%s, strided<[%s], offset: %d>>", exactShape, element, strings.Join(strides, ", "), offset)
	return view{t, fmt.Sprintf("%%exactN = memref.reinterpret_cast %%bufferN to offset: [%d], sizes: [%s], strides: [%s] : memref<?x%s> to %s\n%%viewN = memref.cast %%exactN : %[5]s to %s\n",
		offset, strings.Join(sizes, ", "), strings.Join(strides, ", "), element, exact, t), length}
}

// randomCase returns a function @caseN that runs a random op and prints a hash of its result's whole buffer.
func randomCase(seed, points int) string {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	s, b := randomShape(r, points), bodies[r.IntN(len(bodies))]
	var loops, maps, types []string
	for i := range s.iterators {
		loops = append(loops, fmt.Sprint("d", i))
	}
	var setUp, tearDown string
	for i, dimensions := range s.operands {
		element := []string{b.in, b.in, b.out, b.out}[i]
		v := randomView(r, dimensions, element)
		maps, types = append(maps, fmt.Sprintf("affine_map<(%s) -> (%s)>", strings.Join(loops, ", "), subscriptsOf(dimensions))), append(types, v.memRefType)
		setUp += strings.ReplaceAll(fmt.Sprintf("%%lengthN = arith.constant %d : index\n%%seedN = arith.constant %d : i64\n"+
			"%%bufferN = call @noise_%s(%%lengthN, %%seedN) : (index, i64) -> memref<?x%[3]s>\n%s", v.length, r.Int32(), element, v.cast), "N", strconv.Itoa(i))
		tearDown += fmt.Sprintf("memref.dealloc %%buffer%d : memref<?x%s>\n", i, element)
	}
	scalar, kind := "3", "i"
	if b.out[0] == 'f' {
		scalar, kind = "0.3", "f"
	}
	stage := func(text string) string {
		return fmt.Sprintf("linalg.generic {indexing_maps = [affine_map<(%s) -> (%s)>, affine_map<(%[1]s) -> (%[1]s)>], iterator_types = [%[3]s]}"+
			" ins(%%w : TW) outs(%%z : TZ) {\n^bb0(%%a: O, %%c: O):\n%s\nlinalg.yield %%r : O\n}\n", strings.Join(loops[:len(s.operands[2])], ", "),
			subscriptsOf(s.operands[3]), strings.Repeat(`, "parallel"`, len(s.operands[2]))[2:], strings.ReplaceAll(text, "K", kind))
	}
	stages := []string{"", "", "linalg.fill ins(%s : O) outs(%z : TZ)\n", stage("%r = arith.mulK %a, %s : O"), stage("%p = arith.mulK %c, %s : O\n%r = arith.subK %p, %a : O")}
	before, after := stages[r.IntN(5)], []string{"", "", stages[4], stages[4] + stages[4]}[r.IntN(4)]
	return strings.NewReplacer("TW", types[3], "TX", types[0], "TY", types[1], "TZ", types[2], "I", b.in, "O", b.out, "#", strconv.Itoa(seed)).Replace(`
func.func private @kernel#(%lhs: TX, %rhs: TY, %z: TZ, %w: TW, %s: O) attributes {no_inline} {
` + before + `
linalg.generic {indexing_maps = [` + strings.Join(maps[:3], ", ") + `], iterator_types = [` + strings.Join(s.iterators, ", ") + `]}
  ins(%lhs, %rhs : TX, TY) outs(%z : TZ) {
^bb0(%a: I, %b: I, %c: O):
` + b.text + `
linalg.yield %r : O
}
` + after + `return
}
func.func private @case#() attributes {no_inline} {
` + setUp + `%s = arith.constant ` + scalar + ` : O
call @kernel#(%view0, %view1, %view2, %view3, %s) : (TX, TY, TZ, TW, O) -> ()
call @print_O(%buffer2) : (memref<?xO>) -> ()
` + tearDown + `return
}`)
}

// randomProgram returns one that prints a line for each of some seeds.
func randomProgram(first, count, points int) string {
	var text, calls strings.Builder
	for seed := first; seed < first+count; seed++ {
		text.WriteString(randomCase(seed, points))
		fmt.Fprintf(&calls, "call @case%d() : () -> ()\n", seed)
	}
	return support() + text.String() + "\nfunc.func @main() {\n" + calls.String() + "return\n}\n"
}
