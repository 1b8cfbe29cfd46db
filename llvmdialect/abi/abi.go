// Package abi says how the arguments and the result of a C function travel, in terms of plain
// parameters of the llvm dialect, which are about those that clang would choose. Calls and
// callbacks both follow it.
//
// It is exact, or it refuses. A record's type does not say all that its source did, and gcc and clang
// differ in some corners, so a signature is refused whenever the answer hangs on either.
package abi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Platform is a C calling convention.
type Platform uint8

// The platforms.
const (
	SystemV Platform = iota // x86-64, on Linux and on macOS.
	AAPCS64
	AppleARM64
)

// Mode is a way for a value to travel.
type Mode uint8

// The modes.
const (
	// InPieces is for a record or a complex number in registers. Void and an empty record have no pieces.
	InPieces Mode = iota
	// Direct is for a scalar that travels as its signless self.
	Direct
	// ByValue is for an argument that lies among those on the stack. The parameter is its address,
	// marked llvm.byval, so the call makes the copy.
	ByValue
	// Indirect is for what travels as its address. An argument must be a copy that the callee may
	// change. The address for a result is the first parameter, marked llvm.sret.
	Indirect
)

// A Passing says how one argument, or the result, travels.
type Passing struct {
	Mode Mode
	// Types are those of the parameters that it takes up, or for a result that is not Indirect, of at most one value.
	Types []ir.Type
	// Pieces are what [Passing.Join] makes those from.
	Pieces []Piece
	// Attrs belong to the first of Types.
	Attrs ir.DictAttr
}

// A Piece is a number or a pointer, made of the bytes at an offset in a value. It never reaches past
// the value's end, so an integer may be any number of bytes wide.
type Piece struct {
	Type   ir.Type
	Offset int64
}

// A Function is a C function as the llvm dialect sees it.
type Function struct {
	Result Passing
	// Args has the named arguments, and then the others.
	Args []Passing
	// Type is what the callee is declared as.
	Type llvm.FuncType
	// ArgAttrs and ResAttrs are for the call, or for the definition. Each is empty if it would say nothing.
	ArgAttrs, ResAttrs ir.ArrayAttr
}

// A classifier deals out the registers of one call, in order.
type classifier interface {
	result(t ir.Type) (Passing, error)
	argument(t ir.Type, isNamed bool) (Passing, error)
}

// Classify says how a valid signature is called with some further arguments, which C's default promotions
// must have been applied to. An error reads well after "cannot be called: ".
func (p Platform) Classify(sig ffi.SignatureType, variadic ...ir.Type) (f Function, err error) {
	var c classifier = &systemV{ints: 6, floats: 8}
	if p != SystemV {
		c = &arm64{isApple: p == AppleARM64}
	}
	var params []ir.Type
	var attrs []ir.Attribute
	add := func(passing Passing) {
		for _, t := range passing.Types {
			params, attrs, passing.Attrs = append(params, t), append(attrs, passing.Attrs), ir.DictAttr{}
		}
	}

	result := llvm.Void
	if t := sig.Result(); t != nil {
		if err = checkAlone(t); err == nil {
			f.Result, err = c.result(t)
		}
		if err != nil {
			return Function{}, fmt.Errorf("its result %w", err)
		}
		if f.Result.Mode == Indirect {
			add(f.Result)
		} else if len(f.Result.Types) > 0 {
			result, f.ResAttrs = f.Result.Types[0], unlessEmpty(f.Result.Attrs)
		}
	}

	named := len(params)
	for i, t := range slices.Concat(sig.Params(), variadic) {
		var passing Passing
		isNamed := i < len(sig.Params())
		if err = checkAlone(t); err == nil && !isNamed {
			err = checkVariadic(t)
		}
		if err == nil {
			passing, err = c.argument(t, isNamed)
		}
		if err != nil {
			return Function{}, fmt.Errorf("argument %d %w", i+1, err)
		}
		f.Args = append(f.Args, passing)
		if add(passing); isNamed {
			named = len(params)
		}
	}
	f.Type, f.ArgAttrs = llvm.FuncOf(result, params[:named], sig.IsVariadic()), unlessEmpty(attrs...)
	return f, nil
}

func unlessEmpty(attrs ...ir.Attribute) ir.ArrayAttr {
	if !slices.ContainsFunc(attrs, func(a ir.Attribute) bool { return a != ir.DictAttr{} }) {
		return ir.ArrayAttr{}
	}
	return ir.ArrayAttrOf(attrs...)
}

// checkAlone refuses what can be passed only inside a record.
func checkAlone(t ir.Type) error {
	switch {
	case ir.IsA[ffi.RecordType](t):
		return nil
	case ir.ElementOf(t) == ir.F80 || t == ir.F128 || t == ir.ComplexType{Elem: ir.F80} || t == ir.ComplexType{Elem: ir.F128}:
		return errors.New("is a float of over 64 bits, which ksc cannot hold")
	case ir.IsA[ir.ComplexType](t):
		return nil
	case natureOf(t) == unknown || ir.SizeOf(t) > 16:
		return fmt.Errorf("is of type '%s', whose registers are not known", t)
	}
	return nil
}

func checkVariadic(t ir.Type) error {
	if !isTrivial(t) {
		return errors.New("is an object that is not trivial, which C++ cannot pass to '...'")
	}
	if ir.SizeOf(t) < 4 && ir.IsInteger(t) || ir.SizeOf(t) < 8 && ir.IsA[ir.FloatType](t) {
		return fmt.Errorf("is of type '%s', which C would promote before passing it to '...'", t)
	}
	return nil
}

func isTrivial(t ir.Type) bool {
	record, isRecord := t.(ffi.RecordType)
	return !isRecord || record.IsTrivial()
}

func isComposite(t ir.Type) bool { return ir.IsA[ffi.RecordType](t) || ir.IsA[ir.ComplexType](t) }

// direct passes a scalar. If extends is set, whoever sends a narrow integer widens it to 32 bits.
func direct(t ir.Type, extends bool) Passing {
	p := Passing{Mode: Direct, Types: []ir.Type{ffi.Signless(t)}}
	switch {
	case !extends || ir.SizeOf(t) >= 4:
	case ir.IsA[ir.SignedType](t):
		p.Attrs = p.Attrs.With("llvm.signext", ir.UnitAttr{})
	case ir.IsA[ir.UnsignedType](t) || t == ir.I1:
		p.Attrs = p.Attrs.With("llvm.zeroext", ir.UnitAttr{})
	}
	return p
}

func byAddress() Passing { return Passing{Mode: Indirect, Types: []ir.Type{llvm.Ptr}} }

// inMemory passes the address of a t, under an attribute that has its size.
func inMemory(mode Mode, attribute string, t ir.Type, align int64) Passing {
	attrs := ir.DictAttr{}.With(attribute, ir.TypeAttr{Value: llvm.ArrayOf(ir.SizeOf(t), ir.I8)})
	return Passing{Mode: mode, Types: []ir.Type{llvm.Ptr}, Attrs: attrs.With("llvm.align", ir.IntegerAttrOf(ir.I64, align))}
}

func hiddenResult(t ir.Type) Passing { return inMemory(Indirect, "llvm.sret", t, alignOf(t)) }

func alignOf(t ir.Type) int64 {
	layout, _ := ir.LayoutOf(t)
	return layout.Align
}
