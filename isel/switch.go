package isel

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A run of cases gets a jump table if it has minTableCases, and they fill at least one
// entry in maxTableSpread.
const (
	minTableCases  = 4
	maxTableSpread = 4
)

type switchCase struct {
	value int64
	edge  *ir.Edge
}

// A jumpTable is filled in once the blocks have labels.
type jumpTable struct {
	address asm.Mem
	edges   []int32 // For each entry, which edge of its block it takes.
}

// A search finds the case that equals the integer in key.
type search struct {
	*Selector
	key       asm.Reg
	otherwise exit
}

func (s *Selector) selectSwitch(op *ir.Op) {
	sw := llvm.SwitchOp{Op: op}
	edges := sw.CaseDestinations()
	if len(edges) == 0 {
		s.selectBr(op)
		return
	}
	cases := make([]switchCase, len(edges))
	for i := range edges {
		cases[i] = switchCase{sw.Case(i).Signed(), &edges[i]}
	}
	slices.SortStableFunc(cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	cases = slices.CompactFunc(cases, func(a, b switchCase) bool { return a.value == b.value })

	// The default has a block of its own, so that its arguments are passed in one place.
	otherwise := s.Func.NewBlock()
	search{s, s.Extended(sw.Value(), true), exit{block: otherwise}}.among(clusters(cases))
	s.startBlock(otherwise)
	s.selectBr(op)
}

// span returns how far the last case is above the first.
func span(cases []switchCase) uint64 { return uint64(cases[len(cases)-1].value - cases[0].value) }

// clusters divides sorted cases into dense runs and single cases.
func clusters(cases []switchCase) (runs [][]switchCase) {
	isDense := func(n int) bool { return span(cases[:n]) < uint64(n*maxTableSpread) }
	for len(cases) > 0 {
		n := len(cases)
		if !isDense(n) {
			for n = 1; isDense(n + 1); {
				n++
			}
		}
		if n < minTableCases {
			n = 1
		}
		runs, cases = append(runs, cases[:n]), cases[n:]
	}
	return runs
}

// among halves the runs until so few are left that it is as quick to try each.
func (s search) among(runs [][]switchCase) {
	const triedInTurn = 3
	if half := len(runs) / 2; len(runs) > triedInTurn {
		low, high := s.Func.NewBlock(), s.Func.NewBlock()
		s.fork(arith.IntSLT, s.key, runs[half][0].value, exit{block: low}, exit{block: high})
		s.startBlock(low)
		s.among(runs[:half])
		s.startBlock(high)
		s.among(runs[half:])
		return
	}
	for _, run := range runs[:len(runs)-1] {
		next := s.Func.NewBlock()
		s.try(run, exit{block: next})
		s.startBlock(next)
	}
	s.try(runs[len(runs)-1], s.otherwise)
}

func (s search) fork(p arith.IntPredicate, x asm.Reg, n int64, yes, no exit) {
	s.target.BranchOn(p, x, n)
	s.addEdge(yes)
	s.addEdge(no)
}

// try goes to outside unless the key is within the bounds of run.
func (s search) try(run []switchCase, outside exit) {
	first, index := run[0].value, s.key
	if len(run) == 1 {
		s.fork(arith.IntEQ, s.key, first, exit{edge: run[0].edge}, outside)
		return
	}
	if first != 0 {
		index = s.apply(AddConstant, s.key, -first)
	}
	inside, size := s.Func.NewBlock(), int(span(run))+1
	s.fork(arith.IntULT, index, int64(size), exit{block: inside}, outside)
	s.startBlock(inside)

	table := jumpTable{s.buffer.Table(size), make([]int32, size)}
	base := s.Func.NewConst(asm.Int, 8, s.target.Address(table.address))
	distance := s.Fresh(I64, s.target.TableEntry(base, index))
	s.Emit(asm.I(asm.Switch, 8, s.compute(AddShifted, distance, base, 0)).WithImm(int64(len(s.tables))))
	s.tables = append(s.tables, table)
	s.addEdge(s.otherwise) // The holes take edge 0.
	for i, c := range run {
		table.edges[c.value-first] = int32(i + 1)
		s.addEdge(exit{edge: c.edge})
	}
}

func (s *Selector) fillTable(table jumpTable, targets []asm.Label) {
	for i, edge := range table.edges {
		s.buffer.SetEntry(table.address, i, targets[edge])
	}
}
