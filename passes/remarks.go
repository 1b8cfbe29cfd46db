package passes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc/ir"
)

// A Remark says what a pass did to a loop, or why it did nothing.
type Remark struct {
	Loc  ir.Loc
	Text string
}

// A Place is a loop in the source, and one of the copies that inlining has made.
type Place struct {
	File         string
	Line, Column int
	CallLine     int // Of the call that has brought it into its function, or zero.
}

// Place returns what the remark is about.
func (r Remark) Place() Place {
	p := Place{Line: r.Loc.Line(), Column: r.Loc.Column()}
	if source := r.Loc.Source(); source != nil {
		p.File = source.Name
	}
	for caller, ok := r.Loc.Caller(); ok; caller, ok = caller.Caller() {
		p.CallLine = caller.Line()
	}
	return p
}

func (r Remark) String() string {
	text := fmt.Sprintf("%s: remark: %s", r.Loc, r.Text)
	if line := r.Place().CallLine; line > 0 {
		text += fmt.Sprintf(" (where inlined on line %d)", line)
	}
	return text
}

// Remarks collects them from passes on any goroutine. A nil *Remarks collects nothing.
type Remarks struct {
	mu   sync.Mutex
	list []Remark
}

// Addf adds a remark.
func (r *Remarks) Addf(loc ir.Loc, format string, args ...any) {
	if r == nil || loc.Source() != nil && loc.Source().IsInternal {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.list = append(r.list, Remark{loc, fmt.Sprintf(format, args...)})
}

// Take removes the remarks, and returns them in the order of the source. None is repeated.
func (r *Remarks) Take() []Remark {
	r.mu.Lock()
	defer r.mu.Unlock()
	compare := func(x, y Remark) int {
		p, q := x.Place(), y.Place()
		return cmp.Or(strings.Compare(p.File, q.File), p.Line-q.Line, p.Column-q.Column, p.CallLine-q.CallLine, strings.Compare(x.Text, y.Text))
	}
	taken := r.list
	r.list = nil
	slices.SortFunc(taken, compare)
	return slices.CompactFunc(taken, func(x, y Remark) bool { return compare(x, y) == 0 })
}
