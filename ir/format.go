package ir

import (
	"fmt"
	"slices"
	"strings"
)

// opSyntax is what the parser and printer work out about a kind of op on first use.
type opSyntax struct {
	isCustom, namesResult bool

	// The compiled [OpDef.Format], if there is one.
	elements      []element
	shownAttrs    []string // Those that the format names.
	notInAttrDict []string
	inferences    []inference
	err           error
}

type elementKind uint8

const (
	literalElement elementKind = iota
	spaceElement
	operandsElement
	typesElement
	functionalTypeElement
	attrElement
	regionElement
	successorElement
	attrDictElement
	keywordAttrDictElement
	propDictElement
	optionalElement
	clausesElement // An oilist: optional elements, in any order.
	customElement
	newlineElement
	textElement // A quoted argument of a custom directive.
)

// element is a step of an assembly format.
type element struct {
	kind        elementKind
	spaceBefore bool
	text        string     // Of a literal or space.
	index       int        // Of an attribute, region or successor.
	groups      groupRange // Of operands or types.
	results     groupRange // Of a functional type.

	// An optional element is then if its anchor is present, else otherwise.
	then, otherwise []element
	anchor          *element

	directive *Directive // Its arguments are then.
	qualified bool       // Of an attribute that is written in full.
}

// groupRange is one group of operands or results, or all of either. Groups are
// numbered through the operands and on through the results.
type groupRange struct{ first, end int }

// inference gives the type of a group that the text does not write.
type inference struct {
	group  int
	only   Type
	source int // A group, or else an attribute.
	isAttr bool
	derive func(Type) Type
}

func (d *OpDef) numGroups() int { return len(d.Operands) + len(d.Results) }

func (d *OpDef) group(i int) *ValueDef {
	if i < len(d.Operands) {
		return &d.Operands[i]
	}
	return &d.Results[i-len(d.Operands)]
}

// groupNamed returns the number of the group of that name, or -1.
func (d *OpDef) groupNamed(name string) int {
	for i := range d.numGroups() {
		if d.group(i).Name == name {
			return i
		}
	}
	return -1
}

// CheckFormat reports what is wrong with [OpDef.Format], if anything. The parser and
// printer give the same error when they first meet the op.
func (d *OpDef) CheckFormat() error { return d.syntax().err }

func (d *OpDef) syntax() *opSyntax {
	if s := d.compiled.Load(); s != nil {
		return s
	}
	return d.compileSyntax()
}

// compileSyntax may run on several goroutines at once; they get equal results.
func (d *OpDef) compileSyntax() *opSyntax {
	s := &opSyntax{}
	if d.Format != "" {
		c := formatCompiler{def: d, syntax: s, rest: d.Format, seen: map[string]bool{}, isTyped: make([]bool, d.numGroups())}
		if c.compile(); c.problem != "" {
			s = &opSyntax{err: fmt.Errorf("the assembly format of '%s' %s", d.fullName, c.problem)}
		}
	}
	if d.wrap != nil {
		_, s.isCustom = d.Zero().(CustomSyntax)
		_, s.namesResult = d.Zero().(ResultNamer)
	}
	d.compiled.Store(s)
	return s
}

type formatCompiler struct {
	def     *OpDef
	syntax  *opSyntax
	rest    string
	problem string // The first; there is no more input after it.

	seen    map[string]bool // Variables and directives.
	isTyped []bool          // By group.
	inRef   bool            // What is named is only referred to.

	// MLIR decides spaces from the format alone, as if every optional part were there.
	noSpaceNext, afterPunctuation bool
}

func (c *formatCompiler) failf(format string, args ...any) {
	if c.problem == "" {
		c.problem, c.rest = fmt.Sprintf(format, args...), ""
	}
}

func (c *formatCompiler) accept(text string) (ok bool) {
	c.rest, ok = strings.CutPrefix(strings.TrimSpace(c.rest), text)
	return ok
}

func (c *formatCompiler) expect(text string) {
	if !c.accept(text) {
		c.failf("lacks '%s' before %q", text, c.rest)
	}
}

func (c *formatCompiler) word() string {
	c.rest = strings.TrimSpace(c.rest)
	l := lexer{text: c.rest}
	word := c.rest[:l.skip(0, namePart)]
	c.rest = c.rest[len(word):]
	return word
}

func (c *formatCompiler) once(name string) {
	if c.inRef {
		return
	}
	if c.seen[name] {
		c.failf("has %s twice", name)
	}
	c.seen[name] = true
}

func (c *formatCompiler) compile() {
	var anchor *element
	if c.syntax.elements, anchor = c.sequence(); anchor != nil || c.rest != "" {
		c.failf("has '^' or ')' outside an optional group")
	}
	required := slices.Concat(c.def.Regions, c.def.Successors)
	for _, operand := range c.def.Operands {
		required = append(required, operand.Name)
	}
	for _, name := range required {
		if !c.seen["$"+name] {
			c.failf("lacks $%s", name)
		}
	}
	if !c.seen["attr-dict"] {
		c.failf("lacks attr-dict")
	}
	for _, a := range c.def.Attrs {
		if c.seen["prop-dict"] || slices.Contains(c.syntax.shownAttrs, a.Name) {
			c.syntax.notInAttrDict = append(c.syntax.notInAttrDict, a.Name)
		}
	}
	c.inferTypes()
}

