package frontend

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

type itemKind uint8

const (
	expression itemKind = iota
	definition
	extern
	structItem
	globalItem
	importItem
	lambda
)

// function is an item of any kind, or a function that the checker has synthesized. A top-level expression is a function without
// parameters, and so is the initialiser of a global. Nothing changes it once it is checked.
type function struct {
	kind             itemKind
	loc              ir.Loc
	name             *name
	typeParams       []*name
	params           []variable // A method's receiver, a struct's fields, or the global.
	resultAnnotation expr       // The type of the result, if that is given.
	body             expr       // Nil for an extern. An import has its path.
	size             int        // Of the body's text, unless that spans several sources.
	order            int        // Among the items of its program.
	operator         token
	fixity           fixity
	precedence       int8 // Zero if left out.
	isMethod         bool
	// isTyped says that it uses more than classic Kaleidoscope has.
	isTyped bool
	// isBroken says that an error has left its parameters in doubt.
	isBroken bool

	// Set by the checker.
	symbol     *symbol
	result     *types.Type
	isExported bool
	callees    []call
	slots      int32 // How many variables it has.
	*details
}

// details are what the checker knows of a function that is not classic.
type details struct {
	typeArgs []*types.Type
	// neededBy and neededAt say what first asked for an instance or a function of the library.
	neededBy *function
	neededAt ir.Loc
	parent   *function // Of a lambda.
	captures []*variable
	globals  []*global // In a session or a program that is exported, those that it uses.
	// isLibrary code is trusted: its indices and pointers are not checked. isHidden code has no place in a call stack, nor debug information.
	isLibrary, isHidden bool
	// isC says that it is called as C would call it, whatever its parameters.
	isC bool
	// native is the type by which a library calls it back.
	native *foreign.Type
	// releasesOverwrite says that any of its releases may lead to an overwrite; see [checker.findEffects].
	releasesOverwrite bool
	noInline          bool
	// shown is the type of a session's expression.
	shown *types.Type

	// What the body does itself.
	mayFail, throws, overwrites, hasReturn, hasIndirectTail bool
}

// noDetails is the details of every function that has none. It never changes.
var noDetails = &details{}

// detailed returns the details, in order to change them.
func (f *function) detailed() *details {
	if f.details == noDetails {
		f.details = &details{}
	}
	return f.details
}

// A call says how a body uses one other function.
type call struct {
	*symbol
	isUncaught, isTail bool
	// passesOwn says that some tail call passes a value that nothing would keep alive once the caller has gone.
	passesOwn bool
}

func (f *function) isGeneric() bool { return len(f.typeParams) > 0 && f.typeArgs == nil }

// hasClassicSignature reports whether the parameters and the result are left to be doubles.
func (f *function) hasClassicSignature() bool {
	return f.resultAnnotation == nil && len(f.typeParams) == 0 && !slices.ContainsFunc(f.params, func(v variable) bool { return v.annotation != nil })
}

func (f *function) paramTypes() []*types.Type {
	list := make([]*types.Type, len(f.params))
	for i := range f.params {
		list[i] = f.params[i].typ
	}
	return list
}

// signature returns the function's name and parameters as a prototype writes them.
func (f *function) signature() string {
	params, separator := make([]string, len(f.params)), " "
	for i, param := range f.params {
		if params[i] = param.name.text; param.annotation != nil && param.typ != nil {
			params[i], separator = params[i]+": "+param.typ.String(), ", "
		}
	}
	text := f.name.text + "(" + strings.Join(params, separator) + ")"
	if f.resultAnnotation != nil && f.result != nil {
		text += ": " + f.result.String()
	}
	return text
}
