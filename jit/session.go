package jit

import (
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
	*runner
	code map[string]*asm.Symbol // Of each definition.
}

// NewSession returns a session with nothing defined.
func NewSession(input frontend.Input, options Options) (*Session, error) {
	r, err := newRunner(options)
	if err != nil {
		return nil, err
	}
	r.externs = map[string]ir.Loc{}
	items := frontend.NewSession(input, r.compiler.Language())
	return &Session{items, r, map[string]*asm.Symbol{}}, nil
}

// Close frees the session's code.
func (s *Session) Close() error { return s.engine.Close() }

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
func (s *Session) compile(names ...string) (*asm.Object, error) {
	unit, err := s.Unit(s.compiler.Forget(names...)...)
	if err != nil {
		return nil, err
	}
	return s.compiler.Extend(unit)
}

func (s *Session) define(item frontend.Item) error {
	object, err := s.compile(append(item.Rebuild, item.Name)...)
	if err != nil {
		return err
	}
	for _, symbol := range object.Symbols {
		s.code[symbol.Name] = symbol
	}
	return s.engine.Load(object)
}

func (s *Session) evaluate(ctx context.Context, item frontend.Item) (float64, error) {
	object, err := s.compile(item.Name)
	s.compiler.Forget(item.Name) // No redefinition need reach it.
	if err != nil {
		return 0, err
	}
	result, err := s.run(ctx, []*asm.Object{object}, item.Name)
	if _, overflowed := errors.AsType[*StackOverflowError](err); overflowed {
		err = &locatedError{item.Loc.Errorf("%v", err), err}
	}
	return result.Float64(), err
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
