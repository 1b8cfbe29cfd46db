package legalize_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var pointer = vec{elem: llvm.Ptr}

// step adds an op, mostly on values like one given. It returns nothing for a store.
func (p *vectorProgram) step(like vec) vec {
	arithmetic := oneOf(p, p.integers, p.divide, p.shift)
	if like.isFloat() {
		arithmetic = p.floats
	}
	return oneOf(p, arithmetic, arithmetic, arithmetic, p.compare, p.choose, p.convert, p.convert, p.bitcast,
		p.shuffle, p.shuffle, p.lanes, p.reduce, p.masked, p.masked, p.travel, p.idiom, p.idiom, p.idiom, p.idiom)(like)
}

func (p *vectorProgram) integers(like vec) vec {
	x := p.operand(like)
	switch p.IntN(8) {
	case 0:
		op := oneOf(p, [2]string{"intr.ctpop"}, [2]string{"intr.bitreverse"}, [2]string{"intr.abs", "is_int_min_poison = false"},
			[2]string{"intr.ctlz", "is_zero_poison = false"}, [2]string{"intr.cttz", "is_zero_poison = false"}, [2]string{"freeze"})
		if like.width()%16 == 0 && p.IntN(5) == 0 {
			op = [2]string{"intr.bswap"}
		}
		return p.generic(like, op[0], op[1], x)
	case 1:
		return p.generic(like, oneOf(p, "intr.fshl", "intr.fshr"), "", x, p.operand(like), p.operand(like))
	case 2:
		record := fmt.Sprintf("!llvm.struct<(%s, %s)>", like.t(), like.with(ir.I1).t())
		op := "intr." + oneOf(p, "sadd", "uadd", "ssub", "usub", "smul", "umul") + ".with.overflow"
		both, i := p.def(like, "%s -> %s", genericText(op, "", []vec{x, p.operand(like)}), record), p.IntN(2)
		return p.def([]vec{like, like.with(ir.I1)}[i], "llvm.extractvalue %s[%d] : %s", both.name, i, record)
	}
	return p.generic(like, oneOf(p, "add", "sub", "mul", "mul", "and", "or", "xor", "intr.smin", "intr.smax", "intr.umin", "intr.umax",
		"intr.sadd.sat", "intr.uadd.sat", "intr.ssub.sat", "intr.usub.sat"), "", x, p.operand(like))
}

func (p *vectorProgram) divide(like vec) vec {
	if like.width() == 1 {
		return p.integers(like)
	}
	divisor := p.fresh(like, func(int) ir.Int {
		for {
			if n := p.bits(like.elem); !n.IsZero() && !n.Not().IsZero() {
				return n
			}
		}
	})
	return p.generic(like, oneOf(p, "sdiv", "udiv", "srem", "urem"), "", p.operand(like), divisor)
}

func (p *vectorProgram) shift(like vec) vec {
	amount := func(int) ir.Int {
		return ir.IntOf(like.width(), oneOf(p, p.Int64N(int64(like.width())), int64(like.width()-1)))
	}
	by := p.fresh(like, amount)
	if n := amount(0); p.IntN(2) == 0 {
		by = p.constant(like, func(int) ir.Int { return n })
	}
	return p.generic(like, oneOf(p, "shl", "lshr", "ashr"), "", p.operand(like), by)
}

// numeric replaces the NaNs of a value, whose bits depend on the machine.
func (p *vectorProgram) numeric(x vec) vec {
	if !x.isFloat() {
		return x
	}
	isNumber := p.def(x.with(ir.I1), `llvm.fcmp "ord" %s, %[1]s : %s`, x.name, x.t())
	return p.generic(x, "select", "", isNumber, x, p.number(x, 3))
}

func (p *vectorProgram) floats(like vec) vec {
	x := p.operand(like)
	switch p.IntN(8) {
	case 0, 1:
		return p.generic(like, oneOf(p, "fneg", "intr.fabs", "intr.sqrt", "intr.floor", "intr.ceil", "intr.trunc", "intr.round", "intr.roundeven", "intr.rint"), "", x)
	case 2:
		return p.generic(like, "intr.fma", "", x, p.operand(like), p.operand(like))
	case 3:
		return p.generic(like, "intr.copysign", "", x, p.numeric(p.operand(like)))
	case 4:
		return p.generic(like.with(ir.I1), "intr.is.fpclass", fmt.Sprintf("bit = %d : i32", p.IntN(256)<<2|3*p.IntN(2)), x)
	}
	return p.generic(like, oneOf(p, "fadd", "fsub", "fmul", "fdiv", "intr.minnum", "intr.maxnum", "intr.minimum", "intr.maximum"), "", x, p.operand(like))
}

