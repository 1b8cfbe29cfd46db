package dwarf

import "github.com/ksc/ksc/asm"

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
	// The header comes first, but lists the files that the program names.
	own, files := u.files.keys[0], table[string]{}
	for _, name := range u.files.keys {
		files.index(name)
	}
	for _, i := range members {
		lines := u.functions[i].Debug.Lines
		for i := range lines {
			if lines[i].File != own {
				files.index(lines[i].File)
			}
		}
	}
	b := &u.line
	contents := b.open()
	b.u16(version)
	header := b.open()
	const instructionSize, opsPerInstruction, startsAsStatement = 1, 1, 1
	b.bytes(instructionSize, opsPerInstruction, startsAsStatement, lineBase&0xff, lineRange, firstSpecial)
	b.bytes(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1) // How many operands each standard opcode has.
	b.bytes(0)                                  // No directories.
	for _, name := range files.keys {
		b.text(name)
		b.bytes(0, 0, 0) // Its directory, time and size.
	}
	b.bytes(0)
	b.close(header)
	for _, i := range members {
		u.lineSequence(i, &files)
	}
	b.close(contents)
}

func (u *unit) lineSequence(function int, files *table[string]) {
	b, f := &u.line, u.functions[function]
	b.bytes(lineExtended, 1+addressSize, extendedSetAddress)
	b.address(function, 0)
	last := &asm.Line{Position: asm.Position{File: files.keys[0], Line: 1}, Statement: true}
	for i := range f.Debug.Lines {
		row := &f.Debug.Lines[i]
		if row.File != last.File {
			b.bytes(lineSetFile)
			b.unsigned(uint32(files.index(row.File)) + 1)
		}
		if row.Column != last.Column {
			b.bytes(lineSetColumn)
			b.unsigned(row.Column)
		}
		if row.Statement != last.Statement {
			b.bytes(lineNegateStmt)
		}
		if row.PrologueEnd {
			b.bytes(linePrologueEnd)
		}
		b.addRow(row.Offset-last.Offset, int64(row.Line)-int64(last.Line))
		last = row
	}
	b.bytes(lineAdvancePC)
	b.unsigned(f.CodeSize - last.Offset)
	b.bytes(lineExtended, 1, extendedEndSequence)
}

func (b *buffer) addRow(bytes uint32, lines int64) {
	if lines < lineBase || lines >= lineBase+lineRange {
		b.bytes(lineAdvanceLine)
		b.signed(lines)
		lines = 0
	}
	special := uint32(lines - lineBase + firstSpecial)
	if bytes > (0xff-special)/lineRange {
		b.bytes(lineAdvancePC)
		b.unsigned(bytes)
		bytes = 0
	}
	b.bytes(byte(special + bytes*lineRange))
}
