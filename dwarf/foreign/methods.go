package foreign

import (
	"debug/dwarf"
	"slices"
)

// memberFunctions is the functions that a class declares.
type memberFunctions struct {
	methods, constructors []*Function
	destructor            *Function
}

// Methods returns the public methods that a class itself declares, but for the static ones, and then those of its bases
// that it brings in with "using", or may do. The Class of such a one is the base. Of two that differ only in that one is for rvalues, it has the other.
func (t *Type) Methods() []*Function { return t.memberFunctions().methods }

// Constructors returns the public ones that a class declares.
func (t *Type) Constructors() []*Function { return t.memberFunctions().constructors }

// Destructor returns nil if there is nothing to do when an object ends.
func (t *Type) Destructor() *Function { return t.memberFunctions().destructor }

func (t *Type) memberFunctions() *memberFunctions {
	if t.class == nil {
		return &memberFunctions{}
	}
	t.library.mutex.Lock()
	defer t.library.mutex.Unlock()
	return t.library.memberFunctionsOf(t)
}

// method is a declaration, and the symbols that any unit has for it.
type method struct {
	declaration *entry
	// definition is where its parameters have names, or else the declaration.
	definition *entry
	symbols    []string
}

const obstacleInaccessible = "it is deleted or not public"

func isAccessible(member, class *entry) bool {
	return isPublic(member, class) && !member.flag(dwarf.AttrDeleted)
}

// obstacleNotExported gives the remedy, where there is one, for a member whose code was only ever inlined.
func (c *class) obstacleNotExported(kind methodKind) string {
	const obstacle = "the library does not export it"
	switch {
	case c.path != nil && c.path.isStandard():
		return obstacle + ", as it is inline code of the standard library"
	case c.path != nil && isTemplate(c.path.name):
		return obstacle + "; if it is inline, put 'template class " + c.path.String() + ";' in one of the library's source files"
	case c.entry.unit.isByGCC:
		return obstacle + "; if it is inline, define it outside its class, or build the library with g++ -fkeep-inline-functions"
	case kind == destructor:
		return obstacle + ", and clang does not say if it is '= default'; define it outside its class, or if it is that, do not declare it"
	}
	return obstacle + "; if it is inline, define it outside its class"
}

func (l *Library) memberFunctionsOf(t *Type) *memberFunctions {
	c := t.class
	if c.functions != nil {
		return c.functions
	}
	c.functions = &memberFunctions{}
	for _, m := range l.methodsOf(t) {
		e := m.declaration
		kind := c.kindOf(e)
		if !takesObject(e) || kind == destructor && !c.needsDestructor {
			continue
		}
		if kind != destructor && !isAccessible(e, c.entry) {
			continue
		}
		f := l.newMethod(t, m, kind)
		switch {
		case kind == destructor:
			if c.functions.destructor = f; !isAccessible(e, c.entry) {
				f.Obstacle, f.IsMemberwise = obstacleInaccessible, false
			}
		case f.Symbol == "" && e.flag(dwarf.AttrArtificial): // Whether the compiler's own are there depends on the unit.
		case kind == constructor:
			c.functions.constructors = append(c.functions.constructors, f)
		default:
			c.functions.methods = append(c.functions.methods, f)
		}
	}
	c.functions.methods = withoutRvalueTwins(append(c.functions.methods, l.methodsFromUsing(t)...))
	if c.needsDestructor && c.functions.destructor == nil {
		c.functions.destructor = l.implicitDestructor(t)
	}
	return c.functions
}

// withoutRvalueTwins leaves out each method that is qualified by && if another differs only in its qualifiers.
func withoutRvalueTwins(methods []*Function) []*Function {
	if !slices.ContainsFunc(methods, func(f *Function) bool { return f.isForRvalues }) {
		return methods
	}
	hasTwin := map[[2]string]bool{}
	for _, f := range methods {
		if !f.isForRvalues {
			hasTwin[[2]string{f.Name, f.parameterKey}] = true
		}
	}
	return slices.DeleteFunc(methods, func(f *Function) bool { return f.isForRvalues && hasTwin[[2]string{f.Name, f.parameterKey}] })
}

