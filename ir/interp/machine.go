// Package interp runs IR as it stands, at any level and with any mixture of dialects, and
// stops at undefined behaviour with the place of the op.
//
// It names no op. A scalar op means what its [ir.OpDef.Eval] says, as it does to constant
// folding, and on vectors and tensors it means that in each lane.
// Constants, branches, choices and calls are known by their traits and interfaces.
// Any other op takes part by implementing [Op].
//
// Start at [New] and [Machine.Call]. An op sees its operands through a [Frame].
package interp

import (
	"context"
	"fmt"

	"github.com/ksc/ksc/ir"
)

// Function is a function that is written in Go. The frame is its caller's.
type Function func(f *Frame, args []Value) []Value

// Options say what a program can reach outside its modules, and how long it may run.
type Options struct {
	// Library is asked for a module that defines a name which the program does not, and returns
	// nil if it has none. That module sees none of the program's names. A machine has one instance of each module.
	Library func(name string) (*ir.ModuleOp, error)
	// Extern is asked about a name that is still not found, and returns nil if it has none.
	// It also has the functions that [ir.OpDef.Library] names.
	Extern func(name string) Function
	// MaxSteps, unless it is zero, ends the program with [ErrTooLong] after about that many ops.
	MaxSteps int64
	// Memory, unless it is zero, is about how many bytes the interpreter may take. It lowers [MaxMemory] and [MaxDepth].
	Memory int64
}

// Machine holds the memory of a program, which lasts from one call to the next.
// It never changes the IR. It is for one goroutine at a time.
type Machine struct {
	options    Options
	program    []*scope
	outside    map[string]*symbol // What Library and Extern gave.
	libraries  map[*ir.Op]*scope
	externs    map[string]Function
	texts      map[string]uint64
	memory     memory
	meanings   []meaning // By the id of a declaration.
	expansions map[*ir.Op]expansion

	ctx             context.Context //nolint:containedctx // Of the call in progress.
	steps           int64
	pollAt          int64
	depth, maxDepth int
	maxMemory       int64
	scratch         []Value // The operands of the op in hand.
	spare           []*Frame
}

// New returns a machine for a program of some valid modules, which share their public names.
func New(options Options, modules ...ir.ModuleOp) *Machine {
	m := &Machine{
		options: options, outside: map[string]*symbol{}, libraries: map[*ir.Op]*scope{},
		externs: map[string]Function{}, texts: map[string]uint64{}, expansions: map[*ir.Op]expansion{},
	}
	// Each byte has a shadow. Go's stack doubles as it grows, and the old one is garbage for a while.
	const perByte, perLevel = 4, 4 << 10
	if m.maxDepth, m.maxMemory = MaxDepth, MaxMemory; options.Memory > 0 {
		m.maxDepth, m.maxMemory = int(min(MaxDepth, options.Memory/perLevel)), min(MaxMemory, options.Memory/perByte)
	}
	for _, module := range modules {
		m.program = append(m.program, newScope(module, false))
	}
	return m
}

// Call runs a function of the program, with arguments of the types that it declares.
//
// If it does not return, the error is a [*Fault], a [*Failure], [ErrStackOverflow], [ErrTooLong],
// the cause of the context, one given to [Frame.Stop], or an [*ir.Diagnostic] about something
// that cannot be interpreted.
func (m *Machine) Call(ctx context.Context, name string, args ...Value) (results []Value, err error) {
	callee := m.definedByProgram(name, true)
	if callee == nil || callee.function == nil {
		return nil, fmt.Errorf("there is no function '%s' to run", name)
	}
	inputs, outputs := callee.function.Signature()
	if len(args) != len(inputs) {
		return nil, fmt.Errorf("'%s' takes %d arguments, not %d", name, len(inputs), len(args))
	}
	for i, arg := range args {
		if !suits(arg, inputs[i]) {
			return nil, fmt.Errorf("argument %d of '%s' must be of type '%s'", i, name, inputs[i])
		}
	}
	outer, depth, values, stack := m.ctx, m.depth, m.memory.frameValues, m.memory.StackHeight()
	defer func() {
		m.ctx, m.depth, m.memory.frameValues = outer, depth, values
		m.memory.ReleaseStack(stack)
		switch stopped := recover().(type) {
		case nil:
		case stop:
			results, err = nil, stopped.error
		default:
			panic(stopped)
		}
	}()
	m.ctx, m.pollAt = ctx, 0
	host := &Frame{machine: m, scope: callee.scope, op: callee.op}
	return host.call(invocation{callee, args, inputs}, outputs), nil
}

// Steps returns how many ops have run. One that works on many elements counts for each.
func (m *Machine) Steps() int64 { return m.steps }

// pollInterval is how many steps pass between looks at the context.
const pollInterval = 1 << 12

// Spend counts some steps, and stops the program if its time is up.
func (f *Frame) Spend(steps int64) {
	if f.machine.steps += steps; f.machine.steps >= f.machine.pollAt {
		f.poll()
	}
}

func (f *Frame) poll() {
	m := f.machine
	if m.pollAt = m.steps + pollInterval; m.ctx.Err() != nil {
		f.Stop(context.Cause(m.ctx))
	}
	if m.options.MaxSteps > 0 && m.steps > m.options.MaxSteps {
		f.Stop(ErrTooLong)
	}
}
