package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ksc/ksc/internal/testenv"
)

// terminal is the command on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	master *os.File
	cmd    *exec.Cmd
	unread string
}

func startTerminal(t *testing.T, env []string, args ...string) *terminal {
	t.Helper()
	testenv.Native(t)
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	require.NoError(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 120}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	require.NoError(t, err)
	slave, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer slave.Close()

	cmd := exec.CommandContext(t.Context(), "ksc", args...)
	cmd.Env = slices.Concat(os.Environ(), []string{"TERM=xterm", "NO_COLOR=", "XDG_CACHE_HOME=" + t.TempDir()}, env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Start())
	term := &terminal{t: t, master: os.NewFile(uintptr(fd), "terminal"), cmd: cmd}
	t.Cleanup(func() { term.master.Close() })
	return term
}

// press types some keys, and waits for each text to appear in turn.
func (term *terminal) press(keys string, texts ...string) {
	term.t.Helper()
	_, err := term.master.WriteString(keys)
	require.NoError(term.t, err)
	require.NoError(term.t, term.master.SetReadDeadline(time.Now().Add(time.Minute)))
	for _, text := range texts {
		for !strings.Contains(term.unread, text) {
			var buffer [4096]byte
			n, err := term.master.Read(buffer[:])
			require.NoError(term.t, err, "waiting for %q in %q", text, term.unread)
			term.unread += string(buffer[:n])
		}
		_, term.unread, _ = strings.Cut(term.unread, text)
	}
}

func TestTerminal(t *testing.T) {
	const interrupt, leave, up = "\x03", "\x04", "\x1b[A"
	cache := []string{"XDG_CACHE_HOME=" + t.TempDir()}
	term := startTerminal(t, cache)
	term.press("", "ready> ")
	term.press("def triple(x)\r", "...> ")
	term.press("x * 3\r", "\n", "ready> ")
	term.press("trip\t(2)\r", "Evaluated to 6.000000", "ready> ")

	term.press("extern printd(x); printd(5) + (for i = 0, 1 in 0); 77\r", "5.000000")
	term.press(interrupt, "interrupted", "ready> ")
	term.press("def half(\r", "...> ")
	term.press(interrupt, "ready> ")
	term.press("triple(4)\r", "Evaluated to 12.000000", "ready> ")
	term.press("\x1b[200~def pasted(x)\r\tx * x\r\t+ 1;\r\x1b[201~pasted(2)\r", "Evaluated to 5.000000", "ready> ")
	term.press("40 + 2\r", "Evaluated to 42.000000", "ready> ")
	term.press(leave)
	require.NoError(t, term.cmd.Wait())

	term = startTerminal(t, cache)
	term.press("", "ready> ")
	term.press(up+"\r", "Evaluated to 42.000000", "ready> ")
	term.press(leave)
	require.NoError(t, term.cmd.Wait())
}

// rest returns all that the command shows until it ends.
func (term *terminal) rest() string {
	shown, err := io.ReadAll(term.master)
	require.ErrorIs(term.t, err, syscall.EIO) // The other side has closed.
	_ = term.cmd.Wait()                       // The scripts test the status.
	return strings.ReplaceAll(term.unread+string(shown), "\r\n", "\n")
}

func TestDiagnosticsHaveColourOnATerminal(t *testing.T) {
	path := testenv.TempFile(t, "typo.ks", "1 + x # a: error: b\n")
	assert.Equal(t, "\x1b[1m"+path+":1:5: \x1b[1;31merror:\x1b[0m\x1b[1m unknown variable 'x'\x1b[0m\n1 + x # a: error: b\n    \x1b[1;32m^\x1b[0m\n",
		startTerminal(t, nil, "run", path).rest())
	for _, setting := range []string{"NO_COLOR=1", "TERM=dumb"} {
		assert.Equal(t, path+":1:5: error: unknown variable 'x'\n1 + x # a: error: b\n    ^\n", startTerminal(t, []string{setting}, "run", path).rest())
	}

	term := startTerminal(t, nil)
	term.press("", "ready> ")
	term.press("[1, 2][2]\r", "\x1b[1;31merror:", "out of range", "ready> ")
	term.press("def binary+ 20 (a b) a\r", "\x1b[1;35mwarning:", "ready> ")
	term.press("\x04")
	require.NoError(t, term.cmd.Wait())
}

func TestADumbTerminalGetsNoControlCodes(t *testing.T) {
	term := startTerminal(t, []string{"TERM=dumb"})
	term.press("def f(x)\rx + 1\rf(y)\rf(1)\r\x04")
	shown := term.rest()
	assert.Regexp(t, `(?s)ready> .*\.\.\.> .*error: unknown variable.*Evaluated to 2`, shown)
	assert.NotContains(t, shown, "\x1b")
}