// methodsOf adds to what one unit declares those instances of templates, and those implicit members, that other units have.
func (l *Library) methodsOf(t *Type) []*method {
	var all []*method
	// A constructor or a destructor has several symbols, so it is known by its signature.
	byKey := map[string]*method{}
	add := func(declaration *entry, symbol string) *method {
		key := symbol
		if symbol == "" || t.class.kindOf(declaration) != plainMethod {
			key = l.signatureOf(declaration)
		}
		m := byKey[key]
		if m == nil {
			m = &method{declaration: declaration, definition: declaration}
			all, byKey[key] = append(all, m), m
		}
		m.symbols = append(m.symbols, symbol)
		return m
	}
	for _, e := range t.class.declarations() {
		add(e, e.linkageName())
	}
	for _, other := range l.members[t.class.path] {
		e := other.at.load()
		declaration := e.lineage().last()
		if !takesObject(declaration) {
			continue
		}
		if this := l.typeOf(declaration.parameters()[0].typ()); this.Elem == t {
			if m := add(declaration, other.symbol); !e.isDeclaration() {
				m.definition = e
			}
		}
	}
	return all
}

func (l *Library) newMethod(t *Type, m *method, kind methodKind) *Function {
	c, e := t.class, m.declaration
	symbol := m.symbols[0]
	if kind != plainMethod {
		symbol = l.completeVariant(c, m.symbols)
	}
	description := m.definition
	if exported := l.image.exports[symbol]; exported == nil || !exported.isFunction() {
		symbol = ""
	} else if definition := l.ownDefinition(exported); definition != nil {
		description = definition
	}
	f := l.newFunction(identifier(distinctName(e)), l.pathOf(e), description)
	f.Symbol, f.Class, f.isForRvalues = symbol, t, e.flag(dwarf.AttrRvalueReference)
	switch kind {
	case constructor:
		f.Name = t.Name
	case destructor:
		f.Name = "~" + t.Name
		if e.isVirtual() {
			f.IsVirtual, f.Slot = true, unknownSlot
		}
		c.describeDestructor(f, e.flag(dwarf.AttrArtificial) || e.number(dwarf.AttrDefaulted) != 0 || c.path.hasDefaultedDestructor())
	default:
		if slot, ok := e.slot(); ok && e.isVirtual() {
			f.IsVirtual, f.Slot = true, slot
		} else if e.isVirtual() {
			f.Obstacle = "it is virtual, and the debug information does not give its slot"
		}
	}
	if f.Type != nil && (len(f.Type.Params) == 0 || f.Type.Params[0].Type.Elem != t) {
		f.Type, f.Obstacle = nil, "its debug information is damaged"
	}
	switch {
	case f.Obstacle != "":
	case kind == constructor && t.IsIncomplete:
		f.Obstacle = "the size of its class is unknown, as that is one which " + t.flaw
	case kind == constructor && t.IsAbstract:
		f.Obstacle = "its class is abstract"
	case symbol == "" && (!f.IsVirtual || kind == destructor):
		f.Obstacle = c.obstacleNotExported(kind)
	}
	return f
}

func (c *class) describeDestructor(f *Function, isCompilers bool) {
	if c.vtable.hasDestructor {
		f.IsVirtual, f.Slot = true, c.vtable.destructorSlot
	}
	f.IsMemberwise = isCompilers && !c.hasUnknownPart && !c.mayHaveVirtualBase && !c.hidesParts && c.entry.Tag != dwarf.TagUnionType
}

// completeVariant returns the exported constructor or destructor for a complete object, given the symbols of any variants.
// That for a base does the same, unless there may be virtual bases.
func (l *Library) completeVariant(c *class, symbols []string) string {
	variants := "12"
	if c.mayHaveVirtualBase {
		variants = "1"
	}
	for _, variant := range variants {
		for _, symbol := range symbols {
			if at := c.variantAt(symbol); at > 0 {
				if symbol = symbol[:at] + string(variant) + symbol[at+1:]; l.image.exports[symbol] != nil {
					return symbol
				}
			}
		}
	}
	return ""
}

// implicitDestructor stands for one that no unit has declared.
func (l *Library) implicitDestructor(t *Type) *Function {
	this := l.pointerTo(t, false)
	f := &Function{
		Name: "~" + t.Name, Spelling: t.Spelling + "::~" + t.Name + "()", Class: t,
		Type:     &Type{Kind: Func, Spelling: "void()", Align: 1, Elem: l.void, Params: []Param{{Name: "this", Type: this}}, library: l},
		Obstacle: "the library has no code for it, though what the class holds may need destroying; define it in one of the library's source files",
	}
	t.class.describeDestructor(f, true)
	return f
}
