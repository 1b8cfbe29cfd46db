// Package testenv finds the outside tools and suites that judge ksc in tests.
// Where one is missing the test is skipped by name, except in CI, where it fails.
// It also says how much a test should try: see [Long].
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI skips nothing", what)
	}
	t.Skipf("%s is missing", what)
}

// Tool returns the path of an installed program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// Run runs an installed or built program on the given standard input and returns
// its standard output. The test fails if the program does, or writes to standard error.
func Run(t testing.TB, stdin, program string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(Tool(t, program), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return stdout.String()
}

// Native skips the test unless this machine can run the code that ksc generates.
func Native(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		missing(t, "a linux/amd64 or linux/arm64 host")
	}
}

// ARM64Root is where Debian keeps the libraries of linux/arm64, for qemu.
const ARM64Root = "/usr/aarch64-linux-gnu"

// Command returns a command that runs a Linux program for the given GOARCH. For arm64
// that is under qemu, unless the machine really is one.
func Command(t testing.TB, arch, program string, args ...string) *exec.Cmd {
	t.Helper()
	Native(t)
	if arch == "arm64" && (runtime.GOARCH != arch || emulated()) {
		return exec.Command(Tool(t, "qemu-aarch64"), append([]string{"-L", ARM64Root, program}, args...)...)
	}
	if arch != runtime.GOARCH {
		missing(t, "a linux/"+arch+" host")
	}
	return exec.Command(program, args...)
}

// emulated reports whether the test itself is an arm64 program on an amd64 system.
func emulated() bool {
	_, err := os.Stat("/lib64/ld-linux-x86-64.so.2")
	return runtime.GOARCH == "arm64" && err == nil
}

// packageDir is where go test starts a package's tests, which may then move.
var packageDir, _ = os.Getwd()

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			return dir
		}
	}
	t.Fatalf("%q is not in the checkout", packageDir)
	return ""
}

// Shared returns a path in the folder of outside suites, "shared", beside the
// checkout. That folder is not part of the project, so even CI may lack it.
func Shared(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the outside suite is missing: %v", err)
	}
	return path
}

// LibcDebugInfo skips the test unless the system has debug files, as Debian's libc6-dbg installs.
func LibcDebugInfo(t testing.TB) {
	t.Helper()
	if _, err := os.Stat("/usr/share/doc/libc6-dbg"); err != nil {
		missing(t, "libc6-dbg")
	}
}
