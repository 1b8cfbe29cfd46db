package jit

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Session is a Kaleidoscope REPL without its terminal. Read an item with Next or Load,
// and pass it to [Session.Execute] before reading another. It is for one goroutine.
type Session struct {
	*frontend.Session
	runtime  *Runtime
	compiler *ksc.Compiler // It remembers what it may inline.
	externs  map[string]ir.Loc
	code     map[string]*asm.Symbol // Of each definition.
	isClosed bool
}

// NewSession returns a session with nothing defined.
func NewSession(input frontend.Input, options Options) (*Session, error) {
	r, err := newRuntime(options, bufferingFor(options))
	if err != nil {
		return nil, err
	}
	compiler, err := ksc.NewCompiler(r.options.Options, ksc.Memory)
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return &Session{frontend.NewSession(input, compiler.FrontendOptions()), r, compiler, map[string]ir.Loc{}, map[string]*asm.Symbol{}, false}, nil
}

// Close frees the session's globals and its code.
func (s *Session) Close() error {
	if s.isClosed {
		return nil
	}
	s.isClosed = true
	item, isNeeded, err := s.Finish(func(name string) bool { return s.code[name] != nil })
	if isNeeded {
		_, err = s.evaluate(context.Background(), item)
	}
	return errors.Join(err, s.runtime.Close())
}

// Value is what an expression has given.
type Value struct {
	// Type is nil for an expression that is all classic Kaleidoscope, and so gives a double.
	Type *types.Type
	// Number is a double, and Text any other value, as it would be printed.
	Number float64
	Text   string
}

// Execute compiles an item. If it is an expression or a global, Execute runs it and returns any
// value. The session stays usable after any error.
func (s *Session) Execute(ctx context.Context, item frontend.Item) (Value, error) {
	switch item.Kind {
	case frontend.Expression, frontend.Global:
		return s.evaluate(ctx, item)
	case frontend.Import:
		return Value{}, s.loadLibraries()
	case frontend.Extern:
		s.externs[item.Name] = item.Loc
	}
	return Value{}, s.define(item.Build)
}

func (s *Session) loadLibraries() error {
	libraries, err := s.runtime.options.Linkable(s.Libraries())
	if err != nil {
		return err
	}
	return s.runtime.addLibraries(libraries...)
}

// compile compiles some functions anew, and with them those that inlined their old bodies.
// Other callers reach them through the engine, and need no change.
func (s *Session) compile(names ...string) ([]*asm.Object, error) {
	unit, err := s.Unit(s.compiler.Forget(names...)...)
	if err != nil {
		return nil, err
	}
	program := &ksc.Program{Places: s.externs, HostSignatures: s.HostSignatures()}
	program.AddSignatures(unit)
	object, err := s.compiler.Extend(unit)
	if err != nil {
		return nil, err
	}
	program.Objects = []*asm.Object{object}
	l, err := s.runtime.resolveImports(program, s.runtime.options.Functions, func(name string) bool { return s.code[name] != nil })
	return l.objects, err
}

func (s *Session) define(names []string) error {
	if len(names) == 0 {
		return nil
	}
	objects, err := s.compile(names...)
	if err != nil {
		return err
	}
	for _, symbol := range objects[0].Symbols {
		s.code[symbol.Name] = symbol
	}
	if s.IsTyped() { // A global may come to hold the address of a string or a function.
		return s.runtime.engine.LoadPermanently(objects...)
	}
	return s.runtime.engine.Load(objects...)
}

func (s *Session) evaluate(ctx context.Context, item frontend.Item) (v Value, err error) {
	var objects []*asm.Object
	if s.IsTyped() {
		err = s.define(item.Build)
	} else {
		objects, err = s.compile(item.Build...)
	}
	if s.compiler.Forget(item.Name); err != nil { // No redefinition need reach it.
		return v, err
	}
	s.runtime.shown.Reset()
	result, err := s.runtime.run(ctx, objects, item.Name, s.externs)
	return Value{item.Type, result.Float64(), s.runtime.shown.String()}, cmp.Or(err, s.runtime.output.Flush())
}

// IR returns a definition as the front end builds it, before any pass.
func (s *Session) IR(name string) (string, error) {
	unit, err := s.Unit(name)
	if err != nil {
		return "", err
	}
	if err := passes.NewManager(passes.Options{}, passes.Nested{}).Run(unit); err != nil {
		return "", err
	}
	return strings.TrimSuffix(unit.Functions[0].Op.String(), "\n") + "\n", nil
}

// Assembly returns the machine code that a call of a definition now runs.
func (s *Session) Assembly(name string) (string, error) {
	if symbol := s.code[name]; symbol != nil {
		return ksc.DefaultTarget().Disassemble(symbol).String(), nil
	}
	_, err := s.Unit(name) // It says why there is none.
	return "", err
}
