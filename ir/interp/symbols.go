package interp

import "github.com/ksc/ksc/ir"

// Global is a symbol that stands for memory.
type Global interface {
	IsDeclaration() bool
	// Constant reports whether the program must not change the memory.
	Constant() bool
	// Size returns the number of bytes.
	Size(f *Frame) int64
	// Initialize fills the memory, which starts as zeros. The frame can run the op's region.
	Initialize(f *Frame, address uint64)
}

// Weak is a symbol that may give way to another of its name.
type Weak interface{ IsWeak() bool }

// CInterfaced is a function that, if it is only declared, may stand for a twin that suits C.
type CInterfaced interface {
	ir.Function
	// CInterface returns the name of the twin, or "".
	CInterface() string
}

// scope is the names of one module.
type scope struct {
	ops       ir.SymbolTable
	resolved  map[string]*symbol
	own       map[*ir.Op]*symbol
	isLibrary bool
}

func newScope(module ir.ModuleOp, isLibrary bool) *scope {
	return &scope{ops: ir.Symbols(module.Op), resolved: map[string]*symbol{}, own: map[*ir.Op]*symbol{}, isLibrary: isLibrary}
}

// symbol is what a name leads to: a function or a global in some scope, or an extern.
type symbol struct {
	name     string
	op       *ir.Op
	scope    *scope
	function ir.Function
	extern   Function
	address  uint64 // Zero until it is asked for.
}

// definition returns the symbol if the scope defines it, and else nil.
func (s *scope) definition(name string) *symbol {
	op := s.ops[name]
	if op == nil || s.own[op] != nil {
		return s.own[op]
	}
	function, _ := op.Typed().(ir.Function)
	if global, ok := op.Typed().(Global); ok && !global.IsDeclaration() || function != nil && op.Regions()[0].Entry() != nil {
		s.own[op] = &symbol{name: name, op: op, scope: s, function: function}
	}
	return s.own[op]
}

func (s *symbol) isWeak() bool {
	weak, ok := s.op.Typed().(Weak)
	return ok && weak.IsWeak()
}

func (m *Machine) definedByProgram(name string, evenPrivate bool) (found *symbol) {
	for _, s := range m.program {
		if d := s.definition(name); d != nil && (evenPrivate || !d.op.IsPrivate()) && (found == nil || found.isWeak() && !d.isWeak()) {
			found = d
		}
	}
	return found
}

// resolve returns what a name means in the frame's module.
func (f *Frame) resolve(name string) *symbol {
	found := f.scope.resolved[name]
	if found == nil {
		if found = f.search(name); found == nil {
			f.Refuse("neither the program nor the interpreter defines '%s'", name)
		}
		f.scope.resolved[name] = found
	}
	return found
}

func (f *Frame) search(name string) *symbol {
	own := f.scope.definition(name)
	if own != nil && (f.scope.isLibrary || !own.isWeak()) {
		return own
	}
	if op := f.scope.ops[name]; own == nil && op != nil {
		if declaration, ok := op.Typed().(CInterfaced); ok && declaration.CInterface() != "" {
			return &symbol{name: name, extern: throughCInterface(f.resolve(declaration.CInterface()), declaration)}
		}
	}
	if !f.scope.isLibrary {
		if found := f.machine.definedByProgram(name, false); found != nil {
			return found
		}
	}
	if own != nil {
		return own
	}
	return f.searchOutside(name)
}

func (f *Frame) searchOutside(name string) *symbol {
	m := f.machine
	if found := m.outside[name]; found != nil {
		return found
	}
	if m.options.Library != nil {
		module, err := m.options.Library(name)
		if err != nil {
			f.Stop(err)
		}
		if module != nil {
			if m.libraries[module.Op] == nil {
				m.libraries[module.Op] = newScope(*module, true)
			}
			m.outside[name] = m.libraries[module.Op].definition(name)
			return m.outside[name]
		}
	}
	if extern := m.extern(name); extern != nil {
		m.outside[name] = &symbol{name: name, extern: extern}
	}
	return m.outside[name]
}

func (m *Machine) extern(name string) Function {
	if m.externs[name] == nil && m.options.Extern != nil {
		m.externs[name] = m.options.Extern(name)
	}
	return m.externs[name]
}

// AddressOf returns the address of a function or a global, which it initialises on first use.
func (f *Frame) AddressOf(name string) uint64 {
	s := f.resolve(name)
	if s.address != 0 {
		return s.address
	}
	if s.extern != nil || s.function != nil {
		b := f.allocate(code, 0, s.op)
		b.callee, s.address = s, b.address()
		return s.address
	}
	global := s.op.Typed().(Global)
	inner := f.enter(s)
	b := inner.allocate(static, global.Size(inner), s.op)
	markKnown(b.known)
	s.address = b.address() // Before its value, which may lead back here.
	isReady := false
	defer func() {
		if !isReady {
			s.address = 0
		}
	}()
	global.Initialize(inner, s.address)
	markKnown(b.known) // As in a file, what is not given is zero.
	b.isConstant, isReady = global.Constant(), true
	f.leave(inner)
	return s.address
}

// AddressOfText returns the address of some constant bytes, which are followed by a zero.
func (f *Frame) AddressOfText(text string) uint64 {
	if f.machine.texts[text] == 0 {
		b := f.allocate(static, int64(len(text))+1, f.op)
		copy(b.data, text)
		markKnown(b.known)
		b.isConstant, f.machine.texts[text] = true, b.address()
	}
	return f.machine.texts[text]
}
