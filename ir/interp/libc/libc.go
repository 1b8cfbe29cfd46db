// Package libc is the part of C's library that interpreted programs commonly call. It works on
// the interpreter's memory, so it checks each access and each release too.
package libc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// System is the world of an interpreted program.
type System struct {
	// Output and Errors are the standard streams. Where one is nil, its text is discarded.
	Output, Errors io.Writer
	// Repeatable makes the clock gain a second at each reading, and prints every address alike.
	Repeatable bool

	readings int64
}

// Exit says that the program called exit.
type Exit struct{ Status int }

func (e *Exit) Error() string { return fmt.Sprintf("the program exited with status %d", e.Status) }

// call is the arguments of a function, to be taken in order.
type call struct {
	*interp.Frame
	args           []interp.Value
	hidesAddresses bool
}

func (c *call) next() interp.Value {
	if len(c.args) == 0 {
		c.Faultf("passes too few arguments")
	}
	arg := c.args[0]
	c.args = c.args[1:]
	return arg
}

func (c *call) number() int64   { return c.IntOf(c.next()).Signed() }
func (c *call) address() uint64 { return c.IntOf(c.next()).Unsigned() }
func (c *call) text() string    { return c.String(c.next()) }

// Function returns a function that touches memory or the outside world, or nil if there is none of that name.
func (s *System) Function(name string) interp.Function {
	switch name {
	case "strtod":
		return parsing(ir.F64)
	case "strtof":
		return parsing(ir.F32)
	}
	body := s.streamFunction(name)
	if body == nil {
		body = memoryFunction(name)
	}
	if body == nil {
		return nil
	}
	return func(f *interp.Frame, args []interp.Value) []interp.Value {
		return []interp.Value{ir.IntegerAttrOf(ir.I64, body(&call{f, args, s.Repeatable}))}
	}
}

func (s *System) streamFunction(name string) func(c *call) int64 {
	switch name {
	case "write":
		return func(c *call) int64 {
			stream, isOpen := map[int64]io.Writer{1: s.Output, 2: s.Errors}[c.number()]
			if !isOpen {
				c.Refuse("it writes to neither standard output nor standard error")
			}
			return c.put(stream, string(c.Read(c.address(), c.number())))
		}
	case "putchar":
		return func(c *call) int64 {
			character := byte(c.number())
			c.put(s.Output, string([]byte{character}))
			return int64(character)
		}
	case "puts":
		return func(c *call) int64 { return c.put(s.Output, c.text()+"\n") }
	case "printf":
		return func(c *call) int64 { return c.put(s.Output, c.format()) }
	case "fflush":
		return func(*call) int64 { return 0 }
	case "getenv":
		return readEnvironment
	case "clock_gettime":
		return s.readClock
	case "exit":
		return func(c *call) int64 { c.Stop(&Exit{int(uint8(c.number()))}); return 0 }
	case "abort":
		return func(c *call) int64 { c.Stop(&interp.Failure{Message: "the program called abort"}); return 0 }
	}
	return nil
}

func (c *call) put(stream io.Writer, text string) int64 {
	if stream != nil {
		if _, err := io.WriteString(stream, text); err != nil {
			c.Stop(err)
		}
	}
	return int64(len(text))
}

// readEnvironment has one variable, which makes Kaleidoscope's heap free each block at once. So a later use is found.
func readEnvironment(c *call) int64 {
	if c.text() != "KSC_MALLOC" {
		return 0
	}
	return int64(c.AddressOfText("1"))
}

// readClock has one clock for every kind.
func (s *System) readClock(c *call) int64 {
	t, _, at := time.Now(), c.next(), c.address()
	if s.readings++; s.Repeatable {
		t = time.Unix(s.readings, 0)
	}
	c.Store(at, ir.I64, ir.IntegerAttrOf(ir.I64, t.Unix()))
	c.Store(at+8, ir.I64, ir.IntegerAttrOf(ir.I64, int64(t.Nanosecond())))
	return 0
}

