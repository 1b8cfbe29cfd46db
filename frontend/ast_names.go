package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
)

// name is an interned word, or an operator's function such as "binary|". It holds what
// the word means at present, so that resolving it needs no lookup.
type name struct {
	symbol        // As a function.
	token   token // tokName, or a keyword.
	keyword softKeyword
	// isLibrary says that it stands in the library's text, whose names are apart from a program's.
	isLibrary, isLoaded bool

	// What the parser knows.
	isFunction, returnsFunction, isType, isGlobal bool
	boundIn                                       *function // The last item with a variable of this name.
	assignments                                   int32

	// What the checker knows.
	variable  *variable // The innermost local.
	global    *global
	structure *structure
	overloads []*symbol // Of an operator, for operands that are not doubles.
}

// symbol is a function as its callers know it. A new definition may take the place of the old.
type symbol struct {
	text        string    // For messages.
	link        string    // Its name in the module, if that is not the text.
	declaration *function // The def or extern that gives its parameters.
	definition  *function
	callers     []*function        // Definitions that call it, some since replaced. They are noted only once they matter.
	instances   map[string]*symbol // Of a generic, by the ids of the type arguments.
	effects
	firstDeclared int // The order of that item.

	// While a body is checked: that function, and the place among its callees.
	calledBy *function
	calledAs callee
}

func (s *symbol) linkName() string {
	if s.link != "" {
		return s.link
	}
	return s.text
}

// otherCallers returns the present definitions, besides its own, that call the function.
func (s *symbol) otherCallers() []*function {
	s.callers = slices.DeleteFunc(s.callers, func(f *function) bool { return f.symbol.definition != f || f.symbol == s })
	return s.callers
}

// global is a variable that all functions share.
type global struct {
	variable
	link string
	// constant is its initial value, if that is made only of literals.
	constant expr
}

// isSuspects reports whether it is the collector's list, which is the last thing to go.
func (g *global) isSuspects() bool { return g.name.isLibrary && g.name.text == "_suspects" }

// structure is a struct as it is declared.
type structure struct {
	*function
	id        string
	instances map[string]*types.Type // By the ids of the type arguments.
	methods   map[string]*symbol
}

// A softKeyword is a keyword only where the program has not given it another meaning.
type softKeyword uint8

const (
	notSoftKeyword softKeyword = iota
	wordWhile
	wordTry
	wordCatch
	wordThrow
	wordReturn
	wordBreak
	wordContinue
	wordMap
	wordFunc
	wordStruct
	wordGlobal
	wordImport
)

var softKeywords = [...]string{wordWhile: "while", "try", "catch", "throw", "return", "break", "continue", "map", "func", "struct", "global", "import"}

// names is what the items so far have declared.
type names struct {
	byText    map[string]*name
	recent    [128]*name // In front of byText, by their last two bytes.
	isLibrary bool
	functions []*name // In order of declaration.

	operators  [2][128]*name
	precedence [128]int8 // 0 for a token that is not a binary operator.
	// isUserDefined marks the characters that stand only for the program's own operators.
	isUserDefined [2][128]bool
}

// fixity says where an operator stands. Its value is one less than the number of operands.
type fixity uint8

const (
	unary fixity = iota
	binary
)

func (f fixity) String() string { return [...]string{"unary", "binary"}[f] }

const defaultPrecedence, maxPrecedence = 30, 100

var builtinPrecedence = [128]int8{
	'=': 2, tokOr: 5, tokAnd: 6,
	'<': 10, '>': 10, tokLessEqual: 10, tokGreaterEqual: 10, tokEqual: 10, tokNotEqual: 10,
	'+': 20, '-': 20, '|': 20, '^': 20,
	'*': 40, '/': 40, '%': 40, '&': 40, '@': 40, tokShiftLeft: 40, tokShiftRight: 40,
}

// isClassic reports whether a binary operator has a meaning on doubles that no definition changes.
func isClassic(operator token) bool {
	return operator == '=' || operator == '<' || operator == '+' || operator == '-' || operator == '*'
}

func isBuiltin(f fixity, operator token) bool {
	if f == binary {
		return builtinPrecedence[operator] != 0
	}
	return operator == '-' || operator == '!' || operator == '^' || operator == '~' || operator == '&' || operator == '*'
}

func newNames(isLibrary bool) *names {
	n := &names{byText: map[string]*name{}, precedence: builtinPrecedence, isLibrary: isLibrary}
	for i, keyword := range keywords {
		n.intern(keyword).token = tokDef + token(i)
	}
	return n
}

func (n *names) intern(text string) *name {
	recent := &n.recent[(5*text[max(0, len(text)-2)]+text[len(text)-1])%128]
	if *recent != nil && (*recent).text == text {
		return *recent
	}
	known := n.byText[text]
	if known == nil {
		known = &name{symbol: symbol{text: text}, token: tokName, keyword: softKeyword(max(0, slices.Index(softKeywords[:], text))), isLibrary: n.isLibrary}
		n.byText[text] = known
	}
	*recent = known
	return known
}

// operator returns the name of the function behind an operator.
func (n *names) operator(f fixity, operator token) *name {
	if n.operators[f][operator] == nil {
		n.operators[f][operator] = n.intern(f.String() + operator.String())
	}
	return n.operators[f][operator]
}

// hasUnderscores reports whether names may have them, as they may unless that is an operator.
func (n *names) hasUnderscores() bool {
	return !n.isUserDefined[unary]['_'] && !n.isUserDefined[binary]['_']
}

// takesOver reports whether an operator's function leaves its character no other meaning.
func (f *function) takesOver() bool {
	return !isBuiltin(f.fixity, f.operator) || f.hasClassicSignature() && (f.fixity == unary || !isClassic(f.operator))
}

// introduce tells the parser what an item means for those after it.
func (n *names) introduce(f *function) {
	switch {
	case f.name == nil || f.isMethod:
	case f.kind == structItem:
		f.name.isType = true
	case f.kind == globalItem:
		f.name.isGlobal = true
	case f.operator == 0:
		f.name.isFunction = true
		_, f.name.returnsFunction = f.resultAnnotation.(*funcTypeExpr)
	case f.fixity == unary:
		n.isUserDefined[unary][f.operator] = n.isUserDefined[unary][f.operator] || f.takesOver()
	case f.kind == definition:
		if f.precedence != 0 {
			n.precedence[f.operator] = f.precedence
		} else if f.hasClassicSignature() || n.precedence[f.operator] == 0 {
			n.precedence[f.operator] = defaultPrecedence
		}
		n.isUserDefined[binary][f.operator] = n.isUserDefined[binary][f.operator] || f.takesOver()
	}
}

// callable returns the declared functions that a call can name: all but the operators.
func (n *names) callable() []string {
	var texts []string
	for _, f := range n.functions {
		if f.declaration != nil && f.declaration.operator == 0 {
			texts = append(texts, f.text)
		}
	}
	return texts
}
