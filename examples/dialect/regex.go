package regex

import (
	"errors"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

// Regexp is an expression as machine code.
type Regexp struct {
	// Match reports whether some part of a text matches, in time that is linear in its length.
	Match  func(text []byte) bool
	module *jit.Module
}

// Compile compiles an expression, which is written as for [Parse].
func Compile(expression string) (*Regexp, error) {
	input, err := Parse(expression)
	if err != nil {
		return nil, err
	}
	module, err := jit.Compile(jit.Options{Options: ksc.Options{Extensions: []ksc.Extension{Extension}}}, input)
	if err != nil {
		return nil, err
	}
	match, err := jit.Lookup[func([]byte) bool](module, "match")
	if err != nil {
		return nil, errors.Join(err, module.Close())
	}
	return &Regexp{match, module}, nil
}

// Close frees the machine code.
func (r *Regexp) Close() error { return r.module.Close() }