// sequence compiles elements up to a closing parenthesis or the end.
func (c *formatCompiler) sequence() (elements []element, anchor *element) {
	for c.rest = strings.TrimSpace(c.rest); c.rest != "" && c.rest[0] != ')' && c.rest[0] != '|'; c.rest = strings.TrimSpace(c.rest) {
		e := c.element()
		if c.accept("^") {
			anchor = &e
		}
		// A flag has no text but that of the group that it anchors.
		if !c.def.isFlag(&e) {
			c.space(&e)
		}
		elements = append(elements, e)
	}
	return elements, anchor
}

func (d *OpDef) isFlag(e *element) bool {
	return e.kind == attrElement && d.Attrs[e.index].Kind == FlagKind
}

func (c *formatCompiler) element() element {
	switch {
	case c.accept("`"):
		text, rest, closed := strings.Cut(c.rest, "`")
		if c.rest = rest; !closed {
			c.failf("has a literal with no end")
		}
		if text == "\n" || text == `\n` {
			return element{kind: newlineElement}
		}
		if text == "" || text == " " {
			return element{kind: spaceElement, text: text}
		}
		if !isWord(text) && text != "->" && text != "..." && (len(text) > 1 || byteClasses[text[0]]&punctuation == 0) {
			c.failf("has the literal `%s`, which is not one keyword or punctuation", text)
		}
		return element{kind: literalElement, text: text}
	case c.accept("("):
		return c.optional()
	case c.accept("$"):
		return c.variable(c.word())
	}
	return c.directive()
}

func (c *formatCompiler) optional() element {
	e := element{kind: optionalElement}
	e.then, e.anchor = c.sequence()
	c.expect(")")
	if c.accept(":") {
		c.expect("(")
		e.otherwise, _ = c.sequence()
		c.expect(")")
	}
	c.expect("?")
	switch guard := e.guard(); {
	case e.anchor == nil || !e.anchor.isVariable():
		c.failf("has an optional group with no variable as its anchor")
	case guard.kind == customElement && guard.directive != nil && guard.directive.At == nil:
		c.failf("has an optional group that starts with a directive that lacks At")
	case guard.kind != literalElement && !guard.isVariable():
		c.failf("has an optional group that starts with neither a literal nor a variable")
	}
	return e
}

func (e *element) isVariable() bool {
	return e.kind == operandsElement || e.kind == typesElement || e.kind == attrElement || e.kind == regionElement ||
		e.kind == customElement || e.kind == functionalTypeElement
}

// guard returns the element that tells the parser whether an optional one is there.
func (e *element) guard() *element {
	for i := range e.then {
		if e.then[i].kind != spaceElement && e.then[i].kind != newlineElement {
			return &e.then[i]
		}
	}
	return e
}

func (c *formatCompiler) variable(name string) element {
	c.once("$" + name)
	if i := c.def.AttrIndex(name); i >= 0 {
		c.syntax.shownAttrs = append(c.syntax.shownAttrs, name)
		return element{kind: attrElement, index: i}
	}
	if i := slices.Index(c.def.Regions, name); i >= 0 {
		return element{kind: regionElement, index: i}
	}
	if i := slices.Index(c.def.Successors, name); i >= 0 {
		if i > 0 && !c.seen["$"+c.def.Successors[i-1]] {
			c.failf("has its successors out of order")
		}
		return element{kind: successorElement, index: i}
	}
	i := c.def.groupNamed(name)
	if i < 0 || i >= len(c.def.Operands) {
		c.failf("has $%s, which is no operand, attribute, region or successor", name)
	}
	return element{kind: operandsElement, groups: groupRange{i, i + 1}}
}

func (c *formatCompiler) directive() (e element) {
	switch name := c.word(); name {
	case "attr-dict":
		c.once(name)
		e.kind = attrDictElement
	case "attr-dict-with-keyword":
		c.once("attr-dict")
		e.kind = keywordAttrDictElement
	case "operands":
		for _, operand := range c.def.Operands {
			c.once("$" + operand.Name)
		}
		e.kind, e.groups = operandsElement, c.allOperands()
	case "prop-dict":
		c.once(name)
		e.kind = propDictElement
	case "qualified": // Types are always written in full.
		c.expect("(")
		e = c.element()
		e.qualified = true
		c.expect(")")
	case "custom":
		return c.custom()
	case "oilist":
		return c.clauses()
	case "type":
		c.expect("(")
		e.kind, e.groups = typesElement, c.typedGroups()
		c.expect(")")
	case "functional-type":
		c.expect("(")
		e.kind, e.groups = functionalTypeElement, c.typedGroups()
		c.expect(",")
		e.results = c.typedGroups()
		c.expect(")")
		if e.groups.end > len(c.def.Operands) || e.results.first < len(c.def.Operands) {
			c.failf("has a functional-type that is not from operands to results")
		}
	default:
		c.failf("has no known directive at %q", name+c.rest)
	}
	return e
}

