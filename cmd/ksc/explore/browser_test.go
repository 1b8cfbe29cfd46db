package explore

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// A browser is headless Chromium with one tab. It speaks the DevTools protocol over two pipes, and opens no port.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	calls    int
}

func startBrowser(t *testing.T) *browser {
	chromium := testenv.Tool(t, "chromium")
	theirs, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirReplies, err := os.Pipe()
	require.NoError(t, err)
	profile, err := os.MkdirTemp("", "chromium") // Its helpers outlive it, and t.TempDir fails if they write as it is removed.
	require.NoError(t, err)
	process := exec.Command(chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir="+profile)
	process.ExtraFiles = []*os.File{theirs, theirReplies}
	require.NoError(t, process.Start())
	theirs.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		commands.Close() // It then exits.
		_ = process.Wait()
		replies.Close()
		os.RemoveAll(profile)
	})
	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	tab := b.call("Target.createTarget", `{"url": "about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", `{"targetId": %q, "flatten": true}`, tab).SessionID
	b.call("Runtime.enable", "{}")
	b.call("Log.enable", "{}")
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`)
	b.call("Emulation.setDeviceMetricsOverride", `{"width": 1440, "height": 760, "deviceScaleFactor": 1, "mobile": false}`)
	return b
}

// A result has the fields that the tests need, of any command.
type result struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
}

// call fails the test if the page throws or logs anything meanwhile, as it would for a request that its policy refuses.
func (b *browser) call(method, params string, args ...any) result {
	b.t.Helper()
	b.calls++
	_, err := fmt.Fprintf(b.commands, `{"id": %d, "sessionId": %q, "method": %q, "params": %s}`+"\x00", b.calls, b.session, method, fmt.Sprintf(params, args...))
	require.NoError(b.t, err)
	for {
		text, err := b.replies.ReadBytes(0)
		require.NoError(b.t, err)
		var message struct {
			ID            int
			Method        string
			Result        result
			Error, Params json.RawMessage
		}
		require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &message))
		require.NotContains(b.t, []string{"Runtime.exceptionThrown", "Log.entryAdded"}, message.Method, "%s", message.Params)
		if message.ID == b.calls {
			require.Empty(b.t, string(message.Error)+string(message.Result.ExceptionDetails))
			return message.Result
		}
	}
}

// evaluate returns the value of some JavaScript, which may be a promise.
func evaluate[T any](b *browser, script string) (value T) {
	b.t.Helper()
	reply := b.call("Runtime.evaluate", `{"expression": %s, "awaitPromise": true, "returnByValue": true}`, strconv.Quote(script))
	require.NoError(b.t, json.Unmarshal(reply.Result.Value, &value))
	return value
}

// settle waits until the page has done what it was asked.
func (b *browser) settle() {
	b.t.Helper()
	const isIdle = `new Promise(done => setTimeout(() => done(document.body?.ariaBusy === 'false'), 5))`
	for tries := 0; !evaluate[bool](b, isIdle); tries++ {
		require.Less(b.t, tries, 10_000, "the page stays busy")
	}
}

func (b *browser) open(html string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "page.html")
	require.NoError(b.t, os.WriteFile(path, []byte(html), 0o666))
	evaluate[bool](b, "document.body.ariaBusy = true") // The last page must not pass for the new one.
	b.call("Page.navigate", `{"url": %q}`, "file://"+path)
	b.settle()
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		text := ""
		if len(key) == 1 {
			text = key
		}
		b.call("Input.dispatchKeyEvent", `{"type": "keyDown", "key": %q, "text": %q, "windowsVirtualKeyCode": %d}`, key, text, map[string]int{"Tab": 9, "Enter": 13}[key])
		b.call("Input.dispatchKeyEvent", `{"type": "keyUp", "key": %q}`, key)
		b.settle()
	}
}

// click presses the mouse on the first element that matches a selector and has some text.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	at := evaluate[[2]float64](b, fmt.Sprintf(`{
		const e = [...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q));
		e.scrollIntoView({block: 'nearest'});
		const box = e.getBoundingClientRect();
		[box.left + Math.min(box.width / 2, 60), box.top + box.height / 2] }`, selector, text))
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", `{"type": %q, "x": %v, "y": %v, "button": "left", "clickCount": 1}`, kind, at[0], at[1])
	}
	b.settle()
}

// texts returns that of each element in view that matches a selector, less any gutter.
func (b *browser) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.textContent.slice(e.querySelector('.gutter')?.textContent.length).trim())`, selector))
}
