package legalize_test

import (
	"fmt"
	"math"
	"strings"

	"github.com/ksc/ksc/ir"
)

// idiom adds some ops that are selected together, which chance alone would seldom put side by side.
func (p *vectorProgram) idiom(like vec) vec {
	like.elem = p.plainElem()
	if like.isFloat() {
		return oneOf(p, p.update, p.fused, p.bounded, p.conjunction, p.blocks, p.carriedMask)(like)
	}
	return oneOf(p, p.update, p.circuit, p.circuit, p.divideEvenly, p.divideEvenly, p.longProduct, p.bitTest, p.conditionalSum, p.conjunction, p.blocks, p.carriedMask)(like)
}

func (p *vectorProgram) update(like vec) vec {
	op := oneOf(p, "add", "sub", "mul", "intr.smin", "intr.umax")
	if like.isFloat() {
		op = oneOf(p, "fadd", "fsub", "fmul", "fdiv")
	}
	mask, x, first := p.operand(like.with(ir.I1)), [...]vec{p.operand(like), p.operand(like)}, p.IntN(2)
	return p.generic(like, "select", "", mask, p.generic(like, op, "", x[first], x[1-first]), x[0])
}

func (p *vectorProgram) fused(like vec) vec {
	like.count *= p.IntN(2)
	x := []vec{p.operand(like), p.operand(like), p.operand(like)}
	for range 1 + p.IntN(2) {
		i := p.IntN(3)
		x[i] = p.generic(like, "fneg", "", x[i])
	}
	return p.generic(like, "intr.fma", "", x...)
}

func (p *vectorProgram) bounded(like vec) vec {
	like.count *= p.IntN(2)
	special := func(int) ir.Int {
		return ir.FloatAttrOf(like.elem.(ir.FloatType), oneOf(p, 0, math.Copysign(0, -1), 1, -1, math.NaN())).Encoding()
	}
	return p.generic(like, "intr."+oneOf(p, "minnum", "maxnum", "minimum", "maximum"), "", p.loaded(like, special), p.fresh(like, special))
}

func (p *vectorProgram) circuit(like vec) vec {
	bits := p.bits(like.elem)
	inputs := []vec{p.operand(like), p.operand(like), p.operand(like), p.number(like, -1),
		p.constant(like, func(int) ir.Int { return bits }), p.constant(like, func(int) ir.Int { return bits.Not() })}
	var gate func(depth int) vec
	gate = func(depth int) vec {
		if depth == 0 {
			return oneOf(p, inputs...)
		}
		return p.generic(like, oneOf(p, "and", "or", "xor"), "", gate(depth-1), gate(p.IntN(depth)))
	}
	return gate(2 + p.IntN(3))
}

func (p *vectorProgram) divideEvenly(like vec) vec {
	divisor := oneOf(p, 3, 7, 10, 14, 127, 1+p.Int64N(1<<(like.width()-1)-1)>>p.IntN(like.width()))
	return p.generic(like, oneOf(p, "sdiv", "udiv", "srem", "urem"), "", p.operand(like), p.number(like, divisor))
}

func (p *vectorProgram) longProduct(like vec) vec {
	like.elem = ir.I64
	factor := func() vec {
		switch p.IntN(4) {
		case 0:
			return p.number(like, p.Int64()>>(30+p.IntN(4))*oneOf[int64](p, 1, -1))
		case 1:
			return p.generic(like, "lshr", "", p.operand(like), p.number(like, 31+p.Int64N(2)))
		}
		return p.generic(like, oneOf(p, "sext", "zext"), "", p.operand(like.with(ir.I32)))
	}
	return p.generic(like, "mul", "", factor(), factor())
}

func (p *vectorProgram) conditionalSum(like vec) vec {
	var term vec
	x, mask := p.operand(like), p.compare(like)
	if p.IntN(2) == 0 {
		term = p.generic(like, "zext", "", mask)
	} else {
		term = p.generic(like, "select", "", mask, p.operand(like), p.number(like, 0))
	}
	sum := p.generic(like, "add", "", x, term)
	if p.IntN(2) == 0 {
		return sum
	}
	return p.generic(like, "select", "", p.compare(like), sum, x)
}

func (p *vectorProgram) bitTest(like vec) vec {
	shared := p.generic(like, "and", "", p.operand(like), oneOf(p, p.operand(like), p.number(like, 4)))
	return p.generic(like.with(ir.I1), "icmp", fmt.Sprintf("predicate = %d : i64", p.IntN(3)), shared, p.number(like, 0))
}

func (p *vectorProgram) conjunction(like vec) vec {
	both := p.generic(like.with(ir.I1), "and", "", p.operand(like.with(ir.I1)), p.compare(like))
	return oneOf(p, both, p.generic(vec{elem: ir.I1}, "intr.vector.reduce."+oneOf(p, "or", "and", "xor"), "", both))
}

// blocks fills a register with loads of 16 bytes, in any order.
func (p *vectorProgram) blocks(like vec) vec {
	block := vec{elem: like.elem, count: 128 / like.width()}
	like.count = block.count * oneOf(p, 2, 4)
	whole := p.def(like, "llvm.mlir.poison : %s", like.t())
	for _, i := range p.Perm(like.count / block.count) {
		whole = p.generic(like, "intr.vector.insert", fmt.Sprintf("pos = %d : i64", i*block.count), whole, p.operand(block))
	}
	return whole
}

// carriedMask takes a mask twice round a loop, where it meets lanes of some width.
func (p *vectorProgram) carriedMask(like vec) vec {
	mask, x, label := p.operand(like.with(ir.I1)), p.operand(like), p.name()[1:]
	yes, no := p.number(vec{elem: ir.I1}, 1), p.number(vec{elem: ir.I1}, 0)
	types := strings.Join([]string{"i1", mask.t(), x.t()}, ", ")
	p.line("llvm.br ^%s(%s, %s, %s : %s)", label, yes.name, mask.name, x.name, types)
	mask.name, x.name = "%m"+label, "%x"+label
	p.line("^%s(%%again%[1]s: i1, %s: %s, %s: %s):", label, mask.name, mask.t(), x.name, x.t())
	x = p.generic(like, "select", "", mask, p.operand(like), x)
	mask = p.generic(mask, oneOf(p, "and", "or", "xor"), "", mask, p.compare(oneOf(p, like, like.with(p.plainElem()))))
	p.line("llvm.cond_br %%again%s, ^%[1]s(%s, %s, %s : %s), ^after%[1]s\n^after%[1]s:", label, no.name, mask.name, x.name, types)
	return x
}
