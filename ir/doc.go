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
// A pass that serves every dialect asks for an op's [Trait] flags, or for an interface
// such as [Call] by way of [Op.Typed].
//
// Types and attributes are comparable Go values whose lists are interned, so == is
// their equality and there is no context to pass around.
//
// The ops, values and blocks inside an isolated op, such as a function, live in that
// op's [Arena] and have dense ids there. Different functions share nothing mutable,
// so different goroutines may work on them at once. Passes keep their facts in slices
// indexed by those ids, with the help of [At] and [Zeroed].
//
// # Where to read
//
//   - The structure: op.go, value.go, block.go, region.go, edge.go and builder.go. Start here.
//   - Declaring ops: opdef.go, traits.go, interfaces.go, dialect.go, and flow.go for structured control flow.
//   - Types and attributes: types.go, shaped.go, attributes.go, and int.go and float.go for their arithmetic.
//   - Text: parser.go and printer.go, with their parse_ and print_ files. format.go reads an op's assembly format.
//   - Checking: verify.go and the verify_ files.
//   - Tools for passes: clone.go, dominance.go, fold.go and symbol.go.
//
// # For readers who know MLIR
//
//	Operation, OpOperand, BlockOperand   Op, Use, Edge
//	an op's TableGen record              OpDef
//	dyn_cast, getDefiningOp<T>           Is, DefinedBy
//	IsolatedFromAbove                    Isolated
//	RegionBranchOpInterface              Flow
//	IRMapping and clone                  Cloner
//	DominanceInfo                        Dominance
//	an induction variable                a loop's counter
//	an iter_arg, its yield and result    a lane of a Flow
package ir
