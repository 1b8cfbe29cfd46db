package ksc

import (
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/crt"
	"github.com/ksc/ksc/llvmdialect/pool"
	"github.com/ksc/ksc/llvmdialect/runner"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Run-time support is the code that comes with ksc and is linked into programs: Kaleidoscope's library and heap,
// MLIR's runner libraries, the thread pool and the start-up code. Each part is compiled when a program first needs it.

// supportFor returns the run-time support that defines a name, or nil.
func (c *Compiler) supportFor(name string) *ir.Source {
	switch isDarwin := c.options.Target.OS == objfile.Darwin; {
	case c.options.isProvidedOutside(name):
		return nil
	case name == llvm.Share && c.isExecutable:
		return pool.Source(pool.Executable, isDarwin)
	case name == llvm.Share:
		return pool.Source(pool.Library, isDarwin)
	case c.destination == File:
		if source := crt.Source(name, isDarwin); source != nil {
			return source
		}
	}
	return librarySource(name)
}

// librarySource returns the text that defines a function of Kaleidoscope's library or of MLIR's runner libraries, or nil.
func librarySource(name string) *ir.Source {
	if source := frontend.ExternSource(name); source != nil {
		return source
	}
	return runner.Source(name)
}

// IsSupportFunction reports whether a function comes with ksc: one of Kaleidoscope's library or of MLIR's runner libraries.
func IsSupportFunction(name string) bool {
	return frontend.ExternSource(name) != nil || runner.Has(name)
}

// Support compiles a weak definition of a function that comes with ksc. It returns nil for any other name.
// The object's calls into libc go there whatever names a program defines.
func (c *Compiler) Support(name string) (*asm.Object, error) {
	if runtime, ok := frontend.RuntimeOf(name); ok {
		defer c.options.Passes.Timing.Start("run-time support")()
		return c.runtime(runtime)()
	}
	source := c.supportFor(name)
	if source == nil {
		return nil, nil
	}
	return c.compileSupportText(source, name)
}

// runtimes holds the one compilation of each runtime for a target and a destination. Nothing changes its object.
var runtimes = struct {
	sync.Mutex
	compiled map[runtimeKey]func() (*asm.Object, error)
}{}

type runtimeKey struct {
	frontend.Runtime
	Target
	Destination
}

// runtime returns a function that compiles one, the first time that any goroutine calls it.
func (c *Compiler) runtime(r frontend.Runtime) func() (*asm.Object, error) {
	key := runtimeKey{r, c.options.Target, c.destination}
	if r == frontend.Cycles {
		key.Destination = File
	}
	runtimes.Lock()
	defer runtimes.Unlock()
	if runtimes.compiled == nil {
		runtimes.compiled = map[runtimeKey]func() (*asm.Object, error){}
	}
	if runtimes.compiled[key] == nil {
		runtimes.compiled[key] = sync.OnceValues(key.compile)
	}
	return runtimes.compiled[key]
}

// compile optimises at any level, as programs spend much of their time there.
func (key runtimeKey) compile() (_ *asm.Object, err error) {
	defer ir.Recover(&err, "run-time support")
	support, err := NewCompiler(Options{Target: key.Target, Small: true, Passes: passes.Options{Workers: 1}}, key.Destination)
	if err != nil {
		return nil, err
	}
	return support.Compile(key.Unit())
}

// CompileThreadPool compiles the thread pool that serves code whose destination is [Memory].
// The pool itself has no stack checks, as its threads run outside any call.
func CompileThreadPool() (*asm.Object, error) {
	c, err := NewCompiler(Options{}, File)
	if err != nil {
		return nil, err
	}
	return c.compileSupportText(pool.Source(pool.Guarded, c.options.Target.OS == objfile.Darwin), "")
}

// compileSupportText makes each llvm.func private but the one that is named.
func (c *Compiler) compileSupportText(source *ir.Source, name string) (*asm.Object, error) {
	defer c.options.Passes.Timing.Start("run-time support")()
	module, err := ir.Parse(source, registry())
	if err != nil {
		return nil, err
	}
	for op := range module.Body().Ops() {
		if function, ok := ir.Is[llvm.FuncOp](op); ok && op.SymbolName() != name && function.Body().Entry() != nil {
			function.SetSymVisibility("private")
			function.SetLinkage(llvm.Private)
		}
	}
	object, err := c.CompileSupport(module)
	if err != nil {
		return nil, err
	}
	for _, symbol := range object.Symbols {
		for i := range symbol.Relocs {
			target := &symbol.Relocs[i].Target
			target.Library = !defines(object, target.Name) && !strings.HasPrefix(target.Name, objfile.PrivatePrefix)
		}
	}
	return object, nil
}

// CompileSupport compiles a valid module that is not the user's, such as an adapter, and so leaves it out of dumps and timings.
// The module cannot be used afterwards.
func (c *Compiler) CompileSupport(module ir.ModuleOp) (_ *asm.Object, err error) {
	support, _ := supportCompilers.Get().(*Compiler)
	if support == nil || support.options.Target != c.options.Target || support.options.CPU != c.options.CPU || support.destination != c.destination {
		options := Options{Target: c.options.Target, CPU: c.options.CPU, Unoptimized: true, Passes: passes.Options{Workers: 1}}
		if support, err = NewCompiler(options, c.destination); err != nil {
			return nil, err
		}
	}
	defer supportCompilers.Put(support)
	return support.Compile(passes.UnitOf(module))
}

// supportCompilers are idle. To make one takes longer than most of its jobs.
var supportCompilers sync.Pool

// withSupport returns the objects, followed by the support that they and the roots need.
func (c *Compiler) withSupport(objects []*asm.Object, roots ...string) ([]*asm.Object, error) {
	known, given := map[string]bool{}, len(objects)
	for _, object := range objects {
		for _, symbol := range object.Symbols {
			known[symbol.Name] = true
		}
	}
	var wanted []string
	want := func(name string) {
		if !known[name] {
			known[name], wanted = true, append(wanted, name)
		}
	}
	wantImportsOf := func(object *asm.Object, mayImport func(name string) bool) {
		for _, symbol := range object.Symbols {
			for ref := range symbol.Refs() {
				if !ref.Library && mayImport(ref.Name) {
					want(ref.Name)
				}
			}
		}
	}
	for _, name := range roots {
		want(name)
	}
	for _, object := range objects {
		wantImportsOf(object, func(string) bool { return true })
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if slices.ContainsFunc(objects[given:], func(object *asm.Object) bool { return exports(object, wanted[0]) }) {
			continue
		}
		object, err := c.Support(wanted[0])
		if err != nil {
			return nil, err
		}
		if object != nil {
			objects = append(objects, object)
			wantImportsOf(object, func(name string) bool { return !defines(object, name) })
		}
	}
	return objects, nil
}

func exports(object *asm.Object, name string) bool {
	return slices.ContainsFunc(object.Symbols, func(s *asm.Symbol) bool { return s.Name == name && s.Binding != asm.Local })
}
