package frontend

import (
	"strings"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file says what debuggers are told. The IR's own types do for a classic function.

func (f *function) debugScope() *ir.Scope {
	scope := &ir.Scope{Loc: f.loc, Name: f.debugName(), Result: f.result.IR()}
	if f.result != types.Double {
		scope.SourceResult = f.result.ForDebuggers()
	}
	return scope
}

// debugName leaves out the types of an instance, so that a breakpoint on a generic function is in them all.
func (f *function) debugName() string {
	switch {
	case f.kind == lambda && f.parent.symbol != nil:
		return f.parent.debugName() + ".lambda"
	case len(f.typeArgs) > 0:
		return strings.TrimSuffix(f.symbol.text, "["+types.Join(f.typeArgs, (*types.Type).String)+"]")
	}
	return f.symbol.text
}

// debugLoc returns the location of a global, with a scope that describes it unless it is the library's.
func (g *global) debugLoc() ir.Loc {
	if g.name.isLibrary {
		return g.loc
	}
	return (&ir.Scope{Loc: g.loc, Declarations: []*ir.Declaration{{Name: g.name.text, Type: g.typ.ForDebuggers()}}}).Place(g.loc)
}

// nameVariable builds the IR's variable for one of the source, from its first value or else from its box. Nothing reads that of a
// box. It is there so that unoptimised code keeps the address on its stack, which it must do with and without debug information alike.
func (g *generator) nameVariable(v *variable, argumentNumber int, initial *ir.Value) *ir.Value {
	// Optimised code keeps the owner of its own box, to release it, but only the address of one that it has captured.
	boxOffset := int64(0)
	if v.isBoxed() && v.outer == nil {
		initial, boxOffset = kaleidoscope.Get(g.b, initial, kaleidoscope.Owner), kaleidoscope.BoxHeader
	} else if v.isBoxed() {
		initial = kaleidoscope.Get(g.b, initial, kaleidoscope.Address)
	}
	place := kaleidoscope.Var(g.b, v.name.text, int64(argumentNumber), initial)
	switch f := g.function; {
	case g.scope == nil:
	case v.name.isLibrary: // The checker has made it up.
		place.Op().SetLoc(v.loc)
	// In a classic function, a comparison can make a variable a bool.
	case v.typ != types.Double && v.typ != types.Bool || v.isBoxed() || f.isTyped || len(f.typeArgs) > 0:
		g.scope.Declarations = append(g.scope.Declarations, &ir.Declaration{
			Name: v.name.text, Type: v.typ.ForDebuggers(), Argument: argumentNumber, IsBoxed: v.isBoxed(), BoxOffset: boxOffset,
		})
	}
	return place
}
