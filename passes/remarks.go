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

func (r Remark) String() string {
	text := fmt.Sprintf("%s: remark: %s", r.Loc, r.Text)
	if call, ok := r.outermostCall(); ok {
		text += fmt.Sprintf(" (where inlined on line %d)", call.Line())
	}
	return text
}

// outermostCall returns the call that has brought this copy of the loop into its function.
func (r Remark) outermostCall() (call ir.Loc, isInlined bool) {
	for caller, ok := r.Loc.Caller(); ok; caller, ok = caller.Caller() {
		call, isInlined = caller, true
	}
	return call, isInlined
}

// Remarks collects them from passes on any goroutine. A nil *Remarks collects nothing.
type Remarks struct {
	mu   sync.Mutex
	list []Remark
}

// Addf adds a remark.
func (r *Remarks) Addf(loc ir.Loc, format string, args ...any) {
	if r == nil {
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
		xCall, _ := x.outermostCall()
		yCall, _ := y.outermostCall()
		return cmp.Or(strings.Compare(fileOf(x.Loc), fileOf(y.Loc)),
			x.Loc.Line()-y.Loc.Line(), x.Loc.Column()-y.Loc.Column(), xCall.Line()-yCall.Line(), strings.Compare(x.Text, y.Text))
	}
	taken := r.list
	r.list = nil
	slices.SortFunc(taken, compare)
	return slices.CompactFunc(taken, func(x, y Remark) bool { return compare(x, y) == 0 })
}

func fileOf(loc ir.Loc) string {
	if source := loc.Source(); source != nil {
		return source.Name
	}
	return ""
}
