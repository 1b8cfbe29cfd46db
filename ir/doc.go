// Package ir is MLIR's intermediate representation: operations that hold regions
// of blocks of operations, connected by typed SSA values.
//
// To build a program, make a module with [NewModule] and hand a [Builder] to the functions of the
// dialects' packages. To read one, use [Parse]. [Verify] checks either, and [Print] writes it as text.
// [Is] and [DefinedBy] give an [Op] its dialect's Go type, and [Region.Walk] visits every op.
//
// The package knows only the builtin dialect. Any other op is declared once, as an
// [OpDef] in a [Dialect]; the parser, printer and verifier read that declaration,
// and the opgen command turns it into a Go type with accessors and a builder.
//
// Types and attributes are comparable Go values whose lists are interned, so == is
// their equality and there is no context to pass around.
//
// The ops, values and blocks inside an isolated op, such as a function, live in that
// op's [Arena] and have dense ids there. Different functions share nothing mutable,
// so different goroutines may work on them at once.
package ir
