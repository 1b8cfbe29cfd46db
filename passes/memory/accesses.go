// Package memory keeps the elements of memrefs in registers.
package memory

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// These bound the work for one op that holds others, so that a deep nest takes linear time.
const mostOps, mostAccesses = 300, 48

// A survey lists what the ops inside another do to memory.
type survey struct {
	accesses []memref.Access
	// readsMore says that something besides them may read, and writesMore that something may do anything.
	readsMore, writesMore bool
	ops                   int
}

func (s *survey) take(op *ir.Op) {
	*s = survey{accesses: s.accesses[:0]}
	s.addRegions(op)
}

func (s *survey) addRegions(op *ir.Op) {
	for _, r := range op.Regions() {
		for block := r.Entry(); block != nil && !s.writesMore; block = block.Next() {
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
		s.accesses = append(s.accesses, access)
	case mayWrite(op):
		s.writesMore = true
	default:
		s.readsMore = s.readsMore || op.Has(ir.OnlyReads)
		s.addRegions(op)
	}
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