func (c *formatCompiler) custom() element {
	c.expect("<")
	name := c.word()
	e := element{kind: customElement, directive: c.def.dialect.directive(name)}
	if e.directive == nil {
		c.failf("has custom<%s>, which its dialect does not list", name)
	}
	c.expect(">")
	c.expect("(")
	for more := !strings.HasPrefix(c.rest, ")"); more; more = c.accept(",") {
		e.then = append(e.then, c.argument())
	}
	c.expect(")")
	return e
}

func (c *formatCompiler) argument() (e element) {
	switch {
	case c.accept(`"`):
		e.kind = textElement
		e.text, c.rest, _ = strings.Cut(c.rest, `"`)
	case c.accept("ref("):
		c.inRef = true
		e = c.element()
		c.inRef = false
		c.expect(")")
	default:
		e = c.element()
	}
	return e
}

// clauses compiles "(`keyword` elements | ...)". A clause is printed if any of its variables is present.
func (c *formatCompiler) clauses() element {
	e := element{kind: clausesElement}
	c.expect("(")
	for more := true; more; more = c.accept("|") {
		clause := element{kind: optionalElement}
		if clause.then, _ = c.sequence(); clause.guard().kind != literalElement {
			c.failf("has an oilist clause that does not start with a literal")
		}
		clause.anchor = &element{kind: clausesElement, then: clause.then}
		e.then = append(e.then, clause)
	}
	c.expect(")")
	return e
}

func (c *formatCompiler) allOperands() groupRange {
	if c.def.varyingGroups > 1 {
		c.failf("has 'operands', but more than one group of them can vary")
	}
	return groupRange{0, len(c.def.Operands)}
}

func (c *formatCompiler) typedGroups() (groups groupRange) {
	switch {
	case c.accept("operands"):
		groups = c.allOperands()
	case c.accept("results"):
		groups = groupRange{len(c.def.Operands), c.def.numGroups()}
	default:
		c.expect("$")
		name := c.word()
		if i := c.def.groupNamed(name); i >= 0 {
			groups = groupRange{i, i + 1}
		} else {
			c.failf("has the type of $%s, which is no operand or result", name)
		}
	}
	for i := groups.first; i < groups.end; i++ {
		c.isTyped[i] = c.isTyped[i] || !c.inRef
	}
	return groups
}

// space decides whether a space goes in front of an element.
func (c *formatCompiler) space(e *element) {
	switch e.kind {
	case optionalElement, clausesElement, newlineElement:
	case attrDictElement, keywordAttrDictElement, propDictElement:
		c.afterPunctuation = false
	case spaceElement:
		c.noSpaceNext, c.afterPunctuation = true, e.text == ""
	case literalElement:
		tight := "<>(){}[],"
		if c.afterPunctuation {
			tight = ">)}],"
		}
		e.spaceBefore = !c.noSpaceNext && (len(e.text) > 1 || !strings.Contains(tight, e.text))
		c.noSpaceNext, c.afterPunctuation = strings.ContainsAny(e.text, "<({["), !isWord(e.text)
	default:
		e.spaceBefore = !c.noSpaceNext || !c.afterPunctuation
		c.noSpaceNext, c.afterPunctuation = false, false
	}
}

// inferTypes orders the inferences so that each uses only types that are known by then.
func (c *formatCompiler) inferTypes() {
	for progress := true; progress; {
		progress = false
		for group, isTyped := range c.isTyped {
			if isTyped {
				continue
			}
			if step, ok := c.infer(group); ok {
				c.syntax.inferences = append(c.syntax.inferences, step)
				c.isTyped[group], progress = true, true
			}
		}
	}
	if group := slices.Index(c.isTyped, false); group >= 0 {
		c.failf("does not give the type of $%s", c.def.group(group).Name)
	}
}

func (c *formatCompiler) infer(group int) (step inference, ok bool) {
	d, v := c.def, c.def.group(group)
	isOperand := group < len(d.Operands)
	if !isOperand && v.Count != One {
		return step, false // Only its types say how many there are.
	}
	if v.Type.Only != nil {
		return inference{group: group, only: v.Type.Only}, true
	}
	if i := d.AttrIndex(v.From); i >= 0 {
		return inference{group: group, source: i, isAttr: true, derive: v.Derive}, true
	}
	for source, isTyped := range c.isTyped {
		switch other := d.group(source); {
		case !isTyped || other.Count != One:
		case v.From == other.Name:
			return inference{group: group, source: source, derive: v.Derive}, true
		case other.From == v.Name && other.Derive == nil, d.Traits&SameTypes != 0,
			d.Traits&SameOperandTypes != 0 && isOperand && source < len(d.Operands):
			return inference{group: group, source: source}, true
		}
	}
	return step, false
}
