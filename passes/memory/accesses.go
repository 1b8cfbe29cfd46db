// Package memory keeps the elements of memrefs in registers.
//
// [Reuse] is store-to-load forwarding and dead-store elimination (forward.go). [Forward] also does scalar
// replacement in loops: an element that every iteration uses (carry.go), or that one iteration
// writes for the next (recur.go), becomes a value that the loop carries.
package memory

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// These bound the work for one op that holds others, so that a deep nest takes linear time.
const mostOps, mostAccesses = 300, 48

// A survey lists what the ops inside another do to memory.
type survey struct {
	accesses []memref.Access
	// readsMore says that something besides them may read, and writesMore that something may do anything.
	readsMore, writesMore bool
	ops                   int
	keepers               []memref.Keeper
	// sure is how many of the accesses come before anything that may exit.
	sure    int
	mayExit bool
	whole   *ir.Op
}

func (s *survey) take(op *ir.Op) {
	*s = survey{accesses: s.accesses[:0], keepers: s.keepers[:0], whole: op}
	s.addRegions(op)
}

func (s *survey) addRegions(op *ir.Op) {
	for _, r := range op.Regions() {
		for block := r.Entry(); block != nil && !s.writesMore; block = block.Next() {
			if depend.Leaves(block, s.whole) { // Nothing that it writes is seen here again.
				s.readsMore, s.mayExit = true, true
				continue
			}
			for inner := block.First(); inner != nil && !s.writesMore; inner = inner.Next() {
				s.add(inner)
			}
		}
	}
}

func (s *survey) add(op *ir.Op) {
	access, isAccess := memref.AccessOf(op)
	switch s.ops++; {
	case s.ops > mostOps, len(s.accesses) == mostAccesses:
		s.writesMore = true
	case isAccess:
		if s.accesses = append(s.accesses, access); !s.mayExit {
			s.sure++
		}
	case op.Has(ir.Exits):
		s.readsMore, s.mayExit = true, true
	case mayWrite(op):
		if keeper, ok := op.Typed().(memref.Keeper); ok {
			s.keepers, s.readsMore = append(s.keepers, keeper), true
		} else {
			s.writesMore = true
		}
	default:
		s.readsMore = s.readsMore || op.Has(ir.OnlyReads)
		s.addRegions(op)
	}
}

// isKept reports whether some keeper may change what an access is to.
func (s *survey) isKept(a memref.Access) bool {
	return slices.ContainsFunc(s.keepers, func(k memref.Keeper) bool { return k.MayChange(a.Array()) })
}

// mayWrite reports whether an op may change memory, leaving aside any ops inside it.
func mayWrite(op *ir.Op) bool {
	if op.Has(ir.Terminator) {
		return len(op.Regions()) > 0 || len(op.Successors()) > 0 && !op.Has(ir.Jump) && !isChooser(op)
	}
	return !op.IsRemovable() && op.Def() != scf.WhileDef && op.Def() != scf.ExecuteRegionDef // Those are kept only as they may not end.
}

func isChooser(op *ir.Op) bool {
	_, ok := op.Typed().(ir.Chooser)
	return ok
}
