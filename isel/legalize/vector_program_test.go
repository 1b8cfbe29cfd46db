package legalize_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/ksc/ksc/ir"
)

// A vectorProgram is random functions on vectors. They have no poison, and each writes some of its values out.
type vectorProgram struct {
	*rand.Rand
	globals, body, calls strings.Builder
	names                int
	outputs              []output // Of all the functions, in order.

	// These describe the function in hand.
	start int // Where it starts in body.
	count int
	pool  []vec
	used  int // Bytes of output.
}

// A vec is a value. With a count of zero it is a scalar.
type vec struct {
	name  string
	elem  ir.Type
	count int
}

func (v vec) t() string {
	if v.count == 0 {
		return v.elem.String()
	}
	return fmt.Sprintf("vector<%dx%s>", v.count, v.elem)
}

func (v vec) with(elem ir.Type) vec { return vec{elem: elem, count: v.count} }
func (v vec) width() int            { return ir.BitWidth(v.elem) }
func (v vec) isFloat() bool         { return ir.IsA[ir.FloatType](v.elem) }
func (v vec) bytes() int            { return (max(v.count, 1)*v.width() + 7) / 8 }

type output struct {
	vec
	size       int // With the bytes after it, which must stay as they were.
	start, end int // Of its function's text.
}

var (
	plainInts = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I32, ir.I64}
	intElems  = append([]ir.Type{ir.I1, ir.IntegerType(2), ir.IntegerType(4), ir.IntegerType(13), ir.IntegerType(24), ir.IntegerType(40), ir.IntegerType(100)}, append(plainInts, plainInts...)...)
	floats    = []ir.Type{ir.F32, ir.F32, ir.F64, ir.F64, ir.F16, ir.BF16}
	counts    = []int{1, 2, 3, 4, 4, 5, 7, 8, 8, 12, 16, 16, 17, 24, 32, 33, 64, 70}
)

func oneOf[T any](p *vectorProgram, choices ...T) T { return choices[p.IntN(len(choices))] }

func (p *vectorProgram) anyElem() ir.Type { return oneOf(p, oneOf(p, intElems, floats)...) }

func (p *vectorProgram) plainElem() ir.Type { return oneOf(p, oneOf(p, plainInts, floats)...) }

func (p *vectorProgram) name() string {
	p.names++
	return fmt.Sprintf("%%v%d", p.names)
}

