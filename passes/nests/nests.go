// Package nests reshapes nests of scf.for loops for the cache and for the vectoriser. No element's operations change their order.
//
// It takes nests apart, and then puts them together in a better way:
//
//   - raise.go makes a linalg.generic of a statement that is a contraction, for the generator of kernels.
//     What its loops carry goes to memory first (demote.go), and scratch rows are multiplied (privatize.go).
//   - reorder.go gives a statement a nest of its own (distribute.go), if it wants another loop innermost
//     (interchange.go), or if its rows can then go side by side.
//   - merge.go makes one nest of neighbours that are alike, and blocks.go has others take turns at a few rows,
//     of which a temporary then needs no more (shrink.go).
//   - tile.go cuts wide rows into strips, and jam.go runs several rows in one inner loop.
//   - split.go takes out of a loop the one iteration that keeps it from vectors.
//   - slide.go comes after the vectoriser, and shares the loads of vectors that overlap.
//
// Each asks first whether it would pay, and then whether any two accesses to one element would change places (survey.go).
// If that rests only on whether some arrays overlap, the nests are copied under a test (version.go).
package nests

import (
	"errors"
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
)

// Raise returns the pass that turns contractions and convolutions into linalg.generic.
func Raise(remarks *passes.Remarks) *passes.Pass {
	return raising.pass(passes.Machine{}, usualCaches, remarks)
}

// Reshape returns the pass that does all but [Raise] and [Slide]. Loops should have had their invariants hoisted, and equal values merged.
func Reshape(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
	return reshaping.pass(machine, usualCaches, remarks)
}

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass {
	named := []*passes.Pass{Raise(nil), passes.ForAnyMachine(Reshape), passes.ForAnyMachine(Slide)}
	for _, t := range []transformation{reordering, merging, blocking, tiling, jamming, splitting} {
		named = append(named, passes.ForAnyMachine(func(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
			return t.pass(machine, usualCaches, remarks)
		}))
	}
	return named
}

// caches gives the bytes that a nest can count on keeping at each level.
type caches struct{ first, second int64 }

var usualCaches = caches{32 << 10, 512 << 10}

// A transformation is some steps, each of which is tried on every loop of a function before the next.
type transformation struct {
	name, summary string
	steps         []step
	isEarly       bool // It comes before the passes that tidy a function, and looks only at deep nests.
}

// A step reports whether it has changed a loop.
type step func(*shaper, scf.ForOp) bool

var (
	raising    = transformation{"raise-contractions", "turn loop nests that are contractions or convolutions into linalg.generic", []step{(*shaper).raise}, true}
	reordering = transformation{"reorder-loops", "distribute and interchange loops, so that the innermost goes along adjacent elements", []step{(*shaper).reorder}, false}
	merging    = transformation{"merge-loops", "make one loop nest of neighbours that are alike and share an array", []step{(*shaper).merge}, false}
	blocking   = transformation{"fuse-loops-in-blocks", "have neighbouring loop nests take turns at the rows that fit the cache", []step{(*shaper).fuseInBlocks}, false}
	jamming    = transformation{"unroll-and-jam-loops", "run several iterations of an outer loop in one inner loop, where they share accesses", []step{(*shaper).jam}, false}
	tiling     = transformation{"tile-loops", "take wide rows a strip of columns at a time", []step{(*shaper).tile}, false}
	splitting  = transformation{"split-loops", "run apart the one iteration of a loop on which the others depend", []step{(*shaper).split}, false}
	reshaping  = transformation{"reshape-loop-nests", "reorder, merge, fuse, tile, jam and split loops", []step{
		(*shaper).reorder, (*shaper).merge, (*shaper).fuseInBlocks, (*shaper).tile, (*shaper).jam, (*shaper).split,
	}, false}
)

// A shaper works on one function at a time.
type shaper struct {
	machine passes.Machine
	caches  caches
	remarks *passes.Remarks
	cloner  ir.Cloner
	loops   []scf.ForOp // The plain ones of the function, last first.
	pending []scf.ForOp // Those that the present step has yet to see.

	// While mayAssume is set, arrays that a test could show to be apart are taken to be so, and hasAssumed records it.
	// A change that rests on that is not made. Its loop is listed in blocked instead.
	mayAssume, hasAssumed bool
	blocked               []scf.ForOp
}

