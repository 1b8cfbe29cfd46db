package ir

// Request is a symbol that a function has come to need in its module, such as the
// declaration of malloc. A pass must not change the module, where other goroutines are at
// work, so it leaves the request on the function and the pass manager fulfils it later.
type Request struct {
	// Name decides whether the module has the symbol already, so it must differ between
	// symbols that differ: name a constant after its contents.
	Name string
	// Build makes the symbol. It must not refer to the function's ops or values.
	Build func(b *Builder)
}

// Request asks for a symbol in the module around an isolated op, or in the op if it is a module.
func (op *Op) Request(name string, build func(b *Builder)) {
	for _, earlier := range op.extra.requests[max(0, len(op.extra.requests)-8):] {
		if earlier.Name == name {
			return // Most repeats end here, and AddRequested drops the rest.
		}
	}
	op.extra.requests = append(op.extra.requests, Request{name, build})
}

// Requests returns what an isolated op has asked for and is still waiting for, oldest first.
func (op *Op) Requests() []Request { return op.extra.requests }

// AddRequested puts at the start of a module the symbols that it and the ops in it have
// asked for and that it lacks, and returns the new ops.
func AddRequested(module *Op) (added []*Op) {
	var requests []Request
	take := func(op *Op) {
		if op.extra != nil {
			requests, op.extra.requests = append(requests, op.extra.requests...), nil
		}
	}
	take(module)
	body := module.Regions()[0].first
	for op := range body.Ops() {
		take(op)
	}
	if len(requests) == 0 {
		return nil
	}
	symbols := Symbols(module)
	b := Builder{Loc: module.loc, OnCreate: func(op *Op) {
		if op.block == body {
			added = append(added, op)
		}
	}}
	b.AtStart(body)
	for _, request := range requests {
		if symbols[request.Name] == nil {
			own := b
			request.Build(&own)
			symbols[request.Name] = added[len(added)-1]
		}
	}
	return added
}