func (p *vectorProgram) compare(like vec) vec {
	op, predicates := "icmp", 10
	if like.isFloat() {
		op, predicates = "fcmp", 16
	}
	return p.generic(like.with(ir.I1), op, fmt.Sprintf("predicate = %d : i64", p.IntN(predicates)), p.operand(like), p.operand(like))
}

func (p *vectorProgram) choose(like vec) vec {
	condition := p.operand(oneOf(p, like.with(ir.I1), like.with(ir.I1), vec{elem: ir.I1}))
	like = oneOf(p, like, like.with(p.anyElem()))
	return p.generic(like, "select", "", condition, p.operand(like), p.operand(like))
}

func (p *vectorProgram) convert(like vec) vec {
	x, to := p.operand(like), like.with(p.anyElem())
	switch isSigned := p.IntN(2) == 0; {
	case x.isFloat() == to.isFloat() && x.width() == to.width():
		return x
	case x.isFloat() && to.isFloat():
		return p.generic(to, map[bool]string{true: "fpext", false: "fptrunc"}[to.width() > x.width()], "", x)
	case to.isFloat():
		return p.generic(to, oneOf(p, "sitofp", "uitofp"), "", x)
	case x.isFloat():
		op, low, high := "fptoui", 0.0, math.Ldexp(1, to.width())
		if isSigned {
			op, low, high = "fptosi", -high/2, high/2
		}
		within := func(predicate string, bound float64) vec {
			limit := p.constant(x, func(int) ir.Int { return ir.FloatAttrOf(x.elem.(ir.FloatType), bound).Encoding() })
			return p.def(x.with(ir.I1), `llvm.fcmp "%s" %s, %s : %s`, predicate, x.name, limit.name, x.t())
		}
		fits := p.generic(x.with(ir.I1), "and", "", within("ogt", low), within("olt", high))
		return p.generic(to, op, "", p.generic(x, "select", "", fits, x, p.number(x, 0)))
	case to.width() < x.width():
		return p.generic(to, "trunc", "", x)
	}
	return p.generic(to, oneOf(p, "sext", "zext"), "", x)
}

func (p *vectorProgram) bitcast(like vec) vec {
	x, total := p.numeric(p.operand(like)), like.count*like.width()
	to := vec{elem: p.anyElem()}
	if to.count = total / to.width(); total%to.width() != 0 || to.count > 300 {
		if to = (vec{elem: ir.IntegerType(total)}); total > 1024 {
			return x
		}
		return p.generic(like, "bitcast", "", p.generic(to, "mul", "", p.generic(to, "bitcast", "", x), p.number(to, 5)))
	}
	return p.numeric(p.generic(to, "bitcast", "", x))
}

func (p *vectorProgram) shuffle(like vec) vec {
	to, n, k := vec{elem: like.elem, count: oneOf(p, like.count, like.count, oneOf(p, counts...))}, like.count, p.IntN(2*like.count)
	pattern := oneOf(p,
		func(int) int { return p.IntN(2 * n) }, func(int) int { return p.IntN(n) }, func(int) int { return k },
		func(i int) int { return i + k }, func(i int) int { return 2*i + k%2 }, func(i int) int { return i/2 + i%2*n },
		func(i int) int { return i + p.IntN(2)*n }, func(i int) int { return i ^ k })
	picks := make([]string, to.count)
	for i := range picks {
		picks[i] = fmt.Sprint(pattern(i) % (2 * n))
	}
	return p.generic(to, "shufflevector", "mask = array<i32: "+strings.Join(picks, ", ")+">", p.operand(like), p.operand(like))
}

func (p *vectorProgram) lanes(like vec) vec {
	scalar, index := vec{elem: like.elem}, vec{elem: oneOf(p, ir.I32, ir.I64)}
	at := p.fresh(index, func(int) ir.Int { return ir.IntOf(index.width(), p.Int64N(int64(like.count))) })
	switch p.IntN(5) {
	case 0:
		return p.generic(scalar, "extractelement", "", p.operand(like), at)
	case 1:
		none := p.def(like, "llvm.mlir.poison : %s", like.t())
		first := p.generic(like, "insertelement", "", none, p.operand(scalar), p.number(index, 0))
		return p.generic(like, "shufflevector", "mask = array<i32: 0"+strings.Repeat(", 0", like.count-1)+">", first, none)
	case 2:
		return p.generic(like.with(ir.I1), "intr.get.active.lane.mask", "", at, p.fresh(index, func(int) ir.Int { return ir.IntOf(index.width(), p.Int64N(80)) }))
	}
	return p.generic(like, "insertelement", "", p.operand(like), p.operand(scalar), at)
}