func memoryFunction(name string) func(c *call) int64 {
	switch name {
	case "malloc":
		return func(c *call) int64 { return c.allocate(c.number()) }
	case "aligned_alloc":
		return func(c *call) int64 { c.next(); return c.allocate(c.number()) }
	case "posix_memalign":
		return func(c *call) int64 {
			result, _ := c.address(), c.next()
			c.Store(result, ir.I64, interp.Address(c.Allocate(c.number())))
			return 0
		}
	case "calloc":
		return (*call).allocateZeros
	case "realloc":
		return (*call).reallocate
	case "free":
		return func(c *call) int64 { c.Free(c.address()); return 0 }
	case "memcpy":
		return func(c *call) int64 { to := c.address(); c.CopyApart(to, c.address(), c.number()); return int64(to) }
	case "memmove":
		return func(c *call) int64 { to := c.address(); c.Copy(to, c.address(), c.number()); return int64(to) }
	case "memset":
		return func(c *call) int64 {
			to := c.address()
			c.Fill(to, ir.I8, ir.IntegerAttrOf(ir.I8, c.number()), c.number())
			return int64(to)
		}
	case "memcmp", "bcmp":
		return func(c *call) int64 {
			a, b, size := c.address(), c.address(), c.number()
			return int64(bytes.Compare(c.Read(a, size), c.Read(b, size)))
		}
	case "memchr":
		return func(c *call) int64 {
			start, wanted := c.address(), byte(c.number())
			for i := range uint64(c.number()) { // It may not read past a match.
				if c.Read(start+i, 1)[0] == wanted {
					return int64(start + i)
				}
			}
			return 0
		}
	case "strlen":
		return func(c *call) int64 { return int64(len(c.text())) }
	case "strcmp":
		return func(c *call) int64 { return int64(strings.Compare(c.text(), c.text())) }
	case "strcpy":
		return func(c *call) int64 { to := c.address(); c.Write(to, c.text()+"\x00"); return int64(to) }
	case "sprintf":
		return func(c *call) int64 { return c.formatInto(c.address(), math.MaxInt64) }
	case "snprintf":
		return func(c *call) int64 { return c.formatInto(c.address(), min(c.address(), math.MaxInt64)) }
	}
	return nil
}

// parsing returns strtod or strtof, for text that is a number and no more.
func parsing(t ir.FloatType) interp.Function {
	return func(f *interp.Frame, args []interp.Value) []interp.Value {
		c := call{Frame: f, args: args}
		x, err := strconv.ParseFloat(c.text(), ir.BitWidth(t))
		if c.address() != 0 || errors.Is(err, strconv.ErrSyntax) {
			c.Refuse("it asks where a number ends, or has text that is no number")
		}
		return []interp.Value{ir.FloatAttrOf(t, x)}
	}
}

// allocate gives null for a size that no machine has.
func (c *call) allocate(size int64) int64 {
	if uint64(size) > ir.MaxSize {
		return 0
	}
	return int64(c.Allocate(size))
}

func (c *call) allocateZeros() int64 {
	size := ir.MulSizes(c.number(), c.number())
	address := c.allocate(size)
	if address != 0 {
		c.Fill(uint64(address), ir.I8, ir.IntegerAttrOf(ir.I8, 0), size)
	}
	return address
}

func (c *call) reallocate() int64 {
	old, size := c.address(), c.number()
	moved := c.allocate(size)
	if old != 0 && moved != 0 {
		c.Copy(uint64(moved), old, min(size, c.AllocatedSize(old)))
		c.Free(old)
	}
	return moved
}

func (c *call) formatInto(to, room uint64) int64 {
	text := c.format()
	if room > 0 {
		c.Write(to, text[:min(uint64(len(text)), room-1)]+"\x00")
	}
	return int64(len(text))
}