func (t transformation) pass(machine passes.Machine, sizes caches, remarks *passes.Remarks) *passes.Pass {
	return &passes.Pass{Name: t.name, Summary: t.summary, New: func() passes.Runner {
		s := &shaper{machine: machine, caches: sizes, remarks: remarks}
		simplify, hoist, merge := scalar.Canonicalize().New(), loops.Hoist.New(), scalar.CSE.New()
		tidy := func(function *ir.Op) error {
			defer s.listLoops(function.Regions()[0])
			return errors.Join(simplify(function), hoist(function), merge(function))
		}
		return func(function *ir.Op) (err error) {
			body := function.Regions()[0]
			if body.Entry() == nil || !body.Arena().MayHoldOp(scf.ForDef) || !body.Arena().MayHoldOp(memref.StoreDef, memref.LoadDef) {
				return nil
			}
			if s.listLoops(body); !s.hasWork(t.isEarly) {
				return nil
			}
			if t.isEarly {
				err = tidy(function)
			}
			for _, step := range t.steps {
				if err == nil && s.apply(step, body) {
					err = tidy(function)
				}
			}
			return err
		}
	}}
}

// hasWork reports whether some loop only computes, loads and stores, or else whether one looks like a contraction.
func (s *shaper) hasWork(onlyContractions bool) bool {
	return slices.ContainsFunc(s.loops, func(loop scf.ForOp) bool {
		if onlyContractions {
			return len(contractingBands(loop)) > 0
		}
		_, ok := loadsInLeaf(loop)
		return ok
	})
}

// loadsInLeaf is a quick look at a loop. It is not ok if the loop holds another, or has no access, or has some other effect.
func loadsInLeaf(loop scf.ForOp) (loads int, ok bool) {
	for op := loop.Body().Entry().First(); op.Next() != nil; op = op.Next() {
		switch op.Def() {
		case memref.LoadDef:
			loads, ok = loads+1, true
		case memref.StoreDef, scf.IfDef:
			ok = true
		default:
			if !op.Has(ir.NoMemoryEffect) {
				return 0, false
			}
		}
	}
	return loads, ok
}

// apply tries a step on each loop, and again once the nests that need it have tests for overlap.
func (s *shaper) apply(step step, body *ir.Region) (changed bool) {
	s.blocked = s.blocked[:0]
	for _, s.mayAssume = range [...]bool{true, false} {
		s.pending = append(s.pending[:0], s.loops...)
		// A step adds the loops that it makes. Few need another.
		for left := 16 * len(s.pending); left > 0 && len(s.pending) > 0; left-- {
			loop := s.pending[len(s.pending)-1]
			if s.pending, s.hasAssumed = s.pending[:len(s.pending)-1], false; loop.Block() != nil && step(s, loop) {
				changed = true
			}
		}
		if len(s.blocked) == 0 {
			break
		}
		for _, loop := range s.blocked {
			changed = s.version(loop) || changed
		}
		s.blocked = s.blocked[:0]
		s.listLoops(body)
	}
	return changed
}

// These name unit attributes.
const (
	rareAttr   = depend.RareAttr
	fittedAttr = "ksc.fitted" // A loop has already been cut to size.
)

func isMarked(op *ir.Op, name string) bool { return op.DiscardableAttrs().Get(name) != nil }

func mark(op *ir.Op, name string) { op.SetAttr(name, ir.UnitAttr{}) }

func (s *shaper) listLoops(body *ir.Region) {
	s.pending = s.pending[:0]
	s.findLoops(body)
	s.loops = append(s.loops[:0], s.pending...)
}

// findLoops adds the loops in a region to those that are pending, so that each comes before those in it and after it.
func (s *shaper) findLoops(r *ir.Region) {
	for block := range r.Blocks() {
		for op := block.Last(); op != nil; op = op.Prev() {
			if len(op.Regions()) > 0 {
				s.findLoopsAt(op)
			}
		}
	}
}

func (s *shaper) findLoopsAt(op *ir.Op) {
	loop, isLoop := ir.Is[scf.ForOp](op)
	switch {
	case isMarked(op, rareAttr):
		if !isLoop {
			s.findLoops(op.Regions()[0])
		}
	case op.Def().Dialect() == scf.Dialect, op.Def() == memref.AllocaScopeDef, op.Has(ir.RecursiveEffects) && op.Def().Flows != nil && !op.Has(ir.Loop):
		for _, r := range op.Regions() {
			s.findLoops(r)
		}
		if isLoop && isPlain(loop) {
			s.pending = append(s.pending, loop)
		}
	}
}

// isSure reports whether what has been found since the step began on a loop holds whatever overlaps.
func (s *shaper) isSure(loop scf.ForOp) bool {
	if s.hasAssumed {
		s.blocked = append(s.blocked, loop)
	}
	return !s.hasAssumed
}
