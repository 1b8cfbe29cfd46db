package dwarf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

const scalars = `
llvm.func @show(%a: i1, %b: i8, %c: i16, %d: i32, %e: i64, %f: f32, %g: f64, %h: !llvm.ptr) {
  llvm.return
}
llvm.func @main() {
  %a = llvm.mlir.constant(true) : i1
  %b = llvm.mlir.constant(65 : i8) : i8
  %c = llvm.mlir.constant(-300 : i16) : i16
  %d = llvm.mlir.constant(-70000 : i32) : i32
  %e = llvm.mlir.constant(5000000000 : i64) : i64
  %f = llvm.mlir.constant(1.5 : f32) : f32
  %g = llvm.mlir.constant(-2.25 : f64) : f64
  %h = llvm.mlir.zero : !llvm.ptr
  llvm.call @show(%a, %b, %c, %d, %e, %f, %g, %h) {no_inline} : (i1, i8, i16, i32, i64, f32, f64, !llvm.ptr) -> ()
  llvm.return
}`

// A front end written in Go describes its variables with scopes and bindings alone.
func TestScalarTypes(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		module, err := ir.Parse(ir.NewSource("scalars.mlir", scalars), ir.NewRegistry(llvm.Dialect))
		require.NoError(t, err)
		show := module.Body().First()
		scope := &ir.Scope{Loc: show.Loc(), Name: "show"}
		show.SetLoc(scope.Place(show.Loc()))
		body := show.Regions()[0].Entry()
		body.First().SetLoc(scope.Place(body.First().Loc()))
		for i, arg := range body.Args() {
			body.First().Bind(&ir.Variable{Name: string(rune('a' + i)), Type: arg.Type(), Argument: i + 1}, show.Loc(), arg)
		}

		compiler, err := ksc.NewCompiler(options, ksc.File)
		require.NoError(t, err)
		object, err := compiler.Compile(passes.UnitOf(module))
		require.NoError(t, err)
		file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Platform: options.Target.Platform, Kind: objfile.Executable, Main: "main"})
		require.NoError(t, err)
		program := testenv.TempFile(t, "out", file)
		verify(t, program)
		assert.Contains(t, debug(t, options, program, "break show", "continue"),
			"show (a=true, b=65 'A', c=-300, d=-70000, e=5000000000, f=1.5, g=-2.25, h=0x0) at scalars.mlir:3")
	}, linux...)
}