func (p *vectorProgram) line(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

// def adds an op whose result is like some value.
func (p *vectorProgram) def(like vec, format string, args ...any) vec {
	like.name = p.name()
	p.line("%s = %s", like.name, fmt.Sprintf(format, args...))
	return like
}

// generic adds an op in the generic form.
func (p *vectorProgram) generic(like vec, op, properties string, operands ...vec) vec {
	return p.def(like, "%s -> %s", genericText(op, properties, operands), like.t())
}

func genericText(op, properties string, operands []vec) string {
	var names, types []string
	for _, v := range operands {
		names, types = append(names, v.name), append(types, v.t())
	}
	text := fmt.Sprintf(`"llvm.%s"(%s) <{%s}> : (%s)`, op, strings.Join(names, ", "), properties, strings.Join(types, ", "))
	return strings.ReplaceAll(text, " <{}>", "")
}

func (p *vectorProgram) bits(elem ir.Type) ir.Int {
	float, ok := elem.(ir.FloatType)
	if !ok {
		return randomInt(p.Rand, ir.BitWidth(elem))
	}
	x := oneOf(p, p.NormFloat64()*math.Exp2(float64(p.IntN(40)-10)), float64(p.IntN(9)-4)/2, float64(p.IntN(200)-100),
		oneOf(p, math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e-40, 6e-8, 0.5-0x1p-25, 0x1p-54-0.5, 0x1p23+1, 0x1p52+1, 65520, 1<<31, 1<<63))
	return ir.FloatAttrOf(float, x).Encoding()
}

func (p *vectorProgram) constant(like vec, bits func(i int) ir.Int) vec {
	elements := make([]ir.Attribute, max(like.count, 1))
	for i := range elements {
		elements[i] = ir.NumberOf(like.elem, bits(i))
	}
	value := elements[0]
	if like.count > 0 {
		value = ir.DenseOf(ir.VectorOf(like.elem, int64(like.count)), elements...)
	}
	return p.def(like, "llvm.mlir.constant(%s) : %s", ir.AttrString(value), like.t())
}

func (p *vectorProgram) number(like vec, n int64) vec {
	return p.constant(like, func(int) ir.Int {
		if float, ok := like.elem.(ir.FloatType); ok {
			return ir.FloatAttrOf(float, float64(n)).Encoding()
		}
		return ir.IntOf(like.width(), n)
	})
}

// memory returns the address of some elements that the compiler cannot see.
func (p *vectorProgram) memory(like vec, bits func(i int) ir.Int) vec {
	var data []byte
	if like.width()%8 == 0 {
		for i := range max(like.count, 1) {
			data = bits(i).AppendBytes(data)
		}
	} else {
		data = make([]byte, like.bytes())
		for i := range max(like.count, 1) {
			for j, lane := 0, bits(i).BigUnsigned(); j < like.width(); j++ {
				data[(i*like.width()+j)/8] |= byte(lane.Bit(j)) << ((i*like.width() + j) % 8)
			}
		}
	}
	name := "@" + p.name()[1:]
	fmt.Fprintf(&p.globals, `llvm.mlir.global internal %s("`, name)
	for _, b := range data {
		fmt.Fprintf(&p.globals, `\%02X`, b)
	}
	p.globals.WriteString("\")\n")
	return p.def(pointer, "llvm.mlir.addressof %s : !llvm.ptr", name)
}

func (p *vectorProgram) loaded(like vec, bits func(i int) ir.Int) vec {
	return p.def(like, "llvm.load %s {alignment = 1} : !llvm.ptr -> %s", p.memory(like, bits).name, like.t())
}

// fresh returns a new value with some elements, which may be a constant.
func (p *vectorProgram) fresh(like vec, bits func(i int) ir.Int) vec {
	switch first := bits(0); p.IntN(6) {
	case 0:
		return p.constant(like, func(int) ir.Int { return first })
	case 1:
		return p.constant(like, bits)
	}
	return p.loaded(like, bits)
}

// operand returns an earlier value of some type, or a new one.
func (p *vectorProgram) operand(like vec) vec {
	for i := len(p.pool) - 1; i >= 0; i-- {
		if v := p.pool[i]; v.elem == like.elem && v.count == like.count && p.IntN(3) > 0 {
			return v
		}
	}
	if like.elem == ir.I1 && like.count > 0 {
		switch run := oneOf(p, p.IntN(like.count+1), like.count); p.IntN(4) {
		case 0:
			return p.fresh(like, func(i int) ir.Int { return ir.IntOf(1, int64(i-run)>>63) })
		case 1, 2:
			return p.compare(like.with(p.anyElem()))
		}
	}
	return p.fresh(like, func(int) ir.Int { return p.bits(like.elem) })
}

// room returns the address of the next output.
func (p *vectorProgram) room(like vec) vec {
	size := like.bytes() + 8
	p.outputs = append(p.outputs, output{vec: like, size: size})
	p.used += size
	return p.def(pointer, "llvm.getelementptr %%out[%d] : (!llvm.ptr) -> !llvm.ptr, i8", p.used-size)
}

func (p *vectorProgram) observe(v vec) {
	if v.width()*max(v.count, 1)%8 != 0 { // The rest of the last byte would be undefined.
		v = p.generic(v.with(ir.IntegerType((v.width()+7)&^7)), "zext", "", v)
	}
	p.line("llvm.store %s, %s {alignment = 1} : %s, !llvm.ptr", v.name, p.room(v).name, v.t())
}

func (p *vectorProgram) function(number int) {
	p.start, p.count, p.pool, p.used = p.body.Len(), oneOf(p, counts...), nil, 0
	first := len(p.outputs)
	p.line("llvm.func @f%d(%%out: !llvm.ptr) attributes {no_inline} {", number)
	for steps := 1 + p.IntN(6); steps > 0; steps-- {
		like := vec{elem: p.anyElem(), count: p.count}
		if len(p.pool) > 0 && p.IntN(3) > 0 {
			like = p.pool[len(p.pool)-1]
			like.count = max(like.count, 1)
		}
		if v := p.step(like); v.name != "" {
			if p.pool = append(p.pool, v); steps == 1 || p.IntN(2) == 0 {
				p.observe(v)
			}
		}
	}
	p.line("llvm.return\n}")
	for i := first; i < len(p.outputs); i++ {
		p.outputs[i].start, p.outputs[i].end = p.start, p.body.Len()
	}
	fmt.Fprintf(&p.calls, `%%n%[1]d = llvm.mlir.constant(%[2]d : i64) : i64
		%%m%[1]d = llvm.call @memset(%%out, %%fill, %%n%[1]d) : (!llvm.ptr, i32, i64) -> !llvm.ptr
		llvm.call @f%[1]d(%%out) : (!llvm.ptr) -> ()
		llvm.call @emit(%%out, %%n%[1]d) : (!llvm.ptr, i64) -> ()
		`, number, p.used)
}

func newVectorProgram(seed uint64, functions int) (p *vectorProgram, text string) {
	p = &vectorProgram{Rand: rand.New(rand.NewPCG(seed, 11))}
	for i := range functions {
		p.function(i)
	}
	return p, p.globals.String() + p.body.String() + `llvm.func @emit(!llvm.ptr, i64)
		llvm.func @memset(!llvm.ptr, i32, i64) -> !llvm.ptr
		llvm.func @run() {
			%size = llvm.mlir.constant(65536 : i64) : i64
			%out = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
			%fill = llvm.mlir.constant(42 : i32) : i32
		` + p.calls.String() + "llvm.return\n}"
}
