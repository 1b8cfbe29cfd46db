package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file finds code that has a meaning, but hardly the one that was intended.

func (c *checker) warnf(loc ir.Loc, format string, args ...any) {
	isKnown := slices.ContainsFunc(c.warnings, func(d *ir.Diagnostic) bool { return d.Loc == loc }) // From another instance of a generic.
	if !c.current.isLibrary && !isKnown && len(c.warnings) < maxErrors {
		c.warnings = append(c.warnings, loc.Warningf(format, args...))
	}
}

// statement checks an expression in a block, whose value is not used.
func (c *checker) statement(e expr) expr {
	c.warnOfLostAppend(e)
	e = c.checkAs(e, discarded)
	switch e := e.(type) {
	case *binaryExpr:
		if e.operator == tokEqual {
			c.warnf(e.loc, "this comparison is not used; to assign, write '='")
		} else if !e.isUserDefined && e.operator != tokAnd && e.operator != tokOr {
			c.warnf(e.loc, "the result of '%s' is not used", e.operator)
		}
	case *unaryExpr:
		if e.operator == '-' {
			c.warnf(e.loc, "the result of '-' is not used; to go on with the line above, end that with the '-'")
		}
	}
	return e
}

func (c *checker) warnOfLostAppend(unchecked expr) {
	if call, ok := unchecked.(*callExpr); ok && isAppend(call) {
		c.warnf(call.loc, "append gives a longer array, which is not used; write xs = append(xs, x)")
	}
}

// warnOfBareNames finds var a, b: int and var a, b = f(), where other languages would share the type or the value.
func (c *checker) warnOfBareNames(e *varExpr) {
	isBare := func(v variable) bool { return v.annotation == nil && v.initial == nil }
	for i, v := range e.bindings[:len(e.bindings)-1] {
		if isBare(v) && !isBare(e.bindings[i+1]) {
			c.warnf(v.loc, "'%s' is a double that starts as 0, as each variable has its own type and value", v.name.text)
		}
	}
}

// warnOfLostStore finds a change to a copy of a struct, where the original was probably meant.
func (c *checker) warnOfLostStore(e *assignExpr, root *variable) {
	if _, isField := e.target.(*fieldExpr); !isField || root == nil || root.function == nil || root.typ.Kind != types.Struct {
		return
	}
	if f := root.function; f.isMethod && root == &f.params[0] && f.result != root.typ {
		c.warnf(e.loc, "this changes only the method's copy of '%s'; to change the caller's, make the receiver a *%s", root.name.text, root.typ)
	} else if root.isElement {
		c.warnf(e.loc, "this changes only the loop's copy of the element; to change the original, assign through a subscript")
	}
}
