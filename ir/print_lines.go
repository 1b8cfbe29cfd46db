package ir

import "strings"

// Line is a line of printed IR, with the op that it is part of.
type Line struct {
	Text string
	Op   *Op
}

// AppendLines prints an op for comparison with what it was at another time. Values and blocks are named
// by their ids, so a line stays the same for as long as its op does. The op must be valid.
func AppendLines(lines []Line, op *Op) (_ []Line, err error) {
	defer Recover(&err, "print")
	p := Printer{defaultDialect: Builtin.Name, names: namer{byID: true}, inHand: op, owners: []*Op{op}}
	p.withoutNewAliases(func() { p.op(op) })
	for text := range strings.SplitSeq(p.finishString(false), "\n") {
		lines, p.owners = append(lines, Line{text, p.owners[0]}), p.owners[1:]
	}
	return lines, p.err
}
