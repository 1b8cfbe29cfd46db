package frontend

import (
	bytes "encoding/binary"

	"github.com/ksc/ksc/dialects/kaleidoscope"
)

// Throw names a function, void (void *record), that does not return. If [Options.Linked] has it, it is given each
// error that nothing catches, for [ReadUncaught], and must free that. Otherwise the error's text goes to the handler of failed assertions.
const Throw = "ksc.throw"

// Uncaught is an error that has left a program.
type Uncaught struct {
	Message string
	// Calls are those that it has passed through, innermost first, but for the last Omitted.
	Calls   []Call
	Omitted int
}

// A Call is a place in a function.
type Call struct {
	Function, File string
	Line, Column   int
}

// Memory reads that of a running program.
type Memory interface {
	Bytes(address uint64, size int) []byte
	CString(address uint64) string
}

// ReadUncaught copies the record that [Throw] is given.
func ReadUncaught(m Memory, record uint64) Uncaught {
	next := func() uint64 {
		record += kaleidoscope.WordSize
		return bytes.LittleEndian.Uint64(m.Bytes(record-kaleidoscope.WordSize, kaleidoscope.WordSize))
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
