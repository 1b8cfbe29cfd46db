package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
)

var errInterrupted = errors.New("interrupted")

// interrupts turns Ctrl-C into the cancellation of the work in hand. With none in
// hand, or if that did not stop at the first asking, Ctrl-C ends the process.
type interrupts struct {
	cancel atomic.Pointer[context.CancelCauseFunc]
}

func catchInterrupts() *interrupts {
	in := new(interrupts)
	go func() { // Start-up need not wait for the runtime's signal thread.
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt)
		for range signals {
			cancel := in.cancel.Swap(nil)
			if cancel == nil {
				os.Exit(exitInterrupted)
			}
			(*cancel)(errInterrupted)
		}
	}()
	return in
}

func (in *interrupts) during(work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	in.cancel.Store(&cancel)
	defer in.cancel.Store(nil)
	return work(ctx)
}
