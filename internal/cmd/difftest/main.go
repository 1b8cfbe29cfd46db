// Command difftest runs random programs on every engine, and reports any that an engine gets wrong.
// See docs/testing.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/ksc/ksc/internal/difftest"
)

func main() {
	var options difftest.Options
	flag.Uint64Var(&options.First, "seed", 0, "the first seed")
	flag.IntVar(&options.Programs, "n", 100_000, "how many programs to run")
	flag.BoolVar(&options.OnlyArrays, "arrays", false, "run only programs of vectors and tensors")
	flag.BoolVar(&options.OnlyNests, "nests", false, "run only programs of loop nests and large linalg ops")
	flag.BoolVar(&options.OnlyTyped, "typed", false, "run only programs of typed Kaleidoscope")
	flag.IntVar(&options.MaxFailures, "failures", 1, "stop after so many failures")
	flag.BoolVar(&options.Shrink, "shrink", true, "make each failure small")
	flag.StringVar(&options.KSC, "ksc", "", "the compiler to test (default: build this checkout's)")
	withLLVM := flag.Bool("llvm", false, "compare with LLVM too")
	withValgrind := flag.Bool("valgrind", false, "run typed programs, and those of vectors and tensors, under valgrind too")
	only := flag.String("engines", "", "use only the engines whose names match this regular expression")
	printOnly := flag.Bool("print", false, "print the program of the first seed, and run nothing")
	flag.Parse()
	if *printOnly {
		_, text := difftest.Program(options.First)
		fmt.Print(text)
		return
	}
	options.Engines = slices.Concat(difftest.Native(), difftest.Emulated())
	for _, cpu := range difftest.Lacking() {
		fmt.Printf("skipping %s, which this machine lacks\n", cpu)
	}
	if *withLLVM {
		options.Engines = append(options.Engines, difftest.LLVM()...)
	}
	if *withValgrind {
		options.Engines = append(options.Engines, difftest.Valgrind()...)
	}
	if err := run(options, *only); err != nil {
		fmt.Fprintln(os.Stderr, "difftest:", err)
		os.Exit(1)
	}
}

func run(options difftest.Options, only string) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	options.Engines = slices.DeleteFunc(options.Engines, func(e difftest.Engine) bool { return !wanted.MatchString(e.Name) })
	if len(options.Engines) == 0 || options.MaxFailures < 1 {
		return errors.New("there must be an engine to run, and room for a failure")
	}
	dir, err := os.MkdirTemp("", "ksc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if options.KSC == "" {
		options.KSC, err = difftest.Build(dir)
	} else {
		options.KSC, err = filepath.Abs(options.KSC)
	}
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	start := time.Now()
	result, err := difftest.Run(ctx, options)
	for _, failure := range result.Failures {
		fmt.Println(failure)
	}
	for _, name := range slices.Sorted(maps.Keys(result.Agreed)) {
		fmt.Printf("%7d are right on %s\n", result.Agreed[name], name)
	}
	fmt.Printf("%7d failed, in %v\n", len(result.Failures), time.Since(start).Round(time.Second))
	if err == nil && len(result.Failures) > 0 {
		return errors.New("the engines do not agree")
	}
	return err
}
