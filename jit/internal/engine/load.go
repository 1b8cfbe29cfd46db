package engine

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/objfile"
)

// load owns the memory of one linked image.
//
// Code reaches another load only through sites in its own data, and sites always
// follow the current definition of a name. So a load that holds no current
// definition is garbage, whatever cycles of calls it was part of.
type load struct {
	block
	described *codeEntry // Nil unless debuggers are told of it.
	sites     []site
	callbacks []*callback
	unwinding objfile.Unwinding
	frames    *dwarf.Frames // Nil until an unwinder has them.
	index     int           // In Engine.loads.
	holds     int           // Its current definitions, and replaced ones whose address code may have kept.
}

// binding is the current meaning of a name.
type binding struct {
	name     string
	addr     uint64 // Zero while the name resolves to nothing.
	function bool
	owner    *load    // Nil unless a load defines it.
	host     HostFunc // What the thunk runs. If nil, the thunk reports the name as unresolved.
	thunk    uint64   // The address of code that leaves to Go, if there has been need of it.
	searched bool     // The engine has looked for it outside the loads.
	escaped  bool     // Code has been able to read addr.
	sites    []*site

	isProvided bool
	callback   *callback // If there is one, it is what code gets for addr.
}

// thunk is code that leaves to Go. If it has no host function, its name is unresolved.
type thunk struct {
	name string
	host HostFunc
}

// site is a word that leads to a binding.
type site struct {
	word    *uint64
	binding *binding
	index   int // In binding.sites.
	addend  int32
	call    bool
}

// value returns what the site should hold.
func (s *site) value() uint64 {
	if !s.call && s.addend == 0 && s.binding.callback != nil {
		return s.binding.callback.address
	}
	addr := s.binding.addr
	if addr == 0 || s.call && !s.binding.function {
		addr = s.binding.thunk
	}
	return addr + uint64(s.addend)
}

func (e *Engine) binding(ref asm.Ref) *binding {
	b := e.bindings[ref]
	if b == nil {
		b = &binding{name: ref.Name}
		e.bindings[ref] = b
	}
	return b
}

// resolve returns the binding of a reference, searching for it if it is new.
func (e *Engine) resolve(ref asm.Ref) (*binding, error) {
	b := e.binding(ref)
	if b.searched || b.owner != nil {
		return b, nil
	}
	b.searched = true // Already, since what is provided may refer back to this name.
	if err := e.search(ref, b); err != nil {
		b.searched = false
		return nil, err
	}
	return b, nil
}

func (e *Engine) search(ref asm.Ref, b *binding) error {
	if !ref.Library {
		if b.host = e.opts.Host[ref.Name]; b.host != nil {
			if err := e.makeThunk(b); err != nil {
				return err
			}
			b.redirect(b.thunk, true)
			return nil
		}
		if provided, err := e.provide(b); provided || err != nil {
			return err
		}
	}
	addr, function, err := e.librarySymbol(ref.Name)
	if addr == 0 {
		return err
	}
	b.redirect(addr, function)
	return e.findFlush()
}

// resolveIn is resolve for code that has libraries of its own. What it finds there has a binding that no other code shares.
func (e *Engine) resolveIn(own scope, ref asm.Ref) (*binding, error) {
	if len(own) > 0 && (ref.Library || e.opts.Host[ref.Name] == nil) {
		if addr, function := own.symbol(ref.Name); addr != 0 {
			return &binding{name: ref.Name, addr: addr, function: function}, e.findFlush()
		}
	}
	return e.resolve(ref)
}

func (e *Engine) provide(b *binding) (bool, error) {
	if e.opts.Provide == nil {
		return false, nil
	}
	object, err := e.opts.Provide(b.name)
	if object == nil || err != nil {
		return false, err
	}
	image, err := objfile.Link([]*asm.Object{object}, objfile.LinkOptions{})
	if err != nil {
		return false, err
	}
	if err := e.install(image, 0, func(other *binding) bool { return other.addr == 0 && e.opts.Host[other.name] == nil }); err != nil {
		return false, err
	}
	if b.owner == nil {
		return false, fmt.Errorf("the object provided for %q does not export it", b.name)
	}
	b.isProvided = true
	return true, nil
}

// install places an image, and makes those of its exports current that replaces accepts. It may be given further holds.
func (e *Engine) install(image *objfile.Image, holds int, replaces func(*binding) bool) error {
	l, err := e.place(image)
	if err != nil {
		return err
	}
	// All that can fail comes before the first change that other code can see.
	for symbol := range image.Exports() {
		if b := e.binding(asm.Ref{Name: symbol.Name}); symbol.Kind != asm.Text && b.function {
			err = errors.Join(err, e.makeThunk(b)) // For its callers.
		}
	}
	if err == nil && e.running > 0 {
		err = syncThreads()
	}
	if err != nil {
		e.free(l)
		return err
	}
	for symbol, addr := range image.Exports() {
		if b := e.binding(asm.Ref{Name: symbol.Name}); replaces(b) {
			if b.owner != nil && !b.escaped {
				e.release(b.owner)
			}
			b.owner = l
			l.holds++
			b.redirect(addr, symbol.Kind == asm.Text)
		}
	}
	l.holds += holds
	e.release(l)
	return e.collect()
}

