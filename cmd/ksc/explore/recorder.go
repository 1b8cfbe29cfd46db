package explore

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// These stand for what the driver does outside any pass.
var (
	beforePasses = &passes.Pass{Name: "input", Summary: "the IR before any pass"}
	lowerGlobals = &passes.Pass{Name: "lower-globals", Summary: "turn what stands outside functions into the llvm dialect"}
)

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
	r.noteModule(module)
	r.mu.Lock()
	defer r.mu.Unlock()
	key := symbolKey{module, name}
	if r.histories[key] == nil {
		r.histories[key] = &history{name: name, loc: loc, numbers: map[line]int32{}}
	}
	return r.histories[key]
}

func (r *recorder) noteModule(module *ir.Op) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.modules, module) {
		r.modules = append(r.modules, module)
	}
}

// moduleOfData returns the first module that has a symbol, and has not been given its data.
func (r *recorder) moduleOfData(name string) *ir.Op {
	for _, module := range r.modules {
		if globals := r.histories[symbolKey{module, ""}]; globals != nil && globals.symbols == nil {
			for op := range module.Regions()[0].Entry().Ops() {
				if op.Has(ir.Symbol) && op.SymbolName() == name {
					return module
				}
			}
		}
	}
	return nil
}

// watch is [passes.Options.Watch].
func (r *recorder) watch(pass *passes.Pass, op *ir.Op) (done func()) {
	r.record(op, stage{pass: beforePasses})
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
	case op.Parent() != nil:
		r.noteModule(op.Parent()) // It may have no function.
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
	if s.pass == beforePasses && len(h.stages) > 0 {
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
		if module == nil && len(data) > 0 {
			module = r.moduleOfData(data[0].Name)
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