func (p *vectorProgram) reduce(like vec) vec {
	const prefix = "intr.vector.reduce."
	scalar := vec{elem: like.elem}
	switch {
	case !like.isFloat():
		return p.generic(scalar, prefix+oneOf(p, "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"), "", p.operand(like))
	case p.IntN(3) == 0:
		return p.generic(scalar, prefix+oneOf(p, "fadd", "fmul"), "", p.operand(scalar), p.operand(like))
	}
	return p.generic(scalar, prefix+oneOf(p, "fmin", "fmax", "fminimum", "fmaximum"), "", p.operand(like))
}

func (p *vectorProgram) masked(like vec) vec {
	const aligned = "alignment = 1 : i32"
	if like.width() < 8 || like.width()&(like.width()-1) != 0 {
		like.elem = p.plainElem()
	}
	mask, data, reads := p.operand(like.with(ir.I1)), p.operand(like), p.IntN(2) == 0
	var address vec
	if reads {
		address = p.memory(like, func(int) ir.Int { return p.bits(like.elem) })
	} else {
		address = p.room(like)
	}
	op, properties := oneOf(p, [2]string{"load", "store"}, [2]string{"expandload", "compressstore"}, [2]string{"gather", "scatter"}), aligned
	switch op[0] {
	case "expandload":
		properties = ""
	case "gather":
		address = p.addresses(address, like)
	}
	if reads {
		return p.generic(like, "intr.masked."+op[0], properties, address, mask, data)
	}
	p.line("%s -> ()", genericText("intr.masked."+op[1], properties, []vec{data, address, mask}))
	return vec{}
}

// addresses returns those of some elements of an array, by way of indices that may be negative.
func (p *vectorProgram) addresses(array, like vec) vec {
	group, middle := oneOf(p, 1, 1, 1, 3), like.count/2
	stride := fmt.Sprintf("!llvm.array<%d x %s>", group, like.elem)
	index := like.with(oneOf(p, plainInts...))
	indices := p.fresh(index, func(int) ir.Int { return ir.IntOf(index.width(), int64((p.IntN(like.count)-middle)/group)) })
	if index.width() < 64 && p.IntN(2) == 0 {
		indices = p.generic(like.with(ir.I64), "sext", "", indices)
	}
	base := p.def(pointer, "llvm.getelementptr %s[%d] : (!llvm.ptr) -> !llvm.ptr, %s", array.name, middle, like.elem)
	all := like.with(llvm.Ptr)
	all = p.def(all, "llvm.getelementptr %s[%s] : (!llvm.ptr, %s) -> %s, %s", base.name, indices.name, indices.t(), all.t(), stride)
	if p.IntN(4) == 0 {
		return p.generic(all, "select", "", p.operand(like.with(ir.I1)), all, p.generic(all, "inttoptr", "", p.generic(like.with(ir.I64), "ptrtoint", "", all)))
	}
	return all
}

// travel takes a value through an aggregate, a branch or a call.
func (p *vectorProgram) travel(like vec) vec {
	x, y, t := p.operand(like), p.operand(like), like.t()
	switch label := p.name()[1:]; p.IntN(3) {
	case 0:
		record := fmt.Sprintf("!llvm.struct<(i8, array<2 x %s>)>", t)
		whole := p.def(like, "llvm.mlir.zero : %s", record)
		whole = p.def(like, "llvm.insertvalue %s, %s[1, 1] : %s", x.name, whole.name, record)
		return p.def(like, "llvm.extractvalue %s[1, 1] : %s", whole.name, record)
	case 1:
		condition := p.loaded(vec{elem: ir.I1}, func(int) ir.Int { return p.bits(ir.I1) })
		p.line("llvm.cond_br %s, ^%s(%s : %s), ^else%[2]s\n^else%[2]s:\nllvm.br ^%[2]s(%[5]s : %[4]s)\n^%[2]s(%%arg%[2]s: %[4]s):", condition.name, label, x.name, t, y.name)
		like.name = "%arg" + label
		return like
	default:
		count := 1 + p.IntN(11)
		params, args := make([]string, count), make([]string, count)
		for i := range params {
			params[i], args[i] = fmt.Sprintf("%%a%d: %s", i, t), oneOf(p, x, y).name
		}
		fmt.Fprintf(&p.globals, "llvm.func @%s(%s) -> %s attributes {no_inline} {\nllvm.return %%a%d : %[3]s\n}\n", label, strings.Join(params, ", "), t, p.IntN(count))
		return p.def(like, "llvm.call @%s(%s) : (%s) -> %s", label, strings.Join(args, ", "), t+strings.Repeat(", "+t, count-1), t)
	}
}
