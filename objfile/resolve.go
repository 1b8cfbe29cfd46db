package objfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ksc/ksc/asm"
)

// MaxAlign is the largest alignment that a symbol may ask for: the smallest page
// size, since no loader promises more.
const MaxAlign = 4096

// symbolID indexes Image.symbols.
type symbolID int32

// symbol is a definition from one of the objects, or an import.
type symbol struct {
	asm.Ref
	def     *asm.Symbol // Nil for an import.
	object  int32       // Whose Local symbols def sees.
	live    bool
	isTable bool       // It is the exception table of a function.
	targets []symbolID // What each of def.Relocs binds to, once live.
	user    symbolID   // The first symbol found to refer to an import.

	place      place // Of def.
	slot, stub place // Of its word in the GOT and of its stub, if it needs them.
}

func (s *symbol) exported() bool { return s.def != nil && s.def.Binding != asm.Local }

// public reports whether a shared library shows s to the rest of the process.
func (s *symbol) public() bool {
	return s.exported() && (s.def.Binding == asm.Global || !strings.HasPrefix(s.Name, PrivatePrefix))
}

// resolver binds references, starting from the symbols that must be kept.
type resolver struct {
	target  asm.Arch
	arch    *arch
	symbols []symbol              // Definitions in input order, then imports and what the linker adds.
	scopes  []map[string]symbolID // Every definition of each object.
	globals map[string]symbolID   // The Global or Weak definition that won.
	imports map[asm.Ref]symbolID
	pending []symbolID // Live, but with references not yet bound.
	relocs  int        // How many the definitions have in all.

	handled map[symbolID]handling // By function.
	words   map[symbolID]symbolID // By what they hold the address of. Nil if GOT slots serve.
}

// SymbolError is a failure to link for which one symbol is to blame.
type SymbolError struct {
	Name string
	error
}

func newResolver(objects []*asm.Object) (*resolver, error) {
	if len(objects) == 0 {
		return nil, errors.New("there are no objects to link")
	}
	r := &resolver{
		target:  objects[0].Arch,
		arch:    archOf(objects[0].Arch),
		scopes:  make([]map[string]symbolID, len(objects)),
		globals: map[string]symbolID{},
		imports: map[asm.Ref]symbolID{},
	}
	if r.arch == nil {
		return nil, fmt.Errorf("cannot link for the unknown architecture %d", objects[0].Arch)
	}
	const roomForImports = 3
	count := roomForImports
	for _, object := range objects {
		if object.Arch != objects[0].Arch {
			return nil, errors.New("cannot link objects of different architectures")
		}
		count += len(object.Symbols)
	}
	r.symbols = make([]symbol, 0, count+count/16)
	for i, object := range objects {
		r.scopes[i] = make(map[string]symbolID, len(object.Symbols))
		for _, def := range object.Symbols {
			if err := r.declare(def, int32(i)); err != nil {
				return nil, &SymbolError{def.Name, fmt.Errorf("symbol %q %w", def.Name, err)}
			}
		}
	}
	return r, nil
}

// add appends a definition that no name leads to.
func (r *resolver) add(def *asm.Symbol, object int32) symbolID {
	r.symbols = append(r.symbols, symbol{Ref: asm.Ref{Name: def.Name}, def: def, object: object})
	r.relocs += len(def.Relocs)
	return symbolID(len(r.symbols) - 1)
}

func validName(name string) bool { return name != "" && strings.IndexByte(name, 0) < 0 }

func (r *resolver) declare(def *asm.Symbol, object int32) error {
	switch {
	case !validName(def.Name):
		return errors.New("has a name that is empty or holds a NUL")
	case def.Align&(def.Align-1) != 0 || def.Align > MaxAlign:
		return fmt.Errorf("has alignment %d, not a power of two up to %d", def.Align, MaxAlign)
	case uint64(def.CodeSize) > uint64(len(def.Data)):
		return errors.New("has more code than data")
	case def.Handlers != nil && (def.Kind != asm.Text || def.CodeSize == 0):
		return errors.New("has landing pads and no code")
	case def.Kind > asm.Writable || def.Binding > asm.Weak:
		return errors.New("has an unknown kind or binding")
	}
	scope := r.scopes[object]
	if _, seen := scope[def.Name]; seen {
		return errors.New("is defined twice in one object")
	}
	id := r.add(def, object)
	scope[def.Name] = id
	if def.Binding == asm.Local {
		return nil
	}
	rival, contested := r.globals[def.Name]
	switch {
	case contested && def.Binding == asm.Weak:
	case contested && r.symbols[rival].def.Binding == asm.Global:
		return errors.New("is defined in two objects")
	default:
		r.globals[def.Name] = id
	}
	return nil
}

