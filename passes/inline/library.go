// Package inline replaces calls with the bodies of their callees.
//
// Functions are compiled in parallel and then thrown away, so the inliner never looks
// at a callee itself. A function that is worth inlining leaves a copy of its simplified
// body in a [Library], where its callers find it, in the same module or a later one.
//
// [Library.Publish] is the pass that leaves the copies, and [Library.Inline] the one that uses them.
// [Module] is the plain inliner that a pipeline can name.
package inline

import (
	"maps"
	"slices"
	"sync"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// Limits on size, in ops other than constants and terminators.
const (
	smallSize   = 30 // Of a body that is inlined anywhere.
	privateSize = 80 // Of a private function that is inlined wherever it may be called often.
	// Of a private function with one caller, which is inlined where that may call it
	// often; and of all that one caller takes in this way.
	soleCallerSize, soleCallerGrowth = 300, 600
	hugeSize                         = 100_000 // Past this, functions that each call the last twice would fill memory.
	rareOps                          = 12      // So many count as one where they hardly ever run.
	recursiveSize                    = 120     // What a function may grow to by inlining itself.
)

// Each inlined call leaves a location and variables behind even if it leaves no op. So a
// body may hold only so many calls, and only so deep, and still be inlined itself.
const maxCalls, maxDepth, maxDepthOfAnySize = 500, 12, 64

// history counts the calls that have been inlined into a body, and those that they had.
type history struct{ calls, depth int }

// Library holds the bodies that may be inlined, by name. The zero Library is empty.
type Library struct {
	// ServesSeries says that more units will follow. Otherwise a body is kept only until
	// its last caller has seen it.
	ServesSeries bool

	mu          sync.Mutex
	bodies      map[string]template
	inlinedInto map[string]map[string]bool     // From a callee to its callers.
	inlined     map[string][]string            // From a caller to its callees.
	limits      map[string]int                 // For each private function, how large it may be and still be inlined in a loop.
	references  map[string][]string            // By caller.
	awaited     map[string]int                 // By callee: how many references have yet to be inlined or passed over.
	histories   map[string]history             // Of the functions that have yet to be published.
	recursive   map[string]bool                // The functions that call themselves, until [Library.Recursion] has seen them.
	held        map[string]map[string]template // By caller, for [Library.InlineResolved].
	anySize     bool                           // Whether every body up to hugeSize counts as small.
}

// A template is the copy of a body that a library holds, with what a caller must know before it inlines that.
type template struct {
	body            *ir.Region
	size            int
	history         history
	inputs, results []ir.Type
	// needsScope says that the body counts on its arguments being affine symbols.
	needsScope bool
	isIndirect bool // It makes an indirect call.
	guests     []Guest
}

// A Guest is an op with the trait [ir.StartsBlock] whose meaning depends on the function that holds it,
// as a landing pad depends on its function's personality.
type Guest interface {
	// CanLeave reports whether the op could mean the same in a function other than its own.
	CanLeave(function *ir.Op) bool
	// Enter makes another function fit to hold the op, or reports that it cannot be.
	Enter(function *ir.Op) bool
}

// fits reports whether the body can stand for a call in a function. One that a lowering made may have lowered types.
func (t template) fits(call, function *ir.Op) bool {
	return t.body != nil && (!t.needsScope || call.Parent().Has(ir.AffineScope)) &&
		slices.EqualFunc(call.Typed().(ir.Call).Arguments(), t.inputs, func(use ir.Use, t ir.Type) bool { return use.Value().Type() == t }) &&
		slices.EqualFunc(call.Results(), t.results, func(v *ir.Value, t ir.Type) bool { return v.Type() == t }) &&
		lists.All(t.guests, func(g Guest) bool { return g.Enter(function) })
}

// Reset empties the library.
func (l *Library) Reset() { l.bodies = nil }

// Survey prepares the library for a unit that is about to go through its passes.
func (l *Library) Survey(unit *passes.Unit) {
	if l.bodies == nil {
		l.bodies, l.inlined = map[string]template{}, map[string][]string{}
		l.inlinedInto, l.limits = map[string]map[string]bool{}, map[string]int{}
		l.histories, l.recursive = map[string]history{}, map[string]bool{}
	}
	l.awaited, l.references, l.held = map[string]int{}, map[string][]string{}, map[string]map[string]template{}
	for _, f := range unit.Functions {
		for _, name := range f.References {
			l.awaited[name]++
		}
		if len(f.References) > 0 {
			l.references[f.Op.SymbolName()] = f.References
		}
	}
	clear(l.limits)
	for _, f := range unit.Functions {
		name := f.Op.SymbolName()
		delete(l.bodies, name)
		if l.awaited[name] == 1 && f.Op.IsPrivate() {
			l.limits[name] = soleCallerSize
		} else if f.Op.IsPrivate() {
			l.limits[name] = privateSize
		}
	}
}

// Forget drops what the library knows of some functions that are about to change. It
// returns, in order of name, those and every function whose code holds a copy of one.
func (l *Library) Forget(names ...string) []string {
	stale := map[string]bool{}
	for pending := slices.Clone(names); len(pending) > 0; {
		name := lists.Pop(&pending)
		if !stale[name] {
			stale[name] = true
			pending = slices.AppendSeq(pending, maps.Keys(l.inlinedInto[name]))
		}
	}
	for name := range stale {
		for _, callee := range l.inlined[name] {
			delete(l.inlinedInto[callee], name)
		}
		delete(l.bodies, name)
		delete(l.inlined, name)
		delete(l.inlinedInto, name)
	}
	return slices.Sorted(maps.Keys(stale))
}

// borrow returns the template of callee, if it has one, and notes that caller depends on it.
func (l *Library) borrow(callee, caller string) template {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.bodies[callee]
	if l.ServesSeries && found.body != nil && !l.inlinedInto[callee][caller] {
		if l.inlinedInto[callee] == nil {
			l.inlinedInto[callee] = map[string]bool{}
		}
		l.inlinedInto[callee][caller] = true
		l.inlined[caller] = append(l.inlined[caller], callee)
	}
	return found
}

// hold keeps the bodies of the functions that a caller names other than by its calls.
func (l *Library) hold(caller string, calls []site) {
	isCalled, held := map[string]bool{caller: true}, map[string]template{}
	for _, call := range calls {
		isCalled[call.callee] = true
	}
	for _, name := range l.references[caller] {
		if !isCalled[name] {
			held[name] = l.borrow(name, caller)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[caller] = held
}

func (l *Library) takeHeld(caller string) map[string]template {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.held, caller)
	return l.held[caller]
}

// finish notes what was inlined into a caller, and drops the bodies that only it was waiting for.
func (l *Library) finish(caller string, h history, isRecursive bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isRecursive {
		l.recursive[caller] = true
	}
	if h.calls > 0 {
		l.histories[caller] = h
	}
	if l.ServesSeries {
		return
	}
	for _, callee := range l.references[caller] {
		if l.awaited[callee]--; l.awaited[callee] == 0 {
			delete(l.bodies, callee)
		}
	}
}

// isWanted reports whether a caller may yet ask for a function, and can take it with its history.
func (l *Library) isWanted(name string) (_ history, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h := l.histories[name]
	delete(l.histories, name)
	if l.anySize {
		ok = h.depth < maxDepthOfAnySize
	} else {
		ok = h.depth < maxDepth && h.calls < maxCalls
	}
	return h, ok && (l.ServesSeries || l.awaited[name] > 0)
}

// Publish returns the pass that offers each function, if it is worth inlining, to its callers.
func (l *Library) Publish() *passes.Pass {
	pass := passes.BodyPass("publish-for-inlining", "keep a copy of each small function", l.publish)
	pass.Publishes = true
	return pass
}

func (l *Library) publish(cloner *ir.Cloner, body *ir.Region) {
	name := body.Op().SymbolName()
	limit := max(l.smallSize(), l.limits[name])
	h, isWanted := l.isWanted(name)
	if !isWanted {
		return
	}
	size := measure(body, limit)
	if size > limit || !isInlinable(body) {
		return
	}
	calls := appendCalls(nil, body, false)
	if hasCallOf(calls, name) {
		return // A copy would save only the first of its calls.
	}
	clone := copyOf(cloner, body)
	needsScope := false
	var guests []Guest
	clone.Walk(func(op *ir.Op) {
		if needsScope = needsScope || op.Has(ir.NeedsAffineScope); op.Has(ir.StartsBlock) {
			if guest, ok := op.Typed().(Guest); ok {
				guests = append(guests, guest)
			}
		}
	})
	if !lists.All(guests, func(g Guest) bool { return g.CanLeave(body.Op()) }) {
		return
	}
	inputs, results := body.Op().Typed().(ir.Function).Signature()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bodies[name] = template{clone, size, h, inputs, results, needsScope, hasCallOf(calls, ""), guests}
}

func hasCallOf(calls []site, callee string) bool {
	return slices.ContainsFunc(calls, func(call site) bool { return call.callee == callee })
}

func (l *Library) smallSize() int {
	if l.anySize {
		return hugeSize
	}
	return smallSize
}

func isInlinable(body *ir.Region) bool {
	function, isFunction := body.Op().Typed().(ir.Function)
	return isFunction && !function.IsOpaque() && body.Op().Attr("no_inline") == nil
}

func copyOf(cloner *ir.Cloner, body *ir.Region) *ir.Region {
	clone := ir.NewRegion()
	cloner.Reset()
	cloner.Region(clone, body)
	return clone
}

// measure returns the size of a body, or something over limit if it is larger or cannot be inlined.
func measure(body *ir.Region, limit int) (size int) {
	for block := range body.Blocks() {
		for op := range block.Ops() {
			if !canLeaveFunction(op) {
				return limit + 1
			}
			if !op.Has(ir.ConstantLike) && !op.Has(ir.Terminator) {
				size++
			}
			for _, r := range op.Regions() {
				weight := 1
				if isRare(r) {
					weight = rareOps
				}
				size += measure(r, (limit-size+1)*weight-1) / weight
			}
			if size > limit {
				return size
			}
		}
	}
	return size
}

// canLeaveFunction is false for whatever takes stack, as in a caller's loop it would take
// more on each iteration. The descriptor of an unranked memref does, once that is lowered.
func canLeaveFunction(op *ir.Op) bool {
	isUnranked := func(v *ir.Value) bool { return ir.IsA[ir.UnrankedMemRefType](v.Type()) }
	return op.Def().Traits&(ir.StackAllocates|ir.Isolated|ir.Unregistered|ir.NoDuplicate) == 0 && !slices.ContainsFunc(op.Results(), isUnranked)
}
