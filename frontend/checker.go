package frontend

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

const maxErrors = 20

// checker resolves names, gives each expression its type, and collects what is wrong. Much of the
// language it rewrites as calls of the library, whose functions it checks as they come to be needed.
type checker struct {
	names    *names
	options  Options
	library  library
	universe types.Universe
	structs  structs
	natives  natives

	errors   []*ir.Diagnostic
	warnings []*ir.Diagnostic
	// An unknown function is reported once, and an unknown variable once in each body.
	unknownFunctions map[*name]bool
	unknownVariables []*name
	// forwardCalls lists the calls of functions that are declared further on, which a classic program may not make.
	forwardCalls []*ir.Diagnostic

	// isTyped says that some item is not classic, and usesHeap that some value may be on the heap.
	isTyped, usesHeap bool
	// usesVectors says that the program has vectors, or computes with whole arrays.
	usesVectors bool
	products    int // Of matrices.
	// synthesized has the functions that are not items: lambdas, instances of generics, wrappers, and those of the
	// library. The first numChecked have been checked. allGlobals has the program's and the library's.
	synthesized    []*function
	numChecked     int
	allGlobals     []*global
	hostSignatures map[string]*hostabi.Signature
	serial         int // Makes names unique.
	// undo, unless it is nil, collects the ways to take back what the present item has changed.
	undo []func()

	bodyState
	chains  chainStack
	scope   []scopeEntry
	callees []call // A stack, for the current function and those around it.
}

// bodyState is what the checker knows of the function whose body it is checking.
type bodyState struct {
	current     *function
	firstCallee int
	tries       int // How many try expressions are around this point.
	loop        *loop
	returned    []expr
	assignments []*assignExpr // To locals, which may prove to be boxed.
	rewritten   int           // Links in chains of operators that have become calls.
}

// scopeEntry records what a variable's name meant before the variable came into scope.
type scopeEntry struct {
	name  *name
	outer *variable
	// holder is the last function so far to have a variable in scope that may hold an object.
	holder *function
}

func newChecker(names *names, options Options) *checker {
	return &checker{names: names, options: options, library: library{index: libraryIndex}, bodyState: bodyState{current: &function{details: noDetails}}}
}

func (c *checker) onUndo(undo func()) {
	if c.undo != nil {
		c.undo = append(c.undo, undo)
	}
}

// setUndoably changes something that outlasts the item being checked. A session takes the change back if the item has an error.
func setUndoably[T any](c *checker, variable *T, value T) {
	if c.undo != nil {
		old := *variable
		c.onUndo(func() { *variable = old })
	}
	*variable = value
}

// putUndoably is setUndoably for an entry of a map.
func putUndoably[K comparable, V comparable](c *checker, table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	old, had := (*table)[key]
	c.onUndo(func() {
		if (*table)[key] = old; !had {
			delete(*table, key)
		}
	})
	(*table)[key] = value
}

func (c *checker) hasTooManyErrors() bool { return len(c.errors) > maxErrors }

// report blames the program for an error in the library, and says what an instance of a generic is for.
func (c *checker) report(d *ir.Diagnostic) {
	f := c.current
	for ; f.isLibrary && f.neededBy != nil && f.neededAt != (ir.Loc{}); f = f.neededBy {
		d.Loc, d.Notes = f.neededAt, nil
	}
	for f.parent != nil {
		f = f.parent
	}
	if f.typeArgs != nil && f.neededBy != nil {
		d.Notef(f.neededAt, "this is in '%s', which is needed here", abridge(f.symbol.text))
	}
	if slices.ContainsFunc(c.errors, func(other *ir.Diagnostic) bool {
		return other.Loc == d.Loc && (f != c.current || other.Message == d.Message)
	}) {
		return
	}
	if len(c.errors) == maxErrors {
		d = d.Loc.Errorf("too many errors; stopping here")
	}
	if !c.hasTooManyErrors() {
		c.errors = append(c.errors, d)
	}
}

// errorf reports an error, and returns an expression that will cause no more.
func (c *checker) errorf(loc ir.Loc, format string, args ...any) expr {
	c.report(loc.Errorf(format, args...))
	return invalid(loc)
}

func invalid(loc ir.Loc) expr { return &constantExpr{node: node{loc, types.Invalid}} }

func isInvalid(e expr) bool { return typeOf(e) == types.Invalid }

// err returns the errors in the order of the source, or nil.
func (c *checker) err(files ...*ir.Source) error {
	rank := func(d *ir.Diagnostic) int {
		return slices.IndexFunc(files, func(s *ir.Source) bool { return s.Name == d.Loc.Source().Name })
	}
	slices.SortStableFunc(c.errors[:min(len(c.errors), maxErrors)], func(a, b *ir.Diagnostic) int {
		return cmp.Or(rank(a)-rank(b), a.Loc.Line()-b.Loc.Line())
	})
	var all []error
	for _, d := range c.errors {
		all = append(all, d)
	}
	return errors.Join(all...)
}

// within calls check with f as the current function.
func (c *checker) within(f *function, check func()) {
	outer := c.bodyState
	c.bodyState = bodyState{current: f, firstCallee: len(c.callees)}
	check()
	c.callees, c.bodyState = c.callees[:c.firstCallee], outer
}

