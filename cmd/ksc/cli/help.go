package cli

import (
	"flag"
	"fmt"
	"strings"

	"github.com/ksc/ksc"
)

// help is "ksc help".
func help(args []string, in *inputs, extensions []ksc.Extension) error {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return flag.ErrHelp
	}
	if c, _ := commandIn(args); c.name == "" {
		return usageError{notACommand(args[0])}
	}
	return dispatch([]string{args[0], "-h"}, in, extensions)
}

func generalHelp() string {
	var text strings.Builder
	text.WriteString(`ksc compiles and runs Kaleidoscope (.ks) and MLIR (.mlir).

Usage:
  ksc                         start the REPL
  ksc FILE...                 build an executable
`)
	for _, c := range commands() {
		fmt.Fprintf(&text, "  ksc %-23s %s\n", c.name+" "+c.arguments, c.summary)
	}
	return text.String() + buildHelp
}

const buildHelp = `
Examples:
  ksc run hello.ks
  ksc -o hello -g -target=darwin/arm64 hello.ks
  ksc -emit=asm -cpu=native kernel.mlir

Output:
  -o OUT                      the file to write (default a.out, FILE.o or libFILE.so)
  -c                          an object file for each FILE, or with -o one for all
  -shared                     a shared library
  -emit=STAGE                 text: ast, mlir, llvm-dialect, llvm-ir or asm
  -target=TARGET              amd64, arm64, OS/ARCH or an LLVM triple (default: this machine)
` + compileFlagsHelp

const runHelp = `ksc run compiles a program in memory and runs it.

Usage:
  ksc run [flags] FILE... [-- ARG...]

Examples:
  ksc run hello.ks
  ksc run count.ks -- notes.txt     give the program an argument
  ksc run -e test kernels.mlir      call @test rather than @main
  ksc run -interpret kernels.mlir   find undefined behaviour

Running:
  -interpret                  interpret the IR, and report undefined behaviour
  -perf-map                   name the code for perf, in /tmp/perf-PID.map
  -entry-point-result=TYPE    check that the entry function returns void, i32, i64, f32 or f64
  -shared-libs=FILE,...       load these libraries, as mlir-runner does
  KSC_THREADS=N               (in the environment) run loops on at most N threads
` + compileFlagsHelp

const compileFlagsHelp = `
Input (several files are one program; - is standard input):
  -x ks, -x mlir              the language, whatever the files are named
  -e NAME                     the entry function of an MLIR program (default main)
  -l NAME, -L DIR             use a shared library; look for libraries in a folder
  -std=llvm                   the for loop of LLVM's tutorial, which runs its body first

Code:
  -O0, -O2                    optimise not at all, or fully (default; also -O1 and -O3)
  -Os                         optimise, but neither vectorise nor unroll
  -cpu=CPU                    native (default in memory), x86-64-v2 (default for files),
                              x86-64-v3 or x86-64-v4
  -ffast-math                 let floats be regrouped, fused and assumed finite
  -check-bounds               make an access outside a memref an error
  -g                          add debug information; the code stays the same

Watching the compiler (to standard error):
  -remarks                    say what was done to each loop, or why nothing was
  -print-ir-after-all         print the IR after each pass
  -timing                     print the time of each pass
  -verify-each                verify the IR after each pass, and the register allocation
  -check-passes               name the first pass that changes what the program does
`