// lookup finds the definition that a name has when seen from an object.
func (r *resolver) lookup(name string, object int32) (symbolID, bool) {
	if id, ok := r.scopes[object][name]; ok && r.symbols[id].def.Binding != asm.Weak {
		return id, true
	}
	id, ok := r.globals[name]
	return id, ok
}

// entry finds the function where a program starts: the exported one of that
// name, else the first Local one.
func (r *resolver) entry(name string) (symbolID, error) {
	id, ok := r.globals[name]
	for i := 0; !ok && i < len(r.scopes); i++ {
		id, ok = r.scopes[i][name]
	}
	if !ok || r.symbols[id].def.Kind != asm.Text {
		return 0, fmt.Errorf("no function defines the entry point %q", name)
	}
	return id, nil
}

func (r *resolver) keep(id symbolID) {
	if s := &r.symbols[id]; !s.live {
		s.live = true
		r.pending = append(r.pending, id)
	}
}

// keepIf keeps each wanted definition that has not yielded to another.
func (r *resolver) keepIf(wanted func(*symbol) bool) {
	for id := range r.symbols {
		if s := &r.symbols[id]; wanted(s) && (!s.exported() || r.globals[s.Name] == symbolID(id)) {
			r.keep(symbolID(id))
		}
	}
}

// resolve binds the references of every kept symbol, and keeps what they reach.
func (r *resolver) resolve() error {
	slab := make([]symbolID, r.relocs)
	for next := 0; next < len(r.pending); next++ {
		id := r.pending[next]
		def := r.symbols[id].def
		targets := slab[:len(def.Relocs)]
		slab = slab[len(def.Relocs):]
		for i, reloc := range def.Relocs {
			targets[i] = r.bind(reloc.Target, id)
			if err := r.check(def, reloc, &r.symbols[targets[i]]); err != nil {
				return &SymbolError{reloc.Target.Name, fmt.Errorf("the reference to %q at %s+%#x %w", reloc.Target.Name, def.Name, reloc.Offset, err)}
			}
		}
		if r.symbols[id].targets = targets; def.Handlers != nil {
			if err := r.addExceptionTable(id); err != nil {
				return &SymbolError{def.Name, fmt.Errorf("symbol %q %w", def.Name, err)}
			}
		}
	}
	return nil
}

func (r *resolver) bind(ref asm.Ref, user symbolID) symbolID {
	if !ref.Library {
		if id, ok := r.lookup(ref.Name, r.symbols[user].object); ok {
			r.keep(id)
			return id
		}
	}
	id, ok := r.imports[ref]
	if !ok {
		id = symbolID(len(r.symbols))
		r.imports[ref] = id
		r.symbols = append(r.symbols, symbol{Ref: ref, live: true, user: user})
	}
	return id
}

func (r *resolver) check(def *asm.Symbol, reloc asm.Reloc, target *symbol) error {
	rule := r.arch.rule(reloc.Kind)
	switch {
	case rule.size == 0:
		return fmt.Errorf("has the unknown kind %d", reloc.Kind)
	case uint64(reloc.Offset)+uint64(rule.size) > uint64(len(def.Data)):
		return errors.New("runs past the end of the symbol")
	case rule.route == absolute && def.Kind == asm.Text:
		return errors.New("puts an absolute address in code")
	case rule.route == viaSlot && r.target == asm.ARM64 && reloc.Addend != 0:
		return errors.New("goes through the GOT, so it cannot have an addend")
	case target.def == nil && !validName(target.Name):
		return errors.New("has a name that is empty or holds a NUL")
	case target.def == nil && rule.route == direct:
		return errors.New("is PC-relative, so its target must be defined")
	case target.def != nil && rule.route == branch && target.def.Kind != asm.Text:
		return errors.New("calls something that is not a function")
	}
	return nil
}
