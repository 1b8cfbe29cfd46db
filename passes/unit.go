package passes

import (
	"slices"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
)

// Unit is a module whose function bodies may be built on demand, so that a pipeline
// can take each from its source to machine code in memory that it then reuses.
type Unit struct {
	Module ir.ModuleOp
	// Functions lists the module's definitions, in its order.
	Functions []Function

	// The rest says what [UnitOf] found in the functions, so that a driver can leave out passes.
	Dialects               []*ir.Dialect
	HasTensors, HasVectors bool
	// HasComposites is for the structs, arrays, globals and so on of Kaleidoscope. A front end sets it for bodies that are yet to be built.
	HasComposites bool
	// HasForeign is for the ops and types of the ffi dialect. A front end sets it too.
	HasForeign bool
	// UsesHeap is a front end's guess that the unit will need Kaleidoscope's heap.
	UsesHeap bool
	// HasBlocks is for what is left of those once they are flattened: views of counted blocks, and guards.
	HasBlocks bool
}

// Function is a function that a [Unit] defines.
type Function struct {
	Op *ir.Op
	// References names the symbols that the body refers to. A name may be repeated.
	References []string
	// Size is about how many bytes of source the body has, or zero. It only guides the order of work.
	Size int
	// Build fills in the body, and touches nothing outside it. It is called at most
	// once, on any goroutine. It is nil if the body is there already.
	Build func()
	// Read is Build for a body that may prove to be invalid. Only a [Manager] calls it.
	Read func() error
}

// UnitOf returns the unit of a module whose bodies are all there.
func UnitOf(module ir.ModuleOp) *Unit {
	unit := &Unit{Module: module}
	for op := range module.Body().Ops() {
		function, ok := op.Typed().(ir.Function)
		unit.HasForeign = unit.HasForeign || op.Def().Dialect() == ffi.Dialect
		if unit.HasComposites = unit.HasComposites || op.Def() == kaleidoscope.GlobalDef; !ok {
			continue
		}
		inputs, results := function.Signature()
		for _, types := range [...][]ir.Type{inputs, results} {
			for _, t := range types {
				unit.noteType(t)
			}
		}
		if op.Regions()[0].Entry() == nil {
			continue
		}
		unit.Functions = append(unit.Functions, Function{Op: op, References: unit.Note(op)})
	}
	return unit
}

// Note adds what a function's body holds to what the unit has found, and returns its [Function.References].
func (u *Unit) Note(function *ir.Op) (references []string) {
	if personality, ok := function.Attr("personality").(ir.SymbolAttr); ok {
		references = append(references, string(personality))
	}
	function.Regions()[0].Walk(func(op *ir.Op) {
		u.note(op)
		op.SymbolUses(func(path []string) { references = append(references, path[0]) })
	})
	return references
}

func (u *Unit) note(op *ir.Op) {
	if d := op.Def().Dialect(); !slices.Contains(u.Dialects, d) {
		u.Dialects, u.HasForeign = append(u.Dialects, d), u.HasForeign || d == ffi.Dialect
	}
	if def := op.Def(); def == kaleidoscope.GuardDef || def == kaleidoscope.ViewDef || def == kaleidoscope.RetainDef {
		u.HasBlocks = true
	}
	for _, result := range op.Results() {
		u.noteType(result.Type())
	}
}

func (u *Unit) noteType(t ir.Type) {
	switch t.(type) {
	case ir.TensorType, ir.UnrankedTensorType:
		u.HasTensors = true
	case ir.VectorType:
		u.HasVectors = true
	case ir.FloatType, ir.IntegerType, ir.IndexType:
	case kaleidoscope.Composite:
		u.HasComposites = true
	case ffi.RecordType:
		u.HasForeign = true
	}
}

// fill gives the function its body.
func (f *Function) fill(*ir.Op) (err error) {
	if f.Read != nil {
		err = f.Read()
	} else {
		f.Build()
	}
	f.Build, f.Read = nil, nil
	return err
}

// Build builds every body now, and returns the module.
func (u *Unit) Build() ir.ModuleOp {
	for i := range u.Functions {
		if f := &u.Functions[i]; f.Build != nil {
			f.Build()
			f.Build = nil
		}
	}
	return u.Module
}

// DropUnreachable erases the private functions that neither a public one nor any data leads to.
func (u *Unit) DropUnreachable() {
	reachable := map[*ir.Op]bool{}
	named := u.namedOutsideFunctions()
	isRoot := func(f *Function) bool { return !f.Op.IsPrivate() || named[f.Op.SymbolName()] }
	u.postorder(isRoot, func(f *Function) { reachable[f.Op] = true })
	u.Functions = slices.DeleteFunc(u.Functions, func(f Function) bool {
		if !reachable[f.Op] {
			f.Op.Erase()
		}
		return !reachable[f.Op]
	})
}

// namedOutsideFunctions returns the symbols that globals and the like refer to.
func (u *Unit) namedOutsideFunctions() (named map[string]bool) {
	note := func(op *ir.Op) {
		op.SymbolUses(func(path []string) {
			if named == nil {
				named = map[string]bool{}
			}
			named[path[0]] = true
		})
	}
	for op := range u.Module.Body().Ops() {
		if _, isFunction := op.Typed().(ir.Function); !isFunction {
			note(op)
			for _, r := range op.Regions() {
				r.Walk(note)
			}
		}
	}
	return named
}

// postorder visits the functions that the roots lead to, each after those that it refers to.
func (u *Unit) postorder(isRoot func(*Function) bool, visit func(*Function)) {
	unvisited := make(map[string]*Function, len(u.Functions))
	for i := range u.Functions {
		unvisited[u.Functions[i].Op.SymbolName()] = &u.Functions[i]
	}
	type caller struct {
		*Function
		next int // In References.
	}
	var path []caller // A chain of calls may be too long for Go's stack.
	enter := func(name string) {
		if f := unvisited[name]; f != nil {
			delete(unvisited, name)
			path = append(path, caller{Function: f})
		}
	}
	for i := range u.Functions {
		if f := &u.Functions[i]; isRoot(f) {
			enter(f.Op.SymbolName())
		}
		for len(path) > 0 {
			if top := &path[len(path)-1]; top.next < len(top.References) {
				top.next++
				enter(top.References[top.next-1])
			} else {
				visit(top.Function)
				path = path[:len(path)-1]
			}
		}
	}
}

// jobs returns a job for each isolated op of the module that matches anchor, callees first.
func (u *Unit) jobs(anchor string) []*job {
	ops := anchored(u.Module.Op, anchor)
	waiting := make([]bool, u.Module.BodyRegion().Arena().NumValues()) // By op id.
	for _, op := range ops {
		waiting[op.ID()] = true
	}
	jobs := make([]*job, 0, len(ops))
	earlier := make(map[string]*job, len(u.Functions))
	u.postorder(func(*Function) bool { return true }, func(f *Function) {
		if !waiting[f.Op.ID()] {
			return
		}
		j := &job{op: f.Op, function: f}
		for _, name := range f.References {
			if callee := earlier[name]; callee != nil {
				j.callees = append(j.callees, callee)
			}
		}
		jobs, earlier[f.Op.SymbolName()], waiting[f.Op.ID()] = append(jobs, j), j, false
	})
	for _, op := range ops {
		if waiting[op.ID()] {
			jobs = append(jobs, &job{op: op})
		}
	}
	return jobs
}
