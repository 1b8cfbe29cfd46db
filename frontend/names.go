package frontend

import "slices"

// name is an interned word, or an operator's function such as "binary|". It holds what
// the word means at present, so that resolving it needs no lookup.
type name struct {
	text  string
	token token // tokName, or a keyword.

	// As a function.
	declaration *function // The def or extern that gives its arity.
	definition  *function
	callers     []*function // In a session: definitions that call it, some since replaced.

	// While a body is checked, both counted from 1, with 0 for none.
	slot   int   // The innermost variable of this name.
	callee int32 // Its place among the body's callees.
}

// names is what the items so far have declared.
type names struct {
	byText     map[string]*name
	recent     [128]*name // In front of byText, by their last two bytes.
	functions  []*name    // In order of declaration.
	operators  [2][128]*name
	precedence [128]int8 // 0 for a character that is not a binary operator.
}

// fixity says where an operator stands. Its value is one less than the number of operands.
type fixity uint8

const (
	unary fixity = iota
	binary
)

func (f fixity) String() string { return [...]string{"unary", "binary"}[f] }

const defaultPrecedence, maxPrecedence = 30, 100

// isBuiltin reports whether a binary operator has a meaning that no definition changes.
func isBuiltin(operator byte) bool {
	return operator == '=' || operator == '<' || operator == '+' || operator == '-' || operator == '*'
}

func newNames() *names {
	n := &names{
		byText:     map[string]*name{},
		precedence: [128]int8{'=': 2, '<': 10, '+': 20, '-': 20, '*': 40},
	}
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
		known = &name{text: text, token: tokName}
		n.byText[text] = known
	}
	*recent = known
	return known
}

// operator returns the name of the function behind an operator.
func (n *names) operator(f fixity, char byte) *name {
	if n.operators[f][char] == nil {
		n.operators[f][char] = n.intern(f.String() + string(rune(char)))
	}
	return n.operators[f][char]
}

// declare puts a def or extern into effect.
func (n *names) declare(f *function) {
	if f.name.declaration == nil {
		n.functions = append(n.functions, f.name)
	}
	switch {
	case f.kind == definition:
		f.name.declaration, f.name.definition = f, f
		if f.operator != 0 {
			n.precedence[f.operator] = int8(f.precedence)
		}
	case f.name.definition == nil:
		f.name.declaration = f
	}
}

// callable returns the declared functions that a call can name: all but the operators.
func (n *names) callable() []string {
	var texts []string
	for _, f := range n.functions {
		if isAlphanumeric(f.text[len(f.text)-1]) {
			texts = append(texts, f.text)
		}
	}
	return texts
}

func (n *name) arity() int { return len(n.declaration.params) }

// otherCallers returns the present definitions, besides its own, that call the name.
func (n *name) otherCallers() []*function {
	n.callers = slices.DeleteFunc(n.callers, func(f *function) bool {
		return f.name.definition != f || f.name == n
	})
	return n.callers
}
