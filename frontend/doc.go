// Package frontend turns Kaleidoscope into IR. [Parse] checks the files of a program, and [Program.Unit] gives their IR.
// A [Session] takes one item at a time, as a REPL does. Most Go programs need neither: packages ksc and jit take source text.
//
// An item is what stands at the top level: a def, an extern, a struct, a global, an import or an expression.
// A program is classic if it is in the language of LLVM's tutorial, where every value is a double. Otherwise it is typed.
//
// # Stages
//
// Start with program.go, which runs the stages in order. Each file is named for its stage.
//
//	lexer.go, parse*.go  Text to trees, by recursive descent. The parser knows only which operators and names the items so far have defined.
//	ast*.go              The trees, and the interned names that serve as the symbol table.
//	check*.go            Resolves names, gives each expression a type, instantiates generics and finds every error. Last, check_effects.go
//	                     works out which functions may throw, and which must own their arguments.
//	generat*.go          Trees to IR. It has nothing to refuse and nothing to share, so it builds each body on demand, on any goroutine.
//	session*.go          The same stages for one item, with a way to undo a bad one and to redefine a function.
//
// The checker also desugars, by writing more Kaleidoscope and checking that:
//
//	library*.go  Strings, maps and printing become calls of the standard library, which is the Kaleidoscope in the folder "library".
//	extern*.go   An extern of C, MLIR or Go that has more than scalars gets a bridge: a wrapper that marshals its arguments.
//	export*.go   A function that is called from outside gets a gate: a wrapper that marshals the other way, and stops errors.
//	native*.go   Each use of an imported C or C++ library becomes ops of the ffi dialect. bind.go writes declarations instead.
//
// Package types describes Kaleidoscope's types, package hostabi says what compiled code expects of whoever runs it,
// and package system gives it files and arguments inside a Go process.
package frontend
