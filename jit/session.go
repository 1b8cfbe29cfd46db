package jit

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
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
	return &Session{frontend.NewSession(input, compiler.Language()), r, compiler, map[string]ir.Loc{}, map[string]*asm.Symbol{}}, nil
}

// Close frees the session's code.
func (s *Session) Close() error { return s.runtime.Close() }

// Execute compiles an item. If it is an expression, Execute runs it and returns its
// value. The session stays usable after any error.
func (s *Session) Execute(ctx context.Context, item frontend.Item) (value float64, err error) {
	switch item.Kind {
	case frontend.Extern:
		s.externs[item.Name] = item.Loc
	case frontend.Definition:
		return 0, s.define(item)
	case frontend.Expression:
		return s.evaluate(ctx, item)
	}
	return 0, nil
}

// compile compiles some functions anew, and with them those that inlined their old bodies.
// Other callers reach them through the engine, and need no change.
func (s *Session) compile(names ...string) ([]*asm.Object, error) {
	unit, err := s.Unit(s.compiler.Forget(names...)...)
	if err != nil {
		return nil, err
	}
	program := &ksc.Program{Places: s.externs, Signatures: map[string]ksc.Signature{}}
	ksc.AddSignatures(program.Signatures, unit)
	object, err := s.compiler.Extend(unit)
	if err != nil {
		return nil, err
	}
	program.Objects = []*asm.Object{object}
	l, err := s.runtime.prepare(program, func(name string) bool { return s.code[name] != nil })
	return l.objects, err
}

func (s *Session) define(item frontend.Item) error {
	objects, err := s.compile(append(item.Rebuild, item.Name)...)
	if err != nil {
		return err
	}
	for _, symbol := range objects[0].Symbols {
		s.code[symbol.Name] = symbol
	}
	return s.runtime.engine.Load(objects...)
}

func (s *Session) evaluate(ctx context.Context, item frontend.Item) (float64, error) {
	objects, err := s.compile(item.Name)
	s.compiler.Forget(item.Name) // No redefinition need reach it.
	if err != nil {
		return 0, err
	}
	result, err := s.runtime.run(ctx, objects, item.Name, s.externs)
	return result.Float64(), cmp.Or(err, s.runtime.output.Flush())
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
		return ksc.DefaultTarget().Disassemble(symbol), nil
	}
	_, err := s.Unit(name) // It says why there is none.
	return "", err
}
