package dwarf

import (
	"encoding/binary"

	"github.com/ksc/ksc/asm"
)

// The opcodes of a line program. Delve has them only in a package that imports net.
const (
	lineExtended    = 0
	lineAdvancePC   = 2
	lineAdvanceLine = 3
	lineSetFile     = 4
	lineSetColumn   = 5
	lineNegateStmt  = 6
	linePrologueEnd = 10
	firstSpecial    = 13

	extendedEndSequence = 1
	extendedSetAddress  = 2
)

// A special opcode adds a row, with a step of lineBase up to lineBase+lineRange lines.
const lineBase, lineRange = -5, 14

func (u *unit) lineTable(members []int) {
	b := &u.line
	contents := b.open()
	b.u16(version)
	header := b.open()
	const instructionSize, opsPerInstruction, startsAsStatement = 1, 1, 1
	b.bytes(instructionSize, opsPerInstruction, startsAsStatement, lineBase&0xff, lineRange, firstSpecial)
	b.bytes(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // How many operands each standard opcode has.
	b.bytes(0)                                  // No directories.
	for _, name := range u.files.keys {
		b.text(name)
		b.bytes(0, 0, 0) // Its directory, time and size.
	}
	b.bytes(0)
	b.close(header)
	for _, i := range members {
		u.lineSequence(i)
	}
	b.close(contents)
}

func (u *unit) lineSequence(function int) {
	b, f := &u.line, u.symbols[function]
	b.bytes(lineExtended, 1+addressSize, extendedSetAddress)
	b.address(function, 0)
	data, last := b.data, asm.Line{Line: 1, Statement: true}
	for _, row := range f.Debug.Lines {
		if row.File != last.File {
			data = binary.AppendUvarint(append(data, lineSetFile), uint64(u.file(f.Debug.PositionOf(row).File)))
		}
		if row.Column != last.Column {
			data = binary.AppendUvarint(append(data, lineSetColumn), uint64(row.Column))
		}
		if row.Statement != last.Statement {
			data = append(data, lineNegateStmt)
		}
		if row.PrologueEnd {
			data = append(data, linePrologueEnd)
		}
		bytes, lines := row.Offset-last.Offset, int64(row.Line)-int64(last.Line)
		if lines < lineBase || lines >= lineBase+lineRange {
			b.data = data
			b.data = append(b.data, lineAdvanceLine)
			b.signed(lines)
			data, lines = b.data, 0
		}
		special := uint32(lines - lineBase + firstSpecial)
		if bytes > (0xff-special)/lineRange {
			data, bytes = binary.AppendUvarint(append(data, lineAdvancePC), uint64(bytes)), 0
		}
		data, last = append(data, byte(special+bytes*lineRange)), row
	}
	b.data = data
	b.bytes(lineAdvancePC)
	b.unsigned(f.CodeSize - last.Offset)
	b.bytes(lineExtended, 1, extendedEndSequence)
}
