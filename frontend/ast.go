package frontend

import (
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// expr is one of the node types below. A type is written as an expression is, and parsed to the same nodes.
//
// The checker gives each node its type, and may put another in its place.
type expr interface {
	base() *node
	// parts shows a visitor the children that the parser made.
	parts(v visitor)
}

// A visitor is told of each child and its role. It may replace them, and any may be nil.
type visitor interface {
	one(role string, e *expr)
	many(role string, list *[]expr)
	variables(list *[]variable)
}

type node struct {
	loc ir.Loc
	typ *types.Type
}

func (n *node) base() *node { return n }
func (*node) parts(visitor) {}

func typeOf(e expr) *types.Type { return e.base().typ }
func locOf(e expr) ir.Loc       { return e.base().loc }

// A callee counts from 1 in the callees of the function that holds the node. Zero is none.
type callee int32

// variable is a parameter, a local, a global or a field.
type variable struct {
	loc                 ir.Loc
	name                *name
	annotation, initial expr // Either may be left out.

	// Set by the checker.
	typ      *types.Type
	function *function // Nil for a global.
	global   *global
	outer    *variable // What it is the captured copy of.
	slot     int32     // Among its function's variables.
	// These are kept by the [variable.original].
	isAssigned, isAddressed, isCaptured bool
	// isReassigned is the parser's guess at isAssigned, which is known sooner.
	isReassigned bool
	holdsObject  bool // See [checker.mayHoldObject].
	// isClassicTruth says that it is a bool only for want of an assignment.
	isClassicTruth bool
	isElement      bool // It is a loop's copy of one.
}

func (v *variable) original() *variable {
	for v.outer != nil {
		v = v.outer
	}
	return v
}

// isBoxed reports whether a local must be on the heap, as it may be changed after its function has returned.
func (v *variable) isBoxed() bool {
	v = v.original()
	return v.isAddressed || v.isCaptured && v.isAssigned
}

type numberExpr struct {
	node
	*literal
}

type stringExpr struct {
	node
	text string
}

type nameExpr struct {
	node
	name     *name
	variable *variable // Set by the checker.
}

type assignExpr struct {
	node
	target, value expr
	operator      token // Of a compound assignment.
	// isInitial says that the target holds nothing yet.
	isInitial  bool
	inTemplate bool
	// suspect is told of a store that may close a cycle.
	suspect callee
}

func (e *assignExpr) parts(v visitor) { v.one("target", &e.target); v.one("", &e.value) }

// binaryExpr applies a built-in or user-defined operator. A chain such as a+b+c+... may
// be of any length, so walks keep its links on a stack of their own, rather than recurse into lhs.
type binaryExpr struct {
	node
	lhs, rhs              expr
	operator              token
	isUserDefined, isTail bool
	inTemplate            bool   // No operator of the program's applies.
	callee                callee // The user's operator, or what makes the error of a built-in one.
}

func (e *binaryExpr) parts(v visitor) { v.one("", &e.lhs); v.one("", &e.rhs) }

// chainStack is a stack of the binary expressions that a walk has yet to come back to.
type chainStack []*binaryExpr

// push adds a chain, from its last link to its first, and returns the operand that it starts with.
func (l *chainStack) push(e *binaryExpr) expr {
	for {
		*l = append(*l, e)
		inner, ok := e.lhs.(*binaryExpr)
		if !ok {
			return e.lhs
		}
		e = inner
	}
}

func (l *chainStack) pop() *binaryExpr {
	e := (*l)[len(*l)-1]
	*l = (*l)[:len(*l)-1]
	return e
}

type unaryExpr struct {
	node
	operand                   expr
	operator                  token
	isUserDefined, inTemplate bool
	failure                   callee
}

func (e *unaryExpr) parts(v visitor) { v.one("", &e.operand) }

// callExpr calls a name, or else what an expression gives. Once checked, it has a callee or else is indirect.
type callExpr struct {
	node
	name     *name
	function expr
	args     []expr
	callee   callee // For an indirect call, what makes the error for nil.
	isTail   bool
	// vets says that it only checks its argument, which must wait until no other operand can change that.
	vets bool
}

func (e *callExpr) parts(v visitor) { v.one("function", &e.function); v.many("", &e.args) }

type fieldExpr struct {
	node
	whole expr
	name  *name
}

func (e *fieldExpr) parts(v visitor) { v.one("", &e.whole) }

// indexExpr also gives type arguments. A subscript may be a [spanExpr].
type indexExpr struct {
	node
	whole                     expr
	subscripts                []expr
	indexFailure, spanFailure callee
}

func (e *indexExpr) parts(v visitor) { v.one("", &e.whole); v.many("subscript", &e.subscripts) }

// spanExpr is low..high, of which a subscript may leave out either.
type spanExpr struct {
	node
	low, high expr
}

func (e *spanExpr) parts(v visitor) { v.one("low", &e.low); v.one("high", &e.high) }

// listExpr is [a, b, c]. Once checked, it has the elements of all its rows.
type listExpr struct {
	node
	items []expr
	sizes []int
}

func (e *listExpr) parts(v visitor) { v.many("", &e.items) }

// literalExpr is T{key: value, ...}. Inside another it may leave out its type. Once checked, it is
// a struct with its values in the order of the source.
type literalExpr struct {
	node
	annotation   expr
	keys, values []expr
	fields       []int
}

func (e *literalExpr) parts(v visitor) {
	v.one("type", &e.annotation)
	v.many("key", &e.keys)
	v.many("", &e.values)
}

type blockExpr struct {
	node
	statements []expr
	isClosed   bool // A semicolon follows the last.
	// makesObject says that its value is the only pointer to a new object of a library, and
	// isLasting that it is a pointer to a library's memory, or to what something else keeps alive.
	makesObject, isLasting bool
}

func (e *blockExpr) parts(v visitor) { v.many("", &e.statements) }

// varExpr has no body if it is a statement. Its variables then last until the end of the block.
type varExpr struct {
	node
	bindings []variable
	body     expr
}

func (e *varExpr) parts(v visitor) { v.variables(&e.bindings); v.one("body", &e.body) }

type ifExpr struct {
	node
	condition, then, otherwise expr
}

func (e *ifExpr) parts(v visitor) {
	v.one("condition", &e.condition)
	v.one("then", &e.then)
	v.one("else", &e.otherwise)
}

// loop is what all loops have.
type loop struct {
	node
	bindings              []variable
	body                  expr
	hasBreak, hasContinue bool
}

// forExpr is the classic loop, whose one binding is its counter.
type forExpr struct {
	loop
	condition, step expr
}

func (e *forExpr) parts(v visitor) {
	v.variables(&e.bindings)
	v.one("condition", &e.condition)
	v.one("step", &e.step)
	v.one("body", &e.body)
}

type whileExpr struct {
	loop
	condition expr
}

func (e *whileExpr) parts(v visitor) { v.one("condition", &e.condition); v.one("body", &e.body) }

// rangeExpr goes over a span, an array, a string or a map.
type rangeExpr struct {
	loop
	over expr
}

func (e *rangeExpr) parts(v visitor) {
	v.variables(&e.bindings)
	v.one("in", &e.over)
	v.one("body", &e.body)
}

// jumpExpr is break, continue, return or throw.
type jumpExpr struct {
	node
	keyword softKeyword
	value   expr
}

func (e *jumpExpr) parts(v visitor) { v.one("", &e.value) }

// tryExpr has one binding, for the error.
type tryExpr struct {
	node
	body, handler expr
	bindings      []variable
}

func (e *tryExpr) parts(v visitor) {
	v.one("", &e.body)
	v.variables(&e.bindings)
	v.one("catch", &e.handler)
}

type lambdaExpr struct {
	node
	params       []variable
	result, body expr
	// isAdapter says that it stands for a function that has a name.
	isAdapter bool
	// Set by the checker.
	function *function
	callee   callee
}

func (e *lambdaExpr) parts(v visitor) {
	v.variables(&e.params)
	v.one("result", &e.result)
	v.one("body", &e.body)
}

type mapTypeExpr struct {
	node
	key, value expr
}

func (e *mapTypeExpr) parts(v visitor) { v.one("key", &e.key); v.one("value", &e.value) }

type funcTypeExpr struct {
	node
	params []expr
	result expr
}

func (e *funcTypeExpr) parts(v visitor) { v.many("parameter", &e.params); v.one("result", &e.result) }
