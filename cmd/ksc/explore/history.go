package explore

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// maxLineLength cuts short a large constant.
const maxLineLength = 600

// These stand for what the driver does outside any pass.
var (
	input        = &passes.Pass{Name: "input", Summary: "the IR before any pass"}
	lowerGlobals = &passes.Pass{Name: "lower-globals", Summary: "turn what stands outside functions into the llvm dialect"}
)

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

// A recorder keeps the histories of a compilation.
type recorder struct {
	prints     bool // Otherwise it only keeps time.
	mu         sync.Mutex
	histories  map[symbolKey]*history
	modules    []*ir.Op
	moduleRuns int
	seed       maphash.Seed
	buffers    sync.Pool
}

// A symbolKey has a name rather than an op, since a pass may replace a function.
type symbolKey struct {
	module *ir.Op
	name   string
}

func newRecorder(prints bool) *recorder {
	return &recorder{prints: prints, seed: maphash.MakeSeed(), histories: map[symbolKey]*history{}, buffers: sync.Pool{New: func() any { return new([]ir.Line) }}}
}

func (r *recorder) historyOf(module *ir.Op, name string, loc ir.Loc) *history {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := symbolKey{module, name}
	if r.histories[key] == nil {
		r.histories[key] = &history{name: name, loc: loc, numbers: map[line]int32{}}
	}
	if !slices.Contains(r.modules, module) {
		r.modules = append(r.modules, module)
	}
	return r.histories[key]
}

// watch is [passes.Options.Watch].
func (r *recorder) watch(pass *passes.Pass, op *ir.Op) (done func()) {
	r.record(op, stage{pass: input})
	start := time.Now()
	return func() {
		s := stage{pass: pass, took: time.Since(start)}
		if op.Has(ir.HoldsSymbols) {
			r.moduleRuns++ // Nothing else runs meanwhile.
			s.moduleRun = r.moduleRuns
		}
		r.record(op, s)
	}
}

func hasBody(op *ir.Op) bool {
	_, isFunction := op.Typed().(ir.Function)
	return isFunction && op.Regions()[0].Entry() != nil
}

// record adds a stage to the history of a function, or to all those of a module.
func (r *recorder) record(op *ir.Op, s stage) {
	switch {
	case hasBody(op):
		r.add(r.historyOf(op.Parent(), op.SymbolName(), op.Loc()), s, op)
	case op.Has(ir.HoldsSymbols):
		for inner := range op.Regions()[0].Entry().Ops() {
			r.record(inner, s)
		}
		r.recordGlobals(op, s)
	}
}

func (r *recorder) recordGlobals(module *ir.Op, s stage) {
	globals := slices.DeleteFunc(slices.Collect(module.Regions()[0].Entry().Ops()), func(op *ir.Op) bool {
		_, isFunction := op.Typed().(ir.Function)
		return isFunction
	})
	if len(globals) > 0 {
		r.add(r.historyOf(module, "", globals[0].Loc()), s, globals...)
	}
}

func (r *recorder) add(h *history, s stage, ops ...*ir.Op) {
	if s.pass == input && len(h.stages) > 0 {
		return
	} else if !r.prints || !h.hasChanged(r.seed, ops) {
		h.stages = append(h.stages, s)
		return
	}
	buffer := r.buffers.Get().(*[]ir.Line)
	defer r.buffers.Put(buffer)
	*buffer = (*buffer)[:0]
	for _, op := range ops {
		printed, err := ir.AppendLines(*buffer, op)
		if err != nil { // The next pass, or the verifier, says more.
			printed = append(*buffer, ir.Line{Text: "// This IR is invalid, and cannot be printed.", Op: op})
		}
		*buffer = printed
	}
	h.add(s, *buffer)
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
		h.lines, h.numbers[l] = append(h.lines, l), n
	}
	return n
}

// finish gives each history its machine code, and returns them all in the order of the source.
func (r *recorder) finish(objects []*asm.Object) (all []*history) {
	for _, module := range r.modules {
		r.recordGlobals(module, stage{pass: lowerGlobals})
	}
	for _, object := range objects {
		var data []*asm.Symbol
		var module *ir.Op
		for _, symbol := range object.Symbols {
			if symbol.Trace == nil {
				data = append(data, symbol)
				continue
			}
			module = symbol.Trace.Function.Parent()
			r.histories[symbolKey{module, symbol.Trace.Function.SymbolName()}].symbols = []*asm.Symbol{symbol}
		}
		if globals := r.histories[symbolKey{module, ""}]; globals != nil {
			globals.symbols = data
		}
	}
	for _, h := range r.histories {
		h.numbers, all = nil, append(all, h)
	}
	slices.SortFunc(all, func(x, y *history) int {
		return cmp.Or(x.kind()-y.kind(), cmp.Compare(x.file(), y.file()), x.loc.Line()-y.loc.Line(), cmp.Compare(x.name, y.name))
	})
	return all
}

// The kinds of history, in the order of their listing.
const (
	usersFunction = iota
	globals
	libraryFunction
)

func (h *history) kind() int {
	switch source := h.loc.Source(); {
	case h.name == "":
		return globals
	case source != nil && source.IsInternal:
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
