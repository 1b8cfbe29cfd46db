package isel_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/arm64"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
)

// A machine is a target and the options to compile for it.
type machine struct {
	name string
	arch asm.Arch
	isel.Options
}

var (
	v2       = machine{"v2", asm.AMD64, isel.Options{Level: amd64.V2}}
	v3       = machine{"v3", asm.AMD64, isel.Options{Level: amd64.V3}}
	v4       = machine{"v4", asm.AMD64, isel.Options{Level: amd64.V4}}
	aapcs    = machine{"arm64", asm.ARM64, isel.Options{}}
	apple    = machine{"apple", asm.ARM64, isel.Options{Apple: true}}
	machines = []machine{v2, v3, aapcs}
	// V4 makes no difference to a function without vectors.
	vectorMachines = []machine{v2, v3, v4, aapcs}
)

const armRoot = "/usr/aarch64-linux-gnu"

func each(t *testing.T, machines []machine, test func(*testing.T, machine)) {
	for _, m := range machines {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func (m machine) guarded() machine {
	m.Guarded = true
	return m
}

func (m machine) compiler() *isel.Compiler {
	if m.arch == asm.ARM64 {
		return arm64.New(m.Options)
	}
	return amd64.New(m.Options)
}

func (m machine) tryCompile(t *testing.T, text string) (*asm.Object, error) {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(llvm.Dialect, simd.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return m.compileModule(module)
}

func (m machine) compileModule(module ir.ModuleOp) (*asm.Object, error) {
	symbols := ir.Symbols(module.Op)
	m.Defined = func(name string) bool {
		if global, ok := ir.Is[llvm.GlobalOp](symbols[name]); ok {
			return !global.IsDeclaration()
		}
		return symbols[name].Regions()[0].Entry() != nil
	}
	m.Declarations = isel.Declarations{}
	for _, op := range symbols {
		m.Declarations.Add(op)
	}
	c, object := m.compiler(), &asm.Object{Arch: m.arch}
	for op := range module.Regions()[0].Entry().Ops() {
		compile := c.Function
		if !m.Defined(op.SymbolName()) {
			continue
		} else if op.Def() == llvm.GlobalDef {
			compile = c.Global
		}
		sym, err := compile(op)
		if err != nil {
			return nil, err
		}
		object.Symbols = append(object.Symbols, sym)
	}
	return object, nil
}

func (m machine) compile(t *testing.T, text string) *asm.Object {
	object, err := m.tryCompile(t, text)
	require.NoError(t, err)
	return object
}

func testdata(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func (m machine) save(t *testing.T, object *asm.Object, system objfile.OS) string {
	file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Relocatable, Platform: objfile.Platform{OS: system}})
	require.NoError(t, err)
	path := testenv.TempFile(t, "ours.o", file)
	return path
}

func (m machine) triple() string {
	return map[asm.Arch]string{asm.AMD64: "x86_64-linux-gnu", asm.ARM64: "aarch64-linux-gnu"}[m.arch]
}

func (m machine) gcc() []string { return []string{m.triple() + "-gcc"} }

// link returns the path of an executable made of an object and a C program.
func (m machine) link(t *testing.T, cc []string, object *asm.Object, program string) string {
	exe := filepath.Join(t.TempDir(), "exe")
	testenv.Run(t, program, cc[0], append(cc[1:], "-O2", "-g", "-Itestdata", "-Wl,-z,now", "-o", exe, m.save(t, object, objfile.Linux), "-x", "c", "-", "-lm")...)
	return exe
}

// run returns what an executable prints.
func (m machine) run(t *testing.T, exe string) string {
	testenv.Native(t)
	if m.arch == asm.ARM64 {
		return testenv.Run(t, "", "qemu-aarch64", "-L", armRoot, exe)
	}
	if runtime.GOARCH != "amd64" || m.Level >= amd64.V3 && (!cpu.X86.HasAVX2 || !cpu.X86.HasBMI2) || m.Level >= amd64.V4 && !cpu.X86.HasAVX512VL {
		t.Skip("this processor cannot run", m.name)
	}
	return testenv.Run(t, "", exe)
}

func (m machine) runWithC(t *testing.T, mlir, program string) string {
	return m.run(t, m.link(t, m.gcc(), m.compile(t, mlir), program))
}
