package explore

import (
	"fmt"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/passes"
)

// A build is all that was seen of one compilation.
type build struct {
	target    ksc.Target
	functions []*history
	remarks   []passes.Remark
	lines     int // In all the histories.
}

// timedRuns is how many more compilations are only timed, as to watch one slows it down.
const timedRuns = 2

func newBuild(options ksc.Options, inputs []ksc.Input) (*build, error) {
	options.Debug, options.Remarks = false, new(passes.Remarks)
	options.RecordsOrigins, options.KeepsUncalled = true, true
	functions, err := record(options, inputs)
	if err != nil {
		return nil, err
	}
	b := &build{target: options.Target, functions: functions, remarks: options.Remarks.Take()}
	for _, f := range functions {
		if b.lines += len(f.lines); len(f.previous) > maxLines {
			return nil, fmt.Errorf("a function to explore is limited to %d lines of IR, and '%s' has more", maxLines, f.name)
		}
	}
	options.RecordsOrigins, options.Remarks, options.Warn = false, nil, nil
	for range timedRuns {
		again, err := record(options, inputs)
		if err != nil {
			return nil, err
		}
		for i := range min(len(functions), len(again)) {
			functions[i].keepLeastTimes(again[i])
		}
	}
	return b, nil
}

// record compiles once. Unless the options ask for traces, the histories have only times.
func record(options ksc.Options, inputs []ksc.Input) ([]*history, error) {
	recorder := newRecorder(options.RecordsOrigins)
	options.Passes.Watch = recorder.watch
	compiler, err := ksc.NewCompiler(options, ksc.File)
	if err != nil {
		return nil, err
	}
	program, err := compiler.CompileLibrary(inputs...)
	if err != nil {
		return nil, err
	}
	return recorder.finish(program.Objects), nil
}
