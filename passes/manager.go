package passes

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ksc/ksc/ir"
)

// Options are the settings of a [Manager].
type Options struct {
	// Workers bounds the goroutines; 0 means one for each core. It never changes the result.
	Workers int
	// VerifyEach verifies the IR after every pass, and checks [Pass.Creates].
	VerifyEach bool
	// PrintBeforeEach and PrintAfterEach, if set, get the IR around every pass, and Trace
	// gets each rewrite that is tried, all in an order that Workers does not change.
	PrintBeforeEach, PrintAfterEach, Trace io.Writer
	// Form is how that IR is printed.
	Form ir.PrintOptions
	// Timing, if set, accumulates the time of each pass.
	Timing *Timing
	// Watch, if set, is called just before a pass runs on an op, and what it returns just after, both on
	// the goroutine of that op. They may read the op. Building a function's body counts as a pass.
	Watch func(pass *Pass, op *ir.Op) (done func())
	// Inspect, if set, is given a copy of the module's symbols for each pass in turn, as they would be
	// if every function had just been through it. It makes the work take one goroutine.
	Inspect func(pass string, module ir.ModuleOp) error
	// DiscardBodies says that the last step leaves no use for the bodies of functions.
	// Those that the manager builds then share memory, and are empty afterwards.
	DiscardBodies bool
}

// Prints reports whether anything is printed as the passes run.
func (o Options) Prints() bool {
	return o.PrintBeforeEach != nil || o.PrintAfterEach != nil || o.Trace != nil
}

// Manager runs a pipeline on one module after another, keeping the passes' memory.
// It is for one goroutine at a time.
type Manager struct {
	options Options
	steps   []Step
	workers []*worker
	stages  stages
}

// NewManager returns a manager for a pipeline whose steps apply to a module.
func NewManager(options Options, steps ...Step) *Manager {
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	if options.Inspect != nil {
		options.Workers, options.DiscardBodies = 1, false
	}
	return &Manager{options: options, steps: steps}
}

func (m *Manager) worker(i int) *worker {
	if w := ir.At(&m.workers, i); *w == nil {
		*w = &worker{options: &m.options, stages: &m.stages, runners: map[*Pass]Runner{}}
	}
	return m.workers[i]
}

