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
	writes int   // By compiled code.
	tray   *tray // Nil until it is due.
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
	o.emptyTray()
	if o.mode, o.withC = unbuffered, true; o.tray != nil {
		o.tray.limit = 0
	}
}

// trayIfDue counts a write, and returns a new tray at most once.
func (o *output) trayIfDue() *tray {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writes++; o.writes != writesBeforeTray || o.mode != whenFull {
		return nil
	}
	o.tray = new(tray)
	o.tray.limit = uint64(len(o.tray.bytes))
	return o.tray
}

func (o *output) emptyTray() {
	if t := o.tray; t != nil {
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
	o.emptyTray()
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
	o.emptyTray()
	return o.buffer.Flush()
}

// writeUnbuffered writes ahead of what is buffered.
func (o *output) writeUnbuffered(text string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.emptyTray()
	_, err := io.WriteString(o.destination, text)
	return err
}
