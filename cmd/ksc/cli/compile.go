package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

// run is "ksc run".
func run(args []string, in *inputs, extensions []ksc.Extension) error {
	return compile(append([]string{"run"}, args...), in, extensions)
}

// compile builds, prints or runs a program, or with no files starts the REPL.
func compile(args []string, in *inputs, extensions []ksc.Extension) error {
	j := newJob(in, extensions)
	if err := j.parse(args); err != nil {
		return usageError{err}
	}
	if timing := j.options.Passes.Timing; timing != nil {
		defer fmt.Fprint(os.Stderr, timing)
	}
	defer printRemarks(j.options.Remarks)
	if j.interpret || j.options.CheckPasses {
		j.options.InterpreterMemory = heap.Spare()
	}
	if j.options.Target.IsHost() {
		j.options.HasLibraryFunction = jit.HasLibraryFunction
	}
	if j.action == startREPL {
		heap.Tune(0, heap.Kaleidoscope)
		return j.inMemory(func(options jit.Options) error { return repl(options, in) })
	}
	return j.processFiles(in)
}

func (j *job) processFiles(in *inputs) (err error) {
	texts, err := in.readForJob(j.appetite(), j.inputs...)
	if err != nil {
		return err
	}
	sources := make([]ksc.Input, len(texts))
	for i, text := range texts {
		sources[i] = text
	}
	switch {
	case j.action == runProgram:
		return j.inMemory(func(options jit.Options) error {
			return catchInterrupts().during(func(ctx context.Context) error { return jit.Run(ctx, options, sources...) })
		})
	case j.action == emitText:
		return j.writeText(func(w io.Writer, options ksc.Options) error { return ksc.Emit(w, j.stage, options, sources...) })
	case j.output != "":
		return j.build(j.output, sources...)
	}
	for i, source := range sources {
		err = errors.Join(err, j.build(stem(j.inputs[i])+".o", source))
	}
	return err
}

// appetite guesses, from the name of the first input, how much memory each byte of source will need.
func (j *job) appetite() heap.Appetite {
	switch {
	case filepath.Ext(j.inputs[0]) == ".mlir":
		return heap.MLIR
	case j.options.Debug:
		return heap.KaleidoscopeWithDebug
	}
	return heap.Kaleidoscope
}

func (j *job) writeText(write func(io.Writer, ksc.Options) error) error {
	options, err := j.optionsFor(j.output)
	if err != nil {
		return err
	}
	return writeWhole(j.output, 0o666, func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return errors.Join(write(buffered, options), buffered.Flush())
	})
}

func (j *job) build(output string, sources ...ksc.Input) error {
	kind, mode := objfile.Executable, os.FileMode(0o777)
	switch j.action {
	case buildObject:
		kind, mode = objfile.Relocatable, 0o666
	case buildLibrary:
		kind, j.options.LibraryName = objfile.Shared, filepath.Base(output)
		if j.options.Target.OS == objfile.Darwin {
			j.options.LibraryName = "@rpath/" + j.options.LibraryName
		}
	}
	options, err := j.optionsFor(output)
	if err != nil {
		return err
	}
	file, err := ksc.Build(kind, options, sources...)
	if err != nil {
		return err
	}
	return writeWhole(output, mode, func(w io.Writer) error {
		_, err := w.Write(file)
		return err
	})
}

// optionsFor returns the options of a compilation that writes a file. They refuse a library or an import that the file would replace.
func (j *job) optionsFor(output string) (ksc.Options, error) {
	options := j.options
	libraries, err := options.FindLibraries()
	if err != nil {
		return options, err
	}
	for _, library := range libraries {
		if isSameFile(library.Path, output) {
			return options, usageError{fmt.Errorf("the output %s would replace a library that it needs", output)}
		}
	}
	errReplaced := errors.New("the output would replace it; name another with -o")
	options.Import = func(path string) (*ir.Source, error) {
		if isSameFile(path, output) {
			return nil, errReplaced
		}
		return j.options.Import(path)
	}
	options.ImportLibrary = func(path string, arch asm.Arch) (*foreign.Library, error) {
		if isSameFile(path, output) {
			return nil, errReplaced
		}
		return j.options.ImportLibrary(path, arch)
	}
	return options, nil
}

// inMemory does some work that runs code in this process.
func (j *job) inMemory(work func(jit.Options) error) error {
	options := jit.Options{
		Options: j.options, Allow: func(string) bool { return true }, Interpret: j.interpret,
		Args: j.programArgs, Input: os.Stdin, Errors: os.Stderr,
		Output: os.Stdout, LineBuffered: isTerminal(os.Stdout), CatchCrashes: true,
	}
	if !j.perfMap {
		return work(options)
	}
	// Perf looks nowhere else. A file or link that is there already is not ours to write through.
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	os.Remove(path)
	return writeFile(path, os.O_CREATE|os.O_EXCL, 0o600, func(w io.Writer) error {
		options.PerfMap = w
		return work(options)
	})
}
