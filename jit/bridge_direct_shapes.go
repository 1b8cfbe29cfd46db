package jit

import (
	"context"
	"unsafe"

	"github.com/ksc/ksc/jit/internal/engine"
)

// Each shape is also the struct of its arguments, as they are in a block.
type (
	shape0[R any]       struct{}
	shape1[R, A any]    struct{ a A }
	shape2[R, A, B any] struct {
		a A
		_ [0]word
		b B
	}
	shape3[R, A, B, C any] struct {
		a A
		_ [0]word
		b B
		_ [0]word
		c C
	}
)

// noContext costs less to pass and to test than an empty one.
var noContext context.Context

type block[In, R any] struct {
	in  In
	out R
}

// invoke keeps the block on this stack, where the collector sees the slices in it.
func invoke[R, In any](ctx context.Context, e *entry, in In) (result R, err error) {
	call := struct {
		engine.Call
		block[In, R]
	}{Call: e.call}
	call.in = in
	if e.lock == nil {
		err = e.program.Run(ctx, &call.Call)
	} else {
		err = e.runLocked(ctx, &call.Call, nil)
	}
	if err != nil {
		return result, e.asFault(err)
	}
	return call.out, nil
}

// must is for a function that has no error to return.
func must[R any](result R, err error) R {
	if err != nil {
		panic(err)
	}
	return result
}

func store[F any](variable unsafe.Pointer, f F) { *(*F)(variable) = f }

func (shape0[R]) entry(e *entry, variable unsafe.Pointer) {
	type in = shape0[R]
	switch {
	case e.bridge.hasContext:
		store(variable, func(ctx context.Context) (R, error) { return invoke[R](ctx, e, in{}) })
	case e.bridge.hasError:
		store(variable, func() (R, error) { return invoke[R](noContext, e, in{}) })
	default:
		store(variable, func() R { return must(invoke[R](noContext, e, in{})) })
	}
}

func (shape0[R]) callback(b *bridge, f unsafe.Pointer) callback {
	return func(ctx context.Context, at unsafe.Pointer) (err error) {
		switch x := (*block[shape0[R], R])(at); {
		case b.hasContext:
			x.out, err = (*(*func(context.Context) (R, error))(f))(ctx)
		case b.hasError:
			x.out, err = (*(*func() (R, error))(f))()
		default:
			x.out = (*(*func() R)(f))()
		}
		return err
	}
}

func (shape1[R, A]) entry(e *entry, variable unsafe.Pointer) {
	type in = shape1[R, A]
	switch {
	case e.bridge.hasContext:
		store(variable, func(ctx context.Context, a A) (R, error) { return invoke[R](ctx, e, in{a}) })
	case e.bridge.hasError:
		store(variable, func(a A) (R, error) { return invoke[R](noContext, e, in{a}) })
	default:
		store(variable, func(a A) R { return must(invoke[R](noContext, e, in{a})) })
	}
}

func (shape1[R, A]) callback(b *bridge, f unsafe.Pointer) callback {
	return func(ctx context.Context, at unsafe.Pointer) (err error) {
		switch x := (*block[shape1[R, A], R])(at); {
		case b.hasContext:
			x.out, err = (*(*func(context.Context, A) (R, error))(f))(ctx, x.in.a)
		case b.hasError:
			x.out, err = (*(*func(A) (R, error))(f))(x.in.a)
		default:
			x.out = (*(*func(A) R)(f))(x.in.a)
		}
		return err
	}
}

func (shape2[R, A, B]) entry(e *entry, variable unsafe.Pointer) {
	type in = shape2[R, A, B]
	switch {
	case e.bridge.hasContext:
		store(variable, func(ctx context.Context, a A, b B) (R, error) { return invoke[R](ctx, e, in{a: a, b: b}) })
	case e.bridge.hasError:
		store(variable, func(a A, b B) (R, error) { return invoke[R](noContext, e, in{a: a, b: b}) })
	default:
		store(variable, func(a A, b B) R { return must(invoke[R](noContext, e, in{a: a, b: b})) })
	}
}

func (shape2[R, A, B]) callback(b *bridge, f unsafe.Pointer) callback {
	return func(ctx context.Context, at unsafe.Pointer) (err error) {
		switch x := (*block[shape2[R, A, B], R])(at); {
		case b.hasContext:
			x.out, err = (*(*func(context.Context, A, B) (R, error))(f))(ctx, x.in.a, x.in.b)
		case b.hasError:
			x.out, err = (*(*func(A, B) (R, error))(f))(x.in.a, x.in.b)
		default:
			x.out = (*(*func(A, B) R)(f))(x.in.a, x.in.b)
		}
		return err
	}
}

func (shape3[R, A, B, C]) entry(e *entry, variable unsafe.Pointer) {
	type in = shape3[R, A, B, C]
	switch {
	case e.bridge.hasContext:
		store(variable, func(ctx context.Context, a A, b B, c C) (R, error) { return invoke[R](ctx, e, in{a: a, b: b, c: c}) })
	case e.bridge.hasError:
		store(variable, func(a A, b B, c C) (R, error) { return invoke[R](noContext, e, in{a: a, b: b, c: c}) })
	default:
		store(variable, func(a A, b B, c C) R { return must(invoke[R](noContext, e, in{a: a, b: b, c: c})) })
	}
}

func (shape3[R, A, B, C]) callback(b *bridge, f unsafe.Pointer) callback {
	return func(ctx context.Context, at unsafe.Pointer) (err error) {
		switch x := (*block[shape3[R, A, B, C], R])(at); {
		case b.hasContext:
			x.out, err = (*(*func(context.Context, A, B, C) (R, error))(f))(ctx, x.in.a, x.in.b, x.in.c)
		case b.hasError:
			x.out, err = (*(*func(A, B, C) (R, error))(f))(x.in.a, x.in.b, x.in.c)
		default:
			x.out = (*(*func(A, B, C) R)(f))(x.in.a, x.in.b, x.in.c)
		}
		return err
	}
}
