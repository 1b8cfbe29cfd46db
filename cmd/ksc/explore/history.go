package explore

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// maxLineLength cuts short a large constant.
const maxLineLength = 600

// A history is the IR of one function after each pass, or else of all that a module has outside functions.
type history struct {
	name    string // Empty for the latter.
	loc     ir.Loc
	stages  []stage
	symbols []*asm.Symbol

	// Each line is kept once, however many stages have it.
	lines    []line
	numbers  map[line]int32
	previous []int32
	digest   uint64
}

type line struct {
	text string
	op   int // Its id, or -1 for the function itself.
	loc  ir.Loc
}

type stage struct {
	pass *passes.Pass
	took time.Duration
	// moduleRun is zero unless the pass was given the module. All its functions then have the same one, and the same time.
	moduleRun int
	// runs has the first number and the length of each run of lines. It is nil if the pass changed nothing.
	runs []int32
}

func (h *history) hasChanged(seed maphash.Seed, ops []*ir.Op) bool {
	d, before := digest{seed: seed}, h.digest
	for _, op := range ops {
		d.op(op)
	}
	h.digest = d.sum
	return d.sum != before
}

func (h *history) add(s stage, printed []ir.Line) {
	for i := range printed {
		if text := printed[i].Text; len(text) > maxLineLength {
			printed[i].Text = strings.ToValidUTF8(text[:maxLineLength], "") + "…"
		}
	}
	if !slices.EqualFunc(printed, h.previous, func(p ir.Line, n int32) bool { return p.Text == h.lines[n].text }) {
		h.previous = h.previous[:0]
		for _, p := range printed {
			n := h.number(p)
			if last := len(s.runs) - 2; last >= 0 && s.runs[last]+s.runs[last+1] == n {
				s.runs[last+1]++
			} else {
				s.runs = append(s.runs, n, 1)
			}
			h.previous = append(h.previous, n)
		}
	}
	h.stages = append(h.stages, s)
}

// keepLeastTimes takes another history of the same function.
func (h *history) keepLeastTimes(other *history) {
	for i := range min(len(h.stages), len(other.stages)) {
		h.stages[i].took = min(h.stages[i].took, other.stages[i].took)
	}
}

func (h *history) number(p ir.Line) int32 {
	l := line{p.Text, p.Op.ID(), p.Op.Loc()}
	if h.name == "" || p.Op.Has(ir.Isolated) { // Its id is from another arena.
		l.op = -1
	}
	n, known := h.numbers[l]
	if !known {
		n, l.text = int32(len(h.lines)), strings.Clone(l.text)
		h.numbers[l] = n
		h.lines = append(h.lines, l)
	}
	return n
}

// The kinds of history, in the order of their listing.
const (
	usersFunction = iota
	allGlobals
	libraryFunction
)

// kindNames are what the scripts call them.
var kindNames = [...]string{usersFunction: "user", allGlobals: "globals", libraryFunction: "library"}

func (h *history) kind() int {
	switch source := h.loc.Source(); {
	case h.name == "":
		return allGlobals
	case source != nil && source.IsInternal, h.name == ksc.Entry:
		return libraryFunction
	}
	return usersFunction
}

// hasEffect reports whether a stage changed the IR, or made the machine code.
func (h *history) hasEffect(i int) bool {
	return h.stages[i].runs != nil || i == len(h.stages)-1 && h.name != "" && h.symbols != nil
}

func (h *history) file() string {
	if source := h.loc.Source(); source != nil {
		return source.Name
	}
	return ""
}
