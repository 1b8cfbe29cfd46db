// Package system is the world outside a Kaleidoscope program that runs inside a Go process: its
// arguments, standard streams and files. A program in a file of its own has library/runtime/system.ks instead.
package system

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
)

// Prefix starts the name of each of the [Functions] in a module.
const Prefix = "ksc.system."

// Process is what a program can reach. In the zero Process that is nothing. It is safe for concurrent use.
type Process struct {
	Args []string
	// Input and Errors are the standard streams. Nil is empty, or discards.
	Input  io.Reader
	Errors io.Writer
	// MayOpen says whether files can be read and written.
	MayOpen func() bool
	// Flush passes on what the program has printed, before it waits for input or reports an error.
	Flush func() error

	mu     sync.Mutex
	files  map[int64]*os.File
	opened int64
}

// A Function takes a number, and the address and size of some bytes. A negative result is a failure
// that the program throws, as the negation of an errno. An error ends the program.
type Function struct {
	Call func(p *Process, n int64, bytes []byte) (int64, error)
	// Fills says that it stores as many bytes as its result says and as fit, and reads none.
	Fills bool
}

// Functions returns them all, by their names.
var Functions = sync.OnceValue(func() map[string]Function {
	return map[string]Function{
		Prefix + "argument": {(*Process).argument, true},
		Prefix + "open":     {(*Process).open, false},
		Prefix + "read":     {(*Process).read, true},
		Prefix + "write":    {(*Process).write, false},
		Prefix + "close":    {(*Process).close, false},
		Prefix + "reason":   {(*Process).reason, true},
		Prefix + "exit":     {(*Process).exit, false},
	}
})

// Interpreted returns the function as the interpreter calls it.
func (function Function) Interpreted(p *Process) interp.Function {
	return func(f *interp.Frame, args []interp.Value) []interp.Value {
		address, bytes := f.IntOf(args[1]).Unsigned(), make([]byte, f.IntOf(args[2]).Signed())
		if !function.Fills && len(bytes) > 0 {
			bytes = f.Read(address, int64(len(bytes)))
		}
		result, err := function.Call(p, f.IntOf(args[0]).Signed(), bytes)
		if err != nil {
			f.Stop(err)
		}
		if filled := min(result, int64(len(bytes))); function.Fills && filled > 0 {
			f.Write(address, string(bytes[:filled]))
		}
		return []interp.Value{ir.IntegerAttrOf(ir.I64, result)}
	}
}

const standardInput, standardError = 0, 2

// argument returns the size of one, or -1 if there are not so many.
func (p *Process) argument(n int64, to []byte) (int64, error) {
	if n < 0 || n >= int64(len(p.Args)) {
		return -1, nil
	}
	copy(to, p.Args[n])
	return int64(len(p.Args[n])), nil
}

// open returns the number of a file.
func (p *Process) open(isForWriting int64, path []byte) (int64, error) {
	if p.MayOpen == nil || !p.MayOpen() {
		return failure(syscall.EPERM), nil
	}
	open := os.Open
	if isForWriting != 0 {
		open = os.Create
	}
	file, err := open(string(path))
	if err != nil {
		return failure(err), nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files == nil {
		p.files = map[int64]*os.File{}
	}
	p.opened++
	p.files[standardError+p.opened] = file
	return standardError + p.opened, nil
}

// file returns nil for a number that is not open, and every method of that fails.
func (p *Process) file(n int64) *os.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.files[n]
}

// read returns zero only at the end.
func (p *Process) read(file int64, to []byte) (int64, error) {
	from := io.Reader(p.file(file))
	if file == standardInput {
		if err := p.flush(); err != nil || p.Input == nil {
			return 0, err
		}
		from = p.Input
	}
	count, err := io.ReadAtLeast(from, to, 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return failure(err), nil
	}
	return int64(count), nil
}

func (p *Process) write(file int64, bytes []byte) (int64, error) {
	to := io.Writer(p.file(file))
	if file == standardError {
		to = cmp.Or(p.Errors, io.Discard)
	}
	if err := p.flush(); err != nil { // The file may be standard output by another name.
		return 0, err
	}
	_, err := to.Write(bytes)
	return failure(err), nil
}

func (p *Process) close(n int64, _ []byte) (int64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.files, n)
	return failure(p.files[n].Close()), nil
}

// reason describes a failure, and returns how many bytes it has stored.
func (*Process) reason(failure int64, to []byte) (int64, error) {
	return int64(copy(to, syscall.Errno(-failure).Error())), nil
}

func (p *Process) exit(status int64, _ []byte) (int64, error) {
	return 0, cmp.Or[error](p.flush(), &libc.Exit{Status: int(status)})
}

// Close closes the files that a program had open when it was stopped.
func (p *Process) Close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, file := range p.files {
		err = errors.Join(err, file.Close())
	}
	clear(p.files)
	return err
}

func (p *Process) flush() error {
	if p.Flush == nil {
		return nil
	}
	return p.Flush()
}

func failure(err error) int64 {
	if err == nil {
		return 0
	}
	number, _ := errors.AsType[syscall.Errno](err)
	return -int64(cmp.Or(number, syscall.EIO))
}
