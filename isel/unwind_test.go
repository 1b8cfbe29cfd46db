package isel_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
)

// follow has gdb unwind at every instruction of one call of each function, in the order of their calls.
func (m machine) follow(t *testing.T, object *asm.Object, program string, functions ...string) {
	testenv.Native(t)
	exe := m.link(t, m.gcc(), object, program)
	scriptFile, socket := exe+".gdb", filepath.Join(filepath.Dir(exe), "s")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()

	gdb, script, preserved := "gdb", "starti >/dev/null\n", "pc rsp rbp rbx r12 r13 r14 r15"
	if m.arch == asm.ARM64 {
		qemu := exec.CommandContext(ctx, testenv.Tool(t, "qemu-aarch64"), "-cpu", "cortex-a57", "-L", armRoot, "-g", socket, exe)
		require.NoError(t, qemu.Start())
		t.Cleanup(func() { _ = qemu.Wait() }) // It ends by being killed.
		require.Eventually(t, func() bool { _, err := os.Stat(socket); return err == nil }, time.Minute, 5*time.Millisecond)
		gdb, script = "gdb-multiarch", "set sysroot "+armRoot+"\ntarget remote "+socket+"\n"
		preserved = "pc sp x29 x19 x20 x21 x22 x23 x24 x25 x26 x27 v8.d.u[0] v9.d.u[0] v10.d.u[0] v11.d.u[0] v12.d.u[0] v13.d.u[0] v14.d.u[0] v15.d.u[0]"
	}
	fingerprint := "0"
	for reg := range strings.FieldsSeq(preserved) {
		fingerprint = "(" + fingerprint + ")*31 + (unsigned long)$" + reg
	}
	script += "define fingerprint\nset $print = " + fingerprint + "\nend\n" + testdata(t, "unwind.gdb") + "set $trap = 0\n"
	if m.Guarded {
		script += "set $trap = &trap\n"
	}
	script += "follow " + strings.Join(functions, "\nfollow ") + "\n"
	require.NoError(t, os.WriteFile(scriptFile, []byte(script), 0o600))

	output, err := exec.CommandContext(ctx, testenv.Tool(t, gdb), "-nx", "-batch", "-iex", "set debug-file-directory", "-x", scriptFile, exe).CombinedOutput()
	require.NoError(t, err, "%s", output[max(0, len(output)-1000):])
	if _, wrong, found := strings.Cut(string(output), "WRONG"); found {
		t.Fatalf("gdb recovers the wrong registers at %.200s", wrong)
	}
	require.Equal(t, len(functions), strings.Count(string(output), "FOLLOWED"))
}

// manyLiveValues returns a function that needs every preserved register and some slots, and ends in a tail call.
func manyLiveValues() string {
	var loads, stores strings.Builder
	for i := range 24 {
		t := []string{"i64", "f64"}[i%2]
		fmt.Fprintf(&loads, "%%p%d = llvm.getelementptr %%cells[%[1]d] : (!llvm.ptr) -> !llvm.ptr, i64\n%%x%[1]d = llvm.load %%p%[1]d : !llvm.ptr -> %s\n", i, t)
		fmt.Fprintf(&stores, "llvm.store %%x%d, %%cells : %s, !llvm.ptr\n", i, t)
	}
	return "llvm.func @idle() { llvm.return }\nllvm.func @crowded(%cells: !llvm.ptr) {\n" + loads.String() +
		"llvm.call @idle() : () -> ()\n" + stores.String() + "llvm.call tail @idle() : () -> ()\nllvm.return }"
}

func TestUnwindingAtEveryInstruction(t *testing.T) {
	each(t, []machine{v2, aapcs}, func(t *testing.T, m machine) {
		m.follow(t, m.compile(t, testdata(t, "program.mlir")), testdata(t, "program.c"), "apply_last", "dynamic_frame", "big_frame", "join_cycle")
		m.guarded().follow(t, m.guarded().compile(t, testdata(t, "guarded.mlir")), testdata(t, "guarded.c"), "recurse", "huge_frame", "huge_alloca", "spin")
		mlir, c := manyArguments()
		m.follow(t, m.compile(t, mlir), c, "wide", "wide")
		m.follow(t, m.compile(t, manyLiveValues()), "void crowded(long *); long cells[24]; int main(void) { crowded(cells); }", "crowded")
	})
}
