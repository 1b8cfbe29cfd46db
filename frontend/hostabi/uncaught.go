package hostabi

import (
	"encoding/binary"

	"github.com/ksc/ksc/dialects/kaleidoscope"
)

// Uncaught is an error that has left a program.
type Uncaught struct {
	Message string
	// Calls are those that it has passed through, innermost first, but for the last Omitted.
	Calls   []Call
	Omitted int
}

// A Call is one line of an error's call stack.
type Call struct {
	Function, File string
	Line, Column   int
}

// Memory reads the memory of a running program, which may be compiled or interpreted.
type Memory interface {
	Bytes(address uint64, size int) []byte
	CString(address uint64) string
}

// ReadUncaught copies the record that [Throw] is given.
func ReadUncaught(m Memory, record uint64) Uncaught {
	next := func() uint64 {
		record += kaleidoscope.WordSize
		return binary.LittleEndian.Uint64(m.Bytes(record-kaleidoscope.WordSize, kaleidoscope.WordSize))
	}
	size, calls, omitted := next(), next(), next()
	u := Uncaught{Omitted: int(omitted)}
	for range calls {
		text, position := next(), next()
		file := m.CString(text)
		u.Calls = append(u.Calls, Call{m.CString(text + uint64(len(file)) + 1), file, int(position >> 32), int(uint32(position))})
	}
	if size > 0 {
		u.Message = string(m.Bytes(record, int(size)))
	}
	return u
}
