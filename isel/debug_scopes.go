package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

// A scopeTree holds the scopes of one function. Inlining copies a scope of the source
// once for each call. Scope 0 is the function's own.
type scopeTree struct {
	scopes []scope
	// byCall tells copies apart. byOrigin saves following a chain of callers again.
	byCall   map[scopeCopy]int32
	byOrigin map[scopeOrigin]int32
	recent   [32]foundScope // In front of byOrigin, by position.

	current int32 // The innermost whose range is open.
	ranges  []scopeRange
}

type scope struct {
	scopeCopy
	depth int32
	frame int32 // The function or inlined call that it is a part of, or itself.
	// until is the last instruction in it, before allocation.
	until int32

	start             uint32 // Of its open range.
	ranges, variables int32  // How many it has.
	firstVariable     int32
	size              int32 // How many scopes with code it holds, itself included.
	index, nextChild  int32 // In preorder.
}

type scopeCopy struct {
	source *ir.Scope
	parent int32
	call   place // If source is an inlined function.
}

type place struct {
	source       *ir.Source
	line, column uint32
}

func placeOf(loc ir.Loc) place { return place{loc.Source(), uint32(loc.Line()), uint32(loc.Column())} }

func (p place) position() asm.Position {
	return asm.Position{File: p.source.Name, Line: p.line, Column: p.column}
}

type scopeOrigin struct {
	source *ir.Scope
	caller ir.Loc
}

type foundScope struct {
	scopeOrigin
	scope int32
}

type scopeRange struct {
	asm.Range
	scope int32
}

// emptied returns an empty map. Clearing one takes as long as it has ever been large.
func emptied[K comparable](m map[K]int32) map[K]int32 {
	if m == nil || len(m) > 256 {
		return map[K]int32{}
	}
	clear(m)
	return m
}

func (t *scopeTree) reset(function *ir.Scope) {
	t.scopes, t.ranges = append(t.scopes[:0], scope{scopeCopy: scopeCopy{source: function}}), t.ranges[:0]
	t.byCall, t.byOrigin = emptied(t.byCall), emptied(t.byOrigin)
	clear(t.recent[:])
	t.current = 0
}

// visible returns loc, or if that has no debug information, the nearest call that has.
func visible(loc ir.Loc) (ir.Loc, bool) {
	for inlined := true; inlined; loc, inlined = loc.Caller() {
		if loc.Scope() != nil {
			return loc, true
		}
	}
	return loc, false
}

// of returns the innermost scope around a visible location.
func (t *scopeTree) of(loc ir.Loc) int32 {
	caller, _ := loc.Caller()
	origin := scopeOrigin{loc.Scope(), caller}
	recent := &t.recent[uint(origin.source.Loc.Line()*5+origin.source.Loc.Column()+caller.Column())%uint(len(t.recent))]
	if recent.scopeOrigin != origin {
		recent.scopeOrigin, recent.scope = origin, t.find(origin)
	}
	return recent.scope
}

func (t *scopeTree) find(origin scopeOrigin) int32 {
	call, inlined := visible(origin.caller)
	if origin.source.Parent == nil && !inlined {
		return 0
	}
	if n, known := t.byOrigin[origin]; known {
		return n
	}
	key := scopeCopy{source: origin.source}
	if origin.source.Parent != nil {
		key.parent = t.find(scopeOrigin{origin.source.Parent, origin.caller})
	} else {
		outer, _ := call.Caller()
		key.parent, key.call = t.find(scopeOrigin{call.Scope(), outer}), placeOf(call)
	}
	n, known := t.byCall[key]
	if !known {
		n = int32(len(t.scopes))
		s := scope{scopeCopy: key, depth: t.scopes[key.parent].depth + 1, frame: n}
		if origin.source.Parent != nil {
			s.frame = t.scopes[key.parent].frame
		}
		t.scopes, t.byCall[key] = append(t.scopes, s), n
	}
	t.byOrigin[origin] = n
	return n
}

// spreadUntil makes each scope last as long as those inside it.
func (t *scopeTree) spreadUntil() {
	for _, s := range slices.Backward(t.scopes) {
		t.scopes[s.parent].until = max(t.scopes[s.parent].until, s.until)
	}
}

// enter notes that the code from offset on is in the scope to.
func (t *scopeTree) enter(to int32, offset uint32) {
	from := t.current
	for t.current = to; from != to; {
		if left, entered := &t.scopes[from], &t.scopes[to]; left.depth >= entered.depth {
			t.closeRange(from, offset)
			from = left.parent
		} else {
			entered.start, to = offset, entered.parent
		}
	}
}

func (t *scopeTree) closeRange(n int32, end uint32) {
	t.scopes[n].ranges++
	t.ranges = append(t.ranges, scopeRange{asm.Range{Start: t.scopes[n].start, End: end}, n})
}

// flatten returns the scopes that have code, with room for their variables.
func (t *scopeTree) flatten(codeSize uint32) []asm.Scope {
	t.enter(0, codeSize)
	t.closeRange(0, codeSize)
	var numVariables, numRoutines int32
	for n := len(t.scopes) - 1; n >= 0; n-- {
		s := &t.scopes[n]
		if s.ranges == 0 {
			continue
		}
		if s.size++; n > 0 {
			t.scopes[s.parent].size += s.size
		}
		if numVariables += s.variables; s.source.Parent == nil {
			numRoutines++
		}
	}

	flat, ranges := make([]asm.Scope, t.scopes[0].size), make([]asm.Range, len(t.ranges))
	variables, routines := make([]asm.Variable, numVariables), make([]asm.Routine, 0, numRoutines)
	for n := range t.scopes {
		s := &t.scopes[n]
		if s.ranges == 0 {
			continue
		}
		if parent := &t.scopes[s.parent]; n > 0 {
			s.index, parent.nextChild = parent.nextChild, parent.nextChild+s.size
		}
		s.nextChild = s.index + 1
		out := &flat[s.index]
		out.Depth = int(s.depth)
		out.Ranges, ranges = ranges[:0:s.ranges], ranges[s.ranges:]
		out.Variables, variables = variables[:0:s.variables], variables[s.variables:]
		if s.source.Parent == nil {
			routines = append(routines, asm.Routine{Name: s.source.Name, Position: placeOf(s.source.Loc).position(), Result: resultType(s.source)})
			out.Routine = &routines[len(routines)-1]
		}
		if s.call.source != nil {
			out.Call = s.call.position()
		}
	}
	for _, r := range t.ranges {
		out := &flat[t.scopes[r.scope].index]
		out.Ranges = append(out.Ranges, r.Range)
	}
	return flat
}
