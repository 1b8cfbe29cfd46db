package jit

import (
	"reflect"
	"slices"
	"unsafe"
)

// This file and bridge_direct_shapes.go are the fast path for calls. Only package reflect can make a function
// whose type is not known until run time, and calls through it allocate.
// But functions whose parameters and results have the same sizes, kinds and pointers are called
// alike. So the commonest are written out here, for one stand-in type of each such class.
//
// A narrow scalar travels in the low part of a register, and Go assumes nothing of the rest, so a wide one can stand in for it.
// But a caller leaves room to spill the arguments as a struct of them would have it, so none must share a word with the next.

// The stand-ins, with float64 and string.
type (
	word     = uint64
	half     = uint32
	anySlice = []byte
	nothing  = struct{}
)

// shape makes direct calls for one list of parameters and one result.
type shape interface {
	// entry stores a function that calls e in a variable of the bridge's Go type.
	entry(e *entry, variable unsafe.Pointer)
	// callback calls the function in such a variable.
	callback(b *bridge, variable unsafe.Pointer) callback
}

// standIn says which stand-in suits a value.
type standIn uint8

const (
	absent standIn = iota
	unsuited
	likeWord
	likeFloat
	likeSlice
	likeString
)

func standInFor(slots []slot, i int) standIn {
	if i >= len(slots) {
		return absent
	}
	switch t := slots[i].goType; {
	case slots[i].form == asSlice:
		return likeSlice
	case slots[i].form == asString:
		return likeString
	case slots[i].form != asScalar, i > 0 && t.Size() < wordSize && slots[i-1].goType.Size() < wordSize:
	case t.Kind() == reflect.Float64, t.Kind() == reflect.Float32:
		return likeFloat
	case t.Kind() != reflect.UnsafePointer:
		return likeWord
	}
	return unsuited
}

// directFor returns nil if the bridge has to use reflection.
func directFor(b *bridge) shape {
	if len(b.in) > 3 || len(b.out) > 1 || b.hasContext && !b.hasError {
		return nil
	}
	switch standInFor(b.out, 0) {
	case absent:
		return shapeAfter0[nothing](b.in)
	case likeWord:
		return shapeAfter0[word](b.in)
	case likeFloat:
		return shapeAfter0[float64](b.in)
	}
	return nil
}

func shapeAfter0[R any](in []slot) shape {
	isOther := func(p slot) bool { return p.goType.Kind() != reflect.Int32 && p.goType.Kind() != reflect.Uint32 }
	if areHalves := !slices.ContainsFunc(in, isOther); areHalves && len(in) == 2 {
		return shape2[R, half, half]{}
	} else if areHalves && len(in) == 3 {
		return shape3[R, half, half, half]{}
	}
	switch standInFor(in, 0) {
	case absent:
		return shape0[R]{}
	case likeWord:
		return shapeAfter1[R, word](in)
	case likeFloat:
		return shapeAfter1[R, float64](in)
	case likeSlice:
		return shapeAfter1[R, anySlice](in)
	case likeString:
		return shapeAfter1[R, string](in)
	}
	return nil
}

func shapeAfter1[R, A any](in []slot) shape {
	switch standInFor(in, 1) {
	case absent:
		return shape1[R, A]{}
	case likeWord:
		return shapeAfter2[R, A, word](in)
	case likeFloat:
		return shapeAfter2[R, A, float64](in)
	case likeSlice:
		return shapeAfter2[R, A, anySlice](in)
	case likeString:
		return shapeAfter2[R, A, string](in)
	}
	return nil
}

func shapeAfter2[R, A, B any](in []slot) shape {
	switch standInFor(in, 2) {
	case absent:
		return shape2[R, A, B]{}
	case likeWord:
		return shape3[R, A, B, word]{}
	case likeFloat:
		return shape3[R, A, B, float64]{}
	case likeSlice:
		return shape3[R, A, B, anySlice]{}
	case likeString:
		return shape3[R, A, B, string]{}
	}
	return nil
}