// redirect gives a name a new address, at all its sites. Code may be reading them.
func (b *binding) redirect(addr uint64, function bool) {
	old := *b
	b.addr, b.function, b.escaped = addr, function, false
	b.isProvided, b.callback = false, nil
	for _, s := range b.sites {
		before := site{binding: &old, addend: s.addend, call: s.call}
		// A site in a variable is left alone once the program has stored something else there.
		atomic.CompareAndSwapUint64(s.word, before.value(), s.value())
		b.escaped = b.escaped || !s.call
	}
}

// place puts an image in memory and connects it to the names that it refers to. The
// caller has the only hold on the result.
func (e *Engine) place(image *objfile.Image, own ...library) (*load, error) {
	if arch, _ := host(); image.Arch() != arch {
		return nil, fmt.Errorf("the code is not for %s, which this machine runs", runtime.GOARCH)
	}
	if e.described == nil && image.HasDebug() {
		if err := e.startDescribing(); err != nil {
			return nil, err
		}
	}
	code, data := image.Extents()
	block, err := e.memory.allocate(code, data, e.running > 0)
	if err != nil {
		return nil, err
	}
	l := &load{block: block, holds: 1}
	if err := e.connect(l, image, own); err != nil {
		e.free(l)
		return nil, err
	}
	return l, nil
}

func (e *Engine) connect(l *load, image *objfile.Image, own scope) (err error) {
	if err := image.Place(l.chunk.memory(l.code), l.chunk.memory(l.data)); err != nil {
		return err
	}
	count := 0
	for range image.Pointers() {
		count++
	}
	l.sites = make([]site, 0, count) // Bindings point into it, so it must not move.
	for p := range image.Pointers() {
		var b *binding
		if p.Filled {
			b = e.binding(p.Target)
		} else if b, err = e.resolveIn(own, p.Target); err != nil {
			return err
		}
		s := site{word: l.chunk.word(p.Addr), binding: b, addend: p.Addend, call: p.Call}
		if !p.Filled {
			if b.addr == 0 || p.Call && !b.function {
				if err := e.makeThunk(b); err != nil {
					return err
				}
			}
			if !p.Call {
				if err := e.giveCallback(b); err != nil {
					return err
				}
			}
			*s.word = s.value()
			b.escaped = b.escaped || !p.Call
		}
		s.index = len(b.sites)
		l.sites = append(l.sites, s)
		b.sites = append(b.sites, &l.sites[len(l.sites)-1])
	}
	if err := errors.Join(e.connectCallbacks(l, image), e.announce(l, image), e.keepFrames(l, image)); err != nil {
		return err
	}
	return e.publishIfRunning()
}

// publishIfRunning makes new code executable if a running call could come upon it.
// Otherwise that waits for the next call, so that several loads share its cost.
func (e *Engine) publishIfRunning() error {
	if e.running == 0 {
		return nil
	}
	return e.memory.publish()
}

// release drops a hold on a load.
func (e *Engine) release(l *load) {
	if l.holds--; l.holds == 0 {
		e.retired = append(e.retired, l)
	}
}

// free disconnects a load that no code can be using, and takes back its memory, unless C may yet call it.
func (e *Engine) free(l *load) {
	if e.mustOutlive(l.callbacks) {
		return
	}
	e.retire(l.callbacks)
	for i := range l.sites {
		s := &l.sites[i]
		sites := s.binding.sites
		last := len(sites) - 1
		sites[last].index = s.index
		sites[s.index], sites[last] = sites[last], nil
		s.binding.sites = sites[:last]
	}
	e.dropFrames(l)
	delete(e.code, l)
	if l.described != nil {
		e.retract(l.described)
	}
	if e.opts.PerfMap == nil {
		e.memory.free(l.block)
	}
}

// makeThunk gives a binding the code through which its callers reach Go.
func (e *Engine) makeThunk(b *binding) error {
	if b.thunk != 0 {
		return nil
	}
	code := assembleThunk(statusCallOut + status(len(*e.thunks.Load())))
	addr, err := e.placeCode(code)
	if err == nil && e.opts.PerfMap != nil {
		err = e.writePerfMap(appendPerfLine(nil, objfile.Code{Name: b.name + "@go", Addr: addr, Size: uint64(len(code))}))
	}
	if err != nil {
		return err
	}
	thunks := append(*e.thunks.Load(), thunk{b.name, b.host})
	b.thunk = addr
	e.thunks.Store(&thunks)
	return nil
}

// placeCode puts code without relocations in memory until the engine closes.
func (e *Engine) placeCode(code []byte) (uint64, error) {
	b, err := e.memory.allocate(objfile.Extent{Size: uint64(len(code))}, objfile.Extent{}, e.running > 0)
	if err != nil {
		return 0, err
	}
	mem := b.chunk.memory(b.code)
	copy(mem.Bytes, code)
	if err := e.publishIfRunning(); err != nil {
		e.memory.free(b)
		return 0, err
	}
	return mem.Addr, nil
}
