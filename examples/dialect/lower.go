package regex

import (
	"crypto/sha256"
	"fmt"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// Lower turns each search into a loop that reads a byte at a time and never goes back.
var Lower = &passes.Pass{
	Name:    "lower-regex",
	Summary: "turn searches into loops",
	Lowers:  []*ir.Dialect{Dialect},
	Creates: []*ir.Dialect{scf.Dialect, memref.Dialect, arith.Dialect},
	New: func() passes.Runner {
		converter := rewrite.NewConverter(nil, rewrite.NewRule(lowerSearch))
		converter.Discards = Dialect // The patterns, once no search needs them.
		return converter.Run
	},
}

// lowerSearch keeps all the states that the automaton may be in as the bits of one integer.
// That is as wide as it needs to be: ksc splits it into registers.
func lowerSearch(c *rewrite.Converter, op SearchOp) error {
	a := automaton{sets: []ByteSet{Range(0, 255)}}
	start := fragment{first: only(0), last: only(0)}
	whole := a.add(op.Pattern())
	if a.err != nil {
		return a.err
	}
	accepting, always := a.concat(start, whole).last, none()
	if !op.AtStart() {
		always = union(start.first, whole.first) // A match may begin at any byte.
	}

	b := &c.Builder
	m := machine{b, ir.IntegerType((len(a.sets) + 63) / 64 * 64)}
	table, length := m.table(c.Root(), a.sets), memref.Len(b, op.Text())
	last := scf.WhileDo(b, []*ir.Value{arith.IntConstant(b, ir.Index, 0), m.constant(start.first)},
		func(carried []*ir.Value) *ir.Value {
			i, state := carried[0], carried[1]
			more := arith.CmpI(b, arith.IntULT, i, length)
			if !op.AtEnd() { // The first match settles it.
				more = arith.AndI(b, more, m.compare(arith.IntEQ, state, accepting))
			}
			if op.AtStart() { // So does having no state left.
				more = arith.AndI(b, more, arith.CmpI(b, arith.IntNE, state, m.constant(none())))
			}
			return more
		},
		func(carried []*ir.Value) []*ir.Value {
			i, state := carried[0], carried[1]
			input := arith.IndexCastUI(b, ir.Index, memref.Load(b, op.Text(), i))
			state = arith.AndI(b, m.follow(state, a.links, always), memref.Load(b, table, input))
			return []*ir.Value{arith.AddI(b, i, arith.IntConstant(b, ir.Index, 1)), state}
		})
	return c.Replace(op.Op, m.compare(arith.IntNE, last[1], accepting))
}

// machine builds arithmetic on sets of states.
type machine struct {
	b    *ir.Builder
	bits ir.IntegerType
}

func (m machine) attribute(s states) ir.IntegerAttr {
	return ir.IntegerAttrOfInt(m.bits, ir.IntOfBig(int(m.bits), s))
}

func (m machine) constant(s states) *ir.Value { return arith.Constant(m.b, m.attribute(s)) }

func (m machine) among(state *ir.Value, s states) *ir.Value {
	return arith.AndI(m.b, state, m.constant(s))
}

// compare compares with zero the part of state that is in s.
func (m machine) compare(predicate arith.IntPredicate, state *ir.Value, s states) *ir.Value {
	return arith.CmpI(m.b, predicate, m.among(state, s), m.constant(none()))
}

// follow returns the states that may come next. Most links lead from one
// state to itself or to the one after, and a mask and a shift serve all of those.
func (m machine) follow(state *ir.Value, links []link, always states) *ir.Value {
	next, stays, advances := m.constant(always), none(), none()
	for _, l := range links {
		to := none().AndNot(l.to, always)
		if from := l.from.BitLen() - 1; l.from.Cmp(only(from)) == 0 {
			for distance, mask := range []states{stays, advances} {
				if to.Bit(from+distance) == 1 {
					mask.SetBit(mask, from, 1)
					to.SetBit(to, from+distance, 0)
				}
			}
		}
		if to.Sign() != 0 {
			taken := arith.Select(m.b, m.compare(arith.IntNE, state, l.from), m.constant(to), m.constant(none()))
			next = arith.OrI(m.b, next, taken)
		}
	}
	next = arith.OrI(m.b, next, m.among(state, stays))
	return arith.OrI(m.b, next, arith.ShLI(m.b, m.among(state, advances), m.constant(only(0))))
}

// table returns a constant array of the states that each byte can enter.
func (m machine) table(function *ir.Op, sets []ByteSet) *ir.Value {
	rows := make([]ir.Attribute, 256)
	for c := range rows {
		row := none()
		for state := range sets {
			if sets[state][c] {
				row.SetBit(row, state, 1)
			}
		}
		rows[c] = m.attribute(row)
	}
	t, contents := ir.MemRefOf(m.bits, 256), ir.DenseOf(ir.TensorOf(m.bits, 256), rows...)
	name := fmt.Sprintf("regex.table.%.16x", sha256.Sum256([]byte(contents.Bytes())))
	function.Request(name, func(b *ir.Builder) { memref.DefineConstant(b, name, contents) })
	return memref.GetGlobal(m.b, t, name)
}