// checkBody checks a function whose parameters have their types. If its result has none, that is the body's.
func (c *checker) checkBody(f *function) {
	if f.body == nil || f.isGeneric() || c.hasTooManyErrors() {
		return
	}
	c.within(f, func() {
		if f.parent == nil {
			c.unknownVariables = nil
		}
		height := len(c.scope)
		for i := range f.params {
			c.bind(&f.params[i])
		}
		if f.result != nil {
			f.body = c.checkAs(f.body, want{f.result, f})
		} else {
			c.inferResult(f)
		}
		c.unbind(height)
		c.finishBody(f)
	})
}

func (c *checker) inferResult(f *function) {
	showsValue := f.kind == expression && c.options.inSession
	if showsValue {
		c.tries++
	}
	if f.kind == lambda && endsInBareIf(f.body) {
		f.result = types.Double
		f.body = c.checkAs(f.body, want{f.result, f})
		return
	}
	switch f.body = c.expr(f.body, want{typ: anyType}); {
	case f.result != nil: // A return has settled it.
	case typeOf(f.body) == types.Never && f.kind == expression:
		f.result = types.Void
	case typeOf(f.body) == types.Never, !f.isTyped && isDoubleLike(typeOf(f.body)):
		f.result = types.Double
	case f.kind == lambda && typeOf(f.body) == types.Void:
		f.result = types.Double
	case f.kind == expression && !showsValue:
		f.result = types.Void
	default:
		f.body = c.withDefaultType(f.body)
		f.result = typeOf(f.body)
	}
	if f.body = c.coerce(f.body, want{f.result, f}); showsValue && !isInvalid(f.body) {
		c.show(f)
	}
}

// endsInBareIf reports whether an unchecked expression has no value, for want of an else. A call there is a tail call only if the result is known.
func endsInBareIf(e expr) bool {
	if block, ok := e.(*blockExpr); ok && len(block.statements) > 0 {
		return endsInBareIf(block.statements[len(block.statements)-1])
	}
	conditional, ok := e.(*ifExpr)
	return ok && conditional.otherwise == nil
}

func (c *checker) finishBody(f *function) {
	c.isTyped = c.isTyped || f.isTyped
	for _, e := range c.assignments {
		if root, _ := rootOf(e.target); root.isBoxed() {
			c.noteStore(e, true)
		}
	}
	if f.kind != expression && f.kind != globalItem {
		c.markTails(f.body)
		for _, e := range c.returned {
			c.markTails(e)
		}
	}
	f.callees = slices.Clone(c.callees[c.firstCallee:])
}

// checkSynthesized checks the functions that others have needed, and so on in turn.
func (c *checker) checkSynthesized() {
	for ; c.numChecked < len(c.synthesized); c.numChecked++ {
		if f := c.synthesized[c.numChecked]; f.kind != lambda { // That is checked where it stands.
			c.checkBody(f)
		}
	}
}

func (c *checker) bind(v *variable) {
	v.function, v.slot = c.current, c.current.slots
	c.current.slots++
	holder := c.holder()
	if v.holdsObject = c.mayHoldObject(v); v.holdsObject {
		holder = c.current
	}
	c.scope = append(c.scope, scopeEntry{v.name, v.name.variable, holder})
	v.name.variable = v
}

func (c *checker) holder() *function {
	if len(c.scope) == 0 {
		return nil
	}
	return c.scope[len(c.scope)-1].holder
}

func (c *checker) unbind(height int) {
	for _, s := range slices.Backward(c.scope[height:]) {
		s.name.variable = s.outer
	}
	c.scope = c.scope[:height]
}

// use notes that the current function calls another.
func (c *checker) use(s *symbol) callee {
	if s.calledBy != c.current {
		c.callees = append(c.callees, call{symbol: s})
		s.calledBy, s.calledAs = c.current, callee(len(c.callees)-c.firstCallee)
	}
	if c.tries == 0 {
		c.callOf(s.calledAs).isUncaught = true
	}
	return s.calledAs
}

// refer notes that the current function takes the address of another, whose errors thus do not pass through it.
func (c *checker) refer(s *symbol) callee {
	c.tries++
	defer func() { c.tries-- }()
	return c.use(s)
}

func (c *checker) callOf(index callee) *call { return &c.callees[c.firstCallee+int(index)-1] }

// mayFail notes that an error may start here.
func (c *checker) mayFail(loc ir.Loc) {
	d := c.current.detailed()
	d.mayFail, d.throws, c.current.isTyped = true, d.throws || c.tries == 0, true
	setUndoably(c, &c.library.trace, c.helper(loc, "_trace"))
}

// failure returns the library's function that makes the error for a check, or none where the code is trusted.
func (c *checker) failure(loc ir.Loc, helper string) callee {
	if c.current.isLibrary {
		return 0
	}
	return c.certainFailure(loc, helper)
}

func (c *checker) certainFailure(loc ir.Loc, helper string) callee {
	c.mayFail(loc)
	return c.use(c.helper(loc, helper))
}

// suggest is [ir.Suggest], except for a name so long that comparing it would be slow.
func suggest(n *name, candidates []string) string {
	if abridge(n.text) != n.text {
		return ""
	}
	return ir.Suggest(n.text, candidates)
}