// Run takes a unit through the pipeline. After an error the IR is in no set state.
// A panic in a pass comes back as an [*ir.InternalError].
func (m *Manager) Run(unit *Unit) (err error) {
	defer ir.Recover(&err, "pass manager")
	if m.stages = (stages{module: unit.Module}); m.options.Inspect != nil {
		unit.Build()
	}
	for i, step := range m.steps {
		nested, isNested := step.(Nested)
		if !isNested || nested.Anchor != "" {
			// The step may look at any function, or may leave some out.
			if err := m.runJobs(unit.jobs(""), nil, false); err != nil {
				return err
			}
		}
		if passes, ok := step.(Throughout); ok {
			err = m.runThroughout(unit, passes)
		} else if isNested {
			discard := m.options.DiscardBodies && i == len(m.steps)-1
			err = m.runJobs(unit.jobs(nested.Anchor), nested.Steps, discard)
		} else {
			err = m.runJobs([]*job{{op: unit.Module.Op}}, []Step{step}, false)
		}
		if err == nil {
			err = m.fulfilRequests(unit, step)
		}
		if err == nil {
			err = m.stages.show(m.options.Inspect)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fulfilRequests adds the symbols that a step has asked for, and takes them through it too.
func (m *Manager) fulfilRequests(unit *Unit, step Step) error {
	for added := ir.AddRequested(unit.Module.Op); len(added) > 0; added = ir.AddRequested(unit.Module.Op) {
		nested, isNested := step.(Nested)
		if throughout, ok := step.(Throughout); ok {
			nested, isNested = Nested{Steps: []Step{throughout}}, true
		}
		jobs := make([][]*job, len(nested.Steps)) // By their first step.
		for _, op := range added {
			if isNested && len(jobs) > 0 && op.Has(ir.Isolated) && (nested.Anchor == "" || nested.Anchor == op.Name()) {
				first := max(0, slices.IndexFunc(nested.Steps, func(step Step) bool { return resumes(step, op) }))
				jobs[first] = append(jobs[first], &job{op: op})
			}
		}
		for first := range jobs {
			if err := m.runJobs(jobs[first], nested.Steps[first:], false); err != nil {
				return err
			}
		}
	}
	return nil
}

func resumes(step Step, op *ir.Op) bool {
	pass, ok := step.(*Pass)
	return ok && pass.Resumes != nil && pass.Resumes(op)
}

func (m *Manager) runThroughout(unit *Unit, passes Throughout) error {
	if err := m.runJobs(unit.jobs(""), []Step{passes}, false); err != nil || !hasLooseOps(unit.Module.Op) {
		return err
	}
	steps := make([]Step, len(passes))
	for i, pass := range passes {
		steps[i] = pass
	}
	return m.runJobs([]*job{{op: unit.Module.Op}}, steps, false)
}

// hasLooseOps reports whether a module holds anything but isolated ops.
func hasLooseOps(module *ir.Op) bool {
	for op := range module.Regions()[0].Entry().Ops() {
		if !op.Has(ir.Isolated) {
			return true
		}
	}
	return false
}

// job is one op's way through a nested pipeline.
type job struct {
	op        *ir.Op
	function  *Function // Nil unless the unit lists the op.
	callees   []*job    // Those that come earlier.
	onBuilt   func()
	published sync.WaitGroup
	printed   []printout
	err       error
}

// printout is text that waits until the jobs before its own have written theirs.
type printout struct {
	to   io.Writer
	text string
}

// jobsPerWorker is how many jobs make another goroutine worth starting.
const jobsPerWorker = 4

// runJobs hands out the jobs in order, so a job that waits for a callee waits for one
// that a worker already has. One job may go ahead, as the others are still there for its callees.
func (m *Manager) runJobs(jobs []*job, steps []Step, discard bool) error {
	for _, j := range jobs {
		j.published.Add(1)
	}
	workers := min(m.options.Workers, len(jobs)/jobsPerWorker)
	var ahead *job // Out of turn, or the other workers would soon be idle.
	if workers > 1 {
		ahead = dominant(jobs)
	}
	var next atomic.Int64
	work := func(w *worker) {
		for i := next.Add(1) - 1; i < int64(len(jobs)); i = next.Add(1) - 1 {
			if jobs[i] != ahead {
				w.runJob(jobs[i], steps, discard)
			}
		}
	}
	var others sync.WaitGroup
	startOthers := func() {
		for i := 1; i < workers; i++ {
			w := m.worker(i)
			others.Go(func() { work(w) })
		}
	}
	first := m.worker(0)
	if ahead != nil && ahead.function.Read != nil {
		ahead.onBuilt = startOthers // Reading it takes more than one core.
	} else {
		startOthers()
	}
	if ahead != nil {
		first.runJob(ahead, steps, discard)
	}
	work(first)
	others.Wait()

	for _, j := range jobs {
		for _, p := range j.printed {
			if _, err := io.WriteString(p.to, p.text); err != nil {
				return err
			}
		}
		if j.err != nil {
			return j.err
		}
	}
	return nil
}

// dominant returns the job that is most of the work, or nil.
func dominant(jobs []*job) (largest *job) {
	most, total := 0, 0
	for _, j := range jobs {
		if j.function == nil {
			continue
		}
		if total += j.function.Size; j.function.Size > most {
			largest, most = j, j.function.Size
		}
	}
	if 2*most <= total {
		return nil
	}
	return largest
}

// worker is the memory of one goroutine.
type worker struct {
	options *Options
	stages  *stages
	runners map[*Pass]Runner
	arena   ir.Arena
	trace   strings.Builder
}

var build = &Pass{Name: "build", Summary: "make the IR of a function from its source"}

func (w *worker) runJob(j *job, steps []Step, discard bool) {
	if f := j.function; f != nil && (f.Build != nil || f.Read != nil) {
		if body := j.op.Regions()[0]; discard {
			w.arena.Lend(body)
			defer w.arena.Reclaim(body)
		}
		if j.err = w.observe(j, j.op, build, false, f.fill); j.onBuilt != nil {
			j.onBuilt()
		}
	}
	public := len(steps)
	for public > 0 && !publishes(steps[public-1]) {
		public--
	}
	if j.err == nil {
		j.err = w.runSteps(j, j.op, steps[:public])
	}
	j.published.Done()
	if j.err == nil {
		j.err = w.runSteps(j, j.op, steps[public:])
	}
}

func publishes(step Step) bool {
	pass, ok := step.(*Pass)
	return ok && pass.Publishes
}

func (w *worker) runSteps(j *job, op *ir.Op, steps []Step) error {
	for _, step := range steps {
		switch step := step.(type) {
		case *Pass:
			if err := w.runPass(j, op, step); err != nil {
				return err
			}
		case Throughout:
			if err := w.runThroughout(j, op, step); err != nil {
				return err
			}
		case Nested:
			for _, inner := range anchored(op, step.Anchor) {
				if err := w.runSteps(j, inner, step.Steps); err != nil {
					return err
				}
			}
			if op.Has(ir.HoldsSymbols) {
				ir.AddRequested(op)
			}
		}
	}
	return nil
}

func (w *worker) runThroughout(j *job, op *ir.Op, passes Throughout) error {
	if op.Has(ir.HoldsSymbols) {
		if err := w.runSteps(j, op, []Step{Nested{Steps: []Step{passes}}}); err != nil || !hasLooseOps(op) {
			return err
		}
	}
	for _, pass := range passes {
		if err := w.runPass(j, op, pass); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) runPass(j *job, op *ir.Op, pass *Pass) error {
	if pass.OnModule && !op.Has(ir.HoldsSymbols) {
		return nil
	}
	if pass.ReadsCallees {
		for _, callee := range j.callees {
			callee.published.Wait()
		}
	}
	run := w.runners[pass]
	if run == nil {
		if w.options.Trace != nil && pass.NewTraced != nil {
			run = pass.NewTraced(&w.trace)
		} else {
			run = pass.New()
		}
		if w.options.VerifyEach && len(pass.Lowers)+len(pass.Creates) > 0 {
			run = pass.heldToDeclaration(run)
		}
		w.runners[pass] = run
	}
	// The functions of a module are ahead of its loose ops, and still lack the symbols that they have asked for.
	return w.observe(j, op, pass, op.Has(ir.HoldsSymbols) && !pass.OnModule, run)
}

// observe runs one named piece of work on op, under the debugging aids that are on.
func (w *worker) observe(j *job, op *ir.Op, pass *Pass, isHalfDone bool, run Runner) error {
	name, done := pass.Name, func() {}
	if w.dump(j, op, w.options.PrintBeforeEach, "Before", name); w.options.Watch != nil {
		done = w.options.Watch(pass, op)
	}
	stop := w.options.Timing.Start(name)
	err := guarded(run, op, name)
	stop()
	if crash, ok := err.(*ir.InternalError); ok { //nolint:errorlint // Nothing has wrapped it yet.
		crash.Function = op.SymbolName()
		clear(w.runners) // One is in no state to go on.
	}
	if w.trace.Len() > 0 {
		j.printed = append(j.printed, printout{w.options.Trace, w.trace.String()})
		w.trace.Reset()
	}
	if err != nil {
		return err
	}
	done()
	w.dump(j, op, w.options.PrintAfterEach, "After", name)
	if w.options.VerifyEach && !isHalfDone {
		if err := ir.VerifyAfterPass(op); err != nil {
			return fmt.Errorf("%w\nnote: pass '%s' left this IR invalid", err, name)
		}
	}
	if w.options.Inspect != nil {
		w.stages.record(name, op)
	}
	return nil
}

func guarded(run Runner, op *ir.Op, name string) (err error) {
	defer ir.Recover(&err, name)
	return run(op)
}

func (w *worker) dump(j *job, op *ir.Op, to io.Writer, when, name string) {
	if to == nil || op.Regions()[0].Entry() == nil {
		return
	}
	var text strings.Builder
	fmt.Fprintf(&text, "// -----// IR Dump %s %s //----- //\n", when, name)
	form := w.options.Form
	form.Generic, form.LocalScope = form.Generic || ir.Verify(op) != nil, true
	if err := ir.Print(&text, op, form); err != nil {
		fmt.Fprintln(&text, err)
	}
	j.printed = append(j.printed, printout{to, text.String()})
}

// anchored returns the isolated ops directly inside op that have the given name, if any is given.
func anchored(op *ir.Op, anchor string) (ops []*ir.Op) {
	for block := range op.Regions()[0].Blocks() {
		ops = slices.AppendSeq(ops, block.Ops())
	}
	return slices.DeleteFunc(ops, func(inner *ir.Op) bool {
		return !inner.Has(ir.Isolated) || anchor != "" && inner.Name() != anchor
	})
}
