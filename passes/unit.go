package passes

import "github.com/ksc/ksc/ir"

// Unit is a module whose function bodies may be built on demand, so that a pipeline
// can take each from its source to machine code in memory that it then reuses.
type Unit struct {
	Module ir.ModuleOp
	// Functions lists the module's definitions, in its order.
	Functions []Function
}

// Function is a function that a [Unit] defines.
type Function struct {
	Op *ir.Op
	// References names the symbols that the body refers to. A name may be repeated.
	References []string
	// Build fills in the body, and touches nothing outside it. It is called at most
	// once, on any goroutine. It is nil if the body is there already.
	Build func()
}
