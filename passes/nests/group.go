package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// A group is some loops of one block that are to be brought together where the first is.
// Each op between them is lifted above them all, or else is left to come after them all.
type group struct {
	*shaper
	members      []member
	lifted, left []*ir.Op
	leftAccesses []access
}

type member struct {
	scf.ForOp
	survey
	lifted int   // How many ops must be lifted for it to join.
	lag    int64 // How many iterations it must stay behind the first.
}

// These bound what is passed in search of a member.
const farthest, mostLeftAccesses = 64, 12

func (s *shaper) groupOf(first scf.ForOp) (_ *group, ok bool) {
	found, ok := surveyOf(first.Op)
	return &group{shaper: s, members: []member{{ForOp: first, survey: found}}}, ok && len(found.accesses) > 0
}

// gather offers each loop that could come up to the members, until it is told to stop.
func (g *group) gather(offer func(member) (joins, goesOn bool)) {
	for op := g.members[0].Next(); !op.Has(ir.Terminator) && len(g.lifted)+len(g.left) < farthest && len(g.leftAccesses) <= mostLeftAccesses; op = op.Next() {
		found, ok := surveyOf(op)
		if op.Def() == memref.DeallocDef {
			g.left = append(g.left, op)
			continue
		} else if !ok && !isInert(op) {
			return
		}
		isFree := !op.UsesResultOf(g.left) && g.commute(g.leftAccesses, found.accesses) &&
			!slices.ContainsFunc(g.members, func(m member) bool { return len(m.Results()) > 0 && op.UsesResultOf([]*ir.Op{m.Op}) })
		if loop, isLoop := ir.Is[scf.ForOp](op); isLoop && isFree && isPlain(loop) && !isMarked(op, rareAttr) {
			if joins, goesOn := offer(member{ForOp: loop, survey: found, lifted: len(g.lifted)}); !goesOn {
				return
			} else if joins {
				continue
			}
		}
		if isFree && g.commutesWithMembers(found.accesses) {
			g.lifted = append(g.lifted, op)
		} else {
			g.left, g.leftAccesses = append(g.left, op), append(g.leftAccesses, found.accesses...)
		}
	}
}

func (g *group) commutesWithMembers(accesses []access) bool {
	return lists.All(g.members, func(m member) bool { return g.commute(m.accesses, accesses) })
}

// lift moves the ops that must come before the members.
func (g *group) lift() {
	for _, op := range g.lifted[:g.members[len(g.members)-1].lifted] {
		op.MoveBefore(g.members[0].Op)
	}
}

// join makes one loop of two members with the same bounds.
func (g *group) join() {
	g.lift()
	first, second := g.members[0].ForOp, g.members[1].ForOp
	arguments := []*ir.Value{first.Counter()}
	for i, result := range second.Results() {
		first.AddOperands(second.InitArgs()[i].Value())
		result.ReplaceUses(first.AddResult(result.Type()))
		arguments = append(arguments, bodyOf(first).AddArg(result.Type()))
	}
	end, theirs := bodyOf(first).Last(), bodyOf(second).Last()
	bodyOf(second).MergeBefore(end, arguments...)
	end.AddOperands(ir.ValuesOf(theirs.Operands())...)
	theirs.Erase()
	second.Erase()
}

// areInStep reports whether two loops get to any element that they share in iterations with the same counter.
func (s *shaper) areInStep(x, y scf.ForOp, xs, ys []access) bool {
	changes := changesIn(x.Op, y.Op)
	return allPairs(xs, ys, func(a, b access) bool { return s.distance(a, b, x.Counter(), y.Counter(), changes).IsZero() })
}

// shareArray reports whether two loops both move along some array.
func shareArray(x, y member) bool {
	return slices.ContainsFunc(x.accesses, func(a access) bool {
		return slices.ContainsFunc(y.accesses, func(b access) bool {
			return a.Array() == b.Array() && a.movesWithAll(band{x.ForOp}) && b.movesWithAll(band{y.ForOp})
		})
	})
}

// isInert reports whether an op commutes with any other that does not use its results.
func isInert(op *ir.Op) bool {
	return len(op.Regions()) == 0 && !op.Has(ir.Terminator) && (op.Has(ir.NoMemoryEffect) || op.Has(ir.OnlyAllocates))
}

// hasLoopAfter is a quick look for a loop that might join another.
func hasLoopAfter(loop scf.ForOp, suits func(first, second scf.ForOp) bool) bool {
	for op, passed := loop.Next(), 0; op != nil && passed <= farthest; op, passed = op.Next(), passed+1 {
		if op.Def() == scf.ForDef && suits(loop, scf.ForOp{Op: op}) {
			return true
		}
	}
	return false
}
