package ir

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ksc/ksc/ir/lists"
)

// Outline is a large module whose function bodies are still text. Each can be read, used and
// forgotten while it is in cache, and the next can have its memory.
//
// An outline is a bet that the text is valid, and that its functions share nothing. It
// never says what is wrong: after any failure, start again with [Parse] and [Verify].
type Outline struct {
	// Module is valid, but for the bodies. Each of those is one empty block until it is read.
	Module ModuleOp
	Bodies []UnreadBody

	top     *Parser
	symbols SymbolTable // Copies, since the module's own may change while bodies are read.
	failed  atomic.Bool

	mu   sync.Mutex
	idle []*bodyReader
}

// UnreadBody is the body of one of an outline's functions.
type UnreadBody struct {
	Function *Op
	// Symbols is a guess, from the text alone, at those that the body names.
	Symbols []string
	// Size is the length of its text.
	Size int

	text   *skippedBody
	isRead bool
}

type bodyReader struct {
	*Parser
	verifier verifier
}

// ErrOutline says that the text of an [Outline] must be read as a whole.
var ErrOutline = errors.New("the module cannot be read one function at a time")

// ParseOutline returns the outline of a source, or nil if that is small or does not lend itself to one.
func ParseOutline(source *Source, registry *Registry) *Outline {
	if len(source.Text) < parallelSize || source.CheckSize() != nil {
		return nil
	}
	p := newParser(source, registry)
	p.skipsBodies, p.leavesBodies = true, true
	o := &Outline{top: p}
	if catch(func() { o.Module = p.file() }) != nil || len(p.skipped) == 0 {
		return nil
	}
	o.symbols = Symbols(o.Module.Clone().Op)
	o.Bodies = make([]UnreadBody, len(p.skipped))
	placeholders := make([]Block, len(p.skipped))
	for i := range p.skipped {
		text, block := &p.skipped[i], &placeholders[i]
		if text.region.op.Parent() != o.Module.Op {
			return nil
		}
		block.isUnread = true
		text.region.insert(block, nil)
		o.Bodies[i] = UnreadBody{Function: text.region.op, Symbols: text.symbols, Size: text.end - text.lexer.end, text: text}
	}
	if Verify(o.Module.Op) != nil {
		return nil
	}
	return o
}

// Read reads and verifies a body. Different bodies may be read at the same time. It also calls
// look, which must change nothing, perhaps on another core and before the body has proved valid.
func (o *Outline) Read(body *UnreadBody, look func()) error {
	if o.failed.Load() {
		return ErrOutline
	}
	o.mu.Lock()
	r := lists.Pop(&o.idle)
	o.mu.Unlock()
	if r == nil {
		r = &bodyReader{Parser: o.top.helper()}
	}
	body.isRead = true
	region := body.text.region
	region.first, region.last = nil, nil
	if !r.readAlone(body.text) || len(r.deferred) > 0 ||
		!r.verify(body, look) || checkSymbolUsers(r.verifier.symbolUsers, o.symbols) != nil {
		return o.Fail()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if catch(func() { o.top.grow(Loc{}, r.growth) }) != nil {
		return o.Fail()
	}
	r.growth, o.idle = 0, append(o.idle, r)
	return nil
}

// verify leaves it to a second core to check the ops of a huge body against their declarations.
// The first then relies on what has yet to be checked, so a panic only means that the body is invalid.
func (r *bodyReader) verify(body *UnreadBody, look func()) (isValid bool) {
	function := body.text.region.op
	if r.verifier.trustsDeclarations = body.Size >= halvedSize && runtime.GOMAXPROCS(0) > 1; !r.verifier.trustsDeclarations {
		look()
		return r.verifier.symbol(function) == nil
	}
	var other sync.WaitGroup
	areDeclared := false
	other.Go(func() {
		defer func() { _ = recover() }()
		valid, fits := new(validSignatures), true
		function.WalkAll(func(op *Op) { fits = fits && valid.checkDeclaration(op) == nil })
		look()
		areDeclared = fits
	})
	defer func() {
		_ = recover()
		other.Wait()
		isValid = isValid && areDeclared
	}()
	return r.verifier.symbol(function) == nil
}

// Fail gives up the outline, so that no more is read, and returns [ErrOutline].
func (o *Outline) Fail() error {
	o.failed.Store(true)
	return ErrOutline
}

// VerifyRest verifies the bodies that have not been read, even if their functions have been erased.
func (o *Outline) VerifyRest() error {
	rest := slices.DeleteFunc(slices.Clone(o.Bodies), func(body UnreadBody) bool { return body.isRead })
	inParallel(len(rest), func() func(int) {
		var arena Arena
		return func(i int) {
			if copied := o.symbols[rest[i].Function.SymbolName()]; copied != nil {
				rest[i].text.region = copied.Regions()[0]
			}
			o.borrow(&rest[i], &arena, func() {})
		}
	})
	return o.err()
}

// borrow reads a body into an arena for as long as it is in use. It does not use one that is invalid.
func (o *Outline) borrow(body *UnreadBody, arena *Arena, use func()) {
	arena.Lend(body.text.region)
	if o.Read(body, func() {}) == nil {
		use()
	}
	arena.Reclaim(body.text.region)
}

// Print is [Print] for the whole module, and uses it up. If the error is [ErrOutline], nothing has been written.
func (o *Outline) Print(w io.Writer, options PrintOptions) error {
	p := Printer{options: options}
	if p.independentOps(o.Module.Op) == nil {
		return ErrOutline
	}
	bodies := make([]*UnreadBody, o.Module.BodyRegion().Arena().NumValues()) // By op id.
	for i := range o.Bodies {
		bodies[o.Bodies[i].Function.ID()] = &o.Bodies[i]
	}
	p.borrow = func(op *Op, arena *Arena, use func()) error {
		if body := bodies[op.ID()]; body != nil {
			o.borrow(body, arena, use)
		} else {
			use()
		}
		return o.err()
	}
	return p.file(w, o.Module.Op)
}

func (o *Outline) err() error {
	if o.failed.Load() {
		return ErrOutline
	}
	return nil
}
