package frontend

import "github.com/ksc/ksc/ir"

type itemKind uint8

const (
	expression itemKind = iota
	definition
	extern
)

// function is an item: a def, an extern, or a top-level expression, which is a function
// without parameters. Nothing changes it once it is checked.
type function struct {
	kind       itemKind
	loc        ir.Loc
	name       *name
	params     []binding
	operator   byte // The character, if this is a binary operator.
	precedence int
	body       expr // Nil for an extern.
	size       int  // Of the body's text, unless that spans several sources.
	// arityUnknown is set if a syntax error cut the parameters short.
	arityUnknown bool

	// Set by the checker.
	callees []*name // Each function that the body calls, once.
	slots   int     // How many variables are in scope at most.
}

// binding introduces a variable. Its slot is the number of variables already in scope.
type binding struct {
	loc     ir.Loc
	name    *name
	initial expr // Nil for a parameter, and where the source leaves it out.
}

// expr is one of the node types below.
type expr interface{ location() ir.Loc }

type node struct{ loc ir.Loc }

func (n *node) location() ir.Loc { return n.loc }

type numberExpr struct {
	node
	value ir.TypedAttr
}

type variableExpr struct {
	node
	name *name
	slot int // Set by the checker.
}

type assignExpr struct {
	node
	target *variableExpr
	value  expr
}

// binaryExpr applies a built-in or user-defined operator. A chain such as a+b+c+... may
// be of any length, so walks start at [binaryExpr.innermost] and follow outer, rather
// than recurse into lhs.
type binaryExpr struct {
	node
	lhs, rhs expr
	outer    *binaryExpr // The expression whose lhs this is, if any.
	operator byte
	callee   int32 // Set by the checker for a user's operator: an index into callees.
}

func (e *binaryExpr) innermost() *binaryExpr {
	for {
		inner, ok := e.lhs.(*binaryExpr)
		if !ok {
			return e
		}
		e = inner
	}
}

// callExpr calls a function or a unary operator.
type callExpr struct {
	node
	name   *name
	args   []expr
	callee int32 // Set by the checker: an index into callees.
}

type ifExpr struct {
	node
	condition, then, otherwise expr
}

type forExpr struct {
	node
	counter               binding
	condition, step, body expr // The step may be nil.
}

type varExpr struct {
	node
	bindings []binding
	body     expr
}

// slab allocates the commonest nodes in chunks that double in size, up to a limit.
type slab[T any] struct {
	free  []T
	chunk int
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.chunk = min(2*s.chunk+8, 1024)
		s.free = make([]T, max(n, s.chunk))
	}
	items := s.free[:n:n]
	s.free = s.free[n:]
	return items
}

func (s *slab[T]) add(item T) *T {
	p := &s.take(1)[0]
	*p = item
	return p
}
