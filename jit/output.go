package jit

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"sync"
)

// buffering says when what code prints is passed on, besides when it returns.
type buffering uint8

const (
	whenFull buffering = iota
	byLine
	unbuffered
)

func bufferingFor(options Options) buffering {
	if options.LineBuffered {
		return byLine
	}
	return whenFull
}

// output is where code prints.
type output struct {
	destination io.Writer
	flushC      func()

	mu     sync.Mutex
	buffer *bufio.Writer // Nil if it is never needed.
	mode   buffering
	withC  bool
	writes int           // By compiled code.
	native *nativeBuffer // Nil until it is due.
}

func newOutput(destination io.Writer, mode buffering, flushC func()) *output {
	o := &output{destination: cmp.Or(destination, io.Discard), mode: mode, flushC: flushC}
	if mode != unbuffered {
		o.buffer = bufio.NewWriter(o.destination)
	}
	return o
}

// stopBuffering is for when C may print too, or end the process and take the buffer with it.
func (o *output) stopBuffering() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.emptyNative()
	if o.mode, o.withC = unbuffered, true; o.native != nil {
		o.native.limit = 0
	}
}

// nativeBufferIfDue counts a write, and returns a new buffer at most once.
func (o *output) nativeBufferIfDue() *nativeBuffer {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writes++; o.writes != writesBeforeNative || o.mode != whenFull {
		return nil
	}
	o.native = new(nativeBuffer)
	o.native.limit = uint64(len(o.native.bytes))
	return o.native
}

func (o *output) emptyNative() {
	if t := o.native; t != nil {
		_, _ = o.buffer.Write(t.bytes[:t.used]) // The buffer keeps an error for its next use.
		t.used = 0
	}
}

func (o *output) Write(p []byte) (n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.withC {
		o.flushC() // What it has printed comes first.
	}
	if o.buffer == nil {
		return o.destination.Write(p)
	}
	o.emptyNative()
	n, err = o.buffer.Write(p)
	if err == nil && (o.mode == unbuffered || o.mode == byLine && bytes.IndexByte(p, '\n') >= 0) {
		err = o.buffer.Flush()
	}
	return n, err
}

func (o *output) Flush() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.buffer == nil {
		return nil
	}
	o.emptyNative()
	return o.buffer.Flush()
}

// writeUnbuffered writes ahead of what is buffered.
func (o *output) writeUnbuffered(text string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.emptyNative()
	_, err := io.WriteString(o.destination, text)
	return err
}
