package cli

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
)

// A command is what the first argument names.
type command struct {
	// These make its line in the general help.
	name, arguments, summary string
	// help is printed when run returns [flag.ErrHelp]. If it is empty, the general help is.
	help string
	run  func(args []string, in *inputs, extensions []ksc.Extension) error
}

func commands() []command {
	return []command{
		{"run", "FILE...", "compile in memory and run", runHelp, run},
		{"explore", "FILE...", "write an HTML page that shows each stage of compiling", exploreHelp, exploreCommand},
		{"opt", "[FILE]", "run passes on MLIR, as mlir-opt does", "", opt},
		{"translate", "[FILE]", "with --mlir-to-llvmir, print the llvm dialect as LLVM IR", translateHelp, translate},
		{"bind", "LIBRARY", "print what a C or C++ library declares", bindHelp, bind},
		{"version", "", "print the version, this machine and the targets", versionHelp, version},
		{"help", "[COMMAND]", "print the flags of a command, with examples", "", help},
	}
}

// commandIn returns the command that the arguments start with, and those after it.
// If they name none, it is the one that compiles files or starts the REPL.
func commandIn(args []string) (c command, rest []string) {
	for _, c := range commands() {
		if len(args) > 0 && (args[0] == c.name || c.name == "version" && isVersionFlag(args[0])) {
			return c, args[1:]
		}
	}
	return command{run: compile}, args
}

func isVersionFlag(arg string) bool { return arg == "-version" || arg == "--version" }

func dispatch(args []string, in *inputs, extensions []ksc.Extension) (err error) {
	defer ir.Recover(&err, "command")
	c, args := commandIn(args)
	if err = c.run(args, in, extensions); !errors.Is(err, flag.ErrHelp) {
		return err
	}
	if c.help == "" {
		c.help = generalHelp()
	}
	_, err = fmt.Print(c.help)
	return err
}

// isBareWord reports whether an argument is more likely meant as a command than as a file.
func isBareWord(word string) bool {
	if word == standardStream || strings.ContainsAny(word, `./\`) {
		return false
	}
	_, err := os.Stat(word)
	return errors.Is(err, fs.ErrNotExist)
}

// notACommand explains a bare word that stands where a command or a file should.
func notACommand(word string) error {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	switch {
	case slices.Contains(names, word):
		return fmt.Errorf("the command '%s' must come before the flags", word)
	case word == "build" || word == "compile":
		return fmt.Errorf("there is no command '%s'; 'ksc FILE' builds an executable", word)
	case word == "repl":
		return errors.New("there is no command 'repl'; 'ksc' alone starts the REPL")
	}
	return fmt.Errorf("there is no command or file '%s'%s", word, suggest(word, names))
}
